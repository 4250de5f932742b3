/* ToString, as `show` in printer.py writes it. Long texts, described sets and integers past 64
 * bits are left to the host.
 */
#include "run.h"

enum { MOST_CHARACTERS = 1024 };

typedef struct {
    u32 size;
    bool is_for_host;
    V item[MOST_CHARACTERS];
} Text;

static void text_put(Text *text, V character) {
    if (text->size < MOST_CHARACTERS) text->item[text->size++] = character;
    else text->is_for_host = true;
}

static void text_ascii(Text *text, const char *ascii) {
    while (*ascii) text_put(text, (V)*ascii++);
}

static void text_digits(Text *text, u64 number) {
    if (number >= 10) text_digits(text, number / 10);
    text_put(text, (V)('0' + number % 10));
}

static void text_name(Text *text, const Node *name, u32 from) {
    for (u32 i = from; i < name->size; i++) text_put(text, name->item[i]);
}

static void text_quoted(Text *text, const Node *string) {
    text_put(text, '"');
    for (u32 i = 0; i < string->size; i++) switch (string->item[i]) {
        case '"': text_ascii(text, "\\\""); break;
        case '\\': text_ascii(text, "\\\\"); break;
        case '\n': text_ascii(text, "\\n"); break;
        case '\t': text_ascii(text, "\\t"); break;
        case '\r': text_ascii(text, "\\r"); break;
        case '\f': text_ascii(text, "\\f"); break;
        default: text_put(text, string->item[i]);
    }
    text_put(text, '"');
}

static bool is_field_name(W *w, V key) {
    if (TAG(key) != STRING) return false;
    bool has_letter = false;
    for (u32 i = 0; i < NODE(key)->size; i++) {
        V character = NODE(key)->item[i];
        if ((character | 32) - 'a' < 26) has_letter = true;
        else if (character - '0' >= 10 && character != '_') return false;
    }
    return has_letter;
}

static void text_value(W *w, Text *text, V v);

static void text_list(W *w, Text *text, const char *open, const Node *node, const char *close) {
    text_ascii(text, open);
    for (u32 i = 0; i < node->size && !text->is_for_host; i++) {
        if (i) text_ascii(text, ", ");
        text_value(w, text, node->item[i]);
    }
    text_ascii(text, close);
}

static void text_function(W *w, Text *text, const Node *node) {
    const V *keys = NODE(node->shape)->item;
    bool is_record = true;
    for (u32 i = 0; i < node->size && is_record; i++) is_record = is_field_name(w, keys[i]);
    text_put(text, is_record ? '[' : '(');
    for (u32 i = 0; i < node->size && !text->is_for_host; i++) {
        if (i) text_ascii(text, is_record ? ", " : " @@ ");
        if (is_record) text_name(text, NODE(keys[i]), 0);
        else text_value(w, text, keys[i]);
        text_ascii(text, is_record ? " |-> " : " :> ");
        text_value(w, text, node->item[i]);
    }
    text_put(text, is_record ? ']' : ')');
}

static void text_value(W *w, Text *text, V v) {
    i64 number;
    if (TAG(v) == BOOLEAN) {
        text_ascii(text, v == TRUE ? "TRUE" : "FALSE");
    } else if ((TAG(v) == SMALL || TAG(v) == BIG) && as_machine_integer(w, v, &number)) {
        if (number < 0) text_put(text, '-');
        text_digits(text, number < 0 ? -(u64)number : (u64)number);
    } else if (TAG(v) == STRING) {
        text_quoted(text, NODE(v));
    } else if (TAG(v) == MODEL) {
        const Node *name = NODE(v);
        bool is_fraction = name->size >= 2 && name->item[0] == '.' && name->item[1] == '_';
        text_name(text, name, is_fraction ? 2 : 0);
    } else if (TAG(v) == SET) {
        text_list(w, text, "{", NODE(v), "}");
    } else if (TAG(v) == FUNCTION) {
        if (NODE(v)->shape) text_function(w, text, NODE(v));
        else text_list(w, text, "<<", NODE(v), ">>");
    } else {
        text->is_for_host = true;
    }
}

static __attribute__((noinline)) V text_of(W *w, V v) {
    Text text;
    text.size = 0;
    text.is_for_host = false;
    text_value(w, &text, v);
    if (text.is_for_host) return rt_host(w, HOST_TO_STRING, 0, 1, &v);
    return intern(w, STRING, STRING, text.size, text.item);
}

V rt_to_string(W *w, V v) { return CACHED(v, 0, TEXT_OF, text_of(w, v)); }
