/* The members of a collection that a filter may keep, whatever the state.
 *
 * Each member is tried once, when it is first seen. A recording then reads only those that passed.
 */
#include "run.h"

enum { MOST_WITH_CODE = MOST_SELECTIONS * 3 / 4, MOST_WITH_ONE_CODE = MOST_WITH_CODE / 2 };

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

void classify(W *w, Collection *it, u32 number, Member *member) {
    Selection *selection = it->selections[number];
    const Criterion *criterion = &selection->criterion;
    bool is_within = !criterion->outer || is_selected(member, criterion->outer);
    V answer = !criterion->tests ? BOOL(!is_within) : is_within ? outcome_for(w, criterion, member->key) : FALSE;
    member->selections[number / 64] |= (u64)(answer != FALSE) << number % 64;
    if (answer == CLASH && !selection->is_doubtful) selection->is_doubtful = WORKER->memo.is_outdated = true;
}

/* The number of the selection, or 0 if the collection has too many. Code is known by its first value. */
u32 selection_for(W *w, u32 place, Criterion criterion) {
    Collection *it = collection_at(w, place);
    u32 number = 1, alike = 0;
    for (; number <= it->selection_count; number++) {
        const Criterion *known = &it->selections[number]->criterion;
        if (known->tests == criterion.tests && known->outer == criterion.outer && !known->predicate == !criterion.predicate)
            return number;
        alike += known->predicate && criterion.predicate && NODE(known->tests)->item[0] == NODE(criterion.tests)->item[0];
    }
    if (number > (criterion.predicate ? MOST_WITH_CODE : MOST_SELECTIONS) || alike == MOST_WITH_ONE_CODE) return 0;
    Selection *made = it->selections[number] = zeros(w, sizeof(Selection));
    made->criterion = criterion;
    made->version = ~0ull;
    it->selection_count++;
    bool was_outdated = WORKER->memo.is_outdated;
    for (u32 slot = RUN->slots.place_count; slot < WORKER->focus.known_slots; slot++)
        if (slot_at(RUN, slot)->place == place) classify(w, it, number, member_at(w, slot));
    WORKER->memo.is_outdated = was_outdated;
    return number;
}
