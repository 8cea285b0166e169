/* A face of an indexed mesh. */
#pragma once

#include <stdint.h>

#include "geometry/triangle.h"

typedef struct {
    int32_t vertex[3];
} oc_face;

OC_INLINE oc_triangle oc_face_triangle(const oc_vec *vertices, oc_face face) {
    return (oc_triangle){
        {vertices[face.vertex[0]], vertices[face.vertex[1]], vertices[face.vertex[2]]}};
}
