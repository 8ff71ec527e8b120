/* Messages of 16 to 64 KiB that are lent keep the promises of eager ones. Where nothing can be
 * lent, the same tests check that nothing is. */
#include "support/suite.h"

#include "support/refusal.h"

enum { SHORTEST = 16 * KIB + 1, LONGEST = 64 * KIB, ROUNDS = 40 };

#define WORLD MPI_COMM_WORLD
#define LENDING(name, value)                                                                       \
    BEFORE_INIT(name) { setenv("RUNNEL_LENDING", value, true); }

static MPI_T_pvar_session session;
static MPI_T_pvar_handle loans, recalls;
static bool can_lend;

static MPI_T_pvar_handle variable(const char *name, int class) {
    int index;
    MPI_T_pvar_handle handle;
    CHECK_EQUAL(MPI_T_pvar_get_index(name, class, &index), MPI_SUCCESS);
    CHECK_EQUAL(MPI_T_pvar_handle_alloc(session, index, NULL, &handle, &(int){0}), MPI_SUCCESS);
    return handle;
}

static long value_of(MPI_T_pvar_handle handle) {
    unsigned long long value;
    CHECK_EQUAL(MPI_T_pvar_read(session, handle, &value), MPI_SUCCESS);
    return value;
}

/* Afterwards each of two ranks has invited the other, and has a ring to it. */
static void begin(void) {
    MPI_T_init_thread(MPI_THREAD_MULTIPLE, &(int){0});
    MPI_T_pvar_session_create(&session);
    for (int round = 0; round < 20; round++) pass_around(0, SHORTEST, WORLD);
    MPI_Barrier(WORLD);
    can_lend = value_of(variable("rings", MPI_T_PVAR_CLASS_LEVEL)) > 0 && single_copy_is_possible();
    loans = variable("loans", MPI_T_PVAR_CLASS_COUNTER);
    recalls = variable("recalls", MPI_T_PVAR_CLASS_COUNTER);
    CHECK_EQUAL(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES), MPI_SUCCESS);
    meet_outside_mpi();
}

enum { ANY_NUMBER = -1 };

/* The numbers are rank 0's. */
static void end(long lent, long recalled) {
    if (rank == 0 && lent != ANY_NUMBER) CHECK_EQUAL(value_of(loans), can_lend ? lent : 0);
    if (rank == 0 && recalled != ANY_NUMBER)
        CHECK_EQUAL(value_of(recalls), can_lend ? recalled : 0);
    MPI_Barrier(WORLD);
    check_no_message(WORLD);
    MPI_T_pvar_session_free(&session);
    MPI_T_finalize();
}

static void receive_next(int tag, int size) {
    finish_receive(start_receive(0, MPI_ANY_TAG, LONGEST, WORLD), 0, tag, size);
}

LENDING(a_loan_is_received_without_its_sender, "on")
TEST(a_loan_is_received_without_its_sender, RANKS(2), ANY_LEVEL) {
    begin();
    const int sizes[] = {SHORTEST - 1, SHORTEST, 40 * KIB, LONGEST};
    for (int round = 0; round < ROUNDS; round++) {
        int size = sizes[round % LENGTH(sizes)];
        Buffer sent = {0};
        if (rank == 0) sent = start_send(1, round, size, WORLD);
        /* A probe finds it with no receive posted. */
        if (rank == 1 && round % 3 == 0) MPI_Probe(0, round, WORLD, MPI_STATUS_IGNORE);
        if (rank == 1) receive_next(round, size);
        meet_outside_mpi();
        if (rank == 0) finish_send(sent);
    }
    end(ROUNDS / 4 * 3, 0);
}

LENDING(a_loan_is_sent_without_its_receiver, "on")
TEST(a_loan_is_sent_without_its_receiver, RANKS(2), ANY_LEVEL) {
    begin();
    for (int round = 0; round < ROUNDS; round++) {
        if (rank == 0) send_message(1, round, LONGEST, WORLD);
        meet_outside_mpi();
        if (rank == 1) receive_next(round, LONGEST);
        MPI_Barrier(WORLD);
        meet_outside_mpi();
    }
    end(ROUNDS, ROUNDS);
}

LENDING(a_borrowed_loan_needs_no_further_call, "on")
TEST(a_borrowed_loan_needs_no_further_call, RANKS(2), ANY_LEVEL) {
    begin();
    MPI_Datatype halves;
    MPI_Type_vector(2, LONGEST / 2, LONGEST, MPI_BYTE, &halves);
    MPI_Type_commit(&halves);
    for (int round = 0; round < ROUNDS; round++) {
        bool has_gaps = round % 4 == 3;
        Buffer buffer = rank == 0 ? start_send(1, round, LONGEST, WORLD) : incoming(2 * LONGEST);
        if (rank == 1)
            MPI_Irecv(buffer.bytes, has_gaps ? 1 : LONGEST, has_gaps ? halves : MPI_BYTE, 0, round,
                      WORLD, &buffer.request);
        meet_outside_mpi();
        if (rank == 1) MPI_Request_get_status(buffer.request, &(int){0}, MPI_STATUS_IGNORE);
        if (rank == 0) finish_send(buffer);
        meet_outside_mpi();
        if (rank == 1) {
            MPI_Wait(&buffer.request, MPI_STATUS_IGNORE);
            if (has_gaps) memcpy(buffer.bytes + LONGEST / 2, buffer.bytes + LONGEST, LONGEST / 2);
            check_message(buffer.bytes, 0, round, LONGEST);
            release(buffer);
        }
        MPI_Barrier(WORLD);
    }
    MPI_Type_free(&halves);
    end(ROUNDS, ANY_NUMBER);
}

LENDING(partitions_are_never_lent, "on")
TEST(partitions_are_never_lent, RANKS(2), PLAIN_INIT) {
    enum { PARTITIONS = 24, SIZE = PARTITIONS * LONGEST };
    begin();
    Buffer buffer = rank == 0 ? outgoing(1, SIZE) : incoming(SIZE);
    MPI_Request *request = &buffer.request;
    if (rank == 0)
        MPI_Psend_init(buffer.bytes, PARTITIONS, LONGEST, MPI_BYTE, 1, 1, WORLD, MPI_INFO_NULL,
                       request);
    else
        MPI_Precv_init(buffer.bytes, PARTITIONS, LONGEST, MPI_BYTE, 0, 1, WORLD, MPI_INFO_NULL,
                       request);
    for (int round = 0; round < 3; round++) {
        MPI_Start(request);
        MPI_Barrier(WORLD);
        for (int partition = 0; rank == 0 && partition < PARTITIONS; partition++)
            MPI_Pready(partition, *request);
        meet_outside_mpi();
        MPI_Wait(request, MPI_STATUS_IGNORE);
        check_message(buffer.bytes, 0, 1, SIZE);
    }
    MPI_Request_free(request);
    release(buffer);
    end(0, 0);
}

LENDING(both_ranks_may_lend_before_either_receives, "on")
TEST(both_ranks_may_lend_before_either_receives, RANKS(2), ANY_LEVEL) {
    begin();
    for (int round = 0; round < ROUNDS; round++) {
        send_message(next, round, LONGEST, WORLD);
        receive_message(previous, round, LONGEST, WORLD);
    }
    end(ROUNDS, ANY_NUMBER);
}

LENDING(nothing_overtakes_a_loan, "on")
TEST(nothing_overtakes_a_loan, RANKS(2), ANY_LEVEL) {
    enum { TRAIN = 6, TRAINS = 300 };
    const int sizes[] = {SHORTEST, SHORTEST, LONGEST, SMALL, 3000};
    begin();
    for (int train = 0; train < TRAINS; train++) {
        Buffer sent[TRAIN];
        for (int tag = 0; tag < TRAIN; tag++) {
            int size = sizes[scramble(train * TRAIN + tag) % LENGTH(sizes)];
            describe("message %d of train %d", tag, train);
            if (rank == 0) sent[tag] = outgoing(tag, size);
            else receive_next(tag, size);
        }
        /* In quick succession, so that recalls race with the receiver. */
        for (int tag = 0; rank == 0 && tag < TRAIN; tag++)
            MPI_Isend(sent[tag].bytes, sent[tag].size, MPI_BYTE, 1, tag, WORLD, &sent[tag].request);
        for (int tag = 0; rank == 0 && tag < TRAIN; tag++) finish_send(sent[tag]);
        MPI_Barrier(WORLD);
    }
    if (rank == 0 && can_lend) CHECK(value_of(loans) > TRAINS);
    end(ANY_NUMBER, ANY_NUMBER);
}

LENDING(a_cancelled_loan_is_delivered, "on")
TEST(a_cancelled_loan_is_delivered, RANKS(2), ANY_LEVEL) {
    begin();
    if (rank == 0) {
        Buffer sent = start_send(1, 1, LONGEST, WORLD);
        MPI_Status status;
        MPI_Cancel(&sent.request);
        MPI_Wait(&sent.request, &status);
        CHECK(!was_cancelled(&status));
        release(sent);
    }
    meet_outside_mpi();
    if (rank == 1) receive_next(1, LONGEST);
    end(1, 1);
}

LENDING(a_loan_is_cut_to_its_room, "on")
TEST(a_loan_is_cut_to_its_room, RANKS(2), ANY_LEVEL) {
    begin();
    return_errors(WORLD);
    const int rooms[] = {0, 100, SHORTEST, LONGEST - 1};
    for (int round = 0; round < ROUNDS; round++) {
        Buffer message = rank == 0 ? start_send(1, round, LONGEST, WORLD) : incoming(LONGEST);
        if (rank == 1) {
            Buffer room = start_receive(0, round, rooms[round % LENGTH(rooms)], WORLD);
            CHECK_ERROR(MPI_Wait(&room.request, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE, "MPI_Wait");
            write_message(message.bytes, 0, round, LONGEST);
            CHECK(!memcmp(room.bytes, message.bytes, room.size));
            release(room);
        }
        (rank == 0 ? finish_send : release)(message);
        MPI_Barrier(WORLD);
    }
    end(ROUNDS, ANY_NUMBER);
}

LENDING(an_unreadable_loan_is_sent_again_and_ends_the_lending, "on")
TEST(an_unreadable_loan_is_sent_again_and_ends_the_lending, RANKS(2), PLAIN_INIT) {
    begin();
    Buffer sent[2];
    for (int tag = 0; rank == 0 && tag < 2; tag++) sent[tag] = start_send(1, tag, LONGEST, WORLD);
    meet_outside_mpi();
    if (rank == 1) {
        CHECK(refuse_system_call(SYS_process_vm_readv));
        MPI_Iprobe(0, 9, WORLD, &(int){0}, MPI_STATUS_IGNORE);
    }
    meet_outside_mpi();
    for (int tag = 0; rank == 0 && tag < 2; tag++) finish_send(sent[tag]);
    if (rank == 0) send_message(1, 2, LONGEST, WORLD);
    meet_outside_mpi();
    for (int tag = 0; rank == 1 && tag < 3; tag++) receive_next(tag, LONGEST);
    end(2, 2);
}

LENDING(nothing_is_lent_if_that_is_turned_off, "off")
TEST(nothing_is_lent_if_that_is_turned_off, RANKS(2), PLAIN_INIT) {
    begin();
    Buffer out = outgoing(0, SHORTEST), in = incoming(SHORTEST);
    for (int round = 0; round < 600; round++)
        MPI_Sendrecv(out.bytes, SHORTEST, MPI_BYTE, next, 0, in.bytes, SHORTEST, MPI_BYTE, previous,
                     0, WORLD, MPI_STATUS_IGNORE);
    check_message(in.bytes, previous, 0, SHORTEST);
    release(out);
    release(in);
    end(0, 0);
}
