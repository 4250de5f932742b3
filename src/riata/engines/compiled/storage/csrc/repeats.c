/* Tell which of a slice's new states are in the archive already. */

enum { AT_ONCE = 4096, LONGEST_READ = 1 << 16, NEAR = 1 << 13 };

typedef struct {
    const u32 *state;
    V view;
    u64 hash;
} Sought;

static u64 hash_of_words(const u32 *words, u32 count) {
    u64 hash = count;
    for (u32 i = 0; i < count; i += 2) hash = mix(hash, words[i] | (i + 1 < count ? (u64)words[i + 1] << 32 : 0));
    return mix(hash, 0);
}

static u64 hash_of_state(W *w, const u32 *state, V view) {
    if (!merges_states(RUN)) return hash_of_words(state, packed_words(state));
    V *top = w->top;
    const u32 *identity = identity_of(w, state, view);
    u64 hash = hash_of_words(identity, (u32)(w->top - identity));
    w->top = top;
    return hash;
}

static Sought sought_at(Run *run, u64 number) {
    u32 id = id_at(run, number);
    return (Sought){state_in(run, id), run->reduced ? view_in(run, id) : 0, 0};
}

/* Images are worked out from the focus, so it has to be somewhere, and had best be near. */
static void come_near(W *w, const u32 *state) {
    if (!merges_states(RUN) || !RUN->layout.orbits) return;
    WORKER->in_focus = NULL;
    focus_on(w, state);
}

static void hash_some(W *w, u64 index) {
    Run *run = RUN;
    const u64 *range = ARCHIVE->argument;
    u64 *hashes = (u64 *)ARCHIVE->hashes.base + ARCHIVE->pending;
    for (u64 i = index * AT_ONCE, end = least_of(i + AT_ONCE, range[1] - range[0]); i < end; i++) {
        Sought it = sought_at(run, range[0] + i);
        if (i % 8 == 0) come_near(w, it.state);
        hashes[i] = hash_of_state(w, it.state, it.view);
    }
}

/* Put the hashes of these of the run's states after the pending ones. */
void hash_states(W *w, u64 from, u64 to) {
    fit(w, &ARCHIVE->hashes, (ARCHIVE->pending + to - from) * sizeof(u64));
    run_jobs(w, hash_some, (u64[]){from, to}, pieces_of(to - from, AT_ONCE), to - from);
}

static bool is_in_record(W *w, const Sought *it, const Record *record) {
    Run *run = RUN;
    if (merges_states(run) && record->tag != (u8)it->hash) return false;
    u32 words = packed_words(it->state);
    bool is_equal = words == packed_words(record->state) && same_words(it->state, record->state, words);
    if (!merges_states(run) || (is_equal && it->view == record->view)) return is_equal;
    V *top = w->top;
    const u32 *ours = identity_of(w, it->state, it->view);
    u32 length = (u32)(w->top - ours);
    const u32 *theirs = identity_of(w, record->state, record->view);
    bool is_alike = w->top - theirs == length && same_words(ours, theirs, length);
    w->top = top;
    if (is_alike && !is_equal) STORE(run->merged, true);
    return is_alike;
}

INLINE u64 offset_of_match(u64 match) { return (match >> 32) * BLOCK_UNIT; }

static const u8 *read_blocks(W *w, u64 from, u64 last) {
    u64 bytes = least_of(last + ARCHIVE->longest_block, ARCHIVE->log.size) - from;
    read_at(w, &ARCHIVE->log, from, fit(w, &SCRATCH->bytes, bytes), bytes);
    return (const u8 *)SCRATCH->bytes.base;
}

/* For a search that must know at once. */
bool is_in_archive(W *w, const Successor *successor) {
    Scratch *scratch = SCRATCH;
    Sought it = {successor->state, successor->view, hash_of_state(w, successor->state, successor->view)};
    scratch->match_count = 0;
    find_in_shard(w, shard_of(it.hash), &(u64){entry_of(it.hash, 0)}, 1);
    for (u64 i = 0; i < scratch->match_count; i++) {
        u64 at = offset_of_match(((u64 *)scratch->matches.base)[i]);
        Record record;
        for (begin_records(w, &record, read_blocks(w, at, at)); next_in_block(RUN, &record);)
            if (is_in_record(w, &it, &record)) return true;
    }
    return false;
}

static void look_up_subject(W *w, void *is_found) { *(bool *)is_found = is_in_archive(w, WORKER->taking); }

/* For the host, while a worker reports this state: it does not count if it has been met before. */
EXPORT bool riata_is_repeat(Run *run, const u32 *subject) {
    Worker *worker = run->workers;
    bool is_found = false;
    while (LOAD(worker->subject) != subject) worker++;
    start_work(&worker->hot);
    attempt(&worker->hot, look_up_subject, &is_found);
    stop_work(&worker->hot);
    return is_found;
}

static void find_matches(W *w, u64 shard) {
    const u64 *start = ARCHIVE->shard_start + shard;
    find_in_shard(w, (u32)shard, (u64 *)ARCHIVE->entries.base + start[0], start[1] - start[0]);
}

typedef struct {
    const u64 *first;
    u64 count;
} Matches;

static void compare_with_block(W *w, const u8 *block, const u64 *first, const u64 *end) {
    Run *run = RUN;
    Archive *archive = ARCHIVE;
    Sought sought[BLOCK_UNIT];
    u32 indices[BLOCK_UNIT], count = 0;
    for (; first + count < end; count++) {
        sought[count] = sought_at(run, archive->first_new + (indices[count] = (u32)first[count]));
        sought[count].hash = ((u64 *)archive->hashes.base)[archive->pending + indices[count]];
    }
    come_near(w, sought->state);
    Record record;
    for (begin_records(w, &record, block); count && next_in_block(run, &record);)
        for (u32 i = 0; i < count; i++) {
            if (!is_in_record(w, &sought[i], &record)) continue;
            STORE(archive->repeated.base[indices[i]], true);
            count--, sought[i] = sought[count], indices[i] = indices[count];
            i--;
        }
}

/* Matches are in the order of the log, and those that are near each other share a read. */
static void compare_some(W *w, u64 index) {
    const Matches *all = ARCHIVE->argument;
    const u64 *it = all->first + index * AT_ONCE, *end = all->first + least_of((index + 1) * AT_ONCE, all->count);
    while (it < end) {
        const u64 *last = it, from = offset_of_match(*it);
        while (last + 1 < end && offset_of_match(last[1]) - offset_of_match(*last) < NEAR && offset_of_match(last[1]) - from < LONGEST_READ)
            last++;
        const u8 *bytes = read_blocks(w, from, offset_of_match(*last));
        for (const u64 *next = it; it <= last; it = next) {
            while (next <= last && *next >> 32 == *it >> 32 && next - it < BLOCK_UNIT) next++;
            compare_with_block(w, bytes + (offset_of_match(*it) - from), it, next);
        }
    }
}

static Matches gather_matches(W *w) {
    Archive *archive = ARCHIVE;
    u64 count = 0, at = 0;
    for (u32 i = 0; i < RUN->worker_count; i++) count += archive->scratch[i].match_count;
    u64 *all = fit(w, &archive->entries, count * sizeof(u64));
    for (Scratch *it = archive->scratch; it < archive->scratch + RUN->worker_count; at += it++->match_count) {
        if (it->match_count) memcpy(all + at, it->matches.base, it->match_count * sizeof(u64));
        if (it->match_count > AT_ONCE) drop_region(RUN, &it->matches);
    }
    return (Matches){sort_entries(all, fit(w, &SCRATCH->matches, count * sizeof(u64)), count), count};
}

static void remove_repeated(W *w, u64 count) {
    Run *run = RUN;
    Archive *archive = ARCHIVE;
    u32 *order = (u32 *)run->order.base + archive->first_new;
    Origin *origins = (Origin *)run->origins.base + (archive->first_new - run->first_origin);
    u64 *hashes = (u64 *)archive->hashes.base + archive->pending, kept = 0;
    for (u64 i = 0; i < count; i++) {
        if (archive->repeated.base[i]) {
            row_of(run, order[i])->parent = 0;
            WORKER->tallies[origins[i].action].distinct--;
        } else {
            order[kept] = order[i], origins[kept] = origins[i], hashes[kept] = hashes[i];
            kept++;
        }
    }
    STORE(WORKER->found, WORKER->found - (count - kept));
    run->distinct -= count - kept;
}

static void drop_repeats(W *w, void *unused) {
    (void)unused;
    Archive *archive = ARCHIVE;
    u64 count = RUN->distinct - archive->first_new;
    if (!count) return;
    hash_states(w, archive->first_new, RUN->distinct);
    archive->is_hashed = true;
    divide_into_shards(w, (u64 *)archive->hashes.base + archive->pending, NULL, count);
    for (u32 i = 0; i < RUN->worker_count; i++) archive->scratch[i].match_count = 0;
    run_jobs(w, find_matches, NULL, SHARDS, count);
    Matches matches = gather_matches(w);
    if (!matches.count) return;
    memset(fit(w, &archive->repeated, count), 0, count);
    run_jobs(w, compare_some, &matches, pieces_of(matches.count, AT_ONCE), matches.count);
    remove_repeated(w, count);
}

/* Take out of the slice's new states those that the archive has. */
EXPORT bool riata_drop_repeats(Run *run) { return guarded(run, drop_repeats, NULL); }
