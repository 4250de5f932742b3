/* From batches to the run's states.
 *
 * If the writer divided the variables as this run does, each fact stands for a few of the run's
 * bits. Otherwise each state is put together as values, and packed again.
 */
#include <errno.h>

typedef struct {
    u32 division, size, first_part;
    V value;        /* The domain if it is FIXED, and otherwise what it holds without a fact. */
    u32 first_fact; /* Of those that hold, plus one. */
} ForeignPlace;

typedef struct {
    u32 place;
    V key, value;
    u32 next, holds;
    u32 first_bit, end_bit; /* In the worker's masks. */
} Fact;

typedef struct {
    const u8 *at, *end, *keys;
    u64 count;
    ForeignPlace *places;
    u32 place_count, most_members, fact_count, node_count, bit_count;
    bool is_alike;
    u32 *state;
} Reader;

static NORETURN void refuse(W *w) {
    check_file(w, EILSEQ);
    __builtin_unreachable();
}

/* The host has made sure that a batch ends in a byte that ends a number. */
INLINE u64 get_below(W *w, Reader *reader, u64 limit) {
    if (!LIKELY(reader->at < reader->end)) refuse(w);
    u64 number = get_number(&reader->at);
    if (!LIKELY(number < limit)) refuse(w);
    return number;
}

static V get_value(W *w, Reader *reader) {
    u64 head = get_below(w, reader, 1ull << 35);
    u32 tag = head & 7, size = (u32)(head >> 3);
    if (tag == SMALL) return SMALL_OF(unzigzag(size));
    if (tag == BOOLEAN && size <= NO_VALUE) return size == NO_VALUE ? 0 : BOOL(size);
    if (tag == BOOLEAN) return size - FIRST_NODE < reader->node_count ? ((V *)SCRATCH->nodes.base)[size - FIRST_NODE] : (refuse(w), 0);
    V shape = tag == FUNCTION ? get_value(w, reader) : tag == SYMBOLIC ? shape_of((enum Shape)get_below(w, reader, DIFFERENCE + 1)) : tag;
    if (tag == FUNCTION && shape && (TAG(shape) != SET || NODE(shape)->size != size)) refuse(w);
    V *items = w->top;
    for (u32 i = 0; i < size; i++) rt_push(w, has_raw_items(tag) ? (V)get_below(w, reader, 1ull << 32) : get_value(w, reader) ?: (refuse(w), 0));
    V v = intern(w, tag, shape, size, items);
    w->top = items;
    if (tag == SET) is_mixed(w, NODE(v));
    ((V *)fit(w, &SCRATCH->nodes, (reader->node_count + 1ull) * sizeof(V)))[reader->node_count] = v;
    reader->node_count++;
    return v;
}

/* What the writer has decided about a collection is taken over, if this run has yet to decide. */
static bool is_place_alike(W *w, const ForeignPlace *it, const Place *own) {
    Type *type = own->type;
    if (it->division == FIXED || LOAD(type->division) == FIXED)
        return it->division == LOAD(type->division) && it->size == type->size && it->value == type->shape && it->first_part == own->first_part;
    if (it->value != value_of_code(type, 0)) return false;
    if (it->division && !LOAD(type->division)) revise(w, &type->division, it->division);
    return it->division <= ATOM || it->division == LOAD(type->division);
}

static void begin_reading(W *w, Reader *reader, const Batch *batch) {
    const Slots *slots = &RUN->slots;
    *reader = (Reader){.at = batch->bytes, .end = batch->bytes + batch->size};
    if (!batch->size || reader->end[-1] != END_OF_STATE) refuse(w);
    reader->count = get_below(w, reader, batch->size);
    if (get_below(w, reader, 2)) reader->keys = reader->at;
    for (u64 i = 0; reader->keys && i < 2 * reader->count; i++) get_below(w, reader, ~0ull);
    reader->most_members = (u32)get_below(w, reader, 1ull << 32);
    u32 count = reader->place_count = (u32)get_below(w, reader, batch->size);
    if (count < RUN->layout.variables) refuse(w);
    reader->places = fit(w, &SCRATCH->cache, count * sizeof(ForeignPlace));
    reader->is_alike = slots->places && count == slots->place_count && reader->most_members <= MOST_MEMBERS;
    for (u32 i = 0; i < count; i++) {
        ForeignPlace *it = &reader->places[i];
        *it = (ForeignPlace){.division = (u32)get_below(w, reader, ENTRIES + 1)};
        if (it->division == FIXED) {
            it->size = (u32)get_below(w, reader, count);
            if ((it->first_part = (u32)get_below(w, reader, count - it->size + 1)) <= i) refuse(w);
        }
        it->value = get_value(w, reader);
        reader->is_alike = reader->is_alike && is_place_alike(w, it, &slots->places[i]);
    }
    reader->state = fit(w, &SCRATCH->words, sizeof NO_BITS);
    reader->state[0] = NO_BITS[0];
}

static void find_bits(W *w, Reader *reader, Fact *fact) {
    Type *type = RUN->slots.places[fact->place].type;
    Bits bits;
    begin_bits(w, &bits);
    if (!fact->key) flip_change(w, &bits, fact->place, 0, fact->value);
    else flip_code(w, &bits, slot_of(w, fact->place, fact->key), fact->value ? code_of(w, type, fact->value) : 1);
    const u32 *mask = end_bits(w, &bits);
    u32 *masks = fit(w, &SCRATCH->masks, (reader->bit_count + 32ull * packed_words(mask)) * sizeof(u32));
    fact->first_bit = reader->bit_count;
    EACH_BIT(bit, mask, masks[reader->bit_count++] = bit);
    fact->end_bit = reader->bit_count;
}

static Fact *get_fact(W *w, Reader *reader) {
    u32 place = (u32)get_below(w, reader, reader->place_count), division = reader->places[place].division;
    V key = get_value(w, reader), value = get_value(w, reader);
    if (key ? division != (value ? ENTRIES : ELEMENTS) : !value) refuse(w);
    Fact *fact = (Fact *)fit(w, &SCRATCH->facts, (reader->fact_count + 1ull) * sizeof(Fact)) + reader->fact_count;
    reader->fact_count++;
    *fact = (Fact){.place = place, .key = key, .value = value};
    if (reader->is_alike) find_bits(w, reader, fact);
    return fact;
}

static void toggle(Fact *facts, ForeignPlace *place, Fact *fact) {
    u32 *link = &place->first_fact, own = (u32)(fact - facts) + 1;
    if ((fact->holds ^= 1)) fact->next = *link, *link = own;
    else {
        while (*link != own) link = &facts[*link - 1].next;
        *link = fact->next;
    }
}

static void read_record(W *w, Reader *reader) {
    Scratch *scratch = SCRATCH;
    Bits bits;
    begin_bits(w, &bits);
    for (u64 number; (number = get_below(w, reader, FIRST_FACT + reader->fact_count)) != END_OF_STATE;) {
        Fact *fact = number == NEW_FACT ? get_fact(w, reader) : (Fact *)scratch->facts.base + (number - FIRST_FACT);
        if (!reader->is_alike) toggle((Fact *)scratch->facts.base, &reader->places[fact->place], fact);
        for (u32 i = fact->first_bit; i < fact->end_bit; i++) flip_bit(w, &bits, ((u32 *)scratch->masks.base)[i]);
    }
    const u32 *delta = end_bits(w, &bits);
    u32 *next = room(w, packed_words(reader->state) + packed_words(delta)), words = combine(next, reader->state, delta);
    copy_words(reader->state = fit(w, &scratch->words, words * sizeof(u32)), next, words);
}

static V foreign_value(W *w, const Reader *reader, u32 number) {
    const ForeignPlace *place = &reader->places[number];
    const Fact *facts = (const Fact *)SCRATCH->facts.base;
    V *items = w->top, v;
    u32 count = 0;
    for (u32 i = place->first_fact; i; i = facts[i - 1].next, count++) {
        if (!facts[i - 1].key) return w->top = items, facts[i - 1].value;
        rt_push(w, facts[i - 1].key);
    }
    if (place->division <= ATOM) return place->value ?: (refuse(w), 0);
    if (place->division == FIXED) {
        for (u32 i = 0; i < place->size; i++) rt_push(w, foreign_value(w, reader, place->first_part + i));
        v = intern(w, FUNCTION, place->value, place->size, items);
        return w->top = items, v;
    }
    V keys = count ? sort_into_set(w, items) : EMPTY_SET;
    if (place->division == ELEMENTS) return keys;
    items = room(w, count);
    w->top += count;
    for (u32 i = place->first_fact; i; i = facts[i - 1].next) items[position(w, keys, facts[i - 1].key)] = facts[i - 1].value;
    v = make_function(w, keys, count, items);
    return w->top = items, v;
}

/* Of the last record. It lasts until the next is read. */
static const u32 *state_read(W *w, Reader *reader) {
    if (reader->is_alike) return reader->state;
    V *values = w->top;
    for (u32 i = 0; i < RUN->layout.variables; i++) rt_push(w, foreign_value(w, reader, i));
    if (!RUN->slots.places) divide_variables(w, values), focus_on(w, NO_BITS);
    const u32 *state = pack_change(w, NULL, values, &(u64){0}, &(u32){0});
    w->top = values;
    return memcpy(reader->state = fit(w, &SCRATCH->words, packed_words(state) * sizeof(u32)), state, packed_words(state) * sizeof(u32));
}

typedef struct {
    const Batch *batches;
    u64 count;
    enum Use use;
} Importing;

static void import_batch(W *w, u64 index) {
    Run *run = RUN;
    const Importing *it = ARCHIVE->argument;
    const Batch *batch = &it->batches[index];
    u64 place = 0, parent = 0, next = 0;
    for (u64 i = 0; i < index; i++) place += it->batches[i].count;
    Reader reader;
    begin_reading(w, &reader, batch);
    if (it->use == TO_RESTORE && !reader.keys) refuse(w);
    for (u64 i = 0; i < batch->count; i++, place++) {
        u64 wanted = batch->indices ? batch->indices[i] : batch->first + i;
        if (wanted >= reader.count) refuse(w);
        for (; next <= wanted; next++) {
            read_record(w, &reader);
            if (reader.keys) parent += get_number(&reader.keys), get_number(&reader.keys);
        }
        const u32 *state = state_read(w, &reader);
        if (it->use == TO_EXPLORE) ((u32 *)run->order.base)[place] = keep_unlisted(w, state);
        else if (it->use == TO_LAY_OUT) continue;
        else if (store_state(w, state, (u32)(it->use == TO_STORE ? index + 1 : parent - run->level.base), (u32)place + 1))
            WORKER->tallies->distinct++;
        if (i % 64 == 0) poll(w);
    }
}

static void import_all(W *w, void *argument) {
    const Importing *it = argument;
    u64 states = 0;
    for (u64 i = 0; i < it->count; i++) states += it->batches[i].count;
    if (it->use == TO_EXPLORE) size_front(w, states);
    run_jobs(w, import_batch, argument, it->count, states);
    if (it->use < TO_RESTORE) return;
    ARCHIVE->is_imported = true;
    number_new_states(w);
}

EXPORT bool riata_import(Run *run, const Batch *batches, u64 count, enum Use use) {
    return guarded(run, import_all, &(Importing){batches, count, use});
}
