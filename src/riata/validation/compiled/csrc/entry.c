/* What the host calls. */

enum { STACK_KEPT_FREE = 32 << 20 };

/* Forget the last search, but not the values that the code needs. */
static void clear_search(Validation *v) {
    EACH_TRACKER(tracker) for (u64 number = tracker->first; tracker->ring && number <= tracker->last; number++)
        clear_layer(v, layer_at(v, tracker, number));
    for (Log *log = v->logs; log && log < v->logs + v->settings.logs; log++) {
        v->run->memory_used -= log->room * sizeof(V);
        free(log->events);
    }
}

EXPORT void riata_validation_close(Validation *v) {
    clear_search(v);
    EACH_TRACKER(tracker) free(tracker->ring);
    release(&v->reached);
    release(&v->old_heap);
    release(&v->mark.entries);
    free(v->logs);
    free(v->source);
    free(v);
}

static void mark(W *w, void *argument) { mark_heap(w, argument); }

/* The run has one worker, and has been laid out. Its values so far are kept. NULL if there is no room. */
EXPORT Validation *riata_validation_open(Run *run, const Settings *settings, Status *status, Ask *host) {
    Validation *v = calloc(1, sizeof *v + run->layout.slots * sizeof(V));
    if (!v) return NULL;
    v->run = run;
    v->ask = host;
    v->settings = *settings;
    v->status = status;
    v->variables = (u32)run->layout.variables;
    v->width = v->variables + (u32)settings->logs;
    v->entry_bytes = sizeof(Entry) + v->width * sizeof(V);
    v->recycle_at = run->heap_used + settings->heap_bytes;
    run->workers->state = v->state;
    bool opened = (v->source = calloc(3, v->entry_bytes)) && (v->logs = calloc(settings->logs, sizeof(Log)))
               && reserve(&v->reached, run->memory_limit, false) && reserve(&v->old_heap, run->heap.reserved, false)
               && reserve(&v->mark.entries, run->memory_limit, false) && attempt(&run->workers->hot, mark, &v->mark);
    EACH_TRACKER(tracker) opened = opened && (tracker->ring = calloc(settings->max_window + 2, sizeof(Layer)));
    if (!opened) return riata_validation_close(v), NULL;
    v->candidate = (Entry *)((char *)v->source + v->entry_bytes);
    v->refused = (Entry *)((char *)v->candidate + v->entry_bytes);
    return v;
}

/* A tuple of the last line of each log, and for each tracker one of whether it overflowed and its states. */
static void start(W *w, void *argument) {
    Validation *v = OF_WORKER(w);
    const Node *given = NODE(*(V *)argument), *lines = NODE(given->item[0]);
    clear_search(v);
    *v->source = (Entry){.log = (u32)HIDDEN_STEP, .level = 1};
    for (u32 i = 0; i < lines->size; i++) {
        u32 line = v->source->words[v->variables + i] = (u32)INT_OF(lines->item[i]);
        v->logs[i] = (Log){.first = line + 1, .clock = lines->size == 1 ? SETTING(open) : 0};
    }
    EACH_TRACKER(tracker) *tracker = (Tracker){tracker->ring, .pinned = NOT_PINNED, .is_safe = tracker != v->trackers};
    EACH_TRACKER(tracker) {
        const Node *states = NODE(given->item[1 + tracker->is_safe]);
        *tracker->ring = (Layer){.is_complete = true, .overflowed = states->item[0] == TRUE};
        for (u32 i = 1; i < states->size; i++) {
            memcpy(v->source->words, NODE(states->item[i])->item, v->variables * sizeof(V));
            add_entry(w, v, &tracker->ring->nodes, v->source);
            tracker->stored++;
        }
    }
}

EXPORT u32 riata_validate(Validation *v, V given, bool is_hasty) {
    W *w = &v->run->workers->hot;
    u32 ending = EXPLAINED;
    WORKER->stack_limit = (char *)__builtin_frame_address(0) - RUN->stack_bytes + STACK_KEPT_FREE;
    v->settings.is_hasty = is_hasty;
    v->status->sources = 0;
    start_work(w);
    if (!attempt(w, start, &given) || !attempt(w, search, &ending)) ending = HALTED;
    if (ending == HALTED && v->tracker && !layer_at(v, v->trackers, v->trackers->last)->nodes.count)
        sum_up(w, v);
    stop_work(w);
    return ending;
}

/* Copy the way to a state into `out`, from its end, and give its length. It has at most `most` entries. */
EXPORT u32 riata_validation_path(Validation *v, enum Shown which, u32 index, u32 most, char *out) {
    W *w = &v->run->workers->hot;
    const Tracker *tracker = which == AT_HAND ? v->tracker : &v->trackers[which == REFUSED];
    u64 number = which == AT_HAND ? v->layer : which == REFUSED ? v->refused_layer : tracker->last;
    bool is_source = which == AT_HAND ? v->at_hand_is_source : which == REFUSED ? v->refused_is_source : has_hidden(w, v) && which == SOURCE;
    if (which == SOURCE && !is_source) number--;
    const Layer *layer = layer_at(v, tracker, number);
    const Entry *entry = which == AT_HAND ? v->at_hand
                       : which == REFUSED ? v->refused
                                          : entry_at(v, is_source ? &layer->sources : &layer->nodes, index);
    for (u32 length = 0;;) {
        bool is_known = number > tracker->first;
        if (is_source && !entry->hidden && is_known) { /* It is a copy of a node. */
            entry = entry_at(v, &layer_at(v, tracker, --number)->nodes, entry->parent);
            is_source = false;
            continue;
        }
        memcpy(out + (u64)length++ * v->entry_bytes, entry, v->entry_bytes);
        if (!is_known || length == most) return length;
        is_source = has_hidden(w, v);
        entry = entry_at(v, is_source ? &layer_at(v, tracker, number)->sources : &layer_at(v, tracker, --number)->nodes, entry->parent);
    }
}

/* The event of the layer that is being grown. */
EXPORT u64 riata_validation_event(Validation *v) { return (u64)layer_at_hand(v)->log << 32 | layer_at_hand(v)->line; }
