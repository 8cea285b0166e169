/* Defines the set of kernels named OC_KERNEL_SET, for the lanes of the file that includes this. */
#pragma once

#include "octree/kernels/beam.h"
#include "octree/kernels/cones.h"
#include "octree/kernels/near.h"
#include "octree/kernels/ray.h"
#include "octree/kernels/touch.h"
#include "octree/kernels/within.h"

const oc_kernels OC_KERNEL_SET = {OC_LANES_NAME, walk_ray,      walk_point,  walk_segment,
                                  walk_beam,     walk_touching, walk_within, walk_cones,
                                  fly_rays,      fly_points,    fly_segments};
