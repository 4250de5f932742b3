/* One identity for all the states that a symmetry maps to each other.
 *
 * A permutation is the tuple of the images of the movable model values. The identity is the least
 * image of the state, by words: any rule will do that gives a whole orbit the same answer. When
 * each orbit of values may be arranged freely, they are sorted by a signature of where they
 * occur, and only ties are tried in every order. engines/common/symmetry.py does the same.
 */
#include "run.h"

static u32 movable_index(Run *run, V v) {
    u32 i = 0;
    while (i < run->movable_count && run->movable[i] != v) i++;
    return i;
}

INLINE bool has_parts(V v) { return TAG(v) == FUNCTION || TAG(v) == SET || TAG(v) == SYMBOLIC; }

static V permute(W *w, V v, V permutation);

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

static V permute(W *w, V v, V permutation) {
    if (has_parts(v)) return CACHED(v, permutation, PERMUTED, permute_parts(w, v, permutation));
    if (TAG(v) != MODEL) return v;
    u32 index = movable_index(RUN, v);
    return index < RUN->movable_count ? NODE(permutation)->item[index] : v;
}

static u32 signature(W *w, V v, V of);

static u32 signature_of_parts(W *w, V v, V of) {
    const Node *node = NODE(v);
    u64 sum = TAG(v);
    for (u32 i = 0; i < node->size; i++) {
        u32 key = TAG(v) != FUNCTION ? 0 : node->shape ? signature(w, NODE(node->shape)->item[i], of) : i;
        sum += mix(key, signature(w, node->item[i], of));
    }
    return (u32)mix(sum, 0);
}

/* A hash of `v` that tells `of` apart, but of the other movable values sees only the orbit. */
static u32 signature(W *w, V v, V of) {
    if (has_parts(v)) return CACHED(v, of, SIGNATURE, signature_of_parts(w, v, of));
    if (TAG(v) != MODEL) return v;
    u32 index = movable_index(RUN, v);
    return v == of ? 0 : index < RUN->movable_count ? RUN->movable[RUN->orbit_start[index]] : v;
}

typedef struct {
    const V *identity;
    V *least;
    bool any;
    u32 sorted[MAX_MOVABLE];  /* Which value goes to each place. */
    u32 tie_end[MAX_MOVABLE]; /* The end of the places with which each may trade. */
} Search;

static void offer(W *w, Search *search, V permutation) {
    bool better = !search->any;
    for (u32 i = 0; i < RUN->identity_words; i++) {
        V image = permute(w, search->identity[i], permutation);
        if (!better && image > search->least[i]) return;
        better |= image < search->least[i];
        search->least[i] = image;
    }
    search->any = true;
}

static void arrange(W *w, Search *search, u32 place) {
    Run *run = RUN;
    while (place < run->movable_count && search->tie_end[place] == place + 1) place++;
    if (place == run->movable_count) {
        V images[MAX_MOVABLE];
        for (u32 i = 0; i < place; i++) images[search->sorted[i]] = run->movable[i];
        offer(w, search, intern(w, FUNCTION, 0, place, images));
        return;
    }
    poll(w);
    u32 *sorted = search->sorted, own = sorted[place];
    for (u32 other = place; other < search->tie_end[place]; other++) {
        sorted[place] = sorted[other];
        sorted[other] = own;
        arrange(w, search, place + 1);
        sorted[other] = sorted[place];
        sorted[place] = own;
    }
}

static bool swap_changes_nothing(W *w, const V *identity, u32 a, u32 b) {
    Run *run = RUN;
    V images[MAX_MOVABLE];
    memcpy(images, run->movable, run->movable_count * sizeof(V));
    images[a] = run->movable[b];
    images[b] = run->movable[a];
    V swap = intern(w, FUNCTION, 0, run->movable_count, images);
    for (u32 i = 0; i < run->identity_words; i++)
        if (permute(w, identity[i], swap) != identity[i]) return false;
    return true;
}

static void sort_by_signature(W *w, Search *search) {
    Run *run = RUN;
    u64 marks[MAX_MOVABLE];
    u32 *sorted = search->sorted;
    for (u32 i = 0; i < run->movable_count; i++) {
        u64 mark = 0;
        for (u32 k = 0; k < run->identity_words; k++)
            mark = mark * 0x9e3779b97f4a7c15 + signature(w, search->identity[k], run->movable[i]);
        u32 place = i;
        for (; place > run->orbit_start[i] && marks[place - 1] > mark; place--) {
            marks[place] = marks[place - 1];
            sorted[place] = sorted[place - 1];
        }
        marks[place] = mark;
        sorted[place] = i;
    }
    for (u32 start = 0, end; start < run->movable_count; start = end) {
        bool alike = true; /* Then every order of the tie gives the same state. */
        for (end = start + 1; end < run->movable_count && run->orbit_start[end] <= start && marks[end] == marks[start]; end++)
            alike = alike && swap_changes_nothing(w, search->identity, sorted[start], sorted[end]);
        for (u32 i = start; i < end; i++) search->tie_end[i] = alike ? i + 1 : end;
    }
}

void canonicalise(W *w, V *identity) {
    Run *run = RUN;
    Search search;
    search.identity = identity;
    search.least = room(w, run->identity_words);
    search.any = false;
    w->top += run->identity_words;
    if (run->layout.permutations) {
        const Node *group = NODE((V)run->layout.permutations);
        for (u32 i = 0; i < group->size; i++) offer(w, &search, group->item[i]);
    } else {
        sort_by_signature(w, &search);
        arrange(w, &search, 0);
    }
    w->top = search.least;
    memcpy(identity, search.least, run->identity_words * sizeof(V));
}
