/* Searches on several threads, with tables that have to grow many times.
 *
 * The model hands tokens to holders: each of two variables is a set of holders, and a step adds
 * one holder to one of them.
 */
#include "check.h"

enum { HOLDERS = 8, STATES = 1 << 2 * HOLDERS };

static V holders[HOLDERS];
static u32 most_held;
static u64 first_key;
static pthread_mutex_t reporting = PTHREAD_MUTEX_INITIALIZER;

static V init(W *w, const V *s, V *n) {
    n[0] = n[1] = EMPTY_SET;
    rt_emit(w, 0);
    return 0;
}

static void hand_over(W *w, const V *s, V *n, u32 variable, V holder) {
    u32 kept = rt_keep(w, s, n, 2 >> variable);
    Part more = rt_part_union(w, VARIABLE(s[variable], variable, 0), SET_OF(holder));
    V old = rt_assign(w, &n[variable], rt_for_variable(w, variable, more));
    rt_emit(w, 0);
    n[variable] = old;
    rt_release(n, kept);
}

static V next(W *w, const V *s, V *n) {
    Choice choice;
    rt_choose(w, &choice, 2 * HOLDERS);
    while (rt_next(w, &choice)) hand_over(w, s, n, (u32)choice.index / HOLDERS, TUPLE_OF(holders[choice.index % HOLDERS]));
    return 0;
}

/* It makes a new value for each state, so that the table of values grows too. */
static V few_held(W *w, const V *s, V *n) {
    V both = TUPLE_OF(rt_whole(w, VARIABLE(s[0], 0, 0)), rt_whole(w, VARIABLE(s[1], 1, 0)));
    return BOOL(NODE(rt_apply(w, both, N(1)))->size + NODE(s[1])->size <= most_held);
}

static u64 note(u32 finding, u32 formula, u64 key, u32 id, const u32 *state) {
    CHECK(finding == FALSE_FORMULA && formula == 2 && state);
    pthread_mutex_lock(&reporting);
    if (key < first_key) first_key = key;
    pthread_mutex_unlock(&reporting);
    return key;
}

/* Returns a hash of the keys of all the states, in their order. */
static u64 search(u32 workers, u64 memory, bool symmetric, Counts *counts) {
    static Formula *const formulas[] = {init, next, few_held};
    Run *run = riata_open(&(Host){.report = note}, workers, memory, STACK_BYTES);
    CHECK(run);
    W *w = &run->workers->hot;
    for (V i = 0; i < HOLDERS; i++) holders[i] = riata_make(w, MODEL, MODEL, 1, (V[]){'a' + i});
    V orbit = riata_make(w, FUNCTION, 0, HOLDERS, holders);
    Layout layout = {.variables = 2, .slots = 2, .actions = 1, .keep_graph = !symmetric, .keep_ordinals = true};
    layout.after = (u64[]){~0ull, ~0ull, ~0ull};
    layout.columns = (char[]){1, 1};
    layout.growing = (char[]){0, 0};
    layout.orbits = symmetric ? riata_make(w, FUNCTION, 0, 1, &orbit) : 0;
    count_formulas(&layout, (u32[GROUPS]){[INIT] = 1, [NEXT] = 1, [INVARIANT] = 1});
    CHECK(riata_lay_out(run, &layout));
    riata_use(run, formulas);
    first_key = NO_KEY;
    riata_search(run, NO_KEY, NO_KEY);
    riata_count(run, counts);
    u64 hash = 0;
    for (u64 i = 0; i < run->distinct; i++) hash = mix(hash, riata_key(run, i));
    riata_close(run);
    return hash;
}

int main(void) {
    Counts alone, together;
    most_held = 2 * HOLDERS;
    CHECK(search(1, 1 << 28, false, &alone) == search(4, 1 << 28, false, &together));
    CHECK(together.distinct == STATES && together.depth == 2 * HOLDERS + 1 && !together.halt);
    CHECK(together.generated == 1 + (u64)STATES * 2 * HOLDERS && first_key == NO_KEY);

    /* An orbit is a way to divide the holders among four kinds. */
    CHECK(search(1, 1 << 28, true, &alone) == search(4, 1 << 28, true, &together));
    CHECK(together.distinct == (HOLDERS + 1) * (HOLDERS + 2) * (HOLDERS + 3) / 6);

    search(4, 6 << 20, false, &together);
    CHECK(together.halt == OUT_OF_MEMORY && together.distinct < STATES);

    most_held = 5;
    search(4, 1 << 28, false, &together);
    CHECK(first_key != NO_KEY && together.depth == most_held + 2);
}
