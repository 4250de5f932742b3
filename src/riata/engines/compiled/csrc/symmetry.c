/* One identity for all the states that a symmetry maps to each other.
 *
 * The identity is the least image of the state, by words: any rule will do that gives a whole orbit
 * the same answer. When each orbit of values may be arranged freely, they are sorted by a signature
 * of where they occur. A small tie is tried in every order. A large one is broken by singling out
 * each of its values in turn and refining the signatures, as tools for graph isomorphism do.
 */
#include "run.h"

enum { MOST_ORDERS = 24 };

typedef struct {
    Changes changes; /* From the focus to the state. */
    const u32 *visible; /* The bits that count. */
    V view;             /* The value that counts with them, or 0. */
    u32 *least, least_words;
    bool repeated; /* Whether the latest image was the least already. */
} Search;

/* The movable values in order. Those at places with the same start are tied. */
typedef struct {
    u32 sorted[MAX_MOVABLE], start[MAX_MOVABLE];
} Order;

/* The least image stays on top of the stack. */
static void offer(W *w, Search *search, V permutation) {
    u32 *image = image_after(w, search->changes, permutation);
    if (search->view) {
        rt_push(w, permute(w, search->view, permutation));
        keep_for_good(w, w->top[-1]); /* Its word is compared, and hashed. */
    }
    u32 words = (u32)(w->top - image), i = 0;
    if (!search->least) search->least = image;
    while (i < words && i < search->least_words && image[i] == search->least[i]) i++;
    search->repeated = i == words;
    if (!search->least_words || (i < words && image[i] < search->least[i]))
        memmove(search->least, image, (search->least_words = words) * sizeof(u32));
    w->top = search->least + search->least_words;
}

static void offer_order(W *w, Search *search, const Order *order) {
    V images[MAX_MOVABLE];
    for (u32 i = 0; i < RUN->movable_count; i++) images[order->sorted[i]] = RUN->movable[i];
    offer(w, search, intern(w, FUNCTION, 0, RUN->movable_count, images));
}

static bool swap_changes_nothing(W *w, const Search *search, u32 a, u32 b) {
    V swap = swapping(w, a, b);
    u32 *image = image_after(w, search->changes, swap);
    bool same = same_words(image, search->visible, (u32)(w->top - image));
    w->top = image;
    return same && (!search->view || permute(w, search->view, swap) == search->view);
}

static u32 end_of_tie(W *w, const Order *order, u32 start) {
    u32 end = start + 1;
    while (end < RUN->movable_count && order->start[end] == start) end++;
    return end;
}

/* Break ties by the marks of the values. Returns whether any was broken. */
static bool sort_ties(W *w, Order *order, const u32 *marks) {
    u32 *sorted = order->sorted;
    bool broken = false;
    for (u32 i = 1; i < RUN->movable_count; i++) {
        u32 own = sorted[i], place = i;
        for (; place > order->start[i] && marks[sorted[place - 1]] > marks[own]; place--) sorted[place] = sorted[place - 1];
        sorted[place] = own;
    }
    for (u32 i = 1; i < RUN->movable_count; i++) {
        if (order->start[i] == i) continue;
        bool differs = marks[sorted[i]] != marks[sorted[i - 1]];
        order->start[i] = differs ? i : order->start[i - 1];
        broken |= differs;
    }
    return broken;
}

/* Settle the ties in which every order gives the same state. Returns how many orders are left. */
static u64 settle_twins(W *w, const Search *search, Order *order) {
    u64 orders = 1;
    for (u32 start = 0, end; start < RUN->movable_count; start = end) {
        u32 i = start + 1;
        end = end_of_tie(w, order, start);
        while (i < end && swap_changes_nothing(w, search, order->sorted[start], order->sorted[i])) i++;
        for (u32 k = start + 1; k < end; k++) {
            if (i == end) order->start[k] = k;
            else if (orders <= MOST_ORDERS) orders *= k - start + 1;
        }
    }
    return orders;
}

static void try_every_order(W *w, Search *search, Order *order, u32 place) {
    while (place < RUN->movable_count && order->start[place] == place) place++;
    if (place == RUN->movable_count) {
        offer_order(w, search, order);
        return;
    }
    u32 *sorted = order->sorted, own = sorted[place];
    for (u32 other = order->start[place]; other <= place; other++) {
        sorted[place] = sorted[other];
        sorted[other] = own;
        try_every_order(w, search, order, place + 1);
        sorted[other] = sorted[place];
        sorted[place] = own;
    }
}

static void refine(W *w, const Search *search, Order *order) {
    Run *run = RUN;
    V *top = w->top;
    Changes all = changes_between(w, NO_BITS, search->visible, true);
    u32 colours[MAX_MOVABLE], marks[MAX_MOVABLE];
    do {
        poll(w);
        for (u32 i = 0; i < run->movable_count; i++) colours[order->sorted[i]] = order->start[i];
        for (u32 i = 0; i < run->movable_count; i++) {
            marks[i] = search->view ? signature(w, search->view, run->movable[i], colours) : 0;
            for (u32 k = 0; k < all.count; k++)
                marks[i] += slot_signature(w, all.first[k].slot, all.first[k].flipped, run->movable[i], colours);
        }
    } while (sort_ties(w, order, marks));
    w->top = top;
}

/* Returns whether the first order that it tried gave the least image again. Then this whole branch
 * is the image of an earlier one, and was cut short. */
static bool single_out(W *w, Search *search, Order order) {
    refine(w, search, &order);
    if (settle_twins(w, search, &order) == 1) {
        offer_order(w, search, &order);
        return search->repeated;
    }
    u32 start = 0;
    while (end_of_tie(w, &order, start) == start + 1) start++;
    for (u32 i = start, end = end_of_tie(w, &order, start); i < end; i++) {
        Order inner = order;
        inner.sorted[i] = order.sorted[start];
        inner.sorted[start] = order.sorted[i];
        for (u32 k = start + 1; k < end; k++) inner.start[k] = start + 1;
        if (single_out(w, search, inner) && i == start) return true;
    }
    return false;
}

/* Push the identity of a state, of which `visible` and `view` are all that counts. */
u32 *canonical_image(W *w, const u32 *visible, V view) {
    Run *run = RUN;
    Search search = {changes_between(w, focused_state(w), visible, true), visible, view, NULL, 0, false};
    if (run->layout.permutations) {
        const Node *group = NODE((V)run->layout.permutations);
        for (u32 i = 0; i < group->size; i++) offer(w, &search, group->item[i]);
        return search.least;
    }
    Order order;
    u32 marks[MAX_MOVABLE];
    signatures_after(w, search.changes, marks);
    for (u32 i = 0; i < run->movable_count; i++) {
        order.sorted[i] = i;
        order.start[i] = run->orbit_start[i];
        if (view) marks[i] += signature(w, view, run->movable[i], NULL);
    }
    sort_ties(w, &order, marks);
    if (settle_twins(w, &search, &order) <= MOST_ORDERS) try_every_order(w, &search, &order, 0);
    else single_out(w, &search, order);
    return search.least;
}
