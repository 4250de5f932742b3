/* Keep memory flat: between two behaviours, forget every value but those that must last.
 *
 * Those are the words in generated code, the constants and the initial states. All that is older
 * than the newest of them is kept too, so that nothing has to move.
 */
#include "walk.h"

static u64 constants_known(const Run *run) {
    u64 known = 0;
    for (u64 i = 0; i < run->layout.constants; i++) known += run->constants[i] != 0;
    return known;
}

bool has_new_constants(Walk *walk) {
    return walk->kept_constants < walk->run->layout.constants && constants_known(walk->run) > walk->kept_constants;
}

void keep_heap(W *w, Walk *walk) {
    const Table *table = &RUN->values;
    need(w, &walk->kept, table->promised * sizeof(u64));
    walk->kept_count = 0;
    for (u64 i = 0; i < 1ull << table->bits; i++)
        if (table->slot[i]) ((u64 *)walk->kept.base)[walk->kept_count++] = table->slot[i];
    walk->kept_heap = RUN->heap_used;
    walk->kept_next = WORKER->heap_next;
    walk->kept_end = WORKER->heap_end;
    walk->kept_constants = constants_known(RUN);
}

void recycle_heap(Walk *walk) {
    Run *run = walk->run;
    Worker *worker = run->workers;
    u64 from = walk->kept_next; /* The chunk in use is the last, since there is one worker. */
    memset(run->heap.base + from, 0, run->heap_used - from); /* Nodes are padded with zeros. */
    if (walk->digests.charged > from / 2) memset(walk->digests.base + from / 2, 0, walk->digests.charged - from / 2);
    run->memory_used -= run->heap_used - walk->kept_heap;
    run->heap_used = walk->kept_heap;
    worker->heap_next = from;
    worker->heap_end = walk->kept_end;

    Table *table = &run->values;
    u64 mask = (1ull << table->bits) - 1;
    memset(table->slot, 0, sizeof(u64) << table->bits);
    for (u64 i = 0; i < walk->kept_count; i++) {
        u64 entry = ((u64 *)walk->kept.base)[i], place = entry >> (64 - table->bits);
        while (table->slot[place]) place = (place + 1) & mask;
        table->slot[place] = entry;
    }
    table->promised = walk->kept_count;
    worker->value_credit = 0;

    if (walk->recent_count) memset(walk->recent, 0, RECENT_BYTES);
    memset(worker->operations, 0, sizeof(Operation) << OPERATION_BITS);
    memset(worker->results, 0, sizeof(Result) << RESULT_BITS);
    memset(worker->positions, 0, sizeof worker->positions);
    memset(worker->mixtures, 0, sizeof worker->mixtures);
}
