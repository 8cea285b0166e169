/* Turning C records into NumPy columns. */
#pragma once

#include "python/api.h"

#define OC_MAX_COLUMNS 12

typedef enum { OC_FLAG, OC_INDEX, OC_NUMBER, OC_VECTOR, OC_SEGMENT, OC_TAIL } oc_field_kind;

/* A field of a record: a bool, an int64_t, or one, three or six doubles. A tail is
 * all the doubles from its offset to the record's end. */
typedef struct {
    const char *name;
    oc_field_kind kind;
    size_t offset;
} oc_field;

/* The fields end at the first with no name. */
typedef struct {
    size_t record_size;
    oc_field fields[OC_MAX_COLUMNS + 1];
} oc_layout;

typedef struct {
    const oc_layout *layout;
    PyObject *columns[OC_MAX_COLUMNS];
    char *data[OC_MAX_COLUMNS];
} oc_table;

/* The caller frees the table, also after a failure. All zeros is a table that may be freed. */
bool oc_table_create(oc_table *table, const oc_layout *layout, size_t count);
void oc_table_free(oc_table *table);

/* Copies records to rows `first` and on. This needs no GIL. */
void oc_table_store(const oc_table *table, size_t first, const void *records, size_t count);

/* Adds each column to a dict, under its name. */
bool oc_table_export(const oc_table *table, PyObject *dict);

/* The same for one record, as Python scalars and arrays with no leading axis. */
bool oc_record_export(const oc_layout *layout, const void *record, PyObject *dict);
