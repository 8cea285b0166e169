/* Defines the set of kernels named OC_KERNEL_SET, for the lanes of the file that includes this. */
#pragma once

#include "traversal/kernels/cones.h"
#include "traversal/kernels/packet.h"
#include "traversal/kernels/pair_distance.h"
#include "traversal/kernels/pair_overlap.h"
#include "traversal/kernels/proximity.h"
#include "traversal/kernels/rank.h"
#include "traversal/kernels/ray.h"
#include "traversal/kernels/swept_box.h"
#include "traversal/kernels/turned_box.h"

const oc_kernels OC_KERNEL_SET = {
    .name = OC_LANES_NAME,
    .ray = {walk_ray, stream_rays},
    .point = {walk_point, stream_points},
    .segment = {walk_segment, stream_segments},
    .list = {rank_for_points, rank_for_segments, visit_ranked},
    .swept_box = walk_swept_box,
    .turned_box = walk_turned_box,
    .overlap = walk_overlap,
    .distance = walk_distance,
    .cones = walk_cones,
    .packet = trace_packet,
};
