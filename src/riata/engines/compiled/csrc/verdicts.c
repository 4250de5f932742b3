/* Ask the recordings about a whole block of states, or of steps, before any is taken.
 *
 * This runs no code and reports nothing. What it leaves open is evaluated when its turn comes.
 */
#include "run.h"

/* Room for those of each formula: first for the sources, and then for the batch. */
static Verdicts *room_for_verdicts(W *w, u32 index) {
    u64 count = RUN->layout.first[GROUPS];
    need(w, &WORKER->verdicts, 2 * count * sizeof(Verdicts));
    return memset((Verdicts *)WORKER->verdicts.base + index * count, 0, count * sizeof(Verdicts));
}

INLINE bool is_open(Run *run, enum Group group, u32 formula, u64 changed) {
    return run->layout.after[formula] & changed && !(group == TRIGGER && LOAD(run->triggered[formula]));
}

/* Whether the recordings of some formula of the group are worth asking. */
static bool is_worth_asking(W *w, enum Group group, u64 changed) {
    EACH_FORMULA(i, group) if (is_open(RUN, group, i, changed) && WORKER->memo.accounts[i].tree.doubt >= 0) return true;
    return false;
}

/* Narrow `states` to those for which the group gives nothing to do. */
static void judge_group(W *w, enum Group group, u64 changed, Verdicts *verdicts, Mask *states) {
    EACH_FORMULA(i, group) {
        if (!is_open(RUN, group, i, changed)) continue;
        sweep_formula(w, i, verdicts + i);
        *states &= group == TRIGGER ? verdicts[i].fails : verdicts[i].holds;
    }
}

/* For the graph: the atoms of each source, and of the step from it in which nothing changes. */
void judge_sources(W *w) {
    Worker *worker = WORKER;
    worker->source_verdicts = NULL;
    if (!RUN->layout.keep_graph || worker->source_count < LEAST_BLOCK) return;
    if (!is_worth_asking(w, STATE_ATOM, ~0ull) && !is_worth_asking(w, STEP_ATOM, ~0ull)) return;
    Plane *planes = block_of(w)->planes;
    for (u32 i = 0; i < worker->source_count; i++) {
        planes[STATE_PLANE].packed[i] = worker->sources[i].state;
        planes[DELTA_PLANE].packed[i] = NO_BITS;
    }
    load_block(w, worker->source_count, PLANES);
    Verdicts *verdicts = room_for_verdicts(w, 0);
    judge_group(w, STATE_ATOM, ~0ull, verdicts, &(Mask){0});
    judge_group(w, STEP_ATOM, ~0ull, verdicts, &(Mask){0});
    worker->source_verdicts = verdicts;
}

void judge_batch(W *w) {
    Worker *worker = WORKER;
    const Successor *batch = (const Successor *)worker->batch.base;
    u32 count = worker->batched;
    worker->batch_verdicts = NULL;
    worker->inside = worker->unremarkable = (Mask){0};
    if (count < LEAST_BLOCK) return;
    u64 changed = 0;
    for (u32 i = 0; i < count; i++) changed |= batch[i].transition->changed;
    Plane *planes = block_of(w)->planes;
    Verdicts *verdicts = room_for_verdicts(w, 1);
    worker->inside = worker->unremarkable = ~(Mask){0};
    if (is_worth_asking(w, CONSTRAINT, changed) || is_worth_asking(w, INVARIANT, changed)
        || is_worth_asking(w, TRIGGER, changed)) {
        for (u32 i = 0; i < count; i++) planes[STATE_PLANE].packed[i] = batch[i].state;
        load_block(w, count, 1);
    }
    judge_group(w, CONSTRAINT, changed, verdicts, &worker->inside);
    judge_group(w, INVARIANT, changed, verdicts, &worker->unremarkable);
    judge_group(w, TRIGGER, changed, verdicts, &worker->unremarkable);
    bool has_atoms = RUN->layout.keep_graph && is_worth_asking(w, STEP_ATOM, ~0ull);
    if (batch->parent && (has_atoms || is_worth_asking(w, ACTION_CONSTRAINT, ~0ull) || is_worth_asking(w, STEP, ~0ull))) {
        for (u32 i = 0; i < count; i++) {
            planes[STATE_PLANE].packed[i] = worker->sources[batch[i].source].state;
            planes[DELTA_PLANE].packed[i] = delta_of(w, batch[i].transition);
        }
        load_block(w, count, PLANES);
        judge_group(w, ACTION_CONSTRAINT, ~0ull, verdicts, &(Mask){0});
        judge_group(w, STEP, ~0ull, verdicts, &(Mask){0});
        if (has_atoms) judge_group(w, STEP_ATOM, ~0ull, verdicts, &(Mask){0});
    }
    worker->batch_verdicts = verdicts;
}
