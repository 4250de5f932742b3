/* Estimate how many distinct states, and values of each variable, have been seen.
 *
 * A sketch is a HyperLogLog. What goes into it is a digest of a value's structure, since words
 * differ between walkers and are used again after recycling.
 */
#include "walk.h"

static u64 digest_node(W *w, Walk *walk, V v);

INLINE u64 digest_of(W *w, Walk *walk, V v) {
    if (TAG(v) == SMALL || TAG(v) == BOOLEAN) return v * STRIDE;
    return ((u64 *)walk->digests.base)[v >> 3] ?: digest_node(w, walk, v);
}

static u64 digest_node(W *w, Walk *walk, V v) {
    const Node *node = NODE(v);
    bool holds_values = TAG(v) == FUNCTION || TAG(v) == SET || TAG(v) == SYMBOLIC;
    u64 hash = TAG(v) == FUNCTION && node->shape ? digest_of(w, walk, node->shape) : node->shape + 1;
    for (u32 i = 0; i < node->size; i++)
        hash = (hash << 23 | hash >> 41) * 5 ^ (holds_values ? digest_of(w, walk, node->item[i]) : node->item[i] * STRIDE);
    return ((u64 *)walk->digests.base)[v >> 3] = scramble(hash + node->size) | 1;
}

u64 digest(W *w, Walk *walk, V v) {
    need(w, &walk->digests, RUN->heap_used / 2);
    return digest_of(w, walk, v);
}

INLINE unsigned char *cell_of(Walk *walk, u64 sketch, u64 hash) {
    return walk->settings.sketches + (sketch << SKETCH_BITS) + (hash >> (64 - SKETCH_BITS));
}

INLINE void add_to_sketch(Walk *walk, u64 sketch, u64 hash) {
    unsigned char *cell = cell_of(walk, sketch, hash);
    unsigned char rank = (unsigned char)__builtin_ctzll(hash | 1ull << (64 - SKETCH_BITS)) + 1;
    for (unsigned char known = __atomic_load_n(cell, __ATOMIC_RELAXED); rank > known && !SWAP_IF(*cell, known, rank);)
        continue;
}

/* List what each state changes, with few branches to mispredict. `ends` gets where each one's list
 * ends. Returns how many states there are, since a familiar one is in the sketches already. */
INLINE u32 list_changes(Walk *walk, u64 *ends) {
    u64 count = 0, variables = walk->run->layout.variables;
    u32 fresh[SKETCHED_AT_ONCE + 1], states = 0;
    for (; walk->sketched <= walk->depth; walk->sketched++) {
        fresh[states] = walk->sketched;
        states += !step_at(walk, walk->sketched)->familiar;
    }
    for (u32 i = 0; i < states; walk->summed = fresh[i++]) {
        const V *state = step_at(walk, fresh[i])->state, *before = step_at(walk, walk->summed)->state;
        for (u32 variable = 0; variable < variables; variable++) {
            walk->changes[count].variable = variable;
            walk->changes[count].value = state[variable];
            count += !fresh[i] | (before[variable] != state[variable]);
        }
        ends[i] = count;
    }
    return states;
}

/* Add the states of the path that have not been added. They go through each stage together, since
 * nearly all the cost is in waiting for memory. A state's digest is the sum of its parts, so a step
 * costs only what it changes. */
void sketch_path(W *w, void *argument) {
    Walk *walk = argument;
    if (!walk->settings.sketches || walk->sketched > walk->depth) return;
    need(w, &walk->digests, RUN->heap_used / 2);
    u64 ends[SKETCHED_AT_ONCE], before = walk->whole, whole = before;
    u32 states = list_changes(walk, ends);
    u64 count = states ? ends[states - 1] : 0;
    Change *changes = walk->changes;
    for (u64 i = 0; i < count; i++) __builtin_prefetch((void *)((Cell)walk->digests.base + (changes[i].value & ~7u)));
    for (Change *it = changes; it < changes + count; it++) {
        it->part = scramble(digest_of(w, walk, it->value) + it->variable);
        it->whole = whole += it->part - walk->parts[it->variable];
        walk->parts[it->variable] = it->part;
        __builtin_prefetch(cell_of(walk, it->variable + 1, it->part));
    }
    for (u32 i = 0; i < states; i++) {
        ends[i] = scramble(ends[i] ? changes[ends[i] - 1].whole : before);
        __builtin_prefetch(cell_of(walk, 0, ends[i]));
    }
    for (u64 i = 0; i < count; i++) add_to_sketch(walk, changes[i].variable + 1, changes[i].part);
    for (u32 i = 0; i < states; i++) add_to_sketch(walk, 0, ends[i]);
    walk->whole = whole;
}
