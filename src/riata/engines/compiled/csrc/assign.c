/* Give primed variables their values. Each function says what to undo, or MISMATCH. */
#include "run.h"

/* Returns what the slot held. */
V rt_assign(W *w, V *slot, V value) {
    V old = *slot;
    if (old && !rt_same(w, old, value)) return (V)MISMATCH;
    *slot = value;
    return old;
}

/* The same for `x' = e`, which is a comparison like any other once x' has a value. */
V rt_equate(W *w, V *slot, V value) {
    V old = *slot;
    if (old && old != value && rt_unequal(w, old, value)) return (V)MISMATCH;
    return rt_assign(w, slot, value);
}

void rt_release(V *n, u32 mask) {
    for (; mask; mask &= mask - 1) n[__builtin_ctz(mask)] = 0;
}

/* UNCHANGED, for up to 30 neighbouring variables. Returns the mask of those that it set. */
u32 rt_keep(W *w, const V *s, V *n, u32 mask) {
    u32 set = 0;
    for (; mask; mask &= mask - 1) {
        u32 i = (u32)__builtin_ctz(mask);
        if (LIKELY(!n[i])) {
            n[i] = s[i];
            set |= 1u << i;
        } else if (!rt_is_unchanged(w, NO_PLACE, s[i], n[i])) {
            rt_release(n, set);
            return (u32)MISMATCH;
        }
    }
    return set;
}
