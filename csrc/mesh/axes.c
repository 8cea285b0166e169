#include "mesh/axes.h"

#define SAMPLE_SIZE 61

/* How many of the largest faces propose axes: their normal, with each of their edges. */
#define PROPOSERS 3

/* Other axes must shrink the faces' boxes to this part of their area. */
#define WORTHWHILE 0.6

static double box_area(const oc_linear *axes, const oc_triangle *sample, size_t count) {
    double area = 0;
    for (size_t i = 0; i < count; i++) {
        oc_vec b = oc_apply(axes, oc_sub(sample[i].b, sample[i].a)),
               c = oc_apply(axes, oc_sub(sample[i].c, sample[i].a));
        oc_vec size = oc_upper(oc_upper(oc_abs(b), oc_abs(c)), oc_abs(oc_sub(b, c)));
        area += size.x * size.y + size.z * (size.x + size.y);
    }
    return area;
}

static void bring_largest_forward(oc_triangle *sample, size_t count) {
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        oc_triangle t = sample[i];
        double area = oc_magnitude(oc_vector_area(&t));
        if (area > largest) {
            largest = area;
            sample[i] = sample[0];
            sample[0] = t;
        }
    }
}

oc_linear oc_choose_axes(const oc_vec *vertices, const oc_face *faces, size_t face_count) {
    if (face_count == 0) return OC_IDENTITY.linear;
    oc_triangle sample[SAMPLE_SIZE];
    size_t count = face_count < SAMPLE_SIZE ? face_count : SAMPLE_SIZE;
    for (size_t i = 0; i < count; i++)
        sample[i] = oc_face_triangle(vertices, faces[i * (uint64_t)face_count / count]);

    oc_linear best = OC_IDENTITY.linear;
    double least = WORTHWHILE * box_area(&best, sample, count);
    for (size_t i = 0; i < PROPOSERS && i < count; i++) {
        bring_largest_forward(sample + i, count - i);
        oc_vec normal = oc_triangle_normal(&sample[i]);
        for (int corner = 0; corner < 3 && oc_magnitude(normal) > 0; corner++) {
            oc_segment edge = oc_triangle_edge(&sample[i], corner);
            oc_vec along = oc_unit(oc_sub(edge.end, edge.start)),
                   across = oc_unit(oc_cross(normal, along));
            oc_linear axes = {{along, across, oc_cross(along, across)}};
            double area = box_area(&axes, sample, count);
            if (area < least) {
                least = area;
                best = axes;
            }
        }
    }
    return best;
}
