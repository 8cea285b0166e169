/* The body of oc_triangle_normal, for a caller that shares its products. */
#pragma once

#include "geometry/predicates.h"
#include "geometry/triangle.h"

/* By exact arithmetic. */
oc_vec oc_sliver_normal(const oc_triangle *t);

OC_INLINE oc_vec oc_normal_inline(const oc_triangle *t) {
    oc_rounded_cross cross = oc_cross_rounded(oc_sub(t->b, t->a), oc_sub(t->c, t->a));
    double squared = oc_dot(cross.value, cross.value);
    double whole = oc_dot(cross.terms, cross.terms);
    /* Cancellation may take at most 14 of the 53 bits. */
    if (!(squared > 0x1p-28 * whole + OC_UNDERFLOW)) return oc_sliver_normal(t);
    oc_vec normal = oc_divide(cross.value, sqrt(squared));
    if (squared < 0x1p-8 * whole) {
        /* The error may turn a thin face about its long axis, but no other way: that would move its
         * ends. */
        oc_vec along = oc_sub(t->b, t->a);
        normal = oc_along(normal, along, -oc_dot(normal, along) / oc_dot(along, along));
    }
    return oc_add(normal, oc_splat(0));
}
