/* Take a state down all the branches of Next's tree together, a node at a time.
 *
 * Following one branch after another waits for each load, and mistakes where each branch ends. Here
 * the loads of different branches overlap, and those that end are dropped without a jump. One that
 * has come to its delta stays there.
 */
#include "run.h"

static bool find_leaves(Memo *memo, u32 at) {
    u32 link = memo->words[at];
    if (link >= FIRST_ROOT && memo->words[link] == EACH_BRANCH) {
        for (u32 i = 0; i < memo->words[link + 1]; i++)
            if (!find_leaves(memo, link + 3 + 2 * i)) return false;
        return true;
    }
    if (memo->leaf_count == WIDEST_SWEEP) return memo->leaf_count = 0, false;
    memo->leaves[memo->leaf_count] = at;
    memo->leaf_count += link != PASSES;
    return true;
}

/* Write where a node of a rarer kind leads. Returns the new end, or NULL past `limit`. */
static __attribute__((noinline)) u32 *step_from(W *w, const u32 *node, u32 *out, const u32 *limit) {
    u32 count = node[1];
    if ((node[0] & 7) == EACH_BRANCH) {
        if (count > (u64)(limit - out)) return NULL;
        for (u32 i = 0; i < count; i++) out += (*out = node[3 + 2 * i]) != PASSES;
    } else if ((node[0] & 7) == EACH_MEMBER) {
        const u32 *members = members_of(w, node[0] >> 3, &count);
        if (count > (u64)(limit - out)) return NULL;
        for (u32 i = 0; i < count; i++) out += (*out = link_for(node, members[i])) != PASSES;
    } else {
        out += (*out = link_for(node, key_for(w, node[0]))) != PASSES;
    }
    return out;
}

/* Add all the successors, or none if some link is missing. */
bool sweep(W *w, u32 root) {
    Memo *memo = &WORKER->memo;
    const u32 *words = memo->words, *codes = WORKER->focus.codes;
    u32 lists[2][WIDEST_SWEEP + 1], *from = lists[0], *to = lists[1];
    if (!memo->leaf_count && !find_leaves(memo, root)) return false;
    u32 count = 0;
    for (u32 i = 0; i < memo->leaf_count; i++) count += (from[count] = words[memo->leaves[i]]) != PASSES;
    for (u32 ended = 0; ended < count;) {
        u32 *out = to;
        ended = 0;
        for (u32 i = 0; i < count; i++) {
            u32 link = from[i];
            if (!LIKELY(link >= FIRST_ROOT)) return false;
            const u32 *node = words + link;
            if (!LIKELY((node[0] & 7) <= EMITS)) {
                if (!(out = step_from(w, node, out, to + WIDEST_SWEEP - (count - i - 1)))) return false;
                continue;
            }
            u32 next = link_for(node, codes[node[0] >> 3]);
            *out = next;
            out += next != PASSES;
            ended += next == link;
        }
        count = (u32)(out - to);
        out = from, from = to, to = out;
    }
    for (u32 i = 0; i < count; i++) add_recorded(w, (const Emits *)(words + from[i]));
    return true;
}
