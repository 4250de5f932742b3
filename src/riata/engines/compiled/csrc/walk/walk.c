/* Take steps at random, and check them.
 *
 * A choice is a branch of Next with values for its constant quantifiers. Choices are tried in a
 * random order until one has a successor, so only that one's successors are ever generated.
 */
#include "walk.h"

#include <stdlib.h>

enum { STACK_RESERVE = 32 << 20, RECENT_CREDIT = 1 << 15, RECENT_WORTH = 8, RECENT_REST = 1 << 20 };
enum Try { DISABLED, CONSTRAINED, TAKEN, FALSIFIED };

INLINE Step *offer_at(W *w, u64 i) { return (Step *)(WORKER->batch.base + i * step_bytes(RUN)); }

void rt_offer(W *w, u32 action) {
    Worker *worker = WORKER;
    if (worker->batched == ~0u) halt(w, OUT_OF_NUMBERS);
    need(w, &worker->batch, (worker->batched + 1ull) * step_bytes(RUN));
    Step *it = offer_at(w, worker->batched++);
    it->action = action;
    for (u32 i = 0; i < RUN->layout.variables; i++) {
        V value = it->state[i] = worker->next[i];
        if (!LIKELY(value && TAG(value) != SYMBOLIC)) check_comparable(w, value ?: FAIL);
    }
}

int rt_has_offers(W *w) { return WORKER->batched != 0; }

INLINE void copy_state(W *w, V *to, const V *from) {
    for (u64 i = 0, count = RUN->layout.variables; i < count; i++) to[i] = from[i];
}

INLINE bool group_holds(W *w, enum Group group, const V *s, V *n) {
    MEMBERS(i, group) if (!formula_holds(w, i, s, n)) return false;
    return true;
}

/* Where a state would be remembered, or NULL. Behaviours come back to the same few states far more
 * often than to the rest, and checking a state can cost more than finding it. */
INLINE V *recent_place(W *w, Walk *walk, const V *state) {
    if (!walk->recent_count) return NULL;
    if (--walk->credit < 0) {
        if (walk->credit == -RECENT_REST) walk->credit = RECENT_CREDIT;
        return NULL;
    }
    u32 variables = (u32)RUN->layout.variables;
    return walk->recent + ((u64)hash_words(0, variables, state) * walk->recent_count >> 32) * variables;
}

/* As in a search, a successor outside the constraints must still satisfy the properties. */
INLINE enum Verdict judge(W *w, Walk *walk, const Step *from, Step *to) {
    V *place = recent_place(w, walk, to->state);
    bool familiar = place && same_words(place, to->state, (u32)RUN->layout.variables);
    to->familiar = familiar;
    bool inside = (familiar || group_holds(w, CONSTRAINT, to->state, NULL))
               && group_holds(w, ACTION_CONSTRAINT, from->state, to->state);
    if (!(familiar || group_holds(w, INVARIANT, to->state, NULL)) || !group_holds(w, STEP, from->state, to->state))
        return BROKEN;
    if (familiar && walk->credit < RECENT_CREDIT) walk->credit += RECENT_WORTH;
    if (place && inside && !familiar) copy_state(w, place, to->state);
    return inside ? INSIDE : OUTSIDE;
}

/* The branches are the formulas after all the groups. */
INLINE u32 offers_of(W *w, Walk *walk, Step *from, u32 choice) {
    const u32 *chosen = choice_at(walk, choice);
    V *arguments = from->state + RUN->layout.slots - walk->settings.arity;
    for (u32 i = 0; i < walk->settings.arity; i++) arguments[i] = chosen[i + 1];
    WORKER->batched = 0;
    WORKER->next[-1] = from->level + 8;
    formula_holds(w, (u32)RUN->layout.first[GROUPS] + chosen[0], from->state, WORKER->next);
    return WORKER->batched;
}

INLINE enum Try try_choice(W *w, Walk *walk, u32 choice, u32 draws) {
    Step *from = step_at(walk, walk->depth), *to = step_at(walk, walk->depth + 1);
    to->choice = choice;
    to->draws = WORKER->parent = draws; /* It seeds RandomElement and its kin. */
    u32 count = offers_of(w, walk, from, choice);
    if (!count) return DISABLED;
    walk->status.generated += count;
    to->level = from->level + 8;
    for (u64 bits = draws; count; count--) {
        Step *it = offer_at(w, count == 1 ? 0 : below(bits = scramble(bits), count));
        to->action = it->action;
        copy_state(w, to->state, it->state);
        walk->status.shown = walk->depth + 2;
        enum Verdict verdict = judge(w, walk, from, to);
        if (verdict != OUTSIDE) return verdict == INSIDE ? TAKEN : FALSIFIED;
        memmove(it, offer_at(w, count - 1), walk->status.step_bytes);
    }
    walk->status.shown = walk->depth + 1;
    return CONSTRAINED;
}

/* The choices are shuffled only as far as they are tried. */
static enum Try try_any(W *w, Walk *walk) {
    enum Try best = DISABLED;
    u32 *untried = walk->untried;
    for (u32 i = 0; i < walk->favours; i++) {
        u32 choice = favoured_choice(walk);
        enum Try outcome = try_choice(w, walk, choice, (u32)draw(walk) | 1);
        if (outcome >= TAKEN) return outcome;
        walk->status.retries++;
    }
    for (u32 left = (u32)walk->settings.choices; left; left--) {
        u64 bits = draw(walk);
        u32 place = below(bits, left), choice = untried[place];
        untried[place] = untried[left - 1];
        untried[left - 1] = choice;
        enum Try outcome = try_choice(w, walk, choice, (u32)bits | 1);
        if (outcome >= TAKEN) return outcome;
        if (outcome > best) best = outcome;
        walk->status.retries++;
    }
    return best;
}

static bool found(W *w, Walk *walk, u64 kind) {
    walk->status.kind = kind;
    walk->status.formula = WORKER->formula;
    return false;
}

static void fail_if_enabled(W *w, void *argument) {
    Walk *walk = argument;
    step_at(walk, walk->depth + 1)->draws = WORKER->parent = 1;
    for (u32 left = (u32)walk->settings.choices; left; left--)
        if (offers_of(w, walk, step_at(walk, walk->depth), walk->untried[left - 1])) rt_fail(w);
}

/* Whether a behaviour of full length ends in a deadlock. An error in a further step is none. */
static bool is_stuck(W *w, Walk *walk) {
    if (!RUN->layout.check_deadlock) return false;
    walk->status.examining = true;
    bool stuck = attempt(w, fail_if_enabled, walk);
    walk->status.examining = false;
    memset(WORKER->next, 0, RUN->layout.slots * sizeof(V));
    poll(w);
    return stuck;
}

/* Whether the behaviour passes. */
static bool walk_behaviour(W *w, Walk *walk) {
    Status *status = &walk->status;
    const WalkSettings *settings = &walk->settings;
    walk->random = scramble(settings->seed + status->number * STRIDE);
    for (u32 i = 0; i < settings->choices; i++) walk->untried[i] = i;
    const u32 *decisions = NULL; /* A choice and draws for each state, where a prefix is repeated. */
    u32 repeated = walk->guide ? guided_prefix(walk, &decisions) : 0;
    Step *first = step_at(walk, 0);
    first->choice = repeated ? decisions[0] : below(draw(walk), status->starts);
    first->level = SMALL_OF(1);
    copy_state(w, first->state, (V *)walk->starts.base + first->choice * RUN->layout.variables);
    status->behaviours++;
    for (walk->depth = walk->sketched = 0;; walk->depth++) {
        u32 depth = walk->depth;
        status->shown = depth + 1;
        if (depth + 1 - walk->sketched == SKETCHED_AT_ONCE) sketch_path(w, walk);
        if (settings->obligations && closes_fair_loop(w, walk)) return false;
        if (walk->guide && depth && depth >= repeated) guide_step(w, walk);
        poll(w);
        need(w, &walk->path, (depth + 2ull) * status->step_bytes);
        if (depth == settings->length) return !is_stuck(w, walk) || found(w, walk, DEADLOCK);
        enum Try outcome = DISABLED;
        if (depth + 1 < repeated) outcome = try_choice(w, walk, decisions[2 * depth + 2], decisions[2 * depth + 3]);
        if (outcome < TAKEN) outcome = try_any(w, walk);
        if (outcome == DISABLED && RUN->layout.check_deadlock) return found(w, walk, DEADLOCK);
        if (outcome < TAKEN) return true;
        settings->taken[step_at(walk, depth + 1)->action]++;
        if (outcome == FALSIFIED) return found(w, walk, FALSE_FORMULA);
    }
}

typedef struct {
    Walk *walk;
    u64 argument, end;
    enum Outcome outcome;
} Errand;

static enum Outcome run_errand(Walk *walk, void (*work)(W *, void *), u64 argument, u64 end) {
    W *w = &walk->run->workers->hot;
    Errand errand = {walk, argument, end, FINISHED};
    WORKER->stack_limit = (char *)__builtin_frame_address(0) - RUN->stack_bytes + STACK_RESERVE;
    memset(WORKER->next, 0, RUN->layout.slots * sizeof(V)); /* A failure leaves values there. */
    walk->status.stutters = false;
    start_work(w);
    if (!attempt(w, work, &errand)) {
        found(w, walk, FAULT);
        errand.outcome = LOAD(RUN->halt) ? HALTED : FAILED;
    }
    attempt(w, sketch_path, walk); /* What a failure left over. */
    stop_work(w);
    return errand.outcome;
}

static void walk_until(W *w, void *argument) {
    Errand *errand = argument;
    Walk *walk = errand->walk;
    Status *status = &walk->status;
    while (status->number < errand->end) {
        if (RUN->heap_used - walk->kept.used > walk->settings.heap_bytes + walk->kept.used) {
            errand->outcome = FULL;
            return;
        }
        poll(w);
        if (!walk_behaviour(w, walk)) {
            errand->outcome = FAILED;
            return;
        }
        sketch_path(w, walk);
        if (walk->guide) guide_behaviour(w, walk);
        if (has_new_constants(walk)) keep_heap(w, walk);
        status->ended++;
        status->lengths += walk->depth;
        status->squares += (double)walk->depth * walk->depth;
        status->number++;
    }
}

/* Take the behaviours from `status.number` up to `end`. After FULL, recycle and call again. */
EXPORT u32 riata_walk(Walk *walk, u64 end) { return run_errand(walk, walk_until, 0, end); }

/* The next behaviour has this number, and owes nothing to those before. */
EXPORT void riata_walk_from(Walk *walk, u64 number) {
    walk->status.number = number;
    if (walk->guide) reset_guide(walk);
}

EXPORT void riata_walk_recycle(Walk *walk) { recycle_heap(walk); }

static void list_starts(W *w, void *argument) {
    Errand *errand = argument;
    Walk *walk = errand->walk;
    u64 bytes = RUN->layout.variables * sizeof(V);
    need(w, &walk->path, 2 * walk->status.step_bytes);
    WORKER->parent = WORKER->batched = 0;
    WORKER->state[-1] = WORKER->next[-1] = SMALL_OF(0);
    formula_holds(w, (u32)RUN->layout.first[INIT], WORKER->state, WORKER->next);
    if (errand->argument) walk->status.generated += WORKER->batched;
    Step *it = step_at(walk, 0);
    it->level = SMALL_OF(1);
    walk->status.shown = 1;
    for (u32 i = 0; i < WORKER->batched; i++) {
        poll(w);
        copy_state(w, it->state, offer_at(w, i)->state);
        bool inside = group_holds(w, CONSTRAINT, it->state, NULL);
        if (errand->argument
            && !(group_holds(w, INVARIANT, it->state, NULL) && group_holds(w, INITIAL, it->state, NULL))) {
            found(w, walk, FALSE_FORMULA);
            errand->outcome = FAILED;
            return;
        }
        if (!inside) continue;
        need(w, &walk->starts, (walk->status.starts + 1) * bytes);
        memcpy(walk->starts.base + walk->status.starts++ * bytes, it->state, bytes);
    }
    keep_heap(w, walk);
}

/* List the initial states. Only one walker needs to check them. */
EXPORT u32 riata_walk_begin(Walk *walk, bool check) { return run_errand(walk, list_starts, check, 0); }

EXPORT const V *riata_walk_starts(Walk *walk) { return (V *)walk->starts.base; }

static void generate_offers(W *w, void *argument) {
    Errand *errand = argument;
    offers_of(w, errand->walk, step_at(errand->walk, 0), (u32)errand->argument);
}

static void judge_last(W *w, void *argument) {
    Walk *walk = ((Errand *)argument)->walk;
    Step *to = step_at(walk, walk->status.shown - 1);
    enum Verdict verdict = judge(w, walk, step_at(walk, 0), to);
    to->verdict = verdict == BROKEN ? BROKEN + 2 * WORKER->formula : verdict;
}

static void list_successors(W *w, void *argument) {
    Errand errand = *(Errand *)argument;
    Walk *walk = errand.walk;
    walk->status.shown = 1;
    for (; errand.argument < errand.end; errand.argument++) {
        bool faulty = !attempt(w, generate_offers, &errand);
        if (faulty) memset(WORKER->next, 0, RUN->layout.slots * sizeof(V));
        for (u32 i = 0; i < (faulty ? 1 : WORKER->batched); i++) {
            poll(w);
            need(w, &walk->path, ++walk->status.shown * walk->status.step_bytes);
            Step *to = step_at(walk, walk->status.shown - 1);
            to->choice = (u32)errand.argument;
            to->level = step_at(walk, 0)->level + 8;
            copy_state(w, to->state, (faulty ? step_at(walk, 0) : offer_at(w, i))->state);
            if (faulty || !attempt(w, judge_last, &errand)) to->verdict = BROKEN + 2 * WORKER->formula + 1;
        }
    }
    poll(w);
}

/* Put on the path a state, and then its successors by a stretch of choices, each with a verdict. */
EXPORT u32 riata_walk_expand(Walk *walk, const V *state, u32 level, u32 draws, u64 first, u64 end) {
    walk->run->workers->parent = draws;
    step_at(walk, 0)->level = SMALL_OF(level);
    memcpy(step_at(walk, 0)->state, state, walk->run->layout.variables * sizeof(V));
    return run_errand(walk, list_successors, first, end);
}

EXPORT void riata_walk_close(Walk *walk) {
    Region *regions[] = {&walk->path, &walk->starts, &walk->digests, &walk->truths, &walk->kept.entries};
    for (u32 i = 0; i < sizeof regions / sizeof *regions; i++) release(regions[i]);
    close_guide(walk);
    free(walk->untried);
    free(walk->recent);
    free(walk->parts);
    free(walk->changes);
    free(walk->scans);
    free(walk);
}

/* The run has one worker, and has been laid out. NULL if there is no room. */
EXPORT Walk *riata_walk_open(Run *run, const WalkSettings *settings) {
    Walk *walk = calloc(1, sizeof *walk);
    if (!walk) return NULL;
    walk->run = run;
    walk->settings = *settings;
    walk->sketched = 1;
    walk->credit = RECENT_CREDIT;
    if (settings->remembers && run->layout.variables) walk->recent_count = RECENT_BYTES / sizeof(V) / run->layout.variables;
    Region *regions[] = {&walk->path, &walk->starts, &walk->digests, &walk->truths, &walk->kept.entries};
    bool opened = (walk->untried = calloc(settings->choices + 16, sizeof(u32)))
               && (walk->recent = calloc(RECENT_BYTES, 1))
               && (walk->parts = calloc(run->layout.variables + 8, sizeof(u64)))
               && (walk->changes = calloc(SKETCHED_AT_ONCE * run->layout.variables + 4, sizeof(Change)))
               && (walk->scans = calloc(settings->temporals + 4, sizeof(Scan)))
               && (!settings->guided || open_guide(walk));
    for (u32 i = 0; i < sizeof regions / sizeof *regions; i++)
        opened = opened && reserve(regions[i], run->memory_limit, false);
    walk->status.path = walk->path.base;
    walk->status.step_bytes = step_bytes(run);
    if (opened) return walk;
    riata_walk_close(walk);
    return NULL;
}
