/* Steps that replace a part of the state without reading it, as `last' = "Send"` does.
 *
 * A delta depends on what was there before. So at the end of such a step the old value is looked
 * up, if it can be only a few things. Otherwise the step keeps the new value, and its delta is
 * worked out each time.
 */
#include "run.h"

/* More are worth it while recordings are used often. */
enum { FEW_VARIANTS = 24, MOST_VARIANTS = 1024, NO_CODE = -1 };

#define MEMO (&WORKER->memo)
#define PLACE(number) (&RUN->slots.places[number])

/* Forget those of branches that have ended. */
static u32 live_overwrites(W *w) {
    Memo *memo = MEMO;
    while (memo->overwrite_count && !is_current(w, memo->overwrites[memo->overwrite_count - 1].segment)) memo->overwrite_count--;
    return memo->overwrite_count;
}

static bool is_within(W *w, u32 place, u32 outer) {
    while (place != outer && place != NO_PLACE) place = PLACE(place)->parent;
    return place == outer;
}

/* Read the old values in and around a place, for something that depends on whether they changed. */
void read_overwritten(W *w, u32 place) {
    for (u32 i = 0, count = live_overwrites(w); i < count; i++) {
        u32 other = MEMO->overwrites[i].place;
        if (is_within(w, place, other) || is_within(w, other, place)) read_place(w, other);
    }
}

static bool is_read(W *w, u32 place) {
    bool is_undivided = LOAD(PLACE(place)->type->division) <= ATOM || WORKER->focus.codes[place];
    if (is_undivided && is_current(w, member_at(w, place)->read)) return true;
    for (; place != NO_PLACE; place = PLACE(place)->parent)
        if (is_current(w, WORKER->focus.contents[place].read)) return true;
    return false;
}

/* The next state is sure to have a value here that does not depend on the old one. */
void note_overwrite(W *w, u32 place) {
    Memo *memo = MEMO;
    read_overwritten(w, place);
    if (is_read(w, place)) return;
    if (w->nested || memo->overwrite_count == MOST_OVERWRITES) read_place(w, place);
    else memo->overwrites[memo->overwrite_count++] = (Overwrite){w->segment, place};
}

/* How many values have been seen at places of a type, or some number above MOST_VARIANTS. */
static u64 variants_of(const Type *type) {
    u64 count = LOAD(type->division) > FIXED ? MOST_VARIANTS + 1 : LOAD(type->codes);
    for (u32 i = 0; i < type->size && count <= MOST_VARIANTS; i++) count *= variants_of(type->parts[i]);
    return count;
}

static V next_value_at(W *w, u32 place) {
    u32 parent = PLACE(place)->parent;
    return parent == NO_PLACE ? WORKER->next[place] : NODE(next_value_at(w, parent))->item[place - PLACE(parent)->first_part];
}

/* At the end of a step. Gives the values that the step has to keep, or else reads the old ones. */
u32 end_overwrites(W *w, NewValue *out) {
    u32 count = 0;
    u64 variants = 1;
    for (u32 i = 0, live = live_overwrites(w); i < live; i++) {
        u32 place = MEMO->overwrites[i].place;
        if (is_read(w, place)) continue;
        out[count++].place = place;
        if (variants <= MOST_VARIANTS) variants *= variants_of(PLACE(place)->type);
    }
    bool are_few = variants <= (MEMO->returns > 0 ? MOST_VARIANTS : FEW_VARIANTS);
    for (NewValue *it = out; it < out + count; it++) {
        Type *type = PLACE(it->place)->type;
        if (are_few) read_place(w, it->place);
        it->value = next_value_at(w, it->place);
        it->code = LOAD(type->division) != ATOM ? (u32)NO_CODE : it->value == value_of_code(type, 0) ? 0 : code_of(w, type, it->value);
    }
    return are_few ? 0 : count;
}

/* The delta that gives the state in focus these values. It lasts until the next is built. */
const u32 *delta_to_values(W *w, const NewValue *values, u32 count) {
    Bits bits;
    begin_bits(w, &bits);
    for (const NewValue *it = values; it < values + count; it++) {
        if (it->code != (u32)NO_CODE) flip_code(w, &bits, it->place, it->code ^ WORKER->focus.codes[it->place]);
        else if (value_at(w, it->place) != it->value) flip_change(w, &bits, it->place, value_at(w, it->place), it->value);
    }
    return end_bits(w, &bits);
}
