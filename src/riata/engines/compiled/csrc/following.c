/* Take the state in focus down a tree, without running code. */
#include "recording.h"

static u32 verdict_at(W *w, u32 link);

/* A test that has no verdict yet has a key that no node has. */
u32 key_of_node(W *w, const u32 *node) {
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
        if ((link = members ? link_for(node, members[i]) : node[3 + 2 * i]) != PASSES && (link = verdict_at(w, link)) != PASSES)
            return link;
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

/* Add the steps that are found. Unless all is FOLLOWED, the path leads to where it stopped. */
enum Followed follow_from(W *w, u32 link, u32 depth) { return follow(w, link, depth); }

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

/* Move the path on through the segment at hand, up to the test with this number or a later one, or
 * else to the choice at its end. Returns the place of the link to that. */
u32 advance_path(W *w, u32 test) {
    u32 *words = MEMO->words, *at = &MEMO->path[MEMO->depth].at, *node;
    while (is_look_up(node = words + words[*at]) && !((node[0] & 7) == BY_TEST && node[0] >> 3 >= test))
        *at = (u32)(pair_for(node, key_of_node(w, node)) + 1 - words);
    return *at;
}
