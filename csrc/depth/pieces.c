#include "depth/pieces.h"

/* A piece thinner than this part of the resolved distance is not worth cutting off. */
#define THINNEST (1.0 / 64)
#define THINNEST_AT_RIDGE (1.0 / 1024) /* finer than the search's accuracy */

/* From this many cuts on, every other one simply halves a piece, so that each surely shrinks. */
#define CLEVER_CUTS 24

/* Cuts where the prism over a face of the other ends, if `p` is beyond that. */
static bool cut_at_prism(const oc_piece *piece, const oc_body *other, uint32_t slot, oc_vec p,
                         double resolved, oc_polygon parts[2]) {
    oc_triangle t = oc_body_triangle(other, slot);
    oc_vec normal = oc_triangle_normal(&t);
    for (int i = 0; i < 3; i++) {
        oc_plane wall = oc_prism_wall(&t, normal, i);
        if (oc_height(wall, p) > 0 &&
            oc_polygon_cut(&piece->polygon, wall, THINNEST * resolved, parts))
            return true;
    }
    return false;
}

/* Cuts where two surfaces, each taken as flat about its nearest point, are equally far. */
static bool cut_at_ridge(const oc_piece *piece, const oc_body *other, oc_vec center, oc_vec corner,
                         const oc_closest *near_corner, double resolved, double noise,
                         oc_polygon parts[2]) {
    double least = THINNEST_AT_RIDGE * resolved, on_surface = oc_max(least, 1024 * noise);
    if (piece->nearest.distance < on_surface) return false;
    oc_plane first = {piece->nearest.point, oc_unit(oc_sub(center, piece->nearest.point))};
    oc_plane second = {near_corner->point, oc_unit(oc_sub(corner, near_corner->point))};
    /* A corner on the surface has no direction to it, so the face gives one. */
    if (near_corner->distance < on_surface) {
        oc_triangle t = oc_body_triangle(other, near_corner->slot);
        second.normal = oc_triangle_normal(&t);
        if (oc_height(second, center) < 0) second.normal = oc_negate(second.normal);
    }
    double at_center = oc_height(first, center) - oc_height(second, center);
    double at_corner = oc_height(first, corner) - oc_height(second, corner);
    /* Faces in one plane have no ridge. */
    if (!(at_center < least && at_corner > 2 * least)) return false;
    oc_plane ridge = {oc_along(center, oc_sub(corner, center), at_center / (at_center - at_corner)),
                      oc_unit(oc_sub(first.normal, second.normal))};
    return oc_polygon_cut(&piece->polygon, ridge, least, parts);
}

bool oc_cut_piece(const oc_piece *piece, const oc_body *other, oc_vec corner,
                  const oc_closest *near_corner, double resolved, double noise,
                  oc_polygon parts[2]) {
    if (piece->polygon.count == OC_POLYGON_CORNERS) {
        oc_polygon_halve(&piece->polygon, parts);
        return true;
    }
    oc_vec center = oc_polygon_center(&piece->polygon);
    if (piece->cuts < CLEVER_CUTS || piece->cuts % 2) {
        if (cut_at_ridge(piece, other, center, corner, near_corner, resolved, noise, parts))
            return true;
        if (cut_at_prism(piece, other, piece->nearest.slot, corner, resolved, parts)) return true;
        if (cut_at_prism(piece, other, near_corner->slot, center, resolved, parts)) return true;
    }
    return oc_polygon_cut(&piece->polygon, oc_polygon_bisector(&piece->polygon),
                          THINNEST_AT_RIDGE * resolved, parts);
}
