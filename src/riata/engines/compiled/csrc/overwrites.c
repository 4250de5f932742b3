/* Steps that replace a part of the state without reading it, as `last' = "Send"` does.
 *
 * A delta depends on what was there before. So it is recorded as if the place had held no bits, and
 * those that it has are added each time.
 */
#include "recording.h"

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
    if (w->nested || w->solving || memo->overwrite_count == MOST_OVERWRITES) read_place(w, place);
    else memo->overwrites[memo->overwrite_count++] = (Overwrite){w->segment, place};
}

/* At the end of a step. Gives the places whose old values it has not read. */
u32 end_overwrites(W *w, u32 *places) {
    u32 count = 0;
    for (u32 i = 0, live = live_overwrites(w); i < live; i++)
        if (!is_read(w, MEMO->overwrites[i].place)) places[count++] = MEMO->overwrites[i].place;
    return count;
}
