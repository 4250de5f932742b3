/* Every state, with its key, by its number.
 *
 * Neighbours in breadth-first order are much alike, so a record has only the bits in which its
 * state differs from the one before, as the gaps between them. A block starts afresh at a multiple
 * of BLOCK_UNIT, so the index can point to it, and ends with a zero.
 */
#include <errno.h>
#include <stdlib.h>

enum { LEAST_IN_BLOCK = 12, FAR_PARENT = 3, MOST_BESIDE_BITS = 40 };

/* What each of a record's three states needs. */
INLINE u64 words_to_read(Archive *archive) { return 2ull * LOAD(archive->longest_state) + BITMAP_WORDS + 2; }

static void begin_block(Record *record) { record->state[0] = NO_BITS[0]; }

static void begin_in(Archive *archive, Record *record, const u8 *bytes, u32 *space) {
    u64 words = words_to_read(archive);
    *record = (Record){.start = bytes, .at = bytes, .state = space, .spare = space + words, .delta = space + 2 * words};
    begin_block(record);
}

void begin_records(W *w, Record *record, const u8 *bytes) {
    begin_in(ARCHIVE, record, bytes, fit(w, &SCRATCH->words, 3 * words_to_read(ARCHIVE) * sizeof(u32)));
}

bool next_in_block(Run *run, Record *record) {
    const u8 *in = record->at;
    u64 head = get_number(&in);
    if (!head) return false;
    record->ordinal = (u32)(head >> 2);
    record->parent += (head & 3) < FAR_PARENT ? head & 3 : (u64)unzigzag(get_number(&in));
    if (run->reduced) record->tag = *in++;
    if (has_view_piece(run)) record->view = (V)get_number(&in);
    u32 *delta = record->delta, words = 1, count = 0, bit = 0, gap;
    delta[0] = 0;
    while ((gap = (u32)get_number(&in)) && (bit += gap) < FIRST_LISTED_BIT) {
        while (words <= bit / 32) delta[words++] = 0;
        delta[bit / 32] |= 1u << bit % 32;
    }
    words = trim_bitmap(delta, words);
    for (; gap; bit += gap = (u32)get_number(&in)) delta[words + 1 + count++] = bit;
    close_list(delta, words, count);
    u32 *before = record->state;
    combine(record->state = record->spare, before, delta);
    record->spare = before;
    record->at = in;
    return true;
}

static void next_in_piece(Run *run, Record *record) {
    while (!next_in_block(run, record)) {
        record->at = record->start + ((u64)(record->at - record->start) / BLOCK_UNIT + 1) * BLOCK_UNIT;
        begin_block(record);
    }
}

/* Writing */

typedef struct {
    u64 from, to, number, first_piece;
} Appending;

static u8 *put_record(W *w, u8 *out, u64 number, u64 key, u64 parent_step, u8 tag, const u32 *before, u32 *delta) {
    Run *run = RUN;
    u32 id = id_at(run, number), last = 0;
    out = put_number(out, (u64)(ARCHIVE->is_imported ? 1 : (u32)key) << 2 | least_of(parent_step, FAR_PARENT));
    if (parent_step >= FAR_PARENT) out = put_number(out, zigzag((i64)parent_step));
    if (run->reduced) *out++ = tag;
    if (has_view_piece(run)) out = put_number(out, view_in(run, id));
    combine(delta, before, state_in(run, id));
    EACH_BIT(bit, delta, (out = put_number(out, bit - last), last = bit));
    *out = 0;
    return out + 1;
}

static void raise_to(u32 *most, u32 value) {
    for (u32 known = LOAD(*most); known < value && !SWAP_IF(*most, known, value);) continue;
}

/* Returns where the next block starts. */
static u64 end_block(Archive *archive, u8 *bytes, u64 block, u64 size) {
    u64 end = (size / BLOCK_UNIT + 1) * BLOCK_UNIT;
    memset(bytes + size, 0, end - size);
    raise_to(&archive->longest_block, (u32)(end - block));
    return end;
}

static void append_piece(W *w, u64 index) {
    Run *run = RUN;
    Archive *archive = ARCHIVE;
    const Appending *it = archive->argument;
    u64 skipped = index * PIECE_STATES, first = it->from + skipped, count = least_of(PIECE_STATES, it->to - first);
    const u64 *hashes = (u64 *)archive->hashes.base + archive->pending + skipped;
    u32 *locations = (u32 *)archive->locations.base + archive->pending + skipped, in_block = 0, words = 0, longest = 0;
    u64 size = 0, block = 0, parent = 0;
    const u32 *before = NO_BITS;
    u8 *bytes = NULL;
    for (u64 i = 0; i < count;) {
        const u32 *state = state_in(run, id_at(run, first + i));
        u64 both = packed_words(before) + packed_words(state), key = riata_key(run, first + i), own = run->level.base + (key >> 32);
        bytes = fit(w, &SCRATCH->bytes, size + 33 * both + MOST_BESIDE_BITS + BLOCK_UNIT);
        u32 *delta = fit(w, &SCRATCH->words, both * sizeof(u32));
        u64 end = (u64)(put_record(w, bytes + size, first + i, key, own - parent, (u8)hashes[i], before, delta) - bytes);
        if (in_block >= LEAST_IN_BLOCK && end / BLOCK_UNIT != size / BLOCK_UNIT) {
            size = block = end_block(archive, bytes, block, size);
            in_block = 0;
            before = NO_BITS;
            continue;
        }
        locations[i++] = (u32)(block / BLOCK_UNIT);
        words += packed_words(state);
        if (packed_words(state) > longest) longest = packed_words(state);
        in_block++, size = end, parent = own, before = state;
    }
    size = end_block(archive, bytes, block, size);
    raise_to(&archive->longest_state, longest);
    LOCK(&archive->lock);
    u64 at = archive->log.size;
    int error = try_write(run, &archive->log, at, bytes, size);
    UNLOCK(&archive->lock);
    check_file(w, error);
    if ((at + size) / BLOCK_UNIT >> 32) halt(w, OUT_OF_NUMBERS);
    for (u64 i = 0; i < count; i++) locations[i] += (u32)(at / BLOCK_UNIT);
    ((Piece *)archive->pieces.base)[it->first_piece + index] = (Piece){it->number + skipped, at, (u32)size, (u32)count, words};
}

/* The run's states in this range, which have their hashes, get numbers from `number` on. */
void append_to_log(W *w, u64 from, u64 to, u64 number) {
    Archive *archive = ARCHIVE;
    u64 pieces = pieces_of(to - from, PIECE_STATES);
    fit(w, &archive->pieces, (archive->piece_count + pieces) * sizeof(Piece));
    fit(w, &archive->locations, (archive->pending + to - from) * sizeof(u32));
    run_jobs(w, append_piece, &(Appending){from, to, number, archive->piece_count}, pieces, to - from);
    archive->piece_count += pieces;
}

/* Reading */

static const Piece *piece_with(Archive *archive, u64 number) {
    const Piece *pieces = (const Piece *)archive->pieces.base;
    u64 low = 0, high = archive->piece_count;
    while (high - low > 1) *(pieces[(low + high) / 2].first <= number ? &low : &high) = (low + high) / 2;
    return pieces + low;
}

typedef struct {
    const u64 *numbers;
    u64 first, count;
} Loading;

static void load_some(W *w, u64 index) {
    Run *run = RUN;
    const Loading *it = ARCHIVE->argument;
    const Piece *piece = NULL;
    Record record;
    for (u64 i = index * 4 * PIECE_STATES, end = least_of(i + 4 * PIECE_STATES, it->count), next = 0; i < end; i++) {
        u64 number = it->numbers ? it->numbers[i] : it->first + i;
        if (!piece || number < next || number >= piece->first + piece->count) {
            piece = piece_with(ARCHIVE, number);
            read_at(w, &ARCHIVE->log, piece->at, fit(w, &SCRATCH->bytes, piece->bytes), piece->bytes);
            begin_records(w, &record, (const u8 *)SCRATCH->bytes.base);
            next = piece->first;
        }
        for (; next <= number; next++) next_in_piece(run, &record);
        ((u32 *)run->order.base)[i] = keep_unlisted(w, record.state);
    }
}

static void load_front(W *w, void *argument) {
    const Loading *it = argument;
    size_front(w, it->count);
    run_jobs(w, load_some, argument, pieces_of(it->count, 4 * PIECE_STATES), it->count);
}

/* Make these the states of the slice. Without `numbers`, they are those from `first` on. */
EXPORT bool riata_load_front(Run *run, const u64 *numbers, u64 first, u64 count) {
    return guarded(run, load_front, &(Loading){numbers, first, count});
}

/* About what a state near this one takes in the run. */
EXPORT u64 riata_bytes_of_state(Run *run, u64 number) {
    const Piece *piece = piece_with(run->slices.archive, number);
    return (piece->words / piece->count + 3 + 2 * run->reduced) * sizeof(u32);
}

/* A state, which lasts until the next call, and its parent and ordinal. This works after a halt,
 * and during a slice. NULL if it cannot be read. */
EXPORT const u32 *riata_read_state(Run *run, u64 number, u64 *key) {
    Archive *archive = run->slices.archive;
    const Piece *piece = piece_with(archive, number);
    free(archive->read_space);
    u8 *bytes = archive->read_space = malloc(piece->bytes + 3 * words_to_read(archive) * sizeof(u32));
    int error = bytes ? try_read(&archive->log, piece->at, bytes, piece->bytes) : ENOMEM;
    if (error) return STORE(archive->error, error), NULL;
    Record record;
    begin_in(archive, &record, bytes, (u32 *)(bytes + piece->bytes));
    for (u64 next = piece->first; next <= number; next++) next_in_piece(run, &record);
    key[0] = record.parent;
    key[1] = record.ordinal;
    return record.state;
}
