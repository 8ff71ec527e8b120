/* Copies of a communicator, and the attributes that every job has. */
#include "support/suite.h"

static int fall_back_to_world(MPI_Comm comm, int key, void *variable, void *state) {
    (void)comm, (void)key, (void)state;
    *(MPI_Comm *)variable = MPI_COMM_WORLD;
    return MPI_SUCCESS;
}

TEST(a_delete_callback_may_change_the_variable_being_freed, RANKS(1), PLAIN_INIT) {
    MPI_Comm current = new_communicator(STREAM), freed = current;
    int key;
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, fall_back_to_world, &key, NULL);
    MPI_Comm_set_attr(current, key, &current);
    MPI_Comm_free(&current);
    return_errors(MPI_COMM_WORLD);
    CHECK_EQUAL(MPI_Barrier(MPI_COMM_WORLD), MPI_SUCCESS);
    CHECK_ERROR(MPI_Barrier(freed), MPI_ERR_COMM, "freed");
}

COMMUNICATION_TEST(a_duplicate_has_messages_of_its_own, RANKS(1, 2, 5), ANY_LEVEL) {
    for (int way = 0; way < DUPLICATION_WAYS; way++) {
        Buffer wild = start_receive(MPI_ANY_SOURCE, MPI_ANY_TAG, SMALL, comm);
        MPI_Comm copy = duplicate(comm, way);
        int copy_rank, copy_size;
        MPI_Comm_rank(copy, &copy_rank);
        MPI_Comm_size(copy, &copy_size);
        CHECK(copy_rank == rank && copy_size == ranks);
        FOR_EACH_SIZE(size) pass_around(1, size, copy);
        MPI_Barrier(copy);
        send_message(next, 2, SMALL, comm);
        finish_receive(wild, previous, 2, SMALL);
        MPI_Comm_free(&copy);
    }
}

COMMUNICATION_TEST(a_duplicate_inherits_the_error_handler, RANKS(1, 2), ANY_LEVEL) {
    return_errors(comm);
    for (int way = 0; way < DUPLICATION_WAYS; way++) {
        MPI_Comm copy = duplicate(comm, way);
        CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, ranks, 0, copy), MPI_ERR_RANK);
        MPI_Comm_free(&copy);
    }
}

/* The standard forbids any use of an unfinished duplicate, but mpi4py sets its handler. */
COMMUNICATION_TEST(an_unfinished_duplicate_takes_an_error_handler, RANKS(2), ANY_LEVEL) {
    MPI_Comm copy;
    MPI_Request request;
    if (rank == 1) meet_outside_mpi();
    MPI_Comm_idup(comm, &copy, &request);
    MPI_Comm_set_errhandler(copy, MPI_ERRORS_RETURN);
    if (rank == 0) {
        MPI_Request unused;
        /* Twice, since what a shortcut learns in one call serves the next. */
        for (int attempt = 0; attempt < 2; attempt++) {
            CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, 1, 0, copy), MPI_ERR_COMM, "not complete");
            CHECK_ERROR(MPI_Barrier(copy), MPI_ERR_COMM, "not complete");
            CHECK_ERROR(MPI_Irecv(NULL, 0, MPI_INT, MPI_ANY_SOURCE, 0, copy, &unused), MPI_ERR_COMM,
                        "not complete");
        }
        meet_outside_mpi();
    }
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, ranks, 0, copy), MPI_ERR_RANK);
    pass_around(0, SMALL, copy);
    CHECK_ERROR(MPI_Irecv(NULL, 0, MPI_INT, ranks, 0, copy, &request), MPI_ERR_RANK);
    MPI_Comm_free(&copy);
}

/* Ranks finish them in different orders, and use each as soon as they have it. */
COMMUNICATION_TEST(many_duplications_in_flight, RANKS(2, 3, 5), ANY_LEVEL) {
    enum { COPIES = 11 };
    MPI_Comm copies[COPIES];
    MPI_Request requests[COPIES];
    for (int i = 0; i < COPIES; i++) MPI_Comm_idup(comm, &copies[i], &requests[i]);
    for (int turn = 0; turn < COPIES; turn++) {
        int i = turn * (rank + 1) % COPIES;
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        send_message(next, 0, i, copies[i]);
    }
    for (int i = 0; i < COPIES; i++) receive_message(previous, 0, i, copies[i]);
    for (int i = 0; i < COPIES; i++) MPI_Comm_free(&copies[i]);
}

/* Local communicators leave every rank with a different count of context identifiers used. */
COMMUNICATION_TEST(duplicates_after_uneven_histories, RANKS(3), ANY_LEVEL) {
    for (int round = 0; round < 100; round++) {
        for (int i = 0; i < rank; i++) {
            MPI_Comm local = duplicate(MPI_COMM_SELF, i);
            MPI_Comm_free(&local);
        }
        MPI_Comm copy = duplicate(comm, round % DUPLICATION_WAYS);
        Buffer received = start_receive(previous, round, 3000, copy);
        Buffer sent = start_synchronous_send(next, round, 3000, copy);
        MPI_Comm_free(&copy);
        finish_receive(received, previous, round, 3000);
        finish_send(sent);
    }
}

static int predefined(MPI_Comm comm, int key) {
    int *value, found = 0;
    MPI_Comm_get_attr(comm, key, &value, &found);
    CHECK(found);
    return *value;
}

COMMUNICATION_TEST(the_predefined_attributes, RANKS(1, 2), ANY_LEVEL) {
    CHECK(predefined(MPI_COMM_WORLD, MPI_TAG_UB) >= 32767);
    CHECK_EQUAL(predefined(comm, MPI_TAG_UB), predefined(MPI_COMM_WORLD, MPI_TAG_UB));
    CHECK_EQUAL(predefined(MPI_COMM_WORLD, MPI_HOST), MPI_PROC_NULL);
    CHECK_EQUAL(predefined(MPI_COMM_WORLD, MPI_IO), MPI_ANY_SOURCE);
    CHECK_BELOW((unsigned)predefined(MPI_COMM_WORLD, MPI_WTIME_IS_GLOBAL), 2);
    CHECK(predefined(MPI_COMM_WORLD, MPI_LASTUSEDCODE) >= MPI_ERR_LASTCODE);
    CHECK_EQUAL(predefined(MPI_COMM_WORLD, MPI_APPNUM), 0);
}
