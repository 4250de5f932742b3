/* Operations that change a few entries of a function, and are written as if they built all of it. */
#include "run.h"

/* The entries whose keys are in a part of the domain. */
static V restricted(W *w, V f, V keys) {
    const Node *node = NODE(f), *kept = NODE(keys);
    V *values = room(w, kept->size);
    for (u32 i = 0, k = 0; k < kept->size; i++)
        if (key_at(w, node, i) == kept->item[k]) values[k++] = node->item[i];
    return make_function(w, keys, kept->size, values);
}

/* `[x \in DOMAIN f \ keys |-> f[x]]` */
V rt_without_keys(W *w, V f, V keys) { return restricted(w, f, rt_difference(w, rt_domain(w, f), keys)); }

static V copies_in(W *w, V bag, V x) { return TRUTH(rt_admits(w, rt_domain(w, bag), x)) ? apply(w, bag, x) : SMALL_OF(0); }

static V sum_of_bags(W *w, V a, V b) {
    V keys = rt_union(w, rt_domain(w, a), rt_domain(w, b)), *from = w->top;
    for (u32 i = 0; i < NODE(keys)->size; i++) {
        V key = NODE(keys)->item[i];
        rt_push(w, rt_add(w, rt_lookup(w, a, key) ?: SMALL_OF(0), rt_lookup(w, b, key) ?: SMALL_OF(0)));
    }
    return rt_function(w, from, keys);
}

V rt_add_bags(W *w, V a, V b) { return CACHED(a, b, BAG_SUM, sum_of_bags(w, a, b)); }

static V difference_of_bags(W *w, V a, V b) {
    const Node *node = any_function(w, a);
    V *from = room(w, 2ull * node->size), *keys = from + node->size;
    u32 count = 0;
    w->top += 2ull * node->size;
    for (u32 i = 0; i < node->size; i++) {
        V taken = copies_in(w, b, keys[count] = key_at(w, node, i));
        if (rt_less(w, taken, node->item[i])) from[count++] = rt_subtract(w, node->item[i], taken);
    }
    return rt_function(w, from, intern(w, SET, SET, count, keys));
}

V rt_subtract_bags(W *w, V a, V b) { return CACHED(a, b, BAG_DIFFERENCE, difference_of_bags(w, a, b)); }
