/* Sets that are described instead of listed, as in semantics/library/sets.py. */
#include "run.h"

/* Sizes saturate at TOO_MANY. */
static const u64 MAX_ENUMERATION = 1ull << 62, TOO_MANY = (1ull << 62) + 1;
enum { WORTH_LISTING = 256 }; /* A loop over a smaller described set lists it, and that is cached. */

V rt_any_set(W *w, V v) {
    if (TAG(v) != SET && TAG(v) != SYMBOLIC) rt_fail(w);
    return v;
}

V rt_listed(W *w, V v) { return TAG(v) == SET ? v : FAIL; }

static const Node *listed(W *w, V v) { return NODE(rt_listed(w, v)); }

static u64 binomial(u64 n, u64 k) {
    u64 ways = 1;
    for (u64 i = 0; i < k && i < n - k; i++) {
        u64 whole;
        if (__builtin_mul_overflow(ways / (i + 1), n - i, &whole) || whole > TOO_MANY) return TOO_MANY;
        if ((ways = whole + ways % (i + 1) * (n - i) / (i + 1)) > TOO_MANY) return TOO_MANY;
    }
    return ways;
}

static u64 size_of(W *w, V set) {
    const Node *node = NODE(rt_any_set(w, set));
    if (TAG(set) == SET) return node->size;
    if (node->shape == shape_of(RANGE)) {
        if (compare(w, node->item[0], node->item[1]) > 0) return 0;
        i64 gap;
        bool fits = as_machine_integer(w, rt_subtract(w, node->item[1], node->item[0]), &gap);
        return fits && (u64)gap < MAX_ENUMERATION ? (u64)gap + 1 : TOO_MANY;
    }
    if (node->shape == shape_of(SUBSETS) && TAG(node->item[0]) == SET) {
        u32 base = NODE(node->item[0])->size;
        return base <= 62 ? 1ull << base : TOO_MANY;
    }
    if (node->shape == shape_of(K_SUBSETS)) {
        u32 base = NODE(node->item[0])->size, size = (u32)INT_OF(node->item[1]);
        return TAG(node->item[1]) == SMALL && size <= base ? binomial(base, size) : 0;
    }
    if (node->shape != shape_of(FUNCTIONS)) return TOO_MANY;
    u64 total = 1;
    for (u32 i = 1; i < node->size; i++)
        if (__builtin_mul_overflow(total, size_of(w, node->item[i]), &total) || total > TOO_MANY)
            total = TOO_MANY;
    return total;
}

/* 0 if the set is too large to count here. */
V size_of_described(W *w, V set) {
    u64 count = size_of(w, set);
    return count == TOO_MANY ? 0 : integer_of(w, (i64)count);
}

u64 rt_count(W *w, V set) {
    poll(w);
    if (LIKELY(TAG(set) == SET)) return NODE(set)->size;
    u64 count = size_of(w, set);
    if (count == TOO_MANY) rt_fail(w);
    return count;
}

/* a * b / c, where the product might overflow. */
static u64 scale(u64 a, u32 b, u32 c) { return a / c * b + a % c * b / c; }

/* There are `ways` subsets of this size. */
static V nth_of_size(W *w, const Node *base, u32 size, u64 ways, u64 index) {
    u32 n = base->size;
    V *items = room(w, size);
    if (size) ways = scale(ways, size, n); /* From here on, the subsets that take item[i]. */
    for (u32 i = 0, taken = 0; taken < size; i++) {
        u32 later = n - i - 1, wanted = size - taken - 1;
        bool take = index < ways;
        if (take) items[taken++] = base->item[i];
        else index -= ways;
        if (later) ways = scale(ways, take ? wanted : later - wanted, later);
    }
    return intern(w, SET, SET, size, items);
}

/* Subsets go by size, and then by element. */
static V nth_subset(W *w, const Node *base, u64 index) {
    u32 size = 0;
    u64 ways = 1;
    for (; index >= ways; size++) {
        index -= ways;
        ways = scale(ways, base->size - size, size + 1);
    }
    return nth_of_size(w, base, size, ways, index);
}

static V nth_function(W *w, const Node *node, u64 index) {
    u32 size = node->size - 1;
    V *values = room(w, size);
    for (u32 i = size; i--;) {
        const Node *range = listed(w, node->item[i + 1]);
        values[i] = range->item[index % range->size];
        index /= range->size;
    }
    return make_function(w, node->item[0], size, values);
}

V rt_nth(W *w, V set, u64 index) {
    poll(w);
    const Node *node = NODE(set);
    if (node->shape == shape_of(RANGE)) return rt_add(w, node->item[0], integer_of(w, (i64)index));
    if (node->shape == shape_of(SUBSETS)) return nth_subset(w, NODE(node->item[0]), index);
    if (node->shape == shape_of(K_SUBSETS))
        return nth_of_size(w, NODE(node->item[0]), (u32)INT_OF(node->item[1]), size_of(w, set), index);
    return nth_function(w, node, index);
}

static V list_within(W *w, V described, u32 most) {
    u64 count = size_of(w, described);
    if (count > most) return described;
    V *from = w->top;
    for (u64 i = 0; i < count; i++) rt_push(w, rt_nth(w, described, i));
    return rt_sorted_set(w, from);
}

V rt_settle(W *w, V described) {
    if (TAG(described) == SET) return described;
    return CACHED(described, MAX_SET_SIZE, SETTLED, list_within(w, described, MAX_SET_SIZE));
}

static V describe(W *w, enum Shape form, u32 count, const V *parts) {
    V described = intern(w, SYMBOLIC, shape_of(form), count, parts);
    return CACHED(described, WORTH_LISTING, SETTLED, list_within(w, described, WORTH_LISTING));
}

V rt_describe_range(W *w, V low, V high) {
    if (!is_integer(low) || !is_integer(high)) rt_fail(w);
    return CACHED(low, high, RANGE_DESCRIBED, describe(w, RANGE, 2, (V[]){low, high}));
}

V rt_range(W *w, V low, V high) {
    return CACHED(low, high, RANGE_OF, rt_settle(w, rt_describe_range(w, low, high)));
}

V rt_describe_subsets(W *w, V base) { return describe(w, SUBSETS, 1, (V[]){rt_any_set(w, base)}); }

V rt_describe_k_subsets(W *w, V size, V base) {
    if (!is_integer(size)) rt_fail(w);
    return describe(w, K_SUBSETS, 2, (V[]){rt_listed(w, base), size});
}

static V describe_ranges(W *w, V domain, const V *ranges, u32 stride) {
    u32 count = listed(w, domain)->size;
    V *parts = room(w, count + 1);
    parts[0] = domain;
    for (u32 i = 0; i < count; i++) parts[i + 1] = rt_any_set(w, ranges[i * stride]);
    return describe(w, FUNCTIONS, count + 1, parts);
}

V rt_describe_functions(W *w, V domain, V into) {
    return describe_ranges(w, domain, (V[]){rt_any_set(w, into)}, 0);
}

V rt_describe_fields(W *w, V domain, const V *ranges) {
    return describe_ranges(w, domain, ranges, 1);
}

V rt_is_subset(W *w, V x, V size) {
    if (size && !is_integer(size)) rt_fail(w);
    if (TAG(x) != SET && TAG(x) != SYMBOLIC) return rt_foreign(w, x);
    return BOOL(!size || (TAG(x) == SET && SMALL_OF(NODE(x)->size) == size));
}

static V each_in(W *w, const Node *f, const V *sets, u32 stride) {
    V answer = TRUE;
    for (u32 i = 0; i < f->size; i++)
        if (!EVERY(answer, rt_admits(w, sets[i * stride], f->item[i]))) break;
    return answer;
}

V symbolic_admits(W *w, V set, V x) {
    const Node *node = NODE(rt_any_set(w, set));
    const V *part = node->item;
#define IN(i) rt_admits(w, part[i], x)
    switch (node->shape >> 3) {
    case NAT: return is_integer(x) ? BOOL(compare(w, x, SMALL_OF(0)) >= 0) : rt_foreign(w, x);
    case INT: return is_integer(x) ? TRUE : rt_foreign(w, x);
    case STRINGS: return TAG(x) == STRING ? TRUE : rt_foreign(w, x);
    case RANGE: return rt_between(w, x, part[0], part[1]);
    case SEQUENCES: return THEN(rt_is_function_on(w, x, 0), each_in(w, NODE(x), part, 0));
    case SUBSETS: return THEN(rt_is_subset(w, x, 0), rt_subset(w, x, part[0]));
    case K_SUBSETS: return THEN(rt_is_subset(w, x, part[1]), rt_subset(w, x, part[0]));
    case FUNCTIONS: return THEN(rt_is_function_on(w, x, part[0]), each_in(w, NODE(x), part + 1, 1));
    case ADJUSTED: return IN(1) == TRUE ? TRUE : IN(2) == TRUE ? FALSE : EITHER(IN(0), IN(1));
    case UNION: return EITHER(IN(0), IN(1));
    case INTERSECTION: return BOTH(IN(0), IN(1));
    default: return THEN(IN(0), WITHOUT(IN(1)));
    }
#undef IN
}
