/* A binary tree of oriented boxes over the proxies of a group's bodies. It is the broad phase for
 * bodies that AABBs fit badly, such as diagonal pipes. It is all float64, so it finds the same
 * pairs on every instruction set. */
#pragma once

#include "geometry/obb.h"
#include "scene/target.h"

typedef struct oc_obb_tree oc_obb_tree;

/* Returns NULL when it fails the worker. The bodies must outlive the tree. */
oc_obb_tree *oc_obb_tree_create(const oc_group *group, oc_worker *worker);
void oc_obb_tree_free(oc_obb_tree *tree); /* NULL is allowed */

/* The tree of the bodies that stand still, built on first need and kept with the target. */
const oc_obb_tree *oc_still_obb_tree(const oc_target *target, oc_worker *worker);

typedef struct {
    oc_obb box;
    const oc_body *body;
} oc_proxy;

typedef struct oc_proxy_visitor oc_proxy_visitor;

struct oc_proxy_visitor {
    /* The most that may lie between two bodies, if the diagonal of one is at most `diagonal`. */
    double (*max_distance)(const oc_proxy_visitor *self, double diagonal);
    /* Returns false to end the walk. */
    bool (*visit)(oc_proxy_visitor *self, const oc_proxy *a, const oc_proxy *b);
    oc_worker *worker;
};

/* Visits each pair of proxies, one from each tree, that may be near. Returns false if the visitor
 * ended the walk or its worker has failed. */
bool oc_walk_obb_trees(const oc_obb_tree *a, const oc_obb_tree *b, oc_proxy_visitor *visitor);

/* The same for two proxies of one tree. They come in either order, and may be of one body. */
bool oc_walk_obb_tree(const oc_obb_tree *tree, oc_proxy_visitor *visitor);
