/* What each look-up gives for the states of a block, worked out from the columns once for all its nodes. */
#include "columns.h"

static void note_slot(W *w, u32 slot) {
    if (member_at(w, slot)->block != THE_BLOCK->number) add_digit(w, NO_STATES, slot);
    member_at(w, slot)->block = THE_BLOCK->number;
}

const Reading *slots_in_block(W *w) {
    Block *block = THE_BLOCK;
    if (block->slots.digits) return &block->slots;
    const Digit *first = next_digit(w);
    EACH_COLUMN(bit, &block->planes[STATE_PLANE], ~0u, note_slot(w, bit_at(RUN, bit)->slot));
    block->slots = (Reading){.count = (u32)(next_digit(w) - first), .digits = first};
    return &block->slots;
}

#define EACH_BIT_OF_SLOT(bit, slot) for (u32 bit = LOAD(slot_at(RUN, slot)->first_bit); bit; bit = LOAD(bit_at(RUN, bit)->next))

static u32 add_slot_digits(W *w, u32 slot) {
    u32 base = 0;
    EACH_BIT_OF_SLOT(bit, slot) {
        u32 column = column_of(w, STATE_PLANE, bit);
        if (column > ALL_STATES) add_digit(w, column, bit_at(RUN, bit)->weight);
        else base |= column * bit_at(RUN, bit)->weight;
    }
    return base;
}

/* The column of the states that are in either. */
static u32 joined_column(W *w, u32 a, u32 b) {
    if (!a || b == ALL_STATES) return b;
    if (!b || a == ALL_STATES) return a;
    u32 both = new_column(w);
    THE_BLOCK->columns[both] = THE_BLOCK->columns[a] | THE_BLOCK->columns[b];
    return both;
}

/* The column of the states in which a slot is not 0. */
static u32 presence_of(W *w, u32 slot) {
    u32 found = NO_STATES;
    EACH_BIT_OF_SLOT(bit, slot) found = joined_column(w, found, column_of(w, STATE_PLANE, bit));
    return found;
}

static void add_members(W *w, const Collection *it) {
    for (u32 i = 0; i < it->ranked_count; i++)
        if (member_at(w, it->ranked[i])->block == THE_BLOCK->number) add_digit(w, presence_of(w, it->ranked[i]), it->ranked[i]);
}

/* Each state's number of members, in binary. */
static void add_size_digits(W *w, const Reading *members) {
    u32 first = THE_BLOCK->column_count, count = 0;
    while (members->count >> count) add_digit(w, new_column(w), 1u << count++);
    Mask *columns = THE_BLOCK->columns;
    for (u32 i = 0; i < members->count; i++) {
        Mask carry = columns[members->digits[i].column];
        for (u32 k = 0; k < count; k++) {
            columns[first + k] ^= carry;
            carry &= ~columns[first + k];
        }
    }
}

/* A value's digits only tell states apart. */
static void add_value_digit(W *w, u32 column) {
    if (column > ALL_STATES) add_digit(w, column, 0);
}

static void add_place_digits(W *w, u32 about) {
    const u32 place = place_in(about), number = about & OF_STEP ? DELTA_PLANE : STATE_PLANE, *within = bitmap_within(w, place);
    u32 any = NO_STATES;
    EACH_COLUMN(bit, &THE_BLOCK->planes[number], within[word], {
        if (!is_within_place(RUN, bit, place)) continue;
        if (about & IF_ANY) any = joined_column(w, any, column_of(w, number, bit));
        else add_value_digit(w, column_of(w, number, bit));
    });
    add_value_digit(w, any);
}

static V selected_in(W *w, u32 collection, u32 index) {
    Reading members = *reading_of(w, NODE_HEAD(EACH_MEMBER, collection));
    V *keys = room(w, members.count + 1), *end = keys;
    for (const Digit *it = members.digits; it < members.digits + members.count; it++) {
        *end = member_at(w, it->weight)->key;
        end += has_state(THE_BLOCK->columns + it->column, index);
    }
    return end > keys ? intern(w, SET, SET, (u32)(end - keys), keys) : EMPTY_SET;
}

static u32 key_of_state(W *w, u32 about, u32 index) {
    const Plane *planes = THE_BLOCK->planes;
    if (about & OF_STEP) return scattered(name_of_change(w, planes[DELTA_PLANE].packed[index], about));
    return scattered(selection_in(about) ? selected_in(w, about, index)
        : name_within(w, planes[STATE_PLANE].packed[index], about));
}

INLINE Party *room_for_answers(W *w, u64 count) {
    need(w, &WORKER->answers, (THE_BLOCK->answer_count + count) * sizeof(Party));
    return (Party *)WORKER->answers.base + THE_BLOCK->answer_count;
}

static void list_answers(W *w, u32 head, Reading *reading) {
    enum { FEW_DIGITS = 8, ROOM = BLOCK * sizeof(u32) / sizeof(Party) + 1 };
    _Static_assert(ROOM > 2 * FEW_ANSWERS, "each digit may double the answers");
    Block *block = THE_BLOCK;
    Party *answers = room_for_answers(w, ROOM);
    u32 count = 1;
    *answers = (Party){block->columns[ALL_STATES], reading->base};
    for (const Digit *digit = reading->digits; digit < reading->digits + reading->count; digit++) {
        Mask column = block->columns[digit->column];
        for (Party *it = answers, *end = it + count; it < end; it++) {
            Mask with = it->states & column, without = it->states ^ with;
            bool is_all = has_no_state(&without);
            answers[count] = (Party){with, it->link | digit->weight};
            count += !is_all & !has_no_state(&with);
            it->states = without | (with & -(u32)is_all);
            it->link |= digit->weight & -(u32)is_all;
        }
        if (count <= FEW_ANSWERS) continue;
        if ((head & 7) != BY_VALUE && reading->count <= FEW_DIGITS) return;
        reading->answer_of = memset(answers, 0, BLOCK * sizeof(u32));
        block->answer_count += ROOM;
        return;
    }
    block->answer_count += reading->answer_count = count;
    reading->answers = answers;
    for (Party *it = answers; (head & 7) == BY_VALUE && it < answers + count; it++)
        it->link = key_of_state(w, head >> 3, first_in_lanes(&it->states, used_lanes(&it->states)));
}

/* Its digits are NULL if the members of a collection are too many to be ranked. */
__attribute__((noinline)) const Reading *make_reading(W *w, u32 head, Reading *out) {
    u32 kind = head & 7, about = head >> 3, base = 0;
    Reading members = {0};
    if (kind == BY_SIZE || ((kind == EACH_MEMBER || kind == BY_VALUE) && selection_in(about))) {
        members = *reading_of(w, NODE_HEAD(EACH_MEMBER, kind == EACH_MEMBER ? place_in(about) : about));
        if (!members.digits) return *out = (Reading){.tag = tag_of(w, head)}, out;
    } else if (kind == EACH_MEMBER) {
        if (collection_at(w, about)->ranked_count == MOST_RANKED) return *out = (Reading){.tag = tag_of(w, head)}, out;
        slots_in_block(w);
    }
    const Digit *first = next_digit(w), *it = members.digits, *end = it + members.count;
    if (kind == BY_SLOT) {
        base = add_slot_digits(w, about);
    } else if (kind == BY_SIZE) {
        add_size_digits(w, &members);
    } else if (kind == EACH_MEMBER && !it) {
        add_members(w, collection_at(w, about));
    } else if (kind == EACH_MEMBER) {
        for (; it < end; it++)
            if (is_selected(member_at(w, it->weight), selection_in(about))) add_digit(w, it->column, it->weight);
    } else if (it) {
        for (; it < end; it++) add_value_digit(w, it->column);
    } else {
        add_place_digits(w, about);
    }
    Reading made = {tag_of(w, head), base, (u32)(next_digit(w) - first), first, NULL, 0, NULL};
    if (kind != EACH_MEMBER) list_answers(w, head, &made);
    return *out = made, out;
}

/* The states that have the same key as this one, for a reading with many. */
const Party *find_answer(W *w, u32 head, const Reading *reading, u32 index) {
    Block *block = THE_BLOCK;
    Mask alike = block->columns[ALL_STATES];
    u32 key = keep_alike(block, reading, index, &alike);
    if ((head & 7) == BY_VALUE) key = key_of_state(w, head >> 3, index);
    Party *answer = room_for_answers(w, 1);
    *answer = (Party){alike, key};
    block->answer_count++;
    EACH_STATE(other, &alike) reading->answer_of[other] = block->answer_count;
    return answer;
}
