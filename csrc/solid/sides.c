#include "solid/sides.h"

#define FAN_SAMPLES 64
#define PATCH_SAMPLES 64
#define LEAST_OPPOSED 0.01 /* as a part of the area; less may be folded slivers */

static double winding_beside(oc_patch_rays *rays, const oc_closure *closure, oc_patch_sample sample,
                             double step, double threshold) {
    oc_vec p = oc_along(sample.point, sample.normal, step);
    oc_winding winding = oc_winding_at(&rays->body, closure, p, threshold, rays->worker);
    rays->crossings_left -= winding.crossings;
    return winding.is_on_surface ? 1 : winding.number;
}

/* A bit for each side that is inside. */
enum { IN_FRONT = 1, BEHIND = 2, ON_BOTH_SIDES = 3 };

static int insides_at(oc_patch_rays *rays, const oc_closure *closure, oc_patch_sample sample) {
    double step = rays->patches->topology->resolution;
    int sides = fabs(winding_beside(rays, closure, sample, step, 0.5)) > 0.5 ? IN_FRONT : 0;
    return sides | (fabs(winding_beside(rays, closure, sample, -step, 0.5)) > 0.5 ? BEHIND : 0);
}

/* Just in front of a face that is inside out, the winding number is -1. The step is far smaller
 * than the resolution, so that it stays within the thinnest foil. */
static bool faces_inward(oc_patch_rays *rays, const oc_closure *closure, const oc_patch *patch) {
    oc_patch_sample sample = oc_sample_patch(rays->patches, patch, 0);
    if (!patch->weight) return insides_at(rays, closure, sample) == IN_FRONT;
    double step = 0x1p-24 * sqrt(sample.area) + 0x1p-48 * oc_magnitude(sample.point);
    bool is_inside_out =
        winding_beside(rays, closure, sample, oc_sign(patch->weight) * step, 0.75) < -0.75;
    return is_inside_out != (patch->weight < 0);
}

/* Adds to `found`. What the rays do not last for is not buried, and is loose unless it counts. */
static bool is_buried(oc_patch_rays *rays, const oc_closure *closure, const oc_patch *patch,
                      oc_sides *found) {
    bool may_be_loose = !patch->weight && !patch->is_covered, may_be_buried = true;
    bool is_two_sided = patch->copies == 0 || patch->has_fold;
    for (size_t i = 0; (may_be_loose || may_be_buried) && i < oc_patch_sample_count(patch) &&
                       oc_worker_step(rays->worker, 1);
         i++) {
        oc_patch_sample sample = oc_sample_patch(rays->patches, patch, i);
        int sides = oc_has_rays_left(rays) ? insides_at(rays, closure, sample) : 0;
        may_be_buried &= sides == ON_BOTH_SIDES;
        if (may_be_loose && !sides)
            *(is_two_sided ? &found->flap_area : &found->fin_area) += sample.area;
        if (patch->weight && !sides) found->foil_area += patch->area;
    }
    return may_be_buried;
}

oc_sides oc_find_sides(oc_patch_rays *rays, const oc_closure *closure, uint8_t *flags) {
    const oc_patches *p = rays->patches;
    uint8_t *of_patch = OC_NEW_ARRAY(rays->worker, p->count, uint8_t);
    oc_sides found = {0};
    bool is_inside_out = false;
    for (size_t i = 0; i < p->count && oc_worker_step(rays->worker, 1); i++) {
        const oc_patch *patch = &p->patch[i];
        if (patch->area == 0) continue; /* it has no sides */
        /* Past the budget of rays the last verdict stands for the rest. */
        if (oc_has_rays_left(rays)) is_inside_out = faces_inward(rays, closure, patch);
        of_patch[i] = is_inside_out ? OC_FACES_INWARD : 0;
        if (is_buried(rays, closure, patch, &found)) of_patch[i] |= OC_BURIED;
    }
    for (uint32_t face = 0; face < rays->body.mesh->face_count && oc_worker_step(rays->worker, 1);
         face++)
        flags[face] |= of_patch[p->patch_of[face]] ^ (p->is_reversed[face] ? OC_FACES_INWARD : 0);
    oc_free(of_patch);
    return found;
}

double oc_open_part_of_fans(oc_patch_rays *rays, const oc_closure *closure, const oc_caps *caps) {
    const oc_triangle *fans = caps->fans.items;
    int taken = 0, open = 0;
    double area = 0;
    for (size_t i = 0; i < caps->fans.count && oc_worker_step(rays->worker, 1); i++) {
        area += oc_length(oc_vector_area(&fans[i]));
        int before = taken;
        while (taken < FAN_SAMPLES && (taken + 0.5) * caps->fan_area < area * FAN_SAMPLES)
            taken++;
        if (taken == before) continue;
        oc_patch_sample sample = {oc_triangle_centroid(&fans[i]), oc_triangle_normal(&fans[i]), 0};
        double step = rays->patches->topology->resolution;
        bool is_whole = oc_has_rays_left(rays) &&
                        (fabs(winding_beside(rays, closure, sample, step, 0.125)) < 0.125 ||
                         fabs(winding_beside(rays, closure, sample, step, 0.875)) > 0.875);
        if (!is_whole) open += taken - before;
    }
    return taken ? (double)open / taken : 1;
}

bool oc_has_opposed_bodies(oc_patch_rays *rays, const oc_closure *closure, double area) {
    const oc_patches *p = rays->patches;
    double positive = 0, negative = 0;
    for (size_t i = 0; p->count > 1 && i < p->count && oc_worker_step(rays->worker, 1); i++) {
        const oc_patch *patch = &p->patch[i];
        size_t count = patch->weight ? oc_patch_sample_count(patch) : 0;
        size_t stride = 1 + count / PATCH_SAMPLES;
        for (size_t k = 0; k < count && oc_has_rays_left(rays); k += stride) {
            oc_patch_sample sample = oc_sample_patch(p, patch, k);
            if (oc_magnitude(sample.normal) == 0) continue;
            for (int side = -1; side <= 1; side += 2) {
                oc_vec beside =
                    oc_along(sample.point, sample.normal, side * p->topology->resolution);
                oc_winding winding = oc_winding_at(&rays->body, closure, beside, 0.5, rays->worker);
                rays->crossings_left -= winding.crossings;
                if (!winding.is_on_surface && fabs(winding.number) > 0.5)
                    *(winding.number > 0 ? &positive : &negative) += sample.area * (double)stride;
            }
        }
    }
    return oc_min(positive, negative) > LEAST_OPPOSED * area;
}
