/* The members of a collection that a filter may keep, whatever the state.
 *
 * Each member is tried once, when it is first seen. A recording then reads only those that passed.
 */
#include "run.h"

enum { MOST_WITH_CODE = MOST_SELECTIONS * 3 / 4 };

typedef struct {
    const Criterion *criterion;
    V element, answer;
} Trial;

static void try_predicate(W *w, void *argument) {
    Trial *it = argument;
    it->answer = BOOL(it->criterion->predicate(w, it->element, NODE(it->criterion->tests)->item));
}

/* TRUE or FALSE, or CLASH if it may be an error. */
static V outcome_for(W *w, const Criterion *criterion, V element) {
    if (!criterion->predicate) return fields_pass(w, element, NODE(criterion->tests)->size, NODE(criterion->tests)->item);
    Trial trial = {criterion, element, CLASH};
    u32 recording = w->recording, nested = w->nested;
    w->recording = false;
    attempt(w, try_predicate, &trial);
    w->recording = recording;
    w->nested = nested;
    return trial.answer;
}

void classify(W *w, Collection *it, u32 index, Member *member) {
    Selection *selection = &it->selections[index];
    const Criterion *criterion = &selection->criterion;
    bool is_within = !criterion->outer || member->selections >> (criterion->outer - 1) & 1;
    V answer = !criterion->tests ? BOOL(!is_within) : is_within ? outcome_for(w, criterion, member->key) : FALSE;
    member->selections |= (Selections)(answer != FALSE) << index;
    if (answer == CLASH && !selection->is_doubtful) selection->is_doubtful = WORKER->memo.is_outdated = true;
}

/* The number of the selection, or 0 if the collection has too many. */
u32 selection_for(W *w, u32 place, Criterion criterion) {
    Collection *it = collection_at(w, place);
    u32 index = 0;
    for (const Criterion *known; index < it->selection_count; index++) {
        known = &it->selections[index].criterion;
        if (known->tests == criterion.tests && known->outer == criterion.outer && !known->predicate == !criterion.predicate) return index + 1;
    }
    if (index >= (criterion.predicate ? MOST_WITH_CODE : MOST_SELECTIONS)) return 0;
    it->selections[index] = (Selection){.criterion = criterion, .members = zeros(w, MOST_MEMBERS * sizeof(u32))};
    it->selection_count++;
    it->outdated |= (Selections)1 << index;
    bool was_outdated = WORKER->memo.is_outdated;
    for (u32 slot = RUN->slots.place_count; slot < WORKER->focus.known_slots; slot++)
        if (slot_at(RUN, slot)->place == place) classify(w, it, index, member_at(w, slot));
    WORKER->memo.is_outdated = was_outdated;
    return index + 1;
}
