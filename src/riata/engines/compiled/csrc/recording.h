/* What the files that make and follow recordings share. See recording.c. */
#ifndef RECORDING_H
#define RECORDING_H

#include "run.h"

enum {
    FIRST_FUNDS = 1 << 17, MOST_FUNDS = 1 << 22, WORDS_A_MISS = 2, WORDS_A_HIT = 32, WORDS_A_STEP = 16, WORDS_A_BRANCH = 1,
};
enum Followed { FOLLOWED, REFUTED, MISSED };

#define MEMO (&WORKER->memo)

INLINE void earn(Account *account, u32 words) { account->funds += account->funds < MOST_FUNDS ? (i32)words : 0; }

/* recording.c */
u32 *pair_for(u32 *node, u32 key);
u32 new_node(W *w, u32 head, u32 second, u32 words);
u32 place_of_link(W *w, u32 at, u32 key);
bool begin_look_up(W *w, u32 head);
void leave_unrecorded(W *w);
void begin_segment(W *w, u32 at);
void end_segment(W *w, enum Link verdict);

/* following.c */
u32 key_of_node(W *w, const u32 *node);
enum Followed follow_from(W *w, u32 link, u32 depth);
u32 advance_path(W *w, u32 test);
u32 link_of_branch(W *w, Branch branch);
u32 retrace(W *w, u32 formula, const Branch *branches, u32 depth);

#endif
