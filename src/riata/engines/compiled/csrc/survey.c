/* Let the host look into a run. */
#include "run.h"

/* This may be called while a search is running. */
EXPORT void riata_count(Run *run, Counts *counts) {
    *counts = (Counts){.explored = LOAD(run->cursor), .depth = LOAD(run->depth), .halt = LOAD(run->halt)};
    if (counts->explored > LOAD(run->level.end)) counts->explored = LOAD(run->level.end);
    counts->initial = LOAD(run->initial);
    for (u32 i = 0; i < run->worker_count; i++) {
        counts->distinct += LOAD(run->workers[i].found);
        counts->generated += LOAD(run->workers[i].generated);
    }
}

EXPORT void riata_survey(Run *run, u32 worker, Survey *survey) {
    Worker *it = &run->workers[worker];
    *survey = (Survey){
        .worker = it, .heap = run->heap.base, .order = run->order.base,
        .state_bits = run->state_bits.base, .edges = it->edges.base, .tallies = it->tallies,
        .taken = it->hot.taken, .triggered = run->triggered, .merges = run->merges.base,
        .numbered = run->distinct, .explored = run->explored, .ids = (LOAD(run->rows_used) >> run->row_shift) + 1,
        .edge_words = it->edge_words, .merge_count = run->merge_count, .dequeued = it->parent + it->unqueued,
    };
}

INLINE u32 id_of(Run *run, u64 number) { return ((u32 *)run->order.base)[number]; }

EXPORT Level *riata_level(Run *run) { return &run->level; }

/* Its ordinal is 1 if that has not been kept. */
EXPORT u64 riata_key(Run *run, u64 number) {
    u32 ordinal = number < run->first_origin ? 1 : ((Origin *)run->origins.base)[number - run->first_origin].ordinal;
    return KEY(LOAD(row_of(run, id_of(run, number))->parent), ordinal);
}

/* The least key that has led to a state which was met at this one. */
EXPORT u64 riata_first_key(Run *run, u32 id, u64 met_at) {
    u32 parent = LOAD(row_of(run, id)->parent);
    if (parent == met_at >> 32) return met_at;
    for (u64 number = run->distinct; number-- > run->first_origin;)
        if (id_of(run, number) == id) return riata_key(run, number);
    return KEY(parent, 1);
}

EXPORT const u32 *riata_state(Run *run, u64 number) { return state_in(run, id_of(run, number)); }

EXPORT void riata_survey_place(Run *run, u32 number, PlaceSurvey *survey) {
    const Place *place = &run->slots.places[number];
    const Type *type = place->type;
    *survey = (PlaceSurvey){LOAD(type->division), type->shape, type->size, place->first_part, value_of_code(type, 0)};
}

static void note_bit(Run *run, u32 (*out)[3], u32 *count, u32 number) {
    const Bit *bit = bit_at(run, number);
    u32 i = 0;
    while (i < *count && out[i][0] != bit->slot) i++;
    if (i == *count) out[(*count)++][0] = bit->slot;
    out[i][2] |= bit->weight;
}

/* The place, the key and the value of each slot that is in use. `out` must hold zeros.
 * Returns how many there are, or without `out` a number that is no less. */
EXPORT u32 riata_list_slots(Run *run, const u32 *packed, u32 (*out)[3]) {
    u32 count = 0;
    EACH_BIT(number, packed, out ? note_bit(run, out, &count, number) : (void)count++);
    for (u32 i = 0; out && i < count; i++) {
        const Slot *slot = slot_at(run, out[i][0]);
        out[i][2] = value_in_slot(run, out[i][0], out[i][2]);
        out[i][0] = slot->place;
        out[i][1] = slot->key;
    }
    return count;
}
