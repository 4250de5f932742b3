/* Arithmetic: in the word up to 29 bits, in a node up to 64, and by the host beyond. */
#include "run.h"

enum { SMALL_LIMIT = 1 << 28 };

V integer_of(W *w, i64 i) {
    if (LIKELY(i >= -SMALL_LIMIT && i < SMALL_LIMIT)) return SMALL_OF(i);
    return intern(w, BIG, BIG, 2, (V[]){(V)i, (V)((u64)i >> 32)});
}

/* Whether `v` fits in 64 bits. Fails unless it is an integer. */
bool as_machine_integer(W *w, V v, i64 *out) {
    if (LIKELY(TAG(v) == SMALL)) {
        *out = INT_OF(v);
        return true;
    }
    if (TAG(v) != BIG) rt_fail(w);
    *out = (i64)(NODE(v)->item[0] | (u64)NODE(v)->item[1] << 32);
    return NODE(v)->size == 2;
}

/* `works` computes r from x and y, and is false if it cannot. */
#define ARITHMETIC(name, fallback, works) \
    static __attribute__((noinline)) V name##_wide(W *w, V a, V b) { \
        i64 x, y, r; \
        if (as_machine_integer(w, a, &x) && as_machine_integer(w, b, &y) && (works)) \
            return integer_of(w, r); \
        return rt_host(w, fallback, 0, 2, (V[]){a, b}); \
    } \
    V name(W *w, V a, V b) { \
        i64 x = INT_OF(a), y = INT_OF(b), r; \
        if (BOTH_SMALL(a, b) && (works) && LIKELY(r >= -SMALL_LIMIT && r < SMALL_LIMIT)) \
            return SMALL_OF(r); \
        return name##_wide(w, a, b); \
    }

static bool raise_to(i64 base, i64 exponent, i64 *out) {
    if (exponent < 0 || exponent > 63 || (!base && !exponent)) return false;
    for (*out = 1; exponent--;)
        if (__builtin_mul_overflow(*out, base, out)) return false;
    return true;
}

ARITHMETIC(rt_add, HOST_ADD, !__builtin_add_overflow(x, y, &r))
ARITHMETIC(rt_subtract, HOST_SUBTRACT, !__builtin_sub_overflow(x, y, &r))
ARITHMETIC(rt_multiply, HOST_MULTIPLY, !__builtin_mul_overflow(x, y, &r))
ARITHMETIC(rt_divide, HOST_DIVIDE, y > 0 && (r = x / y - (x % y < 0), true))
ARITHMETIC(rt_remainder, HOST_REMAINDER, y > 0 && (r = x % y + (x % y < 0 ? y : 0), true))
ARITHMETIC(rt_power, HOST_POWER, raise_to(x, y, &r))
ARITHMETIC(rt_bit_and, HOST_BIT_AND, x >= 0 && y >= 0 && (r = x & y, true))
ARITHMETIC(rt_bit_or, HOST_BIT_OR, x >= 0 && y >= 0 && (r = x | y, true))
ARITHMETIC(rt_bit_xor, HOST_BIT_XOR, x >= 0 && y >= 0 && (r = x ^ y, true))

V rt_negate(W *w, V a) { return rt_subtract(w, SMALL_OF(0), a); }

int rt_less(W *w, V a, V b) {
    if (!is_integer(a) || !is_integer(b)) rt_fail(w);
    return compare(w, a, b) < 0;
}

V rt_between(W *w, V x, V low, V high) {
    if (BOTH_SMALL(low, high) && LIKELY(TAG(x) == SMALL)) return BOOL((i32)low <= (i32)x && (i32)x <= (i32)high);
    if (rt_less(w, high, low)) return FALSE;
    return is_integer(x) ? BOOL(compare(w, low, x) <= 0 && compare(w, x, high) <= 0) : rt_foreign(w, x);
}
