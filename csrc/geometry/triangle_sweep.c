#include "geometry/triangle_sweep.h"

typedef struct {
    oc_triangle moving, fixed; /* at time 0, from a corner of the first */
    const oc_line *line;
    const oc_contact_rule *rule;
    double now;
    double start, end; /* of the contact that counts */
    oc_parting parting;
} clipping;

static oc_triangle seen_from(const oc_triangle *t, oc_vec origin) {
    return (oc_triangle){{oc_sub(t->a, origin), oc_sub(t->b, origin), oc_sub(t->c, origin)}};
}

OC_INLINE double highest(const oc_triangle *t, oc_vec axis) {
    return oc_max(oc_max(oc_dot(t->a, axis), oc_dot(t->b, axis)), oc_dot(t->c, axis));
}

OC_INLINE double lowest(const oc_triangle *t, oc_vec axis) {
    return oc_min(oc_min(oc_dot(t->a, axis), oc_dot(t->b, axis)), oc_dot(t->c, axis));
}

double oc_overlap_along(const oc_triangle *moving, const oc_triangle *fixed, oc_vec axis) {
    oc_triangle s = seen_from(moving, moving->a), t = seen_from(fixed, moving->a);
    return highest(&t, axis) - lowest(&s, axis);
}

/* Returns false once the contact cannot include the present. */
static bool clip(clipping *c, oc_vec axis) {
    if (oc_magnitude(axis) == 0) return true;
    axis = oc_unit(axis);
    double rate = oc_dot(axis, c->line->direction);
    if (rate < 0) axis = oc_negate(axis);
    rate = fabs(rate);

    const oc_contact_rule *rule = c->rule;
    double cosine = oc_dot(axis, rule->normal), shift = oc_dot(axis, rule->shift);
    double inset = rule->inset * sqrt(oc_max(0, 1 - cosine * cosine));
    double past = highest(&c->fixed, axis) - lowest(&c->moving, axis);
    double low = lowest(&c->fixed, axis) - highest(&c->moving, axis) - shift + inset;
    double high = past - shift - inset;
    if (rate == 0) return low < 0 && high > 0;

    c->start = oc_max(c->start, low / rate);
    c->end = oc_min(c->end, high / rate);
    double time = rate < OC_GRAZING ? high / rate + rule->clearance / OC_GRAZING
                                    : (past + rule->clearance) / rate;
    if (time < c->parting.time)
        c->parting =
            (oc_parting){time, {axis, past + oc_dot(axis, c->line->from) + 2 * rule->clearance}};
    return c->start < c->end && c->start <= c->now && c->parting.time >= c->now;
}

bool oc_find_parting(const oc_triangle *moving, const oc_triangle *fixed, const oc_line *line,
                     const oc_contact_rule *rule, double now, oc_parting *parting) {
    oc_triangle near = seen_from(fixed, moving->a);
    clipping c = {seen_from(moving, moving->a),
                  seen_from(&near, line->from),
                  line,
                  rule,
                  now,
                  .start = -INFINITY,
                  .end = INFINITY,
                  .parting.time = INFINITY};
    oc_vec normal = oc_triangle_normal(fixed);
    if (!clip(&c, normal)) return false;
    oc_vec own_normal = oc_triangle_normal(moving);
    if (oc_magnitude(normal) == 0) normal = own_normal;
    if (oc_magnitude(normal) == 0 || !clip(&c, own_normal)) return false;

    /* Only triangles in parallel planes need these axes. */
    for (int i = 0; i < 3; i++)
        if (!clip(&c, oc_cross(normal, oc_edge_vector(fixed, i))) ||
            !clip(&c, oc_cross(normal, oc_edge_vector(moving, i))))
            return false;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            if (!clip(&c, oc_cross(oc_edge_vector(moving, i), oc_edge_vector(fixed, j))))
                return false;
    *parting = c.parting;
    return true;
}
