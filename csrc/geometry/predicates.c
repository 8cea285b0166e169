#include "geometry/predicates.h"

void oc_volume_exact(oc_exact *result, oc_arrow u, oc_arrow v, oc_arrow w) {
    oc_exact_vec first, second, cross;
    oc_exact_difference(&first, u.head, u.tail);
    oc_exact_difference(&second, v.head, v.tail);
    oc_exact_cross(&cross, &first, &second);
    oc_exact_difference(&first, w.head, w.tail);
    oc_exact_dot(result, &cross, &first);
}

/* Bit i is set if the arrow has any extent along axis i. */
static unsigned axes_spanned(oc_arrow a) {
    return (unsigned)(a.head.x != a.tail.x) | (unsigned)(a.head.y != a.tail.y) << 1 |
           (unsigned)(a.head.z != a.tail.z) << 2;
}

static bool is_same_arrow(oc_arrow a, oc_arrow b) {
    return oc_equal(a.head, b.head) && oc_equal(a.tail, b.tail);
}

/* Shared corners and faces along the axes make most of the zeros in real models, and those need no
 * arithmetic. */
static bool is_plainly_flat(oc_arrow u, oc_arrow v, oc_arrow w) {
    unsigned a = axes_spanned(u), b = axes_spanned(v), c = axes_spanned(w);
    unsigned ab = a | b, bc = b | c, ca = c | a;
    bool two_on_one_axis = !(ab & (ab - 1)) || !(bc & (bc - 1)) || !(ca & (ca - 1));
    return !a || !b || !c || two_on_one_axis || (ab | c) != 7 || is_same_arrow(u, v) ||
           is_same_arrow(v, w) || is_same_arrow(w, u);
}

int oc_volume_sign_exact(oc_arrow u, oc_arrow v, oc_arrow w) {
    if (is_plainly_flat(u, v, w)) return 0;
    oc_exact volume;
    oc_volume_exact(&volume, u, v, w);
    return volume.sign;
}

int oc_turn_exact(oc_vec a, oc_vec b, oc_vec c, int axis) {
    oc_arrow up = {oc_splat(0), oc_with_axis(oc_splat(0), axis, 1)};
    a = oc_with_axis(a, axis, 0);
    b = oc_with_axis(b, axis, 0);
    c = oc_with_axis(c, axis, 0);
    return oc_volume_sign_exact((oc_arrow){a, b}, (oc_arrow){a, c}, up);
}

double oc_volume_ratio(oc_arrow u, oc_arrow v, oc_arrow top, oc_arrow bottom) {
    oc_rounded_cross cross = oc_cross_rounded(oc_sub(u.head, u.tail), oc_sub(v.head, v.tail));
    oc_estimate above = oc_volume_estimate(&cross, oc_sub(top.head, top.tail));
    oc_estimate below = oc_volume_estimate(&cross, oc_sub(bottom.head, bottom.tail));
    if (above.error + below.error < 0x1p-44 * fabs(below.value)) return above.value / below.value;
    oc_exact exact_above, exact_below;
    oc_volume_exact(&exact_above, u, v, top);
    oc_volume_exact(&exact_below, u, v, bottom);
    return oc_exact_ratio(&exact_above, &exact_below);
}
