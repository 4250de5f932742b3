/* Where running code picks a branch. It runs only for those that the tree cannot answer for. */
#include "recording.h"

enum { WIDEST_CHOICE = 1 << 14 };

/* Whether the choice is one that the path goes through. If so it starts where the path says. */
static bool rejoin(W *w, Choice *choice) {
    Memo *memo = MEMO;
    if (w->nested || memo->depth >= memo->path_length) return false;
    choice->at = advance_path(w, ~0u);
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
        if (!choice->is_rejoining && !follow_from(w, link, choice->depth + 1)) {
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
