/* Keep memory flat: between two behaviours, forget every value but those that must last.
 *
 * Those are the words in generated code, the constants and the initial states. All that is older
 * than the newest of them is kept too, so that nothing has to move.
 */
#include "walk.h"

static u64 constants_known(const Run *run) {
    u64 known = 0;
    for (u64 i = 0; i < run->layout.constants; i++) known += run->constants[i] != 0;
    return known;
}

bool has_new_constants(Walk *walk) {
    return walk->kept_constants < walk->run->layout.constants && constants_known(walk->run) > walk->kept_constants;
}

void keep_heap(W *w, Walk *walk) {
    mark_heap(w, &walk->kept);
    walk->kept_constants = constants_known(RUN);
}

void recycle_heap(Walk *walk) {
    u64 from = walk->kept.next / 2;
    rewind_heap(walk->run, &walk->kept);
    if (walk->digests.charged > from) memset(walk->digests.base + from, 0, walk->digests.charged - from);
    if (walk->recent_count) memset(walk->recent, 0, RECENT_BYTES);
}
