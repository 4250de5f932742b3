/* What a symmetry does to values. A permutation is the tuple of the images of the movable ones. */
#include "run.h"

u32 movable_index(Run *run, V v) {
    u32 i = 0;
    while (i < run->movable_count && run->movable[i] != v) i++;
    return i;
}

INLINE bool has_parts(V v) { return TAG(v) == FUNCTION || TAG(v) == SET || TAG(v) == SYMBOLIC; }

static V permute_parts(W *w, V v, V permutation) {
    const Node *node = NODE(v);
    bool described_functions = TAG(v) == SYMBOLIC && node->shape == shape_of(FUNCTIONS);
    V keys = TAG(v) == FUNCTION ? node->shape : described_functions ? node->item[0] : 0;
    V new_keys = keys ? permute(w, keys, permutation) : 0;
    V *items = room(w, node->size);
    w->top += node->size;
    bool changed = new_keys != keys;
    for (u32 i = 0, skip = described_functions; i < node->size; i++) {
        u32 place = i;
        if (keys && i >= skip)
            place = skip + position(w, new_keys, permute(w, NODE(keys)->item[i - skip], permutation));
        items[place] = permute(w, node->item[i], permutation);
        changed |= items[place] != node->item[place];
    }
    if (changed && TAG(v) == SET) return sort_into_set(w, items);
    w->top = items;
    return changed ? intern(w, TAG(v), TAG(v) == FUNCTION ? new_keys : node->shape, node->size, items) : v;
}

V permute(W *w, V v, V permutation) {
    if (has_parts(v)) return CACHED(v, permutation, PERMUTED, permute_parts(w, v, permutation));
    if (TAG(v) != MODEL) return v;
    u32 index = movable_index(RUN, v);
    return index < RUN->movable_count ? NODE(permutation)->item[index] : v;
}

V swapping(W *w, u32 a, u32 b) {
    Run *run = RUN;
    V images[MAX_MOVABLE];
    copy_words(images, run->movable, run->movable_count);
    images[a] = run->movable[b];
    images[b] = run->movable[a];
    return intern(w, FUNCTION, 0, run->movable_count, images);
}

/* Whether no permutation changes the value. It may be 0. */
bool is_symmetric(W *w, V v) {
    Run *run = RUN;
    for (u32 i = 0; v && i < run->movable_count; i++)
        if (run->orbit_start[i] < i && permute(w, v, swapping(w, i - 1, i)) != v) return false;
    return true;
}

static u32 signature_of_parts(W *w, V v, V of, const u32 *colours) {
    const Node *node = NODE(v);
    u64 sum = TAG(v);
    for (u32 i = 0; i < node->size; i++) {
        u32 key = TAG(v) != FUNCTION ? 0 : node->shape ? signature(w, NODE(node->shape)->item[i], of, colours) : i;
        sum += mix(key, signature(w, node->item[i], of, colours));
    }
    return (u32)mix(sum, 0);
}

/* A hash of `v` that tells `of` apart. Of any other movable value it sees only the colour, which
 * is its orbit if none are given. */
u32 signature(W *w, V v, V of, const u32 *colours) {
    if (has_parts(v) && colours) return signature_of_parts(w, v, of, colours);
    if (has_parts(v)) return CACHED(v, of, SIGNATURE, signature_of_parts(w, v, of, NULL));
    if (TAG(v) != MODEL) return v;
    u32 index = movable_index(RUN, v);
    if (index == RUN->movable_count) return v;
    return v == of ? 0 : (2 + (colours ?: RUN->orbit_start)[index]) << 3 | BOOLEAN;
}
