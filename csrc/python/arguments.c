#include "python/arguments.h"

#define NUMBERS_AT_ONCE (1 << 20) /* between two looks for Ctrl-C */

const char *const oc_side_names[] = {"double", "front", "back", NULL};

static void add_text(oc_text *t, const char *before, const char *text) {
    size_t used = strlen(t->text);
    PyOS_snprintf(t->text + used, sizeof t->text - used, "%s%s", before, text);
}

oc_text oc_describe_shape(PyArrayObject *array) {
    oc_text shape = {"("}, length;
    for (int i = 0; i < PyArray_NDIM(array); i++) {
        PyOS_snprintf(length.text, sizeof length.text, "%lld", (long long)PyArray_DIM(array, i));
        add_text(&shape, i ? ", " : "", length.text);
    }
    add_text(&shape, PyArray_NDIM(array) == 1 ? "," : "", ")");
    return shape;
}

oc_text oc_describe_numbers(const double *numbers, int count) {
    oc_text list = {""};
    for (int i = 0; i < count; i++) {
        char *number = PyOS_double_to_string(numbers[i], 'r', 0, 0, NULL);
        add_text(&list, i ? ", " : count > 1 ? "[" : "", number ? number : "?");
        PyMem_Free(number);
    }
    if (count > 1) add_text(&list, "", "]");
    return list;
}

oc_text oc_describe_row(const char *name, npy_intp row) {
    oc_text label;
    PyOS_snprintf(label.text, sizeof label.text, row < 0 ? "%.100s" : "%.100s[%lld]", name,
                  (long long)row);
    return label;
}

static bool raise_wrong_type(PyObject *value, const char *name, const char *needed) {
    PyErr_Format(PyExc_TypeError, "%s must be %s, not %.80R", name, needed, value);
    return false;
}

/* Drops the error of a value that is no number, and keeps any other, such as Ctrl-C. */
static bool forget_conversion_error(void) {
    if (PyErr_ExceptionMatches(PyExc_TypeError) || PyErr_ExceptionMatches(PyExc_ValueError) ||
        PyErr_ExceptionMatches(PyExc_OverflowError))
        PyErr_Clear();
    return !PyErr_Occurred();
}

/* Python integers beyond 64 bits, and fractions, arrive as objects. */
static PyArrayObject *numbers_from_objects(PyArrayObject *objects) {
    PyArrayObject *flat = (PyArrayObject *)PyArray_Ravel(objects, NPY_CORDER);
    bool are_numbers = flat;
    for (npy_intp i = 0; are_numbers && i < PyArray_SIZE(flat); i++) {
        PyObject *item = *(PyObject **)PyArray_GETPTR1(flat, i);
        are_numbers = item && PyNumber_Check(item);
    }
    Py_XDECREF((PyObject *)flat);
    PyObject *numbers = are_numbers ? PyArray_Cast(objects, NPY_DOUBLE) : NULL;
    if (are_numbers && !numbers && !PyErr_Occurred()) PyErr_NoMemory(); /* NumPy may not say so */
    forget_conversion_error();
    return (PyArrayObject *)numbers;
}

PyArrayObject *oc_real_array(PyObject *value, const char *name) {
    PyArrayObject *array = (PyArrayObject *)PyArray_FROM_OF(value, NPY_ARRAY_ENSUREARRAY);
    if (!array) {
        if (PyErr_ExceptionMatches(PyExc_ValueError))
            oc_raise(PyExc_ValueError, "%s must be an array of numbers with rows of equal length",
                     name);
        return NULL;
    }
    if (PyArray_ISINTEGER(array) || PyArray_ISFLOAT(array) || PyArray_ISBOOL(array)) return array;
    PyArrayObject *numbers = PyArray_ISOBJECT(array) ? numbers_from_objects(array) : NULL;
    bool needs_error = !numbers && !PyErr_Occurred();
    if (needs_error && PyArray_NDIM(array) == 0)
        raise_wrong_type(value, name, "real numbers");
    else if (needs_error)
        PyErr_Format(PyExc_TypeError, "%s must be real numbers, not of dtype %S", name,
                     (PyObject *)PyArray_DESCR(array));
    Py_DECREF(array);
    return numbers;
}

static bool is_plain_floats(PyObject *value) {
    PyArrayObject *array = (PyArrayObject *)value;
    return PyArray_CheckExact(value) && PyArray_TYPE(array) == NPY_DOUBLE &&
           PyArray_ISCARRAY_RO(array);
}

static PyArrayObject *copy_of_floats(PyArrayObject *array) {
    PyArrayObject *copy =
        (PyArrayObject *)PyArray_SimpleNew(PyArray_NDIM(array), PyArray_DIMS(array), NPY_DOUBLE);
    npy_intp count = copy ? PyArray_SIZE(copy) : 0;
    for (npy_intp i = 0; copy && i < count; i += NUMBERS_AT_ONCE) {
        memcpy((double *)PyArray_DATA(copy) + i, (const double *)PyArray_DATA(array) + i,
               (size_t)(count - i < NUMBERS_AT_ONCE ? count - i : NUMBERS_AT_ONCE) *
                   sizeof(double));
        if (i && PyErr_CheckSignals() < 0) Py_CLEAR(copy);
    }
    return copy;
}

PyArrayObject *oc_float_array(PyObject *value, const char *name, bool copies) {
    /* NumPy's general conversion would take much of the time of a call for one pose. */
    if (is_plain_floats(value))
        return copies ? copy_of_floats((PyArrayObject *)value) : (PyArrayObject *)Py_NewRef(value);
    PyArrayObject *array = oc_real_array(value, name);
    if (!array) return NULL;
    int flags = NPY_ARRAY_IN_ARRAY | NPY_ARRAY_FORCECAST | (copies ? NPY_ARRAY_ENSURECOPY : 0);
    PyObject *floats = PyArray_FromArray(array, PyArray_DescrFromType(NPY_DOUBLE), flags);
    Py_DECREF(array);
    return (PyArrayObject *)floats;
}

PyArrayObject *oc_integer_array(PyObject *value) {
    return (PyArrayObject *)PyArray_FROMANY(value, NPY_INT64, 1, 1,
                                            NPY_ARRAY_IN_ARRAY | NPY_ARRAY_ENSURECOPY);
}

static bool raise_bad_numbers(const double *numbers, int width, const char *name, npy_intp row,
                              const char *need) {
    return oc_raise(PyExc_ValueError, "%s is %s, but must %s", oc_describe_row(name, row).text,
                    oc_describe_numbers(numbers, width).text, need);
}

bool oc_check_coordinates(const double *numbers, npy_intp row_count, int width, const char *name) {
    npy_intp count = (row_count < 0 ? 1 : row_count) * width;
    for (npy_intp i = 0; i < count;) {
        if (i && PyErr_CheckSignals() < 0) return false;
        npy_intp end = count - i < NUMBERS_AT_ONCE ? count : i + NUMBERS_AT_ONCE;
        while (i < end && fabs(numbers[i]) <= OC_COORDINATE_LIMIT)
            i++;
        if (i == end) continue;
        const char *need = isfinite(numbers[i]) ? "be within the limit of 1e40 in magnitude"
                                                : "be finite: no NaN or infinity";
        return raise_bad_numbers(numbers + i - i % width, width, name,
                                 row_count < 0 ? -1 : i / width, need);
    }
    return true;
}

static bool is_vector_kind(oc_input_kind kind) {
    return kind == OC_POINTS || kind == OC_DIRECTIONS || kind == OC_SIZES;
}

/* `row_count` is as for oc_check_coordinates. */
static bool check_values(const double *numbers, npy_intp row_count, const char *name,
                         oc_input_kind kind) {
    int width = is_vector_kind(kind) ? 3 : 1;
    if (kind != OC_LIMITS && !oc_check_coordinates(numbers, row_count, width, name)) return false;
    for (npy_intp i = 0; kind != OC_POINTS && i < (row_count < 0 ? 1 : row_count); i++) {
        if (!oc_python_pass((size_t)i)) return false;
        const double *row = numbers + i * width;
        bool is_valid = kind == OC_DIRECTIONS ? row[0] != 0 || row[1] != 0 || row[2] != 0
                        : kind == OC_SIZES    ? row[0] >= 0 && row[1] >= 0 && row[2] >= 0
                                              : row[0] >= 0;
        if (is_valid) continue;
        const char *need = kind == OC_DIRECTIONS ? "not be zero: a direction needs a length"
                           : isnan(row[0])       ? "not be NaN"
                                                 : "not be negative";
        return raise_bad_numbers(row, width, name, row_count < 0 ? -1 : i, need);
    }
    return true;
}

bool oc_join_rows(oc_batch_size *size, const char *name, npy_intp count) {
    if (!size->set_by) *size = (oc_batch_size){name, (size_t)count};
    return size->count == (size_t)count ||
           oc_raise(PyExc_ValueError,
                    "%s has %lld rows but %s has %lld: pass one for each, or a single one for all, "
                    "with no leading axis",
                    name, (long long)count, size->set_by, (long long)size->count);
}

bool oc_read_input(oc_input *input, PyObject *value, const char *name, oc_input_kind kind,
                   oc_batch_size *size) {
    PyArrayObject *array = input->array = oc_float_array(value, name, false);
    if (!array) return false;
    bool is_vector = is_vector_kind(kind);
    int dimensions = PyArray_NDIM(array);
    bool is_empty_list = dimensions == 1 && PyArray_DIM(array, 0) == 0;
    bool is_batch = dimensions == is_vector + 1 || is_empty_list;
    bool fits = (is_batch || dimensions == is_vector) &&
                (!is_vector || is_empty_list || PyArray_DIM(array, dimensions - 1) == 3);
    if (!fits)
        return oc_raise(PyExc_ValueError, "%s must %s, but has shape %s", name,
                        is_vector ? "have shape (3,) or (N, 3)" : "be a number or have shape (N,)",
                        oc_describe_shape(array).text);
    input->numbers = PyArray_DATA(array);
    input->stride = !is_batch ? 0 : is_vector ? 3 : 1;
    npy_intp row_count = is_batch ? PyArray_DIM(array, 0) : -1;
    return (!is_batch || oc_join_rows(size, name, row_count)) &&
           check_values(input->numbers, row_count, name, kind);
}

static bool read_float(double *number, PyObject *value, const char *name) {
    bool is_array = PyArray_Check(value) && PyArray_NDIM((PyArrayObject *)value) > 0;
    *number = is_array ? -1 : PyFloat_AsDouble(value);
    if (*number == -1 && (is_array || PyErr_Occurred()))
        return forget_conversion_error() && raise_wrong_type(value, name, "one number");
    return true;
}

bool oc_read_length(double *length, PyObject *value, const char *name, oc_input_kind kind) {
    return read_float(length, value, name) && check_values(length, -1, name, kind);
}

bool oc_read_number(double *number, PyObject *value, const char *name) {
    return read_float(number, value, name) && oc_check_coordinates(number, -1, 1, name);
}

bool oc_read_count(size_t *count, PyObject *value, const char *name, size_t least) {
    if (!PyIndex_Check(value) || PyBool_Check(value))
        return raise_wrong_type(value, name, "an integer");
    Py_ssize_t number = PyNumber_AsSsize_t(value, NULL);
    if (number == -1 && PyErr_Occurred()) return false;
    *count = (size_t)number;
    return number >= (Py_ssize_t)least ||
           oc_raise(PyExc_ValueError, "%s is %lld, but must be at least %d", name,
                    (long long)number, (int)least);
}

bool oc_read_row_limit(size_t *limit, PyObject *value) {
    *limit = SIZE_MAX;
    return value == Py_None || oc_read_count(limit, value, "limit", 0);
}

bool oc_read_choice(int *choice, PyObject *value, const char *name, const char *const *choices) {
    bool is_text = PyUnicode_Check(value);
    for (*choice = 0; is_text && choices[*choice]; ++*choice)
        if (PyUnicode_CompareWithASCIIString(value, choices[*choice]) == 0) return true;
    oc_text list = {""};
    for (int i = 0; choices[i]; i++)
        add_text(&list, i == 0 ? "'" : choices[i + 1] ? "', '" : "' or '", choices[i]);
    PyErr_Format(is_text ? PyExc_ValueError : PyExc_TypeError, "%s must be %s', not %.80R", name,
                 list.text, value);
    return false;
}

bool oc_join_batch(oc_batch_size *size, const char *name, size_t count) {
    if (!size->set_by) *size = (oc_batch_size){name, count};
    return count == size->count ||
           oc_raise(PyExc_ValueError,
                    "%s has %lld poses but %s has %lld: stacks must be of equal length",
                    size->set_by, (long long)size->count, name, (long long)count);
}
