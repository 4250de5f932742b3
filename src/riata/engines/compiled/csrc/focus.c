/* From bits to values: the one state that a worker has unpacked. */
#include <stdlib.h>

#include "run.h"

#define FOCUS (&WORKER->focus)

Collection *collection_at(W *w, u32 place) {
    Content *content = &FOCUS->contents[place];
    return content->collection ?: (content->collection = zeros(w, sizeof(Collection)));
}

/* Give a new member its rank among the others, and see whether comparing them can be an error. */
static void rank(W *w, Collection *it, u32 slot) {
    Member *member = member_at(w, slot);
    u32 count = it->ranked_count, low = 0, high = count;
    bool may_clash = count == MOST_RANKED;
    if (!may_clash) {
        if (!it->ranked) it->ranked = zeros(w, MOST_RANKED * sizeof(u32));
        while (low < high) {
            u32 middle = (low + high) / 2;
            if (compare(w, member_at(w, it->ranked[middle])->key, member->key) < 0) low = middle + 1;
            else high = middle;
        }
        if (low) it->differences |= first_difference(w, member_at(w, it->ranked[low - 1])->key, member->key);
        if (low < count) it->differences |= first_difference(w, member->key, member_at(w, it->ranked[low])->key);
        for (u32 i = 0; it->differences == MIXED && !it->may_clash && !may_clash && i < count; i++)
            may_clash = clash(w, member->key, member_at(w, it->ranked[i])->key);
        memmove(it->ranked + low + 1, it->ranked + low, (count - low) * sizeof(u32));
        it->ranked[low] = slot;
        for (it->ranked_count++; low <= count; low++) member_at(w, it->ranked[low])->rank = low + 1;
    }
    if (may_clash || it->differences == MIXED) STORE(RUN->has_mixed_sets, true);
    if (may_clash && !it->may_clash) it->may_clash = WORKER->memo.is_outdated = true;
}

/* Take note of the slots that have been added, by any worker. */
void learn_slots(W *w) {
    Focus *focus = FOCUS;
    u32 count = LOAD(RUN->slots.slot_count);
    if (!focus->contents) focus->contents = zeros(w, MOST_PLACES * sizeof(Content));
    if (!focus->values) focus->values = zeros(w, (NO_PLACE + 1) * sizeof(V));
    need(w, &focus->code_space, count * sizeof(u32));
    need(w, &focus->members, count * sizeof(Member));
    focus->codes = (u32 *)focus->code_space.base;
    for (; focus->known_slots < count; focus->known_slots++) {
        const Slot *slot = slot_at(RUN, focus->known_slots);
        if (!slot->key) continue;
        Member *member = member_at(w, focus->known_slots);
        Collection *it = collection_at(w, slot->place);
        member->key = slot->key;
        rank(w, it, focus->known_slots);
        for (u32 i = 1; i <= it->selection_count; i++) classify(w, it, i, member);
    }
}

static void enter_or_leave(W *w, Collection *it, u32 slot, bool enters) {
    const Member *member = member_at(w, slot);
    u32 *members = it->members, i;
    it->version++;
    if (enters) {
        for (i = it->count++; i; i--) {
            const Member *other = member_at(w, members[i - 1]);
            if (LIKELY(member->rank && other->rank) ? other->rank < member->rank : compare(w, other->key, member->key) < 0) break;
            members[i] = members[i - 1];
        }
        members[i] = slot;
    } else {
        i = --it->count;
        for (u32 carried = members[i], next; carried != slot; carried = next) {
            next = members[--i];
            members[i] = carried;
        }
    }
    if (it->count + !enters == MOST_MEMBERS - MOST_ADDED) FOCUS->crowded += enters ? 1 : -1;
}

void list_members(W *w) {
    Focus *focus = FOCUS;
    for (u32 i = 0; i < focus->pending_count; i++) {
        u32 slot = focus->pending[i], enters = focus->codes[slot] != 0;
        Member *member = member_at(w, slot);
        if (member->is_listed == enters) continue;
        member->is_listed = enters;
        enter_or_leave(w, focus->contents[slot_at(RUN, slot)->place].collection, slot, enters);
    }
    focus->pending_count = 0;
}

/* Flip the codes of some bits, whose numbers are `first` and the places in `flipped`. */
INLINE void flip(W *w, u32 first, u64 flipped) {
    Focus *focus = FOCUS;
    if (!LIKELY(focus->pending_count < MOST_PENDING - 64)) list_members(w);
    const Bit *bits = bit_at(RUN, first);
    u32 *codes = focus->codes, *pending = focus->pending + focus->pending_count, places = RUN->slots.place_count;
    V *values = focus->values;
    for (; flipped; flipped &= flipped - 1) {
        const Bit *bit = bits + __builtin_ctzll(flipped);
        u32 slot = *pending = bit->slot;
        pending += slot >= places;
        codes[slot] ^= bit->weight;
        for (u32 i = 0; i < DEEPEST_PLACE; i++) values[bit->within[i]] = 0;
    }
    focus->pending_count = (u32)(pending - focus->pending);
}

static __attribute__((noinline)) void flip_listed(W *w, const u32 *a, const u32 *b) {
    const u32 *x = listed_bits(a), *x_end = x + listed_count(a), *y = listed_bits(b), *y_end = y + listed_count(b);
    while (x < x_end || y < y_end) {
        u32 p = x < x_end ? *x : ~0u, q = y < y_end ? *y : ~0u;
        if (p != q) flip(w, p < q ? p : q, 1);
        x += p <= q;
        y += q <= p;
    }
}

void focus_on(W *w, const u32 *packed) {
    Focus *focus = FOCUS;
    u32 words = bitmap_words(packed), *own = (u32 *)focus->packed.base;
    if (!LIKELY(focus->known_slots == LOAD(RUN->slots.slot_count))) learn_slots(w);
    need(w, &focus->packed, packed_words(packed) * sizeof(u32));
    if (!LIKELY(focus->number++)) own[0] = NO_BITS[0];
    if (!LIKELY(words <= focus->width)) focus->width = words;
    u64 header = (1 << FIRST_BIT) - 1;
    for (u32 i = 0; i < focus->width; i += 2, header = 0) {
        u32 low = packed[i < words ? i : 0] & -(i < words) & ~(u32)header, high = packed[i + 1 < words ? i + 1 : 0] & -(i + 1 < words);
        u64 flipped = (low ^ focus->bitmap[i]) | (u64)(high ^ focus->bitmap[i + 1]) << 32;
        focus->bitmap[i] = low;
        focus->bitmap[i + 1] = high;
        flip(w, 32 * i, flipped);
    }
    if ((own[0] | packed[0]) & HAS_LIST) flip_listed(w, own, packed);
    copy_packed(own, packed);
}

/* The slots of the members that are present, in the order of their keys. */
const u32 *members_of(W *w, u32 collection, u32 *count) {
    Collection *it = FOCUS->contents[place_in(collection)].collection;
    if (FOCUS->pending_count) list_members(w);
    if (!selection_in(collection)) {
        *count = it->count;
        return it->members;
    }
    Selection *selection = it->selections[selection_in(collection)];
    if (selection->version != it->version) {
        selection->version = it->version;
        selection->count = selection->value = 0;
        for (u32 i = 0; i < it->count; i++)
            if (is_selected(member_at(w, it->members[i]), selection_in(collection))) selection->members[selection->count++] = it->members[i];
    }
    *count = selection->count;
    return selection->members;
}

static V keys_of(W *w, const u32 *members, u32 count) {
    V *keys = room(w, count);
    for (u32 i = 0; i < count; i++) keys[i] = member_at(w, members[i])->key;
    return count ? intern(w, SET, SET, count, keys) : EMPTY_SET;
}

V selected_keys(W *w, u32 collection) {
    u32 count;
    const u32 *members = members_of(w, collection, &count);
    Selection *selection = selection_at(w, collection);
    return selection->value ?: (selection->value = keys_of(w, members, count));
}

V assemble(W *w, u32 number) {
    const Place *place = &RUN->slots.places[number];
    const Type *type = place->type;
    u32 division = LOAD(type->division), code = FOCUS->codes[number];
    if (code || division <= ATOM) return value_of_code(type, code);
    if (division == FIXED) {
        V *items = room(w, type->size);
        w->top += type->size;
        for (u32 i = 0; i < type->size; i++) items[i] = value_at(w, place->first_part + i);
        w->top = items;
        return intern(w, FUNCTION, type->shape, type->size, items);
    }
    const Collection *it = collection_at(w, number);
    list_members(w);
    V keys = keys_of(w, it->members, it->count), *items = room(w, it->count);
    if (division == ELEMENTS) return keys;
    for (u32 i = 0; i < it->count; i++) items[i] = value_of_code(type, FOCUS->codes[it->members[i]]);
    return make_function(w, keys, it->count, items);
}

void unpack(W *w, V *state) {
    for (u32 i = 0; i < RUN->layout.variables; i++) state[i] = value_at(w, i);
}

void close_focus(Focus *focus) {
    for (u32 place = 0; focus->contents && place < MOST_PLACES; place++) {
        Collection *it = focus->contents[place].collection;
        for (u32 i = 1; it && i <= it->selection_count; i++) free(it->selections[i]);
        if (it) free(it->ranked);
        free(it);
        free(focus->contents[place].bitmap);
    }
    free(focus->contents);
    free(focus->values);
}

/* Differences between states, which need not be in focus */

INLINE void gather(W *w, u32 number, bool visible_only) {
    const Bit *bit = bit_at(RUN, number);
    if (visible_only && bit->is_hidden) return;
    if (!LIKELY(bit->slot < FOCUS->known_slots)) learn_slots(w);
    Member *member = member_at(w, bit->slot);
    if (!member->flipped) {
        *room(w, 2) = bit->slot;
        w->top += 2;
    }
    member->flipped |= bit->weight;
}

/* Push the slots in which two states differ. */
Changes changes_between(W *w, const u32 *a, const u32 *b, bool visible_only) {
    need(w, &FOCUS->difference, ((u64)packed_words(a) + packed_words(b)) * sizeof(u32));
    u32 *difference = (u32 *)FOCUS->difference.base;
    SlotChange *first = (SlotChange *)w->top, *it;
    combine(difference, a, b);
    EACH_BIT(number, difference, gather(w, number, visible_only));
    for (it = first; it < (SlotChange *)w->top; it++) {
        it->flipped = member_at(w, it->slot)->flipped;
        member_at(w, it->slot)->flipped = 0;
    }
    return (Changes){first, (u32)(it - first)};
}

/* Write a state without the variables that a view leaves out. Returns its length. */
u32 visible_bits(W *w, u32 *out, const u32 *state) {
    u32 words = bitmap_words(state), count = 0;
    for (u32 i = 0; i < words; i++) out[i] = state[i] & ~LOAD(RUN->slots.hidden[i]);
    words = trim_bitmap(out, words);
    const u32 *listed = listed_bits(state);
    for (u32 i = 0, end = listed_count(state); i < end; i++)
        if (!bit_at(RUN, listed[i])->is_hidden) out[words + 1 + count++] = listed[i];
    return close_list(out, words, count);
}
