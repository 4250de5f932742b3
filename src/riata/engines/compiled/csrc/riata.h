/* What generated code may use. It includes no system header, to keep model builds quick.
 *
 * A value is one 32-bit word. Small integers and Booleans are the word itself; everything else is
 * a node that exists once, so two values are equal exactly when their words are. The word 0 is
 * "no value". Sets, and the domains of functions, are stored in the order of compare.c.
 *
 * An operation that has no value calls rt_fail, which says nothing about why: the reference
 * evaluator repeats the step and words the error.
 */
#ifndef RIATA_H
#define RIATA_H

typedef __UINT32_TYPE__ u32;
typedef __UINT64_TYPE__ u64;
typedef __INT32_TYPE__ i32;
typedef __INT64_TYPE__ i64;
typedef u32 V;
typedef u64 Part; /* A value, below where in the state it came from. See parts.c. */
typedef __UINTPTR_TYPE__ Cell; /* One entry of a frame: a value or a pointer. */

#define INLINE static inline __attribute__((always_inline, unused))
#define NORETURN __attribute__((noreturn, cold))
#ifdef _WIN32
#define EXPORT __attribute__((dllexport))
#else
#define EXPORT __attribute__((visibility("default")))
#endif
#define LIKELY(c) __builtin_expect(!!(c), 1)

enum Tag { FUNCTION, SMALL, STRING, MODEL, SET, BOOLEAN, BIG, SYMBOLIC };
enum { FALSE = BOOLEAN, TRUE = 8 | BOOLEAN, EMPTY_SET = 8 | SET, EMPTY_TUPLE = 16 | FUNCTION };
enum { CLASH = 16 | BOOLEAN }; /* No value: the answer of a membership that kinds leave open. */
#define TAG(v) ((v) & 7)
#define SMALL_OF(i) ((V)(i) << 3 | SMALL)
#define INT_OF(v) ((i32)(v) >> 3)
#define BOOL(c) ((c) ? TRUE : FALSE)

typedef struct {
    u32 size;
    V shape; /* For a function, its domain, or 0 if that is 1..size. Else see shape_of. */
    V item[];
} Node;

/* The part of a worker that generated code reads. */
typedef struct {
    char *heap;
    V *constants;
    V *top; /* Of the stack on which the items of a new value are collected. */
    u64 depth; /* In units of CALL and of DEFINITION. */
    u32 plain_tags; /* A bit for each tag whose values never clash with one another. */
    u32 action; /* The one that names the step which is being generated. */
    u32 steps; /* Changes with each successor. */
    u32 *taken; /* Nonzero for each branch of Next that has been taken. */
    u32 recording; /* Whether what is read is being noted. See recording.c. */
    u32 nested;    /* Nonzero where choices and tests are not recorded, since more code comes after them. */
    u32 solving;   /* Nonzero while an action is solved only to learn if it can be, with its choices. */
    u32 clashed;
    u32 is_of_step; /* Whether the recording is of a formula whose next state is given. */
    u64 segment;
} W;

#define NODE(v) ((const Node *)(w->heap + (u64)((v) & ~7u) * 2))

/* A state is a vector of values, and has TLCGet("level") just before it. */
typedef V Formula(W *w, const V *s, V *n);
typedef int Predicate(W *w, V element, const V *captured);
typedef int Continuation(W *w, Cell *up, V *n);
typedef struct {
    Cell kept[2];
    Part (*compute)(W *w, Cell *up);
    Cell *up;
} Thunk;
typedef struct {
    void *function;
    Cell *up;
} Closure;

NORETURN void rt_fail(W *w);
NORETURN void rt_unassigned(W *w, const V *slot);
void rt_poll(W *w);
#define CALL 1ull
#define DEFINITION (1ull << 32)
void rt_enter(W *w, u64 step); /* Ends with w->depth -= step. */
void rt_emit(W *w, u32 action);
void rt_offer(W *w, u32 action); /* What a simulation calls in its place. */
int rt_has_offers(W *w);
int rt_enabled(W *w, Continuation *action, Cell *up, const V *s, V guesses, int divides);
V rt_constant(W *w, u32 index, Formula *compute);
Part rt_force(W *w, Thunk *thunk);
Part rt_kept(W *w, const Cell *kept); /* Two cells, of which the first starts as 0. */
Part rt_keep_value(W *w, Cell *kept, Part value);
V rt_try(W *w, Thunk *thunk); /* 0 if it has no value. */
int rt_fails(W *w, Thunk *thunk);
V rt_host(W *w, u32 operation, V level, u32 count, const V *args);
V rt_recall(W *w, u32 site, u64 a, u64 b, u64 c);
V rt_recall_always(W *w, u32 site, u64 a, u64 b, u64 c);
V rt_serial(W *w);
V rt_remember(W *w, u32 site, u64 a, u64 b, u64 c, V value);

/* choices.c, conditions.c and recording.c */
typedef struct {
    u64 index, count;
    u32 at, position, depth, is_rejoining;
} Choice;
void rt_choose(W *w, Choice *choice, u64 count);
V rt_choose_element(W *w, Choice *choice, Part set);
int rt_next(W *w, Choice *choice);
typedef struct {
    u64 segment;
    u32 resumes; /* Whether the recording goes on after it. */
    u32 at, node, depth, reads, used; /* `at` is 0 unless it has a tree of its own. */
} OpenTest;
int rt_begin_test(W *w, OpenTest *test);
int rt_end_test(W *w, const OpenTest *test, int verdict);
int rt_may_admit(W *w, V answer);
void rt_unrepeatable(W *w);
void rt_effect(W *w);

/* parts.c */
enum { ALTERED = 1 << 22 }; /* The flag of a copy that may differ from the state. */
#define VARIABLE(word, index, flags) ((u64)(((index) + 1) | (flags)) << 32 | (word))
void rt_read_whole(W *w, Part part);
static inline __attribute__((unused)) V rt_whole(W *w, Part part) {
    if (w->recording) rt_read_whole(w, part);
    return (V)part;
}
void rt_read_change(W *w, u32 variable);
void rt_read_step(W *w);
#define PRIMED(word, index) (w->is_of_step ? rt_read_change(w, index) : (void)0, VARIABLE(word, index, ALTERED))
V rt_outline(W *w, Part part);
V rt_for_variable(W *w, u32 variable, Part value);
V rt_to_assign(W *w, u32 variable, Part value);
int rt_is_unchanged(W *w, u32 variable, V before, V after);
int rt_parts_equal(W *w, Part a, Part b);
Part rt_part_apply(W *w, Part f, V key);
Part rt_part_to_replace(W *w, Part f, V key, u32 site);
Part rt_part_replace(W *w, Part f, V key, Part old, Part new);
Part rt_part_overwrite(W *w, Part f, V key, Part old, Part new, u32 variable);
Part rt_part_update(W *w, Part f, V key, Part changed);
Part rt_part_to_rebuild(W *w, u32 variable, V domain);
V rt_part_for_key(W *w, Part f, V key, Part new);
Part rt_part_domain(W *w, Part f);
Part rt_part_merge(W *w, Part f, Part g);
Part rt_part_union(W *w, Part a, Part b);
Part rt_part_difference(W *w, Part a, Part b);
typedef struct {
    u32 count, captured; /* Of the words: first the fields and values of the tests, then what the code uses. */
    const V *words;
    Predicate *predicate; /* NULL if the tests are all that there is. */
    int is_exact;         /* Set if each element of the result has passed. */
} Filter;
Part rt_part_select(W *w, Part set, Filter *filter);
Part rt_part_as_copy(W *w, Part part, u32 variable);
Part rt_part_add_bags(W *w, Part a, Part b);
Part rt_part_subtract_bags(W *w, Part a, Part b);
Part rt_part_without_keys(W *w, Part f, V keys);
V rt_part_keys_among(W *w, Part f, V keys);
int rt_part_is_empty(W *w, Part f);
V rt_part_probe(W *w, Part set, V elements);
V rt_part_admits(W *w, Part set, V x);
V rt_part_includes(W *w, V subset, Part set);
V rt_part_cardinality(W *w, Part set);

/* assign.c */
enum { MISMATCH = -3 }; /* No value has this word, and no mask this many bits. */
V rt_assign(W *w, V *slot, V value);
V rt_equate(W *w, V *slot, V value);
u32 rt_keep(W *w, const V *s, V *n, u32 mask);
void rt_release(V *n, u32 mask);

/* compare.c */
int rt_same(W *w, V a, V b);

/* clashes.c */
int rt_unequal(W *w, V a, V b);
V rt_foreign(W *w, V x);

/* integers.c */
V rt_add(W *w, V a, V b);
V rt_subtract(W *w, V a, V b);
V rt_multiply(W *w, V a, V b);
V rt_divide(W *w, V a, V b);
V rt_remainder(W *w, V a, V b);
V rt_power(W *w, V a, V b);
V rt_negate(W *w, V a);
V rt_bit_and(W *w, V a, V b);
V rt_bit_or(W *w, V a, V b);
V rt_bit_xor(W *w, V a, V b);
int rt_less(W *w, V a, V b);
V rt_between(W *w, V x, V low, V high);

/* sets.c */
void rt_push(W *w, V item);
V rt_set(W *w, V *from);
V rt_sorted_set(W *w, V *from);
V rt_set_of(W *w, u32 count, const V *items);
V rt_admits(W *w, V set, V x);
V rt_subset(W *w, V a, V b);
V rt_union(W *w, V a, V b);
V rt_intersection(W *w, V a, V b);
V rt_difference(W *w, V a, V b);
V rt_insert(W *w, V set, V x);
V rt_remove(W *w, V set, V x);
V rt_big_union(W *w, V sets);
V rt_cardinality(W *w, V set);
V rt_set_to_sequence(W *w, V set);

/* symbolic.c */
V rt_any_set(W *w, V v);
V rt_listed(W *w, V v);
V rt_describe_range(W *w, V low, V high);
V rt_describe_subsets(W *w, V base);
V rt_describe_k_subsets(W *w, V size, V base);
V rt_describe_functions(W *w, V domain, V into);
V rt_describe_fields(W *w, V domain, const V *ranges);
V rt_is_subset(W *w, V x, V size); /* Of any size, if that is 0. */
V rt_settle(W *w, V described);
V rt_range(W *w, V low, V high);
u64 rt_count(W *w, V set);
V rt_nth(W *w, V set, u64 index);

/* functions.c */
V rt_build(W *w, V shape, u32 count, const V *items);
V rt_pair(W *w, V a, V b);
V rt_function(W *w, V *from, V domain);
V rt_lookup(W *w, V f, V key);
V rt_apply(W *w, V f, V key);
V rt_to_replace(W *w, V f, V key, u32 site);
V rt_replace(W *w, V f, V key, V value);
V rt_domain(W *w, V f);
V rt_is_function_on(W *w, V f, V domain); /* A sequence, if the domain is 0. */
V rt_singleton(W *w, V key, V value);
V rt_merge(W *w, V f, V g);
const Node *rt_sequence(W *w, V s);
const V *rt_tuple(W *w, V t, u32 size);
V rt_length(W *w, V s);
V rt_append(W *w, V s, V x);
V rt_head(W *w, V s);
V rt_tail(W *w, V s);
V rt_concatenate(W *w, V s, V t);
V rt_subsequence(W *w, V s, V first, V last);
int rt_equal_subsequences(W *w, V s, V first, V last, V t, V from, V to);

/* bags.c */
V rt_without_keys(W *w, V f, V keys);
V rt_add_bags(W *w, V a, V b);
V rt_subtract_bags(W *w, V a, V b);

/* text.c */
V rt_to_string(W *w, V v);

/* Fast paths. They are macros so that an unoptimised build has them too. */
#define BOTH_SMALL(a, b) LIKELY(((((a) ^ SMALL) | ((b) ^ SMALL)) & 7) == 0)
#define NEXT_OF(choice) ((choice).at ? rt_next(w, &(choice)) : ++(choice).index < (choice).count)
#define TEST(e) ({ OpenTest test_; int known_ = rt_begin_test(w, &test_); known_ < 0 ? rt_end_test(w, &test_, !!(e)) : known_; })
#define FAIL (rt_fail(w), 0)
#define READ(slot) ((slot) ?: (rt_unassigned(w, &(slot)), 0))
#define CONSTANT(index, compute) (w->constants[index] ?: rt_constant(w, index, compute))
#define ELEMENT(set, i) (LIKELY(TAG(set) == SET) ? NODE(set)->item[i] : rt_nth(w, set, i))
#define IS_SHAPED(v, form, count) \
    (TAG(v) == FUNCTION && NODE(v)->shape == (form) && NODE(v)->size == (count))
#define TRUTH(e) ({ V t_ = (e); t_ == TRUE || (t_ != FALSE && FAIL); })
/* These combine answers, which are TRUE, FALSE or CLASH. */
#define THEN(a, b) ({ V a_ = (a); a_ == TRUE ? (b) : a_; })
#define EITHER(a, b) ({ V a_ = (a), b_ = a_ == TRUE ? a_ : (b); b_ == FALSE ? a_ : b_; })
#define BOTH(a, b) ({ V a_ = (a), b_ = a_ == FALSE ? a_ : (b); b_ == TRUE ? a_ : b_; })
#define WITHOUT(a) ({ V a_ = (a); a_ == CLASH ? a_ : a_ ^ TRUE ^ FALSE; })
/* These update a variable with one more answer, and say whether it may be, or is now, TRUE. */
#define EVERY(so_far, a) ({ V a_ = (a); LIKELY(a_ == TRUE) || (so_far = a_) != FALSE; })
#define SOME(so_far, a) ({ V a_ = (a); a_ != FALSE && (so_far = a_) == TRUE; })
/* The operands of the rest are variables or literals. */
#define ARE_PLAIN(a, b) (TAG(a) == TAG(b) && w->plain_tags >> TAG(a) & 1)
#define EQUAL(a, b) ((a) == (b) || (!ARE_PLAIN(a, b) && !rt_unequal(w, a, b)))
#define EQUAL_TO(a, partless) ((a) == (partless) || (TAG(a) != TAG(partless) && !rt_unequal(w, a, partless)))
#define LESS(a, b) (BOTH_SMALL(a, b) ? (i32)(a) < (i32)(b) : rt_less(w, a, b))

#endif
