/* Walkers on several threads that share their sketches, and recycle their values many times.
 *
 * The model keeps a log of digits. One branch appends the digit that its choice gives, and the
 * other takes the oldest away.
 */
#include "check.h"
#include "walk/walk.h"

Walk *riata_walk_open(Run *run, const WalkSettings *settings);
void riata_walk_close(Walk *walk);
u32 riata_walk_begin(Walk *walk, bool check);
void riata_walk_from(Walk *walk, u64 number);
u32 riata_walk(Walk *walk, u64 end);
void riata_walk_recycle(Walk *walk);
u32 riata_walk_expand(Walk *walk, const V *state, u32 level, u32 draws, u64 first, u64 end);

enum { BEHAVIOURS = 400, LENGTH = 70, SKETCH_BYTES = 2 << SKETCH_BITS, NEVER = 1000, ROOMY = 1 << 26 };
enum { SHORT = 2 }; /* The number of the invariant. */

static u32 longest = NEVER;

static V offer(W *w, V *n, V log, u32 action) {
    n[0] = log;
    rt_offer(w, action);
    return n[0] = 0;
}

static V init(W *w, const V *s, V *n) { return offer(w, n, EMPTY_TUPLE, 0); }
static V is_short(W *w, const V *s, V *n) { return BOOL(NODE(s[0])->size <= longest); }
static V is_empty(W *w, const V *s, V *n) { return BOOL(s[0] == EMPTY_TUPLE); }
static V append(W *w, const V *s, V *n) { return offer(w, n, rt_append(w, s[0], s[1]), 0); }
static V drop(W *w, const V *s, V *n) { return s[0] == EMPTY_TUPLE ? 0 : offer(w, n, rt_tail(w, s[0]), 1); }

/* []<>empty /\ []<>~empty, which no behaviour that ends by stuttering satisfies. */
static const Temporal temporal[] = {
    {STATE_IS, 1, 0, 0, 0}, {EVENTUALLY, 1, 0, 0, 1}, {ALWAYS, 1, 1, 1, 1},
    {STATE_IS, 0, 0, 0, 0}, {EVENTUALLY, 1, 0, 2, 1}, {ALWAYS, 1, 1, 3, 1}, {AND, 1, 0, 4, 2},
};
static const u32 operands[] = {0, 1, 3, 4, 2, 5}, violation[] = {6};

typedef struct {
    u64 first, end, heap_bytes, guided, remembers, obligations;
    unsigned char *sketches;
    u64 taken[2], recycled, heap_used;
    Walk *walk;
    u32 outcome;
} Trial;

static void *try(void *argument) {
    static Formula *const formulas[] = {init, NULL, is_short, is_empty, append, drop};
    static const u32 choice[] = {0, N(1), 0, N(2), 0, N(3), 1, 0}, first_choice[] = {0, 3, 4};
    Trial *it = argument;
    Run *run = riata_open(&(Host){0}, 1, 1 << 28, STACK_BYTES);
    Layout layout = {.variables = 1, .slots = 2, .actions = 2, .check_deadlock = 1};
    count_formulas(&layout, (u32[GROUPS]){[INIT] = 1, [NEXT] = 1, [INVARIANT] = 1, [STATE_ATOM] = 1});
    CHECK(run && riata_lay_out(run, &layout));
    riata_use(run, formulas);
    WalkSettings settings = {
        7, LENGTH, it->guided, it->remembers, it->heap_bytes, 4, 1, 2, 7, it->obligations, 0,
        choice, first_choice, temporal, operands, violation, it->sketches, it->taken,
    };
    CHECK((it->walk = riata_walk_open(run, &settings)) && riata_walk_begin(it->walk, true) == FINISHED);
    riata_walk_from(it->walk, it->first);
    for (; (it->outcome = riata_walk(it->walk, it->end)) == FULL; it->recycled++) riata_walk_recycle(it->walk);
    it->heap_used = run->heap_used;
    return NULL;
}

static void finish(Trial *it) {
    Run *run = it->walk->run;
    riata_walk_close(it->walk);
    riata_close(run);
}

static void test_threads_memory_and_recycling_change_nothing(void) {
    static unsigned char alone[SKETCH_BYTES], shared[SKETCH_BYTES], empty[SKETCH_BYTES];
    Trial whole = {.end = BEHAVIOURS, .heap_bytes = ROOMY, .sketches = alone};
    Trial halves[] = {
        {.end = BEHAVIOURS / 2, .remembers = 1, .sketches = shared},
        {.first = BEHAVIOURS / 2, .end = BEHAVIOURS, .remembers = 1, .sketches = shared},
    };
    pthread_t threads[2];
    try(&whole);
    for (u32 i = 0; i < 2; i++) CHECK(!pthread_create(&threads[i], NULL, try, &halves[i]));
    for (u32 i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    CHECK(whole.outcome == FINISHED && whole.taken[0] + whole.taken[1] == BEHAVIOURS * LENGTH);
    CHECK(whole.taken[0] == halves[0].taken[0] + halves[1].taken[0]);
    CHECK(!whole.recycled && halves[0].recycled > 3 && halves[0].heap_used < whole.heap_used / 4);
    CHECK(!memcmp(alone, shared, SKETCH_BYTES) && memcmp(alone, empty, SKETCH_BYTES));
    finish(&whole);
    for (u32 i = 0; i < 2; i++) finish(&halves[i]);
}

static void test_guidance_outlasts_recycling(void) {
    Trial roomy = {.end = BEHAVIOURS, .heap_bytes = ROOMY, .guided = 1}, tight = {.end = BEHAVIOURS, .guided = 1};
    try(&roomy);
    try(&tight);
    CHECK(tight.outcome == FINISHED && tight.recycled && roomy.taken[1] == tight.taken[1]);
    CHECK(roomy.taken[1] > BEHAVIOURS * LENGTH / 3); /* Uniform choice gives it a quarter. */
    finish(&roomy);
    finish(&tight);
}

static void test_a_failure_and_the_moves_before_it(void) {
    Trial it = {.end = BEHAVIOURS, .heap_bytes = ROOMY};
    longest = 5;
    try(&it);
    Status *status = &it.walk->status;
    CHECK(it.outcome == FAILED && status->kind == FALSE_FORMULA && status->formula == SHORT);
    V before = step_at(it.walk, status->shown - 2)->state[0];
    CHECK(riata_walk_expand(it.walk, &before, 1, 1, 0, 4) == FINISHED && status->shown == 5);
    CHECK(step_at(it.walk, 1)->verdict == BROKEN + 2 * SHORT && step_at(it.walk, 4)->verdict == INSIDE);
    longest = NEVER;
    finish(&it);
}

static void test_a_loop_is_found(void) {
    Trial it = {.end = BEHAVIOURS, .obligations = 1};
    try(&it);
    CHECK(it.outcome == FAILED && it.walk->status.kind == LASSO);
    u64 loop = it.walk->status.loop, last = it.walk->status.shown - 1;
    CHECK(loop < last && step_at(it.walk, loop)->state[0] == EMPTY_TUPLE && step_at(it.walk, last)->state[0] == EMPTY_TUPLE);
    finish(&it);
}

int main(void) {
    test_threads_memory_and_recycling_change_nothing();
    test_guidance_outlasts_recycling();
    test_a_failure_and_the_moves_before_it();
    test_a_loop_is_found();
}
