/* The leaves near a batch of points or segments. */
#pragma once

#include "mesh/face_frames.h"
#include "traversal/kernels/kernels.h"

#define OC_MAX_LIST_PROBES 96
#define OC_MAX_REACHED 1536 /* nodes and leaves together */

#define OC_END_OF_CHAIN UINT16_MAX

/* A point or a segment in the frame of one body. A key is the square of a distance there. */
struct oc_list_probe {
    const oc_body *body;
    const oc_node *nodes; /* of its tree, as are the slabs */
    const oc_slabs *slabs;
    const oc_face_frames *face_frames; /* NULL if there are none yet, and then it is not ranked */
    double scale; /* from a length in the world to the most that it can be in the frame */
    double error; /* of any distance in the frame */
    float start[3], along[3];
    float limit; /* on the key */

    /* How many more nodes and leaves it may reach. A gather that gives up makes it negative. */
    int budget;

    /* What a ranking finds: the listed face with the least key, and a lower bound on the key of
     * every other face of the body, within the limit or not. */
    uint32_t nearest_slot;
    float nearest_key, second_key;

    /* Its working memory: the same for each lane, and the last of the chain of its leaves. */
    uint16_t last_leaf;
    _Alignas(32) float least[OC_WIDTH];
    float second[OC_WIDTH], leaf_of_least[OC_WIDTH];
};

/* Nodes or leaves that probes have reached. A gather may write eight past those that it keeps. */
typedef struct {
    uint32_t probe[OC_MAX_REACHED + OC_WIDTH]; /* its number in the list */
    uint32_t index[OC_MAX_REACHED + OC_WIDTH]; /* of the node, or the leaf's first slot */
} oc_reached;

struct oc_leaf_list {
    size_t probe_count, leaf_count;
    bool are_all_ranked; /* no probe lacks frames or has overrun its budget */
    oc_list_probe probes[OC_MAX_LIST_PROBES];
    oc_reached leaves;
    union {
        oc_reached queue; /* of a gather */
        struct {          /* of a ranking, for each leaf */
            float keys[OC_MAX_REACHED][OC_WIDTH];
            uint16_t previous_leaf[OC_MAX_REACHED];
        };
    };
};

/* No face within `distance` in the world has a higher key. The last factor is 16 roundings. It
 * covers those of a key's squares and their sum, which are under 12, and this one's own. */
OC_INLINE float oc_highest_key(const oc_list_probe *probe, double distance) {
    double limit = distance * probe->scale + probe->error;
    return (float)(limit * limit * (1 + OC_FLOAT_ERROR));
}
