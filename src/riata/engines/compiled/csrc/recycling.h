/* Keep memory flat in a run with one worker: forget every value that was made after a mark. */
#ifndef RECYCLING_H
#define RECYCLING_H

#include "run.h"

typedef struct {
    Region entries; /* Those of the table of values. */
    u64 count, used, next, end;
} HeapMark;

static inline void mark_heap(W *w, HeapMark *mark) {
    const Table *table = &RUN->values;
    need(w, &mark->entries, table->promised * sizeof(u64));
    mark->count = 0;
    for (u64 i = 0; i < 1ull << table->bits; i++)
        if (table->slot[i]) ((u64 *)mark->entries.base)[mark->count++] = table->slot[i];
    mark->used = RUN->heap_used;
    mark->next = WORKER->heap_next;
    mark->end = WORKER->heap_end;
}

static inline void rewind_heap(Run *run, const HeapMark *mark) {
    Worker *worker = run->workers;
    u64 from = mark->next; /* The chunk in use is the last, since there is one worker. */
    memset(run->heap.base + from, 0, run->heap_used - from); /* Nodes are padded with zeros. */
    run->memory_used -= run->heap_used - mark->used;
    run->heap_used = mark->used;
    worker->heap_next = from;
    worker->heap_end = mark->end;

    Table *table = &run->values;
    u64 mask = (1ull << table->bits) - 1;
    memset(table->slot, 0, sizeof(u64) << table->bits);
    for (u64 i = 0; i < mark->count; i++) {
        u64 entry = ((u64 *)mark->entries.base)[i], place = entry >> (64 - table->bits);
        while (table->slot[place]) place = (place + 1) & mask;
        table->slot[place] = entry;
    }
    table->promised = mark->count;
    worker->value_credit = 0;
    forget_results(worker);
}

#endif
