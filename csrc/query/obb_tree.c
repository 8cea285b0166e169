#include "query/obb_tree.h"

#include "base/memory.h"
#include "query/proxies.h"

/* Below this depth nodes are halved by count, which bounds the recursion. */
#define MAX_CUT_DEPTH 40

/* Proxies that are this many times as long as others, and span this part of their node, are set
 * apart first. They would swell the boxes of all the nodes that they share. */
#define LENGTH_RATIO 4

typedef struct node {
    oc_proxy proxy;  /* with no body, unless it is a leaf */
    double diagonal; /* no less than that of any body under it */
    const struct node *children[2];
} node;

struct oc_obb_tree {
    oc_derived derived;
    oc_list leaves;
    node *branches;
    size_t branch_count;
    const node *root; /* NULL if no body has a face */
};

/* Where a leaf stands in a branch, and which way it runs: the middle and half of its long axis. */
typedef struct {
    oc_vec middle, direction;
    double length;
} spine;

OC_INLINE spine spine_in(const oc_obb *branch, const oc_obb *leaf) {
    oc_vec direction = oc_apply(&branch->axes, leaf->axes.row[0]);
    double length = leaf->half_size.x;
    return (spine){oc_apply(&branch->axes, oc_sub(leaf->center, branch->center)),
                   oc_scale(direction, copysign(length, direction.x)), length};
}

/* The leaves whose spine has a weighted sum under `limit` go first. */
typedef struct {
    spine weights;
    double limit;
} cut;

/* Of the world's axes and those of one leaf, takes the ones that give the smaller box. */
static void fit(node *branch, const node *leaves, size_t count, oc_worker *worker) {
    const oc_obb *sample = &leaves[count / 2].proxy.box;
    oc_aabb upright = oc_aabb_empty(), turned = oc_aabb_empty();
    for (size_t i = 0; i < count && oc_worker_step(worker, 1); i++) {
        const oc_obb *box = &leaves[i].proxy.box;
        oc_vec half_size = oc_scale(oc_abs(box->axes.row[0]), box->half_size.x);
        half_size = oc_along(half_size, oc_abs(box->axes.row[1]), box->half_size.y);
        half_size = oc_along(half_size, oc_abs(box->axes.row[2]), box->half_size.z);
        upright =
            oc_aabb_union(upright, oc_aabb_around(oc_sub(box->center, sample->center), half_size));
        turned = oc_aabb_union(turned, oc_obb_along(box, &sample->axes, sample->center));
        branch->diagonal = oc_max(branch->diagonal, leaves[i].diagonal);
    }
    branch->proxy.box =
        oc_box_area(oc_aabb_half_size(turned)) <= oc_box_area(oc_aabb_half_size(upright))
            ? oc_obb_from(turned, &sample->axes, sample->center)
            : oc_obb_from(upright, &OC_IDENTITY.linear, sample->center);
}

/* Halves the range of the one coordinate of the spines that adds most to the branch's area. */
static cut choose_cut(const oc_obb *branch, const node *leaves, size_t count, oc_worker *worker) {
    oc_aabb middles = oc_aabb_empty(), directions = oc_aabb_empty();
    double shortest = INFINITY, longest = 0;
    for (size_t i = 0; i < count && oc_worker_step(worker, 1); i++) {
        spine s = spine_in(branch, &leaves[i].proxy.box);
        middles = oc_aabb_with(middles, s.middle);
        directions = oc_aabb_with(directions, s.direction);
        shortest = oc_min(shortest, s.length);
        longest = oc_max(longest, s.length);
    }
    oc_vec size = branch->half_size;
    if (longest > LENGTH_RATIO * shortest && LENGTH_RATIO * longest > oc_magnitude(size))
        return (cut){{.length = 1}, longest / LENGTH_RATIO};

    oc_vec of_middles = oc_aabb_half_size(middles), of_directions = oc_aabb_half_size(directions);
    oc_vec spread = oc_upper(of_middles, of_directions);
    int axis = oc_dominant_axis(oc_xyz(spread.x * (size.y + size.z), spread.y * (size.z + size.x),
                                       spread.z * (size.x + size.y)));
    oc_vec weights = oc_with_axis(oc_splat(0), axis, 1);
    return oc_on_axis(of_middles, axis) >= oc_on_axis(of_directions, axis)
               ? (cut){{.middle = weights}, oc_on_axis(oc_aabb_center(middles), axis)}
               : (cut){{.direction = weights}, oc_on_axis(oc_aabb_center(directions), axis)};
}

/* Returns how many leaves go first. */
static size_t partition(const oc_obb *branch, node *leaves, size_t count, oc_worker *worker) {
    cut c = choose_cut(branch, leaves, count, worker);
    size_t first_count = 0;
    for (size_t i = 0; i < count && oc_worker_step(worker, 1); i++) {
        spine s = spine_in(branch, &leaves[i].proxy.box);
        double key = oc_dot(c.weights.middle, s.middle) + oc_dot(c.weights.direction, s.direction) +
                     c.weights.length * s.length;
        if (!(key < c.limit)) continue;
        node leaf = leaves[i];
        leaves[i] = leaves[first_count];
        leaves[first_count++] = leaf;
    }
    return first_count;
}

static const node *build(oc_obb_tree *tree, node *leaves, size_t count, int depth,
                         oc_worker *worker) {
    if (count == 1 || worker->status != OC_OK) return leaves;
    node *branch = &tree->branches[tree->branch_count++];
    *branch = (node){.diagonal = 0};
    fit(branch, leaves, count, worker);
    size_t half = count > 2 && depth < MAX_CUT_DEPTH
                      ? partition(&branch->proxy.box, leaves, count, worker)
                      : 0;
    if (half == 0 || half == count) half = count / 2;
    branch->children[0] = build(tree, leaves, half, depth + 1, worker);
    branch->children[1] = build(tree, leaves + half, count - half, depth + 1, worker);
    return branch;
}

static void add_leaves(oc_list *leaves, const oc_body *body, oc_worker *worker) {
    oc_obb boxes[OC_MAX_PROXIES];
    oc_vec half_size =
        oc_apply_to_size(&body->matrix.linear, oc_aabb_half_size(body->mesh->bounds));
    size_t count = oc_body_proxies(body, boxes, worker);
    for (size_t i = 0; i < count; i++) {
        node *leaf = OC_APPEND(worker, leaves, node);
        if (!leaf) return;
        *leaf = (node){.proxy = {boxes[i], body},
                       .diagonal = 2 * (half_size.x + half_size.y + half_size.z)};
    }
}

static void free_derived(oc_derived *tree) {
    oc_obb_tree_free((oc_obb_tree *)tree);
}

oc_obb_tree *oc_obb_tree_create(const oc_group *group, oc_worker *worker) {
    oc_obb_tree *tree = oc_worker_needs(worker, oc_allocate(1, sizeof *tree));
    if (!tree) return NULL;
    *tree = (oc_obb_tree){.derived = {free_derived}};
    oc_body_cursor cursor = {0};
    for (const oc_body *body; (body = oc_next_body(group, &cursor)) && oc_worker_step(worker, 4);)
        if (body->mesh->face_count) add_leaves(&tree->leaves, body, worker);
    size_t count = tree->leaves.count;
    tree->branches = oc_worker_needs(worker, oc_allocate(count, sizeof(node)));
    if (count) tree->root = build(tree, tree->leaves.items, count, 0, worker);
    if (worker->status == OC_OK) return tree;
    oc_obb_tree_free(tree);
    return NULL;
}

void oc_obb_tree_free(oc_obb_tree *tree) {
    if (!tree) return;
    oc_list_free(&tree->leaves);
    oc_free(tree->branches);
    oc_free(tree);
}

/* Building takes turns at the meshes, so it cannot hold one here. Threads that come together each
 * build the tree, and all get the first one's. */
const oc_obb_tree *oc_still_obb_tree(const oc_target *target, oc_worker *worker) {
    void **kept = (void **)&target->obb_tree;
    if (!oc_atomic_read(kept)) {
        oc_obb_tree *tree = oc_obb_tree_create(&target->still, worker);
        if (tree && !oc_atomic_publish(kept, tree)) oc_obb_tree_free(tree);
    }
    return oc_atomic_read(kept);
}

/* Of two branches, the one with more area is opened. */
static bool walk_between(const node *a, const node *b, oc_proxy_visitor *visitor) {
    if (!oc_worker_step(visitor->worker, 1)) return false;
    double distance = visitor->max_distance(visitor, oc_min(a->diagonal, b->diagonal));
    if (oc_obbs_are_apart(&a->proxy.box, &b->proxy.box, distance)) return true;
    if (a->proxy.body && b->proxy.body) return visitor->visit(visitor, &a->proxy, &b->proxy);
    if (b->proxy.body || (!a->proxy.body && oc_box_area(a->proxy.box.half_size) >
                                                oc_box_area(b->proxy.box.half_size)))
        return walk_between(a->children[0], b, visitor) && walk_between(a->children[1], b, visitor);
    return walk_between(a, b->children[0], visitor) && walk_between(a, b->children[1], visitor);
}

static bool walk_within(const node *n, oc_proxy_visitor *visitor) {
    return n->proxy.body ||
           (walk_within(n->children[0], visitor) && walk_within(n->children[1], visitor) &&
            walk_between(n->children[0], n->children[1], visitor));
}

bool oc_walk_obb_trees(const oc_obb_tree *a, const oc_obb_tree *b, oc_proxy_visitor *visitor) {
    return !a->root || !b->root || walk_between(a->root, b->root, visitor);
}

bool oc_walk_obb_tree(const oc_obb_tree *tree, oc_proxy_visitor *visitor) {
    return !tree->root || walk_within(tree->root, visitor);
}
