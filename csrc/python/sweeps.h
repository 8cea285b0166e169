/* What the sweeps of scenes and of robots share. */
#pragma once

#include "python/table.h"

/* Records of type oc_first_contact. */
extern const oc_layout oc_sweep_layout;

/* A positive length, or None, which gives 0. */
bool oc_read_resolution(double *resolution, PyObject *value);
