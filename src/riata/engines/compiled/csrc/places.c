/* The bits of a state that lie within a place. Equal values there have equal bits, and no others do. */
#include "run.h"

const u32 *bitmap_within(W *w, u32 place) {
    Content *it = &WORKER->focus.contents[place];
    u32 bits = LOAD(RUN->slots.next_bit);
    if (LIKELY(it->known_bits == bits)) return it->bitmap;
    if (!it->bitmap) it->bitmap = zeros(w, BITMAP_WORDS * sizeof(u32));
    for (u32 bit = it->known_bits ?: FIRST_BIT; bit < bits; bit++)
        it->bitmap[bit / 32] |= (u32)is_within_place(RUN, bit, place) << bit % 32;
    it->known_bits = bits;
    return it->bitmap;
}

/* Push them. */
u32 *bits_within(W *w, const u32 *state, const u32 *places, u32 count) {
    u32 words = bitmap_words(state), *out = room(w, packed_words(state)), listed = 0;
    for (u32 k = 0; k < count; k++) {
        const u32 *within = bitmap_within(w, places[k]);
        SHORT_LOOP
        for (u32 i = 0; i < words; i++) out[i] = (k ? out[i] : 0) | (state[i] & within[i]);
    }
    words = trim_bitmap(out, words);
    for (const u32 *bit = listed_bits(state), *end = bit + listed_count(state); bit < end; bit++)
        for (u32 k = 0; k < count; k++)
            if (is_within_place(RUN, *bit, places[k])) {
                out[words + 1 + listed++] = *bit;
                break;
            }
    w->top += close_list(out, words, listed);
    return out;
}

V name_within(W *w, const u32 *state, u32 place) { return name_of_bits(w, w->top = bits_within(w, state, &place, 1)); }

/* Push a delta, with the bits flipped that a state has within some places. */
const u32 *flip_places(W *w, const u32 *delta, const u32 *state, const u32 *places, u32 count) {
    const u32 *within = bits_within(w, state, places, count);
    u32 *out = room(w, (u64)packed_words(delta) + packed_words(within));
    w->top += combine(out, delta, within);
    return out;
}
