/* Distances to a body's skin: the faces that part its inside from its outside. An inner wall is
 * left out, or it would make a deep point look shallow. All of a mere surface is skin. */
#pragma once

#include "geometry/polygon.h"
#include "query/points.h"

/* `max_distance` is inclusive. */
oc_closest oc_closest_on_skin(const oc_body *body, oc_vec p, double max_distance,
                              oc_worker *worker);

/* The greatest distance from any point of a convex polygon to one face. That is at a corner, since
 * the distance to a triangle is convex. `corner` may be NULL. */
double oc_farthest_from_face(const oc_polygon *polygon, const oc_body *body, uint32_t slot,
                             int *corner);

/* Whether the body has an inside at `step` to either side of a point of one of its faces. */
bool oc_has_inside_beside(const oc_body *body, uint32_t slot, oc_vec p, double step,
                          oc_worker *worker);

/* Whether the body is a solid with an inside behind all of its faces. */
bool oc_is_sound(const oc_body *body, oc_worker *worker);
