/* Explore states: generate their successors, store them, and check them.
 *
 * The order of the checks is TLC's, and that of engines/explicit/interpreted.py. The steps of many
 * states are collected first (steps.h), and then taken in the order of their keys.
 */
#include "run.h"

enum { FEW_STEPS = 256, FEW_SOURCES = 128, INITIAL_STEPS = 1024 };

INLINE u32 index_in_batch(W *w, const Successor *it) { return (u32)(it - (const Successor *)WORKER->batch.base); }

/* What a sweep has found out about a formula, or else what `evaluated` gives. */
#define KNOWN_OR(verdicts, number, index, evaluated) \
    ((verdicts) && has_state(&(verdicts)[number].holds, index) ? true \
     : (verdicts) && has_state(&(verdicts)[number].fails, index) ? (WORKER->formula = (number), false) : (evaluated))

INLINE bool holds_in_successor(W *w, u32 formula, const Successor *it) {
    return KNOWN_OR(WORKER->batch_verdicts, formula, index_in_batch(w, it), holds_in(w, formula, it->state));
}

INLINE bool holds_on_way_to(W *w, u32 formula, const Successor *it) {
    return KNOWN_OR(WORKER->batch_verdicts, formula, index_in_batch(w, it), holds_in_step(w, formula, it->state));
}

INLINE bool holds_when_stuttering(W *w, u32 formula) {
    return KNOWN_OR(WORKER->source_verdicts, formula, WORKER->source_index, holds_in_step(w, formula, WORKER->source));
}

static bool all_hold(W *w, enum Group group, const Successor *it) {
    EACH_FORMULA(i, group) if (RUN->layout.after[i] & it->transition->changed && !holds_in_successor(w, i, it)) return false;
    return true;
}

INLINE bool all_hold_in_step(W *w, enum Group group, const Successor *it) {
    EACH_FORMULA(i, group) if (!holds_on_way_to(w, i, it)) return false;
    return true;
}

void limit_keys(Run *run, u64 last) {
    for (u64 known = LOAD(run->last_key); last < known && !SWAP_IF(run->last_key, known, last);) continue;
}

void report(W *w, enum Finding finding, u32 id) {
    Worker *worker = WORKER;
    /* A failure while generating comes after the initial states that were already taken. */
    u64 key = KEY(worker->parent, worker->subject ? worker->ordinal : worker->parent ? 0 : ~0u);
    stop_work(w);
    limit_keys(RUN, RUN->host.report(finding, worker->formula, key, id, worker->subject));
    start_work(w);
}

static void try_trigger(W *w, void *formula) {
    u32 index = *(u32 *)formula;
    if (holds_in_successor(w, index, WORKER->taking)) STORE(RUN->triggered[index], 1);
}

static __attribute__((noinline)) void check_state(W *w, const Successor *it) {
    if (!all_hold(w, INVARIANT, it) || (!it->parent && !all_hold(w, INITIAL, it))) report(w, FALSE_FORMULA, it->id);
    EACH_FORMULA(i, TRIGGER) {
        if (LOAD(RUN->triggered[i]) || !(RUN->layout.after[i] & it->transition->changed) || attempt(w, try_trigger, &i)) continue;
        end_formula(w, UNKNOWN);
        STORE(RUN->triggered[i], 1);
    }
}

#define SET_BITS(bits, i, group, holds) do { \
    u32 first_ = (u32)RUN->layout.first[group]; \
    for (u32 word_ = 0; 32 * word_ < count_of(RUN, group); word_++) (bits)[word_] = 0; \
    EACH_FORMULA(i, group) (bits)[(i - first_) / 32] |= (u32)(holds) << (i - first_) % 32; \
} while (0)

/* An edge is its source's number, its target's id, and the bits of the step atoms. Without a
 * successor, it is the step in which nothing changes. */
static void add_edge(W *w, const Successor *it, u32 id) {
    Worker *worker = WORKER;
    u32 words = 2 + (count_of(RUN, STEP_ATOM) + 31) / 32, *edges = (u32 *)worker->edges.base;
    if (it && !RUN->reduced && worker->edge_words - worker->first_sibling < 64 * words)
        for (u64 i = worker->first_sibling; i < worker->edge_words; i += words)
            if (edges[i + 1] == id) return;
    need(w, &worker->edges, (worker->edge_words + words) * sizeof(u32));
    u32 *edge = edges + worker->edge_words;
    edge[0] = worker->parent - 1;
    edge[1] = id;
    SET_BITS(edge + 2, i, STEP_ATOM, it ? holds_on_way_to(w, i, it) : holds_when_stuttering(w, i));
    worker->edge_words += words;
}

static __attribute__((noinline)) void identify_by_view(W *w, Successor *it) {
    Run *run = RUN;
    if (count_of(run, VIEW) && !run->unmerged) it->view = value_in_state(w, (u32)run->layout.first[VIEW], it->state);
    if (run->layout.orbits && !run->unmerged) look_at(w, WORKER->source);
    identify(w, it);
    if (it->view && !find_state(w, it)) keep_for_good(w, it->view);
}

/* A state that is stored has been found to be so. */
static __attribute__((noinline)) bool is_within_constraints(W *w, Successor *it) {
    const Verdicts *verdicts = WORKER->batch_verdicts;
    for (u32 i = (u32)RUN->layout.first[CONSTRAINT]; verdicts && i < RUN->layout.first[CONSTRAINT + 1]; i++) {
        if (!(RUN->layout.after[i] & it->transition->changed) || has_state(&verdicts[i].holds, index_in_batch(w, it))) continue;
        if (has_state(&verdicts[i].fails, index_in_batch(w, it))) return false;
        break;
    }
    return (it->hash && RUN->stored_are_inside && find_state(w, it) && it->is_in_row) || all_hold(w, CONSTRAINT, it);
}

INLINE void take(W *w, Successor *it) {
    Worker *worker = WORKER;
    Run *run = RUN;
    u32 index = index_in_batch(w, it);
    worker->subject = it->state;
    worker->taking = it;
    worker->ordinal = it->ordinal;
    if (has_lanes(run) && !it->is_repeat) give_lanes(w, it);
    bool is_surely_inside = it->is_repeat || !count_of(run, CONSTRAINT) || has_state(&worker->inside, index);
    bool inside = (is_surely_inside || is_within_constraints(w, it)) && (!it->parent || all_hold_in_step(w, ACTION_CONSTRAINT, it));
    if (!inside) it->id = 0;
    else if (!it->hash) identify_by_view(w, it);
    if (!inside || (!it->is_repeat && add_state(w, it))) {
        worker->unqueued = it->parent && inside;
        worker->tallies[it->action].distinct += inside;
        if (!has_state(&worker->unremarkable, index) || !it->parent) check_state(w, it);
    }
    if (it->parent && !all_hold_in_step(w, STEP, it)) report(w, FALSE_FORMULA, 0);
    worker->unqueued = false;
    if (it->parent && inside && run->layout.keep_graph) add_edge(w, it, it->id);
}

static void empty_batch(W *w) {
    Worker *worker = WORKER;
    worker->pooled = worker->batched = 0;
    worker->subject = worker->in_focus = worker->memo.delta = worker->subject_unpacked = NULL;
}

static __attribute__((noinline)) void add_to_graph(W *w) {
    Worker *worker = WORKER;
    Run *run = RUN;
    u32 number = worker->parent - 1, *bits = (u32 *)run->state_bits.base + (u64)number * ((count_of(run, STATE_ATOM) + 31) / 32);
    worker->first_sibling = worker->edge_words;
    SET_BITS(bits, i, STATE_ATOM, KNOWN_OR(worker->source_verdicts, i, worker->source_index, holds_in(w, i, worker->source)));
    add_edge(w, NULL, ((u32 *)run->order.base)[number]);
}

/* What comes before the successors of a source. False if it is past the last key. */
INLINE bool begin_source(W *w, u32 index, bool is_complete) {
    Worker *worker = WORKER;
    Run *run = RUN;
    Source *it = &worker->sources[index];
    if (KEY(it->parent, 0) > LOAD(run->last_key)) return false;
    turn_to(w, index);
    STORE(worker->generated, worker->generated + it->ordinal - it->counted);
    it->counted = it->ordinal;
    worker->formula = (u32)run->layout.first[it->parent ? NEXT : INIT];
    if (it->is_stuck && run->layout.check_deadlock) report(w, DEADLOCK, 0);
    if (!is_complete) worker->first_sibling = worker->edge_words;
    else if (run->layout.keep_graph) add_to_graph(w);
    return true;
}

/* Store and check the successors of the sources. Unless they are complete, there is only one. */
static void take_steps(W *w, bool are_complete) {
    Worker *worker = WORKER;
    Run *run = RUN;
    u32 sources = worker->source_count, steps = worker->step_count, begun = 0;
    bool is_wanted = true;
    /* Then a successor that is known to pass only has to be stored, and its source can wait. */
    bool are_plain = !do_steps_matter(run) && run->hashing != LATE && worker->sources->parent && !run->layout.has_effects;
    for (u32 i = 0; i < sources && run->layout.check_deadlock; i++) are_plain &= !worker->sources[i].is_stuck;
    judge_sources(w);
    order_steps(w);
    empty_batch(w);
    drop_steps(w);
    if (sources) worker->steps_a_source = steps / sources;
    for (u32 next = 0; next < steps && is_wanted; empty_batch(w)) {
        next = fill_batch(w, next, steps);
        judge_batch(w);
        Mask plain = worker->inside & worker->unremarkable;
        for (Successor *it = (Successor *)worker->batch.base, *end = it + worker->batched; it < end && is_wanted; it++) {
            __builtin_prefetch(run->states.slot + home_of(it[it + 8 < end ? 8 : 0].hash, run->states.bits), 1);
            if (are_plain && has_state(&plain, index_in_batch(w, it)) && KEY(it->parent, it->ordinal) <= LOAD(run->last_key)) {
                if (has_lanes(run)) give_lanes(w, it);
                worker->tallies[it->action].distinct += add_state(w, it);
                continue;
            }
            while (begun <= it->source && (is_wanted = begin_source(w, begun++, are_complete))) continue;
            if (is_wanted && KEY(it->parent, it->ordinal) <= LOAD(run->last_key)) take(w, it);
        }
    }
    while (begun < sources && is_wanted) is_wanted = begin_source(w, begun++, are_complete);
}

void take_waiting_steps(W *w) {
    if (WORKER->source_count) take_steps(w, true);
}

static void give_lanes_to_source(W *w) {
    look_at(w, WORKER->source);
    memcpy(lanes_of_source(w, WORKER->source_index), lanes_of_focus(w), RUN->lane_count * sizeof(u32));
}

static Source *begin_generating(W *w, u32 parent) {
    Worker *worker = WORKER;
    worker->steps_before = worker->step_count;
    worker->transitions_before = worker->transitions_used;
    Source *it = add_source(w, parent);
    worker->is_generating = true;
    turn_to(w, worker->source_count - 1);
    if (has_lanes(RUN) && !RUN->examining) give_lanes_to_source(w);
    return it;
}

/* Take what has been generated so far, from the middle of Init or Next. */
static void take_early(W *w) {
    Worker *worker = WORKER;
    Run *run = RUN;
    u32 parent = worker->parent, ordinal = worker->sources->ordinal;
    worker->is_generating = false;
    take_steps(w, false);
    Source *it = begin_generating(w, parent);
    it->ordinal = it->counted = ordinal;
    worker->formula = (u32)run->layout.first[parent ? NEXT : INIT];
    worker->leaving = LOAD(run->last_key) <= (parent ? KEY(parent, ordinal) : NO_KEY - 1);
    if (worker->leaving) rt_fail(w); /* The only way out. */
    if (parent || !run->level.make_room || !is_full(run)) return;
    stop_work(w);
    run->level.make_room();
    start_work(w);
    poll(w);
}

/* For a state that comes from another run. It is not checked. True if it is new. */
bool store_state(W *w, const u32 *state, u32 parent, u32 ordinal) {
    Worker *worker = WORKER;
    Successor it = {.state = state, .parent = parent, .ordinal = ordinal};
    if (RUN->reduced && !RUN->unmerged) {
        empty_batch(w);
        worker->unpacked = NULL;
        look_at(w, worker->source = state);
    }
    identify_by_view(w, &it);
    bool is_new = add_state(w, &it);
    empty_batch(w);
    worker->unpacked = NULL;
    return is_new;
}

/* The ids and the addresses of rows are about to be used again. */
void forget_rows(Worker *worker) { worker->unpacked = worker->in_focus = NULL; }

void rt_emit(W *w, u32 action) {
    Worker *worker = WORKER;
    Run *run = RUN;
    if (run->examining) rt_fail(w); /* One successor shows that there is no deadlock. */
    for (u32 i = 0; i < run->layout.variables; i++)
        if (!LIKELY(worker->next[i] && TAG(worker->next[i]) != SYMBOLIC)) check_comparable(w, worker->next[i] ?: FAIL);
    if (!run->slots.places) {
        divide_variables(w, worker->next);
        focus_on(w, NO_BITS);
        drop_steps(w);
        begin_generating(w, 0); /* Only now is it known whether there are lanes. */
    }
    u64 changed;
    u32 added;
    const u32 *delta = pack_change(w, worker->parent ? worker->state : NULL, worker->next, &changed, &added);
    Transition *it = made_transition(w, delta, changed, action);
    if (w->recording) record_step(w, it, added);
    add_step(w, it);
    if (run->layout.stepwise || (!worker->parent && worker->step_count == INITIAL_STEPS)) take_early(w);
}

void explore_initial(W *w) {
    begin_generating(w, 0);
    generate(w);
    take_early(w);
    abandon_state(w);
}

static void try_generating(W *w, void *unused) { (void)unused, generate(w); }

/* An error in a step beyond the bound does not count, and is no deadlock. */
static bool is_stuck_at_bound(W *w) {
    WORKER->state[-1] = SMALL_OF(RUN->depth);
    bool stuck = RUN->layout.check_deadlock && attempt(w, try_generating, NULL);
    w->nested = 0;
    poll(w);
    return stuck;
}

static void explore_one(W *w, u32 parent) {
    Worker *worker = WORKER;
    Run *run = RUN;
    Source *it = begin_generating(w, parent);
    if (!run->examining) generate(w);
    it->is_stuck = run->examining ? is_stuck_at_bound(w) : !it->ordinal;
    worker->is_generating = false;
    if (worker->step_count >= FEW_STEPS || worker->source_count == FEW_SOURCES || run->layout.has_effects) take_steps(w, true);
}

static bool explore_together(W *w, u32 first, u32 count) {
    Worker *worker = WORKER;
    take_waiting_steps(w);
    for (u32 i = 0; i < count; i++) add_source(w, first + i);
    if (!sweep_next(w)) return drop_steps(w), false;
    for (Source *it = worker->sources; it < worker->sources + count; it++) it->is_stuck = !it->ordinal;
    take_steps(w, true);
    return true;
}

/* Explore a block of parents at most. Some of their steps may be left waiting. */
void explore(W *w, u32 first, u32 count) {
    Run *run = RUN;
    if (count >= LEAST_BLOCK && !run->layout.stepwise && !run->examining && may_sweep(w) && explore_together(w, first, count))
        return;
    for (u32 parent = first; parent < first + count && KEY(parent, 0) <= LOAD(run->last_key); parent++) {
        poll(w);
        explore_one(w, parent);
    }
}

/* After a failure, the states before it may still be waiting. */
void abandon_state(W *w) {
    Worker *worker = WORKER;
    end_formula(w, UNKNOWN);
    if (!worker->is_generating) return;
    worker->is_generating = false;
    worker->source_count--;
    worker->step_count = worker->steps_before;
    worker->transitions_used = worker->transitions_before;
}
