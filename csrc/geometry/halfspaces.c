/* After Seidel, "Small-Dimensional Linear Programming and Convex Hulls Made Easy", 1991: when the
 * best point so far misses a half-space, the new best lies on that one's plane. */
#include "geometry/halfspaces.h"

/* Normals that differ by less than this are parallel: they could only meet absurdly far away. */
#define PARALLEL 0x1p-26

static double shortfall(oc_halfspace halfspace, oc_vec x) {
    return halfspace.offset - oc_dot(halfspace.normal, x);
}

/* Slides `x` along a line, from its point nearest the origin, into the first `count` half-spaces.
 */
static bool slide_within(const oc_halfspace *halfspaces, int count, double slack, oc_vec line,
                         oc_vec *x) {
    for (int i = 0; i < count; i++) {
        double missing = shortfall(halfspaces[i], *x), rate = oc_dot(halfspaces[i].normal, line);
        if (missing > slack && fabs(rate) > PARALLEL) *x = oc_along(*x, line, missing / rate);
    }
    for (int i = 0; i < count; i++)
        if (shortfall(halfspaces[i], *x) > slack) return false;
    return true;
}

bool oc_shortest_within(const oc_halfspace *halfspaces, int count, double slack, oc_vec *shortest) {
    oc_halfspace last = halfspaces[count - 1];
    oc_vec on_last = oc_scale(last.normal, last.offset), x = on_last;
    for (int i = 0; i < count - 1; i++) {
        if (shortfall(halfspaces[i], x) <= slack) continue;
        oc_vec line = oc_cross(last.normal, halfspaces[i].normal);
        double sine = oc_length(line);
        if (sine < PARALLEL) return false;
        line = oc_divide(line, sine);
        x = oc_along(on_last, oc_cross(line, last.normal),
                     shortfall(halfspaces[i], on_last) / sine);
        if (!slide_within(halfspaces, i, slack, line, &x)) return false;
    }
    *shortest = x;
    return true;
}
