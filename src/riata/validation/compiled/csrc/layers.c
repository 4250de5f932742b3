/* Keep the layers of states, and recycle the values that none of them has any more. */

enum { SEARCHED_IN_TURN = 8, MISSING = -1, MOVED = -1 };

INLINE Layer *layer_at(Validation *v, const Tracker *tracker, u64 number) {
    return &tracker->ring[number % (v->settings.max_window + 2)];
}

INLINE Entry *entry_at(Validation *v, const Entries *set, u32 i) { return (Entry *)(set->entries + (u64)i * v->entry_bytes); }
INLINE u32 *slots_of(Validation *v, const Entries *set) { return (u32 *)entry_at(v, set, set->room); }
INLINE u64 bytes_for(Validation *v, u64 room) { return room * (v->entry_bytes + 2 * sizeof(u32)); }

/* The slot that has these words, or the empty one that would. */
static u32 *slot_for(Validation *v, const Entries *set, const V *words) {
    u32 *slots = slots_of(v, set), mask = 2 * set->room - 1, at = hash_words(0, v->width, words) & mask;
    while (slots[at] && !same_words(entry_at(v, set, slots[at] - 1)->words, words, v->width)) at = (at + 1) & mask;
    return &slots[at];
}

static u32 find_entry(Validation *v, const Entries *set, const V *words) {
    if (set->room > SEARCHED_IN_TURN) return *slot_for(v, set, words) - 1;
    for (u32 i = 0; i < set->count; i++)
        if (same_words(entry_at(v, set, i)->words, words, v->width)) return i;
    return (u32)MISSING;
}

static void index_entries(Validation *v, Entries *set) {
    if (set->room <= SEARCHED_IN_TURN) return;
    memset(slots_of(v, set), 0, 2ull * set->room * sizeof(u32));
    for (u32 i = 0; i < set->count; i++) *slot_for(v, set, entry_at(v, set, i)->words) = i + 1;
}

static void add_entry(W *w, Validation *v, Entries *set, const Entry *entry) {
    if (set->count == set->room) {
        u32 room = 2 * set->room ?: 2;
        if (room >> 31) halt(w, OUT_OF_NUMBERS);
        set->entries = resized(w, set->entries, bytes_for(v, set->room), bytes_for(v, room));
        set->room = room;
        index_entries(v, set);
    }
    if (set->room > SEARCHED_IN_TURN) *slot_for(v, set, entry->words) = set->count + 1;
    memcpy(entry_at(v, set, set->count++), entry, v->entry_bytes);
}

#define EACH_SET(set, layer) for (Entries *set = &(layer)->nodes; set <= &(layer)->beyond; set++)
#define EACH_TRACKER(tracker) for (Tracker *tracker = v->trackers; tracker < v->trackers + v->settings.trackers; tracker++)

static void clear_layer(Validation *v, Layer *layer) {
    EACH_SET(set, layer) {
        v->run->memory_used -= bytes_for(v, set->room);
        free(set->entries);
    }
    v->run->memory_used -= layer->waiting_room * sizeof *layer->waiting;
    free(layer->waiting);
    *layer = (Layer){0};
}

static u32 earliest_line(Validation *v, u32 log) {
    u32 earliest = ~0u;
    EACH_TRACKER(tracker) {
        const Entries *oldest = &layer_at(v, tracker, tracker->first)->nodes;
        for (u32 i = 0; i < oldest->count; i++) {
            u32 line = entry_at(v, oldest, i)->words[v->variables + log];
            if (line < earliest) earliest = line;
        }
    }
    return earliest;
}

/* A value of the old heap, made again in the new. Its old node then says where it went. */
static V moved(W *w, Validation *v, V old) {
    u64 offset = (u64)(old & ~7u) * 2;
    if (TAG(old) == SMALL || TAG(old) == BOOLEAN || offset < v->mark.next) return old;
    Node *node = (Node *)(v->old_heap.base + (offset - v->mark.next));
    if (node->size == (u32)MOVED) return node->shape;
    if (TAG(old) == FUNCTION) node->shape = moved(w, v, node->shape);
    if (TAG(old) == FUNCTION || TAG(old) == SET || TAG(old) == SYMBOLIC)
        for (u32 i = 0; i < node->size; i++) node->item[i] = moved(w, v, node->item[i]);
    V value = intern(w, TAG(old), node->shape, node->size, node->item);
    node->size = (u32)MOVED;
    return node->shape = value;
}

static void move_all(W *w, Validation *v, V *values, u64 count) {
    for (u64 i = 0; i < count; i++) values[i] = moved(w, v, values[i]);
}

/* No word may be held across this call, but those in the layers and the logs. */
static void recycle_values(W *w, Validation *v) {
    u64 bytes = RUN->heap_used - v->mark.next, states = 0;
    need(w, &v->old_heap, bytes);
    memcpy(v->old_heap.base, w->heap + v->mark.next, bytes);
    rewind_heap(RUN, &v->mark);
    WORKER->value_credit = ~0u; /* The table had room for them, and the run must not halt halfway. */
    memset(v->remembered, 0, sizeof v->remembered);
    move_all(w, v, RUN->constants, RUN->layout.constants);
    move_all(w, v, w->constants, RUN->layout.constants);
    move_all(w, v, v->refused->words, v->variables);
    for (Log *log = v->logs; log < v->logs + v->settings.logs; log++) {
        move_all(w, v, log->events, log->count);
        move_all(w, v, &log->clock, 1);
    }
    EACH_TRACKER(tracker) for (u64 number = tracker->first; number <= tracker->last; number++) {
        EACH_SET(set, layer_at(v, tracker, number)) {
            for (u32 i = 0; i < set->count; i++) move_all(w, v, entry_at(v, set, i)->words, v->variables);
            index_entries(v, set);
            states += set->count;
        }
    }
    RUN->values.promised += ~WORKER->value_credit;
    WORKER->value_credit = 0;
    v->recycle_at = 3 * RUN->heap_used + states * v->entry_bytes + v->settings.heap_bytes;
    ask(w, v, RECYCLED, 0, 0, 0);
}
