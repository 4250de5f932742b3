/* Read the lines of a log, as events.py and logged.py do.
 *
 * Only what is plainly right is read here. For anything else a function gives 0, and the line goes
 * to the host, which reads it or says what is wrong with it.
 */

enum { DEEPEST = 90, MOST_DIGITS = 18, UNDECODABLE = 0xfffd };

typedef struct {
    W *w;
    Validation *v;
    const V *at; /* The line ends in '\n', which no function passes. */
    bool is_skipping; /* Then any value will do, and it is only checked to be JSON. */
} Reader;

static V read_value(Reader *it, u32 depth);

static V peek(Reader *it) {
    while (*it->at == ' ' || *it->at == '\t') it->at++;
    return *it->at;
}

static bool accept(Reader *it, V mark) { return peek(it) == mark && it->at++; }

static bool accept_word(Reader *it, const char *word) {
    return starts_with(it->at, ~0u, word) && (it->at += strlen(word));
}

INLINE bool is_digit(V c) { return c - '0' < 10; }

/* The character after a backslash, or ~0. */
static V read_escape(Reader *it) {
    static const char ESCAPES[] = "\"\"\\\\//b\bf\fn\nr\rt\t";
    V c = *it->at++, code = 0;
    for (const char *pair = ESCAPES; *pair; pair += 2)
        if (c == (V)*pair) return (V)pair[1];
    if (c != 'u') return ~0u;
    for (u32 i = 0; i < 4; i++) {
        c = *it->at++;
        if (!is_digit(c) && (c | 32) - 'a' > 5) return ~0u;
        code = code << 4 | (is_digit(c) ? c - '0' : (c | 32) - 'a' + 10);
    }
    return code >> 11 == 0x1b ? ~0u : code; /* Half of a surrogate pair. */
}

static V read_string(Reader *it, bool is_needed) {
    W *w = it->w;
    if (!accept(it, '"')) return 0;
    V *from = w->top;
    for (V c; (c = *it->at++) != '"'; rt_push(w, c))
        if (c < ' ' || c == UNDECODABLE || (c == '\\' && (c = read_escape(it)) == ~0u)) return 0;
    V string = is_needed ? intern(w, STRING, STRING, (u32)(w->top - from), from) : TRUE;
    w->top = from;
    return string;
}

static V likelier(Reader *it, V string) { return rt_lookup(it->w, (V)it->v->settings.likely, string) ?: string; }

/* The integer that `count` digits give, after a sign. */
static V whole_number(W *w, const V *digits, u64 count, bool is_negative) {
    i64 number = 0;
    if (!count || count > MOST_DIGITS + 1 || (count > MOST_DIGITS && *digits > '8')) return 0;
    for (u32 i = 0; i < count; i++) {
        if (!is_digit(digits[i])) return 0;
        number = number * 10 + (digits[i] - '0');
    }
    return integer_of(w, is_negative ? -number : number);
}

static u64 skip_digits(Reader *it) {
    const V *from = it->at;
    while (is_digit(*it->at)) it->at++;
    return (u64)(it->at - from);
}

static V read_number(Reader *it) {
    bool is_negative = accept(it, '-');
    const V *digits = it->at;
    u64 count = skip_digits(it);
    if (!count || count > 100 || (count > 1 && *digits == '0')) return 0;
    if (!it->is_skipping) return whole_number(it->w, digits, count, is_negative); /* No '.' may follow. */
    if (*it->at == '.' && (it->at++, !skip_digits(it))) return 0;
    if ((*it->at | 32) != 'e') return TRUE;
    it->at += 1 + (it->at[1] == '+' || it->at[1] == '-');
    return skip_digits(it) ? TRUE : 0;
}

static V read_array(Reader *it, u32 depth) {
    V *from = it->w->top;
    if (!accept(it, ']')) {
        do rt_push(it->w, read_value(it, depth + 1));
        while (it->w->top[-1] && accept(it, ','));
        if (!it->w->top[-1] || !accept(it, ']')) return 0;
    }
    return popped_tuple(it->w, from);
}

/* The set of the keys among the pairs on the stack. 0 if one is there twice. */
static V keys_of(W *w, const V *pairs) {
    u32 count = (u32)(w->top - pairs) / 2;
    V *from = w->top;
    for (u32 i = 0; i < count; i++) rt_push(w, pairs[2 * i]);
    V keys = sort_into_set(w, from);
    return NODE(keys)->size == count ? keys : 0;
}

/* Put each key and value of an object on the stack, and give the set of the keys. */
static V read_members(Reader *it, u32 depth, V (*member)(Reader *, V key, u32 depth)) {
    W *w = it->w;
    V *pairs = w->top;
    if (!accept(it, '{')) return 0;
    if (accept(it, '}')) return EMPTY_SET;
    do {
        V key = read_string(it, true), value = key && accept(it, ':') ? member(it, key, depth) : 0;
        if (!value) return 0;
        rt_push(w, key);
        rt_push(w, value);
    } while (accept(it, ','));
    return accept(it, '}') ? keys_of(w, pairs) : 0;
}

static V any_member(Reader *it, V key, u32 depth) { return read_value(it, depth + 1); }

static V as_ordered(Reader *it, V tuple) { return intern(it->w, FUNCTION, (V)it->v->settings.ordered, 1, &tuple); }

/* The function of the pairs on the stack, which leave it. */
static V popped_function(Reader *it, V *pairs, V keys) {
    W *w = it->w;
    u32 count = NODE(keys)->size;
    V *items = room(w, count);
    for (u32 i = 0; i < count; i++) items[position(w, keys, pairs[2 * i])] = pairs[2 * i + 1];
    V made = make_function(w, keys, count, items);
    w->top = pairs;
    return NODE(made)->shape ? made : as_ordered(it, made);
}

static V read_tagged(Reader *it, const Node *tag, V content) {
    W *w = it->w;
    V *from = w->top;
    if (TAG(content) == STRING && is_text(tag, "#bigint")) {
        const Node *text = NODE(content);
        bool is_negative = text->size && text->item[0] == '-';
        return whole_number(w, text->item + is_negative, text->size - is_negative, is_negative);
    }
    if (!is_tuple(w, content)) return 0;
    const Node *list = NODE(content);
    if (is_text(tag, "#tup")) return as_ordered(it, content);
    if (is_text(tag, "#set")) {
        for (u32 i = 0; i < list->size; i++) rt_push(w, list->item[i]);
        return sort_into_set(w, from);
    }
    for (u32 i = 0; i < list->size; i++) {
        if (!IS_SHAPED(list->item[i], 0, 2)) return 0;
        rt_push(w, NODE(list->item[i])->item[0]);
        rt_push(w, NODE(list->item[i])->item[1]);
    }
    V keys = is_text(tag, "#map") ? keys_of(w, from) : 0;
    return keys ? popped_function(it, from, keys) : 0;
}

static V read_object(Reader *it, u32 depth) {
    W *w = it->w;
    V *pairs = w->top, keys = read_members(it, depth, any_member);
    if (!keys || it->is_skipping) return w->top = pairs, keys;
    if (NODE(keys)->size == 1 && starts_with(NODE(pairs[0])->item, NODE(pairs[0])->size, "#")) {
        w->top = pairs;
        return read_tagged(it, NODE(pairs[0]), pairs[1]);
    }
    bool is_respelt = false;
    for (V *key = pairs; key < w->top; key += 2) is_respelt |= TAG(*key = likelier(it, *key)) != STRING;
    return popped_function(it, pairs, is_respelt ? keys_of(w, pairs) : keys);
}

static V read_value(Reader *it, u32 depth) {
    V c = peek(it);
    if (depth > DEEPEST) return 0;
    if (c == '{') return read_object(it, depth);
    if (accept(it, '[')) return read_array(it, depth);
    if (c == '"') {
        V string = read_string(it, !it->is_skipping);
        return TAG(string) == STRING ? likelier(it, string) : string;
    }
    if (accept_word(it, "true")) return TRUE;
    if (accept_word(it, "false")) return FALSE;
    if (accept_word(it, "null")) return it->is_skipping ? TRUE : (V)it->v->settings.null;
    return read_number(it);
}

static V skip_value(Reader *it) {
    it->is_skipping = true;
    V value = read_value(it, 0);
    it->is_skipping = false;
    return value;
}

/* An object as a tuple of its keys and values, with the set of the keys last. */
static V read_pairs(Reader *it) {
    V *pairs = it->w->top, keys = read_members(it, 0, any_member);
    if (!keys) return 0;
    rt_push(it->w, keys);
    return popped_tuple(it->w, pairs);
}

/* The value of one of an event's own keys. One that is null, or is not checked, is `open`. */
static V event_member(Reader *it, V key, u32 depth) {
    W *w = it->w;
    Validation *v = it->v;
    const Node *name = NODE(key);
    V c = peek(it);
    if (is_text(name, "action")) return accept_word(it, "null") ? SETTING(open) : read_string(it, true);
    if (is_text(name, "state")) return accept_word(it, "null") ? SETTING(open) : read_pairs(it);
    if (is_text(name, "args")) {
        if (accept_word(it, "null")) return SETTING(open);
        V list = accept(it, '[') ? read_array(it, 0) : 0, pairs = c == '{' ? read_pairs(it) : 0;
        return pairs ? as_ordered(it, pairs) : list;
    }
    if (is_text(name, "clock") && v->settings.logs > 1) return accept_word(it, "null") ? SETTING(open) : read_value(it, 0);
    bool is_own = is_text(name, "meta") || is_text(name, "clock");
    if (!is_own && (c == '{' || c == '[' || ask_once(w, v, IS_LABEL, key, 0) != TRUE)) return 0;
    return skip_value(it) ? SETTING(open) : 0;
}

/* `keys` has a key and its path for each of the `given` pairs that is about this argument. */
static V named_argument(W *w, Validation *v, const Node *keys, const Node *given) {
    V *from = w->top;
    for (u32 i = 0; i < keys->size; i++) {
        const V *key = NODE(keys->item[i])->item, *pair = given->item;
        while (pair[0] != key[0]) pair += 2;
        if (keys->size == 1 && key[1] == EMPTY_TUPLE) return pair[1];
        rt_push(w, rt_build(w, 0, 2, (V[]){key[1], pair[1]}));
    }
    return keys->size ? rt_build(w, SETTING(partly), 1, (V[]){popped_tuple(w, from)}) : SETTING(open);
}

/* In the order of the action's parameters. */
static V arguments_of(W *w, Validation *v, V action, V given) {
    if (given == SETTING(open)) return EMPTY_TUPLE;
    const Node *items = NODE(unwrapped(w, v, given));
    V *from = w->top;
    if (is_tuple(w, given)) {
        for (u32 i = 0; i < items->size; i++) rt_push(w, items->item[i]);
    } else {
        V names = ask_once(w, v, POSITIONS, action, items->item[items->size - 1]);
        if (names == FALSE) return 0;
        for (u32 i = 0; i < NODE(names)->size; i++) rt_push(w, named_argument(w, v, NODE(NODE(names)->item[i]), items));
    }
    for (V *argument = from; argument < w->top; argument++)
        if (*argument == SETTING(open_text)) *argument = SETTING(open);
    return popped_tuple(w, from);
}

static bool is_count(W *w, V x) { return is_integer(x) && compare(w, x, SMALL_OF(0)) >= 0; }

static bool is_at_most(W *w, V first, V second) {
    if (is_integer(first)) return compare(w, first, second) <= 0;
    for (u32 i = 0; i < NODE(first)->size; i++)
        if (compare(w, NODE(first)->item[i], rt_lookup(w, second, key_at(w, NODE(first), i)) ?: SMALL_OF(0)) > 0)
            return false;
    return true;
}

static bool precedes(W *w, Validation *v, V first, V second) {
    return first != SETTING(open) && second != SETTING(open) && is_at_most(w, first, second) && !is_at_most(w, second, first);
}

/* Whether a clock is of the same form as the one before it, and no earlier. */
static bool may_follow(W *w, Validation *v, V before, V clock) {
    if (before == SETTING(open) || clock == SETTING(open) || !before) return before == clock;
    if (is_integer(before)) return is_integer(clock) && is_at_most(w, before, clock);
    if (TAG(clock) != FUNCTION || is_tuple(w, before) != is_tuple(w, clock) || before == EMPTY_TUPLE) return false;
    for (u32 i = 0; i < NODE(clock)->size; i++)
        if (!is_count(w, NODE(clock)->item[i])) return false;
    return is_at_most(w, before, clock);
}

static V read_event(Reader *it, V last_clock) {
    W *w = it->w;
    Validation *v = it->v;
    V *members = w->top, open = SETTING(open), action = open, args = open, state = open, clock = open;
    if (!read_members(it, 0, event_member) || peek(it) != '\n') return 0;
    for (V *member = members; member < w->top; member += 2) {
        const Node *name = NODE(*member);
        if (is_text(name, "action")) action = member[1];
        else if (is_text(name, "args")) args = member[1];
        else if (is_text(name, "state")) state = member[1];
        else if (is_text(name, "clock")) clock = member[1];
    }
    if ((action == open && args == open && state == open) || !may_follow(w, v, last_clock, clock)) return 0;
    if (!(args = arguments_of(w, v, action, args))) return 0;
    V routes = ask_once(w, v, ROUTES_OF, action, SMALL_OF(NODE(args)->size)), *from = w->top;
    if (routes == FALSE) return 0;
    rt_push(w, routes);
    rt_push(w, args);
    rt_push(w, clock);
    for (u32 i = 0; state != open && i + 1 < NODE(state)->size; i += 2) {
        V place = ask_once(w, v, PLACE_OF, NODE(state)->item[i], 0);
        if (place == FALSE) return 0;
        rt_push(w, place);
        rt_push(w, NODE(state)->item[i + 1]);
    }
    return popped_tuple(w, from);
}

static u32 earliest_line(Validation *v, u32 log);

/* Ask for more text, and drop the lines that no state is that far back in. */
static void refill(W *w, Validation *v, u32 index) {
    Log *log = &v->logs[index];
    u32 earliest = earliest_line(v, index), dropped = earliest > log->first ? earliest - log->first : 0;
    if (dropped > log->count / 2) {
        memmove(log->events, log->events + dropped, (log->count -= dropped) * sizeof(V));
        log->first = earliest;
    }
    ask(w, v, MORE_TEXT, index, log->first + log->count, earliest);
    log->at = v->status->text;
    log->end = log->at + v->status->length;
    log->has_ended = !v->status->length;
}

static void read_line(W *w, Validation *v, u32 index) {
    Log *log = &v->logs[index];
    const V *end = log->at;
    while (*end != '\n') end++;
    u32 line = log->first + log->count;
    if (line == ~0u) halt(w, OUT_OF_NUMBERS);
    Reader reader = {w, v, log->at, false};
    V *top = w->top, event = 0;
    if (peek(&reader) != '\n') {
        event = (u64)(end - log->at) < v->settings.max_line ? read_event(&reader, log->clock) : 0;
        w->top = top;
        if (!event && (event = ask(w, v, EVENT_AT, index, line, log->clock)) == FALSE) event = 0;
    }
    log->at = end + 1;
    if (log->count == log->room) {
        u32 room = 2 * log->room + 1024;
        log->events = resized(w, log->events, log->room * sizeof(V), room * sizeof(V));
        log->room = room;
    }
    log->events[log->count++] = event;
    if (event) log->clock = NODE(event)->item[CLOCK];
}

INLINE V event_at(Validation *v, u32 log, u32 line) { return v->logs[log].events[line - v->logs[log].first]; }

/* The line of the next event after this one, or 0. */
static u32 line_after(W *w, Validation *v, u32 index, u32 line) {
    for (Log *log = &v->logs[index];;) {
        while (line + 1 < log->first + log->count)
            if (event_at(v, index, ++line)) return line;
        if (log->at == log->end && !log->has_ended) refill(w, v, index);
        if (log->has_ended) return 0;
        read_line(w, v, index);
    }
}
