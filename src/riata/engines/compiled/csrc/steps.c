/* From sources to successors. See steps.h. */
#include "run.h"

enum { AHEAD = 16, RECENT_BITS = 11 };

INLINE u32 *padded_source(W *w, u32 index) { return (u32 *)WORKER->padded.base + (u64)index * WORKER->stride; }
Four *lanes_of_source(W *w, u32 index) { return (Four *)(padded_source(w, index) + WORKER->width); }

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
    const u32 *delta = node->overwritten ? flip_places(w, node->delta, source->state, places_of(node), node->overwritten) : node->delta;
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

INLINE u32 place_of_transition(W *w, const Transition *it) { return (u32)((const u32 *)it - (const u32 *)WORKER->transitions.base); }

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

/* Whether a stored state has the bitmap of a step's successor, except for bits that are ignored.
 * It reads past a short row, where another worker may be writing, and masks that out. */
#ifdef __SANITIZE_THREAD__
static __attribute__((no_sanitize("thread")))
#else
INLINE
#endif
bool has_bitmap(const u32 *stored, const u32 *source, const u32 *delta, const u32 *counted, u32 width) {
    Signed left = (Signed){0, -1, -2, -3} + (i32)bitmap_words(stored);
    Four differences = {(stored[0] & HAS_LIST) | (bitmap_words(stored) > width)};
    u32 i = 0;
    SHORT_LOOP
    do {
        Four own = *(const Four *)(stored + i) & (Four)(left > 0);
        differences |= (own ^ *(const Four *)(source + i) ^ *(const Four *)(delta + i)) & *(const Four *)(counted + i);
        left -= 4;
    } while ((i += 4) < width);
    return is_zero(differences);
}

/* Write the successor in the pool, which has room, and return its length. */
INLINE u32 write_successor(W *w, u32 *out, const u32 *state, const u32 *padded, const Transition *by, u32 width) {
    if (!LIKELY(!by->is_wide)) return combine(out, state, delta_of(w, by));
    u32 words = 1;
    SHORT_LOOP
    for (u32 i = 0; i < width; i += 4) {
        Four own = *(Four *)(out + i) = *(const Four *)(padded + i) ^ *(const Four *)(by->bitmap + i);
        for (u32 k = 0; k < 4; k++) words = own[k] ? i + k + 1 : words;
    }
    if ((state[0] & HAS_LIST) | by->has_list) return combine_lists(out, state, delta_of(w, by));
    out[0] = (padded[0] ^ by->bitmap[0]) | words;
    return words;
}

/* The steps that may lead to a state that no earlier step did. */
typedef struct {
    u32 index[BLOCK], guess[BLOCK]; /* A guess is 0 unless its row belongs to an earlier step. */
    bool is_repeat[BLOCK];
    u32 count;
} Sifted;

/* Go through the ordered steps from `from` until `most` are kept. Returns where it has got to.
 * A step's place in the table is fetched some steps before its row is, and that some before it is needed. */
INLINE u32 sift_steps(W *w, const PendingStep *steps, u32 from, u32 count, Sifted *kept, u32 most, u32 width, bool reduced, bool keeps_all) {
    Worker *worker = WORKER;
    Run *run = RUN;
    static const u32 NO_ROW[REDUCED_HEAD + BITMAP_WORDS + 2] = {~0u};
    const u64 *table = run->states.slot;
    const char *rows = run->rows.base;
    const u32 *transitions = (const u32 *)worker->transitions.base, *padded = (const u32 *)worker->padded.base;
    u32 guesses[AHEAD], counted[BITMAP_WORDS + 1], bits = run->states.bits, shift = run->row_shift, stride = worker->stride, found = 0, i;
    bool are_merged = reduced && LOAD(run->merged) && !run->unmerged && run->stored_are_inside;
    u32 trusted = -(u32)run->stored_are_inside, ignores_hidden = -(u32)(are_merged && !keeps_all);
    for (i = 0; i < width; i++) counted[i] = (i ? ~0u : ~0u << FIRST_BIT) & ~(i < BITMAP_WORDS ? LOAD(run->slots.hidden[i]) & ignores_hidden : 0);
    for (i = from; i < from + 2 * AHEAD && i < count; i++) __builtin_prefetch(table + home_of(steps[i].hash, bits));
    for (i = from; i < from + AHEAD && i < count; i++) __builtin_prefetch(row_of(run, guesses[i % AHEAD] = guess_id(table, bits, steps[i].hash)));
    for (i = from; i < count && found < most; i++) {
        u32 id = guesses[i % AHEAD] & trusted, ahead = guesses[i % AHEAD] = guess_id(table, bits, steps[i + AHEAD].hash);
        __builtin_prefetch(table + home_of(steps[i + 2 * AHEAD].hash, bits));
        __builtin_prefetch(rows + ((u64)ahead << shift));
        const Transition *by = (const Transition *)(transitions + steps[i].transition);
        const Source *source = &worker->sources[steps[i].source];
        const Row *row = __builtin_unpredictable(id) ? (const Row *)(rows + ((u64)id << shift)) : (const Row *)NO_ROW;
        u32 is_earlier = (u32)(LOAD(row->parent) <= source->parent) & (!reduced || are_merged || LOAD(row->words[REPRESENTATIVE]) == id);
        u32 is_repeat = opaque(is_earlier & !(source->has_list | by->has_list | by->is_wide)
                               & has_bitmap(row->words + (reduced ? REDUCED_HEAD : 0), padded + steps[i].source * stride, by->bitmap, counted, width));
        kept->index[found] = i;
        kept->guess[found] = id & -is_earlier;
        kept->is_repeat[found] = is_repeat;
        found += keeps_all | !is_repeat;
    }
    kept->count = found;
    return i;
}

/* Add the successors of the kept steps to the batch, but not one that is there already. */
INLINE void add_successors(W *w, const PendingStep *steps, const Sifted *kept, unsigned short *recent, u32 recent_mask, u32 width, bool keeps_all) {
    Worker *worker = WORKER;
    Run *run = RUN;
    Successor *batch = (Successor *)worker->batch.base;
    u32 batched = worker->batched, head = run->reduced ? REDUCED_HEAD : 0;
    bool is_pure = !run->layout.has_effects;
    for (u32 k = 0; k < kept->count; k++) {
        PendingStep step = steps[kept->index[k]];
        const Transition *by = transition_at(w, step.transition);
        const Source *source = &worker->sources[step.source];
        u32 *state = pool_room(w, (u64)width + packed_words(source->state) + packed_words(delta_of(w, by)));
        u32 words = write_successor(w, state, source->state, padded_source(w, step.source), by, width), id = kept->guess[k];
        bool is_repeat = kept->is_repeat[k] || (id && same_packed(state, row_of(run, id)->words + head));
        if (is_repeat && !keeps_all) continue;
        unsigned short *twin = &recent[step.hash >> 1 & recent_mask];
        const Successor *other = batch + *twin;
        if (other->hash == step.hash && *twin < batched && (!keeps_all || (other->source == step.source && is_pure)) && same_packed(other->state, state))
            continue;
        *twin = (unsigned short)batched;
        batch[batched++] = (Successor){state, NULL, by, step.hash, step.source, source->parent, step.ordinal, by->action, is_repeat ? id : 0, is_repeat, 0, false};
        worker->pooled += words;
    }
    worker->batched = batched;
}

/* Fill the batch with a block of successors at most, from the ordered steps that begin at `from`.
 * Unless the steps themselves matter, those are left out that only lead where an earlier one did. */
u32 fill_batch(W *w, u32 from, u32 count) {
    Worker *worker = WORKER;
    Run *run = RUN;
    const PendingStep *steps = (const PendingStep *)worker->pending.base + count;
    bool keeps_all = do_steps_matter(run);
    unsigned short recent[1 << RECENT_BITS];
    u32 recent_mask = count - from < 1 << RECENT_BITS >> 3 ? 63 : (1 << RECENT_BITS) - 1;
    memset(recent, 0, (recent_mask + 1) * sizeof *recent);
    need(w, &worker->batch, BLOCK * sizeof(Successor));
    for (Sifted kept; from < count && worker->batched < BLOCK - BLOCK / 8;) {
        u32 most = BLOCK - worker->batched;
        if (worker->width == 4 && !run->reduced && !keeps_all) {
            from = sift_steps(w, steps, from, count, &kept, most, 4, false, false);
            add_successors(w, steps, &kept, recent, recent_mask, 4, false);
        } else {
            from = sift_steps(w, steps, from, count, &kept, most, worker->width, run->reduced, keeps_all);
            add_successors(w, steps, &kept, recent, recent_mask, worker->width, keeps_all);
        }
    }
    return from;
}

/* Its own lanes, which are needed only to store it or to compare it. */
void give_lanes(W *w, Successor *it) {
    Four *lanes = (Four *)pool_room(w, RUN->lane_count);
    const Four *own = lanes_of_source(w, it->source), *change = (const Four *)(it->transition->bitmap + WORKER->width);
    SHORT_LOOP
    for (u32 i = 0; i < RUN->lane_count / 4; i++) lanes[i] = own[i] + change[i];
    WORKER->pooled += RUN->lane_count;
    it->lanes = (const u32 *)lanes;
}
