/* The states that a search no longer holds in its table. These files are one unit, which is
 * added to the runtime only when it is needed.
 *
 * The log has every state, compressed, by its number. The index has, for each, a hash and where it
 * is in the log, in sorted runs. Both are files, which are in memory until they are moved to disk.
 *
 * The search explores a slice as if the archive were empty. Then the new states are sorted by hash
 * and looked up in one pass over the index. A hash that matches proves nothing: the state is read
 * from the log and compared. (Stern and Dill, 1998, call this delayed duplicate detection.)
 *
 * During a slice the run numbers its states from 0: first those to explore, then the new ones.
 */
#ifndef ARCHIVE_H
#define ARCHIVE_H

#include "run.h"

typedef unsigned char u8;

enum {
    SHARD_BITS = 6, SHARDS = 1 << SHARD_BITS,
    FILES = 1 + 2 * SHARDS,
    MOST_RUNS = 64,
    BLOCK_UNIT = 256, /* A location is an offset in the log, in these. */
    PIECE_STATES = 1024,
};

typedef struct {
    char **pages;
    u64 page_count, size;
    int descriptor; /* Or -1, while it is in memory. */
} File;

/* The part of the index for some of the hashes. An entry is 32 more bits of one, above a location.
 * The halves are in files of their own, since a pass over the index needs few of the locations. */
typedef struct {
    File hashes, locations;
    u32 run_count;
    u64 run_end[MOST_RUNS];
} Shard;

/* States with consecutive numbers, in the log. */
typedef struct {
    u64 first, at;
    u32 bytes, count, words;
} Piece;

/* A worker's own. `fit` may move them. */
typedef struct {
    Region bytes, words, sorted, matches, out, facts, nodes, masks, slots, cache;
    u64 match_count, out_size;
} Scratch;

/* storage/native.py mirrors this. */
typedef struct {
    u64 bytes, error, first_new, numbered, explored, room, spare, rows, row_bytes, merged;
} ArchiveSurvey;

typedef void Job(W *w, u64 index);

struct Archive {
    File log;
    Shard shards[SHARDS];
    Region pieces;
    u64 piece_count;
    u32 longest_state, longest_block;

    /* Of the states that are in the log and in the run's table, but not yet in the index. */
    Region hashes, locations;
    u64 pending;
    Region entries, repeated;
    u64 shard_start[SHARDS + 1];
    Region filter; /* A Bloom filter, which spares most looks at an index on disk. */
    u64 filter_words; /* For each shard. */

    u64 first_new;  /* The run's number for the first state that is not yet in the log. */
    bool is_hashed; /* Whether those have their hashes, after the pending ones. */
    bool is_imported;

    Job *job;
    void *argument;
    u64 job_count, job_cursor;
    u32 has_failed;
    int error; /* As in errno. */
    Lock lock;
    void *read_space;
    Scratch scratch[];
};

#define ARCHIVE (RUN->slices.archive)
#define SCRATCH (&ARCHIVE->scratch[WORKER - RUN->workers])

INLINE u64 least_of(u64 a, u64 b) { return a < b ? a : b; }
INLINE u64 pieces_of(u64 count, u64 size) { return (count + size - 1) / size; }
INLINE u32 id_at(Run *run, u64 number) { return ((u32 *)run->order.base)[number]; }
INLINE bool merges_states(Run *run) { return run->reduced && !run->unmerged; }
INLINE bool has_view_piece(Run *run) { return run->layout.first[VIEW + 1] > run->layout.first[VIEW]; }

/* Seven bits to a byte, the lowest first. */
INLINE u8 *put_number(u8 *out, u64 number) {
    for (; number > 127; number >>= 7) *out++ = (u8)(number | 128);
    *out = (u8)number;
    return out + 1;
}
INLINE u64 get_number(const u8 **in) {
    u64 number = *(*in)++;
    if (LIKELY(number < 128)) return number;
    number &= 127;
    for (u32 shift = 7; shift < 64; shift += 7) {
        u8 byte = *(*in)++;
        number |= (u64)(byte & 127) << shift;
        if (byte < 128) break;
    }
    return number;
}
INLINE u64 zigzag(i64 number) { return (u64)number << 1 ^ (u64)(number >> 63); }
INLINE i64 unzigzag(u64 number) { return (i64)(number >> 1) ^ -(i64)(number & 1); }

/* Of the runtime */
u64 next_growth(Table *table);
u64 held_bytes(Run *run);
EXPORT u64 riata_key(Run *run, u64 number);

/* jobs.c */
void refit(W *w, Region *region, u64 bytes);
INLINE void *fit(W *w, Region *region, u64 bytes) {
    if (!LIKELY(bytes <= region->charged)) refit(w, region, bytes);
    return region->base;
}
void drop_region(Run *run, Region *region);
void drop_scratch(Run *run);
void run_jobs(W *w, Job *job, void *argument, u64 count, u64 states);
bool guarded(Run *run, void (*work)(W *, void *), void *argument);

/* files.c. Those with a Run return an errno, and those with a W fail. */
int try_read(File *file, u64 at, void *to, u64 bytes);
int try_write(Run *run, File *file, u64 at, const void *from, u64 bytes);
void check_file(W *w, int error);
INLINE void read_at(W *w, File *file, u64 at, void *to, u64 bytes) { check_file(w, try_read(file, at, to, bytes)); }
INLINE void write_at(W *w, File *file, u64 at, const void *from, u64 bytes) { check_file(w, try_write(RUN, file, at, from, bytes)); }
int shorten(Run *run, File *file, u64 size);
void move_to_disk(W *w, File *file, int descriptor);
void free_pages(Run *run, File *file, u64 kept);

/* log.c */
typedef struct {
    const u8 *start, *at;
    u32 *state, *spare, *delta;
    u64 parent;
    u32 ordinal;
    V view;
    u8 tag; /* Of its hash, if the run has a view or a symmetry. */
} Record;
void begin_records(W *w, Record *record, const u8 *bytes);
bool next_in_block(Run *run, Record *record);
void append_to_log(W *w, u64 from, u64 to, u64 number);

/* index.c */
INLINE u32 shard_of(u64 hash) { return (u32)(hash >> (64 - SHARD_BITS)); }
INLINE u64 entry_of(u64 hash, u32 rest) { return hash << SHARD_BITS >> 32 << 32 | rest; }
u64 *sort_entries(u64 *entries, u64 *spare, u64 count);
void divide_into_shards(W *w, const u64 *hashes, const u32 *locations, u64 count);
void find_in_shard(W *w, u32 shard, u64 *entries, u64 count);
void index_pending(W *w);
void shorten_shard(W *w, Shard *shard, u64 entries);
void make_filter(W *w, u64 bytes);

/* repeats.c */
void hash_states(W *w, u64 from, u64 to);
bool is_in_archive(W *w, const Successor *it);

/* slices.c */
void size_front(W *w, u64 count);

#endif
