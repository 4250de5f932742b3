/* Memory, all of it counted against the run's limit before it is touched. */
#include <stdlib.h>

#include "run.h"

enum { FIRST_STEP_BYTES = 1 << 14, STEP_BYTES = 1 << 18, FIRST_TABLE_BITS = 14, MOVED_AT_ONCE = 1 << 15 };

void *map_zeros(u64 bytes, bool huge) {
    void *base = map_space(bytes, huge);
    if (!base || commit_space(base, bytes)) return base;
    unmap_space(base, bytes);
    return NULL;
}

bool reserve(Region *region, u64 bytes, bool huge) {
    bytes = (bytes + STEP_BYTES - 1) / STEP_BYTES * STEP_BYTES;
    *region = (Region){map_space(bytes, huge), bytes, 0};
    return region->base;
}

void release(Region *region) {
    if (region->base) unmap_space(region->base, region->reserved);
    region->base = NULL;
}

/* Empty a region. */
void give_back(Run *run, Region *region) {
    if (region->charged) discard_space(region->base, region->charged);
    ADD(run->memory_used, -region->charged);
    region->charged = 0;
}

bool count_memory(Run *run, u64 bytes) { return ADD(run->memory_used, bytes) + bytes <= LOAD(run->memory_limit); }

static bool commit(Run *run, Region *region, u64 from, u64 bytes) {
    return from + bytes <= region->reserved && count_memory(run, bytes) && commit_space(region->base + from, bytes);
}

/* Make this part of a region ready for use. */
void charge(W *w, Region *region, u64 from, u64 bytes) {
    if (!commit(RUN, region, from, bytes)) halt(w, OUT_OF_MEMORY);
}

/* Make a region at least this long, if there is the memory. */
bool extend(Run *run, Region *region, u64 bytes) {
    u64 step = region->charged < STEP_BYTES ? FIRST_STEP_BYTES : STEP_BYTES;
    if (bytes <= region->charged) return true;
    bytes = (bytes + step - 1) / step * step;
    if (!commit(run, region, region->charged, bytes - region->charged)) return false;
    region->charged = bytes;
    return true;
}

void grow(W *w, Region *region, u64 bytes) {
    if (!extend(RUN, region, bytes)) halt(w, OUT_OF_MEMORY);
}

void *zeros(W *w, u64 bytes) {
    void *block = count_memory(RUN, bytes) ? calloc(1, bytes) : NULL;
    if (!block) halt(w, OUT_OF_MEMORY);
    return block;
}

bool table_open(Table *table, u32 bucket) {
    table->bucket = bucket;
    table->bits = FIRST_TABLE_BITS;
    table->slot = map_zeros(sizeof(u64) << table->bits, false);
    return table->slot;
}

void table_close(Table *table) {
    if (table->slot) unmap_space(table->slot, sizeof(u64) << table->bits);
}

static bool is_crowded(Table *table) { return LOAD(table->promised) > (13ull << table->bits) / 16; }

/* A slot's place is the top of its hash, so this reads and writes almost in sequence. */
void move_entries(Move *move) {
    u64 size = 1ull << move->from->bits;
    for (u64 start; (start = ADD(move->cursor, MOVED_AT_ONCE)) < size;)
        for (u64 i = start; i < start + MOVED_AT_ONCE && i < size; i++) {
            u64 entry = move->from->slot[i], place = entry >> (63 - move->from->bits) & -(u64)move->from->bucket;
            while (entry && (LOAD(move->to[place]) || !fill_slot(&move->to[place], &(u64){0}, entry, move->is_shared)))
                place = (place + 1) & (2 * size - 1);
        }
}

static enum Halt double_table(Run *run, Table *table) {
    u64 bytes = 2 * sizeof(u64) << table->bits;
    if (table->bits == 32) return OUT_OF_NUMBERS;
    if (LOAD(run->memory_used) + bytes > LOAD(run->memory_limit)) return OUT_OF_MEMORY;
    u64 *slot = map_zeros(bytes, true);
    if (!slot) return OUT_OF_MEMORY;
    move_together(run, &(Move){.from = table, .to = slot, .is_shared = run->worker_count > 1});
    table_close(table);
    table->slot = slot;
    table->bits++;
    ADD(run->memory_used, bytes / 2);
    return RUNNING;
}

/* Make sure that the caller can add this many entries. Any table may move meanwhile. */
void table_promise(W *w, Table *table, u32 entries) {
    ADD(table->promised, entries);
    while (is_crowded(table)) {
        if (!pause_others(w)) continue;
        enum Halt why = double_table(RUN, table);
        resume_others(w);
        if (why) halt(w, why);
    }
}
