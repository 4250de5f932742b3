/* Set up and take down a run, and let the host look into it. */
#include <stdlib.h>

#include "run.h"

static u64 run_bytes(u32 workers) { return sizeof(Run) + workers * sizeof(Worker); }

EXPORT void riata_close(Run *run) {
    for (Worker *worker = run->workers; worker < run->workers + run->worker_count; worker++) {
        Region *regions[] = {
            &worker->stack, &worker->thread_stack, &worker->batch, &worker->claims, &worker->edges, &worker->caches,
        };
        for (u32 i = 0; i < sizeof regions / sizeof *regions; i++) release(regions[i]);
        free(worker->tables);
    }
    release(&run->heap);
    release(&run->rows);
    release(&run->order);
    release(&run->state_bits);
    release(&run->merges);
    table_close(&run->values);
    table_close(&run->states);
    free(run->constants);
    free(run->triggered);
    unmap_space(run, run_bytes(run->worker_count));
}

static u64 at_most(u64 a, u64 b) { return a < b ? a : b; }

static bool open_worker(Run *run, Worker *worker) {
    u64 most = run->memory_limit, operations = sizeof(Operation) << OPERATION_BITS;
    u64 caches = operations + (sizeof(Result) << RESULT_BITS);
    worker->run = run;
    worker->hot.heap = run->heap.base;
    worker->hot.plain_tags = 1 << SMALL | 1 << BIG | 1 << STRING | 1 << BOOLEAN | 1 << MODEL;
    if (!reserve(&worker->stack, at_most(most, 1 << 30), false) || !reserve(&worker->batch, most, false)
        || !reserve(&worker->claims, most, false) || !reserve(&worker->edges, most, false)
        || !reserve(&worker->caches, caches, true) || !commit_space(worker->caches.base, caches))
        return false;
    worker->hot.top = worker->stack_end = (V *)worker->stack.base;
    worker->operations = (Operation *)worker->caches.base;
    worker->results = (Result *)(worker->caches.base + operations);
    run->memory_used += caches + sizeof *worker;
    return true;
}

typedef struct {
    u32 tag, shape, size;
    const V *items;
    V value;
} Request;

static void make(W *w, void *argument) {
    Request *it = argument;
    it->value = intern(w, it->tag, it->shape, it->size, it->items);
}

/* Intern a node for the host, on a worker that is not at work. Returns 0 on failure. */
EXPORT V riata_make(W *w, u32 tag, V shape, u32 size, const V *items) {
    Request request = {tag, shape, size, items, 0};
    start_work(w);
    attempt(w, make, &request);
    stop_work(w);
    return request.value;
}

/* NULL if the system refuses the address space. Threads have stacks of `stack_bytes`. */
EXPORT Run *riata_open(const Host *host, u32 workers, u64 memory, u64 stack_bytes) {
    Run *run = map_zeros(run_bytes(workers), false);
    if (!run) return NULL;
    run->host = *host;
    run->workers = (Worker *)(run + 1);
    run->worker_count = workers;
    run->memory_limit = memory;
    run->stack_bytes = stack_bytes;
    run->last_key = NO_KEY;
    run->heap_used = 16; /* No node is at 0, so that no value is. */
    run->lock = NEW_LOCK;
    run->row_lock = NEW_LOCK;
    run->changed = NEW_CONDITION;
    bool opened = reserve(&run->heap, at_most(memory, 1ull << 33), true) && reserve(&run->rows, memory, true)
               && reserve(&run->order, memory, false) && reserve(&run->state_bits, memory, false)
               && reserve(&run->merges, memory, false) && table_open(&run->values) && table_open(&run->states);
    for (u32 i = 0; i < workers; i++) opened = opened && open_worker(run, &run->workers[i]);
    W *w = &run->workers->hot;
    if (opened && riata_make(w, SET, SET, 0, NULL) == EMPTY_SET && riata_make(w, FUNCTION, 0, 0, NULL) == EMPTY_TUPLE)
        return run;
    riata_close(run);
    return NULL;
}

/* Promise that the strings, and the model values, made so far were made in their order. */
EXPORT void riata_names_sorted(Run *run) { run->sorted_below = (V)(run->workers->heap_next / 2); }

static void list_movable(Run *run) {
    W *w = &run->workers->hot;
    const Node *orbits = NODE((V)run->layout.orbits);
    for (u32 i = 0; i < orbits->size; i++) {
        const Node *orbit = NODE(orbits->item[i]);
        for (u32 j = 0, start = run->movable_count; j < orbit->size; j++) {
            run->orbit_start[run->movable_count] = start;
            run->movable[run->movable_count++] = orbit->item[j];
        }
    }
}

EXPORT bool riata_lay_out(Run *run, const Layout *layout) {
    run->layout = *layout;
    bool view = layout->first[VIEW + 1] > layout->first[VIEW];
    run->reduced = view || layout->orbits;
    run->identity_words = view ? 1 : (u32)layout->variables;
    u32 words = run->identity_words + (run->reduced ? (u32)layout->variables : 0);
    run->row_bytes = (u32)(sizeof(Row) + words * sizeof(V) + 7) & ~7u;
    run->batch_words = 5 + words;
    if (layout->orbits) list_movable(run);
    run->constants = calloc(layout->constants + 1, sizeof(V));
    run->triggered = calloc(layout->first[GROUPS] + 1, 1);
    for (Worker *worker = run->workers; worker < run->workers + run->worker_count; worker++) {
        u64 vector = layout->slots + 1, margin = 16; /* Workers must share no cache line. */
        u64 size = 2 * margin + 3 * vector + layout->constants + 2 * layout->sites;
        size += layout->branches + layout->actions * sizeof(Tally) / sizeof(V);
        if (!(worker->tables = calloc(size, sizeof(V)))) return false;
        worker->tallies = (Tally *)(worker->tables + margin);
        worker->state = (V *)(worker->tallies + layout->actions) + 1;
        worker->next = worker->state + vector;
        worker->blank = worker->next + vector;
        worker->hot.constants = worker->blank + layout->slots;
        worker->credit = (i32 *)worker->hot.constants + layout->constants;
        worker->hot.taken = (u32 *)worker->credit + layout->sites;
        worker->warned = (char *)(worker->hot.taken + layout->branches);
    }
    return run->constants && run->triggered;
}

/* These four may be called while a search is running. */
EXPORT void riata_use(Run *run, Formula *const *formulas) { STORE(run->formulas, formulas); }

EXPORT void riata_end_after(Run *run, u32 parent) { limit_keys(run, KEY(parent, ~0u)); }

EXPORT void riata_stop(Run *run) { set_halt(run, ASKED); }

EXPORT void riata_count(Run *run, Counts *counts) {
    *counts = (Counts){.explored = LOAD(run->cursor), .depth = LOAD(run->depth), .halt = LOAD(run->halt)};
    counts->initial = LOAD(run->initial);
    for (u32 i = 0; i < run->worker_count; i++) {
        counts->distinct += LOAD(run->workers[i].found);
        counts->generated += LOAD(run->workers[i].generated);
    }
}

EXPORT void riata_survey(Run *run, u32 worker, Survey *survey) {
    Worker *it = &run->workers[worker];
    *survey = (Survey){
        .worker = it, .heap = run->heap.base, .rows = run->rows.base, .order = run->order.base,
        .state_bits = run->state_bits.base, .edges = it->edges.base, .tallies = it->tallies,
        .taken = it->hot.taken, .triggered = run->triggered, .row_bytes = run->row_bytes,
        .state_offset = sizeof(Row) + (run->reduced ? run->identity_words : 0) * sizeof(V),
        .numbered = run->distinct, .explored = run->explored, .ids = run->ids_taken + 1,
        .edge_words = it->edge_words, .merges = run->merges.base, .merge_count = run->merge_count,
        .dequeued = it->parent + it->unqueued,
    };
}
