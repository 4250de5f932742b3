/* Free the values that were made only on the way to something else.
 *
 * What stays is what a slot, a view, a constant or a recording stands for, and all that was made
 * before the search. Nothing moves: the gaps between those are given out again.
 */
#include "run.h"

enum { UNIT = 16, LEAST_GAP = 128, LARGEST_GAP = 1 << 20 };

INLINE u64 offset_of(V v) { return (u64)(v & ~7u) * 2; }
INLINE bool is_marked(const u64 *marks, V v) { return marks[v >> 9] >> (v >> 3 & 63) & 1; }

/* A value's number is kept in a node whose shape is the owner of the number. See packing.c. */
INLINE bool is_number(W *w, V v) { return TAG(v) == BIG && (TAG(NODE(v)->shape) == SMALL || TAG(NODE(v)->shape) == BOOLEAN); }

static void mark(W *w, u64 *marks, V v) {
    if (!v || TAG(v) == SMALL || TAG(v) == BOOLEAN || is_marked(marks, v)) return;
    const Node *node = NODE(v);
    marks[v >> 9] |= 1ull << (v >> 3 & 63);
    if (TAG(v) == FUNCTION) mark(w, marks, node->shape);
    bool has_parts = TAG(v) == FUNCTION || TAG(v) == SET || TAG(v) == SYMBOLIC || is_number(w, v)
        || node->shape == OUTLINES_SHAPE;
    for (u32 i = 0; has_parts && i < node->size; i++) mark(w, marks, node->item[i]);
}

static void mark_for_worker(W *w, u64 *marks, Worker *worker) {
    for (u64 i = 0; i < worker->memo.value_count; i++) mark(w, marks, ((V *)worker->memo.values.base)[i]);
    for (u32 place = 0; worker->focus.contents && place < RUN->slots.place_count; place++) {
        Collection *it = worker->focus.contents[place].collection;
        for (u32 i = 1; it && i <= it->selection_count; i++) mark(w, marks, it->selections[i]->criterion.tests);
        if (it) it->version++;
    }
}

static void mark_roots(W *w, u64 *marks) {
    Run *run = RUN;
    for (u64 i = 0; i < 1ull << run->values.bits; i++) {
        V v = (V)run->values.slot[i];
        if (v && (offset_of(v) < run->releases.kept || is_number(w, v))) mark(w, marks, v);
    }
    for (u64 i = 0; i < run->layout.constants; i++) mark(w, marks, run->constants[i]);
    for (const Type *type = run->slots.types; type < run->slots.types + run->slots.type_count; type++)
        mark(w, marks, type->shape), mark(w, marks, value_of_code(type, 0));
    mark(w, marks, run->group);
    for (u32 i = 0; i < run->worker_count; i++) mark_for_worker(w, marks, &run->workers[i]);
}

/* An entry is taken out and put back, so it can only move towards its own place. */
static void drop_entries(Table *table, const u64 *marks) {
    u64 mask = (1ull << table->bits) - 1, start = 0;
    while (table->slot[start]) start++;
    table->promised = 0;
    for (u64 i = (start + 1) & mask; i != start; i = (i + 1) & mask) {
        u64 entry = table->slot[i], place = entry >> (64 - table->bits);
        table->slot[i] = 0;
        if (!entry || !is_marked(marks, (V)entry)) continue;
        while (table->slot[place]) place = (place + 1) & mask;
        table->slot[place] = entry;
        table->promised++;
    }
}

static void add_gaps(W *w, u64 start, u64 end) {
    Releases *it = &RUN->releases;
    for (u64 bytes; end >= start + LEAST_GAP && extend(RUN, &it->gaps, (it->gap_count + 1) * sizeof(Gap)); start += bytes) {
        bytes = end - start < LARGEST_GAP ? end - start : LARGEST_GAP;
        memset(w->heap + start, 0, bytes);
        ((Gap *)it->gaps.base)[it->gap_count++] = (Gap){start, start + bytes};
        it->allowed -= (i64)bytes;
    }
}

static void find_gaps(W *w, const u64 *marks) {
    Releases *it = &RUN->releases;
    u64 free_from = it->kept;
    it->gap_count = it->next_gap = 0;
    it->allowed = (i64)(RUN->heap_used - it->kept + it->least);
    for (u64 i = it->kept / UNIT / 64; i <= RUN->heap_used / UNIT / 64; i++)
        for (u64 left = marks[i]; left; left &= left - 1) {
            u64 start = (64 * i + (u64)__builtin_ctzll(left)) * UNIT;
            if (start < it->kept) continue;
            add_gaps(w, free_from, start);
            free_from = start + node_bytes(((const Node *)(w->heap + start))->size);
        }
    add_gaps(w, free_from, RUN->heap_used);
}

void forget_results(Worker *worker) {
    memset(worker->operations, 0, sizeof(Operation) << OPERATION_BITS);
    memset(worker->results, 0, sizeof(Result) << RESULT_BITS);
    memset(worker->positions, 0, sizeof worker->positions);
    memset(worker->mixtures, 0, sizeof worker->mixtures);
    memset(worker->unclashing, 0, sizeof worker->unclashing);
    worker->last_outlined.value = 0;
}

/* Call this before the search makes any value. */
void begin_releases(Run *run) {
    u64 share = run->memory_limit / 32, least = share < run->layout.unreleased ? share : run->layout.unreleased;
    run->releases.kept = run->heap_used;
    run->releases.allowed = (i64)(run->releases.least = least);
}

/* No worker may be running. The next release comes once as much again is made as stays now. */
void release_values(Run *run) {
    W *w = &run->workers->hot;
    u64 bytes = run->heap_used / UNIT / 8 + sizeof(u64), *marks = map_zeros(bytes, false);
    run->releases.allowed = (i64)run->heap_used;
    if (!marks) return;
    mark_roots(w, marks);
    drop_entries(&run->values, marks);
    find_gaps(w, marks);
    unmap_space(marks, bytes);
    for (Worker *worker = run->workers; worker < run->workers + run->worker_count; worker++) {
        worker->heap_next = worker->heap_end = worker->value_credit = 0;
        worker->unpacked = NULL;
        forget_results(worker);
        forget_images(worker->images);
        forget_lanes(worker->lanes);
        memset(worker->steps, 0, sizeof(Result) << RESULT_BITS);
        if (worker->focus.values) memset(worker->focus.values, 0, MOST_PLACES * sizeof(V));
        for (u32 i = 0; worker->focus.contents && i < run->slots.place_count; i++)
            worker->focus.contents[i].named_in = worker->focus.contents[i].changed_in = 0;
    }
    if (run->host.forget_values) run->host.forget_values();
}
