#include "python/call.h"

#include "octree/kernels/kernels.h"
#include "python/arguments.h"

static int thread_count = 1;

/* A signal's handler leaves its exception set, for oc_call_end to pass on. */
static bool has_signal_raised(void *context) {
    oc_call *call = context;
    PyEval_RestoreThread(call->thread);
    bool has_raised = PyErr_CheckSignals() < 0;
    call->thread = PyEval_SaveThread();
    return has_raised;
}

oc_worker *oc_call_begin(oc_call *call) {
    call->worker = oc_worker_start(thread_count, has_signal_raised, call);
    call->thread = PyEval_SaveThread();
    return &call->worker;
}

bool oc_call_end(oc_call *call) {
    PyEval_RestoreThread(call->thread);
    if (call->worker.status == OC_NO_MEMORY) PyErr_NoMemory();
    return call->worker.status == OC_OK;
}

static PyObject *set_threads(PyObject *module, PyObject *value) {
    (void)module;
    size_t count;
    if (!oc_read_count(&count, value, "the number of threads", 1)) return NULL;
    thread_count = count < OC_MAX_THREADS ? (int)count : OC_MAX_THREADS;
    Py_RETURN_NONE;
}

static PyObject *get_threads(PyObject *module, PyObject *none) {
    (void)module, (void)none;
    return PyLong_FromLong(thread_count);
}

static PyObject *simd_levels(PyObject *module, PyObject *none) {
    (void)module, (void)none;
    const oc_kernels *sets[OC_MAX_KERNEL_SETS];
    int count = oc_usable_kernels(sets);
    PyObject *names = PyList_New(count);
    for (int i = 0; names && i < count; i++) {
        PyObject *name = PyUnicode_FromString(sets[i]->name);
        if (!name || PyList_SetItem(names, i, name) < 0) Py_CLEAR(names);
    }
    return names;
}

static PyObject *set_simd(PyObject *module, PyObject *name) {
    (void)module;
    const oc_kernels *sets[OC_MAX_KERNEL_SETS];
    const char *names[OC_MAX_KERNEL_SETS + 1] = {NULL};
    int count = oc_usable_kernels(sets), choice;
    for (int i = 0; i < count; i++)
        names[i] = sets[i]->name;
    if (!oc_read_choice(&choice, name, "OCTCOLLIDE_SIMD on this processor", names)) return NULL;
    oc_kernels_in_use = sets[choice];
    Py_RETURN_NONE;
}

static PyObject *get_simd(PyObject *module, PyObject *none) {
    (void)module, (void)none;
    return PyUnicode_FromString(oc_kernels_in_use->name);
}

PyMethodDef oc_runtime_functions[] = {
    {"set_threads", set_threads, METH_O, NULL},
    {"thread_count", get_threads, METH_NOARGS, NULL},
    {"simd_levels", simd_levels, METH_NOARGS, NULL},
    {"set_simd", set_simd, METH_O, NULL},
    {"simd", get_simd, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};
