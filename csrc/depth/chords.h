/* Cutting a face where another body's surface crosses it, so that each piece is on one side. */
#pragma once

#include "geometry/polygon.h"
#include "scene/body.h"

typedef struct {
    uint32_t slot;    /* of the face that is crossed */
    uint32_t by_face; /* the number of the other's face */
    oc_segment line;
} oc_chord;

/* Replaces the list with the chords of the faces in one leaf that have a bit in `wanted`, by slot.
 */
void oc_list_chords(const oc_body *body, oc_child leaf, unsigned wanted, const oc_body *other,
                    oc_list *chords, oc_worker *worker);

/* Returns false to stop. */
typedef bool oc_piece_visitor(void *context, const oc_polygon *piece);

/* Visits the pieces into which the chords of `slot` cut its face. Pieces thinner than `slack` are
 * not cut off. The list is used as working memory past its end, and is left as it was. Returns
 * false if any piece was left out. */
bool oc_cut_along_chords(const oc_triangle *face, uint32_t slot, oc_list *chords, double slack,
                         oc_piece_visitor *visit, void *context, oc_worker *worker);
