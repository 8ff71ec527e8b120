/* Barriers and tiny allreduces among a few ranks, repeated until each pair has a ring: only then
 * does a blocking call take its messages straight from the wire. */
#include "support/suite.h"

enum { WARM_UP = 40, ROUNDS = 200, TINY = 4 };

static void warm_up(MPI_Comm comm) {
    for (int round = 0; round < WARM_UP; round++) MPI_Barrier(comm);
}

/* The magnitudes differ so much that almost any other order changes a sum. */
static double operand(int index) {
    uint64_t bits = scramble(index * ranks + rank);
    return (double)(int32_t)bits / 3 * (1L << (bits >> 59));
}

COMMUNICATION_TEST(tiny_sums_in_a_row_have_the_bits_of_a_long_one, RANKS(2, 3, 6, 8), ANY_LEVEL) {
    double own[ROUNDS + TINY], sums[ROUNDS + TINY];
    for (int i = 0; i < LENGTH(own); i++) own[i] = operand(i);
    MPI_Allreduce(own, sums, LENGTH(own), MPI_DOUBLE, MPI_SUM, comm);
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t choice = scramble(round);
        int count = 1 + choice % TINY;
        describe("round %d, %d elements", round, count);
        /* Some rounds find other messages in the wires, or a request on the channel. */
        if (choice / TINY % 8 == 0) send_message(next, round, SMALL, comm);
        Buffer pending = {0};
        if (choice / TINY % 8 == 1) pending = start_receive(previous, round, SMALL, comm);
        if (choice / TINY % 8 == 2) MPI_Barrier(comm);

        double result[TINY + 1];
        memcpy(result, own + round, sizeof result);
        const void *send = round % 2 ? MPI_IN_PLACE : own + round;
        MPI_Allreduce(send, result, count, MPI_DOUBLE, MPI_SUM, comm);
        CHECK(!memcmp(result, sums + round, count * sizeof *result));
        CHECK(result[count] == own[round + count]);

        if (choice / TINY % 8 == 0) receive_message(previous, round, SMALL, comm);
        if (pending.bytes) {
            send_message(next, round, SMALL, comm);
            finish_receive(pending, previous, round, SMALL);
        }
    }
}

COMMUNICATION_TEST(no_rank_gets_a_barrier_ahead, RANKS(2, 3, 8), ANY_LEVEL) {
    meet_outside_mpi();
    int start = *job_counter();
    meet_outside_mpi();
    for (int round = 1; round <= ROUNDS; round++) {
        ++*job_counter();
        MPI_Barrier(comm);
        int arrivals = *job_counter() - start;
        CHECK(round * ranks <= arrivals && arrivals < (round + 1) * ranks);
    }
}

/* Only rank 0 takes the shortcut, since the others' two buffers are the same. */
COMMUNICATION_TEST(empty_collectives_keep_their_place_in_the_order, RANKS(2, 3), ANY_LEVEL) {
    int own = rank + 1, sum = 0;
    MPI_Allreduce(rank ? NULL : &own, rank ? NULL : &sum, 0, MPI_INT, MPI_SUM, comm);
    MPI_Bcast(&own, 0, MPI_INT, 1, comm);
    MPI_Alltoall(&own, 0, MPI_INT, &sum, 0, MPI_INT, comm);
    CHECK_EQUAL(sum, 0);
    MPI_Allreduce(&own, &sum, 1, MPI_INT, MPI_SUM, comm);
    CHECK_EQUAL(sum, ranks * (ranks + 1) / 2);
}

COMMUNICATION_TEST(a_tiny_allreduce_reports_an_operand_that_is_too_long, RANKS(2, 3), PLAIN_INIT) {
    return_errors(comm);
    for (int attempt = 0; attempt < 3; attempt++) {
        warm_up(comm);
        int own[] = {1, 2}, sum[] = {0, 0};
        int code = MPI_Allreduce(own, sum, rank == 0 ? 1 : 2, MPI_INT, MPI_SUM, comm);
        if (rank == 0) CHECK_ERROR(code, MPI_ERR_TRUNCATE, "MPI_Allreduce");
        if (rank == 0) CHECK_EQUAL(sum[1], 0);
    }
}
