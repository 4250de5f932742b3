/* What the runtime's tests share. Each is a program that exits with 0 if all is well. */
#include <stdio.h>
#include <stdlib.h>

#include "run.h"

Run *riata_open(const Host *host, u32 workers, u64 memory, u64 stack_bytes);
void riata_close(Run *run);
bool riata_lay_out(Run *run, const Layout *layout);
void riata_use(Run *run, Formula *const *formulas);
V riata_make(W *w, u32 tag, V shape, u32 size, const V *items);
V riata_evaluate(Run *run, u32 formula);
void riata_search(Run *run, u64 depth, u64 pause_at);
u64 riata_key(Run *run, u64 number);
void riata_stop(Run *run);
void riata_count(Run *run, Counts *counts);

#define CHECK(condition) \
    ((condition) ? (void)0 : (printf("%s:%d: %s\n", __FILE__, __LINE__, #condition), exit(1)))
#define N(i) SMALL_OF(i)
#define ITEMS(...) sizeof((V[]){__VA_ARGS__}) / sizeof(V), (V[]){__VA_ARGS__}
#define SET_OF(...) rt_set_of(w, ITEMS(__VA_ARGS__))
#define TUPLE_OF(...) rt_build(w, 0, ITEMS(__VA_ARGS__))

enum { STACK_BYTES = 40 << 20 };

/* Number the groups of a layout, given how many formulas each has. */
static void count_formulas(Layout *layout, const u32 counts[GROUPS]) {
    for (u32 group = 0; group < GROUPS; group++)
        layout->first[group + 1] = layout->first[group] + counts[group];
}
