/* Run a formula once for each combination of slots that it reads, and afterwards look it up.
 *
 * Generated code reports each part of the state that it reads (parts.c) and each choice that it
 * makes: a disjunct or an element in an action, a conjunct or an element in an invariant. Between
 * two choices lies a segment. It is recorded as a chain of look-ups, one for each read, and ends in
 * a verdict, a delta or the next choice. Chains with the same start share it, so they form a tree.
 *
 * A state is first taken down the tree, alone (following.c) or with others (sweep.c). If that comes
 * to a missing link, the code runs, takes the same turns to get there (choices.c), and records.
 * On its way back it follows the tree again wherever it can.
 * Nothing is recorded of an error or an effect, and successors keep their order.
 */
#include "recording.h"

enum { CROWDED_FROM = 8 };

/* The pair that has the key, or else a free one, or else NULL. */
u32 *pair_for(u32 *node, u32 key) {
    u32 mask = node[1], *free = NULL;
    for (u32 i = 0; i <= mask && i < PROBES; i++) {
        u32 *pair = node + 2 + 2 * ((key + i) & mask);
        if (pair[0] == key) return pair;
        if (!pair[1] && !free && (!i || mask >= CROWDED_FROM - 1)) free = pair;
    }
    return free;
}

/* Of the formula at hand. */
void note_hits(W *w, u32 count) {
    note_successes(&MEMO->account->tree, count);
    earn(MEMO->account, WORDS_A_HIT * count);
}

/* Steps that were found without running code. */
void note_steps(W *w, u32 count) { earn(MEMO->account, WORDS_A_STEP * count); }

/* Stop recording until the formula returns. */
void stop_recording(W *w) {
    MEMO->is_off = true;
    w->recording = false;
}

u32 new_node(W *w, u32 head, u32 second, u32 words) {
    Memo *memo = MEMO;
    if (words > memo->most - memo->used || !extend(RUN, &memo->space, ((u64)memo->used + words) * sizeof(u32))) {
        memo->is_outdated = true;
        stop_recording(w);
        return 0;
    }
    u32 *node = memo->words + memo->used;
    for (u32 i = 2; i < words; i++) node[i] = 0;
    memo->account->funds -= (i32)words;
    node[0] = head;
    node[1] = second;
    memo->used += words;
    return memo->used - words;
}

/* Where the link for a key is, in the node that the link `at` leads to. It is 0 without room. */
u32 place_of_link(W *w, u32 at, u32 key) {
    u32 *words = MEMO->words, *node = words + words[at], *pair;
    while (!(pair = pair_for(node, key))) {
        u32 size = 2 * (node[1] + 1), larger = new_node(w, node[0], size - 1, 2 + 2 * size);
        if (!larger) return 0;
        for (u32 *old = node + 2; old < node + 2 + size; old += 2)
            if (old[1] && (pair = pair_for(words + larger, old[0]))) pair[0] = old[0], pair[1] = old[1];
        copy_words(node, (u32[]){NODE_HEAD(BY_SLOT, RUN->slots.place_count), 0, 0, larger}, 4);
        node = words + (words[at] = larger);
    }
    pair[0] = key;
    return (u32)(pair + 1 - words);
}

/* Make the cursor lead to a look-up node with this head. False if nothing is being recorded. */
bool begin_look_up(W *w, u32 head) {
    Memo *memo = MEMO;
    if (!w->recording || !memo->cursor) return false;
    u32 link = memo->words[memo->cursor];
    memo->reads++;
    if (link == UNRECORDED) return w->recording = false, false;
    if (link < FIRST_ROOT || memo->words[link] != head) memo->words[memo->cursor] = new_node(w, head, 0, 4);
    return w->recording;
}

INLINE V value_for(W *w, u32 head) {
    u32 about = head >> 3;
    if (about & OF_STEP) return change_within(w, about);
    if (selection_in(about)) return selected_keys(w, about);
    Content *it = &WORKER->focus.contents[about];
    if (it->named_in != WORKER->focus.number) it->name = name_within(w, focused_state(w), about);
    it->named_in = WORKER->focus.number;
    return it->name;
}

__attribute__((noinline)) u32 key_for(W *w, u32 head) {
    u32 about = head >> 3, count;
    switch (head & 7) {
    case BY_SLOT: return WORKER->focus.codes[about];
    case BY_SIZE: return members_of(w, about, &count), count;
    default: return scattered(value_for(w, head));
    }
}

static void keep_value(W *w, V v) {
    need(w, &MEMO->values, (MEMO->value_count + 1) * sizeof(V));
    ((V *)MEMO->values.base)[MEMO->value_count++] = v;
}

void note_read(W *w, enum NodeKind kind, u32 about) {
    u32 head = NODE_HEAD(kind, about);
    if (!begin_look_up(w, head)) return;
    MEMO->cursor = place_of_link(w, MEMO->cursor, key_for(w, head));
    if (kind == BY_VALUE && !MEMO->words[MEMO->cursor]) keep_value(w, value_for(w, head));
}

/* The rest of the segment will always run. */
void leave_unrecorded(W *w) {
    if (w->recording && MEMO->cursor) MEMO->words[MEMO->cursor] = UNRECORDED;
    MEMO->reads++;
    w->recording = false;
}

void rt_unrepeatable(W *w) {
    leave_unrecorded(w);
    stop_recording(w);
}

/* Effects come in the order of the states. */
void rt_effect(W *w) {
    if (MEMO->is_sweeping) rt_fail(w);
    rt_unrepeatable(w);
}

void begin_segment(W *w, u32 at) {
    Memo *memo = MEMO;
    w->segment = memo->segments[memo->depth] = ++memo->segment_count << 6 | memo->depth;
    memo->cursor = memo->depth < memo->path_length ? 0 : at;
    /* On the way, the code has to come to the same choices as when it was recorded, even if no more will be. */
    w->recording = at && memo->words[at] != UNRECORDED && (!memo->cursor || (!memo->is_off && memo->account->funds > 0));
    memo->reads += !w->recording;
    memo->path[memo->depth].tests = 0;
}

void end_segment(W *w, enum Link verdict) {
    if (w->recording && MEMO->cursor) MEMO->words[MEMO->cursor] = verdict;
    w->recording = false;
}

/* Whether an answer about one of several elements leaves it to the rest. */
int rt_may_admit(W *w, V answer) {
    if (answer == CLASH) w->clashed = true, rt_unrepeatable(w);
    return answer != FALSE;
}

void record_step(W *w, const Transition *step, u32 added) {
    u32 places[MOST_OVERWRITES];
    if (added > MOST_ADDED) leave_unrecorded(w);
    u32 count = w->recording ? end_overwrites(w, places) : 0;
    if (!w->recording) return;
    if (MEMO->words[MEMO->words[MEMO->cursor]] == EMITS) return (void)(w->recording = false);
    V *top = w->top;
    const u32 *delta = delta_of(w, step);
    if (count) delta = flip_places(w, delta, WORKER->source, places, count);
    u32 words = packed_words(delta), node = new_node(w, EMITS, 0, (u32)(sizeof(Emits) / sizeof(u32)) + words + count);
    w->top = top;
    if (!node) return;
    Emits *it = (Emits *)(MEMO->words + node);
    *it = (Emits){EMITS, step->changed, step->sum, step->action, count};
    for (u32 i = 0; i < count; i++) it->changed |= variable_mask(RUN->slots.places[places[i]].variable);
    copy_words(it->delta, delta, words);
    copy_words(it->delta + words, places, count);
    end_segment(w, node);
}

static void forget(W *w, u32 revision) {
    Memo *memo = MEMO;
    memo->forgotten += memo->used;
    memo->used = FIRST_ROOT + (u32)RUN->layout.first[GROUPS];
    need(w, &memo->space, (memo->used) * sizeof(u32));
    memo->words = memset(memo->space.base, 0, memo->used * sizeof(u32));
    for (u32 link = 0; link < FIRST_ROOT; link++) memo->words[link] = NO_NODE;
    memo->revision = revision;
    memo->value_count = 0;
    for (u32 i = 0; i < RUN->layout.first[GROUPS]; i++)
        if (memo->accounts[i].funds < FIRST_FUNDS) memo->accounts[i].funds = FIRST_FUNDS;
    memo->is_outdated = revision & 1;
}

Account *open_account(W *w, u32 formula) {
    Memo *memo = MEMO;
    u32 revision = LOAD(RUN->slots.revision);
    if (!LIKELY(revision == memo->revision && !memo->is_outdated)) forget(w, revision);
    memo->is_off = false;
    return memo->account = &memo->accounts[formula];
}

/* TRUE or FALSE for the state in focus, or 0 if the code has to run. */
V look_up_formula(W *w, u32 formula) {
    Account *account = open_account(w, formula);
    enum Followed outcome = follow_from(w, MEMO->words[FIRST_ROOT + formula], 0);
    if (outcome == MISSED) return note_failure(&account->tree), earn(account, WORDS_A_MISS), 0;
    note_hits(w, 1);
    MEMO->path_length = 0;
    return outcome == FOLLOWED ? TRUE : FALSE;
}

/* Whether all the steps from the state in focus were known, and have been added. */
bool look_up_steps(W *w, u32 formula) {
    Memo *memo = MEMO;
    Account *account = open_account(w, formula);
    list_members(w);
    if ((memo->is_off = WORKER->focus.crowded)) return false;
    earn(account, WORDS_A_MISS);
    if (follow_from(w, memo->words[FIRST_ROOT + formula], 0)) return false;
    memo->path_length = 0;
    return true;
}

/* Go on from a look-up that gave 0. The formula's code must run between these two. */
void begin_formula(W *w, u32 formula) {
    Memo *memo = MEMO;
    memo->depth = memo->overwrite_count = 0;
    begin_segment(w, memo->path[0].at = FIRST_ROOT + formula);
}

void end_formula(W *w, enum Link verdict) {
    end_segment(w, verdict);
    MEMO->path_length = MEMO->depth = MEMO->floor = w->nested = w->solving = w->clashed = w->is_of_step = 0;
}
