/* The cost is that of Wald, "On fast Construction of SAH-based Bounding Volume Hierarchies", 2007,
 * estimated from a sample of a long run. */
#include "octree/split.h"

#include "base/quad.h"

#define MAX_BINS 16
#define SAMPLE_SIZE 128

typedef struct {
    oc_quad low, high;
} quad_box;

OC_INLINE quad_box empty_box(void) {
    return (quad_box){oc_quad_all(INFINITY), oc_quad_all(-INFINITY)};
}

OC_INLINE quad_box load_box(const oc_bounds *bounds) {
    return (quad_box){oc_quad_load(bounds->low), oc_quad_load(bounds->high)};
}

OC_INLINE void store_box(oc_bounds *bounds, quad_box box) {
    oc_quad_store(bounds->low, box.low);
    oc_quad_store(bounds->high, box.high);
}

OC_INLINE quad_box merged(quad_box a, quad_box b) {
    return (quad_box){oc_quad_min(a.low, b.low), oc_quad_max(a.high, b.high)};
}

/* Half the surface area, and a little more so that lines too have a cost. */
OC_INLINE float area(quad_box box) {
    float size[4];
    oc_quad_store(size, oc_quad_sub(box.high, box.low));
    float girth = size[0] + size[1] + size[2];
    return size[0] * size[1] + size[2] * (size[0] + size[1]) + girth * girth * 0x1p-10f;
}

/* Centres are doubled throughout, to spare a multiplication. */
OC_INLINE oc_quad center(quad_box box) {
    return oc_quad_add(box.low, box.high);
}

float oc_run_area(const oc_run *run) {
    return area(load_box(&run->bounds));
}

oc_run oc_run_of(const oc_item *items, uint32_t first, uint32_t end) {
    quad_box even = empty_box(), odd = first < end ? load_box(&items[end - 1]) : even;
    for (uint32_t i = first; i + 1 < end; i += 2) {
        even = merged(even, load_box(&items[i]));
        odd = merged(odd, load_box(&items[i + 1]));
    }
    oc_run run = {.first = first, .end = end};
    store_box(&run.bounds, merged(even, odd));
    return run;
}

/* Every item is swapped, since a branch would be mispredicted half the time. Items move as
 * quads: GCC copies a struct float by float, and reading that back whole stalls the processor. */
static uint32_t partition(oc_item *items, const oc_run *run, int axis, float plane) {
    oc_item *boundary = items + run->first, *end = items + run->end;
    for (oc_item *next = boundary; next < end; next++) {
        bool is_low = next->low[axis] + next->high[axis] < plane;
        quad_box item = load_box(next);
        store_box(next, load_box(boundary));
        store_box(boundary, item);
        boundary += is_low;
    }
    return (uint32_t)(boundary - items);
}

/* Every `stride`-th item of a run. */
typedef struct {
    const oc_item *items;
    size_t size, stride;
    quad_box bounds, centers;
} sample;

static sample sample_of(const oc_item *items, const oc_run *run, size_t stride) {
    sample s = {items + run->first, oc_run_size(run), stride, empty_box(), empty_box()};
    for (size_t i = 0; i < s.size; i += stride) {
        quad_box box = load_box(&s.items[i]);
        s.bounds = merged(s.bounds, box);
        s.centers = merged(s.centers, (quad_box){center(box), center(box)});
    }
    return s;
}

uint32_t oc_cut_at_middle(oc_item *items, const oc_run *run, int axis) {
    float middle = run->bounds.low[axis] + run->bounds.high[axis];
    uint32_t boundary = partition(items, run, axis, middle);
    if (boundary != run->first && boundary != run->end) return boundary;

    /* A long item can put the middle of the bounds beside all of the centres. */
    quad_box centers = sample_of(items, run, 1).centers;
    float sums[4];
    oc_quad_store(sums, center(centers));
    return partition(items, run, axis, sums[axis] / 2);
}

typedef struct {
    quad_box bounds[MAX_BINS];
    uint32_t count[MAX_BINS];
} bins;

static void fill_bins(const sample *s, int bin_count, const float width[4], bins by_axis[3]) {
    float density[4] = {0};
    for (int axis = 0; axis < 3; axis++) {
        if (width[axis] > OC_FLOAT_FLOOR) density[axis] = (float)bin_count * 0.999f / width[axis];
        for (int bin = 0; bin < bin_count; bin++) {
            by_axis[axis].bounds[bin] = empty_box();
            by_axis[axis].count[bin] = 0;
        }
    }
    oc_quad per_length = oc_quad_load(density);
    for (size_t i = 0; i < s->size; i += s->stride) {
        quad_box box = load_box(&s->items[i]);
        float position[4];
        oc_quad_store(position, oc_quad_mul(oc_quad_sub(center(box), s->centers.low), per_length));
        for (int axis = 0; axis < 3; axis++) {
            int bin = (int)position[axis] & (bin_count - 1);
            by_axis[axis].bounds[bin] = merged(by_axis[axis].bounds[bin], box);
            by_axis[axis].count[bin]++;
        }
    }
}

/* Lowers `least_cost` and returns the first bin of the high side, or 0 if no cut is cheaper. A
 * leaf costs the same however full it is, so counts are rounded up by `spare`. */
static int cheapest_cut(const bins *b, int bin_count, uint32_t spare, float *least_cost) {
    float high_cost[MAX_BINS];
    quad_box side = empty_box();
    uint32_t count = 0;
    for (int bin = bin_count - 1; bin > 0; bin--) {
        side = merged(side, b->bounds[bin]);
        count += b->count[bin];
        high_cost[bin] = count ? area(side) * (float)((count + spare) & ~spare) : INFINITY;
    }
    int best = 0;
    side = empty_box();
    count = 0;
    for (int bin = 1; bin < bin_count; bin++) {
        side = merged(side, b->bounds[bin - 1]);
        count += b->count[bin - 1];
        float cost = area(side) * (float)((count + spare) & ~spare) + high_cost[bin];
        best = cost < *least_cost ? bin : best;
        *least_cost = cost < *least_cost ? cost : *least_cost;
    }
    return best;
}

uint32_t oc_cut_by_area(oc_item *items, const oc_run *run, unsigned leaf_size) {
    uint32_t size = oc_run_size(run);
    sample s = sample_of(items, run, size / SAMPLE_SIZE | 1);
    bool missed_large_items = s.stride > 1 && area(s.bounds) < 0.5f * area(load_box(&run->bounds));
    if (missed_large_items) s = sample_of(items, run, 1);

    int bin_count = size > 4 * MAX_BINS ? MAX_BINS : MAX_BINS / 2;
    float start[4], width[4];
    oc_quad_store(start, s.centers.low);
    oc_quad_store(width, oc_quad_sub(s.centers.high, s.centers.low));
    bins by_axis[3];
    fill_bins(&s, bin_count, width, by_axis);

    int best_axis = -1, best_bin = 0;
    float least_cost = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t spare = s.stride == 1 ? leaf_size - 1 : 0;
        int bin = cheapest_cut(&by_axis[axis], bin_count, spare, &least_cost);
        if (bin) {
            best_axis = axis;
            best_bin = bin;
        }
    }
    if (best_axis < 0) return run->first;
    float fraction = (float)best_bin / ((float)bin_count * 0.999f);
    return partition(items, run, best_axis, start[best_axis] + fraction * width[best_axis]);
}
