#include "geometry/separation.h"

OC_INLINE void project(oc_vec2 projected[3], const oc_triangle *t, int axis) {
    for (int i = 0; i < 3; i++) {
        const oc_vec *p = &t->corner[i];
        projected[i] = axis == 0   ? (oc_vec2){p->y, p->z}
                       : axis == 1 ? (oc_vec2){p->z, p->x}
                                   : (oc_vec2){p->x, p->y};
    }
}

/* The arrow from `tail` to `head`, reversed if `turn` is -1. */
OC_INLINE oc_vec2 arrow(oc_vec2 tail, oc_vec2 head, int turn) {
    return (oc_vec2){(head.x - tail.x) * turn, (head.y - tail.y) * turn};
}

/* Whether `p` is certainly to the right of the line through `base` along an arrow. Each product has
 * three roundings, two differences and its own. The fourth that is allowed covers their
 * higher-order terms, and the rounding of the last difference and of the bound. */
OC_INLINE bool is_right_of(oc_vec2 base, oc_vec2 along, oc_vec2 p) {
    double left = along.x * (p.y - base.y), right = along.y * (p.x - base.x);
    return right - left > 4 * OC_ROUNDING * (fabs(left) + fabs(right)) + OC_UNDERFLOW;
}

OC_INLINE int certain_turn(const oc_vec2 p[3]) {
    return is_right_of(p[0], arrow(p[0], p[1], -1), p[2]) -
           is_right_of(p[0], arrow(p[0], p[1], 1), p[2]);
}

/* A bit for each of three points that is. */
OC_INLINE unsigned right_of(oc_vec2 base, oc_vec2 along, const oc_vec2 p[3]) {
    return (unsigned)is_right_of(base, along, p[0]) |
           (unsigned)is_right_of(base, along, p[1]) << 1 |
           (unsigned)is_right_of(base, along, p[2]) << 2;
}

/* A bit for each corner of `t` that is at `p`. */
OC_INLINE unsigned corners_at(const oc_triangle *t, oc_vec p) {
    unsigned bits = 0;
    for (int i = 0; i < 3; i++)
        bits |=
            (unsigned)((t->corner[i].x == p.x) & (t->corner[i].y == p.y) & (t->corner[i].z == p.z))
            << i;
    return bits;
}

/* The planes along the axis through each edge of `own`. `common[i]` has a bit for each corner of
 * `other` that is corner i of `own`. */
OC_INLINE bool is_beyond_an_edge(const oc_vec2 own[3], int turn, const oc_vec2 other[3],
                                 const unsigned common[3]) {
    for (int i = 0; turn && i < 3; i++) {
        int next = oc_next_corner(i);
        if (common[oc_next_corner(next)]) continue;
        unsigned beyond = right_of(own[i], arrow(own[i], own[next], turn), other);
        if ((beyond | common[i] | common[next]) == 7) return true;
    }
    return false;
}

/* The plane along the axis through a common corner, parallel to the opposite edge. It parts faces
 * whose edges continue each other's, as across a vertex of a grid. */
static bool is_beyond_a_corner(const oc_separator *s, const oc_vec2 other[3],
                               const unsigned common[3]) {
    for (int i = 0; s->turn && i < 3; i++) {
        if (!common[i]) continue;
        int next = oc_next_corner(i), last = oc_next_corner(next);
        oc_vec2 along = arrow(s->projected[last], s->projected[next], s->turn);
        return (right_of(s->projected[i], along, other) | common[i]) == 7;
    }
    return false;
}

/* The plane of `s` itself. */
static bool is_off_the_plane(const oc_separator *s, const oc_triangle *t, unsigned common) {
    unsigned above = common, below = common;
    for (int i = 0; i < 3; i++) {
        oc_estimate height = oc_volume_estimate(&s->normal, oc_sub(t->corner[i], s->triangle.a));
        above |= (unsigned)(height.value > height.error) << i;
        below |= (unsigned)(height.value < -height.error) << i;
    }
    return common != 7 && (above == 7 || below == 7);
}

void oc_separator_set(oc_separator *s, const oc_triangle *t) {
    s->triangle = *t;
    s->normal = oc_cross_rounded(oc_sub(t->b, t->a), oc_sub(t->c, t->a));
    s->axis = oc_dominant_axis(s->normal.value);
    project(s->projected, t, s->axis);
    s->turn = certain_turn(s->projected);
}

bool oc_separates(const oc_separator *s, const oc_triangle *t) {
    unsigned of_t[3], of_s[3];
    for (int i = 0; i < 3; i++)
        of_t[i] = corners_at(t, s->triangle.corner[i]);
    oc_vec2 other[3];
    project(other, t, s->axis);
    if (is_beyond_an_edge(s->projected, s->turn, other, of_t)) return true;

    for (int i = 0; i < 3; i++)
        of_s[i] = (of_t[0] >> i & 1) | (of_t[1] >> i & 1) << 1 | (of_t[2] >> i & 1) << 2;
    return is_beyond_an_edge(other, certain_turn(other), s->projected, of_s) ||
           is_beyond_a_corner(s, other, of_t) ||
           is_off_the_plane(s, t, of_t[0] | of_t[1] | of_t[2]);
}
