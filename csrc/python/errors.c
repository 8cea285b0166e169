#include "python/api.h"

#include <stdarg.h>

bool oc_raise(PyObject *type, const char *format, ...) {
    char message[512];
    va_list values;
    va_start(values, format);
    PyOS_vsnprintf(message, sizeof message, format, values);
    va_end(values);
    PyErr_Format(type, "%s", message);
    return false;
}

bool oc_expect_arguments(Py_ssize_t given, Py_ssize_t needed) {
    return given == needed ||
           oc_raise(PyExc_TypeError, "expected %d arguments, got %d", (int)needed, (int)given);
}
