/* A level is explored in slices. One ends where the level does, or sooner if the memory is nearly
 * full or the host asks. The host may then save the new states, or move them to the archive.
 */
#ifndef LEVELS_H
#define LEVELS_H

typedef struct Archive Archive;
typedef void Task(W *w);
struct Successor;

/* The host reads and writes this in place. Only `is_ending` may be set while workers run. */
typedef struct {
    u64 first, end; /* The numbers of the states of the level. */
    u64 base;       /* What the host adds to a parent, once the run holds only a slice. */
    u64 most_memory, most_held; /* A slice ends near this much in all, or in stored states. */
    u64 is_ending;
    void (*make_room)(void); /* Ends a slice in the middle of Init, which cannot be left. */
} Level;

typedef struct {
    Task *task;       /* What a new thread does. */
    u64 promised;     /* What the table of states was promised when the slice began. */
    Archive *archive; /* See storage/csrc/archive.h. */
    bool is_apart;    /* Whether the run holds only a slice, so that the host keeps the levels. */
    /* Set if an archived state must never be checked again. */
    bool (*is_archived)(W *w, const struct Successor *it);
} Slices;

/* The step that first led to a state. */
typedef struct {
    u32 ordinal, action;
} Origin;

#endif
