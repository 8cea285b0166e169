#include "clash/creases.h"

#define SHALLOW_COSINE 0.8191520442889918 /* of 35 degrees */
#define MOST_COPLANAR_SINE 0.01           /* however thin the faces are */
#define MOST_FACES_AT_EDGE 8

/* Two faces that meet at a shallow angle. */
typedef struct {
    uint32_t face[2];
    int32_t third[2]; /* the vertex of each that is off the edge */
    int32_t low, high;
} bent_edge;

/* The vertices of a facet that lie farthest down and up each axis. */
typedef struct {
    int32_t vertex[6];
} extremes;

typedef struct {
    const oc_topology *topology;
    oc_creases *creases;
    oc_list bent_edges;
    oc_vec *normals;    /* of each facet, and as long as its largest face is large */
    extremes *outlines; /* of each facet */
    oc_worker *worker;
} search;

static void join_or_list(search *s, const oc_edge *edge, const oc_vec *rises, size_t i, size_t j) {
    const oc_topology *t = s->topology;
    double height_i = oc_length(rises[i]), height_j = oc_length(rises[j]);
    if (height_i == 0 || height_j == 0) return;
    oc_vec first = oc_divide(rises[i], height_i), second = oc_divide(rises[j], height_j);
    double sine = oc_length(oc_cross(first, second));
    uint32_t a = edge->uses[i].face, b = edge->uses[j].face;
    if (sine < MOST_COPLANAR_SINE && sine * oc_min(height_i, height_j) <= t->resolution) {
        oc_union_find_join(s->creases->facets, a, b, false);
    } else if (-oc_dot(first, second) > SHALLOW_COSINE) {
        bent_edge *added = OC_APPEND(s->worker, &s->bent_edges, bent_edge);
        if (added)
            *added = (bent_edge){{a, b},
                                 {oc_third_vertex(t->faces[a], t->welded, edge),
                                  oc_third_vertex(t->faces[b], t->welded, edge)},
                                 edge->low,
                                 edge->high};
    }
}

static bool join_facets(search *s) {
    const oc_topology *t = s->topology;
    for (uint32_t face = 0; face < t->mesh->face_count && oc_worker_step(s->worker, 1); face++)
        if (oc_is_repeat(t, face))
            oc_union_find_join(s->creases->facets, face, t->copies[face].parent, false);
    for (oc_edge e = {0}; oc_worker_step(s->worker, 1) && oc_next_edge(oc_topology_edges(t), &e);) {
        if (e.count > MOST_FACES_AT_EDGE) continue;
        oc_vec rises[MOST_FACES_AT_EDGE];
        for (size_t i = 0; i < e.count; i++) {
            rises[i] = oc_rise_over_edge(t, &e, i);
            for (size_t j = 0; j < i; j++)
                join_or_list(s, &e, rises, i, j);
        }
    }
    return s->worker->status == OC_OK;
}

static void widen(extremes *outline, const oc_vec *vertices, int32_t vertex) {
    for (int axis = 0; axis < 3; axis++) {
        int32_t *ends = &outline->vertex[2 * axis];
        double place = oc_on_axis(vertices[vertex], axis);
        if (place < oc_on_axis(vertices[ends[0]], axis)) ends[0] = vertex;
        if (place > oc_on_axis(vertices[ends[1]], axis)) ends[1] = vertex;
    }
}

static bool measure_facets(search *s) {
    const oc_topology *t = s->topology;
    s->normals = OC_NEW_ARRAY(s->worker, t->mesh->face_count, oc_vec);
    s->outlines = OC_NEW_ARRAY(s->worker, t->mesh->face_count, extremes);
    for (uint32_t face = 0; face < t->mesh->face_count && oc_worker_step(s->worker, 1); face++) {
        uint32_t facet = oc_union_find_set(s->creases->facets, face);
        const int32_t *vertex = t->faces[face].vertex;
        for (int i = 0; i < 6 && facet == face; i++)
            s->outlines[facet].vertex[i] = vertex[0];
        for (int i = 0; i < 3; i++)
            widen(&s->outlines[facet], t->mesh->vertices, vertex[i]);
        oc_triangle triangle = oc_topology_triangle(t, face);
        oc_vec area = oc_vector_area(&triangle);
        if (oc_magnitude(area) > oc_magnitude(s->normals[facet])) s->normals[facet] = area;
    }
    return s->worker->status == OC_OK;
}

/* One side of a bent edge. Its facet's extremes may miss a blunt corner, so its own counts too. */
static oc_crease crease_at(const search *s, const bent_edge *edge, int side) {
    const oc_vec *vertices = s->topology->mesh->vertices;
    oc_crease crease = {.facet = edge->face[side]};
    oc_vec own = oc_unit(s->normals[crease.facet]), next = oc_unit(s->normals[edge->face[!side]]);
    crease.turn = oc_sub(oc_dot(own, next) < 0 ? oc_negate(next) : next, own);

    oc_vec start = vertices[edge->low];
    oc_vec across = oc_unit(oc_cross(own, oc_sub(vertices[edge->high], start)));
    double rise = oc_dot(across, oc_sub(vertices[edge->third[side]], start));
    crease.inward = rise < 0 ? oc_negate(across) : across;
    crease.width = fabs(rise);
    for (int i = 0; i < 6; i++) {
        oc_vec corner = vertices[s->outlines[crease.facet].vertex[i]];
        double distance = fabs(oc_dot(across, oc_sub(corner, start)));
        crease.width = oc_max(crease.width, distance);
        if (distance <= s->topology->resolution) crease.corners |= (uint8_t)(1 << i);
    }
    return crease;
}

/* Renames each edge's faces by their facets, and keeps one edge for each two facets. */
static bool keep_distinct_edges(search *s) {
    size_t face_count = s->topology->mesh->face_count;
    bent_edge *edges = s->bent_edges.items;
    /* Lists of the edges of each lower facet, and marks of the higher, all counted from 1. */
    size_t *first = OC_NEW_ARRAY(s->worker, face_count, size_t);
    size_t *next = OC_NEW_ARRAY(s->worker, s->bent_edges.count, size_t);
    uint32_t *met_by = OC_NEW_ARRAY(s->worker, face_count, uint32_t);
    for (size_t i = 0; i < s->bent_edges.count && oc_worker_step(s->worker, 1); i++) {
        uint32_t *facet = edges[i].face;
        for (int side = 0; side < 2; side++)
            facet[side] = oc_union_find_set(s->creases->facets, facet[side]);
        uint32_t lower = facet[facet[1] < facet[0]];
        next[i] = first[lower];
        first[lower] = i + 1;
    }
    for (uint32_t lower = 0; lower < face_count && oc_worker_step(s->worker, 1); lower++) {
        for (size_t i = first[lower]; i && oc_worker_step(s->worker, 1); i = next[i - 1]) {
            uint32_t *facet = edges[i - 1].face;
            uint32_t higher = facet[facet[1] > facet[0]];
            if (met_by[higher] == lower + 1) facet[0] = facet[1];
            met_by[higher] = lower + 1;
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < s->bent_edges.count && oc_worker_step(s->worker, 1); i++)
        if (edges[i].face[0] != edges[i].face[1]) edges[kept++] = edges[i];
    s->bent_edges.count = kept;
    oc_free(first);
    oc_free(next);
    oc_free(met_by);
    return s->worker->status == OC_OK;
}

/* A counting sort by facet. */
static void list_creases(search *s) {
    size_t face_count = s->topology->mesh->face_count;
    const bent_edge *edges = s->bent_edges.items;
    oc_creases *creases = s->creases;
    creases->count = 2 * s->bent_edges.count;
    creases->items = OC_NEW_ARRAY(s->worker, creases->count, oc_crease);
    size_t *end = OC_NEW_ARRAY(s->worker, face_count, size_t);
    for (size_t i = 0; i < creases->count && oc_worker_step(s->worker, 1); i++)
        end[edges[i / 2].face[i % 2]]++;
    for (size_t facet = 1; facet < face_count && oc_worker_step(s->worker, 1); facet++)
        end[facet] += end[facet - 1];
    for (size_t i = 0; i < s->bent_edges.count && oc_worker_step(s->worker, 1); i++) {
        size_t place[2] = {--end[edges[i].face[0]], --end[edges[i].face[1]]};
        for (int side = 0; side < 2; side++) {
            creases->items[place[side]] = crease_at(s, &edges[i], side);
            creases->items[place[side]].twin = place[!side];
        }
    }
    oc_free(end);
}

bool oc_creases_find(oc_creases *creases, const oc_topology *topology, oc_worker *worker) {
    *creases = (oc_creases){.facets = oc_union_find_create(topology->mesh->face_count, worker)};
    search s = {.topology = topology, .creases = creases, .worker = worker};
    if (join_facets(&s) && s.bent_edges.count && keep_distinct_edges(&s) && measure_facets(&s))
        list_creases(&s);
    oc_list_free(&s.bent_edges);
    oc_free(s.normals);
    oc_free(s.outlines);
    return worker->status == OC_OK;
}

void oc_creases_free(oc_creases *creases) {
    oc_free(creases->facets);
    oc_free(creases->items);
}
