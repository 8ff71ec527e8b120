/* One thread's part in a round. */
#include "soak.h"

enum { MOST_LAPS = 12 };

bool is_multiplex(const Lane *lane) { return lane->round->arrangement == ONE_MULTIPLEX; }

int tag_in(const Lane *lane, int tag) {
    if (lane->round->arrangement == ONE_DUPLICATE)
        return lane->self.lane * TAGS + (tag == ANY ? 0 : tag);
    return tag == ANY ? MPI_ANY_TAG : tag;
}

static int index_of(const Lane *lane, Endpoint endpoint) {
    return is_multiplex(lane) ? endpoint.lane : 0;
}

MPI_Request tell(const Lane *lane, int peer, Topic topic, const void *bytes, int size) {
    Endpoint self = lane->self, to = peer_of(lane->round, self.lane, peer);
    MPI_Request request;
    MPIX_Stream_isend(bytes, size, MPI_BYTE, to.rank, tag_in(lane, topic),
                      lane->round->control[self.lane], index_of(lane, self), index_of(lane, to),
                      &request);
    return request;
}

MPI_Request hear(const Lane *lane, int peer, Topic topic, void *bytes, int size) {
    Endpoint self = lane->self, from = peer_of(lane->round, self.lane, peer);
    MPI_Request request;
    MPIX_Stream_irecv(bytes, size, MPI_BYTE, from.rank, tag_in(lane, topic),
                      lane->round->control[self.lane], index_of(lane, from), index_of(lane, self),
                      &request);
    return request;
}

static void relay_onward(Lane *lane, int identity, int size) {
    int self = lane->self.lane, tag = tag_in(lane, RELAY);
    MPI_Comm comm = lane->round->control[self];
    Buffer it = outgoing(identity, size);
    if (is_multiplex(lane)) MPIX_Stream_send(it.bytes, size, MPI_BYTE, next, tag, comm, self, self);
    else (draw(&lane->state, 4) ? MPI_Send : MPI_Ssend)(it.bytes, size, MPI_BYTE, next, tag, comm);
    release(it);
}

static void relay_inward(Lane *lane, int identity, int size) {
    int self = lane->self.lane, tag = tag_in(lane, RELAY);
    int source = draw(&lane->state, 2) ? previous : MPI_ANY_SOURCE;
    MPI_Comm comm = lane->round->control[self];
    MPI_Status status;
    Buffer it = incoming(size);
    if (is_multiplex(lane))
        MPIX_Stream_recv(it.bytes, size, MPI_BYTE, source, tag, comm, self, self, &status);
    else MPI_Recv(it.bytes, size, MPI_BYTE, source, tag, comm, &status);
    check_status(&status, previous, tag, size);
    check_message(it.bytes, previous, identity, size);
    release(it);
    totals[MESSAGES]++;
    totals[BYTES] += size;
}

/* Blocking calls have paths of their own. In a ring, they cannot deadlock. */
static void relay(Lane *lane) {
    uint64_t shared = scramble(~lane->round->seed + lane->self.lane);
    for (int laps = draw(&shared, MOST_LAPS + 1); laps; laps--) {
        int identity = draw(&shared, INT32_MAX), size = draw_size(&shared, lane->round->load);
        if (rank == 0) relay_onward(lane, identity, size);
        relay_inward(lane, identity, size);
        if (rank != 0) relay_onward(lane, identity, size);
    }
}

/* Keeps the stream attended until no peer lacks anything, such as a buffered message. */
static void take_leave(const Lane *lane) {
    MPI_Request requests[2 * lane->peers];
    MPI_Status statuses[2 * lane->peers];
    for (int peer = 0; peer < lane->peers; peer++) {
        requests[2 * peer] = hear(lane, peer, FAREWELL, NULL, 0);
        requests[2 * peer + 1] = tell(lane, peer, FAREWELL, NULL, 0);
    }
    MPI_Waitall(2 * lane->peers, requests, statuses);
}

static void check_nothing_is_left(const Lane *lane) {
    MPI_Status status;
    int found;
    MPIX_Stream_iprobe(MPI_ANY_SOURCE, tag_in(lane, ANY), lane->round->data[lane->self.lane],
                       MPIX_ANY_INDEX, index_of(lane, lane->self), &found, &status);
    if (found) FAIL("a stray message from rank %d has tag %d", status.MPI_SOURCE, status.MPI_TAG);
}

void run_lane(int number, void *argument) {
    const Round *round = argument;
    uint64_t state = scramble(scramble(~round->seed) + rank * MOST_LANES + number);
    Lane lane = {round, {rank, number}, peers_in(round), state};
    describe("%s, lane %d", round->name, number);
    Sender *sender = new_sender(&lane);
    Receiver *receiver = new_receiver(&lane);
    /* No lane blocks before its own messages are out, so every wait ends. */
    for (int eagerness = 1 << draw(&lane.state, 7); advance_sender(sender);)
        for (int steps = draw(&lane.state, eagerness); steps; steps--)
            advance_receiver(receiver, false);
    while (advance_receiver(receiver, true)) advance_sender(sender);
    finish_receiver(receiver);
    finish_sender(sender);
    relay(&lane);
    take_leave(&lane);
    check_nothing_is_left(&lane);
}
