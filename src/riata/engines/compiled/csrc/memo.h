/* What a worker remembers of running the model's formulas. recording.c explains it. */
#ifndef MEMO_H
#define MEMO_H

enum { DEEPEST_CHOICE = 63 };

/* A link is one of these, or else the place of a node among the words of the memo. */
enum Link {
    UNKNOWN,
    PASSES,     /* A formula is true here, and an action has no step. */
    FAILS,      /* A formula is false. */
    UNRECORDED, /* The code has to run. */
    FIRST_ROOT,
};

/* A node begins with its kind, and above that with what it is about. */
enum NodeKind {
    BY_SLOT, EMITS,
    BY_VALUE, BY_SIZE, /* Like BY_SLOT, these look something up and go on by its link. */
    BY_TEST,     /* Looks up the verdict of a tree of its own. It is about its number in the segment. */
    EACH_MEMBER, /* Goes on by the link for each member of a collection. */
    EACH_BRANCH, /* Has a count, and for each branch its number and its link. */
    NO_NODE,     /* The words at the links that are no places. */
};
#define NODE_HEAD(kind, about) ((kind) | (about) << 3)
/* BY_VALUE may be about the step at hand: its delta within a variable, or only whether there is any. */
enum { OF_STEP = 1 << 22, IF_ANY = OF_STEP << 1 };
enum { VERDICT_LINKS = 3, TEST_LINK = 6, TEST_WORDS }; /* A test is a look-up with two pairs, and then its tree. */

INLINE bool is_look_up(const u32 *node) { return (node[0] & 7) <= BY_TEST && (node[0] & 7) != EMITS; }

typedef struct __attribute__((packed, aligned(4))) {
    u32 head;
    u64 changed, sum; /* What the delta adds to `sum_of_bits`. */
    u32 action, overwritten; /* That many places follow the delta. See overwrites.c. */
    u32 delta[];
} Emits;
INLINE const u32 *places_of(const Emits *node) { return node->delta + packed_words(node->delta); }

enum { MOST_OVERWRITES = 64 };
typedef struct {
    u64 segment;
    u32 place;
} Overwrite;

typedef struct {
    u32 at, position; /* The link of a segment, and how far its choice has got. */
    u32 tests;
} Turn;

/* A way of looking up rests when it seldom succeeds. */
typedef struct {
    i32 doubt; /* Rises with misses. Below 0, it counts down a rest. */
    u32 rest;
} Trust;

INLINE bool is_resting(Trust *trust) { return trust->doubt < 0 && ++trust->doubt; }

enum { MOST_DOUBT = 2048, FIRST_REST = 1 << 12, LONGEST_REST = 1 << 20 };

INLINE void note_successes(Trust *trust, u32 count) {
    i32 worth = (i32)(count + (count + 1) / 2);
    trust->doubt = trust->doubt > worth ? trust->doubt - worth : 0;
}

INLINE void note_failure(Trust *trust) {
    if (++trust->doubt <= MOST_DOUBT) return;
    if (trust->rest < LONGEST_REST) trust->rest = 2 * trust->rest + FIRST_REST;
    trust->doubt = -(i32)trust->rest;
}

/* Of one formula. Recording is paid for by what look-ups save. */
typedef struct {
    i32 funds; /* In words of the memo. */
    Trust tree;
} Account;

typedef struct {
    u32 *words;
    Account *accounts, *account; /* One for each formula, and that of the one that is running. */
    u32 sweep_rest, sweep_failures;
    bool is_sweeping; /* Whether the code of Next runs for states out of their order. */
    u32 floor; /* A choice at less depth than this takes only the branch that the path gives. */
    u32 used, most, revision;
    u64 forgotten; /* The words that were used before, so that a link and this name a node. */
    bool is_outdated;
    bool is_off;      /* Until the formula that is running returns. */
    u32 cursor;       /* The link that is being recorded, or 0 on the way to it. */
    u32 depth;        /* Of the choices that the running code is within. */
    u32 path_length;
    u32 reads;        /* Changes with each that is noted, and with any that may be missed. */
    Turn path[DEEPEST_CHOICE + 1]; /* Leads to where following the memo had to stop. */
    u64 segments[DEEPEST_CHOICE + 1], segment_count;
    u32 overwrite_count;
    Overwrite overwrites[MOST_OVERWRITES];
    const u32 *delta; /* Of the step that a formula is about, or NULL. */
    u64 step;         /* Changes with that. */
    u64 value_count;
    Region space, values; /* The values that its nodes name, which must not be released. */
} Memo;

/* A look-up node is its head, a mask, and one more than that many pairs of a key and a link. */
enum { PROBES = 6 };

INLINE u32 link_for(const u32 *node, u32 key) {
    u32 mask = node[1];
    const u32 *pair = node + 2 + 2 * (key & mask);
    for (u32 i = 1; !LIKELY(pair[0] == key); i++) {
        if (i > mask || i == PROBES) return UNKNOWN;
        pair = node + 2 + 2 * ((key + i) & mask);
    }
    return pair[1];
}

/* A mask of variables has two more bits: one for every step, and one for initial states alone. */
#define EVERY_STEP (1ull << 63)
INLINE u64 variable_mask(u32 variable) { return 1ull << variable % 62; }

#endif
