/* Matrices from Python: one of shape (4, 4), or a stack (N, 4, 4). */
#pragma once

#include "python/api.h"

typedef struct {
    PyArrayObject *array;
    const double *numbers;
    bool is_stack;
    size_t count; /* 1 if it is no stack */
} oc_matrices;

/* Checks the shape alone. The caller releases `matrices->array`, also after a failure. */
bool oc_read_matrices(oc_matrices *matrices, PyObject *value, const char *name, bool copies);

/* checked_matrix, compose, place */
extern PyMethodDef oc_matrix_functions[];
