/* Giving up on a request: MPI_Cancel and MPI_Request_free.
 *
 * The standard makes the wait after a cancel local: it returns whatever other ranks do. And either
 * the cancellation succeeds or the communication does, never both. */
#include "support/suite.h"

static bool cancel(MPI_Request *request, MPI_Status *status) {
    MPI_Cancel(request);
    MPI_Wait(request, status);
    return was_cancelled(status);
}

COMMUNICATION_TEST(a_cancelled_receive_takes_no_message, RANKS(1, 2, 3), ANY_LEVEL) {
    Buffer received[4];
    for (int i = 0; i < 4; i++)
        received[i] = start_receive(i < 2 ? MPI_ANY_SOURCE : previous, 1, LARGE, comm);
    cancel_receive(received[2]);
    cancel_receive(received[0]);
    MPI_Barrier(comm);
    send_message(next, 1, LARGE, comm);
    send_message(next, 1, SMALL, comm);
    finish_receive(received[1], previous, 1, LARGE);
    finish_receive(received[3], previous, 1, SMALL);
}

COMMUNICATION_TEST(a_cancelled_persistent_receive_starts_again, RANKS(1, 2), ANY_LEVEL) {
    Buffer received = incoming(SMALL);
    MPI_Status status;
    MPI_Recv_init(received.bytes, SMALL, MPI_BYTE, previous, 1, comm, &received.request);
    MPI_Start(&received.request);
    CHECK(cancel(&received.request, &status));
    MPI_Start(&received.request);
    MPI_Barrier(comm);
    send_message(next, 1, SMALL, comm);
    MPI_Wait(&received.request, &status);
    MPI_Request_free(&received.request);
    check_received(received, &status, previous, 1, SMALL);
}

COMMUNICATION_TEST(cancel_spares_what_has_completed, RANKS(1, 2), ANY_LEVEL) {
    FOR_EACH_SIZE(size) {
        Buffer received = start_receive(previous, 1, size, comm);
        Buffer sent = start_synchronous_send(next, 1, size, comm);
        MPI_Status statuses[2];
        MPI_Request both[] = {received.request, sent.request};
        for (int done = 0; !done;) MPI_Request_get_status_all(2, both, &done, statuses);
        CHECK(!cancel(&sent.request, statuses));
        CHECK(!cancel(&received.request, statuses));
        check_received(received, statuses, previous, 1, size);
        release(sent);
    }
}

COMMUNICATION_TEST(a_receive_is_cancelled_or_filled, RANKS(2), ANY_LEVEL) {
    for (int round = 0; round < 5; round++)
        FOR_EACH_SIZE(size) {
            Buffer received = start_receive(previous, round, size, comm);
            Buffer sent = start_send(next, round, size, comm);
            MPI_Status status;
            for (int i = 0; i < round * round; i++)
                MPI_Request_get_status(received.request, &(int){0}, &status);
            if (cancel(&received.request, &status)) {
                check_untouched(received.bytes, size);
                MPI_Recv(received.bytes, size, MPI_BYTE, previous, round, comm, &status);
            }
            check_received(received, &status, previous, round, size);
            finish_send(sent);
        }
}

typedef enum { UNSEEN, PROBED } Arrival;

/* Rank 0 cancels a send while the last rank stays outside MPI; then that rank checks that the
 * message is there if and only if the cancellation failed. Returns whether it succeeded. */
static bool cancel_send(__typeof__(start_send) *start, Arrival arrival, int size, MPI_Comm comm) {
    int receiver = ranks - 1, cancelled = false;
    Buffer sent = {0};
    describe("%d bytes, %s", size, arrival == PROBED ? "probed" : "unseen");
    if (rank == 0) sent = start(receiver, 1, size, comm);
    if (rank == receiver && arrival == PROBED) MPI_Probe(0, 1, comm, MPI_STATUS_IGNORE);
    meet_outside_mpi();
    if (rank == 0) {
        cancelled = cancel(&sent.request, &(MPI_Status){0});
        release(sent);
    }
    meet_outside_mpi();

    MPI_Bcast(&cancelled, 1, MPI_INT, 0, comm);
    if (rank == 0) send_message(receiver, 1, 3, comm);
    if (rank == receiver) {
        if (!cancelled) receive_message(0, 1, size, comm);
        receive_message(0, 1, 3, comm);
    }
    MPI_Barrier(comm);
    return cancelled;
}

COMMUNICATION_TEST(a_send_is_cancelled_or_delivered, RANKS(1, 2), ANY_LEVEL) {
    FOR_EACH_SIZE(size) {
        cancel_send(start_send, UNSEEN, size, comm);
        cancel_send(start_send, PROBED, size, comm);
    }
}

/* It may not complete normally before a receive matches it, and its wait may not block. */
COMMUNICATION_TEST(an_unmatched_synchronous_send_is_cancelled, RANKS(1, 2), ANY_LEVEL) {
    FOR_EACH_SIZE(size) {
        CHECK(cancel_send(start_synchronous_send, UNSEEN, size, comm));
        CHECK(cancel_send(start_synchronous_send, PROBED, size, comm));
    }
}

/* So many sends that most have not left rank 0 when every other one is cancelled. */
COMMUNICATION_TEST(cancels_in_a_backlog_keep_the_rest_in_order, RANKS(2), ANY_LEVEL) {
    enum { SENDS = 4000, SIZE = 500 };
    static PER_RANK Buffer sent[SENDS];
    bool cancelled[SENDS] = {0};
    meet_outside_mpi();
    for (int i = 0; rank == 0 && i < SENDS; i++) sent[i] = start_send(1, i, SIZE, comm);
    for (int i = 0; rank == 0 && i < SENDS; i += 2)
        cancelled[i] = cancel(&sent[i].request, &(MPI_Status){0});
    meet_outside_mpi();
    MPI_Bcast(cancelled, SENDS, MPI_C_BOOL, 0, comm);
    for (int i = 0; i < SENDS; i++) {
        if (rank == 0) finish_send(sent[i]);
        else if (!cancelled[i])
            finish_receive(start_receive(0, MPI_ANY_TAG, SIZE, comm), 0, i, SIZE);
    }
}

COMMUNICATION_TEST(a_freed_send_is_still_delivered, RANKS(1, 2, 3), ANY_LEVEL) {
    FOR_EACH_SIZE(size) {
        Buffer sent[] = {start_send(next, 0, size, comm),
                         start_synchronous_send(next, 1, size, comm), outgoing(2, size)};
        MPI_Send_init(sent[2].bytes, size, MPI_BYTE, next, 2, comm, &sent[2].request);
        MPI_Start(&sent[2].request);
        for (int tag = 0; tag < LENGTH(sent); tag++) {
            MPI_Request_free(&sent[tag].request);
            CHECK_EQUAL(sent[tag].request, MPI_REQUEST_NULL);
        }
        pass_around(3, size, comm); /* new requests, which must not disturb the freed ones */
        for (int tag = 0; tag < LENGTH(sent); tag++) receive_message(previous, tag, size, comm);
        MPI_Barrier(comm);
        for (int tag = 0; tag < LENGTH(sent); tag++) release(sent[tag]);
    }
}

/* Nothing in MPI says when a freed receive is complete, so this watches the bytes arrive. */
COMMUNICATION_TEST(a_freed_receive_still_takes_its_message, RANKS(1, 2), ANY_LEVEL) {
    FOR_EACH_SIZE(size) {
        Buffer freed = start_receive(previous, 0, size, comm), expected = incoming(size);
        MPI_Request_free(&freed.request);
        finish_send(start_synchronous_send(next, 0, size, comm));
        pass_around(0, 3, comm);
        write_message(expected.bytes, previous, 0, size);
        while (memcmp(freed.bytes, expected.bytes, size))
            MPI_Iprobe(previous, 1, comm, &(int){0}, MPI_STATUS_IGNORE);
        MPI_Barrier(comm);
        release(freed);
        release(expected);
    }
}

/* Rank 0's next call is MPI_Finalize, which must see the transfers through. */
TEST(finalize_delivers_freed_sends, RANKS(2), ANY_LEVEL) {
    /* They must outlive the test, and valgrind must not take them for lost. */
    static Buffer sent[KINDS * 16];
    MPI_Comm comms[KINDS];
    int count = 0;
    for (Kind kind = 0; kind < KINDS; kind++) comms[kind] = new_communicator(kind);
    for (Kind kind = 0; rank == 0 && kind < KINDS; kind++)
        FOR_EACH_SIZE(size) {
            CHECK_BELOW(count, LENGTH(sent));
            sent[count] = start_send(1, kind, size, comms[kind]);
            MPI_Request_free(&sent[count++].request);
        }
    meet_outside_mpi();
    for (Kind kind = 0; rank == 1 && kind < KINDS; kind++)
        FOR_EACH_SIZE(size) {
            receive_message(0, kind, size, comms[kind]);
        }
}
