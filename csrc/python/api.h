/* The Python and NumPy C APIs. Every file of the binding includes this first. */
#pragma once

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_25_API_VERSION
#define NPY_TARGET_VERSION NPY_1_25_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL octcollide_numpy_api
#if !defined(OC_IMPORTS_NUMPY)
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

/* An entry of a method table, for a function that takes its arguments as an array. */
#define OC_FAST_FUNCTION(name, function)                                                           \
    {name, (PyCFunction)(void (*)(void))function, METH_FASTCALL, NULL}

/* Sets the exception, from a printf format, and returns false. */
bool oc_raise(PyObject *type, const char *format, ...);

/* For item `index` of a pass that holds the GIL: looks for Ctrl-C now and then. Returns false if a
 * signal's handler has raised. */
static inline bool oc_python_pass(size_t index) {
    return index % 65536 != 65535 || PyErr_CheckSignals() == 0;
}

bool oc_expect_arguments(Py_ssize_t given, Py_ssize_t needed);
