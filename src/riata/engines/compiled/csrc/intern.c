/* Hash-consing: the one node for each value, shared by all workers. releasing.c frees some. */
#include "run.h"

enum { HEAP_CHUNK = 1 << 16, CREDIT = 256, MOST_GAPS_TRIED = 8 };
static const u64 HEAP_LIMIT = 1ull << 33; /* As far as a word can point. */

void grow_stack(W *w, u64 words) {
    Region *stack = &WORKER->stack;
    need(w, stack, (u64)((char *)w->top - stack->base) + words * sizeof(V));
    WORKER->stack_end = (V *)(stack->base + stack->charged);
}

static Gap find_room(W *w, u64 bytes) {
    Releases *releases = &RUN->releases;
    for (u64 tries = 0, i; tries < MOST_GAPS_TRIED && releases->gap_count && (i = ADD(releases->next_gap, 1)) < releases->gap_count; tries++) {
        Gap gap = ((Gap *)releases->gaps.base)[i];
        if (gap.end - gap.start >= bytes) return gap;
    }
    u64 chunk = bytes > HEAP_CHUNK ? bytes : HEAP_CHUNK, start = ADD(RUN->heap_used, chunk);
    if (start + chunk > HEAP_LIMIT) halt(w, OUT_OF_NUMBERS);
    charge(w, &RUN->heap, start, chunk);
    return (Gap){start, start + chunk};
}

static u64 allocate(W *w, u64 bytes) {
    Worker *worker = WORKER;
    if (worker->heap_end - worker->heap_next < bytes) {
        Gap room = find_room(w, bytes);
        ADD(RUN->releases.allowed, -(i64)(room.end - room.start));
        worker->heap_next = room.start;
        worker->heap_end = room.end;
    }
    worker->heap_next += bytes;
    return worker->heap_next - bytes;
}

INLINE bool is_node(W *w, V v, V shape, u32 size, const V *items) {
    const Node *node = NODE(v);
    return node->shape == shape && node->size == size && same_words(node->item, items, size);
}

static __attribute__((noinline)) V add(W *w, enum Tag tag, V shape, u32 size, const V *items, u32 hash) {
    if (size > MAX_SET_SIZE) rt_fail(w);
    if (tag == FUNCTION || tag == SET)
        for (u32 i = 0; i < size; i++)
            if (TAG(items[i]) == SYMBOLIC) check_comparable(w, items[i]);
    Table *table = &RUN->values;
    if (!WORKER->value_credit) {
        poll(w);
        table_promise(w, table, CREDIT);
        WORKER->value_credit = CREDIT;
    }
    u64 bytes = node_bytes(size), offset = allocate(w, bytes);
    Node *node = (Node *)(w->heap + offset);
    node->size = size;
    node->shape = shape;
    for (u32 i = 0; i < size; i++) node->item[i] = items[i];
    if (tag == MODEL && model_type(node))
        for (u32 i = 0; i < RUN->worker_count; i++)
            __atomic_fetch_and(&RUN->workers[i].hot.plain_tags, ~(1u << MODEL), __ATOMIC_RELAXED);
    V value = (V)(offset / 2) | tag;
    u64 mask = (1ull << table->bits) - 1;
    for (u64 i = hash >> (32 - table->bits);; i = (i + 1) & mask) {
        u64 entry = LOAD(table->slot[i]);
        if (!entry && SWAP_IF(table->slot[i], entry, (u64)hash << 32 | value)) {
            WORKER->value_credit--;
            return value;
        }
        if (entry >> 32 == hash && is_node(w, (V)entry, shape, size, items)) {
            memset(node, 0, bytes); /* Another worker was quicker. */
            WORKER->heap_next -= bytes;
            return (V)entry;
        }
    }
}

V intern(W *w, enum Tag tag, V shape, u32 size, const V *items) {
    u32 hash = hash_words(shape | (u64)size << 32, size, items);
    Table *table = &RUN->values;
    u64 mask = (1ull << table->bits) - 1;
    for (u64 i = hash >> (32 - table->bits);; i = (i + 1) & mask) {
        u64 entry = LOAD(table->slot[i]);
        if (entry >> 32 == hash && entry && is_node(w, (V)entry, shape, size, items)) return (V)entry;
        if (!entry) return add(w, tag, shape, size, items, hash);
    }
}
