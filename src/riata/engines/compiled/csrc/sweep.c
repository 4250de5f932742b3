/* Take a state down all the branches of Next's tree together, a node at a time.
 *
 * Following one branch after another waits for each load, and mistakes where each branch ends. Here
 * the branches wait in a queue, so their loads overlap, and those that end are dropped without a
 * jump. Each carries its place in the order of the branches, by which the steps are sorted at last.
 *
 * Most branches end at their first look-up. So those that begin with the same one share it: a plan
 * lists them as one guard, and keeps for each answer of the guard the branches that go on.
 */
#include <stdlib.h>

#include "run.h"

enum {
    MOST_LEAVES = 1 << 12, LONGEST_QUEUE = 1 << 14, MOST_STEPS = 512,
    AT_ONCE = 4, LONGEST_LIST = LONGEST_QUEUE + 4 * AT_ONCE,
    PLAN_BITS = 6, VISITS_TO_PLAN = 8, OUTCOME_BITS = 12, PLAN_WORDS = 1 << 18,
    ROOM_BITS = 5, ALL_ROOM = 32 - ROOM_BITS, MEMBER_BITS = 8,
};

/* An order is a fraction in its high bits. Its low bits count those that are free to divide it. */
typedef struct {
    u32 link, order;
} Branch;
enum { ROOM = (1 << ROOM_BITS) - 1 };

/* A branch of a choice that Next comes to without reading more. It is a leaf if it is no choice. */
typedef struct {
    u32 at, position, depth, parent;
} Fork;

typedef struct {
    u32 head, number, count, leaves;
} Guard;

/* The branches of a guard that go on from one code of one slot. */
typedef struct {
    u32 guard, slot, code, first : 19, count : 13;
} Outcome;

/* Its arrays are places among `words`. */
typedef struct {
    u32 top, visits, shift, leaf_count;
    u32 leaves, forks, loose, loose_count, guards, guard_count;
} Plan;

struct Plans {
    u32 used, guard_count;
    Plan plans[1 << PLAN_BITS];
    Outcome outcomes[1 << OUTCOME_BITS];
    Branch queue[LONGEST_LIST], steps[LONGEST_LIST], others[LONGEST_LIST], missed[LONGEST_LIST];
    u32 words[PLAN_WORDS + 4];
};

#define MEMO (&WORKER->memo)
#define AT(type, place) ((type *)(MEMO->plans->words + (place)))

void drop_plans(Memo *memo) {
    if (!memo->plans || !memo->plans->used) return;
    memo->plans->used = memo->moved = 0;
    memset(memo->plans->plans, 0, sizeof memo->plans->plans);
}

INLINE u32 bits_for(u32 count) { return count > 1 ? 32 - (u32)__builtin_clz(count - 1) : 0; }
INLINE u32 unit_of(u32 order) { return 1u << ((order & ROOM) + ROOM_BITS - 1) << 1; }

/* Planning */

typedef struct {
    Fork forks[2 * MOST_LEAVES];
    u32 fork_count, leaf_count, leaves[MOST_LEAVES];
} Outline;

static bool find_leaves(const u32 *words, Outline *it, u32 choice, u32 parent, u32 depth) {
    for (u32 i = 0; i < words[choice + 1]; i++) {
        u32 at = choice + 3 + 2 * i, link = words[at], fork = it->fork_count;
        if (link == PASSES) continue;
        if (fork == 2 * MOST_LEAVES || it->leaf_count == MOST_LEAVES) return false;
        it->forks[it->fork_count++] = (Fork){at, i, depth, parent};
        if (link < FIRST_ROOT || words[link] != EACH_BRANCH) it->leaves[it->leaf_count++] = fork;
        else if (!find_leaves(words, it, link, fork, depth + 1)) return false;
    }
    return true;
}

static u32 keep_words(Plans *plans, const void *from, u64 bytes) {
    memcpy(plans->words + plans->used, from, bytes);
    plans->used += (u32)(bytes / sizeof(u32));
    return plans->used - (u32)(bytes / sizeof(u32));
}

/* The head that a leaf may share with others, or 0. It is above a 1, since a head may be 0. */
static u32 shared_head(const u32 *words, u32 link) {
    u32 kind = link < FIRST_ROOT ? EMITS : words[link] & 7;
    return kind == BY_SLOT || kind == EACH_MEMBER ? words[link] << 1 | 1 : 0;
}

static __attribute__((noinline, cold)) void make_plan(W *w, Plan *plan) {
    Plans *plans = MEMO->plans;
    const u32 *words = MEMO->words;
    Outline it;
    it.fork_count = it.leaf_count = 0;
    if (!find_leaves(words, &it, plan->top, 0, 0)) return;
    if (plans->used + 4 * it.fork_count + 9 * it.leaf_count > PLAN_WORDS) return drop_plans(MEMO);
    u32 heads[MOST_LEAVES], count = it.leaf_count, room = ALL_ROOM - (bits_for(count) ?: 1);
    Branch loose[MOST_LEAVES];
    Guard guards[MOST_LEAVES];
    plan->shift = room + ROOM_BITS;
    plan->forks = keep_words(plans, it.forks, it.fork_count * sizeof(Fork));
    plan->leaves = keep_words(plans, it.leaves, count * sizeof(u32));
    for (u32 i = 0; i < count; i++) heads[i] = shared_head(words, it.leaves[i] = words[it.forks[it.leaves[i]].at]);
    for (u32 i = 0; i < count; i++) {
        u32 head = heads[i], first = plans->used, sharers = 0;
        for (u32 k = i; it.leaves[i] != PASSES && k < (head ? count : i + 1); k++) {
            if (heads[k] != head) continue;
            keep_words(plans, &(Branch){it.leaves[k], k << plan->shift | room}, sizeof(Branch));
            if (sharers++) it.leaves[k] = PASSES;
        }
        if (sharers > 2 || (sharers && (head >> 1 & 7) == EACH_MEMBER))
            guards[plan->guard_count++] = (Guard){head >> 1, ++plans->guard_count, sharers, first};
        else
            for (u32 k = 0; k < sharers; k++) loose[plan->loose_count++] = AT(Branch, first)[k];
    }
    plan->loose = keep_words(plans, loose, plan->loose_count * sizeof(Branch));
    plan->guards = keep_words(plans, guards, plan->guard_count * sizeof(Guard));
    plan->leaf_count = count;
}

/* The plan for the choice that a state first comes to, or NULL. */
INLINE const Plan *plan_for(W *w, u32 top) {
    Plan *plan = &MEMO->plans->plans[top * 0x9e3779b1u >> (32 - PLAN_BITS)];
    if (!LIKELY(plan->top == top)) {
        if (plan->visits > VISITS_TO_PLAN) return plan->visits--, NULL;
        *plan = (Plan){.top = top};
    }
    if (plan->visits < 8 * VISITS_TO_PLAN && ++plan->visits == VISITS_TO_PLAN && MEMO->words[top] == EACH_BRANCH) make_plan(w, plan);
    return plan->leaf_count ? plan : NULL;
}

/* Write where a branch leads when only one slot is known. Returns the new end, or NULL. */
static Branch *resolve(const u32 *words, Branch it, u32 slot, u32 code, Branch *out, const Branch *limit) {
    while (it.link >= FIRST_ROOT && words[it.link] == NODE_HEAD(BY_SLOT, slot)) it.link = link_for(words + it.link, code);
    u32 count = it.link >= FIRST_ROOT && words[it.link] == EACH_BRANCH ? words[it.link + 1] : 0, bits = bits_for(count);
    if (!count || bits > (it.order & ROOM)) {
        if (out == limit) return NULL;
        *out = it;
        return out + (it.link != PASSES);
    }
    for (u32 i = 0, order = it.order - bits; out && i < count; i++, order += unit_of(order))
        out = resolve(words, (Branch){words[it.link + 3 + 2 * i], order}, slot, code, out, limit);
    return out;
}

static __attribute__((noinline)) Branch *find_outcome(W *w, const Guard *guard, Outcome *known, u32 slot, Branch *first) {
    Plans *plans = MEMO->plans;
    const u32 *words = MEMO->words, code = WORKER->focus.codes[slot];
    Branch *out = first;
    for (u32 i = 0; out && i < guard->count; i++) {
        Branch it = AT(Branch, guard->leaves)[i];
        if ((guard->head & 7) == EACH_MEMBER) it = (Branch){link_for(current_node(w, it.link), slot), it.order - MEMBER_BITS};
        out = resolve(words, it, slot, code, out, plans->queue + LONGEST_QUEUE);
    }
    u32 count = out ? (u32)(out - first) : 0;
    bool is_final = out && count <= MOST_LEAVES;
    for (u32 i = 0; i < count; i++) is_final &= first[i].link != UNKNOWN;
    if (plans->used + 2 * count > PLAN_WORDS) MEMO->moved = MOST_MOVED;
    else if (is_final) *known = (Outcome){guard->number, slot, code, keep_words(plans, first, count * sizeof(Branch)), count};
    return out;
}

/* Add the branches that go on from a slot of a guard. `offset` is added to their orders. */
INLINE Branch *add_outcome(W *w, Plans *plans, const u32 *codes, const Guard *guard, u32 slot, u32 offset, Branch *out) {
    u32 code = codes[slot], hash = guard->number * 0x7feb352d + slot * 0x9e3779b1 + code * 0x846ca68b;
    Outcome *known = &plans->outcomes[hash >> (32 - OUTCOME_BITS)];
    u32 count = known->count, i = 0;
    const Branch *from = (const Branch *)(plans->words + known->first);
    if (!LIKELY(!((known->guard ^ guard->number) | (known->slot ^ slot) | (known->code ^ code)))) {
        Branch *end = find_outcome(w, guard, known, slot, out);
        for (; end && out < end; out++) out->order += offset;
        return end;
    }
    if (!LIKELY(count < (u64)(plans->queue + LONGEST_QUEUE - out))) return NULL;
    SHORT_LOOP
    do *(Four *)(out + i) = *(const Four *)(from + i) + (Four){0, offset, 0, offset};
    while ((i += 2) < count);
    return out + count;
}

/* Fill the queue. Returns its end, or NULL. */
INLINE Branch *begin_branches(W *w, const Plan *plan) {
    Plans *plans = MEMO->plans;
    const u32 *codes = WORKER->focus.codes;
    Branch *out = plans->queue + plan->loose_count;
    SHORT_LOOP
    for (u32 i = 0; i < plan->loose_count; i += 2) *(Four *)(plans->queue + i) = *AT(Four, plan->loose + 2 * i);
    for (const Guard *guard = AT(Guard, plan->guards), *end = guard + plan->guard_count; out && guard < end; guard++) {
        u32 count = 1, slot = guard->head >> 3;
        const u32 *slots = (guard->head & 7) == BY_SLOT ? &slot : members_of(w, slot, &count);
        for (u32 i = 0; out && i < count; i++) out = add_outcome(w, plans, codes, guard, slots[i], i << (plan->shift - MEMBER_BITS), out);
    }
    return out;
}

/* Sweeping */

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
    typedef i32 Signed __attribute__((vector_size(16)));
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

typedef struct {
    Branch *next, *end; /* Of the queue. */
    Branch *others;
} Ends;

/* Take the queue through look-ups of slots until it is empty. Any other node is left among `others`.
 * A few branches are read before any is written, since a load would wait for the store before it. */
INLINE bool look_up_slots(const u32 *words, const u32 *codes, Branch idle, Ends *ends, const Branch *limit) {
    Branch *next = ends->next, *end = ends->end, *others = ends->others;
    while (next < end) {
        u64 links[AT_ONCE]; /* Above each is whether it was not found. */
        Branch its[AT_ONCE];
        if (!LIKELY(end < limit)) return false;
        for (u32 i = 0; i < AT_ONCE; i++) end[i] = idle;
        for (u32 i = 0; i < AT_ONCE; i++) {
            const u32 *node = words + (its[i] = next[i]).link;
            u32 head = node[0], code = codes[head >> 3 & -!(head & 7)];
            const u32 *pair = node + 2 + 2 * (code & node[1]);
            u64 link = pair[1], is_other = -(u64)(((head & 7) | (pair[0] ^ code)) != 0);
            links[i] = link ^ ((link ^ (PASSES | 1ull << 32)) & is_other);
        }
        next = next + AT_ONCE < end ? next + AT_ONCE : end;
        for (u32 i = 0; i < AT_ONCE; i++) {
            *others = its[i];
            *end = (Branch){(u32)links[i], its[i].order};
            others += links[i] >> 32;
            end += (u32)links[i] != PASSES;
        }
    }
    *ends = (Ends){next, end, others};
    return true;
}

/* Add all the successors from a link, or none. */
bool sweep(W *w, u32 top) {
    Memo *memo = MEMO;
    Plans *plans = memo->plans ?: (memo->plans = zeros(w, sizeof(Plans)));
    if (!LIKELY(memo->moved < MOST_MOVED)) drop_plans(memo), memo->moved = 0;
    const Plan *plan = plan_for(w, top);
    Branch *queue = plans->queue, *steps = plans->steps, *missed = plans->missed;
    Ends ends = {queue, queue + 1, plans->others};
    if (plan) ends.end = begin_branches(w, plan);
    else *queue = (Branch){top, ALL_ROOM};
    while (ends.end && ends.next < ends.end) {
        if (!look_up_slots(memo->words, WORKER->focus.codes, (Branch){memo->idle, 0}, &ends, queue + LONGEST_QUEUE)) return false;
        Branch *rest = plans->others;
        for (const Branch *it = rest; it < ends.others; it++) {
            Branch own = *steps = *it;
            bool is_step = (memo->words[own.link] & 7) == EMITS;
            *rest = own;
            steps += is_step;
            rest += !is_step;
        }
        for (const Branch *it = plans->others; ends.end && it < rest; it++) {
            if (LIKELY(it->link >= FIRST_ROOT)) ends.end = step_from(w, memo->words + it->link, it->order, ends.end);
            else if (plan) *missed++ = *it;
            else return false;
        }
        ends.others = plans->others;
    }
    u32 count = (u32)(steps - plans->steps);
    if (!ends.end || count > MOST_STEPS) return false;
    Branch sorted[MOST_STEPS];
    steps[0] = steps[1] = steps[2] = (Branch){0, ~0u};
    sort_branches(plans->steps, count, sorted);
    if (missed > plans->missed) return add_with_misses(w, plan, sorted, count, plans->missed, (u32)(missed - plans->missed));
    for (u32 i = 0; i < count; i++) add_recorded(w, sorted[i].link);
    return true;
}
