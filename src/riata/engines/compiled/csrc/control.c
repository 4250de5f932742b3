/* Failure, stopping, and the pause in which one worker has the tables to itself.
 *
 * A worker is active while it may hold a pointer into a table. It polls at the start of every
 * loop and recursive call, which is also how a search stops promptly.
 */
#include "run.h"

void rt_fail(W *w) {
    WORKER->unassigned = NULL;
    RETURN_TO(*WORKER->escape, 1);
}

void rt_unassigned(W *w, const V *slot) {
    WORKER->unassigned = slot;
    RETURN_TO(*WORKER->escape, 1);
}

/* Whether `work` ran to its end. If not, it failed, or the run has halted. */
bool attempt(W *w, void (*work)(W *, void *), void *argument) {
    jmp_buf here, *outer = WORKER->escape;
    V *top = w->top;
    u64 depth = w->depth;
    WORKER->escape = &here;
    if (SAVE_PLACE(here)) {
        WORKER->escape = outer;
        w->top = top;
        w->depth = depth;
        return false;
    }
    work(w, argument);
    WORKER->escape = outer;
    return true;
}

static void force(W *w, void *thunk) { rt_force(w, thunk); }

int rt_fails(W *w, Thunk *thunk) {
    u32 nested = w->nested;
    rt_unrepeatable(w);
    if (attempt(w, force, thunk)) return false;
    w->nested = nested;
    if (LOAD(RUN->halt) || WORKER->memo.is_sweeping) rt_fail(w); /* An effect may have been refused. */
    return true;
}

V rt_try(W *w, Thunk *thunk) {
    u32 nested = w->nested;
    if (attempt(w, force, thunk)) return rt_whole(w, thunk->kept[0]);
    w->nested = nested;
    rt_unrepeatable(w);
    return 0;
}

void set_halt(Run *run, enum Halt why) {
    u32 running = RUNNING;
    if (SWAP_IF(run->halt, running, why)) ADD(run->attention, 1);
}

void halt(W *w, enum Halt why) {
    set_halt(RUN, why);
    rt_fail(w);
}

void start_work(W *w) {
    Run *run = RUN;
    LOCK(&run->lock);
    while (run->paused) {
        Move *move = run->move;
        if (move && LOAD(move->cursor) < 1ull << move->from->bits) {
            move->helpers++;
            UNLOCK(&run->lock);
            move_entries(move);
            LOCK(&run->lock);
            move->helpers--;
            WAKE_ALL(&run->changed);
        } else {
            WAIT(&run->changed, &run->lock);
        }
    }
    run->active++;
    UNLOCK(&run->lock);
}

void stop_work(W *w) {
    Run *run = RUN;
    LOCK(&run->lock);
    run->active--;
    if (run->paused) WAKE_ALL(&run->changed);
    UNLOCK(&run->lock);
}

/* False if another worker paused first; its pause is over by then. */
bool pause_others(W *w) {
    Run *run = RUN;
    LOCK(&run->lock);
    bool first = !run->paused;
    if (first) {
        run->paused = true;
        ADD(run->attention, 1);
        while (run->active > 1) WAIT(&run->changed, &run->lock);
    }
    UNLOCK(&run->lock);
    if (!first) attend(w);
    return first;
}

void move_together(Run *run, Move *move) {
    LOCK(&run->lock);
    run->move = move;
    WAKE_ALL(&run->changed);
    UNLOCK(&run->lock);
    move_entries(move);
    LOCK(&run->lock);
    run->move = NULL;
    while (move->helpers) WAIT(&run->changed, &run->lock);
    UNLOCK(&run->lock);
}

void resume_others(W *w) {
    Run *run = RUN;
    LOCK(&run->lock);
    run->paused = false;
    ADD(run->attention, (u32)-1);
    WAKE_ALL(&run->changed);
    UNLOCK(&run->lock);
}

void attend(W *w) {
    stop_work(w);
    start_work(w);
    if (LOAD(RUN->halt)) rt_fail(w);
}

void rt_poll(W *w) {
    if ((char *)__builtin_frame_address(0) < WORKER->stack_limit) rt_fail(w);
    poll(w);
}

void rt_enter(W *w, u64 step) {
    w->depth += step;
    /* Each call may go through many LET definitions, which the stated limit does not count. */
    if (w->depth % DEFINITION > MAX_RECURSION || w->depth / DEFINITION > 20 * MAX_RECURSION) rt_fail(w);
    rt_poll(w);
}

V rt_host(W *w, u32 operation, V level, u32 count, const V *args) {
    stop_work(w); /* The host may wait for a lock that another worker holds. */
    V value = RUN->host.compute(w, operation, WORKER->parent, WORKER->subject, level, count, args);
    start_work(w);
    if (!value) rt_fail(w);
    return value;
}
