/* The Python face of the kernels: unpack the arguments, release the GIL, call. The first argument
 * of each function is an index into paths(). Nothing is checked here; see kernels.h. */
#define Py_LIMITED_API 0x030B0000
#include <Python.h>

#include "kernels.h"

extern const Kernels portable_kernels, neon_kernels, avx2_kernels, avx512_kernels,
    avx512vnni_kernels, avx512bf16_kernels;

static const Kernels *const PATHS[] = {
/* fastest first */
#ifdef __x86_64__
    &avx512bf16_kernels, &avx512vnni_kernels, &avx512_kernels, &avx2_kernels,
#elif defined(__aarch64__)
    &neon_kernels,
#endif
    &portable_kernels,
};

/* Denormal floats are many times slower on x86, and too small to matter here. */
#ifdef __x86_64__
#include <xmmintrin.h>
#define WITHOUT_DENORMALS(statement) \
    unsigned saved = _mm_getcsr();   \
    _mm_setcsr(saved | 0x8040);      \
    statement;                       \
    _mm_setcsr(saved)
#else
#define WITHOUT_DENORMALS(statement) statement
#endif

#define RETURN_AFTER(call)                       \
    bool done;                                   \
    Py_BEGIN_ALLOW_THREADS                       \
    WITHOUT_DENORMALS(done = PATHS[path]->call); \
    Py_END_ALLOW_THREADS                         \
    return done ? Py_NewRef(Py_None) : PyErr_NoMemory()

/* A contiguous array's address, or NULL for None. The call's arguments keep the array alive. */
static int address(PyObject *array, void **pointer) {
    Py_buffer view;
    *pointer = NULL;
    if (array == Py_None) return 1;
    if (PyObject_GetBuffer(array, &view, PyBUF_C_CONTIGUOUS) < 0) return 0;
    *pointer = view.buf;
    PyBuffer_Release(&view);
    return 1;
}
#define ARRAY(name) address, &name

static int matrix(PyObject *tuple, Matrix *m) {
    return PyArg_ParseTuple(tuple, "O&nnp", ARRAY(m->values), &m->rows, &m->columns,
                            &m->transposed);
}

static int scan(PyObject *tuple, Scan *s) {
    return PyArg_ParseTuple(tuple, "nnnO&O&O&O&O&", &s->batch, &s->length, &s->units, ARRAY(s->ids),
                            ARRAY(s->restarts), ARRAY(s->dropout), ARRAY(s->states),
                            ARRAY(s->gates));
}

static PyObject *pack(PyObject *module, PyObject *args) {
    count path, first, last;
    Matrix right;
    word *panels;
    if (!PyArg_ParseTuple(args, "nO&O&nn", &path, matrix, &right, ARRAY(panels), &first, &last))
        return NULL;
    RETURN_AFTER(pack(right, panels, first, last));
}

static PyObject *multiply(PyObject *module, PyObject *args) {
    count path, first, last;
    Matrix left, out;
    word *panels;
    if (!PyArg_ParseTuple(args, "nO&O&O&nn", &path, matrix, &left, ARRAY(panels), matrix, &out,
                          &first, &last))
        return NULL;
    RETURN_AFTER(multiply(left, panels, out, first, last));
}

/* The three scan kernels each take a Scan and four arrays. */
#define SCAN_FUNCTION(name)                                                                    \
    static PyObject *name(PyObject *module, PyObject *args) {                                  \
        count path, first, last;                                                               \
        Scan window;                                                                           \
        void *a, *b, *c, *d;                                                                   \
        if (!PyArg_ParseTuple(args, "nO&O&O&O&O&nn", &path, scan, &window, ARRAY(a), ARRAY(b), \
                              ARRAY(c), ARRAY(d), &first, &last))                              \
            return NULL;                                                                       \
        RETURN_AFTER(name(window, a, b, c, d, first, last));                                   \
    }
SCAN_FUNCTION(scan_forward)
SCAN_FUNCTION(scan_backward)
SCAN_FUNCTION(gather_gradients)

static PyObject *cross_entropy(PyObject *module, PyObject *args) {
    count path, first, last;
    Matrix logits;
    void *targets, *losses, *d_logits;
    if (!PyArg_ParseTuple(args, "nO&O&O&O&nn", &path, matrix, &logits, ARRAY(targets),
                          ARRAY(losses), ARRAY(d_logits), &first, &last))
        return NULL;
    RETURN_AFTER(cross_entropy(logits, targets, losses, d_logits, first, last));
}

static PyObject *run(PyObject *module, PyObject *args) {
    count path, first, last;
    PyObject *packed, *rules;
    Network network;
    Rows rows;
    Sampling sampling;
    float *log_probabilities, *logits;
    if (!PyArg_ParseTuple(args, "n(nnnpO&O)(O&O&O&O&)OO&O&nn", &path, &network.layers,
                          &network.units, &network.vocabulary, &network.int8, ARRAY(network.table),
                          &packed, ARRAY(rows.ids), ARRAY(rows.cursors), ARRAY(rows.stops),
                          ARRAY(rows.states), &rules, ARRAY(log_probabilities), ARRAY(logits),
                          &first, &last))
        return NULL;
    Rules *r = &sampling.rules;
    Filter *f = &sampling.filter;
    if (rules != Py_None &&
        !PyArg_ParseTuple(rules, "(fifffipn)O&(O&nnn)", &r->temperature, &r->top_k, &r->top_p,
                          &r->min_p, &r->repeat_penalty, &r->first_character, &r->may_end,
                          &r->memory, ARRAY(sampling.seeds), ARRAY(f->bits), &f->bytes, &f->probes,
                          &f->tile))
        return NULL;

    Projection projections[2 * network.layers];
    for (count i = 0; i < 2 * network.layers; i++) {
        Projection *p = projections + i;
        PyObject *tuple = PyTuple_GetItem(packed, i);
        if (!tuple || !PyArg_ParseTuple(tuple, "O&O&O&n", ARRAY(p->panels), ARRAY(p->scale),
                                        ARRAY(p->bias), &p->columns))
            return NULL;
    }
    network.projections = projections;
    RETURN_AFTER(run(network, rows, rules == Py_None ? NULL : &sampling, log_probabilities, logits,
                     first, last));
}

/* (index, name, lanes, per_word, fast_int8, int8_offset) for each path that this CPU supports. */
static PyObject *paths(PyObject *module, PyObject *unused) {
    PyObject *found = PyList_New(0);
    for (int i = 0; found && i < (int)(sizeof PATHS / sizeof *PATHS); i++) {
        const Kernels *k = PATHS[i];
        if (!k->supported()) continue;
        PyObject *path = Py_BuildValue("isiiii", i, k->name, k->lanes, k->per_word, k->fast_int8,
                                       k->int8_offset);
        if (!path || PyList_Append(found, path) < 0) Py_CLEAR(found);
        Py_XDECREF(path);
    }
    return found;
}

#define METHOD(name) {#name, name, METH_VARARGS, NULL}
static PyMethodDef METHODS[] = {
    METHOD(paths),         METHOD(pack),          METHOD(multiply),
    METHOD(scan_forward),  METHOD(scan_backward), METHOD(gather_gradients),
    METHOD(cross_entropy), METHOD(run),           {NULL, NULL, 0, NULL},
};

static PyModuleDef MODULE = {PyModuleDef_HEAD_INIT, .m_name = "_native", .m_methods = METHODS};

PyMODINIT_FUNC PyInit__native(void) { return PyModule_Create(&MODULE); }
