/* The steps of some states, on their way to the table of states.
 *
 * The states that are explored are the sources. A transition is a delta, which may serve many of
 * them, and a step is a source with a transition. Most steps lead to a state that is known, and
 * end there. The others become successors, which are stored and checked.
 */
#ifndef STEPS_H
#define STEPS_H

enum { AHEAD = 16 }; /* How many steps early something is fetched. */

typedef struct {
    const u32 *state;
    u64 sum; /* See `sum_of_bits`. */
    u32 parent;
    u32 ordinal;    /* Of its latest step. */
    u32 counted;    /* How many of its steps are among those generated. */
    bool is_stuck, has_list;
} Source;

/* Its delta is there twice: as a padded bitmap, and after any lanes, packed. Any values come last. */
typedef struct {
    u64 changed, sum;
    u64 name;     /* Of its node, if it was recorded. */
    u32 words;    /* Of all of it. */
    u32 action, steps;
    bool is_stutter;
    bool has_list, is_wide; /* Whether the packed delta has more than the padded bitmap. */
    _Alignas(16) u32 bitmap[];
} Transition;

typedef struct {
    u32 transition, source, ordinal, hash;
} PendingStep;

typedef struct Successor {
    const u32 *state, *lanes;
    const Transition *transition;
    u32 hash; /* 0 until it is known. */
    u32 source, parent, ordinal, action;
    u32 id; /* Where its row is, or 0. */
    bool is_repeat; /* Whether an earlier step is known to have stored this very state. */
    V view; /* The value of the view's piece, or 0 if there is none. */
    bool is_in_row; /* Whether that row's own state is this very one. */
} Successor;

#endif
