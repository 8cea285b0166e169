/* Reading Python arguments. On bad input each of these raises an error that names the argument and
 * the row, and returns false or NULL. */
#pragma once

#include "python/api.h"

#include "geometry/vector.h"

/* Room for an argument's name with an index, or for a few numbers. */
typedef struct {
    char text[128];
} oc_text;

oc_text oc_describe_shape(PyArrayObject *array);
oc_text oc_describe_numbers(const double *numbers, int count);

/* "name[row]", or just the name if `row` is negative. */
oc_text oc_describe_row(const char *name, npy_intp row);

/* Any array of real numbers, in its own type and layout. */
PyArrayObject *oc_real_array(PyObject *value, const char *name);

/* The same as contiguous float64. It is a private copy if `copies` is set. */
PyArrayObject *oc_float_array(PyObject *value, const char *name, bool copies);

/* Checks that `row_count` rows of `width` numbers are finite and within the coordinate limit. A
 * count of -1 is one row that has no index. */
bool oc_check_coordinates(const double *numbers, npy_intp row_count, int width, const char *name);

typedef enum {
    OC_POINTS,
    OC_DIRECTIONS, /* points other than zero */
    OC_LENGTHS,    /* finite, and not negative */
    OC_LIMITS,     /* lengths, or infinity */
} oc_input_kind;

/* One value for all items of a batch, or one for each. */
typedef struct {
    PyArrayObject *array;
    const double *numbers;
    size_t stride;
} oc_input;

OC_INLINE double oc_number_at(const oc_input *input, size_t item) {
    return input->numbers[item * input->stride];
}

OC_INLINE oc_vec oc_point_at(const oc_input *input, size_t item) {
    const double *p = input->numbers + item * input->stride;
    return oc_xyz(p[0], p[1], p[2]);
}

/* How many items the inputs so far make. Start with zeros: one item, with no leading axis. */
typedef struct {
    const char *set_by; /* the first input with a leading axis */
    size_t count;
} oc_batch_size;

/* The caller releases `input->array`, also after a failure. */
bool oc_read_input(oc_input *input, PyObject *value, const char *name, oc_input_kind kind,
                   oc_batch_size *size);

/* One length or limit. */
bool oc_read_length(double *length, PyObject *value, const char *name, oc_input_kind kind);

/* One finite number of either sign. */
bool oc_read_number(double *number, PyObject *value, const char *name);

bool oc_read_count(size_t *count, PyObject *value, const char *name, size_t least);

/* A count, or None for no limit. */
bool oc_read_row_limit(size_t *limit, PyObject *value);

/* The index of a string among `choices`, which end with NULL. */
bool oc_read_choice(int *choice, PyObject *value, const char *name, const char *const *choices);

extern const char *const oc_side_names[];
