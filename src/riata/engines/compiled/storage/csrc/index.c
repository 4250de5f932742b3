/* From hashes to locations in the log.
 *
 * A shard is a stack of sorted runs, each less than half as long as the one below it. Many
 * hashes are found by reading a run from end to end, and a few by guessing where they are.
 */

enum {
    RADIX_BITS = 11, FEW = 48,
    WIDE_WINDOW = 1 << 14, NARROW_WINDOW = 1024, /* In entries. */
    SPARSE = 4096, /* With more entries than this for each hash, a run is not read whole. */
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

INLINE void add_to_filter(Archive *archive, u32 shard, u64 entry) { *filter_word(archive, shard, entry) |= filter_bits(entry); }

static void filter_shard(W *w, u64 shard) {
    File *file = &ARCHIVE->shards[shard].hashes;
    u32 *window = fit(w, &SCRATCH->bytes, WIDE_WINDOW * sizeof(u32));
    for (u64 at = 0, bytes; (bytes = least_of(file->size - at, WIDE_WINDOW * sizeof(u32))); at += bytes) {
        read_at(w, file, at, window, bytes);
        for (u64 i = 0; i < bytes / sizeof(u32); i++) add_to_filter(ARCHIVE, (u32)shard, (u64)window[i] << 32);
    }
}

/* In place of any that there was. */
void make_filter(W *w, u64 bytes) {
    Archive *archive = ARCHIVE;
    drop_region(RUN, &archive->filter);
    archive->filter_words = 0;
    fit(w, &archive->filter, bytes);
    archive->filter_words = least_of(bytes / sizeof(u64) / SHARDS, 1 << 26);
    if (archive->filter_words) run_jobs(w, filter_shard, NULL, SHARDS, archive->shards->hashes.size);
}

/* Looking up */

/* One half of each entry from `from` to `to`, of a run that ends at `end`. */
typedef struct {
    File *file;
    u32 *halves;
    u64 from, to, end;
} Stretch;

static void look(W *w, Stretch *it, u64 from, u64 count) {
    it->from = from;
    it->to = least_of(from + count, it->end);
    read_at(w, it->file, from * sizeof(u32), it->halves, (it->to - from) * sizeof(u32));
}

INLINE u32 last_in(const Stretch *it) { return it->halves[it->to - it->from - 1]; }

INLINE u32 half_at(W *w, Stretch *it, u64 at) {
    if (at < it->from || at >= it->to) look(w, it, at, NARROW_WINDOW);
    return it->halves[at - it->from];
}

/* Hashes are evenly spread, so this comes within a window of one in two or three reads. */
static void look_near(W *w, Stretch *it, u64 hash) {
    u64 low = it->to, high = it->end, low_hash = it->to > it->from ? last_in(it) : 0, high_hash = 1ull << 32;
    for (;; high = it->from, high_hash = it->halves[0] + 1ull) {
        u64 guess = low + (u64)((double)(hash - low_hash) / (double)(high_hash - low_hash) * (double)(high - low));
        look(w, it, guess > low + NARROW_WINDOW / 2 ? guess - NARROW_WINDOW / 2 : low, NARROW_WINDOW);
        if (it->from == low || it->halves[0] < hash) return;
    }
}

static void find_in_run(W *w, Shard *shard, u64 first, u64 end, const u64 *wanted, u64 count) {
    Scratch *scratch = SCRATCH;
    u32 *space = fit(w, &scratch->bytes, (WIDE_WINDOW + 2 * NARROW_WINDOW) * sizeof(u32));
    Stretch hashes = {&shard->hashes, space + 2 * NARROW_WINDOW, first, first, end};
    Stretch beyond = {&shard->hashes, space, 0, 0, end}, locations = {&shard->locations, space + NARROW_WINDOW, 0, 0, end};
    bool is_sparse = (end - first) / count > (count == 1 ? NARROW_WINDOW : SPARSE);
    const u32 *next = hashes.halves; /* Those before it are less than the hash at hand. */
    for (const u64 *it = wanted; it < wanted + count; it++) {
        u32 hash = (u32)high_of(*it);
        for (; hashes.to == hashes.from || last_in(&hashes) < hash; next = hashes.halves) {
            if (hashes.to == end) return;
            if (is_sparse) look_near(w, &hashes, hash);
            else look(w, &hashes, hashes.to, WIDE_WINDOW);
        }
        const u32 *last = hashes.halves + (hashes.to - hashes.from - 1);
        while (last - next > 256 && next[256] < hash) next += 256;
        while (last - next > 16 && next[16] < hash) next += 16;
        while (*next < hash) next++;
        for (u64 at = hashes.from + (u64)(next - hashes.halves); at < end && half_at(w, at < hashes.to ? &hashes : &beyond, at) == hash; at++) {
            u64 match = (u64)half_at(w, &locations, at) << 32 | (u32)*it;
            ((u64 *)fit(w, &scratch->matches, (scratch->match_count + 1) * sizeof(u64)))[scratch->match_count] = match;
            scratch->match_count++;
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
    for (u32 i = 0; i < shard->run_count; i++) find_in_run(w, shard, i ? shard->run_end[i - 1] : 0, shard->run_end[i], wanted, kept);
}

/* Adding */

/* Up to a wide window of entries. */
static void read_entries(W *w, Shard *shard, u64 at, u64 *entries, u64 count) {
    u32 hashes[WIDE_WINDOW], locations[WIDE_WINDOW];
    read_at(w, &shard->hashes, at * sizeof(u32), hashes, count * sizeof(u32));
    read_at(w, &shard->locations, at * sizeof(u32), locations, count * sizeof(u32));
    for (u64 i = 0; i < count; i++) entries[i] = (u64)hashes[i] << 32 | locations[i];
}

static void write_entries(W *w, Shard *shard, u64 at, const u64 *entries, u64 total) {
    u32 hashes[WIDE_WINDOW], locations[WIDE_WINDOW];
    for (u64 count; (count = least_of(total, WIDE_WINDOW)); at += count, entries += count, total -= count) {
        for (u64 i = 0; i < count; i++) hashes[i] = (u32)high_of(entries[i]), locations[i] = (u32)entries[i];
        write_at(w, &shard->hashes, at * sizeof(u32), hashes, count * sizeof(u32));
        write_at(w, &shard->locations, at * sizeof(u32), locations, count * sizeof(u32));
    }
}

void shorten_shard(W *w, Shard *shard, u64 entries) {
    check_file(w, shorten(RUN, &shard->hashes, entries * sizeof(u32)));
    check_file(w, shorten(RUN, &shard->locations, entries * sizeof(u32)));
}

/* Entries that are read from the last to the first. */
typedef struct {
    u64 *window, first, unread, held;
} Backwards;

INLINE void refill(W *w, Shard *shard, Backwards *it) {
    if (it->held) return;
    it->unread -= it->held = least_of(it->unread, WIDE_WINDOW);
    read_entries(w, shard, it->first + it->unread, it->window, it->held);
}

/* Merging from the end never overtakes the lower run, if the upper is out of the way. */
static void merge_runs(W *w, Shard *shard, u64 first, u64 middle, u64 end) {
    u64 *out = fit(w, &SCRATCH->bytes, 3 * WIDE_WINDOW * sizeof(u64)), at = end;
    bool is_moved = end - middle > WIDE_WINDOW;
    for (u64 done = 0, count; is_moved && (count = least_of(end - middle - done, WIDE_WINDOW)); done += count) {
        read_entries(w, shard, middle + done, out, count);
        write_entries(w, shard, end + done, out, count);
    }
    Backwards a = {out + WIDE_WINDOW, first, middle - first, 0}, b = {out + 2 * WIDE_WINDOW, is_moved ? end : middle, end - middle, 0};
    while (refill(w, shard, &a), refill(w, shard, &b), b.held) {
        u64 free = WIDE_WINDOW;
        if (!a.held)
            while (b.held) out[--free] = b.window[--b.held];
        while (free && a.held && b.held) {
            u64 x = a.window[a.held - 1], y = b.window[b.held - 1];
            out[--free] = x > y ? x : y;
            a.held -= x > y;
            b.held -= x <= y;
        }
        write_entries(w, shard, at -= WIDE_WINDOW - free, out + free, WIDE_WINDOW - free);
    }
    if (is_moved) shorten_shard(w, shard, end);
}

static void add_run(W *w, u64 number) {
    Archive *archive = ARCHIVE;
    Shard *shard = &archive->shards[number];
    u64 count = archive->shard_start[number + 1] - archive->shard_start[number], end = shard->hashes.size / sizeof(u32) + count;
    if (!count) return;
    u64 *unsorted = (u64 *)archive->entries.base + archive->shard_start[number];
    const u64 *entries = sort_entries(unsorted, fit(w, &SCRATCH->sorted, count * sizeof(u64)), count);
    for (u64 i = 0; archive->filter_words && i < count; i++) add_to_filter(archive, (u32)number, entries[i]);
    write_entries(w, shard, end - count, entries, count);
    for (; shard->run_count; shard->run_count--) {
        u64 middle = shard->run_end[shard->run_count - 1], first = shard->run_count > 1 ? shard->run_end[shard->run_count - 2] : 0;
        if (2 * (end - middle) < middle - first) break;
        merge_runs(w, shard, first, middle, end);
    }
    shard->run_end[shard->run_count++] = end;
}

void index_pending(W *w) {
    Archive *archive = ARCHIVE;
    divide_into_shards(w, (const u64 *)archive->hashes.base, (const u32 *)archive->locations.base, archive->pending);
    run_jobs(w, add_run, NULL, SHARDS, archive->pending);
    archive->pending = 0;
}
