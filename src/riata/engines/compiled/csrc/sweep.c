/* Take all the states of a block down a formula's tree together.
 *
 * They part only where their answers to a look-up differ. States that are near each other in a
 * breadth-first search have much in common, so a node is visited once for dozens of them. The
 * branches are taken in order, and so are the steps of each state.
 */
#include "recording.h"

enum { LONGEST_SWEEP_REST = 64 };

static void sweep(W *w, u32 link, const Mask *from, u32 depth);

/* A step that overwrites some places has one delta for each of their old values. */
static __attribute__((noinline)) void add_overwriting_steps(W *w, u32 link, const Mask *from) {
    const Emits *node = (const Emits *)(MEMO->words + link);
    Mask states = *from;
    for (u32 lanes; (lanes = used_lanes(&states));) {
        u32 index = first_in_lanes(&states, lanes);
        Mask alike = states;
        for (u32 i = 0; i < node->overwritten; i++)
            keep_alike(WORKER->block, reading_of(w, NODE_HEAD(BY_VALUE, places_of(node)[i])), index, &alike);
        add_steps(w, recorded_transition(w, link, index), &alike);
        states ^= alike;
    }
}

/* Run the code of one branch of Next for a state. A change to the meaning of the tree ends the sweep. */
static void explore_branch(W *w, u32 index, u32 depth) {
    Block *block = WORKER->block;
    poll(w);
    turn_to(w, index);
    look_at(w, WORKER->source);
    u32 link = retrace(w, block->formula, block->branches, depth);
    MEMO->is_off = false;
    if (follow_from(w, link, depth) != FOLLOWED) {
        block->runs++;
        MEMO->floor = depth;
        run_next(w, true);
    }
    if (is_memo_outdated(w)) rt_fail(w);
}

/* These states have come to a link that does not say how to go on. */
static __attribute__((noinline)) void miss(W *w, u32 link, const Mask *from, u32 depth) {
    Block *block = WORKER->block;
    Verdicts *verdicts = block->verdicts;
    Mask states = *from;
    if (verdicts) {
        if (link == FAILS) verdicts->fails |= states & verdicts->holds;
        verdicts->holds &= ~states;
        return;
    }
    EACH_STATE(index, from) {
        bool may_record = link == UNKNOWN && MEMO->account->funds > 0;
        explore_branch(w, index, depth);
        drop_state(&states, index);
        if (!may_record || !used_lanes(&states)) continue;
        return sweep(w, depth ? link_of_branch(w, block->branches[depth - 1]) : MEMO->words[FIRST_ROOT + block->formula],
            &states, depth);
    }
}

/* Where a test has no verdict, twice as many states are explored alone before each new sweep of it. */
static __attribute__((noinline)) void sweep_test(W *w, u32 link, const Mask *from, u32 depth) {
    Block *block = WORKER->block;
    Verdicts *outer = block->verdicts;
    const u32 *node = MEMO->words + link;
    Mask states = *from;
    for (u32 quota = 1;; quota *= 2) {
        Verdicts own = {.holds = states};
        block->verdicts = &own;
        sweep(w, node[TEST_LINK], &states, depth + 1);
        block->verdicts = outer;
        if (!has_no_state(&own.fails)) sweep(w, node[VERDICT_LINKS], &own.fails, depth);
        if (!has_no_state(&own.holds)) sweep(w, node[VERDICT_LINKS + 2], &own.holds, depth);
        states &= ~(own.holds | own.fails);
        if (outer) return (void)(outer->holds &= ~states);
        for (u32 i = 0, lanes; i < quota && (lanes = used_lanes(&states)); i++) {
            u32 index = first_in_lanes(&states, lanes);
            explore_branch(w, index, depth);
            drop_state(&states, index);
        }
        if (!used_lanes(&states)) return;
    }
}

static __attribute__((noinline)) void sweep_members(W *w, u32 link, const Mask *states, u32 depth) {
    Block *block = WORKER->block;
    Reading members = *reading_of(w, MEMO->words[link]);
    if (!members.digits) return miss(w, UNRECORDED, states, depth);
    const u32 *node = MEMO->words + link;
    for (const Digit *it = members.digits; it < members.digits + members.count; it++) {
        u32 next = link_for(node, it->weight);
        if (next == PASSES) continue;
        Mask having = *states & block->columns[it->column];
        if (!used_lanes(&having)) continue;
        block->branches[depth] = (Branch){link, it->weight};
        sweep(w, next, &having, depth + 1);
        node = current_node(w, link);
    }
}

/* Go on from a link that is no plain look-up. Running code may move a node, so none is held across that. */
INLINE void sweep_on(W *w, u32 link, const Mask *states, u32 depth) {
    const u32 *words = MEMO->words;
    switch (words[link] & 7) {
    case EACH_BRANCH:
        for (u32 i = 0; i < words[link + 1]; i++) {
            WORKER->block->branches[depth] = (Branch){link, i};
            sweep(w, words[link + 3 + 2 * i], states, depth + 1);
        }
        return;
    case EMITS:
        if (((const Emits *)(words + link))->overwritten) return add_overwriting_steps(w, link, states);
        return add_steps(w, recorded_transition(w, link, first_in_lanes(states, used_lanes(states))), states);
    case EACH_MEMBER: return sweep_members(w, link, states, depth);
    case BY_TEST: return sweep_test(w, link, states, depth);
    case NO_NODE: return link == PASSES ? (void)0 : miss(w, link, states, depth);
    default: return sweep(w, link, states, depth); /* It has moved. */
    }
}

INLINE bool is_plain_look_up(u32 head) { return (1 << BY_SLOT | 1 << BY_VALUE | 1 << BY_SIZE) >> (head & 7) & 1; }

/* For a reading with many answers: take one state, and with it all that have the same. */
static __attribute__((noinline)) Party *divide_by_states(W *w, const u32 *node, const Reading *known, const Mask *from,
                                                         Party *out) {
    Reading reading = *known;
    Mask states = *from;
    if (!reading.digits) return *out = (Party){states, UNRECORDED}, out + 1;
    for (u32 lanes = used_lanes(&states); lanes; lanes = used_lanes(&states)) {
        u32 index = first_in_lanes(&states, lanes), key;
        Mask alike = states;
        if (reading.answer_of) {
            const Party *answer = answer_for(w, node[0], &reading, index);
            alike &= answer->states;
            key = answer->link;
        } else {
            key = keep_alike(WORKER->block, &reading, index, &alike);
        }
        states ^= out->states = alike;
        __builtin_prefetch(MEMO->words + (out->link = link_for(node, key)));
        out += out->link != PASSES;
    }
    return out;
}

/* Write where the states go from a look-up, and return the new end. It takes no jump for an answer that none has. */
INLINE Party *divide(W *w, const u32 *words, const u32 *node, const Mask *from, Party *out) {
    const Reading *reading = reading_of(w, node[0]);
    if (!LIKELY(reading->answer_count)) return divide_by_states(w, node, reading, from, out);
    Mask states = *from;
    u32 mask = node[1];
    SHORT_LOOP
    for (const Party *it = reading->answers, *end = it + reading->answer_count; it < end; it++) {
        Mask having = states & it->states;
        const u32 *pair = node + 2 + 2 * (it->link & mask);
        u32 used = opaque(-!has_no_state(&having)), link = pair[1] & used;
        if (!LIKELY(!((pair[0] ^ it->link) & used))) link = link_for(node, it->link);
        __builtin_prefetch(words + link);
        out->states = having;
        out->link = link;
        out += used & (link != PASSES);
    }
    return out;
}

/* Go through those on which the whole block agrees. */
INLINE u32 skip_shared_look_ups(W *w, const u32 *words, u32 link) {
    while (is_plain_look_up(words[link])) {
        const Reading *reading = reading_of(w, words[link]);
        if (reading->answer_count != 1) break;
        link = link_for(words + link, reading->answers->link);
    }
    return link;
}

/* `from` is not empty. The look-ups of a segment are taken breadth first, so that their loads overlap. */
static void sweep(W *w, u32 link, const Mask *from, u32 depth) {
    Block *block = WORKER->block;
    const u32 *words = MEMO->words;
    link = skip_shared_look_ups(w, words, link);
    if (link == PASSES) return;
    if (!is_plain_look_up(words[link])) return sweep_on(w, link, from, depth);
    Party *parties = (Party *)WORKER->parties.base, *first = parties + block->party_count, *ended = first, *end = first;
    need(w, &WORKER->parties, (u64)(end + BLOCK + 1 - parties) * sizeof(Party));
    end = divide(w, words, words + link, from, end);
    for (const Party *it = first; it < end; it++) {
        if (!is_plain_look_up(words[it->link])) {
            *ended++ = *it;
            continue;
        }
        if (!LIKELY(it - ended < BLOCK)) {
            end = (Party *)memmove(ended, it, (u64)(end - it) * sizeof(Party)) + (end - it);
            it = ended;
        }
        need(w, &WORKER->parties, (u64)(end + BLOCK + 1 - parties) * sizeof(Party));
        end = divide(w, words, words + it->link, &it->states, end);
    }
    block->party_count = (u32)(ended - parties);
    for (const Party *it = first; it < ended; it++) sweep_on(w, it->link, &it->states, depth);
    block->party_count = (u32)(first - parties);
}

/* What the recordings say of a formula, for the block. No code runs. The verdicts start empty. */
void sweep_formula(W *w, u32 formula, Verdicts *verdicts) {
    if (MEMO->accounts[formula].tree.doubt < 0) return;
    const Mask *states = WORKER->block->columns + ALL_STATES;
    open_account(w, formula);
    WORKER->block->verdicts = verdicts;
    verdicts->holds = *states;
    sweep(w, MEMO->words[FIRST_ROOT + formula], states, 0);
    Mask known = verdicts->holds | verdicts->fails;
    u32 hits = 0;
    for (u32 i = 0; i < BLOCK / 32; i++) hits += (u32)__builtin_popcount(known[i]);
    note_hits(w, hits);
}

/* Whether a recorded delta could make a collection of this state too large. */
static bool is_crowded_state(W *w, const u32 *state) {
    u32 bits = listed_count(state);
    for (u32 i = 0; i < bitmap_words(state); i++) bits += (u32)__builtin_popcount(state[i]);
    if (bits < MOST_MEMBERS - MOST_ADDED) return false;
    look_at(w, state);
    list_members(w);
    return WORKER->focus.crowded;
}

static void sweep_sources(W *w, void *unused) {
    (void)unused;
    Block *block = block_of(w);
    u32 count = WORKER->source_count;
    for (u32 i = 0; i < count; i++) block->planes[STATE_PLANE].packed[i] = WORKER->sources[i].state;
    load_block(w, count, 1);
    if (WORKER->focus.known_slots - RUN->slots.place_count >= MOST_MEMBERS - MOST_ADDED
        && slots_in_block(w)->count >= MOST_MEMBERS - MOST_ADDED)
        for (u32 i = 0; i < count; i++)
            if (is_crowded_state(w, WORKER->sources[i].state)) rt_fail(w);
    if (has_lanes(RUN)) give_lanes_to_block(w);
    block->verdicts = NULL;
    block->runs = 0;
    open_account(w, block->formula = WORKER->formula = (u32)RUN->layout.first[NEXT]);
    sweep(w, MEMO->words[FIRST_ROOT + block->formula], block->columns + ALL_STATES, 0);
}

/* Sweeps rest while they fail, or leave much to the code. */
bool may_sweep(W *w) { return !MEMO->sweep_rest || !--MEMO->sweep_rest; }

/* Add the steps of all the sources. If one has an error or an effect, those that were added are of no use. */
bool sweep_next(W *w) {
    Memo *memo = MEMO;
    memo->is_sweeping = true;
    bool is_done = attempt(w, sweep_sources, NULL);
    memo->is_sweeping = false;
    if (!is_done) end_formula(w, UNKNOWN);
    poll(w);
    if (is_done && WORKER->block->runs <= 2 * WORKER->source_count + WORKER->step_count / 2) memo->sweep_failures = 0;
    else if (1u << memo->sweep_failures < LONGEST_SWEEP_REST) memo->sweep_rest = 1u << memo->sweep_failures++;
    else memo->sweep_rest = LONGEST_SWEEP_REST;
    return is_done;
}
