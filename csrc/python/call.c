#include "python/call.h"

#include "python/arguments.h"
#include "traversal/kernels/kernels.h"

#if !defined(_WIN32)
#include <pthread.h>
#endif

static int thread_count = 1;

/* Python handles signals on this thread alone, and no other may look for them: as Python exits, it
 * ends a thread that asks for the GIL, whose helpers would go on using its stack. */
static unsigned long main_thread;

static void become_main_thread(void) {
    main_thread = PyThread_get_thread_ident();
}

static int become_main_thread_when_pending(void *none) {
    (void)none;
    become_main_thread();
    return 0;
}

/* The import may be on any thread, but pending calls run on the main one. In a child, the main
 * thread is the one that forked. Either request fails only for want of room, and then the importing
 * thread is the best guess. */
void oc_find_main_thread(void) {
    become_main_thread();
    Py_AddPendingCall(become_main_thread_when_pending, NULL);
#if !defined(_WIN32)
    pthread_atfork(NULL, NULL, become_main_thread);
#endif
}

/* A signal's handler leaves its exception set, for oc_call_end to pass on. */
static bool has_signal_raised(void *context) {
    oc_call *call = context;
    PyEval_RestoreThread(call->thread);
    bool has_raised = PyErr_CheckSignals() < 0;
    call->thread = PyEval_SaveThread();
    return has_raised;
}

oc_worker *oc_call_begin(oc_call *call) {
    bool is_main = PyThread_get_thread_ident() == main_thread;
    call->worker = oc_worker_start(thread_count, is_main ? has_signal_raised : NULL, call);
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
