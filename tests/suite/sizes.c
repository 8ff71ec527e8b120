/* Sizes on both sides of every boundary at which a message might change its way of travel. */
#include "support/suite.h"

enum { LARGEST = 4 * MIB + 1, EVERY_SIZE_UP_TO = 130 };

/* Every size through two cache lines, then each power of two and its neighbours. */
static int boundary_after(int size) {
    if (size < EVERY_SIZE_UP_TO) return size + 1;
    int power = 1;
    while (power + 1 <= size) power *= 2;
    return size < power - 1 ? power - 1 : size + 1;
}

#define FOR_EACH_BOUNDARY(size) for (int size = 0; size <= LARGEST; size = boundary_after(size))

COMMUNICATION_TEST(every_boundary_with_posted_receives, RANKS(1, 2), ANY_LEVEL) {
    FOR_EACH_BOUNDARY(size) {
        Buffer received = start_receive(previous, 1, size, comm);
        MPI_Barrier(comm);
        send_message(next, 1, size, comm);
        finish_receive(received, previous, 1, size);
    }
}

COMMUNICATION_TEST(every_boundary_unexpected, RANKS(1, 2), ANY_LEVEL) {
    FOR_EACH_BOUNDARY(size) {
        Buffer sent = start_send(next, 2, size, comm);
        pass_around(3, 0, comm); /* cannot overtake, so the message has arrived after this */
        receive_message(previous, 2, size, comm);
        finish_send(sent);
    }
}

COMMUNICATION_TEST(every_boundary_synchronous, RANKS(2), ANY_LEVEL) {
    FOR_EACH_BOUNDARY(size) {
        Buffer sent = start_synchronous_send(next, 4, size, comm);
        receive_message(previous, 4, size, comm);
        finish_send(sent);
    }
}

COMMUNICATION_TEST(every_boundary_in_a_blocking_round_trip, RANKS(2), ANY_LEVEL) {
    FOR_EACH_BOUNDARY(size) {
        if (rank == 0) send_message(1, 5, size, comm);
        receive_message(previous, 5, size, comm);
        if (rank == 1) send_message(0, 5, size, comm);
    }
}

COMMUNICATION_TEST(a_short_message_leaves_the_rest_of_the_buffer, RANKS(1, 2, 5), ANY_LEVEL) {
    FOR_EACH_SIZE(size) {
        Buffer sent = start_send(next, 6, size, comm), received = incoming(LARGE + KIB);
        MPI_Status status;
        MPI_Recv_c(received.bytes, received.size, MPI_BYTE, previous, 6, comm, &status);
        check_received(received, &status, previous, 6, size);
        finish_send(sent);
    }
}

COMMUNICATION_TEST(a_count_of_zero_needs_no_buffer, RANKS(1, 2, 3), ANY_LEVEL) {
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(NULL, 0, MPI_INT, previous, 0, comm, &requests[0]);
    MPI_Irecv_c(NULL, 0, MPI_SHORT_INT, previous, 1, comm, &requests[1]);
    MPI_Isend(NULL, 0, MPI_INT, next, 0, comm, &requests[2]);
    MPI_Issend(NULL, 0, MPI_SHORT_INT, next, 1, comm, &requests[3]);
    MPI_Waitall(4, requests, statuses);
    for (int tag = 0; tag < 2; tag++) check_status(&statuses[tag], previous, tag, 0);

    MPI_Sendrecv(NULL, 0, MPI_INT, next, 2, NULL, 0, MPI_INT, previous, 2, comm, statuses);
    check_status(statuses, previous, 2, 0);
    CHECK_EQUAL(MPI_Bcast(NULL, 0, MPI_INT, 0, comm), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Allgather(NULL, 0, MPI_INT, NULL, 0, MPI_INT, comm), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Allreduce(NULL, NULL, 0, MPI_INT, MPI_SUM, comm), MPI_SUCCESS);
}

/* A ring tells new records from old by a stamp, which no payload left behind may imitate. */
COMMUNICATION_TEST(payloads_that_look_like_counters, RANKS(2), ANY_LEVEL) {
    enum { MESSAGES = 3000, MOST_WORDS = 100 };
    for (int message = 0; message < MESSAGES; message++) {
        uint32_t sent[MOST_WORDS], received[MOST_WORDS];
        int words = scramble(message) % MOST_WORDS;
        for (int i = 0; i < words; i++) sent[i] = scramble(message + i) % MESSAGES;
        MPI_Status status;
        MPI_Sendrecv(sent, words, MPI_UINT32_T, next, message, received, MOST_WORDS, MPI_UINT32_T,
                     previous, MPI_ANY_TAG, comm, &status);
        check_status(&status, previous, message, words * sizeof *sent);
        CHECK(!memcmp(sent, received, words * sizeof *sent));
    }
}

/* Under valgrind, this checks that the reply counts as defined, though it takes the same memory. */
TEST(padding_does_not_taint_a_reply, RANKS(2), PLAIN_INIT) {
    enum { SIZE = 1000 };
    char *padded = malloc(SIZE);
    CHECK(padded);
    padded[0] = 1;
    for (int round = 0; round < 40; round++) {
        if (rank == 0) MPI_Send(padded, SIZE, MPI_BYTE, 1, round, MPI_COMM_WORLD);
        else MPI_Recv(padded, SIZE, MPI_BYTE, 0, round, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        (rank == 0 ? receive_message : send_message)(next, round, SIZE, MPI_COMM_WORLD);
    }
    free(padded);
}
