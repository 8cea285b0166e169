/* A libFuzzer target. Its bytes become meshes, matrices and probes; the trees must be valid, and
 * the instruction set that they pick must answer as brute force does.
 *
 * Numbers are small integers times powers of two, sometimes nudged, so that exact touches, ties and
 * degenerate faces are common at every scale. */
#include <string.h>

#include "answers.h"
#include "base/memory.h"
#include "dirt.h"
#include "geometry/plain_contact.h"
#include "geometry/triangle_intersection.h"
#include "mesh/stars.h"
#include "motion_answers.h"
#include "query/collides.h"
#include "query/contacts.h"
#include "query/distance.h"
#include "query/obb_tree.h"
#include "query/self_intersections.h"
#include "require.h"
#include "solid/shells.h"

enum {
    MOST_VERTICES = 40,
    MOST_CLEAN_FACES = 80,
    MOST_FLAWS = 4,
    MOST_OBJECTS = OC_FEW_BODIES + 4
};

enum { MOST_FACES = MOST_CLEAN_FACES + MOST_FLAWS * FLAW_SIZE };

/* When the input runs out, it goes on with bytes that depend on all of it. */
typedef struct {
    const uint8_t *next, *end;
    uint64_t state;
} source;

static unsigned below(source *s, unsigned bound) {
    unsigned byte = s->next < s->end ? *s->next++ : (unsigned)(s->state >> 56);
    s->state = (s->state ^ byte) * 6364136223846793005u + 1442695040888963407u;
    return byte % bound;
}

static bool one_in(source *s, unsigned count) {
    return below(s, count) == count - 1;
}

static double power_of_two(source *s, int most) {
    return ldexp(1, (int)below(s, 2 * (unsigned)most + 1) - most);
}

static double seldom_scaled(source *s, unsigned rarity, int most) {
    return one_in(s, rarity) ? power_of_two(s, most) : 1;
}

/* The more `roughness`, the fewer numbers stay on the lattice. */
static double number(source *s, unsigned roughness) {
    double whole = (double)below(s, 9) - 4;
    if (below(s, 16) >= roughness) return whole;
    return one_in(s, 2) ? whole + below(s, 256) / 257.0
                        : whole + ldexp(below(s, 3) - 1.0, -(int)below(s, 54));
}

static oc_vec vector(source *s, unsigned roughness) {
    double x = number(s, roughness), y = number(s, roughness), z = number(s, roughness);
    return oc_xyz(x, y, z);
}

/* Loose faces, or closed tetrahedra; all over the lattice, or each vertex near the one before. */
static oc_mesh *make_mesh(source *s, double scale, oc_worker *worker) {
    size_t vertex_count = 4 + below(s, MOST_VERTICES), face_count = below(s, MOST_CLEAN_FACES);
    oc_mesh_arrays arrays = {oc_allocate(vertex_count, sizeof(oc_vec)),
                             oc_allocate(face_count, sizeof(oc_face)), vertex_count, face_count};
    unsigned roughness = below(s, 17);
    bool wanders = one_in(s, 2), is_closed = one_in(s, 2), mixes_sizes = one_in(s, 6);
    oc_vec at = one_in(s, 8) ? oc_scale(vector(s, 8), power_of_two(s, 30)) : oc_splat(0);
    for (size_t i = 0; i < vertex_count; i++) {
        oc_vec step = oc_scale(vector(s, roughness), mixes_sizes ? seldom_scaled(s, 2, 40) : 1);
        arrays.vertices[i] =
            oc_scale(wanders ? at = oc_along(at, step, 0.25) : oc_add(at, step), scale);
    }
    static const unsigned tetrahedron[4][3] = {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {0, 3, 2}};
    for (size_t i = 0, first = 0; i < face_count; i++) {
        if (!is_closed || i % 4 == 0) first = below(s, (unsigned)vertex_count - 3);
        for (int corner = 0; corner < 3; corner++)
            arrays.faces[i].vertex[corner] =
                (int32_t)(first + (is_closed ? tetrahedron[i % 4][corner] : below(s, 4)));
    }
    oc_split split = (oc_split)below(s, 2);
    return valid_mesh(oc_mesh_create(arrays, split, (oc_solidity)below(s, 3), worker), worker);
}

/* Points on and between the vertices of a mesh, which it frees. Many may be one point. */
static oc_mesh *make_cloud(source *s, oc_mesh *mesh, oc_worker *worker) {
    size_t count = 1 + below(s, MOST_CLEAN_FACES);
    size_t distinct = one_in(s, 3) ? 1 + below(s, 12) : count;
    oc_vec *points = oc_allocate(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        oc_vec from = mesh->vertices[below(s, (unsigned)mesh->vertex_count)];
        oc_vec to = mesh->vertices[below(s, (unsigned)mesh->vertex_count)];
        points[i] = i < distinct ? oc_along(from, oc_sub(to, from), below(s, 4) / 4.0) : points[0];
    }
    oc_mesh_free(mesh);
    return cloud_of(points, count, (oc_split)below(s, 2), worker);
}

static oc_mesh *make_dirty_mesh(source *s, double scale, oc_worker *worker) {
    oc_mesh *clean = make_mesh(s, scale, worker);
    if (one_in(s, 8)) return make_cloud(s, clean, worker);
    if (clean->face_count == 0 || !one_in(s, 3)) return clean;
    oc_mesh_arrays arrays = copy_with_room(clean, MOST_FLAWS);
    for (unsigned left = 1 + below(s, MOST_FLAWS); left > 0; left--) {
        flaw kind = (flaw)below(s, FLAW_COUNT);
        add_flaw(&arrays, kind, below(s, (unsigned)arrays.face_count));
    }
    oc_mesh *dirty = oc_mesh_create(arrays, (oc_split)below(s, 2), clean->solidity, worker);
    oc_mesh_free(clean);
    return valid_mesh(dirty, worker);
}

/* The identity, unless the bytes give a matrix that the binding would take. */
static void make_matrix(source *s, const oc_mesh *mesh, oc_vec place, double scale,
                        double numbers[16]) {
    oc_matrix m = OC_IDENTITY;
    unsigned roughness = below(s, 17);
    bool turns = one_in(s, 2);
    double size = seldom_scaled(s, 6, 40);
    for (int i = 0; i < 3; i++) {
        if (turns) m.linear.row[i] = oc_scale(vector(s, roughness), 0.25);
        m.linear.row[i] = oc_scale(m.linear.row[i], size * seldom_scaled(s, 12, 30));
    }
    m.translation = oc_along(place, vector(s, roughness), scale * seldom_scaled(s, 4, 8));
    bool is_taken = !oc_is_singular(&m.linear) &&
                    oc_placed_magnitude(&m, mesh->vertex_bounds) <= OC_COORDINATE_LIMIT;
    oc_matrix_write(is_taken ? &m : &OC_IDENTITY, numbers);
}

/* Probes start at or near the target's vertices, and many head for one. */
static probe make_probe(source *s, const oc_target *target, double scale, bool is_sphere) {
    const oc_body *body = &target->still.bodies[below(s, (unsigned)target->still.count)];
    unsigned count = (unsigned)body->mesh->vertex_count, roughness = below(s, 17);
    oc_vec start = oc_body_vertex(body, below(s, count));
    if (!one_in(s, 4))
        start = oc_along(start, vector(s, roughness), scale / 4 * seldom_scaled(s, 6, 40));
    oc_vec direction = one_in(s, 2) ? oc_sub(oc_body_vertex(body, below(s, count)), start)
                                    : oc_scale(vector(s, roughness), scale);
    oc_vec axis = is_sphere ? oc_splat(0) : oc_scale(vector(s, roughness), scale / 4);
    double radius = fabs(number(s, roughness)) * scale / 4;
    return (probe){start, oc_magnitude(direction) ? direction : oc_xyz(0, 0, scale), axis,
                   radius * seldom_scaled(s, 8, 20)};
}

static void compare_with_brute_force(source *s, const question *q, oc_worker *worker) {
    oc_kernels_in_use = &brute_force_kernels;
    answers expected = answer(q, worker);
    const oc_kernels *sets[OC_MAX_KERNEL_SETS];
    unsigned pick = below(s, (unsigned)oc_usable_kernels(sets));
    oc_kernels_in_use = sets[pick];
    answers found = answer(q, worker);
    for (int query = 0; query < QUERY_COUNT; query++)
        require(found.of[query] == expected.of[query], oc_kernels_in_use->name, query_names[query]);
}

/* Vertices whose rays to the origin pass through the corners, edges and faces of `mesh`, once that
 * origin is put at `center`. Some start on a face, and some reach one only past the centre. */
static oc_mesh *make_aimed_mesh(source *s, const oc_mesh *mesh, oc_vec center, oc_worker *worker) {
    static const double lengths[] = {1, 2, 1.5, 4, -1, 0.5, 1024};
    size_t count = 9 + below(s, 200);
    oc_mesh_arrays arrays = {oc_allocate(count, sizeof(oc_vec)), oc_allocate(1, sizeof(oc_face)),
                             count, 1};
    arrays.faces[0] = (oc_face){{0, 1, 2}};
    unsigned face_count = 1 + below(s, (unsigned)mesh->face_count), kinds = 1 + below(s, 7);
    for (size_t i = 0; i < count; i++) {
        oc_triangle face = oc_mesh_triangle(mesh, below(s, face_count));
        oc_vec aim = oc_along(face.a, oc_sub(face.b, face.a), below(s, 5) / 4.0);
        double inward = one_in(s, 2) ? ldexp(below(s, 3) - 1.0, -(int)below(s, 32)) : 0;
        aim = oc_along(aim, oc_sub(face.c, aim), inward);
        double length = lengths[below(s, kinds)];
        if (one_in(s, 4)) length += ldexp(below(s, 3) - 1.0, -(int)below(s, 40));
        arrays.vertices[i] = oc_scale(oc_sub(aim, center), length);
    }
    return valid_mesh(oc_mesh_create(arrays, OC_SPLIT_ADAPTIVE, OC_NEVER_SOLID, worker), worker);
}

/* The other meshes have too few vertices to fill a packet. */
static void compare_packets(source *s, const oc_object *struck, double scale, oc_worker *worker) {
    const oc_mesh *mesh = struck->mesh;
    if (mesh->face_count == 0) return;
    oc_vec center = mesh->vertices[below(s, (unsigned)mesh->vertex_count)];
    if (!one_in(s, 4)) center = oc_along(center, vector(s, 4), scale * seldom_scaled(s, 3, 12));
    oc_mesh *aimed = make_aimed_mesh(s, mesh, center, worker);
    oc_target a, b;
    oc_target_build(&b, struck, 1, worker);
    oc_matrix matrix = oc_object_matrix(struck, 0);
    matrix.translation = oc_place(&matrix, center);
    if (oc_placed_magnitude(&matrix, aimed->vertex_bounds) <= OC_COORDINATE_LIMIT) {
        double numbers[16];
        oc_matrix_write(&matrix, numbers);
        oc_object object = {aimed, numbers, true};
        oc_target_build(&a, &object, 1, worker);
        question q = {.a = &a, .b = &b, .ends_at_origin = true};
        q.side = (oc_side)below(s, 3);
        q.stride = one_in(s, 6) ? 3 : 1;
        /* The first ray's length, either way, makes it end just on a face or at its vertex. */
        double length = oc_length(oc_apply(&matrix.linear, aimed->vertices[0]));
        q.overshoot = one_in(s, 2) ? number(s, 4) * length / 4 : 0;

        const oc_kernels *sets[OC_MAX_KERNEL_SETS];
        uint64_t expected = 0, found = 0;
        oc_kernels_in_use = &brute_force_kernels;
        ask_vertex_rays(&q, &expected, worker);
        unsigned pick = below(s, (unsigned)oc_usable_kernels(sets));
        oc_kernels_in_use = sets[pick];
        ask_vertex_rays(&q, &found, worker);
        require(found == expected, oc_kernels_in_use->name, "packets of vertex rays");
        oc_target_free(&a);
    }
    oc_target_free(&b);
    oc_mesh_free(aimed);
}

static bool is_same_contact(const oc_contact *a, const oc_contact *b) {
    return memcmp(a, b, offsetof(oc_contact, is_on_face)) == 0 && a->is_on_face == b->is_on_face;
}

static void compare_plain_contacts(const oc_body *body, const oc_capsule *shape, oc_exit exit) {
    oc_vec origin = shape->axis.start;
    oc_capsule seen = {{oc_splat(0), oc_sub(shape->axis.end, origin)}, shape->radius};
    for (uint32_t slot = 0; slot < body->mesh->face_count; slot++) {
        oc_triangle t = oc_body_triangle(body, slot);
        oc_contact plain, general;
        if (!oc_find_plain_contact(&t, origin, &seen, oc_equal(seen.axis.start, seen.axis.end),
                                   exit, &plain))
            continue;
        oc_obstacle obstacle;
        oc_obstacle_from(&obstacle, &t, origin);
        require(oc_find_contact(&obstacle, &seen, seen.radius, exit, &general) &&
                    is_same_contact(&plain, &general),
                "float64", "plain contacts");
    }
}

static void search_by_brute_force(const oc_contact_scope *scope, oc_contact_search *search) {
    const oc_kernels *picked = oc_kernels_in_use;
    oc_kernels_in_use = &brute_force_kernels;
    oc_find_nearest_contacts(scope, &search, 1, false, NULL);
    oc_kernels_in_use = picked;
}

/* Returns the distance that brute force finds, or 0. */
static double compare_ranked_search(const oc_contact_scope *scope, const oc_capsule *shape,
                                    oc_leaf_list *list) {
    oc_contact_search search, *searches[] = {&search};
    oc_start_contact_search(&search, shape);
    search_by_brute_force(scope, &search);
    oc_face_contact expected =
        search.nearest ? *search.nearest : (oc_face_contact){.id = OC_NO_FACE};
    bool is_sphere = oc_equal(shape->axis.start, shape->axis.end);
    oc_find_nearest_contacts(scope, searches, 1, is_sphere, list);
    oc_face_contact found = search.nearest ? *search.nearest : (oc_face_contact){.id = OC_NO_FACE};
    require(oc_face_order(found.id, expected.id) == 0 &&
                is_same_contact(&found.contact, &expected.contact),
            oc_kernels_in_use->name, "ranked contacts");
    if (search.is_freed_by_nearest) {
        search.move = oc_scale(found.contact.normal, found.contact.depth);
        search.cleared = found.id;
        search_by_brute_force(scope, &search);
        require(!search.nearest, oc_kernels_in_use->name, "shapes that one push frees");
    }
    return expected.contact.distance;
}

/* Each shape is tried again with its distance as its radius, where a bound that is too high by any
 * amount loses the contact. */
static void compare_ranked_contacts(source *s, const question *q, oc_worker *worker) {
    const oc_group *group = &q->b->still;
    for (size_t i = 0; i < group->count; i++)
        if (group->bodies[i].mesh->face_count) oc_face_frames_of(group->bodies[i].mesh, worker);
    oc_leaf_list *list = oc_new_leaf_list(worker);
    oc_list scratch = {0};
    oc_contact_scope scope = {group, one_in(s, 2), &scratch, worker};
    for (const probe *p = q->probes; p < q->probes + q->probe_count; p++) {
        oc_capsule shape = {{p->start, oc_add(p->start, p->axis)}, 4 * p->radius};
        compare_plain_contacts(group->bodies, &shape, (oc_exit)below(s, 3));
        shape.radius = compare_ranked_search(&scope, &shape, list);
        compare_ranked_search(&scope, &shape, list);
    }
    oc_list_free(&scratch);
    oc_free_aligned(list);
}

/* Self-intersections cull outside the kernels too, so brute-force kernels do not check them. */
static void compare_with_all_pairs(const oc_mesh *mesh, oc_worker *worker) {
    oc_triangle faces[MOST_FACES];
    for (uint32_t slot = 0; slot < mesh->face_count; slot++)
        faces[oc_face_number(mesh, slot)] = oc_mesh_triangle(mesh, slot);
    oc_list rows = {0};
    oc_list_self_intersections(mesh, &rows, worker);
    const oc_face_pair *found = rows.items;
    size_t count = 0;
    for (int64_t i = 0; i < (int64_t)mesh->face_count; i++) {
        for (int64_t j = i + 1; j < (int64_t)mesh->face_count; j++) {
            if (!oc_triangles_intersect_unjoined(&faces[i], &faces[j])) continue;
            require(count < rows.count && found[count].low == i && found[count].high == j,
                    oc_kernels_in_use->name, "self-intersections, against all pairs");
            count++;
        }
    }
    require(count == rows.count, oc_kernels_in_use->name, "the number of self-intersections");
    oc_list_free(&rows);
}

/* The same faces, most with a corner moved to the first vertex, which makes a large star. */
static oc_mesh *make_star(source *s, const oc_mesh *mesh, oc_worker *worker) {
    oc_mesh_arrays arrays = {oc_allocate(mesh->vertex_count, sizeof(oc_vec)),
                             oc_allocate(mesh->face_count, sizeof(oc_face)), mesh->vertex_count,
                             mesh->face_count};
    for (size_t i = 0; i < mesh->vertex_count; i++)
        arrays.vertices[i] = mesh->vertices[i];
    for (size_t i = 0; i < mesh->face_count; i++) {
        arrays.faces[i] = mesh->faces[i];
        if (!one_in(s, 8)) arrays.faces[i].vertex[below(s, 3)] = 0;
    }
    return valid_mesh(oc_mesh_create(arrays, OC_SPLIT_ADAPTIVE, OC_NEVER_SOLID, worker), worker);
}

typedef struct {
    oc_proxy_visitor base;
    double distance;
    bool is_paired[MOST_OBJECTS];
} pairing;

static double given_distance(const oc_proxy_visitor *self, double diagonal) {
    return (void)diagonal, ((const pairing *)self)->distance;
}

static bool note_partner(oc_proxy_visitor *self, const oc_proxy *a, const oc_proxy *b) {
    (void)a;
    ((pairing *)self)->is_paired[b->body->object] = true;
    return true;
}

/* These scenes are too small for a query to turn to oriented boxes, so the trees are walked here:
 * each partner must be found at exactly its distance. */
static void check_obb_trees(const oc_target *a, const oc_target *b, oc_worker *worker) {
    oc_posed_target posed;
    oc_pose_target(&posed, a, 0, worker);
    oc_obb_tree *tree = oc_obb_tree_create(&posed.moving, worker);
    for (size_t i = 0; i < b->still.count; i++) {
        const oc_body *body = posed.moving.bodies, *partner = &b->still.bodies[i];
        pairing p = {.base = {given_distance, note_partner, worker},
                     .distance = oc_bodies_distance(body, partner, INFINITY, worker).distance};
        oc_walk_obb_trees(tree, oc_still_obb_tree(b, worker), &p.base);
        require(p.is_paired[partner->object] || p.distance == INFINITY, "oriented boxes",
                "a lost pair");
    }
    oc_obb_tree_free(tree);
    oc_posed_target_free(&posed);
}

/* The lowest seed that `outer` contains, or -1. */
static int32_t lowest_seed_inside(const oc_body *inner, const oc_body *outer, oc_worker *worker) {
    const oc_shells *shells = oc_shells_of(inner->mesh, worker);
    int32_t lowest = -1;
    for (size_t i = 0; i < shells->seed_count; i++)
        if ((lowest < 0 || shells->seeds[i] < lowest) &&
            oc_body_contains(outer, oc_body_vertex(inner, (size_t)shells->seeds[i]), worker))
            lowest = shells->seeds[i];
    return lowest;
}

/* The walk over seeds does its own culling, so the kernels that cull nothing do not check it. */
static void compare_with_all_seeds(const oc_target *a, const oc_target *b, oc_worker *worker) {
    oc_body first, second;
    oc_target_place(&first, a, 0, 0);
    oc_target_place(&second, b, 0, 0);
    int32_t of_first = lowest_seed_inside(&first, &second, worker);
    int32_t of_second = lowest_seed_inside(&second, &first, worker);
    oc_vec found = oc_buried_point(&first, &second, worker);
    require(of_first >= 0    ? oc_equal(found, oc_body_vertex(&first, (size_t)of_first))
            : of_second >= 0 ? oc_equal(found, oc_body_vertex(&second, (size_t)of_second))
                             : isnan(found.x),
            "the walk over seeds", "another buried point");
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    source *s = &(source){bytes, bytes + size, 0};
    oc_worker worker = oc_worker_start(1, NULL, NULL);
    double scale = seldom_scaled(s, 4, 50);
    oc_vec place =
        one_in(s, 6) ? oc_scale(vector(s, 8), scale * ldexp(1, (int)below(s, 40))) : oc_splat(0);
    oc_mesh *first = make_dirty_mesh(s, scale, &worker);
    oc_mesh *second = make_dirty_mesh(s, scale, &worker);

    /* The first object is one target, and the rest are the other. */
    size_t count = one_in(s, 12) ? 2 + below(s, MOST_OBJECTS - 1) : 2;
    double matrices[MOST_OBJECTS][16];
    oc_object objects[MOST_OBJECTS];
    for (size_t i = 0; i < count; i++) {
        objects[i] = (oc_object){i % 2 || one_in(s, 6) ? second : first, matrices[i], i == 0};
        make_matrix(s, objects[i].mesh, place, scale, matrices[i]);
    }
    oc_target a, b;
    oc_target_build(&a, objects, 1, &worker);
    oc_target_build(&b, objects + 1, count - 1, &worker);

    question q = {.a = &a, .b = &b, .margin = fabs(number(s, 4)) * scale / 4};
    q.overshoot = one_in(s, 2) ? number(s, 4) * scale / 4 : 0;
    q.ends_at_origin = one_in(s, 2);
    q.probe_count = one_in(s, 2) ? 10 : 2;
    bool are_spheres = one_in(s, 2);
    for (size_t i = 0; i < q.probe_count; i++)
        q.probes[i] = make_probe(s, &b, scale, are_spheres);
    q.wants_self_intersections = true;
    q.wants_depths = first->face_count + second->face_count <= 32;
    q.wants_separations = q.wants_depths && q.pose == 0;
    compare_with_brute_force(s, &q, &worker);
    compare_ranked_contacts(s, &q, &worker);
    compare_with_all_pairs(second, &worker);
    if (first->face_count > OC_LEAST_STAR) {
        oc_mesh *star = make_star(s, first, &worker);
        compare_with_all_pairs(star, &worker);
        oc_mesh_free(star);
    }
    compare_with_all_seeds(&a, &b, &worker);
    check_obb_trees(&a, &b, &worker);
    compare_packets(s, &objects[1], scale, &worker);
    if (first->face_count && second->face_count && one_in(s, 3))
        answer_motion(&(motion_question){{first, second}, s->state, s->state >> 59 == 0}, &worker);

    oc_target_free(&a);
    oc_target_free(&b);
    oc_mesh_free(first);
    oc_mesh_free(second);
    return 0;
}
