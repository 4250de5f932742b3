/* Log validation. These files are one unit, which is added to the runtime only when it is needed.
 *
 * What was logged is kept as values, in which a name may be a string or a model value and a tuple
 * may be a set. A tuple that cannot be a set is wrapped in a record of the shape `ordered`. An argument
 * of which only parts are known is pairs of a path and a value, in a record of the shape `partly`.
 */
#include <stdlib.h>

#include "recycling.h"

/* The enumerations and structures that native.py mirrors. answers.py says what a question means. */
enum Question {
    MORE_TEXT, EVENT_AT, PLACE_OF, IS_LABEL, ROUTES_OF, POSITIONS, DOES_FIT, ALIGNMENT, ENTRY_OF,
    NAME_OF, STEPS_FROM, IS_SAFE, RECYCLED
};
enum Ending { EXPLAINED, STUCK, BREACH, HALTED };
enum Bound { NO_BOUND, MAX_STATES, MAX_HIDDEN };
enum Way { STUTTERS = 1, BY_EVALUATOR = 2 };
enum Field { ROUTES, ARGUMENTS, CLOCK, FIRST_PART }; /* Of an event. A part is a place and a value. */
enum Shown { LAST_NODE, SOURCE, REFUSED, AT_HAND };

typedef struct {
    u64 logs, arity, trackers, is_hasty;
    u64 max_states, max_hidden, window, max_window, max_stored, effort, max_line, heap_bytes;
    u64 hidden;  /* A tuple of the formulas of hidden actions. Formula 0 is the invariants. */
    u64 likely;  /* A function from strings to the model values that they likely stand for. */
    u64 null, open, open_text, ordered, partly, unit, unit_text;
} Settings;

typedef struct {
    u64 bound, log, line;
} Cut;

typedef struct {
    u64 accepted, sources, has_skipped;
    u64 log, line; /* The event that the last layer is for. */
    Cut cut;
    const V *text; /* Where the host puts more lines, as code points. */
    u64 length;
} Status;

typedef V Ask(u32 question, u32 a, u32 b, u32 c); /* 0 if the search is to halt. */

enum { HIDDEN_STEP = -1 };
typedef struct {
    u32 parent; /* Among the sources of its layer; for a source without hidden steps, in the last layer. */
    u32 log;    /* Whose event led here. */
    u32 hidden, level;
    V words[]; /* The state, and then for each log the last line that has been explained. */
} Entry;

typedef struct {
    char *entries; /* And after `room` of them, a table of twice as many slots. */
    u32 count, room;
} Entries;

/* As in tracking.py. Without hidden actions, the sources are the nodes of the layer before. */
typedef struct {
    Entries nodes, sources, beyond;
    struct { u32 source, hidden; } *waiting;
    u32 waiting_count, waiting_room, waited, taken;
    u32 log, line;
    bool is_complete, overflowed;
} Layer;

enum { NOT_PINNED = -1 };
typedef struct {
    Layer *ring;
    u64 first, last, stored;
    i64 pinned;
    bool is_safe, has_skipped;
    Cut forgotten;
} Tracker;

typedef struct {
    V *events; /* One for each line from `first` on, or 0 if that is blank. */
    u32 first, count, room;
    V clock; /* Of the last event. 0 until that is known: the host reads the first. */
    const V *at, *end; /* The text that has yet to be read. */
    bool has_ended;
} Log;

enum { REMEMBERED_BITS = 13 };
typedef struct {
    Run *run;
    Ask *ask;
    Settings settings;
    Status *status;
    u32 variables, width, entry_bytes;
    Log *logs;
    Tracker trackers[2];

    /* The step that is being taken. */
    Tracker *tracker;
    u64 layer;
    V event; /* 0 for a hidden step. */
    Entry *source, *candidate, *refused;
    const Entry *at_hand;
    u64 refused_layer;
    bool refused_is_source, at_hand_is_source;
    Region reached;
    u64 reached_count;

    HeapMark mark;
    Region old_heap;
    u64 recycle_at;
    Operation remembered[1 << REMEMBERED_BITS];

    V level, state[]; /* What a formula is given: the state, the arguments, the logged variables. */
} Validation;

#define OF_WORKER(w) ((Validation *)((char *)((Worker *)(w))->state - offsetof(Validation, state)))
#define SETTING(name) ((V)v->settings.name)

static V ask(W *w, Validation *v, enum Question question, u32 a, u32 b, u32 c) {
    stop_work(w);
    V answer = v->ask(question, a, b, c);
    start_work(w);
    if (!answer) halt(w, ASKED);
    return answer;
}

/* Results are kept by their operands and their kind, which is a question or one of these. */
enum { FITS = RECYCLED + 1, OUTLINE };
#define REMEMBERED(kind, x, y, compute) ({ \
    Operation *known = &v->remembered[mix((x) | (u64)(y) << 32, kind) >> (64 - REMEMBERED_BITS)]; \
    V result = known->value; \
    if (known->a != (x) || known->b != (y) || known->c != (kind)) { \
        result = (compute); \
        *known = (Operation){x, y, kind, result}; \
    } \
    result; })

static V ask_once(W *w, Validation *v, enum Question question, V a, V b) {
    return REMEMBERED(question, a, b, ask(w, v, question, a, b, 0));
}

/* A block of another size, with what fits of the old one. It counts as the run's memory. */
static void *resized(W *w, void *block, u64 old_bytes, u64 bytes) {
    void *made = count_memory(RUN, bytes - old_bytes) ? realloc(block, bytes) : NULL;
    if (!made) halt(w, OUT_OF_MEMORY);
    return made;
}

INLINE bool is_name(V x) { return TAG(x) == STRING || TAG(x) == MODEL; }
INLINE bool is_tuple(W *w, V x) { return TAG(x) == FUNCTION && !NODE(x)->shape; }

static bool starts_with(const V *text, u32 size, const char *start) {
    for (u32 i = 0; start[i]; i++)
        if (i == size || text[i] != (V)start[i]) return false;
    return true;
}

INLINE bool is_text(const Node *name, const char *text) {
    return name->size == strlen(text) && starts_with(name->item, name->size, text);
}

/* A tuple of the items from `from` up, which leave the stack. */
static V popped_tuple(W *w, V *from) {
    V tuple = intern(w, FUNCTION, 0, (u32)(w->top - from), from);
    w->top = from;
    return tuple;
}
