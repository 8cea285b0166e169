#include "python/batch.h"

#include "base/memory.h"
#include "python/call.h"

const oc_layout oc_flag_layout = {sizeof(bool), {{"flag", OC_FLAG, 0}}};

/* Records wait here, to be copied to their columns a block at a time. */
typedef union {
    char bytes[8192];
    double alignment;
} block;

typedef struct {
    const oc_query *query;
    const void *context;
    oc_table records, row_table;
    block *only_record; /* instead of `records`, where the batch has no leading axis */
    oc_rows rows;
    size_t *first_row; /* of each chunk */
} batch;

static void answer_chunk(const void *context, oc_chunk chunk, oc_worker *worker) {
    const batch *b = context;
    size_t record_size = b->query->records ? b->query->records->record_size : 0;
    block own, *waiting = b->only_record ? b->only_record : &own;
    size_t waiting_count = 0;
    oc_list scratch = {0};
    size_t most = b->query->takes_grains ? b->query->grain : 1;
    if (most * record_size > sizeof own) most = sizeof own / record_size;
    oc_job job = {chunk.begin, 0, NULL, chunk.rows, &scratch, worker};
    while (job.index < chunk.end && oc_worker_step(worker, 4 * (int64_t)most)) {
        job.count = chunk.end - job.index < most ? chunk.end - job.index : most;
        job.record = waiting->bytes + waiting_count * record_size;
        b->query->answer(b->context, &job);
        job.index += job.count;
        waiting_count += job.count;
        if (job.index < chunk.end && (waiting_count + most) * record_size <= sizeof own) continue;
        if (b->records.layout)
            oc_table_store(&b->records, job.index - waiting_count, waiting, waiting_count);
        waiting_count = 0;
    }
    oc_list_free(&scratch);
}

/* Each chunk's rows are freed once they are copied, so the result is never held twice. */
static void store_rows(const void *context, oc_chunk chunk, oc_worker *worker) {
    const batch *b = context;
    size_t row_size = b->query->rows->record_size, step = sizeof(block) / row_size;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        oc_list *rows = &b->rows.chunks[i];
        for (size_t row = 0; row < rows->count && oc_worker_step(worker, 16); row += step)
            oc_table_store(&b->row_table, b->first_row[i] + row,
                           (char *)rows->items + row * row_size,
                           rows->count - row < step ? rows->count - row : step);
        oc_list_free(rows);
    }
}

static bool collect_rows(batch *b) {
    if (!oc_table_create(&b->row_table, b->query->rows, oc_rows_count(&b->rows))) return false;
    oc_call call;
    oc_worker *worker = oc_call_begin(&call);
    b->first_row = oc_worker_needs(worker, oc_allocate(b->rows.chunk_count, sizeof(size_t)));
    for (size_t i = 0; b->first_row && i < b->rows.chunk_count; i++)
        b->first_row[i] = i ? b->first_row[i - 1] + b->rows.chunks[i - 1].count : 0;
    oc_parallel_for(worker, b->rows.chunk_count, 1, store_rows, b, NULL);
    oc_free(b->first_row);
    return oc_call_end(&call);
}

static bool run(batch *b, size_t count) {
    const oc_query *query = b->query;
    if (query->records && !b->only_record && !oc_table_create(&b->records, query->records, count))
        return false;
    oc_call call;
    oc_parallel_for(oc_call_begin(&call), count, query->grain, answer_chunk, b,
                    query->rows ? &b->rows : NULL);
    return oc_call_end(&call) && (!query->rows || collect_rows(b));
}

static PyObject *export(const batch *b) {
    const oc_layout *records = b->query->records;
    if (records == &oc_flag_layout)
        return b->only_record ? PyBool_FromLong(b->only_record->bytes[0])
                              : Py_NewRef(b->records.columns[0]);
    PyObject *dict = PyDict_New();
    bool is_filled = dict && (!b->query->rows || oc_table_export(&b->row_table, dict));
    if (is_filled && records)
        is_filled = b->only_record ? oc_record_export(records, b->only_record, dict)
                                   : oc_table_export(&b->records, dict);
    if (!is_filled) Py_CLEAR(dict);
    return dict;
}

PyObject *oc_run_batch(const oc_query *query, const void *context, oc_batch_size size) {
    block only_record;
    batch b = {
        .query = query, .context = context, .only_record = size.set_by ? NULL : &only_record};
    PyObject *result = run(&b, size.set_by ? size.count : 1) ? export(&b) : NULL;
    oc_table_free(&b.records);
    oc_table_free(&b.row_table);
    oc_rows_free(&b.rows);
    if (!result && query->rows && PyErr_ExceptionMatches(PyExc_MemoryError))
        oc_raise(PyExc_MemoryError, "out of memory. If the result has too many rows, %s",
                 query->if_too_many_rows);
    return result;
}
