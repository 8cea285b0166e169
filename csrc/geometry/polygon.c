#include "geometry/polygon.h"

oc_vec oc_polygon_center(const oc_polygon *p) {
    oc_vec sum = oc_splat(0);
    for (int i = 1; i < p->count; i++)
        sum = oc_add(sum, oc_sub(p->corner[i], p->corner[0]));
    return oc_along(p->corner[0], sum, 1.0 / p->count);
}

/* Rounding could bend the outline enough to cross the plane more than twice. */
static void add_corner(oc_polygon *p, oc_vec corner) {
    if (p->count < OC_POLYGON_CORNERS) p->corner[p->count++] = corner;
}

bool oc_polygon_cut(const oc_polygon *p, oc_plane plane, double slack, oc_polygon parts[2]) {
    double heights[OC_POLYGON_CORNERS];
    bool has_side[2] = {false, false};
    for (int i = 0; i < p->count; i++) {
        heights[i] = oc_height(plane, p->corner[i]);
        if (fabs(heights[i]) > slack)
            has_side[heights[i] > 0] = true;
        else
            heights[i] = 0;
    }
    if (!has_side[0] || !has_side[1]) return false;

    parts[0].count = parts[1].count = 0;
    for (int i = 0; i < p->count; i++) {
        int next = i + 1 < p->count ? i + 1 : 0;
        if (heights[i] <= 0) add_corner(&parts[0], p->corner[i]);
        if (heights[i] >= 0) add_corner(&parts[1], p->corner[i]);
        if (oc_sign(heights[i]) * oc_sign(heights[next]) >= 0) continue;
        oc_vec crossing = oc_along(p->corner[i], oc_sub(p->corner[next], p->corner[i]),
                                   heights[i] / (heights[i] - heights[next]));
        add_corner(&parts[0], crossing);
        add_corner(&parts[1], crossing);
    }
    return true;
}

oc_plane oc_prism_wall(const oc_triangle *t, oc_vec normal, int edge) {
    oc_segment side = oc_triangle_edge(t, edge);
    return (oc_plane){side.start, oc_unit(oc_cross(oc_sub(side.end, side.start), normal))};
}

bool oc_polygon_clip_to_prism(oc_polygon *p, const oc_triangle *t, oc_vec normal) {
    for (int edge = 0; edge < 3; edge++) {
        oc_plane wall = oc_prism_wall(t, normal, edge);
        oc_polygon parts[2];
        if (oc_polygon_cut(p, wall, 0, parts))
            *p = parts[0];
        else if (oc_height(wall, oc_polygon_center(p)) > 0)
            return false;
    }
    return true;
}

void oc_polygon_halve(const oc_polygon *p, oc_polygon parts[2]) {
    int middle = p->count / 2;
    parts[0].count = parts[1].count = 0;
    for (int i = 0; i <= p->count; i++) {
        if (i <= middle) add_corner(&parts[0], p->corner[i]);
        if (i >= middle) add_corner(&parts[1], p->corner[i % p->count]);
    }
}

oc_plane oc_polygon_bisector(const oc_polygon *p) {
    oc_plane bisector = {p->corner[0], oc_splat(0)};
    for (int i = 0; i < p->count; i++) {
        for (int j = 0; j < i; j++) {
            oc_vec chord = oc_sub(p->corner[i], p->corner[j]);
            if (oc_dot(chord, chord) > oc_dot(bisector.normal, bisector.normal))
                bisector = (oc_plane){oc_midpoint(p->corner[i], p->corner[j]), chord};
        }
    }
    return (oc_plane){bisector.point, oc_unit(bisector.normal)};
}
