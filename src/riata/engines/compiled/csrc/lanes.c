/* The hashes of a state's images under all the permutations of a small group, side by side.
 *
 * Lane i of a value is the hash that the value would have after permutation i. A state's lanes are
 * the sums of those of its slots. Two states of one orbit have the same lanes, in another order.
 */
#include "run.h"

enum { MOST_LANES = 256, CACHE_BYTES = 4 << 20, MOST_CACHE_BITS = 15 };
enum Owner { OF_VALUE = 1, OF_SLOT, OF_TRANSITION };

#define EACH_VECTOR(i) SHORT_LOOP for (u32 i = 0, end_ = RUN->lane_count / 4; i < end_; i++)

struct Lanes {
    u32 bits, stride; /* Of the cache, whose entries are a tag and then lanes. */
    u64 focus_number;
    Four of_focus[MOST_LANES / 4];
    u32 cache[];
};

static void push_orders(W *w, V *images, u32 place) {
    if (place == RUN->movable_count) rt_push(w, intern(w, FUNCTION, 0, place, images));
    for (u32 other = place; other < RUN->movable_count && RUN->orbit_start[other] == RUN->orbit_start[place]; other++) {
        V own = images[place];
        images[place] = images[other], images[other] = own;
        push_orders(w, images, place + 1);
        images[other] = images[place], images[place] = own;
    }
}

/* List the group, with the identity first, if it is small enough to have lanes. */
void list_group(W *w) {
    Run *run = RUN;
    const Node *listed = run->layout.permutations ? NODE((V)run->layout.permutations) : NULL;
    u64 size = listed ? listed->size : 1;
    for (u32 i = 0; !listed && size <= MOST_LANES && i < run->movable_count; i++) size *= i - run->orbit_start[i] + 1;
    if (size > MOST_LANES) return;
    V *first = w->top, images[MAX_MOVABLE];
    copy_words(images, run->movable, run->movable_count);
    if (listed) rt_push(w, intern(w, FUNCTION, 0, run->movable_count, images));
    else push_orders(w, images, 0);
    for (u32 i = 0; listed && i < size; i++)
        if (listed->item[i] != *first) rt_push(w, listed->item[i]);
    size = (u64)(w->top - first);
    run->group = intern(w, FUNCTION, 0, (u32)size, w->top = first);
    run->lane_count = (u32)(size + 3) / 4 * 4;
}

static __attribute__((noinline)) Lanes *open_lanes(W *w) {
    u32 stride = 2 + RUN->lane_count, bits = MOST_CACHE_BITS;
    while (stride * sizeof(u32) << bits > CACHE_BYTES) bits--;
    Lanes *it = WORKER->lanes = zeros(w, sizeof(Lanes) + (stride * sizeof(u32) << bits));
    it->bits = bits;
    it->stride = stride;
    return it;
}

void forget_lanes(Lanes *it) {
    if (it) memset(it->cache, 0, it->stride * sizeof(u32) << it->bits);
}

INLINE Four *push_lanes(W *w, u32 value) {
    Four *out = (Four *)room(w, RUN->lane_count);
    w->top += RUN->lane_count;
    EACH_VECTOR(i) out[i] = (Four){value, value, value, value};
    return out;
}

INLINE u64 *entry_for(W *w, u64 tag) {
    Lanes *it = WORKER->lanes ?: open_lanes(w);
    return (u64 *)(it->cache + it->stride * (tag * 0x9e3779b97f4a7c15 >> (64 - it->bits)));
}

/* Lanes that are returned last only until the next are asked for. `compute` pushes its result. */
#define REMEMBERED(owner, key, compute) ({ \
    u64 tag = (u64)(key) << 2 | (owner), *entry = entry_for(w, tag); \
    if (!LIKELY(*entry == tag)) { \
        V *top = w->top; \
        const Four *made = (compute); \
        EACH_VECTOR(k) ((Four *)(entry + 1))[k] = made[k]; \
        *entry = tag; \
        w->top = top; \
    } \
    (const Four *)(entry + 1); })

static const Four *lanes_of_value(W *w, V v);

static void stir_in(W *w, Four *lanes, V v) {
    const Four *own = lanes_of_value(w, v);
    EACH_VECTOR(i) lanes[i] = scramble_lanes(scramble_lanes(lanes[i] + own[i]) + 0x9e3779b9);
}

/* The spare lanes of the last vector see all movable values as one, so they too agree on an orbit. */
static const Four *make_for_value(W *w, V v) {
    Run *run = RUN;
    u32 index = TAG(v) == MODEL ? movable_index(run, v) : run->movable_count;
    bool is_moved = index < run->movable_count, has_parts = TAG(v) == SET || TAG(v) == FUNCTION;
    Four *sum = push_lanes(w, (u32)mix(is_moved || has_parts || TAG(v) == SYMBOLIC ? TAG(v) : v, 4));
    for (u32 i = 0; is_moved && i < NODE(run->group)->size; i++)
        ((u32 *)sum)[i] = (u32)mix(NODE(NODE(run->group)->item[i])->item[index], 4);
    for (u32 k = 0; has_parts && k < NODE(v)->size; k++) {
        Four *item = push_lanes(w, TAG(v));
        if (TAG(v) == FUNCTION) stir_in(w, item, key_at(w, NODE(v), k));
        stir_in(w, item, NODE(v)->item[k]);
        EACH_VECTOR(i) sum[i] += item[i];
        w->top = (V *)item;
    }
    return sum;
}

static const Four *lanes_of_value(W *w, V v) { return REMEMBERED(OF_VALUE, v, make_for_value(w, v)); }

static __attribute__((noinline)) const Four *make_for_slot(W *w, u32 slot, u32 code) {
    const Slot *it = slot_at(RUN, slot);
    Four *lanes = push_lanes(w, (u32)mix(RUN->slots.places[it->place].variable, 5));
    for (u32 place = it->place; RUN->slots.places[place].parent != NO_PLACE; place = RUN->slots.places[place].parent)
        stir_in(w, lanes, key_of_place(w, place));
    stir_in(w, lanes, it->key);
    stir_in(w, lanes, value_in_slot(RUN, slot, code));
    return lanes;
}

INLINE void add_slot_lanes(W *w, Four *sum, u32 slot, u32 code, u32 negate) {
    if (!code) return;
    const Four *own = REMEMBERED(OF_SLOT, (u64)slot << 32 | code, make_for_slot(w, slot, code));
    EACH_VECTOR(i) sum[i] += (own[i] ^ negate) - negate;
}

/* Add how the lanes of a state differ from those of the focus, or else take that away. */
static void add_difference(W *w, Four *sum, const u32 *state, u32 negate) {
    V *top = w->top;
    Changes changes = changes_between(w, focused_state(w), state, true);
    for (const SlotChange *it = changes.first; it < changes.first + changes.count; it++) {
        u32 code = WORKER->focus.codes[it->slot];
        add_slot_lanes(w, sum, it->slot, code, ~negate);
        add_slot_lanes(w, sum, it->slot, code ^ it->flipped, negate);
    }
    w->top = top;
}

/* Push how the lanes of a state, with a view's value if it has one, differ from those of the focus. */
__attribute__((noinline)) const Four *lanes_of_change(W *w, const u32 *state, V view) {
    Four *change = push_lanes(w, 0);
    if (view) stir_in(w, change, view);
    add_difference(w, change, state, 0);
    return change;
}

bool recall_lanes(W *w, u64 step, Four *out) {
    const u64 *entry = entry_for(w, step << 2 | OF_TRANSITION);
    EACH_VECTOR(i) out[i] = ((const Four *)(entry + 1))[i];
    return *entry == (step << 2 | OF_TRANSITION);
}

void remember_lanes(W *w, u64 step, const Four *lanes) {
    u64 *entry = entry_for(w, step << 2 | OF_TRANSITION);
    *entry = step << 2 | OF_TRANSITION;
    EACH_VECTOR(i) ((Four *)(entry + 1))[i] = lanes[i];
}

const Four *lanes_of_focus(W *w) {
    Lanes *it = WORKER->lanes ?: open_lanes(w);
    Focus *focus = &WORKER->focus;
    if (it->focus_number == focus->number) return it->of_focus;
    const u32 *state = focused_state(w);
    u32 *basis = (u32 *)focus->hashed.base;
    add_difference(w, it->of_focus, it->focus_number ? basis : NO_BITS, ~0u);
    need(w, &focus->hashed, packed_words(state) * sizeof(u32));
    copy_packed(basis, state);
    it->focus_number = focus->number;
    return it->of_focus;
}

/* Add a slot's lanes for one source to `shared`, and to each other source how its own differ. */
static void add_column_lanes(W *w, u32 slot, Four *shared) {
    Reading reading = *reading_of(w, NODE_HEAD(BY_SLOT, slot));
    Mask states = WORKER->block->columns[ALL_STATES], alike = states;
    u32 usual = keep_alike(WORKER->block, &reading, WORKER->block->count / 2, &alike);
    add_slot_lanes(w, shared, slot, usual, 0);
    for (u32 used; states ^= alike, (used = used_lanes(&states));) {
        Four *change = push_lanes(w, 0);
        alike = states;
        add_slot_lanes(w, change, slot, keep_alike(WORKER->block, &reading, first_in_lanes(&states, used), &alike), 0);
        add_slot_lanes(w, change, slot, usual, ~0u);
        Four *first = lanes_of_source(w, 0);
        u32 stride = WORKER->stride / 4, vectors = RUN->lane_count / 4;
        EACH_STATE(index, &alike) {
            SHORT_LOOP
            for (u32 i = 0; i < vectors; i++) first[index * stride + i] += change[i];
        }
        w->top = (V *)change;
    }
}

/* The block is that of the sources. */
void give_lanes_to_block(W *w) {
    Four *shared = push_lanes(w, 0);
    const Reading *slots = slots_in_block(w);
    for (u32 index = 0; index < WORKER->block->count; index++) EACH_VECTOR(i) lanes_of_source(w, index)[i] = (Four){0};
    for (const Digit *it = slots->digits; it < slots->digits + slots->count; it++)
        if (RUN->layout.columns[RUN->slots.places[slot_at(RUN, it->weight)->place].variable])
            add_column_lanes(w, it->weight, shared);
    for (u32 index = 0; index < WORKER->block->count; index++) EACH_VECTOR(i) lanes_of_source(w, index)[i] += shared[i];
    w->top = (V *)shared;
}
