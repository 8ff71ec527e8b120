/* Every method for large messages. A receiver tries each that is possible for three transfers of a
   size: records, then a split, then a fetch. In an exchange they are records, a fetch and a write.
 */
#include "support/suite.h"

#include "support/refusal.h"

enum { TRIAL = 3, ROUNDS = 3 * TRIAL + 1, SIZE = 300 * KIB + 3, WINDOW = 3 };

static void pass_one(int tag, MPI_Comm comm) {
    (rank == 0 ? send_message : receive_message)(next, tag, SIZE, comm);
}

COMMUNICATION_TEST(large_messages_overlap_in_both_directions, RANKS(2), ANY_LEVEL) {
    for (int round = 0; round < ROUNDS; round++) {
        Buffer sent[WINDOW], received[WINDOW];
        for (int tag = 0; tag < WINDOW; tag++) {
            received[tag] = start_receive(previous, tag, SIZE + 8, comm);
            sent[tag] = start_send(next, tag, SIZE + tag, comm);
        }
        for (int tag = WINDOW; tag--;) finish_receive(received[tag], previous, tag, SIZE + tag);
        for (int tag = 0; tag < WINDOW; tag++) finish_send(sent[tag]);
    }
}

TEST(large_messages_never_wait_for_an_absent_sender, RANKS(2), ANY_LEVEL) {
    bool alone = single_copy_is_possible();
    for (int round = 0; round < ROUNDS; round++) {
        Buffer sent = {0};
        if (rank == 0) sent = start_send(1, round, SIZE, MPI_COMM_WORLD);
        if (rank == 1) receive_message(0, round, SIZE, MPI_COMM_WORLD);
        if (alone) meet_outside_mpi();
        if (rank == 0) finish_send(sent);
    }
}

/* Rank 0 has an open offer, so it takes this for an exchange, and in time asks rank 1 to write. */
TEST(an_exchange_never_waits_for_an_absent_sender, RANKS(2), ANY_LEVEL) {
    bool alone = single_copy_is_possible();
    for (int round = 0; round < ROUNDS; round++) {
        Buffer sent[WINDOW], received[WINDOW];
        for (int tag = 0; tag < WINDOW; tag++)
            sent[tag] = start_send(next, tag, SIZE, MPI_COMM_WORLD);
        meet_outside_mpi();
        if (alone && rank == 1) meet_outside_mpi();
        for (int tag = 0; tag < WINDOW; tag++)
            received[tag] = start_receive(previous, tag, SIZE, MPI_COMM_WORLD);
        for (int tag = 0; tag < WINDOW; tag++) finish_receive(received[tag], previous, tag, SIZE);
        if (alone && rank == 0) meet_outside_mpi();
        for (int tag = 0; tag < WINDOW; tag++) finish_send(sent[tag]);
    }
}

TEST(large_messages_are_cut_to_their_room, RANKS(2), ANY_LEVEL) {
    return_errors(MPI_COMM_WORLD);
    unsigned char *whole = allocate(LARGE);
    for (int round = 0; round < ROUNDS; round++) {
        if (rank == 0) {
            send_message(1, round, LARGE, MPI_COMM_WORLD);
            continue;
        }
        Buffer room = incoming(SIZE);
        int code =
            MPI_Recv(room.bytes, SIZE, MPI_BYTE, 0, round, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        CHECK_ERROR(code, MPI_ERR_TRUNCATE, "MPI_Recv");
        write_message(whole, 0, round, LARGE);
        CHECK(!memcmp(room.bytes, whole, SIZE));
        release(room);
    }
    free(whole);
}

static void reduce_long_vectors(int rounds) {
    enum { COUNT = 100 * KIB + 1 };
    long *operand = allocate(COUNT * sizeof(long)), *sum = allocate(COUNT * sizeof(long));
    for (int round = 0; round < rounds; round++) {
        for (int at = 0; at < COUNT; at++) sum[at] = operand[at] = (rank + 1L) * (at + round);
        const void *send = round % 2 ? MPI_IN_PLACE : operand;
        MPI_Allreduce(send, sum, COUNT, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
        for (int at = 0; at < COUNT; at++) CHECK_EQUAL(sum[at], 3L * (at + round));
    }
    free(operand);
    free(sum);
}

TEST(large_operands_are_reduced_as_they_come, RANKS(2), PLAIN_INIT) { reduce_long_vectors(ROUNDS); }

TEST(large_operands_survive_a_failed_read, RANKS(2), PLAIN_INIT) {
    reduce_long_vectors(1);
    CHECK(refuse_system_call(SYS_process_vm_readv));
    reduce_long_vectors(ROUNDS);
}

/* The probe has succeeded by the time that the calls begin to fail. */
static void pass_with_refusals(bool reading, bool writing) {
    for (int round = 0; round < ROUNDS; round++) {
        if (round == TRIAL && rank == 0 && writing)
            CHECK(refuse_system_call(SYS_process_vm_writev));
        if (round == TRIAL && rank == 1 && reading) CHECK(refuse_system_call(SYS_process_vm_readv));
        pass_one(round, MPI_COMM_WORLD);
    }
}

TEST(large_messages_survive_a_failed_read, RANKS(2), PLAIN_INIT) {
    pass_with_refusals(true, false);
}

TEST(large_messages_survive_a_failed_write, RANKS(2), PLAIN_INIT) {
    pass_with_refusals(false, true);
}

/* Both offers are open before either is received. The room is too short in every other round. */
static void exchange_with_refusals(bool reading, bool writing) {
    return_errors(MPI_COMM_WORLD);
    unsigned char *whole = allocate(SIZE);
    for (int round = 0; round < ROUNDS; round++) {
        if (round == 2 * TRIAL && writing) CHECK(refuse_system_call(SYS_process_vm_writev));
        if (round == 2 * TRIAL && reading) CHECK(refuse_system_call(SYS_process_vm_readv));
        Buffer sent = start_send(next, round, SIZE, MPI_COMM_WORLD),
               room = incoming(SIZE - round % 2);
        meet_outside_mpi();
        int code = MPI_Recv(room.bytes, room.size, MPI_BYTE, previous, round, MPI_COMM_WORLD,
                            MPI_STATUS_IGNORE);
        round % 2 ? CHECK_ERROR(code, MPI_ERR_TRUNCATE) : CHECK_EQUAL(code, MPI_SUCCESS);
        write_message(whole, previous, round, SIZE);
        CHECK(!memcmp(room.bytes, whole, room.size));
        release(room);
        finish_send(sent);
    }
    free(whole);
}

TEST(an_exchange_is_cut_to_its_room, RANKS(2), PLAIN_INIT) { exchange_with_refusals(false, false); }

TEST(an_exchange_survives_a_failed_write, RANKS(2), PLAIN_INIT) {
    exchange_with_refusals(false, true);
}

TEST(an_exchange_survives_both_failing, RANKS(2), PLAIN_INIT) {
    exchange_with_refusals(true, true);
}

TEST(large_messages_survive_both_failing, RANKS(2), PLAIN_INIT) { pass_with_refusals(true, true); }
