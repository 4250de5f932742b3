/* The set of states seen, compared exactly, and their breadth-first order.
 *
 * Workers race within a level, yet the outcome is that of a single worker: a state belongs to the
 * least key that reaches it, and a level is put in the order of its keys when it closes.
 */
#include "run.h"

enum { ROW_CHUNK = 1 << 16, STATE_CREDIT = 256 };

/* Room for a row. It is the worker's only once `keep_row` says so. */
static u32 *next_row(W *w, u32 words) {
    Worker *worker = WORKER;
    Run *run = RUN;
    u64 bytes = (u64)words * sizeof(u32);
    if (worker->row_end - worker->row_next < bytes) {
        u64 chunk = (bytes + ROW_CHUNK - 1) / ROW_CHUNK * ROW_CHUNK, start = ADD(run->rows_used, chunk);
        if ((start + chunk) >> run->row_shift >> 32) halt(w, OUT_OF_NUMBERS);
        charge(w, &run->rows, start, chunk);
        worker->row_next = start;
        worker->row_end = start + chunk;
    }
    return (u32 *)(run->rows.base + worker->row_next);
}

INLINE u32 next_id(W *w) { return (u32)(WORKER->row_next >> RUN->row_shift); }

INLINE void keep_row(W *w, u32 words) {
    u64 unit = 1ull << RUN->row_shift;
    WORKER->row_next += ((u64)words * sizeof(u32) + unit - 1) & ~(unit - 1);
}

static u32 keep_copy(W *w, const u32 *state) {
    u32 words = packed_words(state);
    copy_words(next_row(w, words), state, words);
    u32 id = next_id(w);
    keep_row(w, words);
    return id;
}

static void claim(W *w, const Successor *it) {
    need(w, &WORKER->claims, (WORKER->claimed + 1) * sizeof(Claim));
    ((Claim *)WORKER->claims.base)[WORKER->claimed++] = (Claim){it->parent, it->ordinal, it->id};
}

/* Give a known identity this earlier parent. True if its row now holds a state that is unchecked. */
static bool take_over(W *w, Row *row, const Successor *it) {
    Run *run = RUN;
    bool replaced = false;
    if (run->reduced) {
        u32 copy = keep_copy(w, it->state);
        LOCK(&run->row_lock);
        replaced = it->parent < LOAD(row->parent);
        if (replaced) {
            STORE(row->parent, it->parent);
            STORE(row->words[0], copy);
        }
        UNLOCK(&run->row_lock);
    } else {
        for (u32 known = LOAD(row->parent); it->parent < known && !SWAP_IF(row->parent, known, it->parent);) continue;
    }
    claim(w, it);
    return replaced;
}

INLINE bool has_identity(Run *run, u64 entry, const Successor *it) {
    return entry >> 32 == it->hash && same_words(row_of(run, (u32)entry)->words + run->reduced, it->identity, it->identity_words);
}

/* The id of the successor's identity, or 0. */
u32 find_state(W *w, const Successor *it) {
    Table *table = &RUN->states;
    u64 mask = (1ull << table->bits) - 1;
    for (u64 i = it->hash >> (32 - table->bits);; i = (i + 1) & mask) {
        u64 entry = LOAD(table->slot[i]);
        if (!entry || has_identity(RUN, entry, it)) return (u32)entry;
    }
}

/* For a successor whose `id` is known. True if it has yet to be checked. */
bool meet_again(W *w, const Successor *it) {
    Run *run = RUN;
    Row *row = row_of(run, it->id);
    /* A row changes only for a state that differs, so the order of the workers does not matter. */
    if (run->reduced && !LOAD(run->merged) && !same_words(state_in(run, it->id), it->state, packed_words(it->state)))
        STORE(run->merged, true);
    return it->parent < LOAD(row->parent) && take_over(w, row, it);
}

/* For one that was not found. This sets its `id`. True if it has yet to be checked. */
bool add_state(W *w, Successor *it) {
    Worker *worker = WORKER;
    Run *run = RUN;
    Table *table = &run->states;
    if (!worker->state_credit) {
        table_promise(w, table, STATE_CREDIT);
        worker->state_credit = STATE_CREDIT;
    }
    u32 copy = run->reduced ? keep_copy(w, it->state) : 0, words = 1 + run->reduced + it->identity_words;
    Row *row = (Row *)next_row(w, words);
    row->parent = it->parent;
    row->words[0] = copy;
    copy_words(row->words + run->reduced, it->identity, it->identity_words);
    u64 mask = (1ull << table->bits) - 1;
    for (u64 i = it->hash >> (32 - table->bits);; i = (i + 1) & mask) {
        u64 entry = LOAD(table->slot[i]);
        if (!entry && SWAP_IF(table->slot[i], entry, (u64)it->hash << 32 | (it->id = next_id(w)))) break;
        if (has_identity(run, entry, it)) return it->id = (u32)entry, meet_again(w, it);
    }
    keep_row(w, words);
    worker->state_credit--;
    STORE(worker->found, worker->found + 1);
    claim(w, it);
    return true;
}

static u64 next_key(const Worker *worker) {
    const Claim *next = (Claim *)worker->claims.base + worker->merged;
    return worker->merged < worker->claimed ? KEY(next->parent, next->ordinal) : NO_KEY;
}

/* Number the new states. Each worker's claims are already in order, so this is a merge. */
void close_level(W *w) {
    Run *run = RUN;
    u32 *order = (u32 *)run->order.base, *ordinals = (u32 *)run->ordinals.base;
    u64 distinct = run->distinct, claims = 0, found = 0;
    for (u32 i = 0; i < run->worker_count; i++) {
        claims += run->workers[i].claimed;
        found += run->workers[i].found;
    }
    bool contested = distinct + claims != found;
    if (!run->layout.keep_ordinals) run->first_ordinal = distinct;
    need(w, &run->order, found * sizeof(u32));
    need(w, &run->ordinals, (found - run->first_ordinal) * sizeof(u32));
    while (distinct < found) {
        Worker *first = run->workers;
        u64 limit = NO_KEY; /* The least key of any other worker. */
        for (Worker *other = first + 1; other < run->workers + run->worker_count; other++) {
            u64 key = next_key(other);
            if (key < next_key(first)) {
                limit = next_key(first);
                first = other;
            } else if (key < limit) {
                limit = key;
            }
        }
        while (next_key(first) < limit) {
            Claim won = ((Claim *)first->claims.base)[first->merged++];
            if (contested && row_of(run, won.id)->parent != won.parent) continue;
            ordinals[distinct - run->first_ordinal] = won.ordinal;
            order[distinct++] = won.id;
        }
    }
    for (u32 i = 0; i < run->worker_count; i++) run->workers[i].claimed = run->workers[i].merged = 0;
    if (distinct > run->distinct) STORE(run->depth, run->depth + 1);
    run->distinct = distinct;
}
