/* Whether what was logged is a way to write a value of the spec, as in semantics/matching.py.
 *
 * The usual ways are decided here, and the host is asked about the rest.
 */

static bool fits(W *w, Validation *v, V written, V value);

#define MODEL_PREFIX "ModelValue_"

INLINE V unwrapped(W *w, Validation *v, V written) {
    return TAG(written) == FUNCTION && NODE(written)->shape == SETTING(ordered) ? NODE(written)->item[0] : written;
}

static u32 outline(W *w, Validation *v, V x);

static u32 outline_of_node(W *w, Validation *v, V x) {
    const Node *node = NODE(x);
    if (is_name(x)) {
        u32 skipped = starts_with(node->item, node->size, MODEL_PREFIX) ? sizeof MODEL_PREFIX - 1 : 0;
        return hash_words(0, node->size - skipped, node->item + skipped);
    }
    u32 sum = 0;
    for (u32 i = 0; i < node->size; i++) sum += (u32)mix(outline(w, v, node->item[i]), 0);
    return sum;
}

/* A hash that is the same for every way of writing a value. */
static u32 outline(W *w, Validation *v, V x) {
    x = unwrapped(w, v, TAG(x) == SYMBOLIC ? ask_once(w, v, NAME_OF, x, 0) : x);
    if (TAG(x) == SMALL || TAG(x) == BOOLEAN || TAG(x) == BIG) return x;
    if (x == SETTING(unit) || x == SETTING(unit_text)) return 0;
    return REMEMBERED(OUTLINE, x, 0, outline_of_node(w, v, x));
}

/* Give each written item the one value that it fits, and put the index of that value on the stack.
 * The answer is CLASH if an item fits several. */
static V pair_off(W *w, Validation *v, const Node *written, const Node *values) {
    u32 size = values->size, slots = 2 * size + 1;
    V *partners = room(w, 2ull * size + slots), *taken = partners + size, *table = taken + size;
    V answer = TRUE;
    memset(taken, 0, ((u64)size + slots) * sizeof(V));
    w->top = table + slots;
    for (u32 i = 0; i < size; i++) {
        u32 at = (u32)mix(outline(w, v, values->item[i]), 0) % slots;
        while (table[at]) at = (at + 1) % slots;
        table[at] = i + 1;
    }
    for (u32 i = 0; i < size && answer == TRUE; i++) {
        u32 own = outline(w, v, written->item[i]), found = 0;
        for (u32 at = (u32)mix(own, 0) % slots; table[at]; at = (at + 1) % slots) {
            V value = values->item[table[at] - 1];
            if (outline(w, v, value) != own || !fits(w, v, written->item[i], value)) continue;
            partners[i] = table[at] - 1;
            found++;
        }
        answer = found > 1 ? CLASH : BOOL(found && !taken[partners[i]]++);
    }
    w->top = partners + size;
    return answer;
}

static V set_fits(W *w, Validation *v, V written, V set) {
    if (!(TAG(written) == SET || is_tuple(w, written)) || NODE(written)->size != NODE(set)->size) return FALSE;
    V *top = w->top, answer = pair_off(w, v, NODE(written), NODE(set));
    w->top = top;
    return answer;
}

static bool all_are_names(const Node *set) {
    return is_name(set->item[0]) && is_name(set->item[set->size - 1]); /* They are sorted by kind. */
}

static V function_fits(W *w, Validation *v, V written, V function) {
    V plain = unwrapped(w, v, written);
    if (function == SETTING(unit) && (plain == EMPTY_TUPLE || plain == SETTING(unit_text))) return TRUE;
    if (TAG(plain) != FUNCTION || NODE(plain)->size != NODE(function)->size) return FALSE;
    const Node *given = NODE(plain), *own = NODE(function);
    V *top = w->top, answer = TRUE;
    if (given->shape == own->shape) {
        for (u32 i = 0; i < own->size && answer == TRUE; i++) answer = BOOL(fits(w, v, given->item[i], own->item[i]));
    } else if (plain != written) {
        answer = CLASH;
    } else if (given->shape && own->shape && !all_are_names(NODE(given->shape))) {
        answer = pair_off(w, v, NODE(given->shape), NODE(own->shape));
        for (u32 i = 0; i < own->size && answer == TRUE; i++)
            answer = BOOL(fits(w, v, given->item[i], own->item[top[i]]));
    } else {
        V order = ask_once(w, v, ALIGNMENT, given->shape ?: SMALL_OF(given->size), rt_domain(w, function));
        answer = BOOL(order != FALSE);
        for (u32 i = 0; i < own->size && answer == TRUE; i++)
            answer = BOOL(fits(w, v, given->item[INT_OF(NODE(order)->item[i])], own->item[i]));
    }
    w->top = top;
    return answer;
}

static V name_fits(W *w, V written, V name) {
    if (!is_name(written) || TAG(written) == TAG(name)) return FALSE;
    const Node *given = NODE(written), *own = NODE(name);
    if (given->size == own->size) return BOOL(same_words(given->item, own->item, own->size));
    return starts_with(given->item, given->size, MODEL_PREFIX) ? CLASH : FALSE;
}

static V decide_fit(W *w, Validation *v, V written, V value) {
    V answer = TAG(value) == SET        ? set_fits(w, v, written, value)
             : TAG(value) == FUNCTION ? function_fits(w, v, written, value)
             : is_name(value)         ? name_fits(w, written, value)
                                      : CLASH;
    return answer == CLASH ? ask(w, v, DOES_FIT, written, value, 0) : answer;
}

static bool fits(W *w, Validation *v, V written, V value) {
    if (written == value) return true;
    if (TAG(value) == SMALL || TAG(value) == BOOLEAN || TAG(value) == BIG) return false;
    return REMEMBERED(FITS, written, value, decide_fit(w, v, written, value)) == TRUE;
}

/* What a written key selects in a function, or 0. */
static V entry_of(W *w, Validation *v, V key, V whole) {
    if (TAG(whole) != FUNCTION) return 0;
    V item = rt_lookup(w, whole, key);
    if (item || TAG(key) == SMALL) return item;
    V own = ask_once(w, v, ENTRY_OF, key, rt_domain(w, whole));
    return own == FALSE ? 0 : NODE(whole)->item[INT_OF(own)];
}

static bool part_fits(W *w, Validation *v, V written, const V *path, u32 length, V whole) {
    for (u32 depth = 0; whole && depth < length; depth++) whole = entry_of(w, v, path[depth], whole);
    return whole && fits(w, v, written, whole);
}

/* A place is a tuple of a variable's index and the keys of a path. */
static bool allows(W *w, Validation *v, V event, const V *state) {
    const Node *fields = NODE(event);
    for (u32 i = FIRST_PART; i < fields->size; i += 2) {
        const Node *place = NODE(fields->item[i]);
        if (!part_fits(w, v, fields->item[i + 1], place->item + 1, place->size - 1, state[INT_OF(place->item[0])]))
            return false;
    }
    return true;
}

/* This and the next are for generated code. `written` is an argument or a variable. */
int rt_fits(W *w, V written, V value) {
    Validation *v = OF_WORKER(w);
    if (!IS_SHAPED(written, SETTING(partly), 1)) return fits(w, v, written, value);
    const Node *pairs = NODE(NODE(written)->item[0]);
    for (u32 i = 0; i < pairs->size; i++) {
        const Node *pair = NODE(pairs->item[i]), *path = NODE(pair->item[0]);
        if (!part_fits(w, v, pair->item[1], path->item, path->size, value)) return false;
    }
    return true;
}

/* The elements of a set that `written` fits. 0 if the host has to find them. */
V rt_fitting(W *w, V written, V set) {
    Validation *v = OF_WORKER(w);
    if (TAG(set) != SET && TAG(set) != SYMBOLIC) rt_fail(w);
    if (TAG(written) == SMALL) {
        V is_in = rt_admits(w, set, written);
        return is_in == CLASH ? 0 : is_in == TRUE ? rt_set_of(w, 1, &written) : EMPTY_SET;
    }
    if (TAG(set) != SET) return 0;
    V *from = w->top;
    bool is_partial = IS_SHAPED(written, SETTING(partly), 1);
    u32 own = outline(w, v, written);
    for (u32 i = 0; i < NODE(set)->size; i++) {
        V element = NODE(set)->item[i];
        if ((is_partial || outline(w, v, element) == own) && rt_fits(w, written, element)) rt_push(w, element);
    }
    return rt_sorted_set(w, from);
}
