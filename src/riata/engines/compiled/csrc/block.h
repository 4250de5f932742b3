/* A block is some states side by side. Each bit of a packed state has a column, which is a mask of
 * the states that have it. So one look-up in a recording serves all the states that agree on it.
 */
#ifndef BLOCK_H
#define BLOCK_H

enum { BLOCK = 512, LEAST_BLOCK = 12, FEW_ANSWERS = 12, READING_BITS = 11 };

/* A set of the states of a block. */
typedef u32 Mask __attribute__((vector_size(BLOCK / 8), aligned(16), may_alias));
#define LANES(mask) ((u32 *)(mask))

INLINE u32 has_state(const Mask *mask, u32 index) { return LANES(mask)[index / 32] >> index % 32 & 1; }
INLINE void put_state(Mask *mask, u32 index) { LANES(mask)[index / 32] |= 1u << index % 32; }
INLINE void drop_state(Mask *mask, u32 index) { LANES(mask)[index / 32] &= ~(1u << index % 32); }

/* A bit for each lane that has any state. */
INLINE u32 used_lanes(const Mask *mask) {
#ifdef __clang__
    typedef bool Flags __attribute__((ext_vector_type(BLOCK / 32)));
    return __builtin_bit_cast(unsigned _BitInt(BLOCK / 32), __builtin_convertvector(*mask, Flags));
#else
    u32 used = 0;
    for (u32 i = 0; i < BLOCK / 32; i++) used |= (u32)!!LANES(mask)[i] << i;
    return used;
#endif
}

INLINE bool has_no_state(const Mask *mask) {
    Four any = {0};
    for (u32 i = 0; i < BLOCK / 128; i++) any |= ((const Four *)mask)[i];
    return is_zero(any);
}

INLINE u32 first_in_lanes(const Mask *mask, u32 used) {
    u32 lane = (u32)__builtin_ctz(used);
    return 32 * lane + (u32)__builtin_ctz(LANES(mask)[lane]);
}

#define EACH_STATE(index, mask) \
    for (u32 lanes_ = used_lanes(mask), index; lanes_; lanes_ &= lanes_ - 1) \
        for (u32 first_ = 32 * (u32)__builtin_ctz(lanes_), bits_ = LANES(mask)[first_ / 32]; \
             bits_ && (index = first_ + (u32)__builtin_ctz(bits_), true); bits_ &= bits_ - 1)

/* The first columns are those of the flags in a bitmap, which are free for these. */
enum { NO_STATES, ALL_STATES };

typedef struct {
    u32 column, weight;
} Digit;

/* Some states, and the link that they have come to or else the key that they have. */
typedef struct {
    Mask states;
    u32 link;
} Party;

/* What the head of a node asks for. A state's answer is `base` with the weights of its digits.
 * For EACH_MEMBER the digits are the members in order, and their weights are the slots. */
typedef struct {
    u64 tag;
    u32 base, count;
    const Digit *digits;
    const Party *answers; /* The states with each key. There are this many, or else too many to list. */
    u32 answer_count;
    u32 *answer_of; /* Then this may have, for each state, the place of its own answer once that is known. */
} Reading;

/* A choice that a sweep is within, and its branch: a position, or else a member's slot. */
typedef struct {
    u32 choice, key;
} Branch;

/* The states in which a formula is known to be true, and those in which it is known to be false. */
typedef struct {
    Mask holds, fails;
} Verdicts;

/* The states of a block, or else the deltas of a step from each. */
enum { STATE_PLANE, DELTA_PLANE, PLANES };
typedef struct {
    const u32 *packed[BLOCK];
    u32 width, first_column;
    u32 some[BITMAP_WORDS], varying[BITMAP_WORDS]; /* The bits that any has, and of those, not all. */
    u32 first_listed, listed_count; /* The digits whose weights are its listed bits. */
} Plane;

typedef struct {
    u64 number; /* Changes with the states. */
    u32 count;
    Plane planes[PLANES];
    Mask *columns;
    u32 column_count, digit_count, answer_count, party_count;
    Reading slots;    /* Those that are not 0 in every state, as weights. */
    Reading readings[1 << READING_BITS];

    Verdicts *verdicts; /* Of the formula that is being swept, or NULL for Next. */
    u32 formula, runs;
    Branch branches[DEEPEST_CHOICE + 1];
} Block;

/* Keep the states whose answer is that of one of them, and return it. */
INLINE u32 keep_alike(const Block *block, const Reading *reading, u32 index, Mask *states) {
    Mask alike = *states;
    u32 answer = reading->base;
    SHORT_LOOP
    for (const Digit *it = reading->digits, *end = it + reading->count; it < end; it++) {
        const Mask *column = block->columns + it->column;
        u32 is_clear = has_state(column, index) - 1;
        answer |= it->weight & ~is_clear;
        alike &= *column ^ is_clear;
    }
    *states = alike;
    return answer;
}

#endif
