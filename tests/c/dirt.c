#include "dirt.h"

#include "base/memory.h"
#include "require.h"

oc_mesh_arrays copy_with_room(const oc_mesh *mesh, size_t flaw_count) {
    size_t room = FLAW_SIZE * flaw_count;
    oc_mesh_arrays arrays = {oc_allocate(mesh->vertex_count + room, sizeof(oc_vec)),
                             oc_allocate(mesh->face_count + room, sizeof(oc_face)),
                             mesh->vertex_count, mesh->face_count};
    require(arrays.vertices && arrays.faces, "a copy", "no memory");
    for (size_t i = 0; i < mesh->vertex_count; i++)
        arrays.vertices[i] = mesh->vertices[i];
    for (uint32_t slot = 0; slot < mesh->face_count; slot++)
        arrays.faces[oc_face_number(mesh, slot)] = mesh->faces[slot];
    return arrays;
}

static int32_t add_vertex(oc_mesh_arrays *arrays, oc_vec p) {
    arrays->vertices[arrays->vertex_count] = p;
    return (int32_t)arrays->vertex_count++;
}

static void add_face(oc_mesh_arrays *arrays, int32_t a, int32_t b, int32_t c) {
    arrays->faces[arrays->face_count++] = (oc_face){{a, b, c}};
}

/* Three faces that meet at `apex`, and close the face if they are joined to it. */
static void add_cone(oc_mesh_arrays *arrays, oc_face base, oc_vec apex) {
    int32_t top = add_vertex(arrays, apex);
    for (int i = 0; i < 3; i++)
        add_face(arrays, base.vertex[(i + 1) % 3], base.vertex[i], top);
}

/* A reversed copy of a face, halfway to `apex`. */
static oc_face add_loose_wall(oc_mesh_arrays *arrays, const oc_triangle *t, oc_vec apex) {
    oc_face base;
    for (int i = 0; i < 3; i++)
        base.vertex[2 - i] = add_vertex(arrays, oc_midpoint(t->corner[i], apex));
    arrays->faces[arrays->face_count++] = base;
    return base;
}

void add_flaw(oc_mesh_arrays *arrays, flaw kind, size_t face) {
    int32_t *corners = arrays->faces[face].vertex;
    int32_t a = corners[0], b = corners[1], c = corners[2];
    oc_triangle t = oc_face_triangle(arrays->vertices, arrays->faces[face]);
    oc_vec middle = oc_triangle_centroid(&t);
    oc_vec rise = oc_scale(oc_triangle_normal(&t), oc_length(oc_sub(t.a, middle)) / 4);
    oc_vec in_front = oc_add(middle, rise), behind = oc_sub(middle, rise);
    switch (kind) {
    case REPEAT:
        add_face(arrays, b, c, a);
        break;
    case TWIN:
        add_face(arrays, a, c, b);
        break;
    case RECUT_TWIN:
        add_cone(arrays, arrays->faces[face], middle);
        break;
    case REVERSAL:
        arrays->faces[face] = (oc_face){{a, c, b}};
        break;
    case CRACK:
        corners[0] = add_vertex(arrays, oc_along(t.a, rise, 0x1p-26));
        break;
    case T_JUNCTION:
        corners[1] = add_vertex(arrays, oc_midpoint(t.a, t.b));
        add_face(arrays, corners[1], b, c);
        break;
    case INNER_WALL:
        add_face(arrays, a, b, add_vertex(arrays, behind));
        break;
    case LOOSE_WALL:
        add_loose_wall(arrays, &t, behind);
        break;
    case PARTITION:
        add_cone(arrays, arrays->faces[face], behind);
        break;
    case CAVITY:
        add_cone(arrays, add_loose_wall(arrays, &t, behind), behind);
        break;
    case FOLD:
        add_face(arrays, a, b, add_vertex(arrays, in_front));
        add_cone(arrays, arrays->faces[arrays->face_count - 1],
                 oc_midpoint(oc_midpoint(t.a, t.b), in_front));
        break;
    case FIN:
        add_face(arrays, a, b, add_vertex(arrays, in_front));
        break;
    default:
        corners[1] = corners[2] = a;
    }
}

oc_mesh *cloud_of(oc_vec *points, size_t count, oc_split split, oc_worker *worker) {
    oc_mesh_arrays arrays = {points, oc_allocate(count, sizeof(oc_face)), count, count};
    require(points && arrays.faces, "a cloud", "no memory");
    for (int32_t i = 0; (size_t)i < count; i++)
        arrays.faces[i] = (oc_face){{i, i, i}};
    return valid_mesh(oc_mesh_create(arrays, split, OC_SOLID_IF_CLOSED, worker), worker);
}
