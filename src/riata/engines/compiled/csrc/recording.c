/* Run a formula once for each combination of slots that it reads, and afterwards look it up.
 *
 * Generated code reports each part of the state that it reads (parts.c) and each choice that it
 * makes: a disjunct or an element in an action, a conjunct or an element in an invariant. Between
 * two choices lies a segment. It is recorded as a chain of look-ups, one for each read, and ends in
 * a verdict, a delta or the next choice. Chains with the same start share it, so they form a tree.
 *
 * A state is first taken down the tree. If that comes to a missing link, the code runs, takes the
 * same turns to get there, and records. On its way back it follows the tree again wherever it can.
 * Nothing is recorded of an error or an effect, and successors keep their order.
 */
#include "run.h"

enum { WIDEST_CHOICE = 1 << 14, CROWDED_FROM = 8 };
enum {
    FIRST_FUNDS = 1 << 17, MOST_FUNDS = 1 << 22, WORDS_A_MISS = 2, WORDS_A_HIT = 32, WORDS_A_STEP = 16, WORDS_A_BRANCH = 1,
};
enum Followed { FOLLOWED, REFUTED, MISSED };

#define MEMO (&WORKER->memo)

/* The pair that has the key, or else a free one, or else NULL. */
static u32 *pair_for(u32 *node, u32 key) {
    u32 mask = node[1], *free = NULL;
    for (u32 i = 0; i <= mask && i < PROBES; i++) {
        u32 *pair = node + 2 + 2 * ((key + i) & mask);
        if (pair[0] == key) return pair;
        if (!pair[1] && !free && (!i || mask >= CROWDED_FROM - 1)) free = pair;
    }
    return free;
}

INLINE void earn(Account *account, u32 words) { account->funds += account->funds < MOST_FUNDS ? (i32)words : 0; }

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

static u32 new_node(W *w, u32 head, u32 second, u32 words) {
    Memo *memo = MEMO;
    if (words > memo->most - memo->used || !extend(RUN, &memo->space, ((u64)memo->used + words + BITMAP_WORDS + 1) * sizeof(u32))) {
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
static u32 place_of_link(W *w, u32 at, u32 key) {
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
static bool begin_look_up(W *w, u32 head) {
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
    if (it->named_in != WORKER->focus.number) it->name = name_within(w, focused_state(w), about), it->named_in = WORKER->focus.number;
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
static void leave_unrecorded(W *w) {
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

static void begin_segment(W *w, u32 at) {
    Memo *memo = MEMO;
    w->segment = memo->segments[memo->depth] = ++memo->segment_count << 6 | memo->depth;
    memo->cursor = memo->depth < memo->path_length ? 0 : at;
    w->recording = !memo->is_off && at && memo->words[at] != UNRECORDED && (!memo->cursor || memo->account->funds > 0);
    memo->reads += !w->recording;
    memo->path[memo->depth].tests = 0;
}

static void end_segment(W *w, enum Link verdict) {
    if (w->recording && MEMO->cursor) MEMO->words[MEMO->cursor] = verdict;
    w->recording = false;
}

/* Following */

static u32 verdict_at(W *w, u32 link);

/* A test that has no verdict yet has a key that no node has. */
INLINE u32 key_of_node(W *w, const u32 *node) {
    if ((node[0] & 7) != BY_TEST) return key_for(w, node[0]);
    u32 verdict = verdict_at(w, node[TEST_LINK]);
    return verdict == PASSES ? 1 : verdict == FAILS ? 0 : 2;
}

/* Go through the look-ups that begin at a link, and give the first link that is not one. */
INLINE const u32 *skip_look_ups(W *w, const u32 *words, const u32 *codes, u32 *link) {
    while (*link >= FIRST_ROOT) {
        const u32 *node = words + *link;
        if (LIKELY((node[0] & 7) == BY_SLOT)) *link = link_for(node, codes[node[0] >> 3]);
        else if (is_look_up(node)) *link = link_for(node, key_of_node(w, node));
        else return node;
    }
    return NULL;
}

/* Of a tree without steps. It leaves the path alone. */
static u32 verdict_at(W *w, u32 link) {
    const u32 *node = skip_look_ups(w, MEMO->words, WORKER->focus.codes, &link);
    if (!node) return link;
    u32 count = node[1];
    const u32 *members = (node[0] & 7) == EACH_MEMBER ? members_of(w, node[0] >> 3, &count) : NULL;
    for (u32 i = 0; i < count; i++)
        if ((link = members ? link_for(node, members[i]) : node[3 + 2 * i]) != PASSES && (link = verdict_at(w, link)) != PASSES) return link;
    return PASSES;
}

static enum Followed follow_choice(W *w, const u32 *node, u32 depth);

INLINE enum Followed follow(W *w, u32 link, u32 depth) {
    const u32 *node = skip_look_ups(w, MEMO->words, WORKER->focus.codes, &link);
    if (link == PASSES) return FOLLOWED;
    if (!node) {
        MEMO->path_length = depth;
        return link == FAILS ? REFUTED : MISSED;
    }
    if ((node[0] & 7) != EMITS) return follow_choice(w, node, depth);
    add_step(w, recorded_transition(w, link, WORKER->source_index));
    note_steps(w, 1);
    return FOLLOWED;
}

static enum Followed follow_choice(W *w, const u32 *node, u32 depth) {
    enum Followed outcome = FOLLOWED;
    u32 i = 0, count = node[1];
    if ((node[0] & 7) == EACH_BRANCH) {
        while (i < count && !(outcome = follow(w, node[3 + 2 * i], depth + 1))) i++;
    } else {
        const u32 *members = members_of(w, node[0] >> 3, &count);
        while (i < count && !(outcome = follow(w, link_for(node, members[i]), depth + 1))) i++;
    }
    if (outcome) MEMO->path[depth].position = i;
    return outcome;
}

bool follow_steps(W *w, u32 link, u32 depth) { return follow(w, link, depth) == FOLLOWED; }

u32 link_of_branch(W *w, Branch branch) {
    const u32 *node = current_node(w, branch.choice);
    return (node[0] & 7) == EACH_BRANCH ? node[3 + 2 * branch.key] : link_for(node, branch.key);
}

/* Make a path of the branches by which a sweep took the state in focus, and give the link at its end.
 * This fails if a recording on the way has been replaced since. */
u32 retrace(W *w, u32 formula, const Branch *branches, u32 depth) {
    u32 link = MEMO->words[FIRST_ROOT + formula];
    earn(MEMO->account, WORDS_A_MISS);
    for (u32 i = 0; i < depth; i++) {
        const u32 *node = skip_look_ups(w, MEMO->words, WORKER->focus.codes, &link);
        if (node != current_node(w, branches[i].choice)) rt_fail(w);
        u32 position = branches[i].key, count;
        if ((node[0] & 7) == EACH_MEMBER) {
            const u32 *members = members_of(w, node[0] >> 3, &count);
            for (position = 0; members[position] != branches[i].key;) position++;
        }
        MEMO->path[i].position = position;
        link = link_of_branch(w, branches[i]);
    }
    return link;
}

/* Choices */

/* Move the path on through the segment at hand, up to the test with this number or a later one, or
 * else to the choice at its end. Returns the place of the link to that. */
static u32 advance(W *w, u32 test) {
    u32 *words = MEMO->words, *at = &MEMO->path[MEMO->depth].at, *node;
    while (is_look_up(node = words + words[*at]) && !((node[0] & 7) == BY_TEST && node[0] >> 3 >= test))
        *at = (u32)(pair_for(node, key_of_node(w, node)) + 1 - words);
    return *at;
}

/* Whether the choice is one that the path goes through. If so it starts where the path says. */
static bool rejoin(W *w, Choice *choice) {
    Memo *memo = MEMO;
    if (w->nested || memo->depth >= memo->path_length) return false;
    choice->at = advance(w, ~0u);
    choice->position = memo->path[memo->depth].position;
    choice->is_rejoining = true;
    return true;
}

INLINE bool may_record_choice(W *w, u64 count) {
    if (!w->recording || w->nested) return false;
    if (count > WIDEST_CHOICE || MEMO->depth == DEEPEST_CHOICE || MEMO->words[MEMO->cursor] == UNRECORDED) leave_unrecorded(w);
    return w->recording;
}

void rt_choose(W *w, Choice *choice, u64 count) {
    Memo *memo = MEMO;
    *choice = (Choice){.index = ~0ull, .count = count, .depth = memo->depth};
    poll(w);
    if (rejoin(w, choice) || !may_record_choice(w, count)) return;
    /* After a test, what is left of the segment may have been recorded already. */
    if (memo->words[memo->words[memo->cursor]] == NODE_HEAD(EACH_BRANCH, count)) return (void)(choice->at = memo->cursor);
    u32 node = new_node(w, NODE_HEAD(EACH_BRANCH, (u32)count), (u32)count, 2 + 2 * (u32)count);
    if (!node) return;
    for (u32 i = 0; i < count; i++) memo->words[node + 2 + 2 * i] = i;
    memo->words[choice->at = memo->cursor] = node;
}

V rt_choose_element(W *w, Choice *choice, Part set) {
    u32 collection = w->recording && !w->nested ? listed_collection(w, set) : NO_PLACE;
    if (collection == NO_PLACE) {
        V whole = rt_whole(w, set);
        rt_choose(w, choice, rt_count(w, whole));
        return whole;
    }
    *choice = (Choice){.index = ~0ull, .count = NODE((V)set)->size, .depth = MEMO->depth};
    if (!rejoin(w, choice) && may_record_choice(w, 0) && begin_look_up(w, NODE_HEAD(EACH_MEMBER, collection)))
        choice->at = MEMO->cursor;
    return (V)set;
}

/* Drop the branches that always pass. A choice that has none left passes too. */
static void compact(u32 *words, u32 at) {
    u32 *node = words + words[at], *pairs = node + 2, kept = 0;
    for (u32 i = 0; i < node[1]; i++) {
        pairs[2 * kept] = pairs[2 * i];
        pairs[2 * kept + 1] = pairs[2 * i + 1];
        kept += pairs[2 * i + 1] != PASSES;
    }
    if (!(node[1] = kept)) words[at] = PASSES;
}

int rt_next(W *w, Choice *choice) {
    Memo *memo = MEMO;
    u32 *words = memo->words, *node = words + words[choice->at], count = node[1];
    bool has_members = (node[0] & 7) == EACH_MEMBER;
    const u32 *members = has_members ? members_of(w, node[0] >> 3, &count) : NULL;
    if (choice->index != ~0ull) end_segment(w, PASSES);
    bool is_passed_through = choice->depth < memo->floor;
    for (; choice->position < count && (choice->is_rejoining || !is_passed_through); choice->position++) {
        u32 i = choice->position, link = has_members ? link_for(node, members[i]) : node[3 + 2 * i];
        if (!choice->is_rejoining && !follow(w, link, choice->depth + 1)) {
            earn(memo->account, WORDS_A_BRANCH);
            continue;
        }
        u32 at = !has_members ? words[choice->at] + 3 + 2 * i : place_of_link(w, choice->at, members[i]);
        choice->index = has_members ? i : node[2 + 2 * i];
        choice->is_rejoining = false;
        choice->position++;
        memo->depth = choice->depth + 1;
        memo->path[memo->depth].at = at;
        begin_segment(w, at);
        return true;
    }
    if (!has_members && !is_passed_through) compact(words, choice->at);
    memo->path_length = memo->depth = choice->depth;
    return w->recording = false, false;
}

/* Tests */

/* The verdict, or else -1. Then the code has to work it out, and give it to `rt_end_test`. */
int rt_begin_test(W *w, Test *test) {
    Memo *memo = MEMO;
    *test = (Test){.segment = w->segment, .was_recording = w->recording && !w->nested && memo->depth < DEEPEST_CHOICE};
    if (test->was_recording && memo->cursor && (memo->account->funds <= 0 || memo->words[memo->cursor] == UNRECORDED))
        memo->reads++, test->was_recording = w->recording = false;
    if (test->was_recording && !memo->cursor) {
        u32 number = memo->path[memo->depth].tests++, node = memo->words[advance(w, number)];
        if (memo->words[node] == NODE_HEAD(BY_TEST, number)) {
            u32 verdict = key_of_node(w, memo->words + node);
            memo->path[memo->depth].at = node + 3 + 2 * verdict;
            return (int)verdict;
        }
        /* It left no node, so it reads nothing new, but what it works out is kept no longer than it was. */
        w->recording = false;
        w->segment = ++memo->segment_count << 6;
    }
    if (!test->was_recording || !memo->cursor) {
        w->nested++;
        return -1;
    }
    u32 head = NODE_HEAD(BY_TEST, memo->path[memo->depth].tests++), node = memo->words[memo->cursor], depth = memo->depth;
    *test = (Test){w->segment, true, memo->cursor, node, depth, memo->reads, memo->used};
    if (memo->words[node] == head) {
        enum Followed outcome = follow(w, memo->words[node + TEST_LINK], depth + 1);
        memo->reads++;
        if (outcome != MISSED) {
            memo->path_length = depth;
            memo->cursor = node + 3 + 2 * (outcome == FOLLOWED);
            return outcome == FOLLOWED;
        }
    } else if ((node = test->node = new_node(w, head, 1, TEST_WORDS))) {
        memo->words[node + 4] = 1;
        memo->path_length = depth + 1;
    } else {
        *test = (Test){.segment = w->segment};
        w->nested++;
        return -1;
    }
    begin_segment(w, memo->path[++memo->depth].at = node + TEST_LINK);
    return -1;
}

/* A test that has read nothing leaves no node. */
int rt_end_test(W *w, const Test *test, int verdict) {
    Memo *memo = MEMO;
    w->segment = test->segment;
    w->clashed = false;
    if (!test->at) {
        w->nested--;
        if (test->was_recording) w->recording = !memo->is_off;
        return verdict;
    }
    end_segment(w, verdict ? PASSES : FAILS);
    memo->path_length = memo->depth = test->depth;
    w->recording = !memo->is_off;
    if (memo->reads != test->reads || memo->is_off) {
        memo->words[test->at] = test->node;
        memo->cursor = test->node + 3 + 2 * !!verdict;
    } else {
        memo->account->funds += (i32)(memo->used - test->used);
        memo->used = test->used;
        memo->cursor = test->at;
    }
    return verdict;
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
    const u32 *delta = step->bitmap + WORKER->stride;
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

/* Formulas */

static void forget(W *w, u32 revision) {
    Memo *memo = MEMO;
    memo->forgotten += memo->used;
    memo->used = FIRST_ROOT + (u32)RUN->layout.first[GROUPS];
    need(w, &memo->space, (memo->used + BITMAP_WORDS + 1) * sizeof(u32));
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
    enum Followed outcome = follow(w, MEMO->words[FIRST_ROOT + formula], 0);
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
    if (follow(w, memo->words[FIRST_ROOT + formula], 0)) return false;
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
    MEMO->path_length = MEMO->depth = MEMO->floor = w->nested = w->clashed = w->is_of_step = 0;
}
