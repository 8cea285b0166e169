/* Double-sided exports, in which every face is given twice, once each way round. Their windings
 * would cancel, so only one face of each pair is counted. */
#pragma once

#include "solid/edges.h"

/* If every face has a twin, gives each the lower number of the two, in a block from oc_allocate.
 * Returns NULL otherwise, and when it fails the worker. */
uint32_t *oc_find_twins(const oc_edges *edges, const oc_face *faces, size_t face_count,
                        const int32_t *same_as, oc_worker *worker);
