/* Breadth-first search, a level at a time, with the workers sharing each level. */
#include "run.h"

enum {
    SHARE_FROM = 16, /* A narrower level is not worth starting a thread for. */
    STACK_MARGIN = 32 << 20,
    BYTES_TO_CLOSE = 32, /* For each new state of a slice, to number it and to archive it. */
};

void do_task(Worker *worker) {
    worker->stack_limit = (char *)__builtin_frame_address(0) - worker->run->stack_bytes + STACK_MARGIN;
    worker->run->slices.task(&worker->hot);
}

/* Do a task as each of the first workers. The calling thread is the first, and any that gets no thread. */
void share_task(Run *run, Task *task, u32 workers) {
    Thread threads[workers];
    u32 started = 1;
    run->slices.task = task;
    while (started < workers && start_thread(&run->workers[started], &threads[started])) started++;
    do_task(run->workers);
    for (u32 i = started; i < workers; i++) do_task(&run->workers[i]);
    for (u32 i = 1; i < started; i++) join_thread(threads[i]);
}

/* What a table will take on top of its own bytes, if it is about to double. */
u64 next_growth(Table *table) {
    return LOAD(table->promised) > (12ull << table->bits) / 16 ? 2 * sizeof(u64) << table->bits : 0;
}

u64 held_bytes(Run *run) {
    return LOAD(run->rows_used) + (sizeof(u64) << LOAD(run->states.bits)) + LOAD(run->states.promised) * sizeof(u32);
}

bool is_full(Run *run) {
    u64 closing = (LOAD(run->states.promised) - run->slices.promised) * BYTES_TO_CLOSE;
    u64 growth = next_growth(&run->states), coming = growth > closing ? growth : closing;
    return held_bytes(run) + coming > run->level.most_held
        || LOAD(run->memory_used) + coming + next_growth(&run->values) > run->level.most_memory;
}

EXPORT u64 riata_memory(Run *run) { return run->memory_limit; }

EXPORT bool riata_has_merged(Run *run) { return run->merged; }

EXPORT bool riata_is_full(Run *run) { return is_full(run); }

/* Every chunk that is taken is finished, so a slice has no gaps. It has one chunk at least. */
static void take_chunks(W *w, void *unused) {
    (void)unused;
    Run *run = RUN;
    if (!run->depth) {
        explore_initial(w);
        return;
    }
    for (u64 start, end = run->level.end; (start = ADD(run->cursor, run->chunk)) < end;) {
        if (KEY(start + 1, 0) > LOAD(run->last_key)) return;
        explore(w, (u32)start + 1, (u32)(end - start < run->chunk ? end - start : run->chunk));
        if (is_full(run)) STORE(run->level.is_ending, true);
        if (LOAD(run->level.is_ending) || is_release_due(run)) return;
    }
}

static void take_the_rest(W *w, void *unused) { (void)unused, take_waiting_steps(w); }

static void finish_or_report(W *w, void (*work)(W *, void *)) {
    if (LOAD(RUN->halt) || attempt(w, work, NULL)) return;
    abandon_state(w);
    if (!LOAD(RUN->halt) && !WORKER->leaving) report(w, FAULT, 0);
}

static void work_on_slice(W *w) {
    start_work(w);
    finish_or_report(w, take_chunks);
    finish_or_report(w, take_the_rest);
    stop_work(w);
}

/* A chunk is small enough that its successors fit in the memory that a slice leaves spare. */
static void prepare_slice(W *w, void *unused) {
    (void)unused;
    Run *run = RUN;
    u64 atoms = run->layout.keep_graph ? run->layout.first[STATE_ATOM + 1] - run->layout.first[STATE_ATOM] : 0;
    need(w, &run->state_bits, run->distinct * ((atoms + 31) / 32) * sizeof(u32));
    u64 bytes_from_each = (run->rows_used / (run->states.promised + 1) + 64) * (WORKER->steps_a_source + 1ull);
    u64 chunk = (run->level.end - run->explored) / (run->worker_count > 1 ? 8 : 1);
    u64 affordable = run->memory_limit / 256 / bytes_from_each;
    chunk = (chunk < affordable ? chunk : affordable) / run->worker_count;
    run->chunk = chunk < 1 ? 1 : chunk > BLOCK ? BLOCK : chunk;
    STORE(run->cursor, run->explored);
}

static void close_slice(W *w, void *unused) { (void)unused, number_new_states(w); }

/* For `make_room`, and for states that came from elsewhere. False if the run has halted. */
EXPORT bool riata_number_states(Run *run) { return attempt(&run->workers->hot, close_slice, NULL); }

/* Explore from where the last slice ended. False if the run has halted. */
EXPORT bool riata_explore_slice(Run *run) {
    if (!attempt(&run->workers->hot, prepare_slice, NULL)) return false;
    if (!run->releases.kept) begin_releases(run);
    do {
        if (is_release_due(run)) release_values(run);
        share_task(run, work_on_slice, run->level.end - run->explored >= SHARE_FROM ? run->worker_count : 1);
    } while (run->cursor < run->level.end && run->last_key == NO_KEY && !LOAD(run->level.is_ending) && !LOAD(run->halt));
    if (LOAD(run->halt) || !riata_number_states(run)) return false;
    run->explored = run->cursor < run->level.end && run->last_key == NO_KEY ? run->cursor : run->level.end;
    STORE(run->cursor, run->explored);
    return true;
}

static void finish_level(W *w, void *unused) {
    (void)unused;
    Run *run = RUN;
    if (run->merged && !run->unmerged) {
        need(w, &run->merges, (run->merge_count + 1) * sizeof(Merge));
        ((Merge *)run->merges.base)[run->merge_count++] = (Merge){run->depth, run->level.first, run->level.end};
        run->merged = false;
    }
    if (run->distinct > run->level.end) STORE(run->depth, run->depth + 1);
    if (!run->initial) STORE(run->initial, run->distinct);
    run->level.first = run->level.end;
    STORE(run->level.end, run->distinct);
}

/* Search on until the states run out, or there are `depth` levels, or `pause_at` states,
 * or something is found, or a slice is ended. The calling thread is the first worker. */
EXPORT void riata_search(Run *run, u64 depth, u64 pause_at) {
    do {
        if (!riata_explore_slice(run) || run->slices.is_apart || run->explored < run->level.end) return;
        if (!attempt(&run->workers->hot, finish_level, NULL)) return;
    } while (run->explored < run->distinct && run->distinct < pause_at && run->depth < depth
             && run->last_key == NO_KEY && !LOAD(run->level.is_ending));
}

/* As if nothing had been found. */
EXPORT void riata_go_on(Run *run) {
    run->last_key = NO_KEY;
    for (Worker *it = run->workers; it < run->workers + run->worker_count; it++) it->leaving = false, it->hot.nested = 0;
}

EXPORT void riata_drop_graph(Run *run) {
    run->layout.keep_graph = false;
    give_back(run, &run->state_bits);
    for (u32 i = 0; i < run->worker_count; i++) {
        run->workers[i].edge_words = 0;
        give_back(run, &run->workers[i].edges);
    }
}

/* While this is set no step is taken. States are only tested for deadlock, and added to the graph. */
EXPORT void riata_examine(Run *run, bool examining) { run->examining = examining; }

typedef struct {
    const u32 *numbers;
    u64 count;
} Front;

static void copy_front(W *w, void *argument) {
    Run *run = RUN;
    Front *front = argument;
    u32 *order = (u32 *)run->order.base;
    need(w, &run->order, (run->distinct + front->count) * sizeof(u32));
    run->first_origin = run->distinct + front->count;
    for (u64 i = 0; i < front->count; i++) order[run->distinct++] = order[front->numbers[i]];
    STORE(WORKER->found, WORKER->found + front->count);
    run->level.first = run->explored;
    STORE(run->level.end, run->distinct);
}

/* Give these states new numbers, as the next level to explore, and merge no states from now on.
 * Level 0 starts again from Init, with a graph of its own. Any other keeps no graph. */
EXPORT void riata_go_on_unmerged(Run *run, const u32 *numbers, u64 count, u64 level) {
    run->unmerged = true;
    run->layout.keep_graph &= !level;
    choose_hashing(run);
    for (u32 i = 0; i < run->worker_count; i++) run->workers[i].edge_words = 0, run->workers[i].memo.is_outdated = true;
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
