/* Messages that go to nobody, and messages that stay on their rank. */
#include "support/suite.h"

static void check_nothing_received(Buffer buffer, const MPI_Status *status) {
    check_received(buffer, status, MPI_PROC_NULL, MPI_ANY_TAG, 0);
}

COMMUNICATION_TEST(sends_to_the_null_process_complete_at_once, RANKS(1, 2), ANY_LEVEL) {
    __typeof__(MPI_Send) *blocking[] = {MPI_Send, MPI_Ssend, MPI_Rsend, MPI_Bsend};
    __typeof__(MPI_Isend) *nonblocking[] = {MPI_Isend, MPI_Issend, MPI_Irsend, MPI_Ibsend};
    Buffer sent = outgoing(0, LARGE);
    for (int mode = 0; mode < LENGTH(blocking); mode++) {
        describe("mode %d", mode);
        blocking[mode](sent.bytes, LARGE, MPI_BYTE, MPI_PROC_NULL, 0, comm);
        nonblocking[mode](sent.bytes, LARGE, MPI_BYTE, MPI_PROC_NULL, 0, comm, &sent.request);
        CHECK(completes(&sent.request));
    }
    release(sent);
}

COMMUNICATION_TEST(receives_from_the_null_process_get_nothing, RANKS(1, 2), ANY_LEVEL) {
    MPI_Status status;
    Buffer received = incoming(SMALL);
    MPI_Recv(received.bytes, SMALL, MPI_BYTE, MPI_PROC_NULL, 3, comm, &status);
    check_nothing_received(received, &status);
    finish_receive(start_receive(MPI_PROC_NULL, 3, SMALL, comm), MPI_PROC_NULL, MPI_ANY_TAG, 0);
}

COMMUNICATION_TEST(persistent_requests_with_the_null_process, RANKS(1, 2), ANY_LEVEL) {
    Buffer received = incoming(SMALL);
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Recv_init(received.bytes, SMALL, MPI_BYTE, MPI_PROC_NULL, 3, comm, &requests[0]);
    MPI_Ssend_init(&rank, 1, MPI_INT, MPI_PROC_NULL, 3, comm, &requests[1]);
    for (int round = 0; round < 2; round++) {
        MPI_Startall(2, requests);
        MPI_Waitall(2, requests, statuses);
    }
    check_nothing_received(received, &statuses[0]);
    for (int i = 0; i < 2; i++) MPI_Request_free(&requests[i]);
}

COMMUNICATION_TEST(probes_of_the_null_process_find_nothing_at_once, RANKS(1, 2), ANY_LEVEL) {
    MPI_Status statuses[5];
    MPI_Message first, second;
    int found[2];
    MPI_Probe(MPI_PROC_NULL, 3, comm, &statuses[0]);
    MPI_Iprobe(MPI_PROC_NULL, 3, comm, &found[0], &statuses[1]);
    MPI_Mprobe(MPI_PROC_NULL, 3, comm, &first, &statuses[2]);
    MPI_Improbe(MPI_PROC_NULL, 3, comm, &found[1], &second, &statuses[3]);
    CHECK(found[0] && found[1]);
    CHECK(first == MPI_MESSAGE_NO_PROC && second == MPI_MESSAGE_NO_PROC);

    Buffer received = incoming(SMALL);
    MPI_Mrecv(received.bytes, SMALL, MPI_BYTE, &first, &statuses[4]);
    MPI_Imrecv(received.bytes, SMALL, MPI_BYTE, &second, &received.request);
    CHECK(first == MPI_MESSAGE_NULL && second == MPI_MESSAGE_NULL);
    finish_receive(received, MPI_PROC_NULL, MPI_ANY_TAG, 0);
    for (int i = 0; i < LENGTH(statuses); i++)
        check_status(&statuses[i], MPI_PROC_NULL, MPI_ANY_TAG, 0);
}

COMMUNICATION_TEST(messages_to_self_among_messages_from_others, RANKS(2, 3), ANY_LEVEL) {
    FOR_EACH_SIZE(size) {
        Buffer expected = start_receive(rank, 0, size, comm);
        Buffer away = start_send(next, 0, size, comm);
        send_message(rank, 0, size, comm);
        Buffer unexpected = start_synchronous_send(rank, 1, size, comm);
        receive_message(previous, 0, size, comm);
        CHECK(!completes(&unexpected.request));
        receive_message(rank, 1, size, comm);
        finish_receive(expected, rank, 0, size);
        finish_send(unexpected);
        finish_send(away);
    }
}

/* So many unreceived messages throttle their sender, but not those that a receive awaits. */
TEST(a_flood_to_self_keeps_its_order_around_awaited_messages, RANKS(1), ANY_LEVEL) {
    enum { FLOOD = 300000, AWAITED_EVERY = 1000 };
    int *values = allocate(FLOOD * sizeof *values), value, held_back = 0;
    MPI_Request *sends = allocate(FLOOD * sizeof *sends), receive;
    for (int i = 0; i < FLOOD; i++) {
        values[i] = i;
        MPI_Isend(&values[i], 1, MPI_INT, 0, 0, MPI_COMM_SELF, &sends[i]);
        if (i % AWAITED_EVERY) continue;
        held_back += !completes(&sends[i]);
        MPI_Irecv(&value, 1, MPI_INT, 0, 1, MPI_COMM_SELF, &receive);
        MPI_Send(&i, 1, MPI_INT, 0, 1, MPI_COMM_SELF);
        MPI_Wait(&receive, MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, i);
    }
    CHECK(held_back > 0);
    for (int i = 0; i < FLOOD; i++) {
        MPI_Recv(&value, 1, MPI_INT, 0, MPI_ANY_TAG, MPI_COMM_SELF, MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, i);
    }
    MPI_Waitall(FLOOD, sends, MPI_STATUSES_IGNORE);
    free(values), free(sends);
}

TEST(comm_self_holds_this_rank_alone, RANKS(1, 3), ANY_LEVEL) {
    int own_rank, size, sum;
    MPI_Comm_rank(MPI_COMM_SELF, &own_rank);
    MPI_Comm_size(MPI_COMM_SELF, &size);
    CHECK(own_rank == 0 && size == 1);
    MPI_Allreduce(&rank, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_SELF);
    CHECK_EQUAL(sum, rank);

    Buffer sent = start_send(0, 9, LARGE, MPI_COMM_SELF), received = incoming(LARGE);
    check_no_message(MPI_COMM_WORLD);
    MPI_Status status;
    MPI_Recv(received.bytes, LARGE, MPI_BYTE, MPI_ANY_SOURCE, 9, MPI_COMM_SELF, &status);
    check_status(&status, 0, 9, LARGE);
    check_message(received.bytes, rank, 9, LARGE);
    release(received);
    finish_send(sent);
}
