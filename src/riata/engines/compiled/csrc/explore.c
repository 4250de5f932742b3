/* Explore states: generate their successors, store them, and check them.
 *
 * The order of the checks is TLC's, and that of engines/explicit/interpreted.py. The successors of
 * several states are collected first, so that their places in the table are fetched together.
 */
#include "run.h"

enum { BATCH = 48, INITIAL_BATCH = 1024 };

#define EACH(i, group) \
    for (u32 i = (u32)RUN->layout.first[group]; i < RUN->layout.first[(group) + 1]; i++)

INLINE u32 count_of(Run *run, enum Group group) {
    return (u32)(run->layout.first[group + 1] - run->layout.first[group]);
}

INLINE Successor *successor(W *w, u64 index) { return (Successor *)WORKER->batch.base + index; }

INLINE bool all_hold(W *w, enum Group group, const Successor *it) {
    EACH(i, group) if (RUN->layout.after[i] & it->changed && !holds_in(w, i, it->state)) return false;
    return true;
}

INLINE bool all_hold_in_step(W *w, enum Group group, const Successor *it) {
    EACH(i, group) if (!holds_in_step(w, i, it->state)) return false;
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
    if (holds_in(w, index, WORKER->subject)) STORE(RUN->triggered[index], 1);
}

INLINE void check_state(W *w, const Successor *it) {
    if (!all_hold(w, INVARIANT, it) || (!it->parent && !all_hold(w, INITIAL, it))) report(w, FALSE_FORMULA, it->id);
    EACH(i, TRIGGER) {
        if (LOAD(RUN->triggered[i]) || !(RUN->layout.after[i] & it->changed) || attempt(w, try_trigger, &i)) continue;
        end_formula(w, UNKNOWN);
        STORE(RUN->triggered[i], 1);
    }
}

static void set_bits(W *w, enum Group group, const u32 *state, u32 *bits) {
    u32 first = (u32)RUN->layout.first[group];
    memset(bits, 0, (count_of(RUN, group) + 31) / 32 * sizeof(u32));
    EACH(i, group) bits[(i - first) / 32] |= (u32)(group == STEP_ATOM ? holds_in_step : holds_in)(w, i, state) << (i - first) % 32;
}

/* An edge is its source's number, its target's id, and the bits of the step atoms. */
static void add_edge(W *w, const u32 *next, u32 id, u64 siblings) {
    Worker *worker = WORKER;
    u32 words = 2 + (count_of(RUN, STEP_ATOM) + 31) / 32, *edges = (u32 *)worker->edges.base;
    if (!RUN->reduced && worker->edge_words - siblings < 64 * words)
        for (u64 i = siblings; i < worker->edge_words; i += words)
            if (edges[i + 1] == id) return;
    need(w, &worker->edges, (worker->edge_words + words) * sizeof(u32));
    u32 *edge = edges + worker->edge_words;
    edge[0] = worker->parent - 1;
    edge[1] = id;
    set_bits(w, STEP_ATOM, next, edge + 2);
    worker->edge_words += words;
}

static __attribute__((noinline)) void find_by_view(W *w, Successor *it) {
    Run *run = RUN;
    if (count_of(run, VIEW) && !run->unmerged) it->view = value_in_state(w, (u32)run->layout.first[VIEW], it->state);
    identify(w, it);
    if (!(it->id = find_state(w, it)) && it->view) keep_for_good(w, it->view);
}

static void take(W *w, Successor *it, u64 siblings) {
    Worker *worker = WORKER;
    Run *run = RUN;
    worker->subject = it->state;
    worker->taking = it;
    worker->ordinal = it->ordinal;
    bool inside = ((it->id && it->is_in_row && run->stored_are_inside) || all_hold(w, CONSTRAINT, it))
               && (!it->parent || all_hold_in_step(w, ACTION_CONSTRAINT, it));
    if (!inside) it->id = 0;
    else if (!it->hash) find_by_view(w, it);
    if (!inside || (it->id ? meet_again(w, it) : add_state(w, it))) {
        worker->unqueued = it->parent && inside;
        worker->tallies[it->action].distinct += inside;
        check_state(w, it);
    }
    if (it->parent && !all_hold_in_step(w, STEP, it)) report(w, FALSE_FORMULA, 0);
    worker->unqueued = false;
    if (it->parent && inside && run->layout.keep_graph) add_edge(w, it->state, it->id, siblings);
}

/* Whether an earlier step led to this very state. */
INLINE bool is_repeat(Run *run, const Successor *it) {
    const Row *row = row_of(run, it->id);
    return it->id && it->is_in_row && LOAD(row->parent) <= it->parent && (!run->reduced || LOAD(row->words[REPRESENTATIVE]) == it->id);
}

static void take_successors(W *w, u32 from, u32 to, u64 siblings) {
    Run *run = RUN;
    bool steps_matter = !run->stored_are_inside || run->layout.keep_graph || count_of(run, STEP) || count_of(run, ACTION_CONSTRAINT);
    for (Successor *it = successor(w, from), *end = successor(w, to); it < end; it++) {
        if (it->hash) it->id = find_state(w, it);
        if ((steps_matter || !is_repeat(run, it)) && KEY(it->parent, it->ordinal) <= LOAD(run->last_key)) take(w, it, siblings);
    }
    WORKER->subject = NULL;
}

static void empty_batch(W *w) {
    Worker *worker = WORKER;
    worker->pooled = worker->batched = 0;
    worker->in_focus = worker->named_step = worker->subject_unpacked = NULL;
}

static void turn_to(W *w, u32 parent) {
    Worker *worker = WORKER;
    worker->parent = parent;
    worker->source = parent ? state_in(RUN, ((u32 *)RUN->order.base)[parent - 1]) : NO_BITS;
    worker->subject = worker->named_step = NULL;
}

static void add_to_graph(W *w) {
    Run *run = RUN;
    u32 number = WORKER->parent - 1, words = (count_of(run, STATE_ATOM) + 31) / 32;
    set_bits(w, STATE_ATOM, WORKER->source, (u32 *)run->state_bits.base + (u64)number * words);
    add_edge(w, WORKER->source, ((u32 *)run->order.base)[number], WORKER->edge_words);
}

/* Store and check the successors of the states that have been expanded. */
void take_batch(W *w) {
    Worker *worker = WORKER;
    Run *run = RUN;
    u32 count = worker->expanded_count, from = 0;
    worker->expanded_count = 0;
    for (const Successor *it = successor(w, 0); it < successor(w, worker->batched); it++) {
        u64 place = it->hash >> (32 - run->states.bits), first = LOAD(run->states.slot[place]);
        u64 second = LOAD(run->states.slot[(place + 1) & ((1ull << run->states.bits) - 1)]);
        __builtin_prefetch(row_of(run, first >> 32 == it->hash ? (u32)first : second >> 32 == it->hash ? (u32)second : 0));
    }
    for (const Expanded *it = worker->expanded; it < worker->expanded + count; from = it++->end) {
        if (KEY(it->parent, 0) > LOAD(run->last_key)) break;
        turn_to(w, it->parent);
        STORE(worker->generated, worker->generated + it->generated);
        worker->formula = (u32)run->layout.first[NEXT];
        if (it->is_stuck && run->layout.check_deadlock) report(w, DEADLOCK, 0);
        u64 siblings = worker->edge_words;
        if (run->layout.keep_graph) add_to_graph(w);
        take_successors(w, from, it->end, siblings);
    }
    empty_batch(w);
}

/* Take what has been generated so far, from the middle of Init or Next. */
static void take_early(W *w) {
    Worker *worker = WORKER;
    Run *run = RUN;
    u32 parent = worker->parent;
    STORE(worker->generated, worker->generated + worker->batched);
    take_successors(w, 0, worker->batched, worker->edge_words);
    empty_batch(w);
    worker->formula = (u32)run->layout.first[parent ? NEXT : INIT];
    worker->leaving = LOAD(run->last_key) <= (parent ? KEY(parent, worker->emitted) : NO_KEY - 1);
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
    find_by_view(w, &it);
    bool is_new = it.id ? meet_again(w, &it) : add_state(w, &it);
    empty_batch(w);
    worker->unpacked = NULL;
    return is_new;
}

/* The ids and the addresses of rows are about to be used again. */
void forget_rows(Worker *worker) { worker->unpacked = worker->in_focus = NULL; }

/* Returns NULL if there is no need to look at it. Its state has yet to be written. */
INLINE Successor *add_successor(W *w, u64 changed, u32 action) {
    Worker *worker = WORKER;
    Run *run = RUN;
    w->steps++;
    worker->emitted++;
    worker->tallies[action].steps++;
    /* Stuttering leads nowhere new and satisfies every property; only a view could tell. */
    if (changed == EVERY_STEP && !run->layout.has_view && !run->layout.stepwise) return NULL;
    need(w, &worker->batch, (worker->batched + 1ull) * sizeof(Successor));
    Successor *it = successor(w, worker->batched++);
    *it = (Successor){.changed = changed, .parent = worker->parent, .ordinal = worker->emitted, .action = action};
    return it;
}

/* A view that is an expression is evaluated only within the constraints. */
INLINE bool is_hashed_early(Run *run) { return !count_of(run, VIEW) || run->unmerged; }

static __attribute__((noinline)) void add_overwriting(W *w, const Emits *node, u32 link) {
    Worker *worker = WORKER;
    const u32 *rest = delta_to_values(w, (const NewValue *)(node->delta + packed_words(node->delta)), node->new_values);
    u32 *delta = room(w, (u64)packed_words(node->delta) + packed_words(rest)), words = combine(delta, node->delta, rest);
    Successor *it = add_successor(w, same_packed(delta, NO_BITS) ? EVERY_STEP : node->changed, node->action);
    if (!it) return;
    u32 *state = pool_room(w, (u64)packed_words(worker->source) + words);
    worker->pooled += combine(state, worker->source, delta);
    it->state = state;
    it->step = worker->memo.forgotten + link;
    if (is_hashed_early(RUN)) identify(w, it);
}

/* The source is in focus. The memo has room after a delta for the vectors that are read here. */
void add_recorded(W *w, u32 link) {
    Worker *worker = WORKER;
    Run *run = RUN;
    const Emits *node = (const Emits *)(worker->memo.words + link);
    worker->memo.steps_found++;
    if (!LIKELY(!node->new_values)) return add_overwriting(w, node, link);
    Successor *it = add_successor(w, node->changed, node->action);
    if (!it) return;
    const u32 *source = worker->source, *delta = node->delta;
    u32 width = worker->focus.width, *state = pool_room(w, width + 4ull + listed_count(source) + listed_count(delta));
    Signed left = (Signed){0, -1, -2, -3} + (i32)bitmap_words(delta);
    SHORT_LOOP
    for (u32 i = 0; i < width; i += 4, left -= 4)
        *(Four *)(state + i) = *(const Four *)(worker->focus.bitmap + i) ^ (*(const Four *)(delta + i) & (Four)(left > 0));
    worker->pooled += combine_lists(state, source, delta);
    it->state = state;
    it->step = worker->memo.forgotten + link;
    if (!is_hashed_early(run)) return;
    if (run->unmerged || (run->layout.orbits && !run->lane_count)) identify(w, it);
    else set_hash(run, it, run->lane_count ? sum_lanes(w, it, lanes_of_step(w, it)) : worker->source_sum + node->sum);
}

void rt_emit(W *w, u32 action) {
    Worker *worker = WORKER;
    Run *run = RUN;
    if (run->examining) rt_fail(w); /* One successor shows that there is no deadlock. */
    for (u32 i = 0; i < run->layout.variables; i++)
        if (!LIKELY(worker->next[i] && TAG(worker->next[i]) != SYMBOLIC)) check_comparable(w, worker->next[i] ?: FAIL);
    if (!run->slots.places) {
        divide_variables(w, worker->next);
        focus_on(w, NO_BITS);
    }
    u64 changed;
    u32 added;
    const u32 *delta = pack_change(w, worker->parent ? worker->state : NULL, worker->next, &changed, &added);
    u32 *state = pool_room(w, (u64)packed_words(worker->source) + packed_words(delta) + run->layout.variables);
    u32 words = combine(state, worker->source, delta);
    if (w->recording) record_step(w, state, changed, added, action);
    Successor *it = add_successor(w, changed, action);
    if (it) {
        copy_words(state + words, worker->next, (u32)run->layout.variables);
        worker->pooled += words + run->layout.variables;
        it->state = state;
        it->values = state + words;
        if (is_hashed_early(run)) identify(w, it);
    }
    if (run->layout.stepwise || (!worker->parent && worker->batched == INITIAL_BATCH)) take_early(w);
}

void explore_initial(W *w) {
    turn_to(w, WORKER->emitted = 0);
    generate(w);
    take_early(w);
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

void explore(W *w, u32 parent) {
    Worker *worker = WORKER;
    Run *run = RUN;
    turn_to(w, parent);
    worker->emitted = 0;
    worker->source_sum = run->layout.orbits ? 0 : sum_of_bits(w, worker->source);
    if (!run->examining) generate(w);
    bool is_stuck = run->examining ? is_stuck_at_bound(w) : !worker->emitted;
    worker->expanded[worker->expanded_count++] =
        (Expanded){parent, run->layout.stepwise ? 0 : worker->emitted, worker->batched, is_stuck};
    if (worker->batched >= BATCH || worker->expanded_count == MOST_EXPANDED || run->layout.has_effects) take_batch(w);
}

/* After a failure, the states before it may still be waiting. */
void abandon_state(W *w) {
    Worker *worker = WORKER;
    end_formula(w, UNKNOWN);
    worker->batched = worker->expanded_count ? worker->expanded[worker->expanded_count - 1].end : 0;
}
