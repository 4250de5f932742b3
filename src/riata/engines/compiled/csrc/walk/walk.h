/* Random behaviours. Each walker has a run of its own, with one worker, and shares only sketches.
 *
 * What a walker does depends on the seed, the behaviour's number and the order of values, never on
 * words. riata/engines/simulation/interpreted.py makes the same choices.
 */
#ifndef WALK_H
#define WALK_H

#include "../recycling.h"

enum { SKETCH_BITS = 16, SKETCHED_AT_ONCE = 32, RECENT_BYTES = 1 << 20 };
enum { LASSO = DEADLOCK + 1 }; /* One more kind of finding. */
enum Connective { STATE_IS, STEP_IS, AND, OR, ALWAYS, EVENTUALLY }; /* As in liveness/formula.py. */

/* The enumerations and structures that riata/engines/simulation/native.py mirrors. */
enum Outcome { FINISHED, FAILED, FULL, HALTED };
enum Verdict { INSIDE, OUTSIDE, BROKEN }; /* BROKEN + 2 * formula, and 1 more if it has no value. */

typedef struct {
    u32 connective, positive, ignores_prefix;
    u32 first, count; /* An atom's index, or a stretch of `operands`. */
} Temporal;

typedef struct {
    u64 seed, length, guided;
    u64 remembers; /* Whether the invariants and constraints depend on nothing but the state. */
    u64 heap_bytes; /* How much the heap may grow before it should be recycled. */
    u64 choices, arity, branches, temporals, obligations;
    u64 fairness; /* The formula that the obligations assume. */
    const u32 *choice; /* For each: its branch of Next, then `arity` arguments. */
    const u32 *first_choice; /* For each branch, and after the last. */
    const Temporal *temporal;
    const u32 *operands, *violation; /* For each obligation, the formula that breaks it. */
    unsigned char *sketches; /* One for states, then one for each variable. NULL for none. */
    u64 *taken; /* Steps, by action. */
} WalkSettings;

typedef struct {
    u32 choice, draws; /* Together they decide the step that led here. */
    u32 action, verdict;
    u32 familiar; /* Whether the walker has been in this state before, as far as it remembers. */
    u32 earlier; /* One more than the last step in the same bucket. */
    V level;
    V state[]; /* The last `arity` slots hold the arguments of the choice that is being tried. */
} Step;

typedef struct {
    u64 behaviours, generated, retries, ended, lengths;
    double squares;
    u64 fair; /* Whether any loop has been fair. */
    u64 examining; /* Whether Next is being evaluated only to rule out a deadlock. */
    u64 number; /* Of the behaviour at hand, or of the next. */
    u64 shown; /* How many states of the path lead to what is being evaluated. */
    u64 kind, formula, loop, stutters; /* The failure. For a lasso, `formula` is the obligation. */
    char *path;
    u64 step_bytes, starts;
} Status;

typedef struct {
    u64 stamp;
    i64 last; /* Where the operand last decides the formula, or -1. */
} Scan;

typedef struct {
    u32 variable;
    V value;
    u64 part, whole; /* The digests of the value, and of the state once it has that value. */
} Change;

typedef struct Guide Guide;
typedef struct {
    Status status;
    WalkSettings settings;
    Run *run;
    u64 random;
    u32 depth, *untried;
    Region path, starts;

    V *recent; /* States that have passed, each in the place that its hash gives. */
    u32 recent_count;
    i32 credit; /* Looking there earns it by hits and loses it by misses. Without any, it rests. */

    Region digests; /* tally.c: a digest for each node of the heap, or 0. */
    u64 *parts, whole;
    Change *changes;
    u32 sketched; /* How many states of the path are in the sketches. */
    u32 summed; /* The one whose parts those are. */

    Region truths; /* lasso.c */
    Scan *scans;
    u64 stamp;
    u32 buckets[1 << 12];

    HeapMark kept; /* recycle.c: the values that last. */
    u64 kept_constants;

    Guide *guide;
    u32 favours; /* How many rare actions each step of this behaviour tries first. */
} Walk;

#define MEMBERS(i, group) \
    for (u32 i = (u32)RUN->layout.first[group]; i < RUN->layout.first[(group) + 1]; i++)

INLINE u64 step_bytes(const Run *run) { return sizeof(Step) + run->layout.slots * sizeof(V); }
INLINE Step *step_at(Walk *walk, u64 i) { return (Step *)(walk->path.base + i * walk->status.step_bytes); }
INLINE const u32 *choice_at(Walk *walk, u32 i) { return walk->settings.choice + i * (walk->settings.arity + 1); }

INLINE u64 scramble(u64 x) { /* The finaliser of SplitMix64. */
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}
static const u64 STRIDE = 0x9e3779b97f4a7c15;
INLINE u64 draw(Walk *walk) { return scramble(walk->random += STRIDE); }
INLINE u32 below(u64 bits, u64 count) { return (u32)((bits >> 32) * count >> 32); }

INLINE bool formula_holds(W *w, u32 formula, const V *s, V *n) {
    WORKER->formula = formula;
    return LOAD(RUN->formulas)[formula](w, s, n ?: WORKER->blank) == TRUE;
}

/* tally.c */
u64 digest(W *w, Walk *walk, V v);
void sketch_path(W *w, void *walk);

/* lasso.c */
bool closes_fair_loop(W *w, Walk *walk);

/* recycle.c */
void keep_heap(W *w, Walk *walk);
bool has_new_constants(Walk *walk);
void recycle_heap(Walk *walk);

/* guide.c */
bool open_guide(Walk *walk);
void close_guide(Walk *walk);
void reset_guide(Walk *walk);
u32 guided_prefix(Walk *walk, const u32 **decisions);
u32 favoured_choice(Walk *walk);
void guide_step(W *w, Walk *walk);
void guide_behaviour(W *w, Walk *walk);

#endif
