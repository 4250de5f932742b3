/* Take a state down all the branches of Next's tree together, a node at a time.
 *
 * Following one branch after another waits for each load, and mistakes where each branch ends. Here
 * the branches go side by side, so their loads overlap, and those that end are dropped without a
 * jump. Each carries its place in the order of the branches, by which the steps are sorted at last.
 */
#include <stdlib.h>

#include "plans.h"

enum { MOST_STEPS = 512, FEW_BRANCHES = 4 };

#define MEMO (&WORKER->memo)

static const u32 IS_OTHER = 1u << 31; /* No link has this bit. */
INLINE u64 as_word(Branch it) { return it.link | (u64)it.order << 32; }
INLINE Branch as_branch(u64 word) { return (Branch){(u32)word, (u32)(word >> 32)}; }

/* Write where a node of a rarer kind leads. Returns the new end, or NULL. */
static __attribute__((noinline)) Branch *step_from(W *w, const u32 *node, u32 order, Branch *out) {
    if (out >= MEMO->plans->queue + LONGEST_QUEUE) return NULL;
    if (is_look_up(node)) return out + ((*out = (Branch){link_for(node, key_for(w, node[0])), order}).link != PASSES);
    u32 count = node[1];
    const u32 *members = (node[0] & 7) == EACH_MEMBER ? members_of(w, node[0] >> 3, &count) : NULL;
    if (count > (u64)(MEMO->plans->queue + LONGEST_QUEUE - out)) return NULL;
    if (bits_for(count) > (order & ROOM)) return *out = (Branch){UNRECORDED, order}, out + 1;
    u32 unit = unit_of(order -= bits_for(count));
    if (members) for (u32 i = 0; i < count; i++, order += unit) out += (*out = (Branch){link_for(node, members[i]), order}).link != PASSES;
    else for (u32 i = 0; i < count; i++, order += unit) out += (*out = (Branch){node[3 + 2 * i], order}).link != PASSES;
    return out;
}

/* Each one's place is the number of lesser orders, which are counted without a jump. */
INLINE void sort_branches(const Branch *from, u32 count, Branch *out) {
    _Alignas(16) i32 orders[MOST_STEPS + 4];
    SHORT_LOOP
    for (u32 i = 0; i < count; i += 4)
        *(Signed *)(orders + i) = (Signed)((Four){from[i].order, from[i + 1].order, from[i + 2].order, from[i + 3].order} >> 1);
    for (u32 i = 0; i < count; i++) {
        Signed lesser = {0};
        SHORT_LOOP
        for (u32 k = 0; k < count; k += 4) lesser -= *(Signed *)(orders + k) < orders[i];
        out[lesser[0] + lesser[1] + lesser[2] + lesser[3]] = from[i];
    }
}

/* Add the steps of one leaf, and run the code for those that have not been recorded. */
static void explore_leaf(W *w, const Plan *plan, u32 leaf) {
    Memo *memo = MEMO;
    const Fork *forks = AT(Fork, plan->forks), *own = forks + AT(u32, plan->leaves)[leaf];
    u32 link = memo->words[own->at];
    if (follow_steps(w, link, own->depth + 1)) {
        memo->moved++;
        return;
    }
    for (const Fork *it = own;; it = forks + it->parent) {
        memo->path[it->depth].position = it->position;
        if (!it->depth) break;
    }
    memo->floor = own->depth + 1;
    run_next(w, true);
    if (link == UNKNOWN && memo->words[own->at] != link) memo->moved = MOST_MOVED;
}

static int by_order(const void *a, const void *b) { return ((const Branch *)a)->order < ((const Branch *)b)->order ? -1 : 1; }

/* `count` steps are in order, and `missed` are the branches that came to no end. */
static __attribute__((noinline)) bool add_with_misses(W *w, const Plan *plan, const Branch *steps, u32 count, Branch *missed, u32 misses) {
    qsort(missed, misses, sizeof *missed, by_order);
    u32 leaves = 0, i = 0;
    for (u32 k = 0; k < misses; k++)
        if (!leaves || missed[leaves - 1].link != missed[k].order >> plan->shift) missed[leaves++].link = missed[k].order >> plan->shift;
    if (leaves > 1 + plan->leaf_count / 4) return false;
    MEMO->branches_found += plan->leaf_count - leaves;
    for (u32 k = 0; k <= leaves; k++) {
        u32 leaf = k < leaves ? missed[k].link : plan->leaf_count;
        for (; i < count && steps[i].order >> plan->shift <= leaf; i++)
            if (steps[i].order >> plan->shift < leaf) add_recorded(w, steps[i].link);
        if (k < leaves) explore_leaf(w, plan, leaf);
    }
    return true;
}

/* Take many branches one look-up further. All are read before any is dropped, since a load would
 * wait for a store whose place is not yet known. Those at other nodes go to `others`. */
INLINE u32 look_up_together(const u32 *words, const u32 *codes, Branch *branches, u32 count, u64 *moved, Branch **others) {
    SHORT_LOOP
    for (u32 i = 0; i < count; i++) {
        u64 it = as_word(branches[i]);
        const u32 *node = words + (u32)it;
        u32 head = node[0], code = codes[head >> 3 & -!(head & 7)];
        const u32 *pair = node + 2 + 2 * (code & node[1]);
        u32 is_found = -!((head & 7) | (pair[0] ^ code));
        __asm__("" : "+r"(is_found)); /* So that it is not made into a jump. */
        moved[i] = it ^ (IS_OTHER ^ ((IS_OTHER ^ (u32)it ^ pair[1]) & is_found));
    }
    Branch *kept = branches, *other = *others;
    SHORT_LOOP
    for (u32 i = 0; i < count; i++) {
        u64 it = moved[i];
        *kept = *other = as_branch(it & ~(u64)IS_OTHER);
        other += (u32)it >> 31;
        kept += (i32)((u32)it ^ PASSES) > 0;
    }
    *others = other;
    return (u32)(kept - branches);
}

/* Take a branch through all the look-ups of slots that it begins with. */
INLINE Branch look_up_alone(const u32 *words, const u32 *codes, Branch it) {
    while (!(words[it.link] & 7)) it.link = link_for(words + it.link, codes[words[it.link] >> 3]);
    return it;
}

/* Add all the successors from a link, or none. */
bool sweep(W *w, u32 top) {
    Memo *memo = MEMO;
    Plans *plans = memo->plans ?: (memo->plans = zeros(w, sizeof(Plans)));
    const u32 *words = memo->words, *codes = WORKER->focus.codes;
    if (!LIKELY(memo->moved < MOST_MOVED)) drop_plans(memo), memo->moved = 0;
    const Plan *plan = plan_for(w, top);
    Branch *queue = plans->queue, *end = queue + 1, *steps = plans->steps, *missed = plans->missed;
    if (plan) end = begin_branches(w, plan);
    else *queue = (Branch){top, ALL_ROOM};
    while (end && end > queue) {
        Branch *others = plans->others, *rest = others;
        u32 count = (u32)(end - queue);
        while (count > FEW_BRANCHES) count = look_up_together(words, codes, queue, count, plans->moved, &others);
        for (u32 i = 0; i < count; i++) others += (*others = look_up_alone(words, codes, queue[i])).link != PASSES;
        if (!LIKELY(others - rest + (steps - plans->steps) + (missed - plans->missed) < LONGEST_QUEUE)) return false;
        for (const Branch *it = rest; it < others; it++) {
            Branch own = *steps = *it;
            bool is_step = (words[own.link] & 7) == EMITS;
            *rest = own;
            steps += is_step;
            rest += !is_step;
        }
        end = queue;
        for (const Branch *it = plans->others; end && it < rest; it++) {
            if (LIKELY(it->link >= FIRST_ROOT)) end = step_from(w, words + it->link, it->order, end);
            else if (plan) *missed++ = *it;
            else return false;
        }
    }
    u32 count = (u32)(steps - plans->steps);
    if (!end || count > MOST_STEPS) return false;
    Branch sorted[MOST_STEPS];
    steps[0] = steps[1] = steps[2] = (Branch){0, ~0u};
    sort_branches(plans->steps, count, sorted);
    if (missed > plans->missed) return add_with_misses(w, plan, sorted, count, plans->missed, (u32)(missed - plans->missed));
    for (u32 i = 0; i < count; i++) add_recorded(w, sorted[i].link);
    return true;
}
