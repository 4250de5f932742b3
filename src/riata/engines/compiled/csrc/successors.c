/* From steps to successors. Those that lead to a known state are dropped before it is even written. */
#include "run.h"

enum { RECENT_BITS = 11 };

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
INLINE u32 sift_steps(W *w, const PendingStep *steps, u32 from, u32 count, Sifted *kept, u32 most, u32 width, bool reduced,
                      bool keeps_all) {
    Worker *worker = WORKER;
    Run *run = RUN;
    static const u32 NO_ROW[REDUCED_HEAD + BITMAP_WORDS + 2] = {~0u};
    const u64 *table = run->states.slot;
    const char *rows = run->rows.base;
    const u32 *transitions = (const u32 *)worker->transitions.base, *padded = (const u32 *)worker->padded.base;
    u32 guesses[AHEAD], counted[BITMAP_WORDS + 1];
    u32 bits = run->states.bits, shift = run->row_shift, stride = worker->stride, found = 0, i;
    bool are_merged = reduced && LOAD(run->merged) && !run->unmerged && run->stored_are_inside;
    u32 trusted = -(u32)run->stored_are_inside;
    u32 ignores_hidden = -(u32)(are_merged && !keeps_all && !run->constraints_read_hidden);
    for (i = 0; i < width; i++)
        counted[i] = (i ? ~0u : ~0u << FIRST_BIT) & ~(i < BITMAP_WORDS ? LOAD(run->slots.hidden[i]) & ignores_hidden : 0);
    for (i = from; i < from + 2 * AHEAD && i < count; i++) __builtin_prefetch(table + home_of(steps[i].hash, bits));
    for (i = from; i < from + AHEAD && i < count; i++)
        __builtin_prefetch(row_of(run, guesses[i % AHEAD] = guess_id(table, bits, steps[i].hash)));
    for (i = from; i < count && found < most; i++) {
        u32 id = guesses[i % AHEAD] & trusted, ahead = guesses[i % AHEAD] = guess_id(table, bits, steps[i + AHEAD].hash);
        __builtin_prefetch(table + home_of(steps[i + 2 * AHEAD].hash, bits));
        __builtin_prefetch(rows + ((u64)ahead << shift));
        const Transition *by = (const Transition *)(transitions + steps[i].transition);
        const Source *source = &worker->sources[steps[i].source];
        const Row *row = __builtin_unpredictable(id) ? (const Row *)(rows + ((u64)id << shift)) : (const Row *)NO_ROW;
        u32 is_earlier = (u32)(LOAD(row->parent) <= source->parent)
            & (!reduced || are_merged || LOAD(row->words[REPRESENTATIVE]) == id);
        const u32 *stored = row->words + (reduced ? REDUCED_HEAD : 0), *own = padded + steps[i].source * stride;
        u32 is_bitmap = !(source->has_list | by->has_list | by->is_wide);
        u32 is_repeat = opaque(is_earlier & is_bitmap & has_bitmap(stored, own, by->bitmap, counted, width));
        kept->index[found] = i;
        kept->guess[found] = id & -is_earlier;
        kept->is_repeat[found] = is_repeat;
        found += keeps_all | !is_repeat;
    }
    kept->count = found;
    return i;
}

/* Add the successors of the kept steps to the batch, but not one that is there already. */
INLINE void add_successors(W *w, const PendingStep *steps, const Sifted *kept, unsigned short *recent, u32 recent_mask,
                           u32 width, bool keeps_all) {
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
        if (other->hash == step.hash && *twin < batched && is_pure && (!keeps_all || other->source == step.source)
            && same_packed(other->state, state))
            continue;
        *twin = (unsigned short)batched;
        batch[batched++] = (Successor){
            .state = state, .transition = by, .hash = step.hash, .source = step.source, .parent = source->parent,
            .ordinal = step.ordinal, .action = by->action, .id = is_repeat ? id : 0, .is_repeat = is_repeat,
        };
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

/* Those of a state after a change. They last as long as the batch. */
const u32 *keep_lanes(W *w, const Four *own, const Four *change) {
    Four *lanes = (Four *)pool_room(w, RUN->lane_count);
    SHORT_LOOP
    for (u32 i = 0; i < RUN->lane_count / 4; i++) lanes[i] = own[i] + change[i];
    WORKER->pooled += RUN->lane_count;
    return (const u32 *)lanes;
}

/* Its own lanes, which are needed only to store it or to compare it. */
void give_lanes(W *w, Successor *it) {
    it->lanes = keep_lanes(w, lanes_of_source(w, it->source), (const Four *)(it->transition->bitmap + WORKER->width));
}
