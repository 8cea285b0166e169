#include "motion/kinematic_tree.h"

#include "geometry/rotation.h"

/* Another thread may write to the caller's array after it is checked, so a bad value counts as 0.
 */
double oc_joint_position(const oc_joint *joint, const double *q) {
    double value = ((const volatile double *)q)[joint->column];
    return joint->multiplier * (fabs(value) <= OC_ANGLE_LIMIT ? value : 0) + joint->offset;
}

/* As oc_linear_product, to the bit. Passing matrices through calls costs as much as the sums. */
OC_INLINE oc_linear product(const oc_linear *a, const oc_linear *b) {
    oc_linear columns = {{oc_column(b, 0), oc_column(b, 1), oc_column(b, 2)}};
    return (oc_linear){{oc_apply(&columns, a->row[0]), oc_apply(&columns, a->row[1]),
                        oc_apply(&columns, a->row[2])}};
}

OC_INLINE oc_matrix local_matrix(const oc_joint *joint, const oc_configuration *at) {
    const oc_matrix *origin = &joint->origin;
    switch (joint->kind) {
    case OC_REVOLUTE: {
        oc_linear turn = oc_rotation(joint->axis, oc_joint_position(joint, at->q));
        return (oc_matrix){product(&origin->linear, &turn), origin->translation};
    }
    case OC_PRISMATIC:
        return (oc_matrix){
            origin->linear,
            oc_place(origin, oc_scale(joint->axis, oc_joint_position(joint, at->q)))};
    case OC_POSED:
        return oc_matrix_read(joint->poses + 16 * at->pose);
    case OC_BASE:
        return at->base;
    default:
        return *origin;
    }
}

oc_matrix oc_local_matrix(const oc_joint *joint, const oc_configuration *at) {
    return local_matrix(joint, at);
}

/* In two passes, so that one joint's sine need not wait for the frame above. */
void oc_world_matrices(const oc_kinematic_tree *tree, const oc_configuration *at,
                       oc_matrix *world) {
    for (size_t i = 0; i < tree->frame_count; i++)
        world[i] = local_matrix(&tree->joints[i], at);
    for (size_t i = 0; i < tree->frame_count; i++) {
        if (tree->joints[i].parent < 0) continue;
        const oc_matrix *above = &world[tree->joints[i].parent];
        world[i] = (oc_matrix){product(&above->linear, &world[i].linear),
                               oc_place(above, world[i].translation)};
    }
}

void oc_add_point_gradient(const oc_kinematic_tree *tree, const oc_matrix *world, int32_t frame,
                           oc_vec point, oc_vec direction, double *gradient) {
    for (; frame >= 0; frame = tree->joints[frame].parent) {
        const oc_joint *joint = &tree->joints[frame];
        if (joint->kind != OC_REVOLUTE && joint->kind != OC_PRISMATIC) continue;
        oc_vec velocity = oc_apply(&world[frame].linear, joint->axis);
        if (joint->kind == OC_REVOLUTE)
            velocity = oc_cross(velocity, oc_sub(point, world[frame].translation));
        gradient[joint->column] += joint->multiplier * oc_dot(velocity, direction);
    }
}
