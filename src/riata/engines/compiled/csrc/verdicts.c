/* Ask the recordings about a whole block of states, or of steps, before any is taken.
 *
 * This runs no code and reports nothing. What it leaves open is evaluated when its turn comes.
 */
#include "run.h"

/* Room for verdicts on each formula, after a first whose `holds` are those with nothing to check. */
static u32 new_verdicts(W *w) {
    Worker *worker = WORKER;
    u32 first = worker->verdict_count ?: 1;
    worker->verdict_count = first + 1 + (u32)RUN->layout.first[GROUPS];
    need(w, &worker->verdicts, (u64)worker->verdict_count * sizeof(Verdicts));
    return first;
}

/* Narrow `states` to those in which the group's formulas all hold, or cannot have changed. */
static void judge_group(W *w, enum Group group, u64 changed, Verdicts *verdicts, Mask *states) {
    Mask asked = *states;
    EACH_FORMULA(i, group) {
        Verdicts *own = verdicts + 1 + i;
        *own = (Verdicts){0};
        if (!(RUN->layout.after[i] & changed) || (group == TRIGGER && LOAD(RUN->triggered[i]))) continue;
        sweep_formula(w, i, &asked, own);
        *states &= group == TRIGGER ? own->fails : own->holds;
    }
}

/* The block is that of the sources, and the steps of each transition are still together. */
void judge_steps(W *w) {
    Worker *worker = WORKER;
    Run *run = RUN;
    if (run->layout.keep_graph && count_of(run, STATE_ATOM)) {
        Mask all = worker->block->columns[ALL_STATES];
        judge_group(w, STATE_ATOM, ~0ull, verdicts_at(w, worker->source_verdicts = new_verdicts(w)), &all);
    }
    if (!count_of(run, STEP) && !count_of(run, ACTION_CONSTRAINT) && !(run->layout.keep_graph && count_of(run, STEP_ATOM))) return;
    const PendingStep *step = (const PendingStep *)worker->pending.base, *end = step + worker->step_count;
    for (Transition *it; step < end && worker->verdict_count < MOST_VERDICTS; step += it->steps) {
        if ((it = transition_at(w, step->transition))->steps < 2) continue;
        Mask states = {0};
        for (u32 i = 0; i < it->steps; i++) put_state(&states, step[i].source);
        turn_to_step(w, delta_of(w, it));
        Verdicts *verdicts = verdicts_at(w, it->verdicts = new_verdicts(w));
        Mask allowed = states, passing = states;
        judge_group(w, ACTION_CONSTRAINT, ~0ull, verdicts, &allowed);
        judge_group(w, STEP, ~0ull, verdicts, &passing);
        if (run->layout.keep_graph) judge_group(w, STEP_ATOM, ~0ull, verdicts, &states);
        verdicts->holds = allowed & passing;
    }
}

/* The first verdicts are the states that are inside the constraints, and those that need no check. */
void judge_batch(W *w) {
    Worker *worker = WORKER;
    Run *run = RUN;
    const Successor *batch = (const Successor *)worker->batch.base;
    worker->batch_verdicts = NULL;
    if (worker->batched < LEAST_BLOCK) return;
    u64 changed = 0, asked = 0;
    Block *block = block_of(w);
    for (u32 i = 0; i < worker->batched; i++) block->states[i] = batch[i].state, changed |= batch[i].transition->changed;
    for (u32 i = (u32)run->layout.first[INVARIANT]; i < run->layout.first[VIEW]; i++)
        if (i < run->layout.first[STEP] || (i >= run->layout.first[CONSTRAINT] && i < run->layout.first[ACTION_CONSTRAINT]) || i >= run->layout.first[TRIGGER])
            asked |= run->layout.after[i];
    if (!(asked & changed)) return;
    load_block(w, worker->batched);
    u32 count = worker->verdict_count;
    Verdicts *verdicts = verdicts_at(w, new_verdicts(w));
    worker->verdict_count = count;
    Mask inside = block->columns[ALL_STATES], valid = inside, untriggered = inside;
    judge_group(w, CONSTRAINT, changed, verdicts, &inside);
    judge_group(w, INVARIANT, changed, verdicts, &valid);
    judge_group(w, TRIGGER, changed, verdicts, &untriggered);
    *verdicts = (Verdicts){inside, valid & untriggered};
    worker->batch_verdicts = verdicts;
}
