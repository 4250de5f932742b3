/* The verdicts of state formulas, by the bits of the variables that they mention.
 *
 * This is coarser than a formula's tree, but needs no unpacking, so it is asked first.
 */
#include "run.h"

enum { VERDICT_BITS = 12, KEY_WORDS = 15 };

/* The words of a bitmap that hold bits of a formula's variables. */
struct Window {
    u32 known_bits, count;
    u32 word[KEY_WORDS], mask[KEY_WORDS];
};

static __attribute__((noinline)) void widen(W *w, Window *window, u64 variables, u32 bits) {
    for (u32 bit = window->known_bits ?: FIRST_BIT; bit < bits && window->count <= KEY_WORDS; bit++) {
        if (!(variable_mask(bit_at(RUN, bit)->variable) & variables)) continue;
        bool is_new = !window->count || window->word[window->count - 1] != bit / 32;
        if ((window->count += is_new) > KEY_WORDS) break;
        window->word[window->count - 1] = bit / 32;
        window->mask[window->count - 1] |= 1u << bit % 32;
    }
    window->known_bits = bits;
}

/* The cell for a verdict, which holds 0 if that is not known. NULL if the key is too long. */
V *verdict_cell(W *w, u32 formula, const u32 *state) {
    Worker *worker = WORKER;
    Run *run = RUN;
    if (!LIKELY(worker->verdicts)) {
        worker->windows = zeros(w, run->layout.first[GROUPS] * sizeof(Window));
        worker->verdicts = zeros(w, (2 + KEY_WORDS) * sizeof(u32) << VERDICT_BITS);
    }
    Window *window = &worker->windows[formula];
    u64 variables = run->layout.after[formula];
    u32 bits = LOAD(run->slots.next_bit), words = bitmap_words(state), key[KEY_WORDS], size;
    if (!LIKELY(window->known_bits == bits)) widen(w, window, variables, bits);
    if ((size = window->count) > KEY_WORDS) return NULL;
    SHORT_LOOP
    for (u32 i = 0; i < size; i++) key[i] = window->word[i] < words ? state[window->word[i]] & window->mask[i] : 0;
    for (u32 i = 0, count = listed_count(state); i < count; i++) {
        if (!(variable_mask(bit_at(run, listed_bits(state)[i])->variable) & variables)) continue;
        if (size == KEY_WORDS) return NULL;
        key[size++] = listed_bits(state)[i];
    }
    u32 head = formula << 8 | window->count << 4 | size;
    u32 *entry = worker->verdicts + (2 + KEY_WORDS) * (hash_words(head, size, key) >> (32 - VERDICT_BITS));
    if (entry[1] == head && same_words(entry + 2, key, size)) return entry;
    entry[0] = 0;
    entry[1] = head;
    copy_words(entry + 2, key, size);
    return entry;
}
