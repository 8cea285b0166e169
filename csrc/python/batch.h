/* Asking one question of each item of a batch, among threads and without the GIL. */
#pragma once

#include "python/arguments.h"
#include "python/table.h"

#include "base/parallel.h"

typedef struct {
    size_t index, count; /* the first item, and how many: 1 unless the query takes more */
    void *record;        /* to fill, one for each item, if the query has records */
    oc_list *rows;       /* to append to, if it has rows */
    oc_list *scratch;    /* kept from item to item */
    oc_worker *worker;
} oc_job;

typedef struct {
    void (*answer)(const void *context, const oc_job *job);
    const oc_layout *records;     /* one for each item; or NULL */
    const oc_layout *rows;        /* any number for each item; or NULL */
    size_t grain;                 /* the fewest items worth handing to a thread */
    const char *if_too_many_rows; /* the advice in a MemoryError */
    bool takes_grains;            /* a job may hold up to `grain` items */
} oc_query;

/* Records that are one bool. */
extern const oc_layout oc_flag_layout;

/* Returns a dict of columns; for oc_flag_layout, the column itself. */
PyObject *oc_run_batch(const oc_query *query, const void *context, oc_batch_size size);
