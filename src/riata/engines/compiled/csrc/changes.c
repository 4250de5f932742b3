/* What a formula about a step reads of the next state.
 *
 * A primed variable is known from the delta within it, once the slots that this changes have been
 * read. For the rest it is a copy of the variable. UNCHANGED needs only to know if there is a delta.
 */
#include "run.h"

/* What a look-up that is about a step goes by. */
V name_of_change(W *w, const u32 *delta, u32 about) {
    const u32 *bits = w->top = bits_within(w, delta, &(u32){place_in(about)}, 1);
    return bits[0] == NO_BITS[0] ? FALSE : about & IF_ANY ? TRUE : name_of_bits(w, bits);
}

/* The same for the step at hand. */
V change_within(W *w, u32 about) {
    Content *it = &WORKER->focus.contents[place_in(about)];
    if (it->changed_in != WORKER->memo.step) it->change = name_of_change(w, WORKER->memo.delta, about & ~IF_ANY);
    it->changed_in = WORKER->memo.step;
    return about & IF_ANY && it->change != FALSE ? TRUE : it->change;
}

void rt_read_change(W *w, u32 variable) {
    if (!w->recording || !is_first_read(w, &WORKER->focus.contents[variable].change_read)) return;
    V *top = w->top;
    note_read(w, BY_VALUE, OF_STEP | variable);
    Changes changes = changes_between(w, NO_BITS, bits_within(w, WORKER->memo.delta, &variable, 1), false);
    for (const SlotChange *it = changes.first; it < changes.first + changes.count; it++) {
        if (it->slot < RUN->slots.place_count && LOAD(RUN->slots.places[it->slot].type->division) > ATOM) rt_unrepeatable(w);
        read_slot(w, it->slot);
    }
    w->top = top;
}

/* For an action that is solved, and so uses the next state in ways of its own. */
void rt_read_step(W *w) {
    for (u32 i = 0; w->is_of_step && i < RUN->layout.variables; i++) rt_read_change(w, i);
}

void read_sameness(W *w, u32 variable) {
    if (variable == NO_PLACE) return;
    Content *it = &WORKER->focus.contents[variable];
    if (!is_current(w, it->change_read) && is_first_read(w, &it->sameness_read))
        note_read(w, BY_VALUE, OF_STEP | IF_ANY | variable);
}
