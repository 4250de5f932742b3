/* Set up and take down a run. */
#include <stdlib.h>

#include "run.h"

enum { MOST_MEMO_BYTES = 64 << 20 };

static u64 run_bytes(u32 workers) { return sizeof(Run) + workers * sizeof(Worker); }

/* A worker's regions that can be as large as the memory, and then those that need less. */
#define LARGE_REGIONS(worker) \
    &(worker)->batch, &(worker)->pool, &(worker)->claims, &(worker)->edges, &(worker)->transitions, &(worker)->pending
#define SMALL_REGIONS(worker) \
    &(worker)->stack, &(worker)->built, &(worker)->focus.code_space, &(worker)->focus.members, \
    &(worker)->focus.packed, &(worker)->focus.difference, &(worker)->focus.hashed, &(worker)->memo.values, \
    &(worker)->padded, &(worker)->columns, &(worker)->listed_columns, &(worker)->digits, \
    &(worker)->answers, &(worker)->parties, &(worker)->verdicts
#define EACH_REGION(region, ...) for (Region *all_[] = {__VA_ARGS__, NULL}, **region = all_; *region; region++)

EXPORT void riata_close(Run *run) {
    for (Worker *worker = run->workers; worker < run->workers + run->worker_count; worker++) {
        EACH_REGION(region, LARGE_REGIONS(worker), SMALL_REGIONS(worker), &worker->thread_stack, &worker->caches,
            &worker->memo.space)
            release(*region);
        close_focus(&worker->focus);
        close_images(worker->images);
        free(worker->tables);
        free(worker->memo.accounts);
        free(worker->lanes);
        free(worker->block);
    }
    EACH_REGION(region, &run->heap, &run->rows, &run->order, &run->origins, &run->state_bits, &run->merges, &run->releases.gaps)
        release(*region);
    close_slots(&run->slots);
    table_close(&run->values);
    table_close(&run->states);
    free(run->constants);
    free(run->triggered);
    unmap_space(run, run_bytes(run->worker_count));
}

static u64 at_most(u64 a, u64 b) { return a < b ? a : b; }

static bool open_worker(Run *run, Worker *worker) {
    u64 most = run->memory_limit, operations = sizeof(Operation) << OPERATION_BITS;
    u64 caches = operations + 2 * (sizeof(Result) << RESULT_BITS);
    worker->run = run;
    worker->hot.heap = run->heap.base;
    worker->hot.plain_tags = 1 << SMALL | 1 << BIG | 1 << STRING | 1 << BOOLEAN | 1 << MODEL;
    worker->memo.most = (u32)(at_most(most / 8 / run->worker_count, MOST_MEMO_BYTES) / sizeof(u32));
    worker->memo.is_outdated = true;
    EACH_REGION(region, LARGE_REGIONS(worker)) if (!reserve(*region, most, false)) return false;
    EACH_REGION(region, SMALL_REGIONS(worker)) if (!reserve(*region, at_most(most, 1 << 30), false)) return false;
    if (!reserve(&worker->memo.space, MOST_MEMO_BYTES, true) || !reserve(&worker->caches, caches, true)
        || !commit_space(worker->caches.base, caches))
        return false;
    worker->hot.top = worker->stack_end = (V *)worker->stack.base;
    worker->operations = (Operation *)worker->caches.base;
    worker->results = (Result *)(worker->caches.base + operations);
    worker->steps = worker->results + (1 << RESULT_BITS);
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
    if (it->tag == SET) is_mixed(w, NODE(it->value));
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
    run->level.most_memory = run->level.most_held = NO_KEY;
    run->stack_bytes = stack_bytes;
    run->last_key = NO_KEY;
    run->heap_used = 16; /* No node is at 0, so that no value is. */
    run->rows_used = 1 << 16; /* No row has the id 0. */
    for (run->row_shift = 2; memory / 3 * 2 >> run->row_shift >> 32;) run->row_shift++;
    run->lock = run->slots.lock = NEW_LOCK;
    run->row_lock = NEW_LOCK;
    run->changed = NEW_CONDITION;
    bool opened = reserve(&run->heap, at_most(memory, 1ull << 33), true) && reserve(&run->rows, memory, true)
               && reserve(&run->order, memory, false) && reserve(&run->state_bits, memory, false)
               && reserve(&run->merges, memory, false) && reserve(&run->origins, memory, false)
               && reserve(&run->slots.slots, at_most(memory, 1 << 30), false)
               && reserve(&run->slots.bits, at_most(memory, 1 << 30), false)
               && reserve(&run->releases.gaps, at_most(memory, 1 << 30), false)
               && table_open(&run->values, 1) && table_open(&run->states, STATE_BUCKET);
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
    run->reduced = layout->has_view || layout->orbits;
    run->stored_are_inside = true;
    for (u64 i = layout->first[CONSTRAINT]; i < layout->first[CONSTRAINT + 1]; i++) {
        run->stored_are_inside &= !(layout->after[i] & EVERY_STEP);
        for (u32 k = 0; k < layout->variables; k++)
            run->constraints_read_hidden |= !layout->columns[k] && layout->after[i] & variable_mask(k);
    }
    if (layout->orbits) list_movable(run);
    run->constants = calloc(layout->constants + 1, sizeof(V));
    run->triggered = calloc(layout->first[GROUPS] + 1, 1);
    for (Worker *worker = run->workers; worker < run->workers + run->worker_count; worker++) {
        u64 vector = layout->slots + 1, margin = 16; /* Workers must share no cache line. */
        u64 size = 2 * margin + 4 * vector + layout->constants + 2 * layout->sites;
        size += layout->branches + layout->actions * sizeof(Tally) / sizeof(V);
        if (!(worker->tables = calloc(size, sizeof(V)))) return false;
        if (!(worker->memo.accounts = calloc(layout->first[GROUPS] + margin, sizeof(Account)))) return false;
        worker->tallies = (Tally *)(worker->tables + margin);
        worker->state = (V *)(worker->tallies + layout->actions) + 1;
        worker->next = worker->state + vector;
        worker->subject_values = worker->next + vector;
        worker->blank = worker->subject_values + vector;
        worker->hot.constants = worker->blank + layout->slots;
        worker->credit = (i32 *)worker->hot.constants + layout->constants;
        worker->hot.taken = (u32 *)worker->credit + layout->sites;
        worker->warned = (char *)(worker->hot.taken + layout->branches);
    }
    return run->constants && run->triggered;
}

/* These three may be called while a search is running. */
EXPORT void riata_use(Run *run, Formula *const *formulas) { STORE(run->formulas, formulas); }

EXPORT void riata_end_after(Run *run, u32 parent) { limit_keys(run, KEY(parent, ~0u)); }

EXPORT void riata_stop(Run *run) { set_halt(run, ASKED); }
