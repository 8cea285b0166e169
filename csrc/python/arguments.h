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

/* A private copy, as int64 with one axis, which cannot change once it is checked. */
PyArrayObject *oc_integer_array(PyObject *value);

/* Checks that `row_count` rows of `width` numbers are finite and within the coordinate limit. A
 * count of -1 is one row that has no index. */
bool oc_check_coordinates(const double *numbers, npy_intp row_count, int width, const char *name);

typedef enum {
    OC_POINTS,
    OC_DIRECTIONS, /* points other than zero */
    OC_SIZES,      /* points with no negative coordinate */
    OC_LENGTHS,    /* finite, and not negative */
    OC_LIMITS,     /* lengths, or infinity */
} oc_input_kind;

/* One value for all items of a batch, or one for each. */
typedef struct {
    PyArrayObject *array;
    const double *numbers;
    size_t stride;
} oc_input;

/* Another thread may write to the caller's array after it is checked. So these read each number
 * once, and put a harmless value in place of one that the check would have refused. */

OC_INLINE double oc_limit_at(const oc_input *input, size_t item) {
    double limit = ((const volatile double *)input->numbers)[item * input->stride];
    return limit >= 0 ? limit : 0;
}

OC_INLINE double oc_length_at(const oc_input *input, size_t item) {
    return oc_min(oc_limit_at(input, item), OC_COORDINATE_LIMIT);
}

OC_INLINE oc_vec oc_point_at(const oc_input *input, size_t item) {
    const volatile double *numbers = input->numbers + item * input->stride;
    double x = numbers[0], y = numbers[1], z = numbers[2];
    bool is_valid = fabs(x) <= OC_COORDINATE_LIMIT && fabs(y) <= OC_COORDINATE_LIMIT &&
                    fabs(z) <= OC_COORDINATE_LIMIT;
    return is_valid ? oc_xyz(x, y, z) : oc_splat(0);
}

OC_INLINE oc_vec oc_direction_at(const oc_input *input, size_t item) {
    oc_vec direction = oc_point_at(input, item);
    if (direction.x == 0 && direction.y == 0 && direction.z == 0) direction.x = 1;
    return direction;
}

/* How many items the inputs so far make. Start with zeros: one item, with no leading axis. */
typedef struct {
    const char *set_by; /* the first input with a leading axis */
    size_t count;
} oc_batch_size;

/* Adds an input with a leading axis of `count` rows. */
bool oc_join_rows(oc_batch_size *size, const char *name, npy_intp count);

/* Adds an input with a leading axis of `count` poses. */
bool oc_join_batch(oc_batch_size *size, const char *name, size_t count);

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
