/* Values that generated code computes once: constants, arguments, and results by their inputs. */
#include "run.h"

/* A site earns credit by hits and loses it by misses. Without any it rests, then tries again. */
enum { FIRST_CREDIT = 4096, MOST_CREDIT = 1 << 16, HIT_WORTH = 4, REST = 1 << 17 };

V rt_constant(W *w, u32 index, Formula *compute) {
    V value = LOAD(RUN->constants[index]);
    if (!value) {
        value = compute(w, NULL, NULL);
        STORE(RUN->constants[index], value);
    }
    return w->constants[index] = value;
}

/* What was read for a value belongs to one segment of a recording, and to those within it. */
Part rt_kept(W *w, const Cell *kept) { return !w->recording || is_current(w, kept[1]) ? kept[0] : 0; }

Part rt_keep_value(W *w, Cell *kept, Part value) {
    kept[1] = w->segment;
    return kept[0] = value;
}

Part rt_force(W *w, Thunk *thunk) {
    if (!thunk->compute) return thunk->kept[0];
    return rt_kept(w, thunk->kept) ?: rt_keep_value(w, thunk->kept, thunk->compute(w, thunk->up));
}

INLINE Result *result_at(W *w, u32 site, u64 a, u64 b, u64 c) {
    u64 hash = mix(a + site * 0xa0761d6478bd642f, b + c * 0xe7037ed1a0b428db);
    return &WORKER->results[hash * 0x9e3779b97f4a7c15 >> (64 - RESULT_BITS)];
}

V rt_recall(W *w, u32 site, u64 a, u64 b, u64 c) {
    i32 *credit = &WORKER->credit[site]; /* Less FIRST_CREDIT, so that it starts at zero. */
    if (*credit <= -FIRST_CREDIT) {
        if (--*credit == -FIRST_CREDIT - REST) *credit = 0;
        return 0;
    }
    const Result *known = result_at(w, site, a, b, c);
    if (known->a == a && known->b == b && known->c == c && known->site == site) {
        if (*credit < MOST_CREDIT) *credit += HIT_WORTH;
        return known->value;
    }
    --*credit;
    return 0;
}

V rt_recall_always(W *w, u32 site, u64 a, u64 b, u64 c) {
    WORKER->credit[site] = 0;
    return rt_recall(w, site, a, b, c);
}

/* A number that no remembered result has in its key. */
V rt_serial(W *w) {
    if (!++WORKER->serial) memset(WORKER->results, 0, sizeof(Result) << RESULT_BITS);
    return WORKER->serial;
}

V rt_remember(W *w, u32 site, u64 a, u64 b, u64 c, V value) {
    if (WORKER->credit[site] > -FIRST_CREDIT) *result_at(w, site, a, b, c) = (Result){a, b, c, site, value};
    return value;
}
