/* The verdicts of state formulas, by the bits of the variables that they mention.
 *
 * This is coarser than a formula's tree, but needs no unpacking, so it is asked first.
 */
#include "run.h"

enum { VERDICT_BITS = 12, KEY_WORDS = 14 };

/* The words of a bitmap that hold bits of a formula's variables. */
struct Window {
    u32 known_bits, count;
    u32 word[KEY_WORDS], mask[KEY_WORDS];
    u64 variables;
};

static __attribute__((noinline)) void widen(W *w, Window *window, u32 formula, u32 bits) {
    window->variables = RUN->layout.after[formula];
    for (u32 bit = window->known_bits ?: FIRST_BIT; bit < bits && window->count <= KEY_WORDS; bit++) {
        if (!(variable_mask(bit_at(RUN, bit)->variable) & window->variables)) continue;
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
    u32 bits = LOAD(run->slots.next_bit), words = bitmap_words(state), size = 0;
    if (!LIKELY(window->known_bits == bits)) widen(w, window, formula, bits);
    if (window->count > KEY_WORDS) return NULL;
    u64 key[KEY_WORDS / 2], hash = formula;
    SHORT_LOOP
    do {
        u32 low = window->word[2 * size], high = window->word[2 * size + 1];
        key[size] = (state[low < words ? low : 0] & window->mask[2 * size] & -(low < words))
                  | (u64)(state[high < words ? high : 0] & window->mask[2 * size + 1] & -(high < words)) << 32;
        hash = mix(hash, key[size++]);
    } while (2 * size < window->count);
    for (u32 i = 0, count = listed_count(state); i < count; i++) {
        if (!(variable_mask(bit_at(run, listed_bits(state)[i])->variable) & window->variables)) continue;
        if (size == KEY_WORDS / 2) return NULL;
        hash = mix(hash, key[size++] = listed_bits(state)[i]);
    }
    u32 head = formula << 8 | window->count << 4 | size;
    u32 *entry = worker->verdicts + (2 + KEY_WORDS) * (hash & ((1 << VERDICT_BITS) - 1));
    u64 *known = (u64 *)entry + 1, differences = (entry[1] ^ head) | (known[0] ^ key[0]);
    SHORT_LOOP
    for (u32 i = 1; i < size; i++) differences |= known[i] ^ key[i];
    if (LIKELY(!differences)) return entry;
    entry[0] = 0;
    entry[1] = head;
    SHORT_LOOP
    for (u32 i = 0; i < size; i++) known[i] = key[i];
    return entry;
}
