/* The set of states seen, compared exactly, and their breadth-first order.
 *
 * Workers race within a level, yet the outcome is that of a single worker: a state belongs to the
 * least key that reaches it, and a level is put in the order of its keys when it closes.
 */
#include "run.h"

enum { ID_BLOCK = 256 };

static void take_ids(W *w) {
    Run *run = RUN;
    table_promise(w, &run->states, ID_BLOCK);
    u64 first = ADD(run->ids_taken, ID_BLOCK) + 1; /* Never past 32 bits: the table fills first. */
    charge(w, &run->rows, first * run->row_bytes, (u64)ID_BLOCK * run->row_bytes);
    WORKER->id_next = (u32)first;
    WORKER->id_end = (u32)first + ID_BLOCK;
}

static void claim(W *w, u64 key, u32 id) {
    ((Claim *)WORKER->claims.base)[WORKER->claimed++] = (Claim){key, id};
}

/* Whether the row now holds this state in place of another with the same identity. */
static bool take_over(W *w, Row *row, const V *state, u64 key, u32 id) {
    Run *run = RUN;
    bool replaced = false;
    if (run->reduced) {
        LOCK(&run->row_lock);
        replaced = key < LOAD(row->key);
        if (replaced) {
            STORE(row->key, key);
            for (u32 i = 0; i < run->layout.variables; i++) STORE(state_in(run, row)[i], state[i]);
        }
        UNLOCK(&run->row_lock);
    } else {
        for (u64 known = LOAD(row->key); key < known && !SWAP_IF(row->key, known, key);) continue;
    }
    claim(w, key, id);
    return replaced;
}

/* A row changes only for a state that differs, so the order of the workers does not matter. */
static void note_merge(Run *run, Row *row, const V *state) {
    for (u32 i = 0; i < run->layout.variables; i++)
        if (LOAD(state_in(run, row)[i]) != state[i]) STORE(run->merged, true);
}

/* Find or add a state. True if it has yet to be checked. */
bool store_state(W *w, const V *identity, const V *state, u32 hash, u64 key, u32 *id) {
    Worker *worker = WORKER;
    Run *run = RUN;
    if (worker->id_next == worker->id_end) take_ids(w);
    need(w, &worker->claims, (worker->claimed + 1) * sizeof(Claim));
    Table *table = &run->states;
    u64 mask = (1ull << table->bits) - 1;
    for (u64 i = hash >> (32 - table->bits);; i = (i + 1) & mask) {
        u64 entry = LOAD(table->slot[i]);
        if (!entry) {
            Row *row = row_of(run, *id = worker->id_next);
            row->key = key;
            memcpy(row->identity, identity, run->identity_words * sizeof(V));
            if (run->reduced) memcpy(state_in(run, row), state, run->layout.variables * sizeof(V));
            if (SWAP_IF(table->slot[i], entry, (u64)hash << 32 | *id)) {
                worker->id_next++;
                STORE(worker->found, worker->found + 1);
                claim(w, key, *id);
                return true;
            }
        }
        if (entry >> 32 != hash) continue;
        Row *row = row_of(run, *id = (u32)entry);
        if (!same_words(row->identity, identity, run->identity_words)) continue;
        if (run->reduced && !LOAD(run->merged)) note_merge(run, row, state);
        return key < LOAD(row->key) && take_over(w, row, state, key, *id);
    }
}

static u64 next_key(const Worker *worker) {
    return worker->merged < worker->claimed ? ((Claim *)worker->claims.base)[worker->merged].key : NO_KEY;
}

/* Number the new states. Each worker's claims are already in order, so this is a merge. */
void close_level(W *w) {
    Run *run = RUN;
    u32 *order = (u32 *)run->order.base;
    u64 distinct = run->distinct, claims = 0, found = 0;
    for (u32 i = 0; i < run->worker_count; i++) {
        claims += run->workers[i].claimed;
        found += run->workers[i].found;
    }
    bool contested = distinct + claims != found;
    need(w, &run->order, found * sizeof(u32));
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
            if (!contested || row_of(run, won.id)->key == won.key) order[distinct++] = won.id;
        }
    }
    for (u32 i = 0; i < run->worker_count; i++) run->workers[i].claimed = run->workers[i].merged = 0;
    if (distinct > run->distinct) STORE(run->depth, run->depth + 1);
    run->distinct = distinct;
}
