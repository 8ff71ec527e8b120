/* Every collective, in every form. support/trials.c says what each must do. */
#include "support/trials.h"

/* So many consecutive settings have every form both in place and not. */
enum { SETTINGS = 12 };

/* In pairs of ints. The last is more than one segment of a reduction. */
enum { FEW = 3, SOME = 300, MANY = 5000, VERY_MANY = 140000 };

static void try_all(Setting setting) {
    bool is_inter = setting.first != setting.first_peer;
    for (int i = 0; i < COLLECTIVES - is_inter * SCANS; i++) finish_trial(STARTS[i](setting));
}

COMMUNICATION_TEST(every_collective_in_every_form, RANKS(1, 2, 3), ANY_LEVEL) {
    for (int number = 0; number < SETTINGS; number++) try_all(setting_for(comm, FEW, number));
}

COMMUNICATION_TEST(collectives_of_nothing_take_null_buffers, RANKS(1, 3), PLAIN_INIT) {
    for (int number = 0; number < SETTINGS; number++) try_all(setting_for(comm, 0, number));
}

COMMUNICATION_TEST(collectives_of_longer_blocks, RANKS(2, 5), MULTIPLE) {
    try_all(setting_for(comm, SOME, current_kind));
    try_all(setting_for(comm, MANY, KINDS + current_kind));
}

TEST(collectives_among_enough_ranks_to_forward_blocks, RANKS(8, 11), PLAIN_INIT) {
    for (int number = 0; number < SETTINGS / 2; number++)
        try_all(setting_for(MPI_COMM_WORLD, FEW, number));
}

TEST(long_broadcasts_and_reductions, RANKS(2, 6), PLAIN_INIT) {
    Start *starts[] = {start_bcast, start_reduce, start_allreduce, start_scan};
    for (int number = 0; number < 3; number++) {
        Setting setting = setting_for(MPI_COMM_WORLD, VERY_MANY, number);
        setting.variant = number;
        for (int i = 0; i < LENGTH(starts); i++) finish_trial(starts[i](setting));
    }
}

/* Its slices cut the one element, and the ranks disagree on where the gaps are. */
TEST(a_long_broadcast_with_gaps_needs_no_packed_copy, RANKS(5), PLAIN_INIT) {
    enum { COUNT = 6 * MIB + 1 };
    int stride = 1 + rank % 3, *values = allocate((size_t)COUNT * stride * sizeof *values);
    MPI_Datatype spread;
    MPI_Type_vector(COUNT, 1, stride, MPI_INT, &spread);
    MPI_Type_commit(&spread);
    for (int i = 0; i < COUNT * stride; i++) values[i] = rank == 1 ? i / stride : -1;
    long before = peak_memory_mib();
    MPI_Bcast(values, 1, spread, 1, MPI_COMM_WORLD);
    CHECK_BELOW(peak_memory_mib() - before, 12);
    for (int i = 0; i < COUNT * stride; i++)
        CHECK_EQUAL(values[i], rank == 1 || i % stride == 0 ? i / stride : -1);
    MPI_Type_free(&spread);
    free(values);
}

/* The first `split` ranks face the others. */
static Setting across(MPI_Comm comm, int split, int count, int number) {
    Setting setting = setting_for(comm, count, number);
    setting.in_place = false;
    setting.first = rank < split ? 0 : split;
    setting.size = rank < split ? split : ranks - split;
    setting.first_peer = rank < split ? split : 0;
    setting.peers = ranks - setting.size;
    return setting;
}

static MPI_Comm new_intercomm(MPI_Comm comm, int split) {
    MPI_Comm local, both;
    MPI_Comm_split(comm, rank < split, 0, &local);
    MPI_Intercomm_create(local, 0, comm, rank < split ? split : 0, 0, &both);
    MPI_Comm_free(&local);
    return both;
}

COMMUNICATION_TEST(every_collective_between_two_groups, RANKS(2, 5), PLAIN_INIT) {
    int split = 1 + current_kind % (ranks - 1), counts[] = {FEW, 0, FEW, MANY, FEW, SOME};
    MPI_Comm both = new_intercomm(comm, split);
    for (int number = 0; number < LENGTH(counts); number++)
        try_all(across(both, split, counts[number], number + current_kind));
    MPI_Comm_free(&both);
}

TEST(collectives_between_groups_that_forward_blocks, RANKS(10), MULTIPLE) {
    MPI_Comm both = new_intercomm(MPI_COMM_WORLD, 2);
    for (int number = 0; number < 3; number++) try_all(across(both, 2, FEW, number));
    MPI_Comm_free(&both);
}

TEST(a_barrier_between_groups_waits_for_the_other_group, RANKS(2, 5), PLAIN_INIT) {
    MPI_Comm both = new_intercomm(MPI_COMM_WORLD, ranks / 2);
    MPI_Request barrier;
    MPI_Barrier_init(both, MPI_INFO_NULL, &barrier);
    for (int late = 0; late < ranks; late++) {
        bool faces_late = (rank < ranks / 2) != (late < ranks / 2);
        if (rank != late) MPI_Start(&barrier);
        for (int round = 0; round < ranks; round++) {
            meet_outside_mpi();
            if (rank != late) CHECK(!completes(&barrier) || !faces_late);
        }
        meet_outside_mpi();
        if (rank == late) MPI_Start(&barrier);
        MPI_Wait(&barrier, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&barrier);
    MPI_Comm_free(&both);
}

/* Each rank finishes in an order of its own, after the communicator is gone. */
COMMUNICATION_TEST(every_collective_pending_at_once, RANKS(2, 5), MULTIPLE) {
    enum { PENDING = 3 * COLLECTIVES };
    MPI_Comm copy = duplicate(comm, 0);
    Trial trials[PENDING];
    for (int i = 0; i < PENDING; i++) {
        Setting setting = setting_for(copy, i % 5 ? FEW : MANY, i);
        setting.mode = IMMEDIATE;
        trials[i] = STARTS[i % COLLECTIVES](setting);
    }
    MPI_Comm_free(&copy);
    for (int turn = 0; turn < PENDING; turn++)
        finish_trial(trials[(rank % 2 ? PENDING - 1 - turn : turn + 7 * rank) % PENDING]);
}

/* Unlike other collectives, they need not start in one order everywhere (MPI 5.0, 6.13). */
COMMUNICATION_TEST(persistent_collectives_start_in_any_order, RANKS(2, 3), PLAIN_INIT) {
    enum { REQUESTS = 5 };
    MPI_Request requests[REQUESTS];
    int operands[REQUESTS], sums[REQUESTS];
    for (int i = 0; i < REQUESTS; i++)
        MPI_Allreduce_init(&operands[i], &sums[i], 1, MPI_INT, MPI_SUM, comm, MPI_INFO_NULL,
                           &requests[i]);
    for (int round = 0; round < 10; round++) {
        for (int turn = 0; turn < REQUESTS; turn++) {
            int i = (turn * (rank + 1) + round) % REQUESTS;
            operands[i] = 100 * round + i;
            MPI_Start(&requests[i]);
        }
        int between = 1;
        MPI_Allreduce(MPI_IN_PLACE, &between, 1, MPI_INT, MPI_SUM, comm);
        CHECK_EQUAL(between, ranks);
        MPI_Waitall(REQUESTS, requests, (MPI_Status[REQUESTS]){0});
        for (int i = 0; i < REQUESTS; i++) CHECK_EQUAL(sums[i], (100 * round + i) * ranks);
    }
    for (int i = 0; i < REQUESTS; i++) MPI_Request_free(&requests[i]);
}

/* More than the standard promises, but mpi4py's Comm.Iagree needs it. */
COMMUNICATION_TEST(a_nonblocking_collective_may_pass_a_barrier, RANKS(2), PLAIN_INIT) {
    int sum = 1;
    MPI_Request request;
    if (rank == 0) MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
    MPI_Barrier(comm);
    if (rank != 0) MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(sum, ranks);
}

/* The standard forbids this, but programs that do it have worked on Runnel. */
COMMUNICATION_TEST(a_nonblocking_collective_matches_a_blocking_one, RANKS(2), PLAIN_INIT) {
    int sum = 1;
    MPI_Request request = MPI_REQUEST_NULL;
    if (rank == 0) MPI_Iallreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm, &request);
    if (rank != 0) MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(sum, ranks);
}

static void never_called(void *left, void *right, int *count, MPI_Datatype *type) {
    FAIL("an operation got %p, %p, %d and %d", left, right, *count, MPI_Type_toint(*type));
}

/* Odd ranks give the same empty signature as a count of zero. */
COMMUNICATION_TEST(collectives_of_a_type_of_no_size, RANKS(1, 3), PLAIN_INIT) {
    MPI_Datatype empty;
    MPI_Type_contiguous(0, MPI_INT, &empty);
    MPI_Type_commit(&empty);
    MPI_Op op;
    MPI_Op_create(never_called, false, &op);
    MPI_Datatype type = rank % 2 ? MPI_INT : empty;
    int count = rank % 2 ? 0 : 5, counts[] = {count, count, count}, fives[] = {5, 5, 5};
    Buffer in = incoming(SMALL), out = incoming(SMALL);
    MPI_Bcast(out.bytes, count, type, ranks - 1, comm);
    MPI_Gather(in.bytes, count, type, out.bytes, 5, empty, 0, comm);
    MPI_Scatter(in.bytes, 5, empty, out.bytes, count, type, 0, comm);
    MPI_Allgatherv(in.bytes, 5, empty, out.bytes, counts, fives, type, comm);
    MPI_Alltoall(in.bytes, 5, empty, out.bytes, count, type, comm);
    MPI_Alltoallv(MPI_IN_PLACE, NULL, NULL, empty, out.bytes, counts, fives, type, comm);
    MPI_Reduce(in.bytes, out.bytes, 5, empty, op, 0, comm);
    MPI_Allreduce(in.bytes, out.bytes, 5, empty, op, comm);
    MPI_Reduce_scatter(in.bytes, out.bytes, fives, empty, op, comm);
    MPI_Scan(in.bytes, out.bytes, 5, empty, op, comm);
    check_untouched(out.bytes, SMALL);
    release(in);
    release(out);
    MPI_Op_free(&op);
    MPI_Type_free(&empty);
    finish_trial(start_allreduce(setting_for(comm, FEW, 0)));
}

/* The operands' magnitudes differ so much that almost any other order changes the sum. */
TEST(a_sum_has_the_same_bits_in_every_reduction, RANKS(3, 6), PLAIN_INIT) {
    enum { EACH = 8000, TINY = 4, SHORT = 16 };
    int count = EACH * ranks;
    double *own = allocate(3 * count * sizeof *own), *sums = own + count, *other = sums + count;
    for (int i = 0; i < count; i++) {
        uint64_t bits = scramble(i * ranks + rank);
        own[i] = (double)(int32_t)bits / 3 * (1L << (bits >> 59));
    }
    MPI_Allreduce(own, sums, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    for (int first = 0; first < SHORT; first += TINY) {
        MPI_Allreduce(own + first, other, TINY, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        CHECK(!memcmp(other, sums + first, TINY * sizeof *sums));
    }
    for (int length = SHORT; length <= count; length += count - SHORT) {
        MPI_Allreduce(own, other, length, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        CHECK(!memcmp(other, sums, length * sizeof *sums));
        memset(other, 0, count * sizeof *other);
        for (int root = 0; root < ranks; root++)
            MPI_Reduce(own, other, length, MPI_DOUBLE, MPI_SUM, root, MPI_COMM_WORLD);
        CHECK(!memcmp(other, sums, length * sizeof *sums));
        memset(other, 0, count * sizeof *other);
    }
    MPI_Reduce_scatter_block(own, other, EACH, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    CHECK(!memcmp(other, sums + rank * EACH, EACH * sizeof *sums));
    MPI_Scan(own, other, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    if (rank == ranks - 1) CHECK(!memcmp(other, sums, count * sizeof *sums));
    free(own);
}

/* A long operand is reduced as it arrives, but for what the receiver has to fetch by itself. Rank 0
 * attends for longer each time, which moves the place where the two parts meet. Of two NaNs a sum
 * keeps the left one, so the order shows too. */
TEST(a_long_reduction_takes_each_element_once_however_it_comes, RANKS(2), ANY_LEVEL) {
    enum { COUNT = 120001, NAN_INTERVAL = 1000, ROUNDS = 6 };
    const uint64_t quiet_nan = 0x7ff8ull << 48;
    union {
        double value;
        uint64_t bits;
    } *own = allocate(2 * COUNT * sizeof *own), *sums = own + COUNT;
    for (int in_place = 0; in_place < 2; in_place++) {
        MPI_Request request;
        MPI_Allreduce_init(in_place ? MPI_IN_PLACE : own, sums, COUNT, MPI_DOUBLE, MPI_SUM,
                           MPI_COMM_WORLD, MPI_INFO_NULL, &request);
        for (int round = 0; round < ROUNDS; round++) {
            for (int i = 0; i < COUNT; i++) {
                own[i].value = (rank + 1) * (i + round);
                if (i % NAN_INTERVAL == 0) own[i].bits = quiet_nan + rank;
                if (in_place) sums[i] = own[i];
            }
            MPI_Start(&request);
            meet_outside_mpi();
            if (rank == 0) {
                for (int pass = 0; pass < round; pass++) completes(&request);
                wait_until_asleep(process_of(1));
            }
            MPI_Wait(&request, MPI_STATUS_IGNORE);
            for (int i = 0; i < COUNT; i++)
                if (i % NAN_INTERVAL ? sums[i].value != 3 * (i + round) : sums[i].bits != quiet_nan)
                    FAIL("element %d is wrong in round %d, in place: %d", i, round, in_place);
            MPI_Barrier(MPI_COMM_WORLD);
        }
        MPI_Request_free(&request);
    }
    free(own);
}
