#include "python/pushes.h"

#include "query/push_out.h"

const oc_layout oc_push_layout = {sizeof(oc_push),
                                  {{"hit", OC_FLAG, offsetof(oc_push, hit)},
                                   {"push", OC_VECTOR, offsetof(oc_push, push)},
                                   {"normal", OC_VECTOR, offsetof(oc_push, normal)},
                                   {"depth", OC_NUMBER, offsetof(oc_push, depth)},
                                   {"resolved", OC_FLAG, offsetof(oc_push, resolved)},
                                   {"point", OC_VECTOR, offsetof(oc_push, point)},
                                   OC_FACE_FIELDS(oc_push, id)}};

const oc_layout oc_contact_layout = {
    sizeof(oc_face_contact),
    {{"query", OC_INDEX, offsetof(oc_face_contact, query)},
     {"point", OC_VECTOR, offsetof(oc_face_contact, contact.point)},
     {"normal", OC_VECTOR, offsetof(oc_face_contact, contact.normal)},
     {"depth", OC_NUMBER, offsetof(oc_face_contact, contact.depth)},
     OC_FACE_FIELDS(oc_face_contact, id)}};

const char *const oc_toward_names[] = {"front", "nearest", NULL};
