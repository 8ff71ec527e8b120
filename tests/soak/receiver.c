/* The half of a lane that posts, probes, cancels and completes receives at random. */
#include "soak.h"

enum { MOST_POSTED = 64 };

static const Pattern ANYTHING = {ANY, ANY, ANY};

typedef struct {
    Layout layout;
    Receipt receipt;
} Posted;

/* Of one peer's messages with one tag. */
typedef struct {
    int awaited, longest;
} Stock;

struct Receiver {
    Lane *lane;
    Plan *plans;
    Stock (*stocks)[TAGS];
    int awaited, awaited_reports;
    /* How many receives may be posted. One more place is kept for ANYTHING. */
    int depth;
    Posted posted[MOST_POSTED + 1];
    /* Those of `posted`, then one for each peer's report. */
    MPI_Request *requests;
    long turns;
    Receipt *receipts;
    int received;
};

static MPI_Request *reports(Receiver *receiver) { return receiver->requests + receiver->depth + 1; }

Receiver *new_receiver(Lane *lane) {
    Receiver *receiver = allocate(sizeof *receiver);
    receiver->lane = lane;
    receiver->depth = MOST_POSTED >> draw(&lane->state, 7);
    receiver->plans = allocate(lane->peers * sizeof *receiver->plans);
    receiver->stocks = allocate(lane->peers * sizeof *receiver->stocks);
    receiver->requests = allocate((receiver->depth + 1 + lane->peers) * sizeof(MPI_Request));
    for (int place = 0; place <= receiver->depth; place++)
        receiver->requests[place] = MPI_REQUEST_NULL;
    for (int peer = 0; peer < lane->peers; peer++) {
        Plan plan = new_plan(lane->round, peer_of(lane->round, lane->self.lane, peer), lane->self);
        for (Message *message = plan.messages; message < plan.messages + plan.count; message++) {
            Stock *stock = &receiver->stocks[peer][message->tag];
            stock->awaited++;
            if (message->size > stock->longest) stock->longest = message->size;
        }
        receiver->plans[peer] = plan;
        receiver->awaited += plan.count;
        reports(receiver)[peer] = hear(lane, peer, REPORT, plan.cancelled, plan.count);
    }
    receiver->awaited_reports = lane->peers;
    receiver->receipts = allocate(receiver->awaited * sizeof *receiver->receipts);
    return receiver;
}

/* ---- Posting ---- */

/* Prefers what some message still fits. */
static Pattern draw_pattern(Receiver *receiver) {
    Lane *lane = receiver->lane;
    int peer, tag, tries = 20;
    do peer = draw(&lane->state, lane->peers), tag = draw(&lane->state, TAGS);
    while (!receiver->stocks[peer][tag].awaited && --tries);
    Endpoint sender = peer_of(lane->round, lane->self.lane, peer);
    Pattern pattern = {sender.rank, sender.lane, tag};
    if (draw(&lane->state, 3) == 0) pattern.rank = ANY;
    if (draw(&lane->state, 3) == 0) pattern.lane = ANY;
    if (draw(&lane->state, 3) == 0 || lane->round->arrangement == ONE_DUPLICATE) pattern.tag = ANY;
    return pattern;
}

static int room_for(const Receiver *receiver, Pattern pattern) {
    const Lane *lane = receiver->lane;
    int room = 0;
    for (int peer = 0; peer < lane->peers; peer++)
        for (int tag = 0; tag < TAGS; tag++) {
            int longest = receiver->stocks[peer][tag].longest;
            if (longest > room && admits(pattern, peer_of(lane->round, lane->self.lane, peer), tag))
                room = longest;
        }
    return room;
}

static int source_of(Pattern pattern) {
    return pattern.rank == ANY ? MPI_ANY_SOURCE : pattern.rank;
}

static int index_of(Pattern pattern) { return pattern.lane == ANY ? MPIX_ANY_INDEX : pattern.lane; }

/* The pattern without wildcards that a status fits. */
static Pattern envelope_in(const Lane *lane, const MPI_Status *status) {
    Pattern found = {status->MPI_SOURCE, lane->self.lane, status->MPI_TAG - tag_in(lane, 0)};
    if (is_multiplex(lane)) MPIX_Status_get_stream_index(status, &found.lane);
    CHECK(0 <= found.rank && found.rank < ranks && 0 <= found.tag && found.tag < TAGS);
    CHECK(0 <= found.lane && found.lane < lane->round->lanes);
    return found;
}

static int size_in(const MPI_Status *status) {
    int size;
    MPI_Get_count(status, MPI_BYTE, &size);
    return size;
}

static Layout *prepare(Receiver *receiver, int place, Pattern pattern, int room, int probed_size) {
    Posted *posted = &receiver->posted[place];
    posted->layout = new_layout(&receiver->lane->state, room);
    posted->receipt =
        (Receipt){.turn = receiver->turns++, .pattern = pattern, .probed_size = probed_size};
    return &posted->layout;
}

static void post(Receiver *receiver, int place, Pattern pattern, int probed_size) {
    Lane *lane = receiver->lane;
    MPI_Comm comm = lane->round->data[lane->self.lane];
    MPI_Request *request = &receiver->requests[place];
    int source = source_of(pattern), tag = tag_in(lane, pattern.tag);
    Layout *it = prepare(receiver, place, pattern, room_for(receiver, pattern), probed_size);
    if (is_multiplex(lane))
        MPIX_Stream_irecv(it->buffer.bytes, it->count, it->type, source, tag, comm,
                          index_of(pattern), lane->self.lane, request);
    else MPI_Irecv(it->buffer.bytes, it->count, it->type, source, tag, comm, request);
    free_type(it);
}

static void post_if_probed(Receiver *receiver, int place, Pattern pattern) {
    Lane *lane = receiver->lane;
    MPI_Comm comm = lane->round->data[lane->self.lane];
    MPI_Status status;
    int source = source_of(pattern), tag = tag_in(lane, pattern.tag), found;
    if (is_multiplex(lane))
        MPIX_Stream_iprobe(source, tag, comm, index_of(pattern), lane->self.lane, &found, &status);
    else MPI_Iprobe(source, tag, comm, &found, &status);
    if (!found) return;
    Pattern exact = envelope_in(lane, &status);
    CHECK(admits(pattern, (Endpoint){exact.rank, exact.lane}, exact.tag));
    post(receiver, place, exact, size_in(&status));
}

static void post_if_claimed(Receiver *receiver, int place, Pattern pattern) {
    Lane *lane = receiver->lane;
    MPI_Message message;
    MPI_Status status;
    int found;
    MPI_Improbe(source_of(pattern), tag_in(lane, pattern.tag), lane->round->data[lane->self.lane],
                &found, &message, &status);
    if (!found) return;
    Layout *it = prepare(receiver, place, pattern, size_in(&status), size_in(&status));
    MPI_Imrecv(it->buffer.bytes, it->count, it->type, &message, &receiver->requests[place]);
    free_type(it);
}

static void post_somehow(Receiver *receiver, int place) {
    Pattern pattern = draw_pattern(receiver);
    int way = draw(&receiver->lane->state, 6);
    if (way == 0) post_if_probed(receiver, place, pattern);
    else if (way == 1 && !is_multiplex(receiver->lane)) post_if_claimed(receiver, place, pattern);
    else post(receiver, place, pattern, ANY);
}

/* ---- Completing ---- */

static void count_off(Receiver *receiver, int peer, int tag) {
    if (!receiver->stocks[peer][tag].awaited--)
        FAIL("peer %d has delivered or cancelled more with tag %d than it sent", peer, tag);
    receiver->awaited--;
}

static void take_report(Receiver *receiver, int peer) {
    const Plan *plan = &receiver->plans[peer];
    for (int i = 0; i < plan->count; i++)
        if (plan->cancelled[i]) count_off(receiver, peer, plan->messages[i].tag);
    receiver->awaited_reports--;
}

static void take_message(Receiver *receiver, int place, const MPI_Status *status) {
    Posted *posted = &receiver->posted[place];
    Pattern found = envelope_in(receiver->lane, status);
    Receipt receipt = posted->receipt;
    receipt.peer = found.rank + (is_multiplex(receiver->lane) ? found.lane * ranks : 0);
    receipt.tag = found.tag;
    receipt.size = size_in(status);
    receipt.bytes = empty(posted->layout, receipt.size);
    count_off(receiver, receipt.peer, receipt.tag);
    receiver->receipts[receiver->received++] = receipt;
}

static void cancel(Receiver *receiver, int place) {
    MPI_Status status;
    MPI_Cancel(&receiver->requests[place]);
    MPI_Wait(&receiver->requests[place], &status);
    if (was_cancelled(&status)) {
        free(empty(receiver->posted[place].layout, 0));
        totals[CANCELLED_RECEIVES]++;
    } else {
        take_message(receiver, place, &status);
    }
}

static void complete_some(Receiver *receiver, bool blocks) {
    int all = receiver->depth + 1 + receiver->lane->peers, places[all], count = 1;
    MPI_Request *requests = receiver->requests;
    MPI_Status statuses[all];
    if (draw(&receiver->lane->state, 2)) {
        (blocks ? MPI_Waitsome : MPI_Testsome)(all, requests, &count, places, statuses);
        if (count == MPI_UNDEFINED) return;
    } else {
        if (blocks) MPI_Waitany(all, requests, places, statuses);
        else MPI_Testany(all, requests, places, &(int){0}, statuses);
        if (places[0] == MPI_UNDEFINED) return;
    }
    for (int i = 0; i < count; i++) {
        CHECK(!was_cancelled(&statuses[i]));
        if (places[i] <= receiver->depth) take_message(receiver, places[i], &statuses[i]);
        else take_report(receiver, places[i] - receiver->depth - 1);
    }
}

static bool is_posted(const Receiver *receiver, int place) {
    return receiver->requests[place] != MPI_REQUEST_NULL;
}

bool advance_receiver(Receiver *receiver, bool may_block) {
    uint64_t *state = &receiver->lane->state;
    if (!receiver->awaited && !receiver->awaited_reports) return false;
    int action = draw(state, 16), place = draw(state, receiver->depth);
    if (receiver->lane->round->load.is_unexpected && receiver->awaited_reports) {
        complete_some(receiver, may_block);
    } else if (action == 0 && may_block) {
        /* Then whatever is still to come ends the wait. */
        if (!is_posted(receiver, receiver->depth)) post(receiver, receiver->depth, ANYTHING, ANY);
        complete_some(receiver, true);
    } else if (action < 3) {
        complete_some(receiver, false);
    } else if (!is_posted(receiver, place)) {
        post_somehow(receiver, place);
    } else if (action < 6) {
        cancel(receiver, place);
    }
    return true;
}

void finish_receiver(Receiver *receiver) {
    Lane *lane = receiver->lane;
    for (int place = 0; place <= receiver->depth; place++)
        if (is_posted(receiver, place)) cancel(receiver, place);
    audit(lane->round, lane->self.lane, receiver->plans, receiver->receipts, receiver->received);
    for (int peer = 0; peer < lane->peers; peer++) free_plan(receiver->plans[peer]);
    free(receiver->plans);
    free(receiver->stocks);
    free(receiver->requests);
    free(receiver->receipts);
    free(receiver);
}
