#include "depth/chords.h"

#include "base/sort.h"
#include "geometry/triangle_intersection.h"
#include "traversal/two_trees.h"

/* This bounds the stack. In shuffled order even a billion chords stay under it. */
#define MAX_CUT_DEPTH 128

typedef struct {
    oc_pair_visitor base;
    const oc_body *body, *other;
    uint32_t first_slot;
    unsigned wanted;
    oc_list *chords;
} listing;

static bool list_chord(oc_pair_visitor *self, uint32_t slot, uint32_t other_slot) {
    const listing *l = (listing *)self;
    if (!(l->wanted >> (slot - l->first_slot) & 1)) return true;
    oc_triangle s = oc_body_triangle(l->body, slot), t = oc_body_triangle(l->other, other_slot);
    oc_triangle_intersection intersection;
    /* Where faces lie flush, the neighbours that bend away give the outline. */
    if (!oc_intersect_transversely(&s, &t, &intersection) ||
        oc_equal(intersection.chord.start, intersection.chord.end))
        return true;
    oc_chord *chord = OC_APPEND(self->worker, l->chords, oc_chord);
    if (chord)
        *chord = (oc_chord){slot, oc_face_number(l->other->mesh, other_slot), intersection.chord};
    return chord;
}

/* A hash that puts faces in a fixed pseudo-random order (Knuth's multiplicative method). */
static uint32_t face_hash(uint32_t face_number) {
    return face_number * 0x9e3779b1u;
}

/* Within a face the order is shuffled, which keeps the cuts balanced. */
static int compare_chords(const void *first, const void *second) {
    const oc_chord *a = first, *b = second;
    return a->slot != b->slot ? OC_COMPARE(a->slot, b->slot)
                              : OC_COMPARE(face_hash(a->by_face), face_hash(b->by_face));
}

void oc_list_chords(const oc_body *body, oc_child leaf, unsigned wanted, const oc_body *other,
                    oc_list *chords, oc_worker *worker) {
    uint32_t first_slot = body->mesh->tree.nodes[leaf.node].child[leaf.lane];
    listing l = {{list_chord, 0, worker}, body, other, first_slot, wanted, chords};
    chords->count = 0;
    oc_walk_pair_from(body, leaf, other, OC_ROOT, &l.base);
    if (!oc_list_sort(chords, 0, sizeof(oc_chord), compare_chords, worker)) chords->count = 0;
}

typedef struct {
    oc_vec normal;
    oc_list *chords;
    double slack;
    oc_piece_visitor *visit;
    void *context;
    oc_worker *worker;
} cutting;

static oc_chord chord_at(const cutting *c, size_t index) {
    return ((const oc_chord *)c->chords->items)[index];
}

/* Appends what lies on one side of the plane of each chord in [first, end). */
static bool clip_chords(const cutting *c, size_t first, size_t end, oc_plane plane, double side) {
    for (size_t i = first; i < end && oc_worker_step(c->worker, 1); i++) {
        oc_chord chord = chord_at(c, i);
        double start = side * oc_height(plane, chord.line.start),
               last = side * oc_height(plane, chord.line.end);
        if (oc_max(start, last) <= c->slack) continue;
        if (oc_min(start, last) < 0)
            *(start < 0 ? &chord.line.start : &chord.line.end) = oc_along(
                chord.line.start, oc_sub(chord.line.end, chord.line.start), start / (start - last));
        oc_chord *kept = OC_APPEND(c->worker, c->chords, oc_chord);
        if (kept) *kept = chord;
    }
    return c->worker->status == OC_OK;
}

static bool cut(const cutting *c, const oc_polygon *piece, size_t first, size_t end, int depth) {
    oc_polygon parts[2];
    if (first < end && piece->count == OC_POLYGON_CORNERS) {
        oc_polygon_halve(piece, parts);
        return cut(c, &parts[0], first, end, depth + 1) && cut(c, &parts[1], first, end, depth + 1);
    }
    if (depth > MAX_CUT_DEPTH) return false;
    for (; first < end; first++) {
        oc_segment line = chord_at(c, first).line;
        oc_plane plane = {line.start, oc_unit(oc_cross(oc_sub(line.end, line.start), c->normal))};
        if (!oc_polygon_cut(piece, plane, c->slack, parts)) continue;
        size_t mark = c->chords->count;
        for (int side = 0; side < 2; side++) {
            bool goes_on = clip_chords(c, first + 1, end, plane, side ? 1 : -1) &&
                           cut(c, &parts[side], mark, c->chords->count, depth + 1);
            c->chords->count = mark;
            if (!goes_on) return false;
        }
        return true;
    }
    return c->visit(c->context, piece);
}

bool oc_cut_along_chords(const oc_triangle *face, uint32_t slot, oc_list *chords, double slack,
                         oc_piece_visitor *visit, void *context, oc_worker *worker) {
    cutting c = {oc_splat(0), chords, slack, visit, context, worker};
    size_t first = 0, end;
    while (first < chords->count && chord_at(&c, first).slot < slot)
        first++;
    for (end = first; end < chords->count && chord_at(&c, end).slot == slot;)
        end++;
    if (first < end) c.normal = oc_triangle_normal(face);
    oc_polygon whole = oc_polygon_of(face);
    return cut(&c, &whole, first, end, 0);
}
