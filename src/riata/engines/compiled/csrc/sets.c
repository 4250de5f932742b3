/* Sets that list their elements. */
#include "run.h"

enum { SCAN_LIMIT = 96 }; /* Up to here, comparing every word beats a search by value. */

#define BY_HOST(operation, ...) \
    rt_host(w, operation, 0, sizeof((V[]){__VA_ARGS__}) / sizeof(V), (V[]){__VA_ARGS__})

INLINE V make_set(W *w, u32 size, const V *items) { return intern(w, SET, SET, size, items); }

void rt_push(W *w, V item) {
    *room(w, 1) = item;
    w->top++;
}

/* These three take the items from `from` up off the stack. */
V rt_sorted_set(W *w, V *from) {
    u32 size = (u32)(w->top - from);
    w->top = from;
    return size ? make_set(w, size, from) : EMPTY_SET;
}

V sort_into_set(W *w, V *from) {
    u64 count = (u64)(w->top - from);
    if (count > MAX_SET_SIZE) rt_fail(w);
    sort_values(w, from, (u32)count);
    w->top = from;
    for (u64 i = 0; i < count; i++)
        if (w->top == from || w->top[-1] != from[i]) *w->top++ = from[i];
    return rt_sorted_set(w, from);
}

V rt_set(W *w, V *from) {
    V set = sort_into_set(w, from);
    check_elements(w, set);
    return set;
}

V rt_set_of(W *w, u32 count, const V *items) {
    if (count == 1) return CACHED(*items, 0, SINGLE, make_set(w, 1, items));
    V *from = memcpy(room(w, count), items, count * sizeof(V));
    w->top += count;
    return rt_set(w, from);
}

static bool scan(const Node *set, V x) {
    typedef u64 Two __attribute__((vector_size(16)));
    Four hits = {0};
    for (u32 i = 2; i < set->size; i += 4) hits |= (Four)(*(const Four *)(set->item + i) == x);
    Two halves = (Two)hits;
    return (halves[0] | halves[1] | (set->item[0] == x) | (set->item[1] == x)) != 0;
}

static V search(W *w, const Node *set, V x) {
    u32 place = lower_bound(w, set, x);
    return BOOL(place < set->size && set->item[place] == x);
}

INLINE bool has(W *w, V set, V x) {
    if (LIKELY(NODE(set)->size <= SCAN_LIMIT)) return scan(NODE(set), x);
    return CACHED(set, x, CONTAINED, search(w, NODE(set), x)) == TRUE;
}

V rt_admits(W *w, V set, V x) {
    if (!LIKELY(TAG(x) != SYMBOLIC)) check_comparable(w, x);
    if (!LIKELY(TAG(set) == SET)) return symbolic_admits(w, set, x);
    return has(w, set, x) ? TRUE : clash_among(w, set, x) ? CLASH : FALSE;
}

static V all_in(W *w, V a, V b) {
    V answer = TRUE;
    for (u64 i = 0, count = rt_count(w, a); i < count; i++)
        if (!EVERY(answer, rt_admits(w, b, ELEMENT(a, i)))) break;
    return answer;
}

V rt_subset(W *w, V a, V b) { return CACHED(a, b, SUBSET_OF, all_in(w, a, b)); }

/* Fail if an element of one set clashes with an element of the other. */
static void check_across(W *w, V a, V b) {
    V few = NODE(a)->size < NODE(b)->size ? a : b, many = few == a ? b : a;
    for (u32 i = 0; i < NODE(few)->size; i++)
        if (rt_admits(w, many, NODE(few)->item[i]) == CLASH) rt_fail(w);
}

static V merge_sets(W *w, V a, V b) {
    if (TAG(a) != SET || TAG(b) != SET) return BY_HOST(HOST_UNION, a, b);
    check_across(w, a, b);
    const Node *x = NODE(a), *y = NODE(b);
    V *out = room(w, (u64)x->size + y->size);
    u32 i = 0, j = 0, size = 0;
    while (i < x->size && j < y->size) {
        int order = x->item[i] == y->item[j] ? 0 : compare(w, x->item[i], y->item[j]);
        out[size++] = order <= 0 ? x->item[i] : y->item[j];
        i += order <= 0;
        j += order >= 0;
    }
    while (i < x->size) out[size++] = x->item[i++];
    while (j < y->size) out[size++] = y->item[j++];
    return size == x->size ? a : size == y->size ? b : make_set(w, size, out);
}

V rt_union(W *w, V a, V b) { return CACHED(a, b, UNION_OF, merge_sets(w, a, b)); }

static V keep_if(W *w, V a, V b, bool inside) {
    if (TAG(a) != SET || TAG(b) != SET) return BY_HOST(inside ? HOST_INTERSECTION : HOST_DIFFERENCE, a, b);
    check_across(w, a, b);
    const Node *x = NODE(a);
    V *out = room(w, x->size);
    u32 size = 0;
    for (u32 i = 0; i < x->size; i++)
        if (has(w, b, x->item[i]) == inside) out[size++] = x->item[i];
    return size == x->size ? a : make_set(w, size, out);
}

V rt_intersection(W *w, V a, V b) { return CACHED(a, b, INTERSECTION_OF, keep_if(w, a, b, true)); }

V rt_difference(W *w, V a, V b) { return CACHED(a, b, DIFFERENCE_OF, keep_if(w, a, b, false)); }

static V with_element(W *w, V set, V x) {
    if (TAG(set) != SET) return rt_union(w, set, make_set(w, 1, &x));
    const Node *node = NODE(set);
    if (node->size <= SCAN_LIMIT && scan(node, x)) return set;
    u32 place = lower_bound(w, node, x);
    if (place < node->size && node->item[place] == x) return set;
    if (clash_at(w, set, x, place)) rt_fail(w);
    V *out = room(w, node->size + 1);
    memcpy(out, node->item, place * sizeof(V));
    out[place] = x;
    memcpy(out + place + 1, node->item + place, (node->size - place) * sizeof(V));
    return make_set(w, node->size + 1, out);
}

V rt_insert(W *w, V set, V x) { return CACHED(set, x, INSERTED, with_element(w, set, x)); }

static V without_element(W *w, V set, V x) {
    if (TAG(set) != SET) return rt_difference(w, set, make_set(w, 1, &x));
    if (!TRUTH(rt_admits(w, set, x))) return set;
    const Node *node = NODE(set);
    V *out = room(w, node->size);
    u32 size = 0;
    for (u32 i = 0; i < node->size; i++)
        if (node->item[i] != x) out[size++] = node->item[i];
    return make_set(w, size, out);
}

V rt_remove(W *w, V set, V x) { return CACHED(set, x, REMOVED, without_element(w, set, x)); }

/* Whether x[field] = value. It is CLASH if that test might be an error. */
INLINE V has_field(W *w, V x, V field, V value) {
    V own = TAG(x) == FUNCTION ? rt_lookup(w, x, field) : 0;
    if (!own || TAG(own) == SYMBOLIC) return CLASH;
    return own == value ? TRUE : !ARE_PLAIN(own, value) && clash(w, own, value) ? CLASH : FALSE;
}

V fields_pass(W *w, V x, u32 count, const V *tests) {
    V answer = TRUE;
    for (u32 i = 0; answer == TRUE && i < count; i += 2) answer = has_field(w, x, tests[i], tests[i + 1]);
    return answer;
}

/* It is 0 if the test might be an error for some element. */
static V having(W *w, V set, V field, V value) {
    const Node *node = NODE(set);
    V *out = room(w, node->size);
    u32 size = 0;
    for (u32 i = 0; i < node->size; i++) {
        V answer = has_field(w, out[size] = node->item[i], field, value);
        if (answer == CLASH) return 0;
        size += answer == TRUE;
    }
    return size == node->size ? set : size ? make_set(w, size, out) : EMPTY_SET;
}

/* One test at a time, since those results repeat most. The cache tells them from rt_replace's by
 * the kind of the first operand. */
V select_elements(W *w, V set, Filter *filter) {
    const V *tests = filter->words;
    V left = set, *from = w->top;
    u32 count = filter->count;
    if (TAG(set) != SET) return set;
    for (u32 i = 0; i < count && left && left != EMPTY_SET; i += 2)
        left = CACHED(left, tests[i], tests[i + 1], having(w, left, tests[i], tests[i + 1]));
    filter->is_exact = left && (!filter->predicate || left == EMPTY_SET);
    if (left) return left;
    for (u32 i = 0; i < NODE(set)->size; i++)
        if (fields_pass(w, NODE(set)->item[i], count, tests) != FALSE) rt_push(w, NODE(set)->item[i]);
    return rt_sorted_set(w, from);
}

static V flatten(W *w, V sets) {
    if (TAG(sets) != SET) rt_fail(w);
    const Node *family = NODE(sets);
    u64 total = 0;
    for (u32 i = 0; i < family->size; i++) {
        if (TAG(family->item[i]) != SET) return BY_HOST(HOST_BIG_UNION, sets);
        total += NODE(family->item[i])->size;
    }
    if (total > MAX_SET_SIZE) return BY_HOST(HOST_BIG_UNION, sets);
    V *from = room(w, total);
    for (u32 i = 0; i < family->size; i++) {
        const Node *member = NODE(family->item[i]);
        memcpy(w->top, member->item, member->size * sizeof(V));
        w->top += member->size;
    }
    return rt_set(w, from);
}

V rt_big_union(W *w, V sets) { return CACHED(sets, 0, BIG_UNION_OF, flatten(w, sets)); }

V rt_cardinality(W *w, V set) {
    return LIKELY(TAG(set) == SET) ? SMALL_OF(NODE(set)->size)
                                   : size_of_described(w, set) ?: BY_HOST(HOST_CARDINALITY, set);
}

V rt_set_to_sequence(W *w, V set) {
    if (TAG(set) != SET) rt_fail(w);
    return intern(w, FUNCTION, 0, NODE(set)->size, NODE(set)->item);
}
