/* Turn the states of a block into columns. */
#include "columns.h"

Block *block_of(W *w) {
    if (!LIKELY(THE_BLOCK)) THE_BLOCK = zeros(w, sizeof(Block));
    return THE_BLOCK;
}

/* Each lane of these 32 masks is a square of bits, which is turned over. */
static void transpose(Mask *rows) {
    u32 low = 0xffff;
    for (u32 half = 16; half; half /= 2, low ^= low << half)
        for (u32 i = 0; i < 32; i = (i + half + 1) & ~half) {
            Mask moved = (rows[i] >> half ^ rows[i + half]) & low;
            rows[i] ^= moved << half;
            rows[i + half] ^= moved;
        }
}

u32 new_column(W *w) {
    Block *block = THE_BLOCK;
    need(w, &WORKER->columns, (block->column_count + 1ull) * sizeof(Mask));
    block->columns[block->column_count] = (Mask){0};
    return block->column_count++;
}

void add_digit(W *w, u32 column, u32 weight) {
    need(w, &WORKER->digits, (THE_BLOCK->digit_count + 1ull) * sizeof(Digit));
    *next_digit(w) = (Digit){column, weight};
    THE_BLOCK->digit_count++;
}

INLINE u64 listed_index(u32 plane, u32 bit) { return (u64)(bit - FIRST_LISTED_BIT) * PLANES + plane; }
INLINE u32 *listed_column(W *w, u32 plane, u32 bit) { return (u32 *)WORKER->listed_columns.base + listed_index(plane, bit); }

static void load_lists(W *w, u32 number) {
    Block *block = THE_BLOCK;
    Plane *plane = &block->planes[number];
    plane->first_listed = block->digit_count;
    for (u32 i = 0; i < block->count; i++) {
        const u32 *bits = listed_bits(plane->packed[i]), count = listed_count(plane->packed[i]);
        if (count) need(w, &WORKER->listed_columns, (listed_index(number, bits[count - 1]) + 1) * sizeof(u32));
        for (u32 k = 0; k < count; k++) {
            u32 *column = listed_column(w, number, bits[k]);
            if (!LIKELY(*column)) {
                u32 made = new_column(w);
                add_digit(w, made, bits[k]);
                plane->listed_count++;
                *column = made;
            }
            put_state(block->columns + *column, i);
        }
    }
    for (Digit *it = listed_digits(w, plane); it < next_digit(w); it++) {
        Mask without = block->columns[it->column] ^ block->columns[ALL_STATES];
        if (has_no_state(&without)) *listed_column(w, number, it->weight) = it->column = ALL_STATES;
    }
}

static void load_word(Block *block, Plane *plane, u32 word) {
    Mask *rows = block->columns + plane->first_column + 32 * word, some = {0}, all = ~some;
    u32 count = block->count, last = 0;
    for (u32 i = 0; i < count; i++) {
        const u32 *packed = plane->packed[i];
        u32 is_there = opaque(-(word < bitmap_words(packed)));
        LANES(rows + i % 32)[i / 32] = last = packed[word & is_there] & is_there;
    }
    for (u32 i = count; i < BLOCK; i++) LANES(rows + i % 32)[i / 32] = last;
    for (u32 i = 0; i < 32; i++) some |= rows[i], all &= rows[i];
    u32 in_some = 0, in_all = ~0u, flags = word ? 0 : (1 << FIRST_BIT) - 1;
    for (u32 i = 0; i < BLOCK / 32; i++) in_some |= some[i], in_all &= all[i];
    plane->some[word] = in_some & ~flags;
    if ((plane->varying[word] = (in_some ^ in_all) & ~flags)) transpose(rows);
}

static void load_plane(W *w, u32 number) {
    Block *block = THE_BLOCK;
    Plane *plane = &block->planes[number];
    u32 flags = 0, width = 1;
    for (u32 i = 0; i < block->count; i++) {
        flags |= plane->packed[i][0];
        width = bitmap_words(plane->packed[i]) > width ? bitmap_words(plane->packed[i]) : width;
    }
    plane->width = width;
    plane->first_column = block->column_count;
    need(w, &WORKER->columns, (block->column_count += 32 * width) * sizeof(Mask));
    for (u32 word = 0; word < width; word++) load_word(block, plane, word);
    block->columns[NO_STATES] = (Mask){0};
    for (u32 i = 0, count = block->count; i < BLOCK / 32; i++)
        LANES(block->columns + ALL_STATES)[i] = count >= 32 * i + 32 ? ~0u : count > 32 * i ? (1u << count % 32) - 1 : 0;
    if (flags & HAS_LIST) load_lists(w, number);
}

/* The first `count` of the first planes have been set. A column may hold anything for the rest. */
void load_block(W *w, u32 count, u32 planes) {
    Block *block = THE_BLOCK;
    if (!LIKELY(WORKER->focus.known_slots == LOAD(RUN->slots.slot_count))) learn_slots(w);
    for (u32 number = 0; number < PLANES; number++)
        for (Plane *plane = &block->planes[number]; plane->listed_count;)
            *listed_column(w, number, listed_digits(w, plane)[--plane->listed_count].weight) = 0;
    if (!(u32)++block->number) memset(block->readings, 0, sizeof block->readings), block->number++;
    block->count = count;
    block->column_count = block->digit_count = block->answer_count = block->party_count = 0;
    block->slots.digits = NULL;
    block->columns = (Mask *)WORKER->columns.base;
    for (u32 number = 0; number < planes; number++) load_plane(w, number);
}

u32 column_of(W *w, u32 number, u32 bit) {
    const Plane *plane = &THE_BLOCK->planes[number];
    if (bit >= FIRST_LISTED_BIT)
        return listed_index(number, bit) * sizeof(u32) < WORKER->listed_columns.charged ? *listed_column(w, number, bit)
            : NO_STATES;
    if (bit >= 32 * plane->width || !(plane->some[bit / 32] >> bit % 32 & 1)) return NO_STATES;
    return plane->varying[bit / 32] >> bit % 32 & 1 ? plane->first_column + bit : ALL_STATES;
}
