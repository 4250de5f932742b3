/* From hashes to locations in the log.
 *
 * A shard's file is a stack of sorted runs, each less than half as long as the one below it. Many
 * hashes are found by reading a run from end to end, and a few by guessing where they are.
 */
#include "archive.h"

enum {
    RADIX_BITS = 11, FEW = 48,
    WIDE_WINDOW = 1 << 14, NARROW_WINDOW = 512, /* In entries. */
    SPARSE = 2048, /* With more entries than this for each hash, a run is not read whole. */
};

INLINE u64 high_of(u64 entry) { return entry >> 32; }

/* By their upper halves. The result is in one of the two. */
u64 *sort_entries(u64 *entries, u64 *spare, u64 count) {
    for (u64 i = 1, j; count <= FEW && i < count; i++) {
        u64 entry = entries[i];
        for (j = i; j && entries[j - 1] > entry; j--) entries[j] = entries[j - 1];
        entries[j] = entry;
    }
    u32 bits = count >> RADIX_BITS ? RADIX_BITS : 8, mask = (1u << bits) - 1;
    for (u32 shift = 32; count > FEW && shift < 64; shift += bits) {
        u32 start[1 << RADIX_BITS];
        memset(start, 0, sizeof(u32) << bits);
        for (u64 i = 0; i < count; i++) start[entries[i] >> shift & mask]++;
        for (u32 digit = 0, sum = 0; digit <= mask; digit++) sum += start[digit], start[digit] = sum - start[digit];
        for (u64 i = 0; i < count; i++) spare[start[entries[i] >> shift & mask]++] = entries[i];
        u64 *sorted = spare;
        spare = entries, entries = sorted;
    }
    return entries;
}

/* Fill `entries` and `shard_start`. Without locations, an entry has the index of its hash. */
void divide_into_shards(W *w, const u64 *hashes, const u32 *locations, u64 count) {
    u64 *entries = fit(w, &ARCHIVE->entries, count * sizeof(u64)), *start = ARCHIVE->shard_start, next[SHARDS] = {0};
    for (u64 i = 0; i < count; i++) next[shard_of(hashes[i])]++;
    for (u32 i = 0; i < SHARDS; i++) start[i + 1] = start[i] + next[i], next[i] = start[i];
    for (u64 i = 0; i < count; i++) entries[next[shard_of(hashes[i])]++] = entry_of(hashes[i], locations ? locations[i] : (u32)i);
}

/* The filter. An entry has three bits in one word, and the words are in the order of the hashes. */

INLINE u64 *filter_word(Archive *archive, u32 shard, u64 entry) {
    return (u64 *)archive->filter.base + shard * archive->filter_words + (high_of(entry) * archive->filter_words >> 32);
}

INLINE u64 filter_bits(u64 entry) {
    u64 hash = high_of(entry) * 0x9e3779b97f4a7c15;
    return 1ull << (hash >> 58) | 1ull << (hash >> 52 & 63) | 1ull << (hash >> 46 & 63);
}

static void add_to_filter(Archive *archive, u32 shard, const u64 *entries, u64 count) {
    for (u64 i = 0; archive->filter_words && i < count; i++) *filter_word(archive, shard, entries[i]) |= filter_bits(entries[i]);
}

static void filter_shard(W *w, u64 shard) {
    File *file = &ARCHIVE->shards[shard].file;
    u64 *window = fit(w, &SCRATCH->bytes, WIDE_WINDOW * sizeof(u64));
    for (u64 at = 0, bytes; (bytes = least_of(file->size - at, WIDE_WINDOW * sizeof(u64))); at += bytes) {
        read_at(w, file, at, window, bytes);
        add_to_filter(ARCHIVE, (u32)shard, window, bytes / sizeof(u64));
    }
}

/* In place of any that there was. */
void make_filter(W *w, u64 bytes) {
    Archive *archive = ARCHIVE;
    drop_region(RUN, &archive->filter);
    archive->filter_words = 0;
    fit(w, &archive->filter, bytes);
    archive->filter_words = least_of(bytes / sizeof(u64) / SHARDS, 1 << 26);
    if (archive->filter_words) run_jobs(w, filter_shard, NULL, SHARDS, archive->shards->file.size);
}

/* Looking up */

/* The entries of a run from `from` to `to`. Those before `at` are less than the hash at hand. */
typedef struct {
    File *file;
    u64 *entries, from, at, to, end;
} View;

static void look(W *w, View *view, u64 from, u64 count) {
    view->from = view->at = from;
    view->to = least_of(from + count, view->end);
    read_at(w, view->file, from * sizeof(u64), view->entries, (view->to - from) * sizeof(u64));
}

/* Hashes are evenly spread, so this comes within a window of one in two or three reads. */
static void look_near(W *w, View *view, u64 hash) {
    u64 low = view->to, high = view->end, high_hash = 1ull << 32;
    u64 low_hash = view->to > view->from ? high_of(view->entries[view->to - view->from - 1]) : 0;
    for (;; high = view->from, high_hash = high_of(view->entries[0]) + 1) {
        u64 guess = low + (u64)((double)(hash - low_hash) / (double)(high_hash - low_hash) * (double)(high - low));
        look(w, view, guess > low + NARROW_WINDOW / 2 ? guess - NARROW_WINDOW / 2 : low, NARROW_WINDOW);
        if (view->from == low || high_of(view->entries[0]) < hash) return;
    }
}

static void find_in_run(W *w, View view, const u64 *wanted, u64 count) {
    Scratch *scratch = SCRATCH;
    bool is_sparse = (view.end - view.from) / count > SPARSE / (count == 1 ? 4 : 1);
    for (const u64 *it = wanted; it < wanted + count; it++) {
        u64 hash = high_of(*it), least = hash << 32;
        while (view.to == view.from || view.entries[view.to - view.from - 1] < least) {
            if (view.to == view.end) return;
            if (is_sparse) look_near(w, &view, hash);
            else look(w, &view, view.to, WIDE_WINDOW);
        }
        const u64 *entry = view.entries + (view.at - view.from), *last = view.entries + (view.to - view.from - 1);
        while (last - entry > 16 && entry[16] < least) entry += 16;
        while (*entry < least) entry++;
        view.at = view.from + (u64)(entry - view.entries);
        for (u64 at = view.at, found = *entry; high_of(found) == hash;) {
            u64 *matches = fit(w, &scratch->matches, (scratch->match_count + 1) * sizeof(u64));
            matches[scratch->match_count++] = found << 32 | (u32)*it;
            if (++at == view.end) break;
            if (at < view.to) found = view.entries[at - view.from];
            else read_at(w, view.file, at * sizeof(u64), &found, sizeof found);
        }
    }
}

/* Add to the worker's matches each location for these entries, above the entry's lower half. */
void find_in_shard(W *w, u32 number, u64 *entries, u64 count) {
    Archive *archive = ARCHIVE;
    Shard *shard = &archive->shards[number];
    u64 kept = archive->filter_words ? 0 : count;
    for (u64 i = 0; archive->filter_words && i < count; i++) {
        u64 entry = entries[i], bits = filter_bits(entry);
        entries[kept] = entry;
        kept += (*filter_word(archive, number, entry) & bits) == bits;
    }
    if (!kept || !shard->run_count) return;
    const u64 *wanted = sort_entries(entries, fit(w, &SCRATCH->sorted, kept * sizeof(u64)), kept);
    u64 *window = fit(w, &SCRATCH->bytes, WIDE_WINDOW * sizeof(u64));
    for (u32 i = 0; i < shard->run_count; i++) {
        u64 first = i ? shard->run_end[i - 1] : 0;
        find_in_run(w, (View){&shard->file, window, first, first, first, shard->run_end[i]}, wanted, kept);
    }
}

/* Adding */

/* Entries that are read from the last to the first. */
typedef struct {
    u64 *window, first, unread, held;
} Backwards;

INLINE void refill(W *w, File *file, Backwards *it) {
    if (it->held) return;
    it->unread -= it->held = least_of(it->unread, WIDE_WINDOW);
    read_at(w, file, (it->first + it->unread) * sizeof(u64), it->window, it->held * sizeof(u64));
}

/* The upper run is copied out of the way. Merging from the end then never overtakes the lower. */
static void merge_runs(W *w, File *file, u64 first, u64 middle, u64 end) {
    u64 *out = fit(w, &SCRATCH->bytes, 3 * WIDE_WINDOW * sizeof(u64)), at = end;
    for (u64 done = 0, count; (count = least_of(end - middle - done, WIDE_WINDOW)); done += count) {
        read_at(w, file, (middle + done) * sizeof(u64), out, count * sizeof(u64));
        write_at(w, file, (end + done) * sizeof(u64), out, count * sizeof(u64));
    }
    Backwards a = {out + WIDE_WINDOW, first, middle - first, 0}, b = {out + 2 * WIDE_WINDOW, end, end - middle, 0};
    while (refill(w, file, &a), refill(w, file, &b), b.held) {
        u64 free = WIDE_WINDOW;
        if (!a.held)
            while (b.held) out[--free] = b.window[--b.held];
        while (free && a.held && b.held) {
            u64 x = a.window[a.held - 1], y = b.window[b.held - 1];
            out[--free] = x > y ? x : y;
            a.held -= x > y;
            b.held -= x <= y;
        }
        at -= WIDE_WINDOW - free;
        write_at(w, file, at * sizeof(u64), out + free, (WIDE_WINDOW - free) * sizeof(u64));
    }
    check_file(w, shorten(RUN, file, end * sizeof(u64)));
}

static void add_run(W *w, u64 number) {
    Archive *archive = ARCHIVE;
    Shard *shard = &archive->shards[number];
    u64 count = archive->shard_start[number + 1] - archive->shard_start[number];
    if (!count) return;
    u64 *unsorted = (u64 *)archive->entries.base + archive->shard_start[number];
    const u64 *entries = sort_entries(unsorted, fit(w, &SCRATCH->sorted, count * sizeof(u64)), count);
    add_to_filter(archive, (u32)number, entries, count);
    write_at(w, &shard->file, shard->file.size, entries, count * sizeof(u64));
    u64 end = shard->file.size / sizeof(u64);
    for (; shard->run_count; shard->run_count--) {
        u64 middle = shard->run_end[shard->run_count - 1], first = shard->run_count > 1 ? shard->run_end[shard->run_count - 2] : 0;
        if (2 * (end - middle) < middle - first) break;
        merge_runs(w, &shard->file, first, middle, end);
    }
    shard->run_end[shard->run_count++] = end;
}

void index_pending(W *w) {
    Archive *archive = ARCHIVE;
    divide_into_shards(w, (const u64 *)archive->hashes.base, (const u32 *)archive->locations.base, archive->pending);
    run_jobs(w, add_run, NULL, SHARDS, archive->pending);
    archive->pending = 0;
}
