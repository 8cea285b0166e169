/* What two triangles share is convex, and each of its corners is one of three things: a corner of
 * one that lies in the other, an edge of one that pierces the other, or two edges that cross. */
#include "geometry/triangle_intersection.h"

#include "geometry/predicates.h"

typedef struct {
    bool stops_at_first, skips_coplanar;
    const oc_segment *joint; /* corners on it are left out; may be NULL */
    bool is_coplanar;
    int count;
    oc_vec points[6 + 6 + 18];
} shared_points;

/* One triangle against another's plane. A degenerate triangle has every point in its plane. */
typedef struct {
    const oc_triangle *t;
    int side[3];
} sided;

OC_INLINE sided sides_of(const oc_triangle *t, const oc_triangle *plane) {
    oc_rounded_cross normal =
        oc_cross_rounded(oc_sub(plane->b, plane->a), oc_sub(plane->c, plane->a));
    sided s = {t, {0}};
    for (int i = 0; i < 3; i++) {
        oc_estimate height = oc_volume_estimate(&normal, oc_sub(t->corner[i], plane->a));
        s.side[i] = oc_sign_is_certain(height)
                        ? oc_sign(height.value)
                        : oc_side_of_plane(plane->a, plane->b, plane->c, t->corner[i]);
    }
    return s;
}

OC_INLINE bool is_on_one_side(const sided *s) {
    return s->side[0] && s->side[0] == s->side[1] && s->side[1] == s->side[2];
}

OC_INLINE bool are_mixed(int a, int b, int c) {
    return ((a < 0) | (b < 0) | (c < 0)) & ((a > 0) | (b > 0) | (c > 0));
}

/* For a point in the triangle's plane. It is in the triangle if it looks so down all three axes. */
static bool lies_in(const oc_triangle *t, oc_vec p) {
    if (oc_equal(p, t->a) || oc_equal(p, t->b) || oc_equal(p, t->c)) return true;
    if (!oc_aabb_contains(oc_triangle_aabb(t), p)) return false;
    for (int axis = 0; axis < 3; axis++)
        if (are_mixed(oc_turn(t->a, t->b, p, axis), oc_turn(t->b, t->c, p, axis),
                      oc_turn(t->c, t->a, p, axis)))
            return false;
    return true;
}

/* Where an edge passes through the plane through `base` that `u` and `v` span. */
static oc_vec through_plane(oc_segment edge, oc_vec base, oc_arrow u, oc_arrow v) {
    if (oc_precedes(edge.end, edge.start)) edge = (oc_segment){edge.end, edge.start};
    double fraction =
        oc_volume_ratio(u, v, (oc_arrow){edge.start, base}, (oc_arrow){edge.start, edge.end});
    return oc_along(edge.start, oc_sub(edge.end, edge.start), fraction);
}

static bool lies_on(oc_segment edge, oc_vec p) {
    return lies_in(&(oc_triangle){{edge.start, edge.end, edge.end}}, p);
}

/* The long edge of a degenerate triangle runs through its middle corner, which may be the joint. */
static bool run_through_joint(const shared_points *found, oc_segment edge, oc_segment other) {
    const oc_segment *joint = found->joint;
    return joint && ((lies_on(edge, joint->start) && lies_on(other, joint->start)) ||
                     (lies_on(edge, joint->end) && lies_on(other, joint->end)));
}

static void add_piercing(shared_points *found, oc_segment edge, const oc_triangle *t) {
    if (run_through_joint(found, edge, edge) ||
        are_mixed(oc_side_of_plane(edge.start, edge.end, t->a, t->b),
                  oc_side_of_plane(edge.start, edge.end, t->b, t->c),
                  oc_side_of_plane(edge.start, edge.end, t->c, t->a)))
        return;
    if (!found->stops_at_first)
        found->points[found->count] =
            through_plane(edge, t->a, (oc_arrow){t->a, t->b}, (oc_arrow){t->a, t->c});
    found->count++;
}

OC_INLINE bool parts_ends(oc_segment line, oc_segment edge, int axis) {
    return oc_turn(line.start, line.end, edge.start, axis) *
               oc_turn(line.start, line.end, edge.end, axis) <
           0;
}

/* Away from the ends of both. */
static void add_crossing(shared_points *found, oc_segment edge, oc_segment other) {
    if (!oc_aabbs_overlap(oc_aabb_of(edge.start, edge.end), oc_aabb_of(other.start, other.end)))
        return;
    for (int axis = 0; axis < 3; axis++) {
        if (!parts_ends(edge, other, axis) || !parts_ends(other, edge, axis)) continue;
        if (oc_side_of_plane(edge.start, edge.end, other.start, other.end) != 0) return;
        if (run_through_joint(found, edge, other)) return;
        oc_arrow up = {oc_splat(0), oc_with_axis(oc_splat(0), axis, 1)};
        found->points[found->count++] =
            through_plane(edge, other.start, (oc_arrow){other.start, other.end}, up);
        return;
    }
}

OC_INLINE bool is_done(const shared_points *found) {
    return found->stops_at_first && found->count;
}

static bool is_on_joint(const shared_points *found, oc_vec p) {
    return found->joint && lies_on(*found->joint, p);
}

static void add_points_of(shared_points *found, const sided *s, const oc_triangle *other) {
    for (int i = 0; i < 3 && !is_done(found); i++) {
        oc_segment edge = oc_triangle_edge(s->t, i);
        int start_side = s->side[i], end_side = s->side[oc_next_corner(i)];
        if (start_side * end_side < 0) add_piercing(found, edge, other);
        if (start_side == 0 && lies_in(other, edge.start) && !is_on_joint(found, edge.start))
            found->points[found->count++] = edge.start;
        for (int j = 0; start_side == 0 && end_side == 0 && j < 3; j++)
            add_crossing(found, edge, oc_triangle_edge(other, j));
    }
}

static bool find_points(shared_points *found, const oc_triangle *s, const oc_triangle *t) {
    found->count = 0;
    if (!oc_aabbs_overlap(oc_triangle_aabb(s), oc_triangle_aabb(t))) return false;
    sided first = sides_of(s, t);
    if (is_on_one_side(&first)) return false;
    sided second = sides_of(t, s);
    if (is_on_one_side(&second)) return false;
    found->is_coplanar = true;
    for (int i = 0; i < 3; i++)
        found->is_coplanar &= first.side[i] == 0 && second.side[i] == 0;
    if (found->is_coplanar && found->skips_coplanar) return false;
    add_points_of(found, &first, t);
    add_points_of(found, &second, s);
    return found->count > 0;
}

bool oc_triangles_intersect(const oc_triangle *s, const oc_triangle *t) {
    shared_points found;
    found.stops_at_first = true;
    found.skips_coplanar = false;
    found.joint = NULL;
    return find_points(&found, s, t);
}

static bool find_chord(const oc_triangle *s, const oc_triangle *t, bool skips_coplanar,
                       oc_triangle_intersection *intersection) {
    shared_points found;
    found.stops_at_first = false;
    found.skips_coplanar = skips_coplanar;
    found.joint = NULL;
    if (!find_points(&found, s, t)) return false;
    *intersection =
        (oc_triangle_intersection){found.is_coplanar, {found.points[0], found.points[0]}};
    double longest = 0;
    for (int i = 0; i < found.count; i++) {
        for (int j = 0; j < found.count; j++) {
            oc_vec chord = oc_sub(found.points[j], found.points[i]);
            if (!oc_precedes(found.points[i], found.points[j]) || oc_dot(chord, chord) <= longest)
                continue;
            longest = oc_dot(chord, chord);
            intersection->chord = (oc_segment){found.points[i], found.points[j]};
        }
    }
    return true;
}

bool oc_intersect_triangles(const oc_triangle *s, const oc_triangle *t,
                            oc_triangle_intersection *intersection) {
    return find_chord(s, t, false, intersection);
}

bool oc_intersect_transversely(const oc_triangle *s, const oc_triangle *t,
                               oc_triangle_intersection *intersection) {
    return find_chord(s, t, true, intersection);
}

bool oc_triangles_intersect_unjoined(const oc_triangle *s, const oc_triangle *t) {
    oc_vec common[3];
    int count = 0;
    for (int i = 0; i < 3; i++) {
        oc_vec p = s->corner[i];
        bool is_repeat = (i > 0 && oc_equal(p, s->a)) || (i > 1 && oc_equal(p, s->b));
        if (!is_repeat && (oc_equal(p, t->a) || oc_equal(p, t->b) || oc_equal(p, t->c)))
            common[count++] = p;
    }
    if (count == 3) return oc_magnitude(oc_triangle_normal(s)) > 0;
    shared_points found;
    oc_segment joint;
    if (count) joint = (oc_segment){common[0], common[count - 1]};
    found.stops_at_first = true;
    found.skips_coplanar = false;
    found.joint = count ? &joint : NULL;
    return find_points(&found, s, t);
}
