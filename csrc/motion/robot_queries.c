#include "motion/robot_queries.h"

#include "base/sort.h"
#include "motion/placed_part.h"
#include "traversal/one_tree.h"

typedef struct search search;

/* Returns false to end the search. */
typedef bool pair_test(search *s, oc_placed_part *a, oc_placed_part *b);

/* A pair is fixed if no joint moves its part and its obstacle is of the first group. */
typedef enum { ALL_PAIRS, FIXED_PAIRS, OTHER_PAIRS } pair_choice;

struct search {
    oc_visitor base; /* its limit is on the gap */
    pair_test *test;
    const oc_pair_set *set;
    pair_choice choice;
    oc_matrix *world;
    oc_placed_part *parts;
    oc_aabb bounds; /* of all parts */

    oc_placed_part *part; /* whose obstacles are being visited */
    int64_t first_object;

    oc_closest_pair least;
    oc_list *rows;
};

static bool place_robot(search *s, const oc_robot_query *query, pair_test *test, double limit) {
    const oc_kinematic_tree *tree = query->pairs.tree;
    s->base = (oc_visitor){NULL, limit, query->worker};
    s->test = test;
    s->set = &query->pairs;
    s->choice = ALL_PAIRS;
    size_t size = tree->frame_count * sizeof(oc_matrix) + tree->part_count * sizeof(oc_placed_part);
    if (!oc_list_reserve(query->scratch, size + 1, 1)) return oc_worker_needs(query->worker, NULL);
    s->world = query->scratch->items;
    s->parts = (oc_placed_part *)(s->world + tree->frame_count);
    oc_world_matrices(tree, query->at, s->world);
    s->bounds = oc_aabb_empty();
    for (size_t i = 0; i < tree->part_count; i++) {
        const oc_part *part = &tree->parts[i];
        oc_place_part(&s->parts[i], part->mesh, &s->world[part->frame], part->object);
        s->bounds = oc_aabb_union(s->bounds, s->parts[i].bounds);
    }
    return oc_worker_step(query->worker,
                          (int64_t)(tree->frame_count + tree->part_count + tree->pair_count / 8));
}

static bool visit_obstacle(oc_visitor *self, const oc_body *body, uint32_t slot) {
    (void)slot;
    search *s = (search *)self;
    int64_t object = s->first_object + body->object;
    if (!body->mesh->face_count || !oc_is_pair_tested(s->set, s->part->object, object)) return true;
    oc_placed_part obstacle;
    oc_view_body_as_part(&obstacle, body, object);
    return s->test(s, s->part, &obstacle);
}

static bool is_fixed(const oc_kinematic_tree *tree, int32_t frame) {
    for (; frame >= 0; frame = tree->joints[frame].parent)
        if (tree->joints[frame].kind != OC_FIXED && tree->joints[frame].kind != OC_BASE)
            return false;
    return true;
}

static bool is_chosen(const search *s, size_t part, int side) {
    const oc_kinematic_tree *tree = s->set->tree;
    return s->choice == ALL_PAIRS ||
           (side == 0 && is_fixed(tree, tree->parts[part].frame)) == (s->choice == FIXED_PAIRS);
}

/* Twice the limit is safe from any rounding of the gap. */
OC_INLINE oc_aabb search_region(const search *s, oc_aabb bounds) {
    return oc_aabb_grown(bounds, 2 * s->base.limit);
}

/* Here and below the last links go first: they reach farthest, and so are the likeliest to be near
 * something. */
static bool walk_few_obstacles(search *s, int side) {
    const oc_group *group = s->set->obstacles[side].group;
    for (size_t i = 0; i < group->count; i++) {
        oc_aabb region = search_region(s, group->bodies[i].bounds);
        if (!oc_aabbs_overlap(region, s->bounds)) continue;
        for (size_t part = s->set->tree->part_count; part-- > 0;) {
            if (!oc_aabbs_overlap(region, s->parts[part].bounds) || !is_chosen(s, part, side))
                continue;
            s->part = &s->parts[part];
            if (!visit_obstacle(&s->base, &group->bodies[i], 0)) return false;
            region = search_region(s, group->bodies[i].bounds);
        }
    }
    return true;
}

static bool walk_many_obstacles(search *s, int side) {
    s->base.visit = visit_obstacle;
    for (size_t part = s->set->tree->part_count; part-- > 0;) {
        s->part = &s->parts[part];
        if (is_chosen(s, part, side) &&
            !oc_walk_bodies_near(s->set->obstacles[side].group, s->part->bounds, &s->base))
            return false;
    }
    return true;
}

static bool walk_obstacles(search *s) {
    for (int side = 0; side < 2; side++) {
        const oc_group *group = s->set->obstacles[side].group;
        s->first_object = s->set->obstacles[side].first_object;
        if (group &&
            !(oc_group_has_tree(group) ? walk_many_obstacles : walk_few_obstacles)(s, side))
            return false;
    }
    return true;
}

static bool walk_own_pairs(search *s) {
    const oc_kinematic_tree *tree = s->set->tree;
    if (!s->set->has_own_pairs || s->choice == FIXED_PAIRS) return true;
    for (size_t i = 0; i < tree->pair_count; i++) {
        oc_placed_part *a = &s->parts[tree->pairs[i].a], *b = &s->parts[tree->pairs[i].b];
        if (!oc_aabbs_overlap(search_region(s, a->bounds), b->bounds) ||
            !oc_is_pair_tested(s->set, a->object, b->object))
            continue;
        if (!s->test(s, a, b) || s->base.worker->status != OC_OK) return false;
    }
    return true;
}

static bool stop_if_colliding(search *s, oc_placed_part *a, oc_placed_part *b) {
    return !oc_parts_collide(a, b, s->base.limit, s->base.worker);
}

bool oc_robot_collides(const oc_robot_query *query, double margin, double self_margin) {
    search s;
    if (!place_robot(&s, query, stop_if_colliding, margin) || !walk_obstacles(&s)) return true;
    s.base.limit = self_margin;
    return !walk_own_pairs(&s);
}

static oc_closest_pair measure(const search *s, oc_placed_part *a, oc_placed_part *b) {
    double limit = s->base.limit;
    if (!oc_parts_may_be_within(a, b, limit, s->base.worker)) return oc_out_of_range;
    oc_closest_pair found =
        oc_bodies_distance(oc_part_body(a), oc_part_body(b), limit, s->base.worker);
    if (found.distance < INFINITY) found.b.object = b->object;
    return found;
}

static int compare_objects(int64_t a, int64_t b, const oc_closest_pair *other) {
    return a != other->a.object ? OC_COMPARE(a, other->a.object) : OC_COMPARE(b, other->b.object);
}

static bool keep_nearest(search *s, oc_placed_part *a, oc_placed_part *b) {
    bool wins_ties = compare_objects(a->object, b->object, &s->least) < 0;
    if (s->least.distance == 0 && !wins_ties) return true;
    oc_closest_pair found = measure(s, a, b);
    if (found.distance < s->least.distance || (found.distance == s->least.distance && wins_ties)) {
        s->least = found;
        s->base.limit = found.distance;
    }
    return true;
}

/* The distance from any vertex bounds the least distance, which spares the first pairs a search
 * from afar. */
static bool lower_limit(search *s, oc_placed_part *a, oc_placed_part *b) {
    s->base.limit = oc_min(s->base.limit, oc_most_part_gap(a, b, s->base.limit, s->base.worker));
    return true;
}

static oc_closest_pair find_nearest(const oc_robot_query *query, double max_distance,
                                    pair_choice choice, const oc_closest_pair *known) {
    search s;
    s.least = *known;
    if (!place_robot(&s, query, lower_limit, oc_min(max_distance, known->distance)))
        return oc_out_of_range;
    s.choice = choice;
    walk_obstacles(&s);
    walk_own_pairs(&s);
    s.test = keep_nearest;
    walk_obstacles(&s);
    walk_own_pairs(&s);
    return s.least;
}

oc_closest_pair oc_robot_distance(const oc_robot_query *query, double max_distance) {
    return find_nearest(query, max_distance, ALL_PAIRS, &oc_out_of_range);
}

oc_closest_pair oc_nearest_fixed_pair(const oc_robot_query *query, double max_distance) {
    return find_nearest(query, max_distance, FIXED_PAIRS, &oc_out_of_range);
}

oc_closest_pair oc_robot_distance_given(const oc_robot_query *query, double max_distance,
                                        const oc_closest_pair *fixed) {
    return find_nearest(query, max_distance, OTHER_PAIRS, fixed);
}

static bool list_if_near(search *s, oc_placed_part *a, oc_placed_part *b) {
    oc_closest_pair found = measure(s, a, b);
    if (found.distance == INFINITY) return true;
    oc_closest_pair *row = OC_APPEND(s->base.worker, s->rows, oc_closest_pair);
    if (row) *row = found;
    return row;
}

static int compare_rows(const void *first, const void *second) {
    const oc_closest_pair *p = first;
    return compare_objects(p->a.object, p->b.object, second);
}

void oc_list_robot_pairs(const oc_robot_query *query, double max_distance, oc_list *rows) {
    search s;
    s.rows = rows;
    size_t first = rows->count;
    if (place_robot(&s, query, list_if_near, max_distance) && walk_obstacles(&s) &&
        walk_own_pairs(&s))
        oc_list_sort(rows, first, sizeof(oc_closest_pair), compare_rows, query->worker);
}

void oc_distance_gradient(const oc_robot_query *query, const oc_closest_pair *pair,
                          double *gradient) {
    const oc_kinematic_tree *tree = query->pairs.tree;
    for (size_t i = 0; i < tree->column_count; i++)
        gradient[i] = pair->distance == 0 ? NAN : 0;
    if (!(pair->distance > 0 && pair->distance < INFINITY)) return;
    const oc_matrix *world = query->scratch->items;
    oc_vec a_to_b = oc_unit(oc_sub(pair->point_b, pair->point_a));
    for (size_t i = 0; i < tree->part_count; i++) {
        const oc_part *part = &tree->parts[i];
        if (part->object == pair->a.object)
            oc_add_point_gradient(tree, world, part->frame, pair->point_a, oc_negate(a_to_b),
                                  gradient);
        if (part->object == pair->b.object)
            oc_add_point_gradient(tree, world, part->frame, pair->point_b, a_to_b, gradient);
    }
}
