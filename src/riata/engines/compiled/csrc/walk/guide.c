/* Steer a campaign of behaviours towards what it has seen least.
 *
 * A sight is a place in the state, such as `pc[2]`, with the value that a step put there; or the
 * size of a collection; or a branch of Next. Sights are counted. The way to the rarest sight of a
 * behaviour is kept as its decisions, which outlast recycling, and later behaviours repeat it.
 */
#include "walk.h"

#include <stdlib.h>

enum {
    PLACES = 256, SIGHTS = 512, /* A place with many values fills only its own counters. */
    WAYS = 64, WIDEST = 64, DEEPEST = 3,
    AFRESH = 8, /* One behaviour in so many repeats nothing. */
    WAY_RIVALS = 8, MOST_FAVOURS = 3,
};

typedef struct {
    u32 *sight;
    u32 states;
} Way;

struct Guide {
    u64 places[PLACES];
    u32 sights[PLACES][SIGHTS];
    Way ways[WAYS], rarest;
    u32 way_count, rarity;
    Region decisions[WAYS];
    u64 taken[]; /* By branch. */
};

bool open_guide(Walk *walk) {
    Guide *guide = walk->guide = calloc(1, sizeof(Guide) + walk->settings.branches * sizeof(u64));
    if (!guide) return false;
    for (u32 i = 0; i < WAYS; i++) {
        u64 bytes = (walk->settings.length + 1) * 2 * sizeof(u32);
        if (!reserve(&guide->decisions[i], bytes, false)) return false;
        if (bytes >= 1 << 16) continue;
        guide->decisions[i].charged = bytes; /* Too small to count. */
        if (!commit_space(guide->decisions[i].base, bytes)) return false;
    }
    return true;
}

void close_guide(Walk *walk) {
    for (u32 i = 0; walk->guide && i < WAYS; i++) release(&walk->guide->decisions[i]);
    free(walk->guide);
}

void reset_guide(Walk *walk) {
    memset(walk->guide, 0, offsetof(Guide, decisions));
    memset(walk->guide->taken, 0, walk->settings.branches * sizeof(u64));
}

/* Returns how many states of an earlier behaviour to repeat. */
u32 guided_prefix(Walk *walk, const u32 **decisions) {
    Guide *guide = walk->guide;
    guide->rarest.sight = NULL;
    walk->favours = walk->settings.choices ? below(draw(walk), MOST_FAVOURS + 1) : 0;
    if (!guide->way_count || !below(draw(walk), AFRESH)) return 0;
    u32 best = below(draw(walk), guide->way_count);
    for (u32 rivals = below(draw(walk), 2 * WAY_RIVALS); rivals; rivals--) {
        u32 other = below(draw(walk), guide->way_count);
        if (*guide->ways[other].sight < *guide->ways[best].sight) best = other;
    }
    Way *way = &guide->ways[best];
    ++*way->sight; /* So a way that leads nowhere is given up. */
    *decisions = (u32 *)guide->decisions[best].base;
    /* Turning off early may find a shorter way, which leaves more steps to go on with. */
    return below(draw(walk), 4) ? way->states : 1 + below(draw(walk), way->states);
}

/* A choice of the branch that has been taken less, of two. */
u32 favoured_choice(Walk *walk) {
    const u64 *taken = walk->guide->taken;
    u32 one = below(draw(walk), walk->settings.branches), other = below(draw(walk), walk->settings.branches);
    const u32 *first = walk->settings.first_choice + (taken[other] < taken[one] ? other : one);
    return first[0] + below(draw(walk), first[1] - first[0]);
}

static void see(Walk *walk, u64 place, u64 what) {
    Guide *guide = walk->guide;
    u32 row = place % PLACES;
    for (u32 probes = 8; probes && guide->places[row] && guide->places[row] != place; probes--) row = (row + 1) % PLACES;
    if (!guide->places[row]) guide->places[row] = place;
    u32 *sight = &guide->sights[row][what % SIGHTS];
    if (!guide->rarest.sight || *sight <= guide->rarity) {
        guide->rarest = (Way){sight, walk->depth + 1};
        guide->rarity = *sight;
    }
    *sight += *sight < 1u << 30;
}

static void see_change(W *w, Walk *walk, u64 place, V old, V new, u32 nesting) {
    if (TAG(new) != FUNCTION && TAG(new) != SET) {
        see(walk, place, TAG(new) == SMALL ? (u64)INT_OF(new) : scramble(digest(w, walk, new)));
        return;
    }
    const Node *node = NODE(new);
    if (TAG(new) == FUNCTION && IS_SHAPED(old, node->shape, node->size) && node->size <= WIDEST && nesting < DEEPEST) {
        for (u32 i = 0; i < node->size; i++)
            if (NODE(old)->item[i] != node->item[i])
                see_change(w, walk, scramble(place + i + 1), NODE(old)->item[i], node->item[i], nesting + 1);
        if (nesting) return; /* Only a whole variable is also a sight of its own. */
    } else {
        see(walk, scramble(~place), node->size);
    }
    see(walk, place, scramble(digest(w, walk, new)));
}

void guide_step(W *w, Walk *walk) {
    const Step *from = step_at(walk, walk->depth - 1), *to = step_at(walk, walk->depth);
    u32 branch = *choice_at(walk, to->choice);
    walk->guide->taken[branch]++;
    see(walk, STRIDE, branch);
    for (u32 i = 0; i < RUN->layout.variables; i++)
        if (from->state[i] != to->state[i]) see_change(w, walk, scramble(i + 1), from->state[i], to->state[i], 0);
}

/* Keep the way to the rarest sight, in place of a longer one there or of one to a common sight. */
void guide_behaviour(W *w, Walk *walk) {
    Guide *guide = walk->guide;
    Way way = guide->rarest;
    if (!way.sight) return;
    u32 slot = 0, commonest = 0;
    for (; slot < guide->way_count && guide->ways[slot].sight != way.sight; slot++)
        if (*guide->ways[slot].sight > *guide->ways[commonest].sight) commonest = slot;
    if (slot < guide->way_count) {
        if (way.states > guide->ways[slot].states) return;
    } else if (slot < WAYS) {
        guide->way_count++;
    } else if (*way.sight > *guide->ways[slot = commonest].sight) {
        return;
    }
    need(w, &guide->decisions[slot], way.states * 2ull * sizeof(u32));
    u32 *decisions = (u32 *)guide->decisions[slot].base;
    for (u32 i = 0; i < way.states; i++) {
        decisions[2 * i] = step_at(walk, i)->choice;
        decisions[2 * i + 1] = step_at(walk, i)->draws;
    }
    guide->ways[slot] = way;
}
