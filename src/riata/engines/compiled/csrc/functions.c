/* Functions, which include records and sequences. A string is a sequence of code points. */
#include "run.h"

enum { ABSENT = -1 };

V rt_build(W *w, V shape, u32 count, const V *items) { return intern(w, FUNCTION, shape, count, items); }

V rt_pair(W *w, V a, V b) { return CACHED(a, b, PAIRED, intern(w, FUNCTION, 0, 2, (V[]){a, b})); }

static bool is_one_to_n(const Node *set) {
    return !set->size || (set->item[0] == SMALL_OF(1) && set->item[set->size - 1] == SMALL_OF(set->size));
}

V make_function(W *w, V domain, u32 size, const V *values) {
    return intern(w, FUNCTION, is_one_to_n(NODE(domain)) ? 0 : domain, size, values);
}

V rt_function(W *w, V *from, V domain) {
    w->top = from;
    return make_function(w, domain, NODE(domain)->size, from);
}

__attribute__((noinline)) u32 find_position(W *w, V domain, V key, Position *known) {
    const Node *keys = NODE(domain);
    u32 index = 0;
    if (keys->size > 32) index = lower_bound(w, keys, key);
    else while (index < keys->size && keys->item[index] != key) index++;
    if (index == keys->size || keys->item[index] != key) index = (u32)ABSENT;
    *known = (Position){domain | (u64)key << 32, index};
    return index;
}

u32 position(W *w, V domain, V key) { return position_in(w, domain, key); }

V rt_lookup(W *w, V f, V key) {
    const Node *node = any_function(w, f);
    u32 index = index_of(w, node, key);
    return index < node->size ? node->item[index] : 0;
}

V rt_apply(W *w, V f, V key) { return apply(w, f, key); }

static V replaced(W *w, V f, V key, V value) {
    const Node *node = NODE(f);
    u32 index = index_of(w, node, key);
    if (node->item[index] == value) return f;
    V *items = memcpy(room(w, node->size), node->item, node->size * sizeof(V));
    items[index] = value;
    return intern(w, FUNCTION, node->shape, node->size, items);
}

/* The key is known to be in the domain. */
V rt_replace(W *w, V f, V key, V value) { return CACHED(f, key, value, replaced(w, f, key, value)); }

V rt_domain(W *w, V f) {
    const Node *node = any_function(w, f);
    return node->shape ?: rt_range(w, SMALL_OF(1), SMALL_OF(node->size));
}

static __attribute__((cold, noinline)) void note_absent_key(W *w, V f, V key, u32 site) {
    if (rt_admits(w, rt_domain(w, f), key) == CLASH) rt_fail(w);
    if (WORKER->warned[site]) return;
    WORKER->warned[site] = 1;
    stop_work(w);
    RUN->host.absent_key(site, f, key);
    start_work(w);
}

/* What EXCEPT replaces, or 0 if the key is outside the domain. */
V rt_to_replace(W *w, V f, V key, u32 site) {
    return rt_lookup(w, f, key) ?: (note_absent_key(w, f, key, site), 0);
}

V rt_is_function_on(W *w, V f, V domain) {
    if (domain && TAG(domain) != SET) rt_any_set(w, domain);
    if (TAG(f) != FUNCTION) return rt_foreign(w, f);
    const Node *node = NODE(f);
    if (LIKELY(node->shape == domain)) return TRUE;
    if (domain && (TAG(domain) == SYMBOLIC || NODE(domain)->size != node->size)) return FALSE;
    if (!node->shape && is_one_to_n(NODE(domain))) return TRUE;
    V wanted = domain ?: rt_range(w, SMALL_OF(1), SMALL_OF(node->size));
    return clash(w, rt_domain(w, f), wanted) ? CLASH : FALSE;
}

V rt_singleton(W *w, V key, V value) { return make_function(w, rt_set_of(w, 1, &key), 1, &value); }

static V merged(W *w, V f, V g) {
    V domain = rt_union(w, rt_domain(w, f), rt_domain(w, g));
    const Node *keys = NODE(domain);
    V *values = room(w, keys->size);
    for (u32 i = 0; i < keys->size; i++)
        values[i] = rt_lookup(w, f, keys->item[i]) ?: rt_lookup(w, g, keys->item[i]);
    return make_function(w, domain, keys->size, values);
}

V rt_merge(W *w, V f, V g) { return CACHED(f, g, MERGED, merged(w, f, g)); }

const Node *rt_sequence(W *w, V s) {
    const Node *node = any_function(w, s);
    if (node->shape) rt_fail(w);
    return node;
}

const V *rt_tuple(W *w, V t, u32 size) {
    const Node *node = rt_sequence(w, t);
    if (node->size != size) rt_fail(w);
    return node->item;
}

static const Node *sequence_or_string(W *w, V s) { return TAG(s) == STRING ? NODE(s) : rt_sequence(w, s); }

static V slice(W *w, V s, u32 start, u32 size) {
    return intern(w, TAG(s), NODE(s)->shape, size, NODE(s)->item + start);
}

V rt_length(W *w, V s) { return SMALL_OF(sequence_or_string(w, s)->size); }

static V joined(W *w, V s, u32 count, const V *more) {
    const Node *node = NODE(s);
    V *items = memcpy(room(w, (u64)node->size + count), node->item, node->size * sizeof(V));
    memcpy(items + node->size, more, count * sizeof(V));
    return intern(w, TAG(s), node->shape, node->size + count, items);
}

V rt_append(W *w, V s, V x) { return CACHED(s, x, APPENDED, (rt_sequence(w, s), joined(w, s, 1, &x))); }

V rt_concatenate(W *w, V s, V t) {
    const Node *more = sequence_or_string(w, t);
    if (sequence_or_string(w, s)->shape != more->shape) rt_fail(w);
    return joined(w, s, more->size, more->item);
}

V rt_head(W *w, V s) {
    const Node *node = rt_sequence(w, s);
    if (!node->size) rt_fail(w);
    return node->item[0];
}

V rt_tail(W *w, V s) {
    u32 size = sequence_or_string(w, s)->size;
    if (!size) rt_fail(w);
    return CACHED(s, 0, TAIL_OF, slice(w, s, 1, size - 1));
}

V rt_subsequence(W *w, V s, V first, V last) {
    u32 size = sequence_or_string(w, s)->size;
    if (rt_less(w, last, first)) return slice(w, s, 0, 0);
    if (!BOTH_SMALL(first, last) || INT_OF(first) < 1 || (u32)INT_OF(last) > size) rt_fail(w);
    return slice(w, s, (u32)INT_OF(first) - 1, (u32)(INT_OF(last) - INT_OF(first)) + 1);
}

/* The items from `first` to `last`, if there are any and `s` is a sequence that has them. */
INLINE const V *stretch(W *w, V s, V first, V last) {
    if (TAG(s) != FUNCTION || NODE(s)->shape || !BOTH_SMALL(first, last)) return NULL;
    bool is_inside = 1 <= INT_OF(first) && INT_OF(first) <= INT_OF(last) && (u32)INT_OF(last) <= NODE(s)->size;
    return is_inside ? NODE(s)->item + INT_OF(first) - 1 : NULL;
}

/* Equal ones are not built. An invariant may compare every prefix of one long log with another's. */
int rt_equal_subsequences(W *w, V s, V first, V last, V t, V from, V to) {
    const V *x = stretch(w, s, first, last), *y = stretch(w, t, from, to);
    if (x && y && last - first == to - from && (x == y || !memcmp(x, y, ((last - first) / 8 + 1) * sizeof(V))))
        return 1;
    V a = rt_subsequence(w, s, first, last), b = rt_subsequence(w, t, from, to);
    return EQUAL(a, b);
}
