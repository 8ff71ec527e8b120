/* The half of a lane that starts its planned messages, cancels some, and reports which are gone. */
#include "soak.h"

typedef struct {
    Buffer buffer;
    const Message *message;
    bool *cancelled;
    bool is_over;
} Send;

typedef struct {
    Plan plan;
    int started;
    MPI_Request report;
} Destination;

struct Sender {
    Lane *lane;
    Destination *destinations;
    int planned, started, doomed_count;
    Send *sends, **doomed;
    bool has_reported;
};

Sender *new_sender(Lane *lane) {
    Sender *sender = allocate(sizeof *sender);
    sender->lane = lane;
    sender->destinations = allocate(lane->peers * sizeof *sender->destinations);
    for (int peer = 0; peer < lane->peers; peer++) {
        Plan plan = new_plan(lane->round, lane->self, peer_of(lane->round, lane->self.lane, peer));
        sender->destinations[peer].plan = plan;
        sender->planned += plan.count;
    }
    sender->sends = allocate(sender->planned * sizeof *sender->sends);
    sender->doomed = allocate(sender->planned * sizeof *sender->doomed);
    return sender;
}

static Buffer start(Lane *lane, Endpoint to, const Message *message) {
    static __typeof__(MPI_Isend) *const CALLS[MODES] = {MPI_Isend, MPI_Issend, MPI_Ibsend,
                                                        MPI_Send_init};
    MPI_Comm comm = lane->round->data[lane->self.lane];
    int tag = tag_in(lane, message->tag);
    Layout it = new_layout(&lane->state, message->size);
    MPI_Request *request = &it.buffer.request;
    fill(it, message->identity);
    if (is_multiplex(lane))
        MPIX_Stream_isend(it.buffer.bytes, it.count, it.type, to.rank, tag, comm, lane->self.lane,
                          to.lane, request);
    else CALLS[message->mode](it.buffer.bytes, it.count, it.type, to.rank, tag, comm, request);
    free_type(&it);
    if (message->mode == PERSISTENT) MPI_Start(request);
    return it.buffer;
}

/* The buffer is overwritten at once, so a send that completed too early spoils its message. */
static void conclude(Send *send, const MPI_Status *status) {
    if (was_cancelled(status)) {
        CHECK(send->message->is_doomed);
        *send->cancelled = true;
        totals[CANCELLED_SENDS]++;
    }
    if (send->message->mode == PERSISTENT) MPI_Request_free(&send->buffer.request);
    release(send->buffer);
    send->is_over = true;
}

static void await(Send *send) {
    MPI_Status status;
    MPI_Wait(&send->buffer.request, &status);
    conclude(send, &status);
}

static void test(Send *send) {
    MPI_Status status;
    int is_complete;
    if (send->is_over || send->message->is_doomed) return;
    MPI_Test(&send->buffer.request, &is_complete, &status);
    if (is_complete) conclude(send, &status);
}

static void start_burst(Sender *sender) {
    Lane *lane = sender->lane;
    int peer = draw(&lane->state, lane->peers);
    Destination *to = &sender->destinations[peer];
    for (int left = 1 << draw(&lane->state, 7); left && to->started < to->plan.count; left--) {
        int number = to->started++;
        Send *send = &sender->sends[sender->started++];
        send->message = &to->plan.messages[number];
        send->cancelled = &to->plan.cancelled[number];
        send->buffer = start(lane, peer_of(lane->round, lane->self.lane, peer), send->message);
        if (send->message->is_doomed) sender->doomed[sender->doomed_count++] = send;
    }
}

static void cancel_one(Sender *sender) {
    Send **chosen = &sender->doomed[draw(&sender->lane->state, sender->doomed_count)];
    MPI_Cancel(&(*chosen)->buffer.request);
    await(*chosen);
    *chosen = sender->doomed[--sender->doomed_count];
}

static void report(Sender *sender) {
    for (int peer = 0; peer < sender->lane->peers; peer++) {
        Destination *to = &sender->destinations[peer];
        to->report = tell(sender->lane, peer, REPORT, to->plan.cancelled, to->plan.count);
    }
    sender->has_reported = true;
}

bool advance_sender(Sender *sender) {
    uint64_t *state = &sender->lane->state;
    if (sender->started) test(&sender->sends[draw(state, sender->started)]);
    if (sender->doomed_count && draw(state, 2)) cancel_one(sender);
    else if (sender->started < sender->planned) start_burst(sender);
    else if (!sender->doomed_count && !sender->has_reported) report(sender);
    return !sender->has_reported;
}

void finish_sender(Sender *sender) {
    for (Send *send = sender->sends; send < sender->sends + sender->started; send++)
        if (!send->is_over) await(send);
    for (int peer = 0; peer < sender->lane->peers; peer++) {
        MPI_Wait(&sender->destinations[peer].report, MPI_STATUS_IGNORE);
        free_plan(sender->destinations[peer].plan);
    }
    free(sender->destinations);
    free(sender->sends);
    free(sender->doomed);
    free(sender);
}
