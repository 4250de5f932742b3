/* Operations that read, or replace, only a part of a variable.
 *
 * A Part is a value with its origin: the place in the state that it is a copy of, except in slots
 * that have been read. So `[x EXCEPT ![i] = 0]` reads only x[i], and may be given to x' without
 * reading more. Any use that is not listed here takes the value by rt_whole, which reads all of it.
 */
#include "run.h"

enum { FEW_PARTS = 4, FEW_MEMBERS = 32 };

/* An origin is 0, or a collection plus one, with these flags and ALTERED. */
enum { KEYS = ALTERED << 1, FLAGS = ALTERED | KEYS };

INLINE u32 origin_of(W *w, Part part) { return w->recording ? (u32)(part >> 32) : 0; }
INLINE u32 place_of(u32 origin) { return place_in(origin - 1); }
INLINE Part with_origin(V value, u32 origin) { return (u64)origin << 32 | value; }

void read_slot(W *w, u32 slot) {
    if (is_first_read(w, &member_at(w, slot)->read)) note_read(w, BY_SLOT, slot);
}

static void read_member(W *w, u32 place, V key) {
    u32 slot = slot_of(w, place, key);
    if (slot >= WORKER->focus.known_slots) learn_slots(w);
    if (!is_current(w, WORKER->focus.contents[place].read)) read_slot(w, slot);
}

/* How the value at a place is divided in this state. If it is not, this reads it. */
static enum Division division_at(W *w, u32 place) {
    const Type *type = RUN->slots.places[place].type;
    u32 division = LOAD(type->division);
    if (division <= ATOM || LOAD(type->has_misfits)) read_slot(w, place);
    return division <= ATOM || WORKER->focus.codes[place] ? ATOM : division;
}

void read_place(W *w, u32 number) {
    const Place *place = &RUN->slots.places[number];
    enum Division division = division_at(w, number);
    if (division == ATOM || !is_first_read(w, &WORKER->focus.contents[number].read)) return;
    if (division != FIXED || place->type->size > FEW_PARTS) note_read(w, BY_VALUE, number);
    else for (u32 i = 0; i < place->type->size; i++) read_place(w, place->first_part + i);
}

void rt_read_whole(W *w, Part part) {
    u32 origin = origin_of(w, part), collection = (origin & ~FLAGS) - 1;
    if (!origin) return;
    if (!selection_in(collection)) read_place(w, collection);
    else if (is_first_read(w, &selection_at(w, collection)->read)) note_read(w, BY_VALUE, collection);
}

/* Whether the members can be read one by one, and the part is their set, or else their function. */
static bool has_members(W *w, u32 origin, bool as_set) {
    if (!origin || selection_in((origin & ~FLAGS) - 1)) return false;
    enum Division division = division_at(w, place_of(origin));
    bool is_set = division == ELEMENTS || origin & KEYS;
    return division > FIXED && is_set == as_set && !collection_at(w, place_of(origin))->may_clash;
}

/* Read the members that are in `keys`, or else all of the part. Gives the origin of a change there. */
static u32 read_members(W *w, Part part, V keys, bool as_set) {
    u32 origin = origin_of(w, part);
    if (TAG(keys) != SET || NODE(keys)->size > FEW_MEMBERS || !has_members(w, origin, as_set)) return rt_whole(w, part), 0;
    for (u32 i = 0; i < NODE(keys)->size; i++) read_member(w, place_of(origin), NODE(keys)->item[i]);
    return origin | ALTERED;
}

/* The origin of the value at a key. It is 0 if all that this depends on has been read. */
static __attribute__((noinline)) u32 origin_at(W *w, Part function, V key) {
    u32 origin = origin_of(w, function);
    const Place *place = &RUN->slots.places[place_of(origin)];
    V f = (V)function;
    if (TAG(f) == FUNCTION && division_at(w, place_of(origin)) == FIXED && IS_SHAPED(f, place->type->shape, place->type->size)) {
        u32 index = index_of(w, NODE(f), key);
        return index < place->type->size ? (place->first_part + index + 1) | (origin & ALTERED) : 0;
    }
    if (TAG(f) == FUNCTION && TAG(key) != SYMBOLIC && has_members(w, origin, false)) read_member(w, place_of(origin), key);
    else rt_whole(w, function);
    return 0;
}

Part rt_part_apply(W *w, Part f, V key) {
    u32 origin = origin_of(w, f) ? origin_at(w, f, key) : 0;
    return with_origin(apply(w, (V)f, key), origin);
}

Part rt_part_to_replace(W *w, Part f, V key, u32 site) {
    u32 origin = origin_of(w, f) ? origin_at(w, f, key) : 0;
    return with_origin(rt_to_replace(w, (V)f, key, site), origin);
}

/* What a filter leaves of the set at a place is a copy of that, once the rest has been read. */
static Part as_copy(W *w, Part part, u32 place) {
    u32 origin = origin_of(w, part), selection = origin ? selection_in((origin & ~FLAGS) - 1) : 0;
    if (!selection || place_of(origin) != place || !has_members(w, place + 1, true)) return part;
    u32 rest = selection_for(w, place, (Criterion){.outer = selection});
    if (!rest) return part;
    rt_read_whole(w, with_origin(0, COLLECTION(place, rest) + 1));
    return with_origin((V)part, (place + 1) | ALTERED);
}

/* Put one part in the place of another. */
static V overwrite(W *w, Part old, Part new) {
    u32 ours = origin_of(w, old), theirs = origin_of(w, new);
    if ((ours ^ theirs) & ~ALTERED) rt_whole(w, old), rt_whole(w, new);
    else if ((ours | theirs) & ALTERED) read_overwritten(w, place_of(ours));
    return (V)new;
}

/* The same, where the result is sure to be in the next state. Then the old part need not be read. */
static V overwrite_in_next(W *w, Part old, Part new) {
    u32 ours = origin_of(w, old);
    if (ours) new = as_copy(w, new, place_of(ours));
    if (!ours || !((ours ^ origin_of(w, new)) & ~ALTERED)) return overwrite(w, old, new);
    rt_whole(w, new);
    note_overwrite(w, place_of(ours));
    return (V)new;
}

INLINE Part altered(W *w, V value, Part f) { return with_origin(value, origin_of(w, f) ? origin_of(w, f) | ALTERED : 0); }

/* `old` is what rt_part_to_replace gave. */
Part rt_part_replace(W *w, Part f, V key, Part old, Part new) {
    return altered(w, rt_replace(w, (V)f, key, overwrite(w, old, new)), f);
}

/* For an EXCEPT whose result is given to a primed variable at once. */
Part rt_part_overwrite(W *w, Part f, V key, Part old, Part new, u32 variable) {
    bool is_own = origin_of(w, old) && RUN->slots.places[place_of(origin_of(w, old))].variable == variable;
    return altered(w, rt_replace(w, (V)f, key, (is_own ? overwrite_in_next : overwrite)(w, old, new)), f);
}

/* Put back what rt_part_to_replace gave, after a part of it has been replaced. */
Part rt_part_update(W *w, Part f, V key, Part changed) { return altered(w, rt_replace(w, (V)f, key, (V)changed), f); }

/* For a function that is built to be given to a primed variable: the origin that it will have. */
Part rt_part_to_rebuild(W *w, u32 variable, V domain) {
    if (!w->recording || division_at(w, variable) != FIXED) return 0;
    V old = value_at(w, variable);
    return rt_domain(w, old) == domain ? VARIABLE(old, variable, ALTERED) : 0;
}

V rt_part_for_key(W *w, Part f, V key, Part new) {
    return overwrite_in_next(w, origin_of(w, f) ? rt_part_apply(w, f, key) : 0, new);
}

V rt_for_variable(W *w, u32 variable, Part value) {
    if (w->recording) read_overwritten(w, variable);
    return overwrite(w, VARIABLE(0, variable, 0), value);
}

/* The same in Next itself. If the variable has a value already, the two will be compared. */
V rt_to_assign(W *w, u32 variable, Part value) {
    if (!w->recording || w->nested || w->solving || WORKER->next[variable]) return rt_for_variable(w, variable, value);
    return (origin_of(w, value) & ~ALTERED) == variable + 1 ? (V)value : overwrite_in_next(w, VARIABLE(0, variable, 0), value);
}

/* The variable may be NO_PLACE, if it is not known. */
int rt_is_unchanged(W *w, u32 variable, V before, V after) {
    if (w->recording) read_overwritten(w, variable);
    if (w->recording && w->is_of_step) read_sameness(w, variable);
    return before == after;
}

/* Two copies of one place can differ only in slots that have been read. */
int rt_parts_equal(W *w, Part a, Part b) {
    V left = (V)a, right = overwrite(w, a, b);
    return EQUAL(left, right);
}

Part rt_part_domain(W *w, Part f) {
    u32 origin = origin_of(w, f);
    V domain = rt_domain(w, (V)f);
    if (has_members(w, origin, false)) return with_origin(domain, origin | KEYS);
    if (origin && division_at(w, place_of(origin)) != FIXED) rt_whole(w, f);
    return domain;
}

/* The value, for a test of its kind, and of its domain if it is a function. */
V rt_outline(W *w, Part part) {
    u32 origin = origin_of(w, part);
    bool is_read = !origin || (TAG((V)part) == SET ? has_members(w, origin, true) : division_at(w, place_of(origin)) == FIXED);
    return is_read ? (V)part : rt_whole(w, part);
}

V rt_part_admits(W *w, Part set, V x) {
    u32 origin = origin_of(w, set);
    if (!origin || is_current(w, WORKER->focus.contents[place_of(origin)].read)) return rt_admits(w, (V)set, x);
    if (TAG(x) != SYMBOLIC && has_members(w, origin, true)) read_member(w, place_of(origin), x);
    else rt_whole(w, set);
    return rt_admits(w, (V)set, x);
}

V rt_part_includes(W *w, V subset, Part set) {
    if (origin_of(w, set)) read_members(w, set, subset, true);
    return rt_subset(w, subset, (V)set);
}

V rt_part_cardinality(W *w, Part set) {
    u32 origin = origin_of(w, set), collection = (origin & ~FLAGS) - 1;
    if (origin && selection_in(collection)) {
        if (is_first_read(w, &selection_at(w, collection)->size_read)) note_read(w, BY_SIZE, collection);
    } else if (!has_members(w, origin, true)) rt_whole(w, set);
    else if (is_first_read(w, &collection_at(w, collection)->size_read)) note_read(w, BY_SIZE, collection);
    return rt_cardinality(w, (V)set);
}

/* The origin of a set from which `other` is taken, or to which it is added. */
static u32 altered_set(W *w, Part set, Part other) {
    rt_whole(w, other);
    if (origin_of(w, set) & KEYS) return rt_whole(w, set), 0;
    return origin_of(w, set) ? read_members(w, set, (V)other, true) : 0;
}

Part rt_part_union(W *w, Part a, Part b) {
    u32 origin = origin_of(w, a) ? altered_set(w, a, b) : altered_set(w, b, a);
    V x = (V)a, y = (V)b;
    bool is_one = TAG(y) == SET && NODE(y)->size == 1;
    return with_origin(is_one ? rt_insert(w, x, NODE(y)->item[0]) : rt_union(w, x, y), origin);
}

Part rt_part_difference(W *w, Part a, Part b) {
    u32 origin = altered_set(w, a, b);
    V x = (V)a, y = (V)b;
    bool is_one = TAG(y) == SET && NODE(y)->size == 1;
    return with_origin(is_one ? rt_remove(w, x, NODE(y)->item[0]) : rt_difference(w, x, y), origin);
}

/* The origin of `new @@ old`, if `old` has a fixed domain. */
static u32 merged_into_fixed(W *w, V new, Part old, V merged) {
    const Place *place = &RUN->slots.places[place_of(origin_of(w, old))];
    if (merged == new) return 0;
    if (!IS_SHAPED(merged, place->type->shape, place->type->size)) return rt_whole(w, old), 0;
    for (u32 i = 0; i < NODE(new)->size; i++)
        read_place(w, place->first_part + index_of(w, NODE(merged), key_at(w, NODE(new), i)));
    return origin_of(w, old) | ALTERED;
}

Part rt_part_merge(W *w, Part f, Part g) {
    Part own = origin_of(w, f) ? f : g, other = own == f ? g : f;
    V merged = rt_merge(w, (V)f, (V)g);
    if (!origin_of(w, own)) return merged;
    if (!origin_of(w, f) && division_at(w, place_of(origin_of(w, g))) == FIXED)
        return with_origin(merged, merged_into_fixed(w, (V)f, g, merged));
    return with_origin(merged, read_members(w, own, rt_domain(w, rt_whole(w, other)), false));
}

/* The origin of a bag whose counts change where `other` has any. */
static u32 altered_bag(W *w, Part bag, Part other) {
    u32 origin = origin_of(w, bag);
    V keys = rt_domain(w, rt_whole(w, other));
    if (origin && LOAD(RUN->slots.places[place_of(origin)].type->has_other_than_counts)) return rt_whole(w, bag), 0;
    return origin ? read_members(w, bag, keys, false) : 0;
}

Part rt_part_add_bags(W *w, Part a, Part b) {
    u32 origin = origin_of(w, a) ? altered_bag(w, a, b) : altered_bag(w, b, a);
    return with_origin(rt_add_bags(w, (V)a, (V)b), origin);
}

Part rt_part_subtract_bags(W *w, Part a, Part b) {
    u32 origin = altered_bag(w, a, b);
    return with_origin(rt_subtract_bags(w, (V)a, (V)b), origin);
}

Part rt_part_without_keys(W *w, Part f, V keys) {
    V rest = rt_without_keys(w, (V)f, keys);
    return with_origin(rest, origin_of(w, f) ? read_members(w, f, keys, false) : 0);
}

/* The value of a set, for finding which of some elements are in it. */
V rt_part_probe(W *w, Part set, V elements) {
    if (origin_of(w, set)) read_members(w, set, elements, true);
    return (V)set;
}

V rt_part_keys_among(W *w, Part f, V keys) { return rt_intersection(w, rt_part_probe(w, rt_part_domain(w, f), keys), keys); }

/* What was recorded for a function with entries holds for one without, but not the other way. */
int rt_part_is_empty(W *w, Part f) {
    if (TAG((V)f) != FUNCTION) rt_fail(w);
    if ((V)f != EMPTY_TUPLE) return false;
    u32 origin = origin_of(w, f);
    if (!has_members(w, origin, false) || is_current(w, WORKER->focus.contents[place_of(origin)].read)) rt_whole(w, f);
    else if (WORKER->memo.cursor) stop_recording(w);
    else WORKER->memo.is_off = true;
    return true;
}

/* The collection whose members are the elements of the set, or else NO_PLACE. */
u32 listed_collection(W *w, Part set) {
    u32 origin = origin_of(w, set), collection = (origin & ~FLAGS) - 1;
    if (!origin || origin & ALTERED || TAG((V)set) != SET) return NO_PLACE;
    return selection_in(collection) || division_at(w, collection) > FIXED
        ? (collection_at(w, place_in(collection)), collection) : NO_PLACE;
}

/* The elements that may pass a filter. Of a changed copy, they depend only on the selection and the changes. */
Part rt_part_select(W *w, Part set, Filter *filter) {
    u32 origin = origin_of(w, set);
    bool is_changed = origin & ALTERED && has_members(w, origin, true);
    u32 collection = listed_collection(w, is_changed ? with_origin((V)set, origin & ~ALTERED) : set);
    u32 place = place_in(collection);
    for (u32 i = 0; i < filter->count + filter->captured; i++)
        if (TAG(filter->words[i]) == SYMBOLIC) return set;
    if (collection == NO_PLACE) return select_elements(w, rt_whole(w, set), filter);
    u32 outer = selection_in(collection), selection = 0;
    if (filter->predicate) {
        V captured = rt_build(w, 0, filter->captured, filter->words + filter->count);
        selection = selection_for(w, place, (Criterion){outer, captured, filter->predicate});
    }
    bool has_all_tests = selection || !filter->predicate;
    if (!selection && filter->count)
        selection = selection_for(w, place, (Criterion){outer, rt_build(w, 0, filter->count, filter->words), NULL});
    if (!selection) return set;
    collection = COLLECTION(place, selection);
    if (is_changed) return rt_read_whole(w, with_origin(0, collection + 1)), select_elements(w, (V)set, filter);
    filter->is_exact = has_all_tests && !selection_at(w, collection)->is_doubtful;
    return with_origin(selected_keys(w, collection), collection + 1);
}

/* For a part that is on its way to a primed variable. */
Part rt_part_as_copy(W *w, Part part, u32 variable) {
    u32 origin = origin_of(w, part);
    return origin && RUN->slots.places[place_of(origin)].variable == variable ? as_copy(w, part, place_of(origin)) : part;
}
