/* Evaluate the model's formulas on packed states: by looking them up, or else by their code. */
#include "run.h"

INLINE V run_code(W *w, u32 formula, const V *s, V *n) { return LOAD(RUN->formulas)[formula](w, s, n); }

static V *source_values(W *w) {
    Worker *worker = WORKER;
    if (worker->unpacked != worker->source) {
        look_at(w, worker->source);
        unpack(w, worker->state);
        worker->unpacked = worker->source;
    }
    worker->state[-1] = SMALL_OF(RUN->depth);
    return worker->state;
}

/* A delta does the same to a variable whenever that has the same value. */
static V value_after(W *w, const Successor *it, u32 variable, V before) {
    u64 key = (u64)variable << 32 | before;
    u64 step = it->transition->name;
    Result *known = &WORKER->steps[mix(step, key) >> (64 - RESULT_BITS)];
    if (known->a != step || known->b != key) {
        look_at(w, it->state);
        *known = (Result){step, key, 0, 0, value_at(w, variable)};
    }
    return known->value;
}

/* Of the source, or else of the subject, which is a level deeper. */
static V *values_of(W *w, const u32 *state) {
    Worker *worker = WORKER;
    if (state == worker->source) return source_values(w);
    if (worker->subject_unpacked != state) {
        const Successor *it = worker->taking;
        const V *made = values_made(w, it->transition), *values = made ?: source_values(w);
        for (u32 i = 0; i < RUN->layout.variables; i++)
            worker->subject_values[i] = made || !(it->transition->changed & variable_mask(i)) ? values[i]
                : value_after(w, it, i, values[i]);
        worker->subject_unpacked = state;
    }
    worker->subject_values[-1] = SMALL_OF(RUN->depth + 1);
    return worker->subject_values;
}

static V finish(W *w, V verdict) {
    end_formula(w, verdict == TRUE ? PASSES : FAILS);
    return verdict;
}

bool holds_in(W *w, u32 formula, const u32 *state) {
    if (is_resting(&WORKER->memo.accounts[WORKER->formula = formula].tree))
        return finish(w, run_code(w, formula, values_of(w, state), WORKER->blank)) == TRUE;
    look_at(w, state);
    V verdict = look_up_formula(w, formula);
    if (verdict) return verdict == TRUE;
    V *values = values_of(w, state);
    look_at(w, state);
    begin_formula(w, formula);
    return finish(w, run_code(w, formula, values, WORKER->blank)) == TRUE;
}

V value_in_state(W *w, u32 formula, const u32 *state) {
    return run_code(w, WORKER->formula = formula, values_of(w, state), WORKER->blank);
}

bool holds_in_step(W *w, u32 formula, const u32 *to) {
    Worker *worker = WORKER;
    const u32 *from = worker->source;
    if (is_resting(&worker->memo.accounts[worker->formula = formula].tree))
        return finish(w, run_code(w, formula, source_values(w), values_of(w, to))) == TRUE;
    turn_to_step(w, to == from ? NO_BITS : delta_of(w, worker->taking->transition));
    look_at(w, from);
    V verdict = look_up_formula(w, formula);
    if (verdict) return verdict == TRUE;
    V *next = values_of(w, to), *state = source_values(w);
    look_at(w, from);
    begin_formula(w, formula);
    w->is_of_step = true;
    return finish(w, run_code(w, formula, state, next)) == TRUE;
}

/* Run the code of Next, or of Init if the worker has no source. */
void run_next(W *w, bool is_recorded) {
    Worker *worker = WORKER;
    Run *run = RUN;
    if (worker->parent) source_values(w);
    worker->state[-1] = SMALL_OF(run->depth);
    worker->next[-1] = SMALL_OF(worker->parent ? run->depth + 1 : 0);
    memset(worker->next, 0, run->layout.slots * sizeof(V));
    if (is_recorded) begin_formula(w, worker->formula);
    run_code(w, worker->formula, worker->state, worker->next);
    end_formula(w, PASSES);
}

/* Add each step from the worker's source, or each initial state if it has none. */
void generate(W *w) {
    Worker *worker = WORKER;
    Run *run = RUN;
    u32 formula = worker->formula = (u32)run->layout.first[worker->parent ? NEXT : INIT];
    bool is_recorded = worker->parent && !run->layout.stepwise && !run->examining;
    if (is_recorded) look_at(w, worker->source);
    if (!is_recorded || !look_up_steps(w, formula)) run_next(w, is_recorded);
}
