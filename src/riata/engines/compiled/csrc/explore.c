/* Explore one state: generate its successors, store them, and check them.
 *
 * The order of the checks is TLC's, and that of engines/explicit/interpreted.py. Successors are
 * collected first, so that their places in the table can be fetched from memory together.
 */
#include "run.h"

enum { INITIAL_BATCH = 1024 };

typedef struct {
    u32 hash, ordinal, action;
    u32 id; /* Until the state is stored, whether it is within the constraints. */
    V level;
    V state[]; /* Under a view or symmetry, its identity follows. */
} Successor;

#define EACH(i, group) \
    for (u32 i = (u32)RUN->layout.first[group]; i < RUN->layout.first[(group) + 1]; i++)

INLINE u32 count_of(Run *run, enum Group group) {
    return (u32)(run->layout.first[group + 1] - run->layout.first[group]);
}

INLINE Successor *successor(W *w, u64 index) {
    return (Successor *)((V *)WORKER->batch.base + index * RUN->batch_words);
}

INLINE V *identity_of(Run *run, Successor *it) { return it->state + (run->reduced ? run->layout.variables : 0); }

INLINE V evaluate(W *w, u32 formula, const V *s, V *n) {
    WORKER->formula = formula;
    return LOAD(RUN->formulas)[formula](w, s, n ?: WORKER->blank);
}

INLINE bool all_hold(W *w, enum Group group, const V *s, V *n) {
    EACH(i, group) if (evaluate(w, i, s, n) != TRUE) return false;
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
    if (evaluate(w, index, WORKER->subject, NULL) == TRUE) STORE(RUN->triggered[index], 1);
}

static void check_state(W *w, const V *state, u32 id) {
    if (!all_hold(w, INVARIANT, state, NULL) || (!WORKER->parent && !all_hold(w, INITIAL, state, NULL)))
        report(w, FALSE_FORMULA, id);
    EACH(i, TRIGGER)
        if (!LOAD(RUN->triggered[i]) && !attempt(w, try_trigger, &i)) STORE(RUN->triggered[i], 1);
}

static void set_bits(W *w, enum Group group, const V *s, V *n, u32 *bits) {
    u32 first = (u32)RUN->layout.first[group];
    memset(bits, 0, (count_of(RUN, group) + 31) / 32 * sizeof(u32));
    EACH(i, group) bits[(i - first) / 32] |= (u32)(evaluate(w, i, s, n) == TRUE) << (i - first) % 32;
}

/* An edge is its source's number, its target's id, and the bits of the step atoms. */
static void add_edge(W *w, V *next, u32 id, u64 siblings) {
    Worker *worker = WORKER;
    u32 words = 2 + (count_of(RUN, STEP_ATOM) + 31) / 32, *edges = (u32 *)worker->edges.base;
    if (!RUN->reduced && worker->edge_words - siblings < 64 * words)
        for (u64 i = siblings; i < worker->edge_words; i += words)
            if (edges[i + 1] == id) return;
    need(w, &worker->edges, (worker->edge_words + words) * sizeof(u32));
    u32 *edge = edges + worker->edge_words;
    edge[0] = worker->parent - 1;
    edge[1] = id;
    set_bits(w, STEP_ATOM, worker->state, next, edge + 2);
    worker->edge_words += words;
}

static void identify(W *w, Successor *it) {
    Run *run = RUN;
    V *identity = identity_of(run, it);
    if (count_of(run, VIEW))
        identity[0] = run->unmerged ? intern(w, FUNCTION, 0, (u32)run->layout.variables, it->state)
                                    : evaluate(w, (u32)run->layout.first[VIEW], it->state, NULL);
    else if (run->reduced) memcpy(identity, it->state, run->identity_words * sizeof(V));
    if (run->layout.orbits && !run->unmerged) canonicalise(w, identity);
    /* With another hash, no unmerged state is taken for one of the search before it. */
    it->hash = hash_words(0, run->identity_words, identity) ^ run->unmerged;
    __builtin_prefetch(&run->states.slot[it->hash >> (32 - run->states.bits)]);
}

static void take_batch(W *w, u64 siblings) {
    Worker *worker = WORKER;
    Run *run = RUN;
    u32 count = worker->batched, parent = worker->parent;
    for (u32 i = 0; i < count; i++) {
        Successor *it = successor(w, i);
        worker->subject = it->state;
        worker->ordinal = it->ordinal;
        it->id = all_hold(w, CONSTRAINT, it->state, NULL)
              && (!parent || all_hold(w, ACTION_CONSTRAINT, worker->state, it->state));
        if (it->id) identify(w, it);
    }
    for (u32 i = 0; i < count; i++) {
        Successor *it = successor(w, i);
        if (!it->id) continue;
        u64 entry = LOAD(run->states.slot[it->hash >> (32 - run->states.bits)]);
        if (entry >> 32 == it->hash) __builtin_prefetch(row_of(run, (u32)entry));
    }
    for (u32 i = 0; i < count; i++) {
        Successor *it = successor(w, i);
        worker->subject = it->state;
        worker->ordinal = it->ordinal;
        u64 key = KEY(parent, it->ordinal);
        if (key > LOAD(run->last_key)) break;
        if (!it->id || store_state(w, identity_of(run, it), it->state, it->hash, key, &it->id)) {
            worker->unqueued = parent && it->id;
            worker->tallies[it->action].distinct += it->id != 0;
            check_state(w, it->state, it->id);
        }
        if (parent && !all_hold(w, STEP, worker->state, it->state)) report(w, FALSE_FORMULA, 0);
        worker->unqueued = false;
        if (parent && it->id && run->layout.keep_graph) add_edge(w, it->state, it->id, siblings);
    }
    if (!parent) STORE(worker->generated, worker->emitted);
    worker->batched = 0;
    worker->subject = NULL;
}

/* Take what has been generated so far, from the middle of Init or Next. */
static void take_early(W *w) {
    Worker *worker = WORKER;
    Run *run = RUN;
    u32 parent = worker->parent;
    if (run->layout.stepwise) STORE(worker->generated, worker->generated + 1);
    take_batch(w, worker->edge_words);
    worker->formula = (u32)run->layout.first[parent ? NEXT : INIT];
    worker->leaving = LOAD(run->last_key) <= (parent ? KEY(parent, worker->emitted) : NO_KEY - 1);
    if (worker->leaving) rt_fail(w); /* The only way out. */
}

void rt_emit(W *w, u32 action) {
    Worker *worker = WORKER;
    Run *run = RUN;
    if (run->examining) rt_fail(w); /* One successor shows that there is no deadlock. */
    need(w, &worker->batch, ((u64)worker->batched + 1) * run->batch_words * sizeof(V));
    Successor *it = successor(w, worker->batched);
    V differences = 0;
    for (u32 i = 0; i < run->layout.variables; i++) {
        V value = it->state[i] = worker->next[i];
        if (!LIKELY(value && TAG(value) != SYMBOLIC)) check_comparable(w, value ?: FAIL);
        differences |= value ^ worker->state[i];
    }
    worker->tallies[it->action = action].steps++;
    w->steps++;
    it->ordinal = ++worker->emitted;
    it->level = worker->state[-1] + 8;
    /* Stuttering leads nowhere new and satisfies every property; only a view could tell. */
    if (differences || count_of(run, VIEW) || !worker->parent || run->layout.stepwise) worker->batched++;
    if (run->layout.stepwise || (!worker->parent && worker->batched == INITIAL_BATCH)) take_early(w);
}

static void generate(W *w, enum Group group, u32 parent, u64 level) {
    Worker *worker = WORKER;
    worker->parent = parent;
    worker->subject = NULL;
    worker->batched = worker->emitted = 0;
    worker->state[-1] = SMALL_OF(level);
    worker->next[-1] = SMALL_OF(parent ? level + 1 : 0);
    memset(worker->next, 0, RUN->layout.slots * sizeof(V));
    evaluate(w, (u32)RUN->layout.first[group], worker->state, worker->next);
}

void explore_initial(W *w) {
    generate(w, INIT, 0, 0);
    take_batch(w, 0);
}

static void try_next(W *w, void *parent) { generate(w, NEXT, *(u32 *)parent, RUN->depth); }

/* An error in a step beyond the bound does not count, and is no deadlock. */
static bool is_stuck(W *w, u32 parent) {
    WORKER->parent = parent;
    WORKER->subject = NULL;
    WORKER->state[-1] = SMALL_OF(RUN->depth);
    bool stuck = RUN->layout.check_deadlock && attempt(w, try_next, &parent);
    poll(w);
    return stuck;
}

void explore(W *w, u32 parent) {
    Worker *worker = WORKER;
    Run *run = RUN;
    u32 id = ((u32 *)run->order.base)[parent - 1];
    memcpy(worker->state, state_in(run, row_of(run, id)), run->layout.variables * sizeof(V));
    if (run->examining) {
        if (is_stuck(w, parent)) report(w, DEADLOCK, 0);
    } else {
        generate(w, NEXT, parent, run->depth);
        if (!run->layout.stepwise) STORE(worker->generated, worker->generated + worker->emitted);
        if (!worker->emitted && run->layout.check_deadlock) report(w, DEADLOCK, 0);
    }
    u64 siblings = worker->edge_words;
    if (run->layout.keep_graph) {
        u32 words = (count_of(run, STATE_ATOM) + 31) / 32;
        set_bits(w, STATE_ATOM, worker->state, NULL, (u32 *)run->state_bits.base + (u64)(parent - 1) * words);
        add_edge(w, worker->state, id, siblings);
    }
    take_batch(w, siblings);
}
