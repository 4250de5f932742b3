/* Collect the sources, their transitions and their steps. See steps.h. */
#include "run.h"

const V *values_made(W *w, const Transition *it) { return it->name ? NULL : delta_of(w, it) + packed_words(delta_of(w, it)); }

/* The bitmap without its flags, and with zeros up to the width. */
INLINE void pad(u32 *out, const u32 *packed, u32 width) {
    u32 words = bitmap_words(packed);
    SHORT_LOOP
    for (u32 i = 0; i < width; i++) out[i] = packed[i < words ? i : 0] & -(i < words);
    out[0] = out[0] >> FIRST_BIT << FIRST_BIT;
}

void drop_steps(W *w) {
    Worker *worker = WORKER;
    worker->source_count = worker->step_count = 0;
    worker->transitions_used = 0;
    worker->memo.delta = NULL;
}

/* Sources are of one level, so none is wider than the states that there were before the first. */
Source *add_source(W *w, u32 parent) {
    Worker *worker = WORKER;
    Run *run = RUN;
    u32 index = worker->source_count++;
    if (!index) {
        worker->width = LOAD(run->slots.next_bit) / 128 * 4 + 4;
        worker->stride = worker->width + (has_lanes(run) ? run->lane_count : 0);
    }
    need(w, &worker->padded, (index + 1ull) * worker->stride * sizeof(u32));
    const u32 *state = parent ? state_in(run, ((u32 *)run->order.base)[parent - 1]) : NO_BITS;
    pad(padded_source(w, index), state, worker->width);
    worker->sources[index] = (Source){state, has_sums(run) ? sum_of_bits(w, state) : 0, parent, .has_list = state[0] & HAS_LIST};
    return worker->sources + index;
}

INLINE Transition *new_transition(W *w, const u32 *delta, u64 changed, u32 action, u32 values) {
    Worker *worker = WORKER;
    u32 words = (u32)(sizeof(Transition) / sizeof(u32) + worker->stride + packed_words(delta) + values + 3) & ~3u;
    if ((worker->transitions_used + words) >> 32) halt(w, OUT_OF_NUMBERS);
    need(w, &worker->transitions, (worker->transitions_used + words) * sizeof(u32));
    Transition *it = transition_at(w, (u32)worker->transitions_used);
    worker->transitions_used += words;
    /* Stuttering leads nowhere new and satisfies every property; only a view could tell. */
    bool is_stutter = delta[0] == NO_BITS[0] && changed != ~0ull;
    *it = (Transition){
        .changed = is_stutter ? EVERY_STEP : changed, .words = words, .action = action,
        .is_stutter = is_stutter && !RUN->layout.has_view && !RUN->layout.stepwise,
        .has_list = delta[0] & HAS_LIST, .is_wide = bitmap_words(delta) > worker->width,
    };
    pad(it->bitmap, delta, worker->width);
    copy_packed(it->bitmap + worker->stride, delta);
    return it;
}

/* Work out what a transition does to the hash of a source. */
static __attribute__((noinline)) void measure(W *w, Transition *it, const Source *source) {
    V *top = w->top;
    u32 *to = room(w, (u64)packed_words(source->state) + packed_words(delta_of(w, it)));
    w->top += combine(to, source->state, delta_of(w, it));
    if (has_lanes(RUN)) {
        look_at(w, source->state);
        memcpy(it->bitmap + WORKER->width, lanes_of_change(w, to, 0), RUN->lane_count * sizeof(u32));
    } else if (has_sums(RUN)) {
        it->sum = sum_of_bits(w, to) - source->sum;
    }
    w->top = top;
}

/* For the source with this index, and for all that have its old values where the node overwrites. */
Transition *recorded_transition(W *w, u32 link, u32 index) {
    const Emits *node = (const Emits *)(WORKER->memo.words + link);
    const Source *source = &WORKER->sources[index];
    V *top = w->top;
    const u32 *delta = node->overwritten ? flip_places(w, node->delta, source->state, places_of(node), node->overwritten)
        : node->delta;
    Transition *it = new_transition(w, delta, node->changed, node->action, 0);
    w->top = top;
    it->name = WORKER->memo.forgotten + link;
    it->sum = node->sum;
    Four *lanes = (Four *)(it->bitmap + WORKER->width);
    if (node->overwritten) measure(w, it, source);
    else if (has_lanes(RUN) && !recall_lanes(w, it->name, lanes)) measure(w, it, source), remember_lanes(w, it->name, lanes);
    return it;
}

/* For the step that the code has made from the source at hand. */
Transition *made_transition(W *w, const u32 *delta, u64 changed, u32 action) {
    u32 variables = (u32)RUN->layout.variables;
    Transition *it = new_transition(w, delta, changed, action, variables);
    copy_words((V *)values_made(w, it), WORKER->next, variables);
    measure(w, it, &WORKER->sources[WORKER->source_index]);
    return it;
}

/* There is room after the steps for them all again, in order. */
INLINE PendingStep *room_for_steps(W *w, u32 count) {
    u64 total = (u64)WORKER->step_count + count;
    if (total >> 30) halt(w, OUT_OF_NUMBERS);
    need(w, &WORKER->pending, 2 * (total + AHEAD) * sizeof(PendingStep));
    return (PendingStep *)WORKER->pending.base + WORKER->step_count;
}

INLINE u32 hash_of_step(W *w, const Transition *it, u32 index) {
    Run *run = RUN;
    if (has_sums(run)) return hash_of_sum(run, WORKER->sources[index].sum + it->sum);
    if (!has_lanes(run)) return 0;
    return hash_of_sum(run, sum_of_lanes(run, lanes_of_source(w, index), (const Four *)(it->bitmap + WORKER->width)));
}

INLINE u32 place_of_transition(W *w, const Transition *it) {
    return (u32)((const u32 *)it - (const u32 *)WORKER->transitions.base);
}

void add_steps(W *w, Transition *it, const Mask *states) {
    Worker *worker = WORKER;
    Run *run = RUN;
    PendingStep *first = room_for_steps(w, BLOCK), *out = first;
    Source *sources = worker->sources;
    u32 place = place_of_transition(w, it);
    if (has_sums(run)) {
        u64 sum = it->sum;
        EACH_STATE(i, states) *out++ = (PendingStep){place, i, ++sources[i].ordinal, hash_of_sum(run, sources[i].sum + sum)};
    } else {
        EACH_STATE(i, states) *out++ = (PendingStep){place, i, ++sources[i].ordinal, hash_of_step(w, it, i)};
    }
    it->steps = (u32)(out - first);
    worker->step_count += it->is_stutter ? 0 : it->steps;
    note_steps(w, it->steps);
}

/* Of the source at hand. */
void add_step(W *w, Transition *it) {
    Worker *worker = WORKER;
    u32 index = worker->source_index;
    *room_for_steps(w, 1) = (PendingStep){place_of_transition(w, it), index, ++worker->sources[index].ordinal, hash_of_step(w, it, index)};
    worker->step_count += !it->is_stutter;
    it->steps = 1;
    w->steps++;
}

/* Count the steps of each action, and put them in the order of their keys. */
void order_steps(W *w) {
    Worker *worker = WORKER;
    PendingStep *end = room_for_steps(w, 0), *first = end - worker->step_count, *ordered = end;
    for (u32 at = 0; at < worker->transitions_used; at += transition_at(w, at)->words)
        worker->tallies[transition_at(w, at)->action].steps += transition_at(w, at)->steps;
    u32 next[BLOCK + 1];
    memset(next, 0, (worker->source_count + 1) * sizeof(u32));
    for (const PendingStep *it = first; it < end; it++) next[it->source + 1]++;
    for (u32 i = 1; i < worker->source_count; i++) next[i] += next[i - 1];
    for (const PendingStep *it = first; it < end; it++) ordered[next[it->source]++] = *it;
    memset(ordered + worker->step_count, 0, 2 * AHEAD * sizeof(PendingStep));
}

