/* The set of states seen, compared exactly, and their breadth-first order.
 *
 * Workers race within a level, yet the outcome is that of a single worker: a state belongs to the
 * least key that reaches it, and the new states of a slice are put in the order of their keys.
 */
#include "run.h"

enum { ROW_CHUNK = 1 << 16, STATE_CREDIT = 256, SHARED_CLAIMS = 1 << 15 };
enum { ROW_MARGIN = (BITMAP_WORDS + 1) * sizeof(u32) }; /* A row may be read as if it had the widest bitmap. */

/* Room for a row. It is the worker's only once `keep_row` says so. */
static u32 *next_row(W *w, u32 words) {
    Worker *worker = WORKER;
    Run *run = RUN;
    u64 bytes = (u64)words * sizeof(u32);
    bytes += ROW_MARGIN;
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

/* Write a row, which is not yet kept. Returns its length. */
INLINE u32 write_row(W *w, const Successor *it, u32 parent) {
    u32 head = RUN->reduced ? REDUCED_HEAD : 0, words = 1 + head + packed_words(it->state);
    Row *row = (Row *)next_row(w, words);
    row->parent = parent;
    if (head) {
        row->words[REPRESENTATIVE] = next_id(w);
        row->words[VIEW_VALUE] = it->view;
        row->words[OWN_LANE] = it->lanes ? it->lanes[0] : 0;
    }
    copy_packed(row->words + head, it->state);
    return words;
}

static u32 keep_copy(W *w, const Successor *it) {
    u32 words = write_row(w, it, 0), id = next_id(w);
    keep_row(w, words);
    return id;
}

static void claim(W *w, const Successor *it, bool is_counted) {
    need(w, &WORKER->claims, (WORKER->claimed + 1) * sizeof(Claim));
    ((Claim *)WORKER->claims.base)[WORKER->claimed++] = (Claim){it->parent, it->ordinal, it->id, it->action, is_counted};
}

/* Give a known identity this earlier parent. True if its row now holds a state that is unchecked. */
static bool take_over(W *w, Row *row, const Successor *it) {
    Run *run = RUN;
    bool replaced = false;
    if (run->reduced) {
        if (it->view) keep_for_good(w, it->view);
        u32 copy = keep_copy(w, it);
        LOCK(&run->row_lock);
        replaced = it->parent < LOAD(row->parent);
        if (replaced) {
            STORE(row->parent, it->parent);
            STORE(row->words[REPRESENTATIVE], copy);
        }
        UNLOCK(&run->row_lock);
    } else {
        for (u32 known = LOAD(row->parent); it->parent < known && !SWAP_IF(row->parent, known, it->parent);) continue;
    }
    claim(w, it, replaced);
    return replaced;
}

INLINE bool has_identity(W *w, u64 entry, Successor *it) {
    Run *run = RUN;
    if (entry >> 32 != it->hash) return false;
    const Row *row = row_of(run, (u32)entry);
    if (!run->reduced) return it->is_in_row = same_packed(it->state, row->words);
    it->is_in_row = it->view == row->words[VIEW_VALUE] && same_packed(it->state, row->words + REDUCED_HEAD);
    return it->is_in_row || (!run->unmerged && is_equivalent(w, it, row));
}

/* Comparing may let the table move, and then the search for a place begins again. */
#define EACH_PLACE(i, table, hash) \
    for (u64 bits_ = (table)->bits, i = home_of(hash, (u32)bits_);; \
         i = bits_ == (table)->bits ? (i + 1) & ((1ull << bits_) - 1) : home_of(hash, (u32)(bits_ = (table)->bits)))

/* The id of the successor's identity, or 0. */
u32 find_state(W *w, Successor *it) {
    Table *table = &RUN->states;
    EACH_PLACE(i, table, it->hash) {
        u64 entry = LOAD(table->slot[i]);
        if (!entry || has_identity(w, entry, it)) return (u32)entry;
    }
}

/* For a successor whose `id` is known. True if it has yet to be checked. */
static bool meet_again(W *w, const Successor *it) {
    Run *run = RUN;
    Row *row = row_of(run, it->id);
    /* A row changes only for a state that differs, so the order of the workers does not matter. */
    if (run->reduced && !LOAD(run->merged) && !same_packed(state_in(run, it->id), it->state))
        STORE(run->merged, true);
    return it->parent < LOAD(row->parent) && take_over(w, row, it);
}

/* This sets its `id`. True if it has yet to be checked. */
bool add_state(W *w, Successor *it) {
    Worker *worker = WORKER;
    Run *run = RUN;
    Table *table = &run->states;
    if (!worker->state_credit) {
        table_promise(w, table, STATE_CREDIT);
        worker->state_credit = STATE_CREDIT;
    }
    bool is_old = run->slices.is_archived && !find_state(w, it) && run->slices.is_archived(w, it);
    u32 words = write_row(w, it, is_old ? 0 : it->parent);
    EACH_PLACE(i, table, it->hash) {
        u64 entry = LOAD(table->slot[i]);
        if (!entry && fill_slot(&table->slot[i], &entry, (u64)it->hash << 32 | (it->id = next_id(w)), run->worker_count > 1))
            break;
        if (has_identity(w, entry, it)) return it->id = (u32)entry, meet_again(w, it);
    }
    keep_row(w, words);
    worker->state_credit--;
    if (is_old) return false;
    STORE(worker->found, worker->found + 1);
    claim(w, it, true);
    return true;
}

/* A row that is in no table, for a state that is only to be explored. */
u32 keep_unlisted(W *w, const u32 *state) { return keep_copy(w, &(Successor){.state = state}); }

INLINE u64 key_of_claim(const Claim *it) { return KEY(it->parent, it->ordinal); }

/* A state counts for the action of the claim that wins it. */
static void drop_lost_claims(W *w) {
    Worker *worker = WORKER;
    Claim *first = (Claim *)worker->claims.base, *kept = first;
    for (const Claim *it = first; it < first + worker->claimed; it++) {
        bool is_won = row_of(RUN, it->id)->parent == it->parent;
        worker->tallies[it->action].distinct += (u64)is_won - it->is_counted;
        if (is_won) *kept++ = *it;
    }
    worker->claimed = (u64)(kept - first);
}

/* The index of the worker's first claim after this key. It is `low` at the least. */
static u64 first_after(const Worker *worker, u64 low, u64 key) {
    const Claim *claims = (const Claim *)worker->claims.base;
    u64 step = 1;
    for (; low + step <= worker->claimed && key_of_claim(&claims[low + step - 1]) < key; step *= 2) low += step;
    while (step /= 2)
        if (low + step <= worker->claimed && key_of_claim(&claims[low + step - 1]) < key) low += step;
    return low;
}

/* Each worker's claims are in order, so a claim's place is the number of lesser ones in all. */
static void place_claims(W *w) {
    Run *run = RUN;
    const Claim *claims = (const Claim *)WORKER->claims.base;
    u64 passed[run->worker_count], number = run->distinct, limit = 0; /* The least key of any other worker. */
    memset(passed, 0, sizeof passed);
    for (const Claim *it = claims; it < claims + WORKER->claimed; it++, number++) {
        if (key_of_claim(it) >= limit) {
            limit = NO_KEY;
            for (u32 i = 0; i < run->worker_count; i++) {
                const Worker *other = &run->workers[i];
                if (other == WORKER) continue;
                u64 next = first_after(other, passed[i], key_of_claim(it));
                number += next - passed[i];
                passed[i] = next;
                u64 key = next < other->claimed ? key_of_claim((const Claim *)other->claims.base + next) : NO_KEY;
                if (key < limit) limit = key;
            }
        }
        ((u32 *)run->order.base)[number] = it->id;
        ((Origin *)run->origins.base)[number - run->first_origin] = (Origin){it->ordinal, it->action};
    }
}

/* Put the states that have been added since the last call in the order of their keys. */
void number_new_states(W *w) {
    Run *run = RUN;
    u64 claims = 0, found = 0;
    for (u32 i = 0; i < run->worker_count; i++) {
        claims += run->workers[i].claimed;
        found += run->workers[i].found;
    }
    if (found >> 32) halt(w, OUT_OF_NUMBERS);
    if (!run->layout.keep_ordinals) run->first_origin = run->distinct;
    need(w, &run->order, found * sizeof(u32));
    need(w, &run->origins, (found - run->first_origin) * sizeof(Origin));
    Task *tasks[] = {drop_lost_claims, place_claims};
    for (u32 k = run->distinct + claims == found; k < 2; k++) {
        if (claims >= SHARED_CLAIMS) share_task(run, tasks[k], run->worker_count);
        else for (u32 i = 0; i < run->worker_count; i++) tasks[k](&run->workers[i].hot);
    }
    for (u32 i = 0; i < run->worker_count; i++) run->workers[i].claimed = 0;
    run->distinct = found;
    run->slices.promised = run->states.promised;
}
