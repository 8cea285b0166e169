#include "python/table.h"

#include "base/compiler.h"

typedef struct {
    int type, dimensions;
    npy_intp shape[2];
    size_t size;
} cell;

static const cell cells[] = {
    [OC_FLAG] = {NPY_BOOL, 0, {0}, 1},          [OC_INDEX] = {NPY_INT64, 0, {0}, 8},
    [OC_NUMBER] = {NPY_DOUBLE, 0, {0}, 8},      [OC_VECTOR] = {NPY_DOUBLE, 1, {3}, 24},
    [OC_SEGMENT] = {NPY_DOUBLE, 2, {2, 3}, 48},
};

static cell cell_of(const oc_layout *layout, const oc_field *field) {
    if (field->kind != OC_TAIL) return cells[field->kind];
    size_t size = layout->record_size - field->offset;
    return (cell){NPY_DOUBLE, 1, {(npy_intp)(size / sizeof(double))}, size};
}

bool oc_table_create(oc_table *table, const oc_layout *layout, size_t count) {
    *table = (oc_table){.layout = layout};
    for (int i = 0; layout->fields[i].name; i++) {
        cell c = cell_of(layout, &layout->fields[i]);
        npy_intp shape[] = {(npy_intp)count, c.shape[0], c.shape[1]};
        table->columns[i] = PyArray_SimpleNew(c.dimensions + 1, shape, c.type);
        if (!table->columns[i]) return false;
        table->data[i] = PyArray_DATA((PyArrayObject *)table->columns[i]);
    }
    return true;
}

void oc_table_free(oc_table *table) {
    for (int i = 0; i < OC_MAX_COLUMNS; i++)
        Py_CLEAR(table->columns[i]);
}

OC_INLINE void copy_cells(char *to, const char *from, size_t stride, size_t count, size_t size) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + i * stride, size);
}

void oc_table_store(const oc_table *table, size_t first, const void *records, size_t count) {
    size_t stride = table->layout->record_size;
    for (int i = 0; count && table->layout->fields[i].name; i++) {
        const oc_field *field = &table->layout->fields[i];
        size_t size = cell_of(table->layout, field).size;
        char *to = table->data[i] + first * size;
        const char *from = (const char *)records + field->offset;
        /* A size that the compiler knows is copied without a call. */
        if (size == 1)
            copy_cells(to, from, stride, count, 1);
        else if (size == 8)
            copy_cells(to, from, stride, count, 8);
        else if (size == 24)
            copy_cells(to, from, stride, count, 24);
        else
            copy_cells(to, from, stride, count, size);
    }
}

bool oc_table_export(const oc_table *table, PyObject *dict) {
    for (int i = 0; table->layout->fields[i].name; i++)
        if (PyDict_SetItemString(dict, table->layout->fields[i].name, table->columns[i]) < 0)
            return false;
    return true;
}

static PyObject *value_of(const oc_layout *layout, const oc_field *field, const void *record) {
    const void *value = (const char *)record + field->offset;
    if (field->kind == OC_FLAG) return PyBool_FromLong(*(const bool *)value);
    if (field->kind == OC_INDEX) return PyLong_FromLongLong(*(const int64_t *)value);
    if (field->kind == OC_NUMBER) return PyFloat_FromDouble(*(const double *)value);
    cell c = cell_of(layout, field);
    PyObject *array = PyArray_SimpleNew(c.dimensions, c.shape, NPY_DOUBLE);
    if (array) memcpy(PyArray_DATA((PyArrayObject *)array), value, c.size);
    return array;
}

bool oc_record_export(const oc_layout *layout, const void *record, PyObject *dict) {
    for (const oc_field *field = layout->fields; field->name; field++) {
        PyObject *value = value_of(layout, field, record);
        bool is_added = value && PyDict_SetItemString(dict, field->name, value) == 0;
        Py_XDECREF(value);
        if (!is_added) return false;
    }
    return true;
}
