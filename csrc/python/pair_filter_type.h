/* _core.PairFilter: the owner of an oc_pair_filter. */
#pragma once

#include "python/arguments.h"

#include "query/near_bodies.h"

bool oc_add_pair_filter_type(PyObject *module);

/* None gives NULL. */
bool oc_read_pair_filter(const oc_pair_filter **filter, PyObject *object);

/* (a, b or None, filter or None). The batch is the poses. */
bool oc_read_target_pairs(oc_target_pairs *pairs, PyObject *const *arguments, oc_batch_size *poses);
