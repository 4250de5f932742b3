/* A packed state is a set of bits. Each bit is one binary digit of the code in one slot.
 *
 * A bit is given out when some state first needs it, and never moves. So a slot widens as values
 * appear, and no stored state has to change. The low bits are kept as a bitmap without trailing
 * zeros; the rest, which stand for rare elements of sets, as a count and a sorted list.
 *
 * The difference of two states has the same form, and is called a delta.
 */
#ifndef PACKED_H
#define PACKED_H

#ifdef __clang__
#define SHORT_LOOP _Pragma("clang loop vectorize(disable) unroll(disable)")
#else
#define SHORT_LOOP
#define __builtin_unpredictable(condition) (condition)
#endif

typedef u32 Four __attribute__((vector_size(16), aligned(4), may_alias));
typedef i32 Signed __attribute__((vector_size(16)));

/* So that the compiler does not turn what depends on it into a jump. */
INLINE u32 opaque(u32 x) {
    __asm__("" : "+r"(x));
    return x;
}

INLINE bool is_zero(Four x) {
    typedef u64 Two __attribute__((vector_size(16)));
    return !(((Two)x)[0] | ((Two)x)[1]);
}

INLINE void copy_words(u32 *to, const u32 *from, u32 count) {
    SHORT_LOOP
    for (u32 i = 0; i < count; i++) to[i] = from[i];
}

enum {
    BITMAP_WORDS = 63, /* The most; and the mask of their number, in the first of them. */
    HAS_LIST = 64,     /* A flag in the first word. */
    FIRST_BIT = 7,
    FIRST_LISTED_BIT = 32 * BITMAP_WORDS,
};
static const u32 NO_BITS[BITMAP_WORDS + 1] = {1};

INLINE u32 bitmap_words(const u32 *packed) { return packed[0] & BITMAP_WORDS; }
INLINE u32 listed_count(const u32 *packed) { return packed[0] & HAS_LIST ? packed[bitmap_words(packed)] : 0; }
INLINE const u32 *listed_bits(const u32 *packed) { return packed + bitmap_words(packed) + 1; }
INLINE u32 packed_words(const u32 *packed) {
    u32 words = bitmap_words(packed);
    return packed[0] & HAS_LIST ? words + 1 + packed[words] : words;
}

/* Evaluate `action` with `bit` set to each that the state has. */
#define EACH_BIT(bit, packed, action) do { \
    for (u32 at_ = 0, end_ = bitmap_words(packed); at_ < end_; at_++) \
        for (u32 left_ = at_ ? (packed)[at_] : (packed)[0] >> FIRST_BIT << FIRST_BIT; left_; left_ &= left_ - 1) { \
            u32 bit = 32 * at_ + (u32)__builtin_ctz(left_); \
            action; \
        } \
    for (u32 at_ = 0, end_ = listed_count(packed); at_ < end_; at_++) { \
        u32 bit = listed_bits(packed)[at_]; \
        action; \
    } \
} while (0)

/* Finish a bitmap of `words`, and return how many are left of them. */
INLINE u32 trim_bitmap(u32 *out, u32 words) {
    while (words > 1 && !out[words - 1]) words--;
    out[0] = out[0] >> FIRST_BIT << FIRST_BIT | words;
    return words;
}

/* Finish the list that was written after a bitmap, and return the length of the whole. */
INLINE u32 close_list(u32 *out, u32 words, u32 count) {
    if (!count) return words;
    out[0] |= HAS_LIST;
    out[words] = count;
    return words + 1 + count;
}

/* Finish a difference whose bitmap has been written, and return its length. */
INLINE u32 combine_lists(u32 *restrict out, const u32 *a, const u32 *b) {
    u32 ours = bitmap_words(a), theirs = bitmap_words(b), words = trim_bitmap(out, ours < theirs ? theirs : ours);
    if (!((a[0] | b[0]) & HAS_LIST)) return words;
    const u32 *x = listed_bits(a), *x_end = x + listed_count(a), *y = listed_bits(b), *y_end = y + listed_count(b);
    u32 *list = out + words + 1, count = 0;
    while (x < x_end && y < y_end) {
        u32 p = *x, q = *y;
        list[count] = p < q ? p : q;
        count += p != q;
        x += p <= q;
        y += q <= p;
    }
    SHORT_LOOP
    while (x < x_end) list[count++] = *x++;
    SHORT_LOOP
    while (y < y_end) list[count++] = *y++;
    return close_list(out, words, count);
}

/* The bits that are in just one of the two. `out` needs room for both. Returns its length. */
INLINE u32 combine(u32 *restrict out, const u32 *a, const u32 *b) {
    u32 ours = bitmap_words(a), theirs = bitmap_words(b), words = ours < theirs ? theirs : ours;
    SHORT_LOOP
    for (u32 i = 0; i < words; i++) out[i] = (i < ours ? a[i] : 0) ^ (i < theirs ? b[i] : 0);
    return combine_lists(out, a, b);
}

/* These two take some words twice, so that they seldom depend on the length. */
INLINE bool same_packed(const u32 *a, const u32 *b) {
    u32 words = bitmap_words(a);
    if (a[0] != b[0] || (a[0] & HAS_LIST && a[words] != b[words])) return false;
    u32 last = packed_words(a) - 1;
    if (last < 4) return !((a[last] ^ b[last]) | (a[last / 2] ^ b[last / 2]) | (a[(last + 1) / 2] ^ b[(last + 1) / 2]));
    Four differences = *(const Four *)(a + last - 3) ^ *(const Four *)(b + last - 3);
    SHORT_LOOP
    for (u32 i = 1; i < last - 3; i += 4) differences |= *(const Four *)(a + i) ^ *(const Four *)(b + i);
    return is_zero(differences);
}

INLINE void copy_packed(u32 *restrict to, const u32 *from) {
    u32 last = packed_words(from) - 1;
    to[0] = from[0];
    if (last < 4) to[last] = from[last], to[last / 2] = from[last / 2], to[(last + 1) / 2] = from[(last + 1) / 2];
    else *(Four *)(to + last - 3) = *(const Four *)(from + last - 3);
    SHORT_LOOP
    for (u32 i = 1; i + 3 < last; i += 4) *(Four *)(to + i) = *(const Four *)(from + i);
}

#endif
