/* What columns.c offers to readings.c. */
#ifndef COLUMNS_H
#define COLUMNS_H

#include "run.h"

#define THE_BLOCK (WORKER->block)

u32 new_column(W *w);
u32 column_of(W *w, u32 plane, u32 bit);
void add_digit(W *w, u32 column, u32 weight);
INLINE Digit *next_digit(W *w) { return (Digit *)WORKER->digits.base + THE_BLOCK->digit_count; }
INLINE Digit *listed_digits(W *w, const Plane *plane) { return (Digit *)WORKER->digits.base + plane->first_listed; }

/* Evaluate `action` for each bit of a plane that is in `bitmap_word`, and for each listed one. */
#define EACH_COLUMN(bit, plane, bitmap_word, action) do { \
    for (u32 word = 0; word < (plane)->width; word++) \
        for (u32 left_ = (plane)->some[word] & (bitmap_word); left_; left_ &= left_ - 1) { \
            u32 bit = 32 * word + (u32)__builtin_ctz(left_); \
            action; \
        } \
    for (u32 at_ = 0; at_ < (plane)->listed_count; at_++) { \
        u32 bit = listed_digits(w, plane)[at_].weight; \
        action; \
    } \
} while (0)

#endif
