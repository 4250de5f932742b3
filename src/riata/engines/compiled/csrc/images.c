/* The signatures of a packed state, and its images under permutations, by tables.
 *
 * Both are sums over the slots, in which code 0 counts for nothing. So those of a successor follow
 * from those of the state in focus and the few slots that differ, and no value is built.
 */
#include <stdlib.h>

#include "run.h"

enum { MAPPING_BITS = 14, MARK_BITS = 13, IMAGES = 128 };

typedef struct { u32 slot, code; V permutation; u32 to_slot, to_code; } Mapping;

typedef struct {
    u32 *words;
    u32 room;
} Kept;

/* Something that was last worked out for the state `basis`. */
typedef struct {
    V permutation;
    u64 focus_number;
    Kept basis, image;
} Image;

struct Images {
    Mapping mappings[1 << MAPPING_BITS];
    Image images[IMAGES], marked;
    u32 sums[MAX_MOVABLE];
    u32 marks[]; /* A slot, a code, and a signature for each movable value. */
};

static Images *images_of(W *w) {
    u64 marks = (2ull + RUN->movable_count) * sizeof(u32) << MARK_BITS;
    return WORKER->images ?: (WORKER->images = zeros(w, sizeof(Images) + marks));
}

/* The words of permutations may change. */
void forget_images(Images *it) {
    if (it) memset(it->mappings, 0, sizeof it->mappings);
    for (u32 i = 0; it && i < IMAGES; i++) it->images[i].permutation = 0;
}

void close_images(Images *it) {
    for (u32 i = 0; it && i <= IMAGES; i++) {
        Image *image = i < IMAGES ? &it->images[i] : &it->marked;
        free(image->basis.words);
        free(image->image.words);
    }
    free(it);
}

static void keep(W *w, Kept *kept, const u32 *packed) {
    u32 words = packed_words(packed);
    if (words > kept->room) {
        u32 *larger = zeros(w, 2 * words * sizeof(u32));
        free(kept->words);
        *kept = (Kept){larger, 2 * words};
    }
    copy_words(kept->words, packed, words);
}

V key_of_place(W *w, u32 number) {
    const Place *parent = &RUN->slots.places[RUN->slots.places[number].parent];
    u32 index = number - parent->first_part;
    return parent->type->shape ? NODE(parent->type->shape)->item[index] : SMALL_OF(index + 1);
}

u32 slot_signature(W *w, u32 slot, u32 code, V of, const u32 *colours) {
    V key = slot_at(RUN, slot)->key, value = value_in_slot(RUN, slot, code);
    u64 hash = mix(key ? signature(w, key, of, colours) : 1, value ? signature(w, value, of, colours) : 1);
    u32 place = slot_at(RUN, slot)->place;
    for (; RUN->slots.places[place].parent != NO_PLACE; place = RUN->slots.places[place].parent)
        hash = mix(hash, signature(w, key_of_place(w, place), of, colours));
    return (u32)mix(hash, place);
}

INLINE void add_marks(W *w, u32 *sums, u32 slot, u32 code, u32 sign) {
    u32 count = RUN->movable_count;
    if (!code) return;
    u32 *known = WORKER->images->marks + (2 + count) * (((u64)slot << 32 | code) * 0x9e3779b97f4a7c15 >> (64 - MARK_BITS));
    if (!LIKELY(known[0] == slot && known[1] == code)) {
        known[1] = 0;
        for (u32 i = 0; i < count; i++) known[2 + i] = slot_signature(w, slot, code, RUN->movable[i], NULL);
        known[0] = slot;
        known[1] = code;
    }
    SHORT_LOOP
    for (u32 i = 0; i < count; i++) sums[i] += sign * known[2 + i];
}

/* Add to the signatures of the focus what the changes make of them. */
static void move_marks(W *w, u32 *sums, Changes changes, u32 sign) {
    for (const SlotChange *it = changes.first; it < changes.first + changes.count; it++) {
        u32 code = WORKER->focus.codes[it->slot];
        add_marks(w, sums, it->slot, code, -sign);
        add_marks(w, sums, it->slot, code ^ it->flipped, sign);
    }
}

/* Push how the focus differs from an image's basis, and make it the basis. */
static Changes catch_up(W *w, Image *image) {
    const u32 *own = focused_state(w);
    Changes changes = changes_between(w, image->basis.words ?: NO_BITS, own, true);
    keep(w, &image->basis, own);
    image->focus_number = WORKER->focus.number;
    return changes;
}

void signatures_after(W *w, Changes changes, u32 *sums) {
    Images *it = images_of(w);
    if (it->marked.focus_number != WORKER->focus.number) {
        V *top = w->top;
        move_marks(w, it->sums, catch_up(w, &it->marked), -1u);
        w->top = top;
    }
    copy_words(sums, it->sums, RUN->movable_count);
    move_marks(w, sums, changes, 1);
}

static u32 image_of_place(W *w, u32 number, V permutation) {
    u32 parent = RUN->slots.places[number].parent;
    if (parent == NO_PLACE) return number;
    const Place *image = &RUN->slots.places[image_of_place(w, parent, permutation)];
    V key = key_of_place(w, number), shape = image->type->shape;
    return image->first_part + (shape ? position(w, shape, permute(w, key, permutation)) : (u32)INT_OF(key) - 1);
}

static __attribute__((noinline)) Mapping map(W *w, u32 slot, u32 code, V permutation) {
    V key = slot_at(RUN, slot)->key, value = value_in_slot(RUN, slot, code);
    u32 place = image_of_place(w, slot_at(RUN, slot)->place, permutation);
    u32 to_slot = key ? slot_of(w, place, permute(w, key, permutation)) : place;
    u32 to_code = value ? code_of(w, RUN->slots.places[place].type, permute(w, value, permutation)) : code;
    return (Mapping){slot, code, permutation, to_slot, to_code};
}

INLINE void flip_image(W *w, Bits *bits, u32 slot, u32 code, V permutation) {
    if (!code) return;
    u64 hash = ((u64)slot << 32 | code) * 0x9e3779b97f4a7c15 + permutation * 0xd6e8feb86659fd93;
    Mapping *known = &WORKER->images->mappings[hash >> (64 - MAPPING_BITS)];
    if (!LIKELY(known->slot == slot && known->code == code && known->permutation == permutation))
        *known = map(w, slot, code, permutation);
    flip_code(w, bits, known->to_slot, known->to_code);
}

/* Push an image with the changes made to it. */
static u32 *changed_image(W *w, const u32 *image, Changes changes, V permutation) {
    Bits bits;
    begin_bits(w, &bits);
    for (const SlotChange *it = changes.first; it < changes.first + changes.count; it++) {
        u32 code = WORKER->focus.codes[it->slot];
        flip_image(w, &bits, it->slot, code, permutation);
        flip_image(w, &bits, it->slot, code ^ it->flipped, permutation);
    }
    const u32 *delta = end_bits(w, &bits);
    u32 *out = room(w, packed_words(image) + packed_words(delta));
    w->top += combine(out, image, delta);
    return out;
}

/* Push the image of the state that the changes make of the focus. */
u32 *image_after(W *w, Changes changes, V permutation) {
    Image *it = &images_of(w)->images[(permutation * 0x9e3779b1u >> 16) % IMAGES];
    if (it->permutation != permutation) {
        keep(w, &it->basis, NO_BITS);
        keep(w, &it->image, NO_BITS);
        it->permutation = permutation;
        it->focus_number = 0;
    }
    if (it->focus_number != WORKER->focus.number) {
        V *top = w->top;
        keep(w, &it->image, changed_image(w, it->image.words, catch_up(w, it), permutation));
        w->top = top;
    }
    return changed_image(w, it->image.words, changes, permutation);
}
