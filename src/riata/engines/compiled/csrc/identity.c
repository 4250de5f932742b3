/* When two states are the same to the search, and a hash that agrees with it.
 *
 * The hash is made from a sum over the state, so a recorded delta adds a fixed amount to it. Under a
 * symmetry there is one sum for each permutation (lanes.c), and no image of a state is built unless
 * its hash is that of a different stored state. Only a very large group needs the least image.
 */
#include "run.h"

/* A view that is an expression is evaluated only within the constraints. */
void choose_hashing(Run *run) {
    if (run->unmerged || (!count_of(run, VIEW) && !run->layout.orbits)) run->hashing = BY_SUMS;
    else run->hashing = !count_of(run, VIEW) && run->lane_count ? BY_LANES : LATE;
}

/* Of the bits that no view hides. */
u64 sum_of_bits(W *w, const u32 *state) {
    Run *run = RUN;
    bool hides = run->layout.has_view && !run->unmerged;
    u64 sum = 0;
    for (u32 i = 0, words = bitmap_words(state), header = (1 << FIRST_BIT) - 1; i < words; i++, header = 0)
        sum += (state[i] & ~header & ~(hides ? LOAD(run->slots.hidden[i]) : 0)) * mix(i, 1);
    for (u32 i = 0, count = listed_count(state); i < count; i++)
        if (!hides || !bit_at(run, listed_bits(state)[i])->is_hidden) sum += mix(listed_bits(state)[i], 2);
    return sum;
}

/* Push what a view and a symmetry leave of a state. It stays the same for the whole run. */
u32 *identity_of(W *w, const u32 *state, V view) {
    u32 *out = room(w, packed_words(state));
    w->top += visible_bits(w, out, state);
    if (RUN->layout.orbits) return canonical_image(w, out, view);
    if (view) rt_push(w, view);
    return out;
}

/* Set the hash of a successor whose `view` is known. */
void identify(W *w, Successor *it) {
    Run *run = RUN;
    V *top = w->top;
    if (!run->layout.orbits || run->unmerged) {
        it->hash = hash_of_sum(run, sum_of_bits(w, it->state) + mix(it->view, 3) - mix(0, 3));
    } else if (run->lane_count) {
        const Four *change = lanes_of_change(w, it->state, it->view), *own = lanes_of_focus(w);
        it->lanes = keep_lanes(w, own, change);
        it->hash = hash_of_sum(run, sum_of_lanes(run, own, change));
    } else {
        const u32 *identity = identity_of(w, it->state, it->view);
        it->hash = hash_of_sum(run, hash_words(0, (u32)(w->top - identity), identity));
    }
    w->top = top;
}

/* Only a permutation whose lane is the stored state's own can map the successor to it. */
static bool maps_to(W *w, const Successor *it, const Row *row, const u32 *target) {
    Run *run = RUN;
    for (u32 i = 1; i < NODE(run->group)->size; i++) {
        V permutation = NODE(run->group)->item[i];
        if (it->lanes[i] != row->words[OWN_LANE] || permute(w, it->view, permutation) != row->words[VIEW_VALUE]) continue;
        look_at(w, it->state);
        if (same_packed(image_after(w, (Changes){0}, permutation), target)) return true;
    }
    return false;
}

/* For a row with the successor's hash, whose own state or view is not the successor's. */
__attribute__((noinline)) bool is_equivalent(W *w, const Successor *it, const Row *row) {
    Run *run = RUN;
    const u32 *stored = row->words + REDUCED_HEAD;
    V *top = w->top;
    bool same;
    if (run->lane_count) {
        u32 *ours = room(w, packed_words(it->state)), *theirs;
        w->top += visible_bits(w, ours, it->state);
        theirs = room(w, packed_words(stored));
        w->top += visible_bits(w, theirs, stored);
        same = (it->view == row->words[VIEW_VALUE] && same_packed(ours, theirs)) || maps_to(w, it, row, theirs);
    } else {
        const u32 *ours = identity_of(w, it->state, it->view);
        u64 words = (u64)(w->top - ours);
        const u32 *theirs = identity_of(w, stored, row->words[VIEW_VALUE]);
        same = (u64)(w->top - theirs) == words && same_words(ours, theirs, (u32)words);
    }
    w->top = top;
    return same;
}
