/* The standard's rule of order, on plain lists. Whichever sender a receive got, it must have that
 * sender's oldest fitting message that no earlier receive took and no cancel removed. */
#include "soak.h"

static bool fits(int wanted, int actual) { return wanted == ANY || wanted == actual; }

bool admits(Pattern pattern, Endpoint sender, int tag) {
    return fits(pattern.rank, sender.rank) && fits(pattern.lane, sender.lane) &&
           fits(pattern.tag, tag);
}

static int by_turn(const void *left, const void *right) {
    long first = ((const Receipt *)left)->turn, second = ((const Receipt *)right)->turn;
    return (first > second) - (first < second);
}

/* A message may be cancelled between a probe and the receive that was meant for it. */
static bool has_cancelled(const Plan *plan, int tag, int size) {
    for (int i = 0; i < plan->count; i++)
        if (plan->cancelled[i] && plan->messages[i].tag == tag && plan->messages[i].size == size)
            return true;
    return false;
}

static void audit_peer(const Round *round, int lane, int peer, const Plan *plan,
                       const Receipt *receipts, int count) {
    Endpoint sender = peer_of(round, lane, peer);
    bool *gone = memcpy(allocate(plan->count), plan->cancelled, plan->count);
    for (const Receipt *receipt = receipts; receipt < receipts + count; receipt++) {
        if (receipt->peer != peer) continue;
        int i = 0;
        while (i < plan->count && (gone[i] || !fits(receipt->pattern.tag, plan->messages[i].tag)))
            i++;
        describe("%s, lane %d: receive %ld is owed message %d of rank %d, lane %d", round->name,
                 lane, receipt->turn, i, sender.rank, sender.lane);
        CHECK_BELOW(i, plan->count);
        CHECK(admits(receipt->pattern, sender, receipt->tag));
        CHECK_EQUAL(receipt->tag, plan->messages[i].tag);
        CHECK_EQUAL(receipt->size, plan->messages[i].size);
        check_message(receipt->bytes, sender.rank, plan->messages[i].identity, receipt->size);
        CHECK(fits(receipt->probed_size, receipt->size) ||
              has_cancelled(plan, receipt->tag, receipt->probed_size));
        gone[i] = true;
        totals[MESSAGES]++;
        totals[BYTES] += receipt->size;
    }
    describe("%s, lane %d", round->name, lane);
    for (int i = 0; i < plan->count; i++)
        if (!gone[i]) FAIL("message %d of rank %d, lane %d is lost", i, sender.rank, sender.lane);
    free(gone);
}

void audit(const Round *round, int lane, const Plan *plans, Receipt *receipts, int count) {
    qsort(receipts, count, sizeof *receipts, by_turn);
    for (int peer = 0; peer < peers_in(round); peer++)
        audit_peer(round, lane, peer, &plans[peer], receipts, count);
    for (int i = 0; i < count; i++) free(receipts[i].bytes);
}
