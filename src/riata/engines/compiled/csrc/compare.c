/* The total order on values, as core/values/order.py defines it.
 *
 * Equal parts have equal words, so a comparison descends only into the first part that differs.
 */
#include "run.h"

#define SIGN(a, b) ((a) < (b) ? -1 : (a) > (b))

static const unsigned char RANK[] = {
    [BOOLEAN] = 0, [SMALL] = 1, [BIG] = 1, [STRING] = 2,
    [MODEL] = 3, [FUNCTION] = 4, [SET] = 5, [SYMBOLIC] = 6,
};

/* A big integer is in two's complement, least limb first, in as few limbs as hold it (two at least). */
static int sign_of(const Node *big) { return (i32)big->item[big->size - 1] < 0 ? -1 : 1; }

static int compare_big(W *w, V a, V b) {
    if (TAG(a) == SMALL) return -sign_of(NODE(b));
    if (TAG(b) == SMALL) return sign_of(NODE(a));
    const Node *x = NODE(a), *y = NODE(b);
    if (sign_of(x) != sign_of(y)) return sign_of(x);
    if (x->size != y->size) return sign_of(x) * SIGN(x->size, y->size);
    u32 i = x->size - 1;
    while (x->item[i] == y->item[i]) i--;
    return SIGN(x->item[i], y->item[i]);
}

static int compare_names(const Node *x, const Node *y) {
    for (u32 i = 0; i < x->size && i < y->size; i++)
        if (x->item[i] != y->item[i]) return SIGN(x->item[i], y->item[i]);
    return SIGN(x->size, y->size);
}

int compare(W *w, V a, V b) {
    while (a != b) {
        u32 tag = TAG(a);
        if (tag != TAG(b) && RANK[tag] != RANK[TAG(b)]) return SIGN(RANK[tag], RANK[TAG(b)]);
        if (tag == BIG || TAG(b) == BIG) return compare_big(w, a, b);
        if (tag == SMALL || tag == BOOLEAN) return SIGN((i32)a, (i32)b);
        if (tag == STRING || tag == MODEL) {
            if (a < RUN->sorted_below && b < RUN->sorted_below) return SIGN(a, b);
            return compare_names(NODE(a), NODE(b));
        }
        const Node *x = NODE(a), *y = NODE(b);
        if (tag == SYMBOLIC && x->shape != y->shape) return SIGN(x->shape, y->shape);
        if (x->size != y->size) return SIGN(x->size, y->size);
        u32 i = 0;
        if (x->shape != y->shape) {
            while ((a = key_at(w, x, i)) == (b = key_at(w, y, i))) i++;
        } else {
            while ((a = x->item[i]) == (b = y->item[i])) i++;
        }
    }
    return 0;
}

u32 lower_bound(W *w, const Node *set, V x) {
    u32 low = 0, high = set->size;
    while (low < high) {
        u32 middle = (low + high) / 2;
        int order = compare(w, set->item[middle], x);
        if (!order) return middle;
        if (order < 0) low = middle + 1;
        else high = middle;
    }
    return low;
}

/* A merge sort. `items` lie below the top of the stack, which lends it room. */
void sort_values(W *w, V *items, u32 count) {
    if (count <= 8) {
        for (u32 i = 1; i < count; i++) {
            V x = items[i];
            u32 j = i;
            for (; j && compare(w, items[j - 1], x) > 0; j--) items[j] = items[j - 1];
            items[j] = x;
        }
        return;
    }
    poll(w);
    u32 half = count / 2, i = 0, j = half, k = 0;
    sort_values(w, items, half);
    sort_values(w, items + half, count - half);
    if (compare(w, items[half - 1], items[half]) <= 0) return;
    V *left = memcpy(room(w, half), items, half * sizeof(V));
    while (i < half)
        items[k++] = j == count || compare(w, left[i], items[j]) <= 0 ? left[i++] : items[j++];
}

/* Fail on a symbolic set that another description could also denote. */
void check_comparable(W *w, V v) {
    if (TAG(v) != SYMBOLIC) return;
    const Node *node = NODE(v);
    if (node->shape >= shape_of(UNION)) rt_fail(w);
    for (u32 i = 0; i < node->size; i++) check_comparable(w, node->item[i]);
}

int rt_same(W *w, V a, V b) {
    check_comparable(w, a);
    check_comparable(w, b);
    return a == b;
}
