/* The search of tracking.py and invariants.py, step for step. Those say why it works. */

INLINE bool has_hidden(W *w, Validation *v) { return NODE(SETTING(hidden))->size; }
INLINE Layer *layer_at_hand(Validation *v) { return layer_at(v, v->tracker, v->layer); }
INLINE V *logged_variables(Validation *v) { return v->state + v->run->layout.slots - v->variables; }

/* The line of a log's next event, if that may come next after this progress. Otherwise 0. */
static u32 ready_line(W *w, Validation *v, const V *progress, u32 log) {
    u32 logs = (u32)v->settings.logs, line = line_after(w, v, log, progress[log]);
    for (u32 other = 0; other < logs && logs > 1; other++) {
        u32 its = line_after(w, v, other, progress[other]);
        if (line && its && other != log
            && precedes(w, v, NODE(event_at(v, other, its))->item[CLOCK], NODE(event_at(v, log, line))->item[CLOCK]))
            return 0;
    }
    return line;
}

typedef struct {
    const Entry *entry;
    V holds;
} Test;

static void test_invariants(W *w, void *argument) {
    Test *test = argument;
    test->holds = LOAD(RUN->formulas)[0](w, test->entry->words, WORKER->blank);
}

static bool refuses(W *w, Validation *v, const Entry *entry, bool is_source) {
    if (!v->tracker->is_safe) return false;
    Test test = {entry, 0};
    if (!attempt(w, test_invariants, &test)) {
        poll(w);
        v->at_hand = entry;
        v->at_hand_is_source = is_source;
        test.holds = ask(w, v, IS_SAFE, 0, 0, 0);
    }
    if (test.holds == TRUE) return false;
    memcpy(v->refused, entry, v->entry_bytes);
    v->refused_layer = v->layer;
    v->refused_is_source = is_source;
    return true;
}

/* Take a successor of the source. Returns whether there is no room for more. */
static bool propose(W *w, Validation *v, const V *state) {
    if (!v->event) {
        need(w, &v->reached, (v->reached_count + 1) * v->variables * sizeof(V));
        memcpy((V *)v->reached.base + v->reached_count++ * v->variables, state, v->variables * sizeof(V));
        return v->reached_count > v->settings.max_states;
    }
    if (!allows(w, v, v->event, state)) return false;
    Layer *layer = layer_at_hand(v);
    for (u32 i = 0; i < v->variables; i++) v->candidate->words[i] = state[i];
    if (find_entry(v, &layer->nodes, v->candidate->words) != (u32)MISSING || refuses(w, v, v->candidate, false)) return false;
    if (layer->nodes.count == v->settings.max_states) return layer->overflowed = layer->is_complete = true;
    add_entry(w, v, &layer->nodes, v->candidate);
    v->tracker->stored++;
    return false;
}

/* What generated code calls with each successor. */
int rt_propose(W *w) {
    Validation *v = OF_WORKER(w);
    for (u32 i = 0; i < v->variables; i++) check_comparable(w, WORKER->next[i] ?: FAIL);
    return propose(w, v, WORKER->next);
}

/* A tuple of routes begins with its `Way`, unless it is that of the hidden actions. */
static void run_formulas(W *w, void *argument) {
    Validation *v = argument;
    const Node *routes = NODE(v->event ? NODE(v->event)->item[ROUTES] : SETTING(hidden));
    for (u32 i = v->event != 0; i < routes->size; i++)
        if (LOAD(RUN->formulas)[INT_OF(routes->item[i])](w, v->state, WORKER->next)) return;
}

/* Propose the steps from the source. Where the code has no value for them, the evaluator is asked. */
static void generate_steps(W *w, Validation *v, u32 log, u32 line) {
    V *variables = logged_variables(v), *arguments = variables - v->settings.arity;
    for (V *slot = arguments; slot < variables + v->variables; slot++) *slot = SETTING(open);
    const Node *event = NODE(v->event ?: EMPTY_TUPLE);
    bool is_compiled = !v->event || !(INT_OF(NODE(event->item[ROUTES])->item[0]) & BY_EVALUATOR);
    for (u32 i = 0; v->event && i < NODE(event->item[ARGUMENTS])->size && i < v->settings.arity; i++)
        arguments[i] = NODE(event->item[ARGUMENTS])->item[i];
    for (u32 i = FIRST_PART; i < event->size; i += 2)
        if (NODE(event->item[i])->size == 1) variables[INT_OF(NODE(event->item[i])->item[0])] = event->item[i + 1];
    for (u32 i = 0; i < v->variables; i++) v->state[i] = v->source->words[i];
    v->reached_count = 0;
    if (is_compiled && attempt(w, run_formulas, v)) return;
    poll(w);
    memset(WORKER->next, 0, RUN->layout.slots * sizeof(V)); /* A failure leaves values there. */
    w->nested = 0;
    v->reached_count = 0;
    v->at_hand = v->source;
    v->at_hand_is_source = true;
    const Node *states = NODE(ask(w, v, STEPS_FROM, log, line, 0));
    for (u32 i = 0; i < states->size && !propose(w, v, NODE(states->item[i])->item); i++) {}
}

/* `index` is that of the source, as its successors know it. */
static void take_events(W *w, Validation *v, u32 index) {
    u32 logs = (u32)v->settings.logs;
    for (u32 offset = 0; offset < logs; offset++) {
        u32 log = logs == 1 ? 0 : (u32)((v->layer + offset) % logs);
        u32 line = ready_line(w, v, v->source->words + v->variables, log);
        if (!line) continue;
        v->event = event_at(v, log, line);
        memcpy(v->candidate, v->source, v->entry_bytes);
        v->candidate->parent = index;
        v->candidate->log = log;
        v->candidate->words[v->variables + log] = line;
        if (INT_OF(NODE(NODE(v->event)->item[ROUTES])->item[0]) & STUTTERS) propose(w, v, v->source->words);
        v->candidate->level++;
        generate_steps(w, v, log, line);
    }
}

/* The source is in `v->source`. */
static void try_source(W *w, Validation *v) {
    Layer *layer = layer_at_hand(v);
    const Entry *source = v->source;
    if (!has_hidden(w, v)) return take_events(w, v, source->parent);
    if (source->hidden && refuses(w, v, source, true)) return;
    u32 known = find_entry(v, &layer->sources, source->words);
    u32 index = known == (u32)MISSING ? layer->sources.count : known;
    if (known == (u32)MISSING) add_entry(w, v, &layer->sources, source);
    else if (entry_at(v, &layer->sources, known)->hidden <= source->hidden) return;
    else memcpy(entry_at(v, &layer->sources, known), source, v->entry_bytes);
    if (layer->waiting_count == layer->waiting_room) {
        u64 size = sizeof *layer->waiting, room = 2 * layer->waiting_room + 2;
        layer->waiting = resized(w, layer->waiting, layer->waiting_room * size, room * size);
        layer->waiting_room = (u32)room;
    }
    layer->waiting[layer->waiting_count].source = index;
    layer->waiting[layer->waiting_count++].hidden = source->hidden;
    if (known != (u32)MISSING) return;
    v->tracker->stored++;
    take_events(w, v, index);
}

static void try_node(W *w, Validation *v, u32 index) {
    memcpy(v->source, entry_at(v, &layer_at(v, v->tracker, v->layer - 1)->nodes, index), v->entry_bytes);
    v->source->parent = index;
    v->source->hidden = 0;
    try_source(w, v);
}

static void take_hidden_steps(W *w, Validation *v, u32 index, u32 hidden) {
    Layer *layer = layer_at_hand(v);
    Entry *source = memcpy(v->source, entry_at(v, &layer->sources, index), v->entry_bytes);
    v->event = 0;
    generate_steps(w, v, (u32)HIDDEN_STEP, 0);
    source->parent = index;
    source->log = (u32)HIDDEN_STEP;
    source->hidden = hidden + 1;
    source->level++;
    u64 count = v->reached_count;
    for (u64 i = 0; i < count; i++) {
        memcpy(source->words, (V *)v->reached.base + i * v->variables, v->variables * sizeof(V));
        if (hidden == v->settings.max_hidden) {
            if (find_entry(v, &layer->beyond, source->words) == (u32)MISSING) add_entry(w, v, &layer->beyond, source);
        } else if (layer->sources.count < v->settings.max_states) {
            try_source(w, v);
        } else {
            layer->overflowed = true;
        }
    }
    layer->overflowed |= count > v->settings.max_states;
}

static bool grow_layer(W *w, Validation *v, u64 goal) {
    Tracker *tracker = v->tracker;
    bool is_early = goal - tracker->first <= v->settings.window;
    v->layer = goal;
    for (Layer *wanted = layer_at_hand(v); !wanted->is_complete && (is_early || tracker->stored <= v->settings.max_stored);) {
        poll(w);
        if (RUN->heap_used > v->recycle_at) recycle_values(w, v);
        Layer *layer = layer_at_hand(v), *before = layer_at(v, tracker, v->layer - 1);
        u32 known = layer->nodes.count;
        if (layer->is_complete) {
        } else if (layer->taken < before->nodes.count) {
            try_node(w, v, layer->taken++);
        } else if (layer->waited < layer->waiting_count) {
            layer->waited++;
            take_hidden_steps(w, v, layer->waiting[layer->waited - 1].source, layer->waiting[layer->waited - 1].hidden);
        } else if (before->is_complete) {
            layer->is_complete = true;
        } else {
            v->layer--;
            continue;
        }
        if (layer->nodes.count > known && layer == wanted) return true;
        if ((layer->nodes.count > known || layer->is_complete) && layer != wanted) v->layer++;
    }
    return false;
}

static Cut cut_of(Validation *v, const Layer *layer) {
    Cut cut = {layer->overflowed ? MAX_STATES : NO_BOUND, layer->log, layer->line};
    for (u32 i = 0; i < layer->beyond.count && !cut.bound; i++)
        if (find_entry(v, &layer->sources, entry_at(v, &layer->beyond, i)->words) == (u32)MISSING) cut.bound = MAX_HIDDEN;
    return cut;
}

static void forget_oldest(Validation *v) {
    Tracker *tracker = v->tracker;
    Layer *oldest = layer_at(v, tracker, tracker->first);
    Cut cut = cut_of(v, oldest);
    tracker->stored -= oldest->nodes.count + oldest->sources.count;
    if (tracker->pinned == (i64)tracker->first) tracker->pinned = NOT_PINNED;
    else if (tracker->pinned == NOT_PINNED && cut.bound) tracker->forgotten = cut;
    clear_layer(v, oldest);
    tracker->first++;
}

static void forget_now(W *w, Validation *v) {
    Tracker *tracker = v->tracker;
    Layer *second = layer_at(v, tracker, tracker->first + 1);
    if (v->settings.is_hasty && !second->is_complete) second->is_complete = tracker->has_skipped = true;
    while (grow_layer(w, v, tracker->first + 1)) {}
    forget_oldest(v);
}

static bool finish_oldest(W *w, Validation *v) {
    u64 second = v->tracker->first + 1;
    for (u64 effort = 0; effort < v->settings.effort && grow_layer(w, v, second); effort++) {}
    return layer_at(v, v->tracker, second)->is_complete;
}

static bool gives_every_variable(W *w, Validation *v, V event) {
    u32 count = 0;
    for (u32 i = FIRST_PART; i < NODE(event)->size; i += 2) count += NODE(NODE(event)->item[i])->size == 1;
    return count == v->variables;
}

static void pin(W *w, Validation *v) {
    Tracker *tracker = v->tracker;
    v->layer = tracker->last;
    for (u32 i = layer_at_hand(v)->taken; i < layer_at(v, tracker, v->layer - 1)->nodes.count; i++) try_node(w, v, i);
    for (i64 number = (i64)tracker->last; number >= (i64)tracker->first && number != tracker->pinned; number--)
        layer_at(v, tracker, (u64)number)->is_complete = true;
    tracker->pinned = (i64)tracker->last;
    tracker->forgotten.bound = tracker->has_skipped = 0;
}

/* Add a layer for an event that may come next, if there is one. */
static bool add_layer(W *w, Validation *v) {
    Tracker *tracker = v->tracker;
    const V *progress = entry_at(v, &layer_at(v, tracker, tracker->last)->nodes, 0)->words + v->variables;
    for (u32 offset = 0; offset < v->settings.logs; offset++) {
        u32 log = (u32)((tracker->last + 1 + offset) % v->settings.logs), line = ready_line(w, v, progress, log);
        if (!line) continue;
        *layer_at(v, tracker, ++tracker->last) = (Layer){.log = log, .line = line};
        return true;
    }
    return false;
}

static bool fill_layer(W *w, Validation *v) {
    Tracker *tracker = v->tracker;
    Layer *layer = layer_at(v, tracker, tracker->last);
    while (!grow_layer(w, v, tracker->last)) {
        if (layer->is_complete) return false;
        forget_now(w, v);
    }
    if (v->settings.logs == 1 && gives_every_variable(w, v, event_at(v, 0, layer->line))) pin(w, v);
    while (tracker->last - tracker->first >= v->settings.window && finish_oldest(w, v)) forget_oldest(v);
    if (tracker->last - tracker->first >= v->settings.max_window) forget_now(w, v);
    return true;
}

static void sum_up(W *w, Validation *v) {
    Tracker *tracker = v->tracker;
    Status *status = v->status;
    const Layer *last = layer_at(v, v->trackers, v->trackers->last);
    status->log = last->log;
    status->line = last->line;
    status->sources = has_hidden(w, v) ? last->sources.count : last->taken;
    status->has_skipped = tracker->has_skipped;
    status->cut = (Cut){0};
    for (i64 number = (i64)tracker->last; number >= (i64)tracker->first; number--)
        if (number == tracker->pinned || (status->cut = cut_of(v, layer_at(v, tracker, (u64)number))).bound) return;
    status->cut = tracker->forgotten;
}

static void search(W *w, void *argument) {
    Validation *v = OF_WORKER(w);
    for (;; v->status->accepted++) {
        EACH_TRACKER(tracker) {
            v->tracker = tracker;
            if (!add_layer(w, v)) return;
            if (fill_layer(w, v)) continue;
            sum_up(w, v);
            *(u32 *)argument = tracker->is_safe ? BREACH : STUCK;
            return;
        }
    }
}
