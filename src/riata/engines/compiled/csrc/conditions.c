/* A costly condition is recorded as a test: a tree of its own, with a link for each verdict.
 *
 * So what follows is recorded once for each verdict, and not once for each way of reaching it. What
 * the condition reads does not count as read afterwards. Within it, there can be choices.
 */
#include "recording.h"

enum { NO_VERDICT = -1 };

/* Its reads go into the segment at hand, if that is being recorded, and it makes no choices. */
static int evaluate_in_place(W *w) {
    w->nested++;
    return NO_VERDICT;
}

/* On the way to a later segment. */
static int pass_test(W *w, OpenTest *test, u32 number) {
    u32 node = MEMO->words[advance_path(w, number)];
    if (MEMO->words[node] == NODE_HEAD(BY_TEST, number)) {
        u32 verdict = key_of_node(w, MEMO->words + node);
        MEMO->path[MEMO->depth].at = node + VERDICT_LINKS + 2 * verdict;
        return (int)verdict;
    }
    /* It left no node. What it works out must not be kept, since that was not so when it was recorded. */
    test->resumes = true;
    w->recording = false;
    w->segment = ++MEMO->segment_count << 6;
    return evaluate_in_place(w);
}

/* The verdict, or else NO_VERDICT. Then the code has to work it out, and give it to `rt_end_test`. */
int rt_begin_test(W *w, OpenTest *test) {
    Memo *memo = MEMO;
    u32 depth = memo->depth;
    *test = (OpenTest){.segment = w->segment};
    if (!w->recording || w->nested || depth == DEEPEST_CHOICE) return evaluate_in_place(w);
    u32 number = memo->path[depth].tests++, node = memo->words[memo->cursor];
    if (!memo->cursor) return pass_test(w, test, number);
    if (memo->account->funds <= 0 || node == UNRECORDED) {
        memo->reads++;
        w->recording = false;
        return evaluate_in_place(w);
    }
    OpenTest own = {w->segment, true, memo->cursor, node, depth, memo->reads, memo->used};
    if (memo->words[node] == NODE_HEAD(BY_TEST, number)) {
        enum Followed outcome = follow_from(w, memo->words[node + TEST_LINK], depth + 1);
        memo->reads++;
        if (outcome != MISSED) {
            memo->path_length = depth;
            memo->cursor = node + VERDICT_LINKS + 2 * (outcome == FOLLOWED);
            return outcome == FOLLOWED;
        }
    } else {
        if (!(node = own.node = new_node(w, NODE_HEAD(BY_TEST, number), 1, TEST_WORDS))) return evaluate_in_place(w);
        memo->words[node + VERDICT_LINKS + 1] = true;
        memo->path_length = depth + 1;
    }
    *test = own;
    begin_segment(w, memo->path[++memo->depth].at = node + TEST_LINK);
    return NO_VERDICT;
}

/* A new node joins the tree only now, since a test that has read nothing needs none. */
int rt_end_test(W *w, const OpenTest *test, int verdict) {
    Memo *memo = MEMO;
    w->segment = test->segment;
    w->clashed = false;
    if (!test->at) {
        w->nested--;
    } else {
        end_segment(w, verdict ? PASSES : FAILS);
        memo->path_length = memo->depth = test->depth;
        if (memo->reads != test->reads || memo->is_off) {
            memo->words[test->at] = test->node;
            memo->cursor = test->node + VERDICT_LINKS + 2 * !!verdict;
        } else {
            memo->account->funds += (i32)(memo->used - test->used);
            memo->used = test->used;
            memo->cursor = test->at;
        }
    }
    if (test->resumes) w->recording = !memo->is_off || !memo->cursor;
    return verdict;
}
