/* Strongly connected components, numbered as by `label_in_python` in liveness/components.py. */
#include "run.h"

typedef struct {
    u32 state, height, edge;
} Descent;

/* The edges of state s lead to targets[offsets[s]] and on. `low`, `stack` and `path` have room for
 * every state, and `low` starts as zeros.
 */
EXPORT void riata_label(u32 size, const u32 *offsets, const u32 *targets, u32 *labels, u32 *low,
                        u32 *stack, Descent *path) {
    u32 height = 0;
    for (u32 root = 0; root < size; root++) {
        if (low[root]) continue;
        u32 depth = 0;
        stack[height++] = root;
        path[depth++] = (Descent){root, low[root] = height, offsets[root]};
        while (depth) {
            Descent *at = &path[depth - 1];
            if (at->edge < offsets[at->state + 1]) {
                u32 head = targets[at->edge];
                if (low[head]) {
                    if (low[head] < low[at->state]) low[at->state] = low[head];
                    at->edge++;
                } else { /* The edge is looked at again on the way back. */
                    stack[height++] = head;
                    path[depth++] = (Descent){head, low[head] = height, offsets[head]};
                }
                continue;
            }
            depth--;
            if (low[at->state] != at->height) continue;
            while (height >= at->height) {
                u32 member = stack[--height];
                low[member] = ~0u;
                labels[member] = at->state;
            }
        }
    }
}
