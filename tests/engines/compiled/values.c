/* Operations on values, against simple models of them. */
#include "check.h"

static u32 asked_of_host;

static V refuse(W *w, u32 operation, u32 parent, const V *successor, V level, u32 count, const V *args) {
    asked_of_host++;
    return 0;
}

static V set_of_bits(W *w, u64 bits, u32 spread) {
    V *from = w->top;
    for (u32 i = 64; i--;)
        for (u32 j = 0; j < spread && bits >> i & 1; j++) rt_push(w, TUPLE_OF(N(i), N(j)));
    return rt_set(w, from);
}

static V sets_behave_like_bit_masks(W *w, const V *s, V *n) {
    for (u64 round = 0; round < 600; round++) {
        u64 a = mix(round, 1) & mix(round / 2, 2), b = mix(round, 3) >> round % 64;
        u32 spread = round % 3 ? 1 : 7, i = round % 64; /* Both sides of the limit of scanning. */
        V x = set_of_bits(w, a, spread), y = set_of_bits(w, b, spread), element = TUPLE_OF(N(i), N(0));
        CHECK(rt_union(w, x, y) == set_of_bits(w, a | b, spread));
        CHECK(rt_intersection(w, x, y) == set_of_bits(w, a & b, spread));
        CHECK(rt_difference(w, x, y) == set_of_bits(w, a & ~b, spread));
        CHECK(rt_big_union(w, SET_OF(x, y, EMPTY_SET)) == rt_union(w, x, y));
        CHECK(rt_subset(w, x, y) == BOOL(!(a & ~b)));
        CHECK(rt_admits(w, x, element) == BOOL(a >> i & 1));
        CHECK(rt_cardinality(w, x) == N(__builtin_popcountll(a) * spread));
        CHECK(rt_insert(w, x, element) == rt_union(w, x, SET_OF(element)));
        CHECK(rt_remove(w, x, element) == rt_difference(w, x, SET_OF(element)));
        Filter filter = {.count = 2, .words = (V[]){N(1), N(i)}};
        CHECK(select_elements(w, x, &filter) == set_of_bits(w, a & 1ull << i, spread) && filter.is_exact);
    }
    return TRUE;
}

static V described_sets_are_listed_in_order(W *w, const V *s, V *n) {
    V nine = rt_range(w, N(1), N(9));
    V all[] = {rt_describe_subsets(w, nine), rt_describe_functions(w, nine, SET_OF(FALSE, TRUE))};
    for (u32 k = 0; k < 2; k++) {
        CHECK(TAG(all[k]) == SYMBOLIC && rt_count(w, all[k]) == 512);
        for (u64 i = 1; i < 512; i++) {
            CHECK(compare(w, rt_nth(w, all[k], i - 1), rt_nth(w, all[k], i)) < 0);
            CHECK(rt_admits(w, all[k], rt_nth(w, all[k], i)) == TRUE);
        }
        CHECK(rt_cardinality(w, rt_settle(w, all[k])) == N(512));
    }
    V widest = rt_range(w, N(1), N(62)), subsets = rt_describe_subsets(w, widest);
    CHECK(rt_nth(w, subsets, (1ull << 62) - 1) == widest);
    CHECK(rt_cardinality(w, rt_nth(w, subsets, 1ull << 61)) == N(31));
    return TRUE;
}

static V integers_cross_the_size_of_a_word(W *w, const V *s, V *n) {
    i64 samples[] = {0, 1, -1, 7, -7, (1 << 28) - 1, 1 << 28, -(1 << 28), -(1 << 28) - 1, 1ll << 31};
    for (u32 i = 0; i < 10; i++)
        for (u32 j = 0; j < 10; j++) {
            i64 a = samples[i], b = samples[j];
            V x = integer_of(w, a), y = integer_of(w, b);
            CHECK(rt_add(w, x, y) == integer_of(w, a + b));
            CHECK(rt_subtract(w, x, y) == integer_of(w, a - b));
            CHECK(rt_multiply(w, x, y) == integer_of(w, a * b));
            CHECK(LESS(x, y) == (a < b));
            if (b <= 0) continue;
            V remainder = rt_remainder(w, x, y);
            CHECK(rt_between(w, remainder, N(0), integer_of(w, b - 1)) == TRUE);
            CHECK(rt_add(w, rt_multiply(w, rt_divide(w, x, y), y), remainder) == x);
        }
    return TRUE;
}

static V functions_have_one_form(W *w, const V *s, V *n) {
    V f = rt_merge(w, rt_singleton(w, N(2), TRUE), rt_singleton(w, N(0), TRUE));
    CHECK(rt_domain(w, f) == SET_OF(N(0), N(2)) && !rt_lookup(w, f, N(1)));
    CHECK(rt_apply(w, rt_replace(w, f, N(2), FALSE), N(2)) == FALSE);
    V pair = rt_merge(w, rt_singleton(w, N(2), N(6)), rt_singleton(w, N(1), N(5)));
    CHECK(pair == TUPLE_OF(N(5), N(6)) && pair == rt_append(w, TUPLE_OF(N(5)), N(6)));
    CHECK(!rt_lookup(w, pair, N(0)) && !rt_lookup(w, pair, N(3)) && !rt_lookup(w, pair, TRUE));
    CHECK(rt_subsequence(w, rt_concatenate(w, pair, pair), N(2), N(2)) == rt_tail(w, pair));
    CHECK(rt_tail(w, rt_tail(w, pair)) == EMPTY_TUPLE);
    return TRUE;
}

static V head_of_nothing(W *w, const V *s, V *n) { return rt_head(w, EMPTY_TUPLE); }
static V sum_with_a_set(W *w, const V *s, V *n) { return rt_add(w, N(1), EMPTY_SET); }
static V past_the_end(W *w, const V *s, V *n) { return rt_subsequence(w, TUPLE_OF(N(1)), N(1), N(2)); }
static V past_64_bits(W *w, const V *s, V *n) { return rt_power(w, N(2), N(63)); }
static V endless(W *w, const V *s, V *n) {
    while (w->depth <= MAX_RECURSION) rt_enter(w, CALL);
    return TRUE;
}

int main(void) {
    Formula *const formulas[] = {
        sets_behave_like_bit_masks, described_sets_are_listed_in_order,
        integers_cross_the_size_of_a_word, functions_have_one_form,
        head_of_nothing, sum_with_a_set, past_the_end, past_64_bits, endless,
    };
    Run *run = riata_open(&(Host){.compute = refuse}, 1, 1 << 28, STACK_BYTES);
    CHECK(run && riata_lay_out(run, &(Layout){0}));
    riata_use(run, formulas);
    for (u32 i = 0; i < 9; i++) CHECK(riata_evaluate(run, i) == (i < 4 ? TRUE : 0));
    CHECK(asked_of_host == 1);
    riata_close(run);
}
