/* What a sweep works with. See sweep.c and plans.c. */
#ifndef PLANS_H
#define PLANS_H

#include "run.h"

enum {
    LONGEST_QUEUE = 1 << 14,
    LONGEST_LIST = LONGEST_QUEUE + 104, /* So that the lists begin in different sets of the cache. */
    PLAN_BITS = 6, OUTCOME_BITS = 12, PLAN_WORDS = 1 << 18,
    ROOM_BITS = 5, ALL_ROOM = 32 - ROOM_BITS,
};

/* An order is a fraction in its high bits. Its low bits count those that are free to divide it. */
typedef struct {
    u32 link, order;
} Branch;
enum { ROOM = (1 << ROOM_BITS) - 1 };

/* A branch of a choice that Next comes to without reading more. It is a leaf if it is no choice. */
typedef struct {
    u32 at, position, depth, parent;
} Fork;

typedef struct {
    u32 head, number, count, leaves;
} Guard;

/* The branches of a guard that go on from one code of one slot. */
typedef struct {
    u32 guard, slot, code, first : 19, count : 13;
} Outcome;

/* Its arrays are places among `words`. */
typedef struct {
    u32 top, visits, shift, leaf_count;
    u32 leaves, forks, loose, loose_count, guards, guard_count;
} Plan;

struct Plans {
    u32 used, guard_count;
    Plan plans[1 << PLAN_BITS];
    Outcome outcomes[1 << OUTCOME_BITS];
    Branch queue[LONGEST_LIST], steps[LONGEST_LIST], others[LONGEST_LIST], missed[LONGEST_LIST];
    u64 moved[LONGEST_LIST];
    u32 words[PLAN_WORDS + 4];
};

#define AT(type, place) ((type *)(WORKER->memo.plans->words + (place)))

INLINE u32 bits_for(u32 count) { return count > 1 ? 32 - (u32)__builtin_clz(count - 1) : 0; }
INLINE u32 unit_of(u32 order) { return 1u << ((order & ROOM) + ROOM_BITS - 1) << 1; }

const Plan *plan_for(W *w, u32 top);
Branch *begin_branches(W *w, const Plan *plan);

#endif
