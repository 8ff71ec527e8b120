/* Memory from MPI_Alloc_mem, which the ranks of a host can load and store. */
#include "support/suite.h"

#include <sys/wait.h>
#include <unistd.h>

#include "support/refusal.h"

enum { TAG = 3, GUARD = 3 };

static unsigned char *from_mpi(MPI_Aint size) {
    unsigned char *memory;
    CHECK_EQUAL(MPI_Alloc_mem(size, MPI_INFO_NULL, &memory), MPI_SUCCESS);
    return memory;
}

static bool is_shared(void) { return !getenv("SUITE_UNDER_VALGRIND"); }

static unsigned char *untouched(bool is_from_mpi, int size) {
    return memset(is_from_mpi ? from_mpi(size) : allocate(size), UNTOUCHED, size);
}

static void give_back(bool is_from_mpi, void *memory) {
    if (is_from_mpi) CHECK_EQUAL(MPI_Free_mem(memory), MPI_SUCCESS);
    if (!is_from_mpi) free(memory);
}

/* It is synchronous, so that every size is offered. */
static void pass_between(bool sends_from_mpi, bool receives_into_mpi, int size, MPI_Comm comm) {
    describe("%d bytes, from %d to %d", size, sends_from_mpi, receives_into_mpi);
    unsigned char *out = untouched(sends_from_mpi, GUARD + size);
    unsigned char *in = untouched(receives_into_mpi, size + 2 * GUARD);
    MPI_Request request;
    write_message(out + GUARD, rank, TAG, size);
    MPI_Issend(out + GUARD, size, MPI_BYTE, next, TAG, comm, &request);
    MPI_Recv(in + GUARD, size + GUARD, MPI_BYTE, previous, TAG, comm, MPI_STATUS_IGNORE);
    check_untouched(in, GUARD);
    check_message(in + GUARD, previous, TAG, size);
    check_untouched(in + GUARD + size, GUARD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    give_back(sends_from_mpi, out);
    give_back(receives_into_mpi, in);
}

COMMUNICATION_TEST(messages_pass_between_both_kinds_of_memory, RANKS(1, 2, 3), PLAIN_INIT) {
    for (int kinds = 1; kinds < 4; kinds++) {
        FOR_EACH_SIZE(size) pass_between(kinds & 1, kinds & 2, size, comm);
    }
}

TEST(a_message_from_allocated_memory_is_cut_or_scattered, RANKS(2), PLAIN_INIT) {
    enum { ROOM = LARGE / 2 };
    return_errors(MPI_COMM_WORLD);
    unsigned char *whole = from_mpi(LARGE), *room = untouched(true, 2 * LARGE);
    write_message(whole, 0, TAG, LARGE);
    for (int round = 0; rank == 0 && round < 2; round++)
        MPI_Send(whole, LARGE, MPI_BYTE, 1, TAG, MPI_COMM_WORLD);
    if (rank == 1) {
        CHECK_ERROR(MPI_Recv(room, ROOM, MPI_BYTE, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE),
                    MPI_ERR_TRUNCATE, "MPI_Recv");
        CHECK(!memcmp(room, whole, ROOM));
        check_untouched(room + ROOM, LARGE);
        memset(room, UNTOUCHED, ROOM);

        MPI_Datatype alternate;
        MPI_Type_vector(LARGE, 1, 2, MPI_BYTE, &alternate);
        MPI_Type_commit(&alternate);
        MPI_Recv(room, 1, alternate, 0, TAG, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        for (int at = 0; at < 2 * LARGE; at++) CHECK(room[at] == (at % 2 ? UNTOUCHED : whole[at / 2]));
        MPI_Type_free(&alternate);
    }
    MPI_Free_mem(whole);
    MPI_Free_mem(room);
}

TEST(reductions_give_the_same_bits_from_both_kinds_of_memory, RANKS(2, 3, 4), PLAIN_INIT) {
    enum { COUNT = 200 * KIB + 1, SIZE = COUNT * sizeof(double) };
    double *plain = allocate(SIZE), *operand = (double *)from_mpi(SIZE);
    double *result = (double *)from_mpi(SIZE);
    for (int at = 0; at < COUNT; at++) plain[at] = operand[at] = 1.0 / (1 + scramble(at + rank) % 999);
    MPI_Allreduce(MPI_IN_PLACE, plain, COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(operand, result, COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    CHECK(!memcmp(result, plain, SIZE));
    MPI_Allreduce(MPI_IN_PLACE, operand, COUNT, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    CHECK(!memcmp(operand, plain, SIZE));
    free(plain);
    MPI_Free_mem(operand);
    MPI_Free_mem(result);
}

/* Each round's memory lies in a further arena. */
TEST(allocated_memory_needs_neither_its_sender_nor_the_kernel, RANKS(2), PLAIN_INIT) {
    enum { ROUNDS = 3, BALLAST = 20 * MIB };
    CHECK(refuse_system_call(SYS_process_vm_readv) && refuse_system_call(SYS_process_vm_writev));
    unsigned char *held[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        held[round] = from_mpi(BALLAST + LARGE);
        unsigned char *message = held[round] + BALLAST;
        MPI_Request request = MPI_REQUEST_NULL;
        if (rank == 0) {
            write_message(message, 0, round, LARGE);
            MPI_Isend(message, LARGE, MPI_BYTE, 1, round, MPI_COMM_WORLD, &request);
        } else {
            MPI_Recv(message, LARGE, MPI_BYTE, 0, round, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            check_message(message, 0, round, LARGE);
        }
        if (is_shared()) meet_outside_mpi();
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    for (int round = 0; round < ROUNDS; round++) MPI_Free_mem(held[round]);
}

TEST(allocated_memory_is_backed_when_touched_and_given_back, RANKS(2), PLAIN_INIT) {
    enum { PIECES = 20, PIECE_MIB = 4, SLACK_MIB = 2 };
    if (rank == 0) {
        long before = shared_memory_mib(), expected = is_shared() ? PIECES * PIECE_MIB : 0;
        unsigned char *pieces[PIECES], *kept = from_mpi(100);
        write_message(kept, 0, TAG, 100);
        for (int i = 0; i < PIECES; i++) pieces[i] = from_mpi(PIECE_MIB * MIB);
        CHECK_BELOW(shared_memory_mib() - before, SLACK_MIB);
        for (int i = 0; i < PIECES; i++) memset(pieces[i], UNTOUCHED, PIECE_MIB * MIB);
        CHECK(shared_memory_mib() - before >= expected);
        for (int i = 1; i < PIECES; i++) MPI_Free_mem(pieces[i]);
        CHECK_BELOW(shared_memory_mib() - before, PIECES * PIECE_MIB / 2);
        check_message(kept, 0, TAG, 100);
        check_untouched(pieces[0], PIECE_MIB * MIB);
        MPI_Free_mem(pieces[0]);
        MPI_Free_mem(kept);
    }
    meet_outside_mpi();
}

TEST(allocated_memory_is_freed_only_once, RANKS(2), PLAIN_INIT) {
    return_errors(MPI_COMM_WORLD);
    unsigned char *memory = from_mpi(KIB);
    if (is_shared()) CHECK_ERROR(MPI_Free_mem(memory + 64), MPI_ERR_BASE, "no allocation begins");
    CHECK_EQUAL(MPI_Free_mem(memory), MPI_SUCCESS);
    if (is_shared()) CHECK_ERROR(MPI_Free_mem(memory), MPI_ERR_BASE, "MPI_Free_mem");
}

BEFORE_INIT(a_rank_may_keep_its_allocated_memory_private) { setenv("RUNNEL_SHARED_HEAP", "off", true); }

TEST(a_rank_may_keep_its_allocated_memory_private, RANKS(2), PLAIN_INIT) {
    long before = shared_memory_mib();
    unsigned char *memory = untouched(true, 8 * MIB);
    CHECK_BELOW(shared_memory_mib() - before, 4);
    MPI_Free_mem(memory);
    pass_between(true, true, LARGE, MPI_COMM_WORLD);
}

static void await_success(pid_t child) {
    int status;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_EQUAL(status, 0);
}

/* The child looks only once its parent has changed the memory. */
TEST(a_child_of_fork_has_its_own_copy_of_allocated_memory, RANKS(2), PLAIN_INIT) {
    enum { HOLE = 40 * MIB };
    unsigned char *first = from_mpi(LARGE), *sparse = from_mpi(HOLE + LARGE);
    unsigned char *messages[] = {first, sparse + HOLE};
    for (int tag = 0; tag < 2; tag++) write_message(messages[tag], rank, tag, LARGE);
    int signal[2];
    CHECK_EQUAL(pipe(signal), 0);
    pid_t child = fork();
    CHECK(child >= 0);
    if (!child) {
        CHECK_EQUAL(read(signal[0], &(char){0}, 1), 1);
        for (int tag = 0; tag < 2; tag++) check_message(messages[tag], rank, tag, LARGE);
        for (int tag = 0; tag < 2; tag++) memset(messages[tag], 0, LARGE);
        CHECK_EQUAL(MPI_Free_mem(sparse), MPI_SUCCESS);
        CHECK_EQUAL(MPI_Free_mem(untouched(true, LARGE)), MPI_SUCCESS);
        pid_t grandchild = fork();
        if (grandchild) await_success(grandchild);
        _exit(first[0]);
    }
    for (int tag = 0; tag < 2; tag++) memset(messages[tag], UNTOUCHED, LARGE);
    CHECK_EQUAL(write(signal[1], "", 1), 1);
    await_success(child);
    for (int tag = 0; tag < 2; tag++) check_untouched(messages[tag], LARGE);
    CHECK_BELOW(shared_memory_mib(), HOLE / MIB);
    MPI_Free_mem(first);
    MPI_Free_mem(sparse);
    pass_between(true, true, LARGE, MPI_COMM_WORLD);
}
