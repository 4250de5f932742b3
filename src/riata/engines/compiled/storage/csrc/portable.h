/* A batch: states in a form that any run of the model can read. docs/large-models.md defines it.
 *
 * Bits, slots and codes depend on the order in which a run met its values, so a batch has none of
 * them. A state is a set of facts, each of which gives a slot's place, key and value. A record lists
 * the facts in which its state differs from the one before, and a fact is spelt out when it is
 * first used. So a batch needs nothing else, and translating a state costs as much as it differs.
 */
#ifndef PORTABLE_H
#define PORTABLE_H

enum { END_OF_STATE, NEW_FACT, FIRST_FACT };
enum { NO_VALUE = 2, FIRST_NODE }; /* Above the tag of a Boolean. */

INLINE bool has_raw_items(u32 tag) { return tag == STRING || tag == MODEL || tag == BIG; }

/* The states that are wanted are `count` from `first` on, or else `indices`. */
typedef struct {
    const u8 *bytes;
    u64 size, first, count;
    const u32 *indices;
} Batch;

/* What becomes of the states that are read. */
enum Use {
    TO_LAY_OUT, /* The first initial state shows the run how to divide the variables. */
    TO_EXPLORE,
    TO_RESTORE, /* They are new, and keep their parents. */
    TO_STORE,   /* The ordinal of one that is new is its place among all that were given, from 1. */
};

#endif
