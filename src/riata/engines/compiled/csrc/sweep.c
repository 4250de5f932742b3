/* Take all the states of a block down a formula's tree together.
 *
 * They part only where their answers to a look-up differ. States that are near each other in a
 * breadth-first search have much in common, so a node is visited once for dozens of them. The
 * branches are taken in order, and so are the steps of each state.
 */
#include "run.h"

enum { LONGEST_SWEEP_REST = 64, RUNS_A_STATE = 3 };

#define MEMO (&WORKER->memo)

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
    turn_to(w, index);
    look_at(w, WORKER->source);
    u32 link = retrace(w, block->formula, block->branches, depth);
    MEMO->is_off = false;
    if (!follow_steps(w, link, depth)) {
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
        poll(w);
        explore_branch(w, index, depth);
        LANES(&states)[index / 32] ^= 1u << index % 32;
        if (!may_record || !used_lanes(&states)) continue;
        return sweep(w, depth ? link_of_branch(w, block->branches[depth - 1]) : MEMO->words[FIRST_ROOT + block->formula], &states, depth);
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

/* `from` is not empty. Running code may move a node, so none is held across that. */
static void sweep(W *w, u32 link, const Mask *from, u32 depth) {
    Block *block = WORKER->block;
    const u32 *words = MEMO->words;
    Mask states = *from;
    for (;;) {
        u32 head = words[link], kind = head & 7;
        if (!LIKELY(kind == BY_SLOT)) {
            if (link == PASSES) return;
            if (kind == NO_NODE) return miss(w, link, &states, depth);
            if (kind == EACH_MEMBER) return sweep_members(w, link, &states, depth);
            if (kind == EMITS) {
                if (((const Emits *)(words + link))->overwritten) return add_overwriting_steps(w, link, &states);
                return add_steps(w, recorded_transition(w, link, first_in_lanes(&states, used_lanes(&states))), &states);
            }
            if (kind == EACH_BRANCH) {
                for (u32 i = 0; i < words[link + 1]; i++) {
                    block->branches[depth] = (Branch){link, i};
                    sweep(w, words[link + 3 + 2 * i], &states, depth + 1);
                }
                return;
            }
        }
        Reading reading = *reading_of(w, head);
        if (kind == BY_SLOT && !reading.count) {
            if ((link = link_for(words + link, reading.base)) == PASSES) return;
            continue;
        }
        if (!LIKELY(reading.digits)) return miss(w, UNRECORDED, &states, depth);
        for (u32 lanes = used_lanes(&states);;) {
            u32 index = first_in_lanes(&states, lanes);
            Mask alike = states, rest;
            u32 key = keep_alike(block, &reading, index, &alike);
            if (!LIKELY(kind == BY_SLOT) && kind != BY_SIZE) key = key_in_block(w, head, &reading, index, key);
            u32 next = link_for(words + link, key);
            rest = states ^ alike;
            if (!(lanes = used_lanes(&rest))) {
                if ((link = next) == PASSES) return;
                break;
            }
            states = rest;
            if (next == PASSES) continue;
            sweep(w, next, &alike, depth);
            if (!LIKELY(words[link] == head)) link = (u32)(current_node(w, link) - words);
        }
    }
}

/* What the recordings say of a formula, for some of the states of the block. No code runs. */
void sweep_formula(W *w, u32 formula, const Mask *states, Verdicts *verdicts) {
    *verdicts = (Verdicts){0};
    if (MEMO->accounts[formula].tree.doubt < 0 || !used_lanes(states)) return;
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
    for (u32 i = 0; i < count; i++) block->states[i] = WORKER->sources[i].state;
    load_block(w, count);
    if (WORKER->focus.known_slots - RUN->slots.place_count >= MOST_MEMBERS - MOST_ADDED && slots_in_block(w)->count >= MOST_MEMBERS - MOST_ADDED)
        for (u32 i = 0; i < count; i++)
            if (is_crowded_state(w, block->states[i])) rt_fail(w);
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
    if (is_done && WORKER->block->runs <= RUNS_A_STATE * WORKER->source_count) memo->sweep_failures = 0;
    else if (1u << memo->sweep_failures < LONGEST_SWEEP_REST) memo->sweep_rest = 1u << memo->sweep_failures++;
    else memo->sweep_rest = LONGEST_SWEEP_REST;
    return is_done;
}
