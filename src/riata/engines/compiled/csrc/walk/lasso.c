/* Check liveness on the loops that a behaviour closes: stuttering in its latest state, and each
 * way back to one of that state's recent occurrences.
 *
 * Atoms are evaluated only when a formula asks for them, and once for each place.
 */
#include "walk.h"

enum { MOST_LOOPS = 16 }; /* For one state. More would make a long walk in a small space quadratic. */

typedef struct {
    Walk *walk;
    i64 loop, last; /* The step from `last` leads to `loop`. */
    bool stutters;
} Lasso;

INLINE u64 atoms_in(Run *run, enum Group group) { return run->layout.first[group + 1] - run->layout.first[group]; }

/* For each state: its state atoms, the step atoms of leaving it, and those of staying. */
INLINE u64 truths_per_state(Run *run) { return atoms_in(run, STATE_ATOM) + 2 * atoms_in(run, STEP_ATOM); }

static bool atom_holds(W *w, const Lasso *lasso, const Temporal *atom, i64 at) {
    Walk *walk = lasso->walk;
    bool of_step = atom->connective == STEP_IS, stays = of_step && lasso->stutters && at == lasso->last;
    u64 column = atom->first + of_step * atoms_in(RUN, STATE_ATOM) + stays * atoms_in(RUN, STEP_ATOM);
    char *truth = walk->truths.base + (u64)at * truths_per_state(RUN) + column;
    if (!*truth) {
        u64 next = (u64)at + (of_step && !stays);
        walk->status.shown = next + 1; /* In case it has no value. */
        walk->status.stutters = stays;
        u32 formula = (u32)RUN->layout.first[of_step ? STEP_ATOM : STATE_ATOM] + atom->first;
        *truth = 1 + formula_holds(w, formula, step_at(walk, (u64)at)->state, of_step ? step_at(walk, next)->state : NULL);
    }
    return (*truth == 2) == atom->positive;
}

static bool holds_at(W *w, const Lasso *lasso, u32 number, i64 at) {
    Walk *walk = lasso->walk;
    const Temporal *formula = &walk->settings.temporal[number];
    if (formula->connective <= STEP_IS) return atom_holds(w, lasso, formula, at);
    const u32 *operands = walk->settings.operands + formula->first;
    bool decisive = formula->connective == OR || formula->connective == EVENTUALLY;
    if (formula->connective <= OR) {
        for (u32 i = 0; i < formula->count; i++)
            if (holds_at(w, lasso, operands[i], at) == decisive) return decisive;
        return !decisive;
    }
    /* `[]` and `<>` change their value at most once along a lasso, so one scan serves all places. */
    Scan *scan = &walk->scans[number];
    if (scan->stamp != walk->stamp) {
        i64 i = lasso->last, least = formula->ignores_prefix ? lasso->loop : 0;
        while (i >= least && holds_at(w, lasso, operands[0], i) != decisive) i--;
        *scan = (Scan){walk->stamp, i < least ? -1 : i >= lasso->loop ? lasso->last : i};
    }
    return (at <= scan->last) == decisive;
}

/* A violation is a conjunction. Its first part speaks only of the loop, and rules out most. */
static bool breaks_obligation(W *w, Lasso lasso) {
    Walk *walk = lasso.walk;
    if (!walk->status.fair) {
        walk->stamp++;
        walk->status.fair = holds_at(w, &lasso, (u32)walk->settings.fairness, 0);
    }
    for (u32 i = 0; i < walk->settings.obligations; i++) {
        const Temporal *violation = &walk->settings.temporal[walk->settings.violation[i]];
        bool broken = true;
        walk->stamp++;
        for (u32 j = 0; broken && j < violation->count; j++)
            broken = holds_at(w, &lasso, walk->settings.operands[violation->first + j], j ? 0 : lasso.loop);
        if (broken) {
            walk->status.kind = LASSO;
            walk->status.formula = i;
            walk->status.loop = (u64)lasso.loop;
            return true;
        }
    }
    return false;
}

bool closes_fair_loop(W *w, Walk *walk) {
    u32 depth = walk->depth, variables = (u32)RUN->layout.variables;
    Step *now = step_at(walk, depth);
    need(w, &walk->truths, (depth + 1ull) * truths_per_state(RUN));
    memset(walk->truths.base + depth * truths_per_state(RUN), 0, truths_per_state(RUN));
    if (!depth) memset(walk->buckets, 0, sizeof walk->buckets);
    if (depth && same_words(step_at(walk, depth - 1)->state, now->state, variables)) return false;

    u32 *bucket = &walk->buckets[hash_words(0, variables, now->state) % (sizeof walk->buckets / sizeof(u32))];
    now->earlier = *bucket;
    *bucket = depth + 1;
    bool broken = breaks_obligation(w, (Lasso){walk, depth, depth, true});
    for (u32 i = now->earlier, loops = 0; !broken && i && loops < MOST_LOOPS; i = step_at(walk, i - 1)->earlier) {
        if (!same_words(step_at(walk, i - 1)->state, now->state, variables)) continue;
        loops++;
        broken = breaks_obligation(w, (Lasso){walk, i - 1, depth - 1, false});
    }
    walk->status.shown = depth + 1;
    walk->status.stutters = false;
    return broken;
}
