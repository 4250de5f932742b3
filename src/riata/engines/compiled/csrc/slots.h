/* How the values of variables are divided into slots, and what each worker keeps about them. */
#ifndef SLOTS_H
#define SLOTS_H

enum {
    MOST_PLACES = 2048,
    DEEPEST_PLACE = 4,
    MOST_PENDING = 256,
    MOST_MEMBERS = 255, /* A larger collection is kept whole. */
    MOST_ADDED = 48,    /* No recorded delta adds more members to a state. */
    MOST_SELECTIONS = 511,
    MOST_RANKED = 8192,
};

/* Shared by the workers */

enum Division {
    UNDECIDED, /* Only the empty set, or the empty function, has been seen. */
    ATOM,      /* One slot holds the code of the whole value. */
    FIXED,     /* A function on one domain, with a place for each key. */
    ELEMENTS,  /* A set, with a slot for each element that has been seen. */
    ENTRIES,   /* A function on any domain, such as a bag, with a slot for each key likewise. */
};

/* How the values at a place are divided. Places that a symmetry exchanges have the same type. */
typedef struct Type Type;
struct Type {
    u32 division;
    u32 has_misfits; /* Whether some value did not have the shape, and so was given a code. */
    u32 has_other_than_counts; /* Whether some entry was no positive integer, so that it is no bag. */
    V shape;
    u32 size;
    Type **parts;
    u32 codes;
    V *values[32]; /* By code, in blocks that double in size and so never move. */
};

/* A variable, or a part of one. Its number is also that of its slot. The variables come first. */
typedef struct {
    Type *type;
    u32 parent, first_part, variable;
} Place;
enum { NO_PLACE = MOST_PLACES };

typedef struct {
    u32 place;
    V key; /* Of a member of a collection. The code of one that is absent is 0. */
    u32 first_bit;
} Slot;

typedef struct {
    u32 slot, weight, next;
    unsigned short variable, is_hidden; /* By a view. */
    unsigned short within[DEEPEST_PLACE]; /* Its place, and those around that, or NO_PLACE. */
} Bit;

typedef struct {
    Place *places;
    Type *types;
    u32 place_count, type_count, slot_count, next_bit, next_listed_bit, member_bits;
    u32 revision; /* Changes whenever recordings may rest on an old meaning of a slot. */
    u32 hidden[BITMAP_WORDS];
    Region slots, bits;
    Lock lock;
} Slots;

/* Each worker's own */

/* What picks some members of a collection: tests of their fields, or code with the values that it
 * uses. With neither, it is those that `outer` leaves out. */
typedef struct {
    u32 outer; /* The selection that they are picked from, or 0. */
    V tests;
    Predicate *predicate;
} Criterion;

/* The members that may meet a criterion. */
typedef struct {
    Criterion criterion;
    bool is_doubtful; /* Whether it may be an error for some member. Such a one is selected. */
    u64 read, size_read;
    u64 version; /* Of the collection, when the rest was worked out. */
    V value;
    u32 count, members[MOST_MEMBERS];
} Selection;

typedef struct {
    u32 count;
    u32 members[2 * MOST_MEMBERS + MOST_PENDING]; /* The slots of those present, in the order of their keys. */
    u32 *ranked, ranked_count, differences;
    bool may_clash; /* Then no test of one member is independent of the others. */
    u32 selection_count;
    Selection *selections[MOST_SELECTIONS + 1]; /* By their numbers, which begin at 1. */
    u64 version; /* Changes with the members that are present. */
    u64 size_read;
} Collection;

typedef struct {
    u64 selections[(MOST_SELECTIONS + 1) / 64]; /* A bit for each that it is in. */
    u64 read; /* The segment of a recording that last read it. */
    u64 block; /* The last in which some state has it. */
    V key;
    u32 rank, flipped, is_listed;
} Member;
INLINE bool is_selected(const Member *it, u32 selection) { return it->selections[selection / 64] >> selection % 64 & 1; }

typedef struct {
    u64 read;
    Collection *collection;
    u32 *bitmap, known_bits; /* Its bits, of the first so many. */
    V name;                  /* Of its bits in the focus with this number. */
    u64 named_in;
    V change; /* The same for the delta with this number. */
    u64 changed_in, change_read, sameness_read;
} Content;

/* One state, unpacked. Moving to another costs as much as the two differ. */
typedef struct {
    u32 *codes;
    u64 number; /* Changes with the state. */
    u32 known_slots;
    u32 crowded; /* The collections that a recorded delta could make too large. */
    Content *contents;
    V *values; /* Of each place, or 0 if it has changed since it was last put together. */
    u32 pending_count, pending[MOST_PENDING]; /* Members that may have come or gone since they were listed. */
    u32 width; /* The most words of any bitmap so far. */
    u32 bitmap[BITMAP_WORDS + 1]; /* Padded with zeros, and without the flags of its first word. */
    Region code_space, members, packed, difference;
    Region hashed; /* The state whose lanes were last worked out. */
} Focus;

/* The bits of a code that differ between two states. */
typedef struct {
    u32 slot, flipped;
} SlotChange;
typedef struct {
    const SlotChange *first;
    u32 count;
} Changes;

/* A packed state, or a delta, that is being built. Its listed bits are on the stack. */
typedef struct {
    u32 words, members, *listed, bitmap[BITMAP_WORDS];
} Bits;

/* A place, with the number of a selection or else 0. */
#define COLLECTION(place, selection) ((place) | (selection) << 12)
INLINE u32 place_in(u32 collection) { return collection & 0xfff; }
INLINE u32 selection_in(u32 collection) { return collection >> 12 & MOST_SELECTIONS; }

#endif
