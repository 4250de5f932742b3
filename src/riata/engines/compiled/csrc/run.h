/* The state of one run. There are no globals, so several runs can share a process, and a better
 * build of a model can take over from another in the middle of a search.
 */
#ifndef RUN_H
#define RUN_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include "riata.h"
#include "system.h"

#define LOAD(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE(place, value) __atomic_store_n(&(place), value, __ATOMIC_RELEASE)
#define ADD(place, amount) __atomic_fetch_add(&(place), amount, __ATOMIC_ACQ_REL)
#define SWAP_IF(place, expected, value) \
    __atomic_compare_exchange_n(&(place), &(expected), value, 0, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)
#define WORKER ((Worker *)w)
#define RUN (WORKER->run)

enum { MAX_SET_SIZE = 1 << 24, MAX_RECURSION = 20000, MAX_GUESSES = 10000, MAX_MOVABLE = 256 };

/* The enumerations and structures that native.py mirrors. */
enum Halt { RUNNING, ASKED, OUT_OF_MEMORY, OUT_OF_NUMBERS };
enum Group {
    INIT, NEXT, INITIAL, INVARIANT, STEP, CONSTRAINT, ACTION_CONSTRAINT,
    STATE_ATOM, STEP_ATOM, TRIGGER, VIEW, ASSUMPTION, GROUPS
};
enum Finding { FALSE_FORMULA, FAULT, DEADLOCK };
enum Shape {
    NAT, INT, STRINGS, RANGE, SEQUENCES, SUBSETS, FUNCTIONS, ADJUSTED, K_SUBSETS,
    UNION, INTERSECTION, DIFFERENCE
};
enum Fallback { /* What the host computes for the runtime, on operands that are rare. */
    HOST_ADD, HOST_SUBTRACT, HOST_MULTIPLY, HOST_DIVIDE, HOST_REMAINDER, HOST_POWER,
    HOST_BIT_AND, HOST_BIT_OR, HOST_BIT_XOR,
    HOST_UNION, HOST_INTERSECTION, HOST_DIFFERENCE, HOST_BIG_UNION, HOST_CARDINALITY, HOST_SET,
    HOST_TO_STRING
};

typedef struct {
    /* Returns 0 if the operation has no value. `parent` is the state being explored. */
    V (*compute)(W *w, u32 operation, u32 parent, const u32 *successor, V level, u32 count, const V *args);
    /* Returns the last key that still has to be checked. `id` is 0 for a state not kept. */
    u64 (*report)(u32 finding, u32 formula, u64 key, u32 id, const u32 *state);
    void (*absent_key)(u32 site, V function, V key);
    void (*forget_values)(void); /* Some words are about to stand for other values. */
} Host;

typedef struct {
    u64 variables, slots, constants, sites, actions, branches, check_deadlock, keep_graph;
    u64 stepwise;     /* Whether each successor is taken before the next is generated. */
    u64 has_effects;  /* Then each state is finished before the next is begun. */
    u64 has_view, keep_ordinals;
    u64 unreleased;   /* The bytes of values that are worth releasing. */
    const u64 *after; /* For each formula, the mask of the variables whose change it must follow. */
    const char *columns; /* For each variable, whether it tells states apart. */
    const char *growing; /* For each variable, whether it is a function that gains keys. */
    u64 orbits;       /* A tuple of tuples of model values, or 0 without symmetry. */
    u64 permutations; /* A tuple of their images, or 0 if any order within each orbit will do. */
    u64 first[GROUPS + 1]; /* Each group's first formula. */
} Layout;

typedef struct {
    u64 distinct, generated, explored, depth, initial, halt;
} Counts;

typedef struct {
    u64 steps, distinct;
} Tally;

typedef struct {
    void *worker, *heap, *order, *state_bits, *edges, *tallies, *taken, *triggered, *merges;
    u64 numbered, explored, ids, edge_words, merge_count;
    u64 dequeued; /* The states that have left TLC's queue, or are about to enter it. */
} Survey;

typedef struct {
    u64 division, shape, size, first_part, first_value;
} PlaceSurvey;

/* A level that led to a state which a view or a symmetry merged with a different one. */
typedef struct {
    u64 level, first, end;
} Merge;

/* Address space that is reserved once, so never moves, and counts as memory as it is used. */
typedef struct {
    char *base;
    u64 reserved, charged;
} Region;

#include "packed.h"
#include "slots.h"
#include "memo.h"
#include "block.h"
#include "steps.h"
#include "levels.h"

/* An open-addressing set. A slot is a 32-bit hash above a 32-bit reference, or 0. */
typedef struct {
    u64 *slot;
    u32 bits;
    u32 bucket; /* A search for a hash begins at a multiple of this. */
    _Alignas(64) u64 promised; /* At least as many as the entries. */
} Table;

/* The moving of a table's entries into one twice its size, which paused workers help with. */
typedef struct {
    const Table *from;
    u64 *to, cursor;
    u32 helpers;
    bool is_shared;
} Move;

/* States are numbered as one worker would find them: by parent, then by the order in which that
 * generates them. A key is that position; the parent counts from 1, and 0 is Init. */
#define KEY(parent, ordinal) ((u64)(parent) << 32 | (ordinal))
#define NO_KEY (~0ull)
typedef struct {
    u32 parent;
    u32 words[]; /* The packed state. Under a view or a symmetry, these come before it: */
} Row;
enum {
    REPRESENTATIVE, /* The id of the row with the state that is explored. At first it is this row's own. */
    VIEW_VALUE, OWN_LANE, REDUCED_HEAD
};
typedef struct {
    u32 parent, ordinal, id;
    u32 action : 31, is_counted : 1; /* In the tally of its action. */
} Claim;

enum { OPERATION_BITS = 13, POSITION_BITS = 12, RESULT_BITS = 12 };
typedef struct { V a, b, c, value; } Operation;
typedef struct { u64 domain_and_key; u32 index; } Position;
typedef struct { u64 a, b, c; u32 site; V value; } Result;
typedef struct { V value, outline; } Outlined;
enum { MIXTURES = 64, UNCLASHING_BITS = 10 };
typedef struct { V set; bool mixed; } Mixture; /* Of a large set: whether its kinds differ at some place. */

typedef struct { u64 start, end; } Gap;
typedef struct {
    u64 kept;    /* The heap up to here is never released. It is 0 in a run that releases nothing. */
    u64 least;   /* What may always be made between two releases, in bytes. */
    i64 allowed; /* What may still be made before the next. */
    u64 gap_count, next_gap;
    Region gaps;
} Releases;

typedef struct Run Run;
typedef struct Images Images;
typedef struct Lanes Lanes;
typedef struct {
    _Alignas(64) W hot;
    Run *run;
    jmp_buf *escape;
    const V *unassigned; /* The slot whose reading caused the last failure, if that was it. */
    char *stack_limit;
    bool unqueued, leaving;

    Region stack, thread_stack, batch, pool, built, claims, edges, caches;
    Region padded, transitions, pending, columns, listed_columns, digits, answers, parties, verdicts;
    V *tables; /* Holds the arrays below that the layout gives a size. */
    V *stack_end;
    u64 heap_next, heap_end, row_next, row_end;
    u32 value_credit, state_credit, serial;

    V *state, *next; /* What Next is given. */
    V *subject_values;
    V *blank;        /* The next state of a formula that is not about a step. */
    u32 parent, formula, ordinal; /* What is being evaluated, in case it fails. */
    u32 source_index, source_count, step_count, steps_a_source, batched;
    u32 width, stride; /* The words of a padded bitmap, and of one with its lanes. */
    const Verdicts *source_verdicts, *batch_verdicts; /* For each formula, or NULL. */
    Mask inside, unremarkable; /* The successors that surely are within the constraints, and need no check. */
    u64 pooled, transitions_used, first_sibling;
    bool is_generating; /* For the last source alone, whose steps and transitions come after these. */
    u32 steps_before;
    u64 transitions_before;
    const u32 *source, *subject; /* The packed state that is explored, and its successor at hand. */
    const u32 *in_focus;
    const u32 *unpacked, *subject_unpacked; /* What `state` and `subject_values` hold. */
    const Successor *taking; /* The one whose state is the subject. */
    Block *block;
    Focus focus;
    Memo memo;
    Images *images;
    Lanes *lanes;
    u64 generated, found, claimed, edge_words;
    Tally *tallies; /* One for each action. */
    char *warned;
    i32 *credit;

    Operation *operations;
    Position positions[1 << POSITION_BITS];
    Result *results, *steps;
    Mixture mixtures[MIXTURES];
    Outlined last_outlined; /* A set. */
    Outlined unclashing[1 << UNCLASHING_BITS]; /* Values that clash with nothing in a set of that outline. */
    Source sources[BLOCK];
} Worker;

struct Run {
    Host host;
    Layout layout;
    Formula *const *formulas;
    Worker *workers;
    u32 worker_count;
    u32 attention; /* Nonzero if workers must call `attend`. */
    u32 halt;
    u64 last_key, memory_limit;
    V sorted_below; /* Names with smaller words were interned in their order. */
    bool has_mixed_sets; /* Whether the elements of some set may first differ in their kinds. */
    V *constants;
    char *triggered;
    Region heap, rows, order, origins, state_bits, merges;
    u32 row_shift; /* An id is the offset of a row, less this many bits. */
    u64 first_origin; /* The number of the first state whose origin is kept. */
    bool stored_are_inside; /* Whether a state that is found is sure to be within the constraints. */
    bool constraints_read_hidden; /* Whether one reads a variable that a view leaves out. */
    bool reduced, unmerged, examining;
    enum { BY_SUMS, BY_LANES, LATE } hashing;
    bool merged; /* Whether the level at hand has a Merge. */
    V group; /* The tuple of all the permutations, if they have lanes. */
    u32 lane_count, movable_count;
    V movable[MAX_MOVABLE];
    u32 orbit_start[MAX_MOVABLE];
    u64 distinct, explored, depth, initial, chunk, stack_bytes, merge_count;

    Level level;
    Slices slices;
    Releases releases;
    Slots slots;
    Table values, states;
    _Alignas(64) u64 memory_used, heap_used, rows_used, cursor;
    _Alignas(64) Lock lock, row_lock;
    Condition changed;
    u32 active;
    bool paused;
    Move *move;
};

#define EACH_FORMULA(i, group) for (u32 i = (u32)RUN->layout.first[group]; i < RUN->layout.first[(group) + 1]; i++)
INLINE u32 count_of(Run *run, enum Group group) { return (u32)(run->layout.first[group + 1] - run->layout.first[group]); }

/* system.c */
void *map_space(u64 bytes, bool huge);
bool commit_space(void *from, u64 bytes); /* Must come before the first use of mapped space. */
void discard_space(void *from, u64 bytes); /* It holds zeros once it is committed again. */
void unmap_space(void *base, u64 bytes);
bool start_thread(Worker *worker, Thread *thread);
void join_thread(Thread thread);

/* memory.c */
void *map_zeros(u64 bytes, bool huge);
bool reserve(Region *region, u64 bytes, bool huge);
void release(Region *region);
void give_back(Run *run, Region *region);
bool count_memory(Run *run, u64 bytes);
bool extend(Run *run, Region *region, u64 bytes);
void *zeros(W *w, u64 bytes);
void grow(W *w, Region *region, u64 bytes);
void charge(W *w, Region *region, u64 from, u64 bytes);
bool table_open(Table *table, u32 bucket);
void table_close(Table *table);
/* False if another worker has filled it first, and then with what. */
INLINE bool fill_slot(u64 *slot, u64 *found, u64 entry, bool is_shared) {
    return is_shared ? SWAP_IF(*slot, *found, entry) : (*slot = entry);
}
void move_entries(Move *move);
void table_promise(W *w, Table *table, u32 entries);
INLINE void need(W *w, Region *region, u64 bytes) {
    if (!LIKELY(bytes <= region->charged)) grow(w, region, bytes);
}

/* control.c */
void set_halt(Run *run, enum Halt why);
NORETURN void halt(W *w, enum Halt why);
void start_work(W *w);
void stop_work(W *w);
bool pause_others(W *w);
void move_together(Run *run, Move *move);
void resume_others(W *w);
void attend(W *w);
bool attempt(W *w, void (*work)(W *, void *), void *argument);
INLINE void poll(W *w) {
    if (__atomic_load_n(&RUN->attention, __ATOMIC_RELAXED)) attend(w);
}

/* intern.c */
V intern(W *w, enum Tag tag, V shape, u32 size, const V *items);
void grow_stack(W *w, u64 words);
/* Room for this many more items above the top of the stack. */
INLINE V *room(W *w, u64 words) {
    if (words > (u64)(WORKER->stack_end - w->top)) grow_stack(w, words);
    return w->top;
}
INLINE V shape_of(enum Shape form) { return form << 3 | SYMBOLIC; } /* Other kinds use their tag. */
INLINE u64 mix(u64 a, u64 b) {
    __uint128_t product = (__uint128_t)(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd6e8feb86659fd93);
    return (u64)product ^ (u64)(product >> 64);
}
INLINE u32 hash_words(u64 seed, u32 size, const V *items) {
    u64 hash = seed;
    u32 i = 0;
    for (; i + 1 < size; i += 2) hash = mix(hash, items[i] | (u64)items[i + 1] << 32);
    if (i < size) hash = mix(hash, items[i]);
    return (u32)((hash * 0x9e3779b97f4a7c15) >> 32);
}
INLINE bool same_words(const V *a, const V *b, u32 size) {
    for (u32 i = 0; i < size; i++)
        if (a[i] != b[i]) return false;
    return true;
}

/* A node is padded with zeros to whole vectors, which rt_admits reads. */
INLINE u64 node_bytes(u32 size) { return (sizeof(Node) + size * sizeof(V) + 15) & ~15ull; }

/* releasing.c */
void begin_releases(Run *run);
void release_values(Run *run);
void forget_results(Worker *worker);
INLINE bool is_release_due(Run *run) { return LOAD(run->releases.allowed) < 0; }

/* Operations are cached on their operands. The third is a value, or one of these non-values. */
enum Cached {
    UNION_OF = 2 << 3 | BOOLEAN, INTERSECTION_OF = UNION_OF + 8, DIFFERENCE_OF = UNION_OF + 16,
    INSERTED = UNION_OF + 24, REMOVED = UNION_OF + 32, CONTAINED = UNION_OF + 40,
    SETTLED = UNION_OF + 48, RANGE_OF = UNION_OF + 56, PERMUTED = UNION_OF + 64,
    SIGNATURE = UNION_OF + 72, MERGED = UNION_OF + 80, APPENDED = UNION_OF + 88,
    TAIL_OF = UNION_OF + 96, SUBSET_OF = UNION_OF + 104, BIG_UNION_OF = UNION_OF + 112,
    RANGE_DESCRIBED = UNION_OF + 120, CLASHES_WITH = UNION_OF + 128, CHECKED = UNION_OF + 136,
    NUMBERED = UNION_OF + 144, OUTLINED = UNION_OF + 152, TEXT_OF = UNION_OF + 160,
    BAG_SUM = UNION_OF + 168, BAG_DIFFERENCE = UNION_OF + 176, PAIRED = UNION_OF + 184, SINGLE = UNION_OF + 192
};
INLINE Operation *operation_at(W *w, V a, V b, V c) {
    u64 hash = (a | (u64)b << 32) * 0x9e3779b97f4a7c15 + c * 0xd6e8feb86659fd93;
    return &WORKER->operations[(hash ^ hash << 29) >> (64 - OPERATION_BITS)];
}
#define CACHED(x, y, z, compute) ({ \
    Operation *known = operation_at(w, x, y, z); \
    V result = known->value; \
    if (!LIKELY(known->a == (x) && known->b == (y) && known->c == (z))) { \
        result = (compute); \
        *known = (Operation){x, y, z, result}; \
    } \
    result; })

/* compare.c */
int compare(W *w, V a, V b);
void check_comparable(W *w, V v);
void sort_values(W *w, V *items, u32 count);
u32 lower_bound(W *w, const Node *set, V x);

INLINE V key_at(W *w, const Node *f, u32 i) { return f->shape ? NODE(f->shape)->item[i] : SMALL_OF(i + 1); }

/* clashes.c */
INLINE u32 model_type(const Node *name) { return name->size > 2 && name->item[1] == '_' ? name->item[0] : 0; }
enum { BELOW_MODEL = 1, ABOVE_MODEL = 2, MIXED = BELOW_MODEL | ABOVE_MODEL };
u32 first_difference(W *w, V a, V b);
bool clash(W *w, V a, V b);
bool clash_among(W *w, V set, V absent);
bool clash_at(W *w, V set, V absent, u32 place);
bool is_mixed(W *w, const Node *set);
void check_elements(W *w, V set);

/* sets.c */
V sort_into_set(W *w, V *from);
V fields_pass(W *w, V x, u32 count, const V *tests);
V select_elements(W *w, V set, Filter *filter);

/* integers.c */
V integer_of(W *w, i64 i);
bool as_machine_integer(W *w, V v, i64 *out);
INLINE bool is_integer(V v) { return TAG(v) == SMALL || TAG(v) == BIG; }

/* symbolic.c */
V symbolic_admits(W *w, V set, V x);
V size_of_described(W *w, V set);

/* functions.c */
u32 find_position(W *w, V domain, V key, Position *known);
INLINE u32 position_in(W *w, V domain, V key) {
    u64 both = domain | (u64)key << 32;
    Position *known = &WORKER->positions[both * 0x9e3779b97f4a7c15 >> (64 - POSITION_BITS)];
    return LIKELY(known->domain_and_key == both) ? known->index : find_position(w, domain, key, known);
}
INLINE const Node *any_function(W *w, V f) {
    if (!LIKELY(TAG(f) == FUNCTION)) rt_fail(w);
    return NODE(f);
}
/* At least the size of `f` if the key is outside its domain. */
INLINE u32 index_of(W *w, const Node *f, V key) {
    if (f->shape) return position_in(w, f->shape, key);
    u32 offset = key - SMALL_OF(1);
    return offset >> 3 | offset << 29; /* Any other tag lands in the top bits. */
}
INLINE V apply(W *w, V f, V key) {
    const Node *node = any_function(w, f);
    u32 index = index_of(w, node, key);
    if (!LIKELY(index < node->size)) rt_fail(w);
    return node->item[index];
}
u32 position(W *w, V domain, V key);
V make_function(W *w, V domain, u32 size, const V *values);

/* packing.c. A node that is no value has a shape that no value has. */
enum { DELTA_SHAPE = 8 | BIG, OUTLINES_SHAPE = 16 | BIG };
INLINE Slot *slot_at(Run *run, u32 slot) { return (Slot *)run->slots.slots.base + slot; }
INLINE Bit *bit_at(Run *run, u32 bit) { return (Bit *)run->slots.bits.base + bit; }
INLINE V value_of_code(const Type *type, u32 code) {
    u32 block = 31 - (u32)__builtin_clz(code + 1);
    return type->values[block][code + 1 - (1u << block)];
}
/* There is none for an element of a set. */
INLINE V value_in_slot(Run *run, u32 slot, u32 code) {
    const Type *type = run->slots.places[slot_at(run, slot)->place].type;
    return slot_at(run, slot)->key && LOAD(type->division) == ELEMENTS ? 0 : value_of_code(type, code);
}
u32 code_of(W *w, Type *type, V v);
void keep_for_good(W *w, V v);
u32 slot_of(W *w, u32 place, V key);
void revise(W *w, u32 *setting, u32 value);
void flip_change(W *w, Bits *bits, u32 number, V old, V new);
void divide_variables(W *w, const V *state);
void close_slots(Slots *slots);
void begin_bits(W *w, Bits *bits);
INLINE void flip_bit(W *w, Bits *bits, u32 bit) {
    if (bit >= FIRST_LISTED_BIT) return rt_push(w, bit);
    while (bits->words <= bit / 32) bits->bitmap[bits->words++] = 0;
    bits->bitmap[bit / 32] ^= 1u << bit % 32;
}
void flip_code(W *w, Bits *bits, u32 slot, u32 code);
const u32 *end_bits(W *w, Bits *bits);
const u32 *pack_change(W *w, const V *old, const V *new, u64 *changed, u32 *added);

/* focus.c */
INLINE Member *member_at(W *w, u32 slot) { return (Member *)WORKER->focus.members.base + slot; }
Collection *collection_at(W *w, u32 place);
void learn_slots(W *w);
void list_members(W *w);
void focus_on(W *w, const u32 *packed);
INLINE const u32 *focused_state(W *w) { return (const u32 *)WORKER->focus.packed.base; }
INLINE void look_at(W *w, const u32 *state) {
    if (WORKER->in_focus != state) focus_on(w, WORKER->in_focus = state);
}
const u32 *members_of(W *w, u32 collection, u32 *count);
V selected_keys(W *w, u32 collection);
V assemble(W *w, u32 place);
INLINE V value_at(W *w, u32 place) {
    V *value = &WORKER->focus.values[place];
    return *value ?: (*value = assemble(w, place));
}
void unpack(W *w, V *state);
void close_focus(Focus *focus);
Changes changes_between(W *w, const u32 *a, const u32 *b, bool visible_only);
u32 visible_bits(W *w, u32 *out, const u32 *state);

/* selections.c */
INLINE Selection *selection_at(W *w, u32 collection) {
    return WORKER->focus.contents[place_in(collection)].collection->selections[selection_in(collection)];
}
void classify(W *w, Collection *it, u32 number, Member *member);
u32 selection_for(W *w, u32 place, Criterion criterion);

/* places.c */
INLINE V name_of_bits(W *w, const u32 *packed) { return intern(w, BIG, DELTA_SHAPE, packed_words(packed), packed); }
INLINE bool is_within_place(Run *run, u32 bit, u32 place) {
    const unsigned short *within = bit_at(run, bit)->within;
    return (within[0] == place) | (within[1] == place) | (within[2] == place) | (within[3] == place);
}
const u32 *bitmap_within(W *w, u32 place);
u32 *bits_within(W *w, const u32 *state, const u32 *places, u32 count);
V name_within(W *w, const u32 *state, u32 place);
const u32 *flip_places(W *w, const u32 *delta, const u32 *state, const u32 *places, u32 count);

/* recording.c */
INLINE bool is_current(W *w, u64 segment) {
    return (segment & DEEPEST_CHOICE) <= WORKER->memo.depth && WORKER->memo.segments[segment & DEEPEST_CHOICE] == segment;
}
INLINE u32 scattered(V v) { return (v * 0x9e3779b1u) >> 16 | v * 0x9e3779b1u << 16; } /* One to one. */
u32 key_for(W *w, u32 head);
void note_read(W *w, enum NodeKind kind, u32 about);
/* A node that has grown leaves behind a look-up that always leads to the larger one. */
INLINE const u32 *current_node(W *w, u32 link) {
    const u32 *words = WORKER->memo.words;
    while (words[link] == NODE_HEAD(BY_SLOT, RUN->slots.place_count)) link = words[link + 3];
    return words + link;
}
void stop_recording(W *w);
void record_step(W *w, const Transition *step, u32 added);
INLINE bool is_memo_outdated(W *w) { return WORKER->memo.is_outdated || WORKER->memo.revision != LOAD(RUN->slots.revision); }
Account *open_account(W *w, u32 formula);
void note_hits(W *w, u32 count);
void note_steps(W *w, u32 count);
V look_up_formula(W *w, u32 formula);
bool look_up_steps(W *w, u32 formula);
void begin_formula(W *w, u32 formula);
void end_formula(W *w, enum Link verdict);

/* columns.c */
Block *block_of(W *w);
void load_block(W *w, u32 count, u32 planes);

/* readings.c */
const Reading *slots_in_block(W *w);
const Reading *make_reading(W *w, u32 head, Reading *out);
INLINE u64 tag_of(W *w, u32 head) { return WORKER->block->number << 32 | head; }
/* It lasts until the next is asked for. */
INLINE const Reading *reading_of(W *w, u32 head) {
    Reading *known = &WORKER->block->readings[head * 0x9e3779b1u >> (32 - READING_BITS)];
    return LIKELY(known->tag == tag_of(w, head)) ? known : make_reading(w, head, known);
}
const Party *find_answer(W *w, u32 head, const Reading *reading, u32 index);
INLINE const Party *answer_for(W *w, u32 head, const Reading *reading, u32 index) {
    u32 known = reading->answer_of[index];
    return LIKELY(known) ? (const Party *)WORKER->answers.base + known - 1 : find_answer(w, head, reading, index);
}

/* sweep.c */
void sweep_formula(W *w, u32 formula, Verdicts *verdicts);
bool may_sweep(W *w);
bool sweep_next(W *w);

/* parts.c */
INLINE bool is_first_read(W *w, u64 *read) {
    if (is_current(w, *read)) return false;
    *read = w->segment;
    return true;
}
void read_slot(W *w, u32 slot);
void read_place(W *w, u32 place);
u32 listed_collection(W *w, Part set);

/* changes.c */
INLINE void turn_to_step(W *w, const u32 *delta) {
    if (WORKER->memo.delta != delta) WORKER->memo.delta = delta, WORKER->memo.step++;
}
V name_of_change(W *w, const u32 *delta, u32 about);
V change_within(W *w, u32 about);
void read_sameness(W *w, u32 variable);

/* overwrites.c */
void note_overwrite(W *w, u32 place);
void read_overwritten(W *w, u32 place);
u32 end_overwrites(W *w, u32 *places);

/* verdicts.c */
void judge_sources(W *w);
void judge_batch(W *w);

/* formulas.c */
bool holds_in(W *w, u32 formula, const u32 *state);
bool holds_in_step(W *w, u32 formula, const u32 *to);
V value_in_state(W *w, u32 formula, const u32 *state);
void run_next(W *w, bool is_recorded);
void generate(W *w);

/* permuting.c */
u32 movable_index(Run *run, V v);
V permute(W *w, V v, V permutation);
V swapping(W *w, u32 a, u32 b);
bool is_symmetric(W *w, V v);
u32 signature(W *w, V v, V of, const u32 *colours);

/* images.c */
V key_of_place(W *w, u32 number);
u32 slot_signature(W *w, u32 slot, u32 code, V of, const u32 *colours);
void signatures_after(W *w, Changes changes, u32 *sums);
u32 *image_after(W *w, Changes changes, V permutation);
void forget_images(Images *images);
void close_images(Images *images);

/* symmetry.c */
u32 *canonical_image(W *w, const u32 *visible, V view);

/* lanes.c */
void list_group(W *w);
void forget_lanes(Lanes *lanes);
const Four *lanes_of_change(W *w, const u32 *state, V view);
const Four *lanes_of_focus(W *w);
void give_lanes_to_block(W *w);
bool recall_lanes(W *w, u64 step, Four *out);
void remember_lanes(W *w, u64 step, const Four *lanes);
INLINE Four scramble_lanes(Four x) {
    x = (x ^ x >> 16) * 0x7feb352d;
    return x ^ x >> 15;
}
/* Of the lanes of a state after a change. It does not depend on their order. */
INLINE u64 sum_of_lanes(Run *run, const Four *lanes, const Four *change) {
    Four sum = {0};
    SHORT_LOOP
    for (u32 i = 0; i < run->lane_count / 4; i++) sum += scramble_lanes(lanes[i] + change[i]);
    return sum[0] + sum[1] + sum[2] + sum[3];
}

/* identity.c. A step's hash follows from its transition by sums or by lanes, or else it comes late. */
INLINE bool has_sums(Run *run) { return run->hashing == BY_SUMS; }
INLINE bool has_lanes(Run *run) { return run->hashing == BY_LANES; }
void choose_hashing(Run *run);
u64 sum_of_bits(W *w, const u32 *state);
u32 *identity_of(W *w, const u32 *state, V view);
void identify(W *w, Successor *it);
bool is_equivalent(W *w, const Successor *it, const Row *row);
/* Its low bit keeps an unmerged state from being taken for one of the search before it. */
INLINE u32 hash_of_sum(Run *run, u64 sum) {
    return ((u32)((sum ^ sum >> 32) * 0x9e3779b97f4a7c15 >> 32) & ~1u ?: 2) | run->unmerged;
}

/* states.c */
INLINE Row *row_of(Run *run, u32 id) { return (Row *)(run->rows.base + ((u64)id << run->row_shift)); }
INLINE const u32 *state_in(Run *run, u32 id) {
    Row *row = row_of(run, id);
    return run->reduced ? row_of(run, LOAD(row->words[REPRESENTATIVE]))->words + REDUCED_HEAD : row->words;
}
/* Of a state that was stored under a view or a symmetry. */
INLINE V view_in(Run *run, u32 id) { return row_of(run, LOAD(row_of(run, id)->words[REPRESENTATIVE]))->words[VIEW_VALUE]; }
enum { STATE_BUCKET = 8 }; /* A line of the cache. */
INLINE u64 home_of(u32 hash, u32 bits) { return hash >> (32 - bits) & ~(STATE_BUCKET - 1u); }
/* A row that has the hash, if one is quickly found, or else 0. */
INLINE u32 guess_id(const u64 *table, u32 bits, u32 hash) {
    const u64 *bucket = table + home_of(hash, bits);
    u64 found = 0;
    for (u32 i = 0; i < STATE_BUCKET; i++) {
        u64 entry = LOAD(bucket[i]);
        found = __builtin_unpredictable(entry >> 32 == hash) ? entry : found;
    }
    return (u32)found;
}
u32 find_state(W *w, Successor *it);
bool add_state(W *w, Successor *it);
u32 keep_unlisted(W *w, const u32 *state);
void number_new_states(W *w);

/* search.c */
void do_task(Worker *worker);
void share_task(Run *run, Task *task, u32 workers);
bool is_full(Run *run);

/* steps.c */
INLINE bool do_steps_matter(Run *run) {
    return !run->stored_are_inside || run->layout.keep_graph || count_of(run, STEP) || count_of(run, ACTION_CONSTRAINT);
}
INLINE Transition *transition_at(W *w, u32 place) { return (Transition *)((u32 *)WORKER->transitions.base + place); }
INLINE const u32 *delta_of(W *w, const Transition *it) { return it->bitmap + WORKER->stride; }
INLINE u32 *pool_room(W *w, u64 words) {
    need(w, &WORKER->pool, (WORKER->pooled + words) * sizeof(u32));
    return (u32 *)WORKER->pool.base + WORKER->pooled;
}
INLINE void turn_to(W *w, u32 index) {
    Worker *worker = WORKER;
    worker->source_index = index;
    worker->parent = worker->sources[index].parent;
    worker->source = worker->sources[index].state;
    worker->subject = NULL;
}
Source *add_source(W *w, u32 parent);
INLINE u32 *padded_source(W *w, u32 index) { return (u32 *)WORKER->padded.base + (u64)index * WORKER->stride; }
INLINE Four *lanes_of_source(W *w, u32 index) { return (Four *)(padded_source(w, index) + WORKER->width); }
Transition *recorded_transition(W *w, u32 link, u32 index);
Transition *made_transition(W *w, const u32 *delta, u64 changed, u32 action);
const V *values_made(W *w, const Transition *it);
void add_steps(W *w, Transition *it, const Mask *states);
void add_step(W *w, Transition *it);
void order_steps(W *w);
void drop_steps(W *w);

/* successors.c */
u32 fill_batch(W *w, u32 from, u32 count);
const u32 *keep_lanes(W *w, const Four *own, const Four *change);
void give_lanes(W *w, Successor *it);

/* explore.c */
void explore_initial(W *w);
void explore(W *w, u32 first, u32 count);
void take_waiting_steps(W *w);
bool store_state(W *w, const u32 *state, u32 parent, u32 ordinal);
void forget_rows(Worker *worker);
void abandon_state(W *w);
void limit_keys(Run *run, u64 last);
void report(W *w, enum Finding finding, u32 id);

#endif
