/* Where a sweep begins.
 *
 * Most branches of Next end at their first look-up. So those that begin with the same one share it:
 * a plan lists them as one guard, and keeps for each answer of the guard the branches that go on.
 */
#include "plans.h"

enum { MOST_LEAVES = 1 << 12, VISITS_TO_PLAN = 8, MEMBER_BITS = 8 };

#define MEMO (&WORKER->memo)

void drop_plans(Memo *memo) {
    if (!memo->plans || !memo->plans->used) return;
    memo->plans->used = memo->moved = 0;
    memset(memo->plans->plans, 0, sizeof memo->plans->plans);
}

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
const Plan *plan_for(W *w, u32 top) {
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
Branch *begin_branches(W *w, const Plan *plan) {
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
