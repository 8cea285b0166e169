/* octcollide._core. Its interface is written down in octcollide/_core.pyi. */
#define OC_IMPORTS_NUMPY
#include "python/placements.h"
#include "python/queries.h"

#include "python/call.h"
#include "python/kinematics_type.h"
#include "python/matrices.h"
#include "python/mesh_type.h"
#include "python/pair_filter_type.h"

PyMODINIT_FUNC PyInit__core(void) {
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "octcollide._core",
                                     .m_size = -1};
    PyMethodDef *tables[] = {
        oc_runtime_functions,    oc_matrix_functions,   oc_placement_functions,
        oc_ray_functions,        oc_capsule_functions,  oc_point_functions,
        oc_vertex_ray_functions, oc_pair_functions,     oc_clash_functions,
        oc_sweep_functions,      oc_robot_functions,    oc_separation_functions,
        oc_box_functions,        oc_character_functions};
    import_array();
    oc_find_main_thread();
    PyObject *module = PyModule_Create(&definition);
    bool is_ready = module && oc_add_mesh_type(module) && oc_add_placement_type(module) &&
                    oc_add_target_type(module) && oc_add_pair_filter_type(module) &&
                    oc_add_kinematics_type(module);
    for (size_t i = 0; is_ready && i < sizeof tables / sizeof *tables; i++)
        is_ready = PyModule_AddFunctions(module, tables[i]) == 0;
    if (!is_ready) Py_CLEAR(module);
    return module;
}
