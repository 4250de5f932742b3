/* Breadth-first search, a level at a time, with the workers sharing each level. */
#include "run.h"

enum {
    SHARE_FROM = 16, /* A narrower level is not worth starting a thread for. */
    LARGEST_CHUNK = 128,
    STACK_MARGIN = 32 << 20,
};

static void take_chunks(W *w, void *unused) {
    (void)unused;
    Run *run = RUN;
    if (!run->depth) {
        explore_initial(w);
        return;
    }
    for (u64 start; (start = ADD(run->cursor, run->chunk)) < run->distinct;) {
        for (u64 i = start; i < start + run->chunk && i < run->distinct; i++) {
            if (KEY(i + 1, 0) > LOAD(run->last_key)) return;
            poll(w);
            explore(w, (u32)i + 1);
        }
    }
}

static void take_the_rest(W *w, void *unused) { (void)unused, take_batch(w); }

static void finish_or_report(W *w, void (*work)(W *, void *)) {
    if (LOAD(RUN->halt) || attempt(w, work, NULL)) return;
    abandon_state(w);
    if (!LOAD(RUN->halt) && !WORKER->leaving) report(w, FAULT, 0);
}

void work_on_level(W *w) {
    WORKER->stack_limit = (char *)__builtin_frame_address(0) - RUN->stack_bytes + STACK_MARGIN;
    start_work(w);
    finish_or_report(w, take_chunks);
    finish_or_report(w, take_the_rest);
    stop_work(w);
}

static void prepare_level(W *w, void *unused) {
    (void)unused;
    Run *run = RUN;
    u64 atoms = run->layout.first[STATE_ATOM + 1] - run->layout.first[STATE_ATOM];
    need(w, &run->state_bits, run->distinct * ((atoms + 31) / 32) * sizeof(u32));
    u64 chunk = (run->distinct - run->explored) / run->worker_count / 16;
    run->chunk = chunk < 1 ? 1 : chunk > LARGEST_CHUNK ? LARGEST_CHUNK : chunk;
    STORE(run->cursor, run->explored);
}

static void finish_level(W *w, void *unused) {
    (void)unused;
    Run *run = RUN;
    u64 explored = run->distinct;
    if (run->merged && !run->unmerged) {
        need(w, &run->merges, (run->merge_count + 1) * sizeof(Merge));
        ((Merge *)run->merges.base)[run->merge_count++] = (Merge){run->depth, run->explored, explored};
        run->merged = false;
    }
    close_level(w);
    run->explored = explored;
    STORE(run->cursor, explored);
}

/* Search on until the states run out, or there are `depth` levels, or `pause_at` states,
 * or something is found. The calling thread is the first worker. */
EXPORT void riata_search(Run *run, u64 depth, u64 pause_at) {
    W *first = &run->workers->hot;
    Thread threads[run->worker_count];
    do {
        if (!attempt(first, prepare_level, NULL)) return;
        u32 started = 1;
        if (run->distinct - run->explored >= SHARE_FROM)
            while (started < run->worker_count && start_thread(&run->workers[started], &threads[started]))
                started++;
        work_on_level(first);
        for (u32 i = 1; i < started; i++) join_thread(threads[i]);
        if (LOAD(run->halt) || !attempt(first, finish_level, NULL)) return;
        if (!run->initial) STORE(run->initial, run->distinct);
    } while (run->explored < run->distinct && run->distinct < pause_at && run->depth < depth
             && run->last_key == NO_KEY);
}

/* Take no step from the last level, but look for deadlocks in it and add it to the graph. */
EXPORT void riata_examine_front(Run *run) {
    run->examining = true;
    riata_search(run, 0, 0);
    run->examining = false;
}

typedef struct {
    const u32 *numbers;
    u64 count;
} Front;

static void copy_front(W *w, void *argument) {
    Run *run = RUN;
    Front *front = argument;
    u32 *order = (u32 *)run->order.base;
    need(w, &run->order, (run->distinct + front->count) * sizeof(u32));
    run->first_ordinal = run->distinct + front->count;
    for (u64 i = 0; i < front->count; i++) order[run->distinct++] = order[front->numbers[i]];
    STORE(WORKER->found, WORKER->found + front->count);
}

/* Give these states new numbers, as the next level to explore, and merge no states from now on.
 * Level 0 starts again from Init, with a graph of its own. Any other keeps no graph. */
EXPORT void riata_go_on_unmerged(Run *run, const u32 *numbers, u64 count, u64 level) {
    run->unmerged = true;
    run->layout.keep_graph &= !level;
    for (u32 i = 0; i < run->worker_count; i++) run->workers[i].edge_words = 0;
    run->explored = run->distinct;
    STORE(run->cursor, run->explored);
    STORE(run->depth, level);
    attempt(&run->workers->hot, copy_front, &(Front){numbers, count});
}

static void evaluate_closed(W *w, void *formula) {
    V *result = formula;
    *result = LOAD(RUN->formulas)[*result](w, WORKER->state, WORKER->next);
}

/* The value of a formula that needs no state, or 0 if it has none. */
EXPORT V riata_evaluate(Run *run, u32 formula) {
    W *w = &run->workers->hot;
    WORKER->stack_limit = (char *)__builtin_frame_address(0) - run->stack_bytes + STACK_MARGIN;
    WORKER->state[-1] = SMALL_OF(0);
    start_work(w);
    bool done = attempt(w, evaluate_closed, &formula);
    stop_work(w);
    return done ? formula : 0;
}
