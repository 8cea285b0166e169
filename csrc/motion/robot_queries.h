/* Questions about a robot at one configuration. Kinematics, culling and tests are one pass. */
#pragma once

#include "motion/pair_set.h"
#include "query/distance.h"

typedef struct {
    oc_pair_set pairs; /* the tree lists its own */
    const oc_configuration *at;
    oc_list *scratch; /* of bytes, kept from query to query */
    oc_worker *worker;
} oc_robot_query;

bool oc_robot_collides(const oc_robot_query *query, double margin, double self_margin);

/* As oc_targets_distance. The lower object comes first. */
oc_closest_pair oc_robot_distance(const oc_robot_query *query, double max_distance);

/* The same in two parts. The first is among the parts that no joint moves and the first group of
 * obstacles, so it serves all configurations with one base. A robot's foot often lies flat just
 * over its table, where hundreds of faces tie and make it the dearest pair by far. */
oc_closest_pair oc_nearest_fixed_pair(const oc_robot_query *query, double max_distance);
oc_closest_pair oc_robot_distance_given(const oc_robot_query *query, double max_distance,
                                        const oc_closest_pair *fixed);

/* Appends an oc_closest_pair for each pair within `max_distance`, in the order of their objects. */
void oc_list_robot_pairs(const oc_robot_query *query, double max_distance, oc_list *rows);

/* Fills the derivative of a pair's distance by each column of q: NaN where it collides, and 0 where
 * there is no pair. The query's scratch is as the search that found the pair left it. */
void oc_distance_gradient(const oc_robot_query *query, const oc_closest_pair *pair,
                          double *gradient);
