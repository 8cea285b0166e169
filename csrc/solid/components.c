/* Faces that are alone on an edge together are joined. Where there are more, bodies touch, and the
 * faces are paired off: by their order in the mesh if it lists one closed surface after another, as
 * exporters do, and otherwise by their order around the edge. What cannot be paired is joined. */
#include "solid/components.h"

#include "base/sort.h"

/* The most that a face is turned to break a tie: about half a degree. */
#define MOST_TURN 0.01

typedef struct {
    oc_topology topology; /* with the repeats put back, since each may be of another body */
    oc_components *found;
    oc_link *links;    /* of faces */
    bool *is_at_crack; /* by face */
    oc_list spokes;    /* of the edge in hand */
    oc_worker *worker;
} search;

/* One use of the edge in hand. */
typedef struct {
    double key;
    size_t use;
} spoke;

static bool next_edge(const search *s, oc_edge *edge) {
    return oc_worker_step(s->worker, 1 + (int64_t)edge->count) &&
           oc_next_edge(&s->topology.welded_edges, edge);
}

static int compare_spokes(const void *first, const void *second) {
    const spoke *a = first, *b = second;
    return a->key != b->key ? OC_COMPARE(a->key, b->key) : OC_COMPARE(a->use, b->use);
}

static void sort_spokes(search *s) {
    oc_list_sort(&s->spokes, 0, sizeof(spoke), compare_spokes, s->worker);
}

/* Lists an edge's uses so that those of one set of faces stand together. */
static const spoke *spokes_by_set(search *s, const oc_edge *edge) {
    s->spokes.count = 0;
    for (size_t i = 0; i < edge->count; i++) {
        spoke *added = OC_APPEND(s->worker, &s->spokes, spoke);
        if (added) *added = (spoke){oc_union_find_set(s->links, edge->uses[i].face), i};
    }
    if (s->spokes.count > 2) sort_spokes(s);
    return s->spokes.items;
}

static void join(search *s, const oc_edge *edge, size_t first, size_t second) {
    oc_union_find_join(s->links, edge->uses[first].face, edge->uses[second].face, false);
}

/* Going round an edge toward greater angles, a face that runs down it leads into its body. */
static int depth_change(const oc_edge *edge, size_t use) {
    return edge->uses[use].is_upward ? -1 : 1;
}

/* Cuts the list of faces into runs, wherever all before the cut close up on their own. Returns the
 * first face of each face's run. */
static uint32_t *find_runs(const search *s) {
    size_t count = s->topology.mesh->face_count;
    uint32_t *entries = OC_NEW_ARRAY(s->worker, count, uint32_t);
    /* At first each entry is the last face that must be in the same run. */
    for (oc_edge e = {0}; next_edge(s, &e);) {
        int64_t depth = 0, total = 0;
        for (size_t i = 0; i < e.count; i++)
            total += depth_change(&e, i);
        for (size_t i = 0; i + 1 < e.count; i++) {
            depth += depth_change(&e, i);
            uint32_t *last = &entries[e.uses[i].face];
            if ((depth || total) && *last < e.uses[i + 1].face) *last = e.uses[i + 1].face;
        }
    }
    uint32_t first = 0, last = 0;
    for (uint32_t face = 0; face < count && oc_worker_step(s->worker, 1); face++) {
        if (face > last) first = face;
        if (entries[face] > last) last = entries[face];
        entries[face] = first;
    }
    return entries;
}

/* Each face is turned a little into its body. So of two that lie on each other, the one that leaves
 * a body comes before the one that enters the next, whichever way they were rounded. */
static void sort_by_angle(search *s, const oc_edge *edge) {
    spoke *spokes = s->spokes.items;
    for (size_t i = 0; i < s->spokes.count; i++) {
        oc_vec rise = oc_rise_over_edge(&s->topology, edge, spokes[i].use);
        double height = oc_length(rise), resolution = s->topology.resolution;
        double turn = MOST_TURN * height > resolution ? resolution / height : MOST_TURN;
        double angle = oc_angle_around_edge(&s->topology, edge, rise) +
                       turn * depth_change(edge, spokes[i].use);
        spokes[i].key = angle < 0 ? angle + 4 : angle >= 4 ? angle - 4 : angle;
    }
    sort_spokes(s);
}

/* Starting from outside all bodies, the n-th face that enters one goes with the n-th that leaves.
 * As many do each. */
static void pair_by_angle(search *s, const oc_edge *edge) {
    sort_by_angle(s, edge);
    const spoke *spokes = s->spokes.items;
    size_t count = s->spokes.count, start = 0;
    int64_t depth = 0, least = 0;
    for (size_t i = 0; i < count; i++) {
        depth += depth_change(edge, spokes[i].use);
        if (depth >= least) continue;
        least = depth;
        start = i + 1;
    }
    for (size_t i = start, exit = start; i < start + count && oc_worker_step(s->worker, 1); i++) {
        if (depth_change(edge, spokes[i % count].use) < 0) continue;
        while (depth_change(edge, spokes[exit % count].use) > 0)
            exit++;
        join(s, edge, spokes[i % count].use, spokes[exit++ % count].use);
    }
}

static void pair_off(search *s, const oc_edge *edge) {
    /* Two faces that are joined elsewhere are a pair already. */
    spokes_by_set(s, edge);
    spoke *spokes = s->spokes.items;
    size_t left = 0;
    int64_t depth = 0;
    for (size_t i = 0; i < s->spokes.count; i++) {
        if (i + 1 < s->spokes.count && spokes[i].key == spokes[i + 1].key) {
            i++;
            continue;
        }
        depth += depth_change(edge, spokes[i].use);
        spokes[left++] = spokes[i];
    }
    s->spokes.count = left;
    if (left > 2 && depth == 0)
        pair_by_angle(s, edge);
    else
        for (size_t i = 1; i < left; i++)
            join(s, edge, spokes[0].use, spokes[i].use);
}

static void join_at_edges(search *s) {
    for (oc_edge e = {0}; next_edge(s, &e);)
        if (e.count == 2) join(s, &e, 0, 1);
    uint32_t *run_of = find_runs(s);
    for (oc_edge e = {0}; next_edge(s, &e);) {
        for (size_t first = 0, end = 0; e.count > 2 && first < e.count; first = end) {
            while (end < e.count && run_of[e.uses[end].face] == run_of[e.uses[first].face])
                end++;
            pair_off(s, &(oc_edge){e.low, e.high, e.uses + first, end - first, 0});
        }
    }
    oc_free(run_of);
}

static oc_component *component_at(const search *s, const oc_edge *edge, size_t use) {
    return &s->found->component[s->found->component_of[edge->uses[use].face]];
}

/* Numbers and measures the sets of faces as they now stand. */
static void measure(search *s) {
    oc_components *c = s->found;
    size_t face_count = s->topology.mesh->face_count;
    c->count = 0;
    for (uint32_t face = 0; face < face_count && oc_worker_step(s->worker, 1); face++) {
        uint32_t lowest = oc_union_find_set(s->links, face);
        c->component_of[face] = lowest == face ? c->count++ : c->component_of[lowest];
    }
    oc_free(c->component);
    c->component = OC_NEW_ARRAY(s->worker, c->count, oc_component);
    for (uint32_t face = 0; face < face_count && oc_worker_step(s->worker, 1); face++) {
        oc_component *whole = &c->component[c->component_of[face]];
        oc_triangle t = oc_topology_triangle(&s->topology, face);
        oc_vec vector_area = oc_vector_area(&t);
        if (s->links[face].parent == face)
            *whole = (oc_component){.bounds = {t.a, t.a}, .anchor = t.a};
        for (int corner = 0; corner < 3; corner++)
            whole->bounds = oc_aabb_with(whole->bounds, t.corner[corner]);
        whole->area += oc_length(vector_area);
        whole->vector_area = oc_add(whole->vector_area, vector_area);
        whole->volume += oc_dot(oc_sub(t.a, whole->anchor), vector_area) / 3;
        whole->is_doubtful |= s->is_at_crack[face];
    }
    for (oc_edge e = {0}; next_edge(s, &e);) {
        const spoke *spokes = spokes_by_set(s, &e);
        for (size_t first = 0, end = 0; first < s->spokes.count; first = end) {
            int64_t depth = 0;
            for (; end < s->spokes.count && spokes[end].key == spokes[first].key; end++)
                depth += depth_change(&e, spokes[end].use);
            component_at(s, &e, spokes[first].use)->is_open |= depth != 0;
            component_at(s, &e, spokes[first].use)->is_doubtful |= end - first > 2;
        }
    }
}

/* What is closed around nothing is faces and their twins, which belong to the surface at their
 * edges. */
static void join_twins(search *s) {
    for (oc_edge e = {0}; next_edge(s, &e);) {
        bool has_twins = false;
        for (size_t i = 0; e.count > 2 && i < e.count; i++) {
            const oc_component *c = component_at(s, &e, i);
            has_twins |= !c->is_open && 2 * fabs(c->volume) <= s->topology.resolution * c->area;
        }
        for (size_t i = 1; has_twins && i < e.count; i++)
            join(s, &e, 0, i);
    }
}

/* Surfaces whose boundaries share a vertex may close each other, as across a T-junction. */
static void join_at_cracks(search *s) {
    uint32_t *face_at = OC_NEW_ARRAY(s->worker, s->topology.mesh->vertex_count, uint32_t);
    for (oc_edge e = {0}; next_edge(s, &e);) {
        if (e.count % 2 == 0) continue;
        const spoke *spokes = spokes_by_set(s, &e);
        for (size_t first = 0, end = 0; first < s->spokes.count; first = end) {
            while (end < s->spokes.count && spokes[end].key == spokes[first].key)
                end++;
            uint32_t face = e.uses[spokes[first].use].face;
            for (int side = 0; (end - first) % 2 && side < 2; side++) {
                uint32_t *at = &face_at[side ? e.high : e.low]; /* plus one */
                if (*at == 0) *at = face + 1;
                if (oc_union_find_set(s->links, *at - 1) == oc_union_find_set(s->links, face))
                    continue;
                oc_union_find_join(s->links, *at - 1, face, false);
                s->is_at_crack[face] = true;
            }
        }
    }
    oc_free(face_at);
}

/* A face with two corners alike has no edges. It goes with a face at one of its corners, or else
 * with the first that has edges. */
static void join_collapsed_faces(search *s) {
    const oc_topology *t = &s->topology;
    uint32_t *face_at = OC_NEW_ARRAY(s->worker, t->mesh->vertex_count, uint32_t); /* plus one */
    bool *has_edges = OC_NEW_ARRAY(s->worker, t->mesh->face_count, bool);
    uint32_t first = UINT32_MAX;
    for (oc_edge e = {0}; next_edge(s, &e);) {
        face_at[e.low] = face_at[e.high] = (uint32_t)e.uses->face + 1;
        if ((uint32_t)e.uses->face < first) first = e.uses->face;
        for (size_t i = 0; i < e.count; i++)
            has_edges[e.uses[i].face] = true;
    }
    for (uint32_t face = 0; face < t->mesh->face_count && oc_worker_step(s->worker, 1); face++) {
        if (has_edges[face]) continue;
        uint32_t other = first == UINT32_MAX ? 0 : first;
        for (int corner = 0; corner < 3; corner++) {
            uint32_t at = face_at[t->welded[t->faces[face].vertex[corner]]];
            if (at) other = at - 1;
        }
        oc_union_find_join(s->links, face, other, false);
    }
    oc_free(face_at);
    oc_free(has_edges);
}

static bool gather_all_faces(oc_topology *t, oc_worker *worker) {
    const oc_mesh *mesh = t->mesh;
    for (uint32_t slot = 0; slot < mesh->face_count && oc_worker_step(worker, 1); slot++)
        t->faces[oc_face_number(mesh, slot)] = mesh->faces[slot];
    oc_edges_free(&t->exact_edges);
    oc_edges_free(&t->welded_edges);
    return oc_edges_gather(&t->welded_edges, t->faces, mesh->face_count, t->welded,
                           mesh->vertex_count, worker);
}

bool oc_components_find(oc_components *components, const oc_mesh *mesh, oc_worker *worker) {
    *components = (oc_components){.component_of = OC_NEW_ARRAY(worker, mesh->face_count, uint32_t)};
    search s = {.found = components,
                .links = oc_union_find_create(mesh->face_count, worker),
                .is_at_crack = OC_NEW_ARRAY(worker, mesh->face_count, bool),
                .worker = worker};
    if (oc_topology_build(&s.topology, mesh, worker) && gather_all_faces(&s.topology, worker)) {
        components->resolution = s.topology.resolution;
        join_at_edges(&s);
        measure(&s);
        if (components->count > 1) {
            join_twins(&s);
            join_at_cracks(&s);
            join_collapsed_faces(&s);
            measure(&s);
        }
    }
    oc_topology_free(&s.topology);
    oc_free(s.links);
    oc_free(s.is_at_crack);
    oc_list_free(&s.spokes);
    return worker->status == OC_OK;
}

void oc_components_free(oc_components *components) {
    oc_free(components->component);
    oc_free(components->component_of);
}
