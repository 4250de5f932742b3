/* What the host does with an archive between slices. */
#include <stdlib.h>

enum {
    FIRST_ROW = 1 << 16, LEAST_TABLE_BITS = 14,
    FILED_AT_ONCE = 1 << 18,
    LEAST_SHARE = 32, /* With less than this part of the memory for a slice, a search would crawl. */
};

static File *file_at(Archive *archive, u32 index) {
    return !index ? &archive->log : index % 2 ? &archive->shards[index / 2].hashes : &archive->shards[index / 2 - 1].locations;
}

EXPORT bool riata_open_archive(Run *run) {
    Archive *archive = run->slices.archive = calloc(1, sizeof(Archive) + run->worker_count * sizeof(Scratch));
    if (!archive) return false;
    archive->lock = NEW_LOCK;
    for (u32 i = 0; i < FILES; i++) file_at(archive, i)->descriptor = -1;
    return true;
}

EXPORT void riata_close_archive(Run *run) {
    Archive *archive = run->slices.archive;
    for (u32 i = 0; i < FILES; i++) {
        free_pages(run, file_at(archive, i), 0);
        free(file_at(archive, i)->pages);
    }
    drop_scratch(run);
    Region *regions[] = {&archive->pieces, &archive->hashes, &archive->locations, &archive->filter};
    for (u32 i = 0; i < sizeof regions / sizeof *regions; i++) drop_region(run, regions[i]);
    free(archive->read_space);
    free(archive);
    run->slices.archive = NULL;
}

static u64 beyond(u64 limit, u64 used) { return limit > used ? limit - used : 0; }

/* What the run may still take, and what a slice may. */
static u64 spare_memory(Run *run) { return beyond(run->level.most_memory, LOAD(run->memory_used) + next_growth(&run->values)); }
static u64 room_for_slice(Run *run) { return least_of(spare_memory(run), beyond(run->level.most_held, held_bytes(run))); }

EXPORT void riata_survey_archive(Run *run, ArchiveSurvey *survey) {
    Archive *archive = run->slices.archive;
    *survey = (ArchiveSurvey){
        .error = (u64)archive->error, .first_new = archive->first_new, .numbered = run->distinct, .explored = run->explored,
        .room = room_for_slice(run), .spare = spare_memory(run), .rows = run->rows_used, .merged = run->merged,
        .row_bytes = run->rows_used / (run->states.promised + 4096),
    };
    for (u32 i = 0; i < FILES; i++) survey->bytes += LOAD(file_at(archive, i)->size);
}

static void move_files(W *w, void *descriptors) {
    for (u32 i = 0; i < FILES; i++) move_to_disk(w, file_at(ARCHIVE, i), ((int *)descriptors)[i]);
}

/* It takes FILES empty ones. */
EXPORT bool riata_move_to_disk(Run *run, int *descriptors) { return guarded(run, move_files, descriptors); }

static void add_filter(W *w, void *bytes) { make_filter(w, *(u64 *)bytes); }

EXPORT bool riata_make_filter(Run *run, u64 bytes) { return guarded(run, add_filter, &bytes); }

EXPORT void riata_look_up_at_once(Run *run, bool at_once) { run->slices.is_archived = at_once ? is_in_archive : NULL; }

/* It is left empty. */
static void shrink_table(Run *run, u32 bits) {
    Table *table = &run->states;
    u64 bytes = sizeof(u64) << table->bits, *slot = bits < table->bits ? map_zeros(sizeof(u64) << bits, true) : NULL;
    if (!slot) return (void)memset(table->slot, 0, bytes);
    table_close(table);
    ADD(run->memory_used, (sizeof(u64) << bits) - bytes);
    table->slot = slot;
    table->bits = bits;
}

typedef struct {
    u64 to, number;
    bool is_indexed;
} Filing;

static void file_states(W *w, void *argument) {
    Archive *archive = ARCHIVE;
    Filing it = *(Filing *)argument;
    for (u64 count; (count = it.to - archive->first_new); archive->first_new += count, it.number += count) {
        if (!archive->is_hashed) {
            if (archive->pending * sizeof(u64) > RUN->memory_limit / 64) index_pending(w);
            count = least_of(count, least_of(FILED_AT_ONCE, RUN->memory_limit / 1024));
            hash_states(w, archive->first_new, archive->first_new + count);
        }
        append_to_log(w, archive->first_new, archive->first_new + count, it.number);
        if (it.is_indexed) archive->pending += count;
    }
    archive->is_hashed = false;
}

/* Make the most room for archiving all that the run holds. Nothing can be found in it afterwards. */
EXPORT void riata_drop_table(Run *run) {
    shrink_table(run, LEAST_TABLE_BITS);
    for (u32 i = 0; i < run->worker_count; i++) give_back(run, &run->workers[i].claims);
}

/* Archive the run's new states up to `to`, with numbers from `number` on. */
EXPORT bool riata_file_states(Run *run, u64 to, u64 number, bool is_indexed) {
    return guarded(run, file_states, &(Filing){to, number, is_indexed});
}

/* Forget the states that the run holds. */
static void empty_run(W *w) {
    Run *run = RUN;
    Archive *archive = ARCHIVE;
    discard_space(run->rows.base, run->rows_used);
    ADD(run->memory_used, FIRST_ROW - run->rows_used);
    STORE(run->rows_used, FIRST_ROW);
    STORE(run->states.promised, 0);
    give_back(run, &run->order);
    give_back(run, &run->origins);
    for (Worker *worker = run->workers; worker < run->workers + run->worker_count; worker++) {
        worker->row_next = worker->row_end = worker->state_credit = 0;
        give_back(run, &worker->claims);
        forget_rows(worker);
    }
    index_pending(w);
    drop_scratch(run);
    drop_region(run, &archive->hashes);
    drop_region(run, &archive->locations);
    u32 bits = run->states.bits;
    while (bits > LEAST_TABLE_BITS && sizeof(u64) << bits > (room_for_slice(run) + held_bytes(run)) / 3) bits--;
    shrink_table(run, bits);
    if (spare_memory(run) < run->memory_limit / 8 && archive->filter_words) make_filter(w, 0);
}

/* Recent states stay in the table while there is room, since they are the ones most often met again. */
static void begin_slice(W *w, void *must_empty) {
    Run *run = RUN;
    Archive *archive = ARCHIVE;
    u64 held = run->rows_used + run->states.promised * 4 * sizeof(u64);
    run->slices.promised = run->states.promised;
    if (*(bool *)must_empty || is_full(run) || room_for_slice(run) < 2 * held) empty_run(w);
    else for (u64 number = run->first_origin; number < run->distinct; number++) row_of(run, id_at(run, number))->parent = 0;
    run->slices.promised = run->states.promised;
    run->first_origin = run->explored = run->distinct = archive->first_new = 0;
    for (u32 i = 0; i < run->worker_count; i++) STORE(run->workers[i].found, 0);
    STORE(run->cursor, 0);
    STORE(run->level.end, 0);
    archive->is_imported = false;
    run->merged = false;
}

/* Number the run's states from 0 again. All of them must be in the archive, or of no more use. */
EXPORT bool riata_begin_slice(Run *run, u64 base, u64 depth, bool must_empty) {
    run->slices.is_apart = true;
    run->level.base = base;
    STORE(run->depth, depth);
    return guarded(run, begin_slice, &must_empty);
}

/* Whether what is not states has left too little memory to go on. */
EXPORT bool riata_is_starved(Run *run) { return spare_memory(run) < run->memory_limit / LEAST_SHARE; }

/* The slice will explore this many states. */
void size_front(W *w, u64 count) {
    Run *run = RUN;
    need(w, &run->order, count * sizeof(u32));
    STORE(run->workers->found, count);
    STORE(run->level.end, count);
    run->first_origin = run->distinct = ARCHIVE->first_new = count;
}

static void forget_index(W *w, void *unused) {
    (void)unused;
    Archive *archive = ARCHIVE;
    archive->pending = 0;
    for (Shard *it = archive->shards; it < archive->shards + SHARDS; it++) {
        it->run_count = 0;
        shorten_shard(w, it, 0);
    }
    make_filter(w, archive->filter_words * SHARDS * sizeof(u64));
    RUN->unmerged = true;
}

/* From now on merge no states, and count none as seen. The run has to be emptied next. */
EXPORT bool riata_stop_merging(Run *run) { return guarded(run, forget_index, NULL); }

/* Take up a search whose states the run has been given. */
EXPORT void riata_resume(Run *run, u64 explored, u64 depth, u64 initial, bool merged) {
    STORE(run->cursor, run->explored = explored);
    STORE(run->depth, depth);
    STORE(run->initial, initial);
    run->merged = merged;
}

/* The ordinal and the action of each of the run's states from this one on. */
EXPORT const Origin *riata_origins(Run *run, u64 number) { return (Origin *)run->origins.base + (number - run->first_origin); }

typedef struct {
    const u32 *edges, *state_bits;
    u64 edge_words, width, state_words;
} Restoring;

static void restore_graph(W *w, void *argument) {
    const Restoring *it = argument;
    need(w, &RUN->state_bits, it->state_words * sizeof(u32));
    need(w, &WORKER->edges, it->edge_words * sizeof(u32));
    u32 *edges = (u32 *)WORKER->edges.base;
    memcpy(RUN->state_bits.base, it->state_bits, it->state_words * sizeof(u32));
    memcpy(edges, it->edges, it->edge_words * sizeof(u32));
    WORKER->edge_words = it->edge_words;
    for (u64 i = 1; i < it->edge_words; i += it->width) edges[i] = id_at(RUN, edges[i]);
}

/* An edge has `width` words, and its target is a number. */
EXPORT bool riata_restore_graph(Run *run, const u32 *edges, u64 edge_words, u64 width, const u32 *state_bits, u64 state_words) {
    return guarded(run, restore_graph, &(Restoring){edges, state_bits, edge_words, width, state_words});
}
