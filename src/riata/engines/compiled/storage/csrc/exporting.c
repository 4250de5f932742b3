/* From the run's states to batches, and to the hashes by which a cluster divides them. */

enum { CACHE_BITS = 13, LONGEST_NUMBER = 10, HASHED_AT_ONCE = 4096 };

/* Something that has been written, or hashed. One that is forgotten is just done again. */
typedef struct {
    u32 slot, code, number;
} Known;

typedef struct {
    Known facts[1 << CACHE_BITS], nodes[1 << CACHE_BITS];
    u32 fact_count, node_count;
} Written;

/* A slot's code in the state before, and the number or the hash of that fact. */
typedef struct {
    u32 code, number;
} Held;

INLINE Known *known_at(Known *table, u32 slot, u32 code) {
    return &table[((u64)slot << 32 | code) * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS)];
}

static Written *begin_writing(W *w) { return memset(fit(w, &SCRATCH->cache, sizeof(Written)), 0, sizeof(Written)); }

/* They are all zeros, and must be left so. */
static Held *held_slots(W *w) { return fit(w, &SCRATCH->slots, LOAD(RUN->slots.slot_count) * sizeof(Held)); }

static void clear_slots(W *w, Held *held, const u32 *state) {
    EACH_BIT(bit, state, held[bit_at(RUN, bit)->slot].code = 0);
}

INLINE void put(W *w, Scratch *scratch, u64 number) {
    u8 *out = fit(w, &scratch->out, scratch->out_size + LONGEST_NUMBER);
    scratch->out_size = (u64)(put_number(out + scratch->out_size, number) - out);
}

static void put_value(W *w, Written *written, V v) {
    Scratch *scratch = SCRATCH;
    Known *known = known_at(written->nodes, 0, v);
    if (!v || TAG(v) == BOOLEAN) return put(w, scratch, v ?: NO_VALUE << 3 | BOOLEAN);
    if (TAG(v) == SMALL) return put(w, scratch, zigzag(INT_OF(v)) << 3 | SMALL);
    if (known->code == v) return put(w, scratch, (u64)(FIRST_NODE + known->number) << 3 | BOOLEAN);
    const Node *node = NODE(v);
    put(w, scratch, (u64)node->size << 3 | TAG(v));
    if (TAG(v) == FUNCTION) put_value(w, written, node->shape);
    if (TAG(v) == SYMBOLIC) put(w, scratch, node->shape >> 3);
    for (u32 i = 0; i < node->size; i++) has_raw_items(TAG(v)) ? put(w, scratch, node->item[i]) : put_value(w, written, node->item[i]);
    *known = (Known){0, v, written->node_count++};
}

static void put_places(W *w, Written *written) {
    const Slots *slots = &RUN->slots;
    put(w, SCRATCH, MOST_MEMBERS);
    put(w, SCRATCH, slots->place_count);
    for (const Place *it = slots->places; it < slots->places + slots->place_count; it++) {
        put(w, SCRATCH, it->type->division);
        if (it->type->division == FIXED) put(w, SCRATCH, it->type->size), put(w, SCRATCH, it->first_part);
        put_value(w, written, it->type->division == FIXED ? it->type->shape : value_of_code(it->type, 0));
    }
}

static u32 put_fact(W *w, Scratch *scratch, Written *written, u32 slot, u32 code) {
    Known *known = known_at(written->facts, slot, code);
    if (known->slot == slot && known->code == code) return put(w, scratch, FIRST_FACT + known->number), known->number;
    put(w, scratch, NEW_FACT);
    put(w, scratch, slot_at(RUN, slot)->place);
    put_value(w, written, slot_at(RUN, slot)->key);
    put_value(w, written, value_in_slot(RUN, slot, code));
    return (*known = (Known){slot, code, written->fact_count++}).number;
}

typedef struct {
    Batch *batches;
    bool with_keys;
} Exporting;

INLINE u64 number_in(const Batch *batch, u64 index) { return batch->indices ? batch->indices[index] : batch->first + index; }

/* Until all are written, `bytes` is the worker and the offset in its output, which may move. */
static void export_batch(W *w, u64 index) {
    Run *run = RUN;
    Scratch *scratch = SCRATCH;
    const Exporting *it = ARCHIVE->argument;
    Batch *batch = &it->batches[index];
    u64 start = scratch->out_size, parent = 0;
    put(w, scratch, batch->count);
    put(w, scratch, it->with_keys);
    for (u64 i = 0; it->with_keys && i < batch->count; i++) {
        u64 key = riata_key(run, number_in(batch, i)), own = run->level.base + (key >> 32);
        put(w, scratch, own - parent);
        put(w, scratch, (u32)key);
        parent = own;
    }
    Written *written = begin_writing(w);
    put_places(w, written);
    Held *held = held_slots(w);
    const u32 *before = NO_BITS;
    for (u64 i = 0; i < batch->count; i++) {
        V *top = w->top;
        const u32 *state = state_in(run, id_at(run, number_in(batch, i)));
        Changes changes = changes_between(w, before, state, false);
        for (const SlotChange *change = changes.first; change < changes.first + changes.count; change++) {
            Held *slot = &held[change->slot];
            if (slot->code) put(w, scratch, FIRST_FACT + slot->number);
            if (slot->code ^= change->flipped) slot->number = put_fact(w, scratch, written, change->slot, slot->code);
        }
        put(w, scratch, END_OF_STATE);
        before = state;
        w->top = top;
    }
    clear_slots(w, held, before);
    batch->bytes = (const u8 *)(Cell)(start * run->worker_count + (u64)(WORKER - run->workers));
    batch->size = scratch->out_size - start;
}

typedef struct {
    Exporting exporting;
    u64 count;
} ExportCall;

static void export_all(W *w, void *argument) {
    ExportCall *call = argument;
    Batch *batches = call->exporting.batches;
    u64 states = 0, workers = RUN->worker_count;
    for (u32 i = 0; i < workers; i++) ARCHIVE->scratch[i].out_size = 0;
    for (u64 i = 0; i < call->count; i++) states += batches[i].count;
    run_jobs(w, export_batch, &call->exporting, call->count, states);
    for (Batch *it = batches; it < batches + call->count; it++)
        it->bytes = (const u8 *)ARCHIVE->scratch[(Cell)it->bytes % workers].out.base + (Cell)it->bytes / workers;
}

/* Give each batch the bytes of the run's states that it names. They last until the next call. */
EXPORT bool riata_export(Run *run, Batch *batches, u64 count, bool with_keys) {
    return guarded(run, export_all, &(ExportCall){{batches, with_keys}, count});
}

/* Hashes that are the same in every run, and for all the states that a view or a symmetry merges */

static u32 hash_of_content(W *w, Written *written, V v);

INLINE u64 hash_of_member(W *w, Written *written, V key, V value) {
    return mix(hash_of_content(w, written, key), value ? hash_of_content(w, written, value) : 0);
}

static u32 hash_of_content(W *w, Written *written, V v) {
    if (TAG(v) == SMALL || TAG(v) == BOOLEAN) return v;
    Known *known = known_at(written->nodes, 0, v);
    if (known->code == v) return known->number;
    const Node *node = NODE(v);
    u64 hash = has_raw_items(TAG(v)) ? hash_words(TAG(v), node->size, node->item) : TAG(v);
    for (u32 i = 0; i < RUN->movable_count; i++)
        if (RUN->movable[i] == v) hash = RUN->orbit_start[i];
    for (u32 i = 0; !has_raw_items(TAG(v)) && i < node->size; i++)
        hash += TAG(v) == FUNCTION ? hash_of_member(w, written, key_at(w, node, i), node->item[i]) : hash_of_member(w, written, node->item[i], 0);
    return (*known = (Known){0, v, (u32)mix(hash, 1)}).number;
}

/* One run may keep whole a collection that another divides, so it counts as the sum of its members.
 * Places that a symmetry exchanges have one type. */
static u32 hash_of_fact(W *w, Written *written, u32 slot, u32 code) {
    Known *known = known_at(written->facts, slot, code);
    if (known->slot == slot && known->code == code) return known->number;
    u64 type = (u64)(RUN->slots.places[slot_at(RUN, slot)->place].type - RUN->slots.types), sum = 0;
    V key = slot_at(RUN, slot)->key, v = value_in_slot(RUN, slot, code);
    if (key) sum = mix(type, hash_of_member(w, written, key, v));
    else if (TAG(v) != SET && TAG(v) != FUNCTION) sum = mix(type, hash_of_member(w, written, v, v));
    else for (u32 i = 0; i < NODE(v)->size; i++) {
        V item = NODE(v)->item[i];
        sum += mix(type, TAG(v) == SET ? hash_of_member(w, written, item, 0) : hash_of_member(w, written, key_at(w, NODE(v), i), item));
    }
    return (*known = (Known){slot, code, (u32)sum}).number;
}

static void hash_for_owners(W *w, u64 index) {
    Run *run = RUN;
    Written *written = begin_writing(w);
    Held *held = held_slots(w);
    const u32 *before = NO_BITS;
    u32 *hashes = ARCHIVE->argument, sum = 0;
    u64 first = ARCHIVE->first_new;
    for (u64 i = index * HASHED_AT_ONCE, end = least_of(i + HASHED_AT_ONCE, run->distinct - first); i < end; i++) {
        V *top = w->top;
        u32 id = id_at(run, first + i);
        Changes changes = changes_between(w, before, state_in(run, id), merges_states(run));
        for (const SlotChange *change = changes.first; change < changes.first + changes.count; change++) {
            Held *slot = &held[change->slot];
            if (slot->code) sum -= slot->number;
            if (slot->code ^= change->flipped) sum += slot->number = hash_of_fact(w, written, change->slot, slot->code);
        }
        V view = merges_states(run) ? view_in(run, id) : 0;
        hashes[i] = (u32)(mix(sum, view ? hash_of_content(w, written, view) : 0) >> 32);
        before = state_in(run, id);
        w->top = top;
    }
    clear_slots(w, held, before);
}

static void hash_all_for_owners(W *w, void *hashes) {
    u64 count = RUN->distinct - ARCHIVE->first_new;
    run_jobs(w, hash_for_owners, hashes, pieces_of(count, HASHED_AT_ONCE), count);
}

/* One for each of the slice's new states. */
EXPORT bool riata_portable_hashes(Run *run, u32 *hashes) { return guarded(run, hash_all_for_owners, hashes); }
