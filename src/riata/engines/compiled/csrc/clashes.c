/* Which values may be compared, as core/values/clashes.py defines it. */
#include "run.h"

enum { FEW = 32, MOST_IN_PAIRS = 256 };

/* 0 for a model value that may be compared with anything. */
INLINE u32 kind_of(W *w, V v) {
    static const unsigned char KIND[] = {
        [BOOLEAN] = 1, [SMALL] = 2, [BIG] = 2, [STRING] = 3, [FUNCTION] = 4, [SET] = 5, [SYMBOLIC] = 5,
    };
    return TAG(v) == MODEL ? model_type(NODE(v)) << 3 : KIND[TAG(v)];
}

/* For two different words. */
bool clash(W *w, V a, V b) {
    if (TAG(a) != TAG(b) || (TAG(a) != FUNCTION && TAG(a) != SET)) {
        u32 ours = kind_of(w, a), theirs = kind_of(w, b);
        return ours != theirs && ours && theirs;
    }
    const Node *x = NODE(a), *y = NODE(b);
    if (x->size != y->size) return false;
    bool same_keys = x->shape == y->shape;
    for (u32 i = 0; i < x->size; i++) {
        V ours = same_keys ? x->item[i] : key_at(w, x, i), theirs = same_keys ? y->item[i] : key_at(w, y, i);
        if (ours == theirs) continue;
        if (ARE_PLAIN(ours, theirs) || !clash(w, ours, theirs)) return false;
        if (same_keys && !x->shape) break;
    }
    return true;
}

int rt_unequal(W *w, V a, V b) {
    if (TAG(a) == SYMBOLIC) check_comparable(w, a);
    if (TAG(b) == SYMBOLIC) check_comparable(w, b);
    if (clash(w, a, b)) rt_fail(w);
    return 1;
}

V rt_foreign(W *w, V x) { return kind_of(w, x) ? CLASH : FALSE; }

/* Values that clash are neighbours in the order, or have between them only values that differ from
 * them in kind at the same place. So the first differences of neighbours show if there can be any. */
u32 first_difference(W *w, V a, V b) {
    while (TAG(a) == TAG(b) && (TAG(a) == FUNCTION || TAG(a) == SET)) {
        const Node *x = NODE(a), *y = NODE(b);
        if (x->size != y->size) return 0;
        u32 i = 0;
        if (x->shape != y->shape) {
            while ((a = key_at(w, x, i)) == (b = key_at(w, y, i))) i++;
        } else {
            while ((a = x->item[i]) == (b = y->item[i])) i++;
        }
    }
    u32 ours = kind_of(w, a), theirs = kind_of(w, b);
    return ours == theirs ? 0 : ours && theirs ? MIXED : ours ? BELOW_MODEL : ABOVE_MODEL;
}

bool is_mixed(W *w, const Node *set) {
    u32 found = 0;
    for (u32 i = 1; i < set->size; i++)
        if (!ARE_PLAIN(set->item[i - 1], set->item[i])) found |= first_difference(w, set->item[i - 1], set->item[i]);
    if (found == MIXED) STORE(RUN->has_mixed_sets, true);
    return found == MIXED;
}

static bool is_large_and_mixed(W *w, V set) {
    Mixture *known = &WORKER->mixtures[mix(set, 0) % MIXTURES];
    if (known->set != set) *known = (Mixture){set, is_mixed(w, NODE(set))};
    return known->mixed;
}

static bool clash_with_any(W *w, V x, const V *items, u32 count) {
    for (u32 i = 0; i < count; i++)
        if (clash(w, x, items[i])) return true;
    return false;
}

/* Every set that is made has been through here or `is_mixed`, or is part of one that has. In most
 * runs none is mixed, and then the neighbours of the place where `absent` belongs tell all. */
bool clash_at(W *w, V set, V absent, u32 place) {
    const Node *node = NODE(set);
    bool flagged = LOAD(RUN->has_mixed_sets);
    if ((!flagged || (node->size > FEW && !is_large_and_mixed(w, set)))
        && (!place || !first_difference(w, node->item[place - 1], absent))
        && (place == node->size || !first_difference(w, absent, node->item[place])))
        return false;
    for (u32 i = 0; i < node->size && !flagged; i++)
        if ((flagged = first_difference(w, absent, node->item[i]) == MIXED)) STORE(RUN->has_mixed_sets, true);
    return flagged && clash_with_any(w, absent, node->item, node->size);
}

/* A value with its kind in the place of each atom, and in each set only the distinct outlines of
 * its elements. Few values have different ones. It is CLASH for a value that is too large. */
INLINE V outline_of(W *w, V v);

static __attribute__((noinline)) V outline_of_parts(W *w, V v) {
    const Node *node = NODE(v);
    V parts[FEW];
    u32 count = 0;
    for (u32 i = 0; i < node->size; i++) {
        V part = outline_of(w, node->item[i]);
        u32 known = TAG(v) == SET ? 0 : count;
        while (known < count && parts[known] != part) known++;
        if (part == CLASH || known == FEW) return CLASH;
        parts[known] = part;
        count += known == count;
    }
    /* Its parts are in no order, so it must not be taken for a set. */
    return intern(w, TAG(v) == SET ? BIG : FUNCTION, TAG(v) == SET ? OUTLINES_SHAPE : node->shape, count, parts);
}

INLINE V outline_of(W *w, V v) {
    if (TAG(v) == SYMBOLIC) return CLASH;
    return TAG(v) == FUNCTION || TAG(v) == SET ? CACHED(v, 0, OUTLINED, outline_of_parts(w, v)) : SMALL_OF(kind_of(w, v));
}

static bool outlines_may_clash(W *w, V a, V b);

static bool any_may_clash(W *w, V outlines, V other) {
    for (u32 i = 0; i < NODE(outlines)->size; i++)
        if (outlines_may_clash(w, NODE(outlines)->item[i], other)) return true;
    return false;
}

static bool outlines_may_clash(W *w, V a, V b) {
    if (TAG(a) != TAG(b) || TAG(a) == SMALL) return a != b && a != SMALL_OF(0) && b != SMALL_OF(0);
    const Node *x = NODE(a), *y = NODE(b);
    if (TAG(a) == FUNCTION && (x->size != y->size || x->shape != y->shape)) return clash(w, a, b);
    for (u32 i = 0; i < y->size; i++)
        if (TAG(a) == FUNCTION ? outlines_may_clash(w, x->item[i], y->item[i]) : any_may_clash(w, a, y->item[i])) return true;
    return false;
}

static __attribute__((noinline)) bool clash_by_outline(W *w, V set, V absent, Outlined *known) {
    V ours = outline_of(w, absent), theirs = outline_of(w, set);
    bool are_outlined = ours != CLASH && theirs != CLASH;
    if (!kind_of(w, absent) || (are_outlined && CACHED(theirs, ours, OUTLINED, BOOL(any_may_clash(w, theirs, ours))) == FALSE)) {
        *known = (Outlined){absent, theirs};
        return false;
    }
    return CACHED(set, absent, CLASHES_WITH, BOOL(clash_at(w, set, absent, lower_bound(w, NODE(set), absent)))) == TRUE;
}

bool clash_among(W *w, V set, V absent) {
    const Node *node = NODE(set);
    if (!node->size) return false;
    if (ARE_PLAIN(absent, node->item[0]) && TAG(node->item[node->size - 1]) == TAG(absent)) return false;
    Outlined *last = &WORKER->last_outlined, *known = &WORKER->unclashing[absent * 0x9e3779b1u >> (32 - UNCLASHING_BITS)];
    if (!LIKELY(last->value == set)) *last = (Outlined){set, outline_of(w, set)};
    return !LIKELY(known->value == absent && known->outline == last->outline) && clash_by_outline(w, set, absent, known);
}

static V without_clashes(W *w, V set) {
    const Node *node = NODE(set);
    if (!is_mixed(w, node)) return set;
    if (node->size > MOST_IN_PAIRS) return rt_host(w, HOST_SET, 0, node->size, node->item);
    for (u32 i = 1; i < node->size; i++)
        if (clash_with_any(w, node->item[i], node->item, i)) rt_fail(w);
    return set;
}

/* Fail if two elements of the set clash. */
void check_elements(W *w, V set) {
    const Node *node = NODE(set);
    if (node->size < 2 || ARE_PLAIN(node->item[0], node->item[node->size - 1])) return;
    CACHED(set, 0, CHECKED, without_clashes(w, set));
}
