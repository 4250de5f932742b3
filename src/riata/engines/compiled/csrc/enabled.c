/* ENABLED, with the search for a witness that semantics/evaluate/actions.py describes. */
#include "run.h"

typedef struct {
    Continuation *action;
    Cell *up;
    const V *state;
    V guesses;
    V *fixed, *next; /* The values guessed so far, and the copy that the action works on. */
    u32 budget;
    int enabled;
} Question;

static void ask(W *w, void *argument) {
    Question *q = argument;
    memcpy(q->next, q->fixed, RUN->layout.slots * sizeof(V));
    q->enabled = q->action(w, q->up, q->next);
}

/* Go on from a failed attempt, if it failed by reading a variable without a value. */
static bool guess(W *w, Question *q) {
    u64 index = ((Cell)WORKER->unassigned - (Cell)q->next) / sizeof(V);
    if (LOAD(RUN->halt) || index >= RUN->layout.slots || q->fixed[index]) return false;
    V near[3];
    u32 count = 0;
    if (index < RUN->layout.variables && q->state[index]) near[count++] = q->state[index];
    if (count && is_integer(near[0])) {
        near[count++] = rt_add(w, near[0], SMALL_OF(1));
        near[count++] = rt_subtract(w, near[0], SMALL_OF(1));
    }
    const Node *others = NODE(q->guesses);
    for (u32 i = 0; i < count + others->size && q->budget; i++) {
        q->budget--;
        q->fixed[index] = i < count ? near[i] : others->item[i - count];
        if (attempt(w, ask, q) ? q->enabled : guess(w, q)) return true;
    }
    q->fixed[index] = 0;
    return false;
}

/* It `divides` if it is all of a test, so that its choices can be recorded. */
int rt_enabled(W *w, Continuation *action, Cell *up, const V *s, V guesses, int divides) {
    u64 slots = RUN->layout.slots;
    u32 nested = w->nested, solving = w->solving++;
    w->nested += !divides;
    rt_read_step(w);
    V *from = room(w, 2 * slots + 1);
    w->top += 2 * slots + 1;
    Question q = {action, up, s, guesses, from, from + slots + 1, MAX_GUESSES, 0};
    memset(q.fixed, 0, slots * sizeof(V));
    q.next[-1] = s[-1] + 8;
    bool is_guessed = !attempt(w, ask, &q);
    if (is_guessed && WORKER->memo.is_sweeping) rt_fail(w); /* An effect may have been refused. */
    if (is_guessed) {
        rt_unrepeatable(w);
        w->nested++;
        q.enabled = guess(w, &q);
    }
    w->top = from;
    w->nested = nested;
    w->solving = solving;
    if (is_guessed && !q.enabled) rt_fail(w);
    return q.enabled;
}
