/* Eight spans of time, in which a moving shape may touch eight things. */
#pragma once

#include "traversal/kernels/single_probe.h"

typedef struct {
    lanes entry, exit;
} spans;

/* Keeps the times at which gap - t * speed is not positive. */
OC_INLINE void clip_by_gap(spans *s, lanes gap, lanes speed) {
    lanes is_closing = v_less(v_all(0), speed);
    lanes t = v_div(gap, v_add(v_abs(speed), v_all(0x1p-60f)));
    s->entry = v_max(s->entry, v_select(is_closing, t, s->entry));
    s->exit = v_min(s->exit, v_select(is_closing, s->exit, v_negate(t)));
}
