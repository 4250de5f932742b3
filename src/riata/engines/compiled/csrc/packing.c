/* From values to bits.
 *
 * The first initial state suggests the shape of each variable. A later value of another shape is a
 * misfit: its place's own slot holds a code for all of it, and the slots of the parts hold 0. So a
 * wrong guess costs time, and each value still has exactly one packing.
 */
#include <stdlib.h>

#include "run.h"

enum { WIDEST_FIXED = 64, MEMBER_BITS_IN_BITMAP = 256 };

#define SLOTS (&RUN->slots)

/* Lock the shared tables to add to them. Nothing may fail or poll until they are unlocked. */
static void lock_slots(W *w) { LOCK(&SLOTS->lock); }

static void unlock_slots(W *w, bool had_room) {
    UNLOCK(&SLOTS->lock);
    if (!had_room) halt(w, OUT_OF_MEMORY);
}

/* Where the number that `owner` gave a value is kept, plus one. It is the padding of a node. */
static u32 *number_cell(W *w, V owner, V v) { return (u32 *)NODE(intern(w, BIG, owner, 1, &v))->item + 1; }

/* So that it is never released. */
void keep_for_good(W *w, V v) { number_cell(w, SMALL_OF(NO_PLACE), v); }

static bool add_code(Run *run, Type *type, V v) {
    u32 number = type->codes + 1, block = 31 - (u32)__builtin_clz(number);
    if (!type->values[block]) {
        if (!count_memory(run, sizeof(V) << block)) return false;
        if (!(type->values[block] = malloc(sizeof(V) << block))) return false;
    }
    type->values[block][number - (1u << block)] = v;
    STORE(type->codes, number);
    return true;
}

static u32 find_code(W *w, Type *type, V owner, V v) {
    u32 *cell = number_cell(w, owner, v);
    if (!LOAD(*cell)) {
        if (LOAD(type->division) == ENTRIES && !(TAG(v) == SMALL && INT_OF(v) > 0)) revise(w, &type->has_other_than_counts, true);
        lock_slots(w);
        bool done = *cell || add_code(RUN, type, v);
        if (done && !*cell) STORE(*cell, type->codes);
        unlock_slots(w, done);
    }
    return LOAD(*cell) - 1;
}

/* Never 0, which is for the first value of a type. */
u32 code_of(W *w, Type *type, V v) {
    V owner = (V)(type - SLOTS->types) << 3 | BOOLEAN;
    return CACHED(v, owner, NUMBERED, find_code(w, type, owner, v));
}

static bool add_slot(Run *run, u32 place, V key) {
    Slots *slots = &run->slots;
    if (slots->slot_count >> 28 || !extend(run, &slots->slots, (slots->slot_count + 1ull) * sizeof(Slot))) return false;
    *slot_at(run, slots->slot_count) = (Slot){place, key, 0};
    STORE(slots->slot_count, slots->slot_count + 1);
    return true;
}

static u32 find_slot(W *w, u32 place, V key) {
    u32 *cell = number_cell(w, SMALL_OF(place), key);
    if (!LOAD(*cell)) {
        lock_slots(w);
        bool done = *cell || add_slot(RUN, place, key);
        if (done && !*cell) STORE(*cell, SLOTS->slot_count);
        unlock_slots(w, done);
    }
    return LOAD(*cell) - 1;
}

u32 slot_of(W *w, u32 place, V key) { return CACHED(key, SMALL_OF(place), NUMBERED, find_slot(w, place, key)); }

static u32 add_bit(W *w, u32 *link, u32 slot, u32 weight) {
    Slots *slots = SLOTS;
    lock_slots(w);
    bool done = *link || extend(RUN, &slots->bits, (slots->next_listed_bit + 1ull) * sizeof(Bit));
    if (done && !*link) {
        bool is_rare = slot >= slots->place_count && slots->member_bits++ >= MEMBER_BITS_IN_BITMAP;
        u32 bit = is_rare || slots->next_bit == FIRST_LISTED_BIT ? slots->next_listed_bit++ : slots->next_bit;
        unsigned short variable = (unsigned short)slots->places[slot_at(RUN, slot)->place].variable;
        bool is_hidden = !RUN->layout.columns[variable];
        if (is_hidden && bit < FIRST_LISTED_BIT) STORE(slots->hidden[bit / 32], slots->hidden[bit / 32] | 1u << bit % 32);
        Bit *it = bit_at(RUN, bit);
        *it = (Bit){.slot = slot, .weight = weight, .variable = variable, .is_hidden = is_hidden};
        for (u32 i = 0, place = slot_at(RUN, slot)->place; i < DEEPEST_PLACE; i++) {
            it->within[i] = (unsigned short)place;
            if (place != NO_PLACE) place = slots->places[place].parent;
        }
        if (bit < FIRST_LISTED_BIT) STORE(slots->next_bit, bit + 1);
        STORE(*link, bit);
    }
    unlock_slots(w, done);
    return LOAD(*link);
}

/* The layout */

static bool has_parts_in(W *w, const Node *set) {
    V last = set->item[set->size - 1];
    return TAG(last) == FUNCTION || TAG(last) == SET;
}

static bool has_record_keys(W *w, const Node *function) {
    V key = key_at(w, function, function->size - 1);
    return TAG(key) == FUNCTION && NODE(key)->shape;
}

/* `copies` is how many places will have the type, and `room` how many more places there may be. */
static Type *type_for(W *w, V v, u32 depth, u32 copies, u32 *room, bool grows) {
    Type *type = &SLOTS->types[SLOTS->type_count++];
    const Node *node = TAG(v) == FUNCTION || TAG(v) == SET ? NODE(v) : NULL;
    type->division = node && !node->size ? UNDECIDED : ATOM;
    if (node && node->size && node->size <= WIDEST_FIXED) {
        if (TAG(v) == SET) type->division = has_parts_in(w, node) ? ELEMENTS : ATOM;
        else if (grows || has_record_keys(w, node)) type->division = ENTRIES;
        else if (depth < DEEPEST_PLACE && node->size * copies <= *room && is_symmetric(w, node->shape)) type->division = FIXED;
    }
    /* Code 0 is its own image under a symmetry, so it may have to stay unused. */
    if (!add_code(RUN, type, type->division <= ATOM && is_symmetric(w, v) ? v : 0)) halt(w, OUT_OF_MEMORY);
    if (type->division != FIXED) return type;
    *room -= node->size * copies;
    type->shape = node->shape;
    type->size = node->size;
    type->parts = zeros(w, node->size * sizeof(Type *));
    V last_key = key_at(w, node, node->size - 1);
    bool are_alike = RUN->layout.orbits && TAG(last_key) != SMALL && TAG(last_key) != STRING;
    copies *= are_alike ? node->size : 1;
    for (u32 i = 0; i < node->size; i++)
        type->parts[i] = are_alike && i ? type->parts[0] : type_for(w, node->item[i], depth + 1, copies, room, false);
    return type;
}

void divide_variables(W *w, const V *state) {
    Slots *slots = SLOTS;
    u32 variables = (u32)RUN->layout.variables, room = variables < MOST_PLACES / 2 ? MOST_PLACES / 2 : 0, count = 0;
    if (variables > MOST_PLACES) halt(w, OUT_OF_NUMBERS);
    if (RUN->layout.orbits) list_group(w);
    choose_hashing(RUN);
    slots->places = zeros(w, MOST_PLACES * sizeof(Place));
    slots->types = zeros(w, MOST_PLACES * sizeof(Type));
    for (; count < variables; count++) {
        Type *type = type_for(w, state[count], 1, 1, &room, RUN->layout.growing[count]);
        slots->places[count] = (Place){type, NO_PLACE, 0, count};
    }
    for (u32 i = 0; i < count; i++) {
        Place *place = &slots->places[i];
        place->first_part = count;
        for (u32 k = 0; k < place->type->size; k++)
            slots->places[count++] = (Place){place->type->parts[k], i, 0, place->variable};
        if (!add_slot(RUN, i, 0)) halt(w, OUT_OF_MEMORY);
    }
    if (!add_slot(RUN, NO_PLACE, 0)) halt(w, OUT_OF_MEMORY); /* The one that is always 0. */
    slots->place_count = count;
    slots->next_bit = FIRST_BIT;
    slots->next_listed_bit = FIRST_LISTED_BIT;
}

void close_slots(Slots *slots) {
    for (u32 i = 0; i < slots->type_count; i++) {
        for (u32 block = 0; block < 32; block++) free(slots->types[i].values[block]);
        free(slots->types[i].parts);
    }
    free(slots->types);
    free(slots->places);
    release(&slots->slots);
    release(&slots->bits);
}

/* The revision is odd meanwhile, so that a worker which sees the change has no old recordings. */
void revise(W *w, u32 *setting, u32 value) {
    lock_slots(w);
    if (!*setting) {
        ADD(SLOTS->revision, 1);
        STORE(*setting, value);
        ADD(SLOTS->revision, 1);
    }
    unlock_slots(w, true);
}

/* The empty value is all zeros in each division that may be chosen here. */
static void decide(W *w, Type *type, V v) {
    V empty = value_of_code(type, 0);
    if (v == empty) return;
    u32 division = ATOM;
    if (empty == EMPTY_SET && TAG(v) == SET && has_parts_in(w, NODE(v))) division = ELEMENTS;
    if (empty == EMPTY_TUPLE && TAG(v) == FUNCTION && NODE(v)->shape) division = ENTRIES;
    revise(w, &type->division, division);
}

/* Packing */

void begin_bits(W *w, Bits *bits) {
    bits->words = 1;
    bits->bitmap[0] = bits->members = 0;
    bits->listed = w->top;
}

void flip_code(W *w, Bits *bits, u32 slot, u32 code) {
    u32 *link = &slot_at(RUN, slot)->first_bit;
    for (u32 weight = 1; code; code >>= 1, weight <<= 1) {
        u32 bit = LOAD(*link) ?: add_bit(w, link, slot, weight);
        link = &bit_at(RUN, bit)->next;
        if (code & 1) flip_bit(w, bits, bit);
    }
}

const u32 *end_bits(W *w, Bits *bits) {
    u32 *listed = bits->listed, count = (u32)(w->top - listed), kept = 0;
    for (u32 gap = count / 2; gap; gap = gap == 2 ? 1 : gap * 5 / 11) /* Shell's sort. */
        for (u32 i = gap, j; i < count; i++) {
            u32 bit = listed[i];
            for (j = i; j >= gap && listed[j - gap] > bit; j -= gap) listed[j] = listed[j - gap];
            listed[j] = bit;
        }
    for (u32 i = 0; i < count; i++) {
        if (kept && listed[kept - 1] == listed[i]) kept--;
        else listed[kept++] = listed[i];
    }
    u32 words = trim_bitmap(bits->bitmap, bits->words);
    need(w, &WORKER->built, (words + 1ull + kept) * sizeof(u32));
    u32 *out = (u32 *)WORKER->built.base;
    for (u32 i = 0; i < words; i++) out[i] = bits->bitmap[i];
    for (u32 i = 0; i < kept; i++) out[words + 1 + i] = listed[i];
    close_list(out, words, kept);
    w->top = listed;
    return out;
}

INLINE bool fits(W *w, const Type *type, u32 division, V v) {
    if (division == FIXED) return IS_SHAPED(v, type->shape, type->size);
    return division > FIXED && TAG(v) == (division == ELEMENTS ? SET : FUNCTION) && NODE(v)->size <= MOST_MEMBERS;
}

static void flip_members(W *w, Bits *bits, u32 place, V v, u32 from, u32 to) {
    const Node *node = NODE(v);
    for (u32 i = from; i < to; i++) {
        if (TAG(v) == SET) flip_code(w, bits, slot_of(w, place, node->item[i]), 1);
        else flip_code(w, bits, slot_of(w, place, key_at(w, node, i)), code_of(w, SLOTS->places[place].type, node->item[i]));
    }
}

INLINE bool same_member(W *w, V a, u32 i, V b, u32 j) {
    return NODE(a)->item[i] == NODE(b)->item[j] && (TAG(a) == SET || key_at(w, NODE(a), i) == key_at(w, NODE(b), j));
}

static void flip_changed_members(W *w, Bits *bits, u32 place, V old, V new) {
    u32 start = 0, ours = NODE(old)->size, theirs = NODE(new)->size;
    if (theirs > ours) bits->members += theirs - ours;
    while (start < ours && start < theirs && same_member(w, old, start, new, start)) start++;
    while (start < ours && start < theirs && same_member(w, old, ours - 1, new, theirs - 1)) ours--, theirs--;
    flip_members(w, bits, place, old, start, ours);
    flip_members(w, bits, place, new, start, theirs);
}

/* Flip the bits in which two different values differ. Either may be 0, which has no bits. */
void flip_change(W *w, Bits *bits, u32 number, V old, V new) {
    const Place *place = &SLOTS->places[number];
    Type *type = place->type;
    if (new && LOAD(type->division) == UNDECIDED) decide(w, type, new);
    u32 division = LOAD(type->division);
    bool old_fits = old && fits(w, type, division, old), new_fits = new && fits(w, type, division, new);
    if (division > ATOM && new && !new_fits && !LOAD(type->has_misfits)) revise(w, &type->has_misfits, true);
    V plain = division <= ATOM ? value_of_code(type, 0) : 0;
    u32 code = old && !old_fits && old != plain ? code_of(w, type, old) : 0;
    flip_code(w, bits, number, code ^ (new && !new_fits && new != plain ? code_of(w, type, new) : 0));
    if (division == FIXED) {
        for (u32 i = 0; i < type->size; i++) {
            V ours = old_fits ? NODE(old)->item[i] : 0, theirs = new_fits ? NODE(new)->item[i] : 0;
            if (ours != theirs) flip_change(w, bits, place->first_part + i, ours, theirs);
        }
    } else if (old_fits && new_fits) {
        flip_changed_members(w, bits, number, old, new);
    } else if (old_fits || new_fits) {
        V v = old_fits ? old : new;
        /* One that outgrows its slots gets a code that depends on members which may not have been read. */
        if (old_fits && new && TAG(new) == TAG(old)) bits->members += NODE(new)->size - NODE(old)->size + MOST_ADDED;
        flip_members(w, bits, number, v, 0, NODE(v)->size);
    }
}

/* The delta between two states, or a state if `old` is NULL. It lasts until the next is built. */
const u32 *pack_change(W *w, const V *old, const V *new, u64 *changed, u32 *added) {
    Bits bits;
    begin_bits(w, &bits);
    *changed = old ? EVERY_STEP : ~0ull;
    for (u32 i = 0; i < RUN->layout.variables; i++) {
        if (old && old[i] == new[i]) continue;
        *changed |= variable_mask(i);
        flip_change(w, &bits, i, old ? old[i] : 0, new[i]);
    }
    *added = bits.members;
    return end_bits(w, &bits);
}
