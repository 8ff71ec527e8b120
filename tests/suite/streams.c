/* Points 1 to 7 of specs/streams.md. More of point 1 is in instructions_x86_64.c, more of point 2
 * in capacity.c, and more of point 6 in async_tasks.c. */
#include "support/suite.h"

#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* ---- 1. A stream is a serial context that shares no lock ---- */

typedef struct {
    MPI_Comm comm;
    int size;
    Buffer sent, received;
} Baton;

static void *start_transfers(void *argument) {
    Baton *baton = argument;
    baton->received = start_receive(previous, 0, baton->size, baton->comm);
    baton->sent = start_send(next, 0, baton->size, baton->comm);
    return NULL;
}

static void *finish_transfers(void *argument) {
    Baton *baton = argument;
    finish_receive(baton->received, previous, 0, baton->size);
    finish_send(baton->sent);
    return NULL;
}

TEST(point_01_a_stream_moves_between_threads, RANKS(1, 2, 3), ANY_LEVEL) {
    Baton baton = {.comm = new_communicator(STREAM)};
    FOR_EACH_SIZE(size) {
        baton.size = size;
        join_thread(start_thread(start_transfers, &baton));
        MPI_Barrier(baton.comm);
        join_thread(start_thread(finish_transfers, &baton));
    }
    free_communicator(baton.comm);
}

static sem_t frozen, thawed;
static atomic_int busy_rounds;
static atomic_bool stop;

static void freeze(int signal) {
    (void)signal;
    sem_post(&frozen);
    sem_wait(&thawed);
}

/* Allocates nothing itself, so that the C library's locks stay out of it. */
static void echo(int value, MPI_Comm comm) {
    int received = -1;
    MPI_Request request;
    MPI_Irecv(&received, 1, MPI_INT, 0, 0, comm, &request);
    MPI_Send(&value, 1, MPI_INT, 0, 0, comm);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQUAL(received, value);
}

static void *keep_busy(void *comm) {
    while (!stop) echo(busy_rounds++, *(MPI_Comm *)comm);
    return NULL;
}

/* A signal stops another thread at a random instruction, with whatever it holds there. */
COMMUNICATION_TEST(point_01_a_stopped_thread_holds_up_no_stream, RANKS(1), ANY_LEVEL) {
    MPI_Comm own = new_communicator(STREAM);
    echo(0, own);
    CHECK(!sem_init(&frozen, 0, 0) && !sem_init(&thawed, 0, 0));
    CHECK_EQUAL(sigaction(SIGUSR1, &(struct sigaction){.sa_handler = freeze}, NULL), 0);
    stop = false;
    pthread_t other = start_thread(keep_busy, &comm);
    for (int round = 0; round < 100; round++) {
        for (int before = busy_rounds; busy_rounds < before + 2;) usleep(10);
        CHECK_EQUAL(pthread_kill(other, SIGUSR1), 0);
        sem_wait(&frozen);
        echo(round, own);
        sem_post(&thawed);
    }
    stop = true;
    join_thread(other);
    free_communicator(own);
}

/* ---- 2. Creation ---- */

TEST(point_02_creation_is_local, RANKS(2), ANY_LEVEL) {
    meet_outside_mpi();
    if (rank == 0) {
        MPIX_Stream first = new_stream(), second = new_stream();
        CHECK(first != second);
        MPIX_Stream_free(&first);
        MPIX_Stream_free(&second);
        CHECK(first == MPIX_STREAM_NULL && second == MPIX_STREAM_NULL);
    }
    meet_outside_mpi();
}

TEST(point_02_an_unknown_or_unavailable_type_is_an_error, RANKS(1), ANY_LEVEL) {
    MPI_Info info;
    MPIX_Stream stream;
    MPI_Info_create(&info);
    MPI_Info_set(info, "unrelated", "hint");
    MPIX_Stream_create(info, &stream);
    MPIX_Stream_free(&stream);

    return_errors(MPI_COMM_SELF);
    const char *types[] = {"brook", "hipStream_t"};
    for (int i = 0; i < LENGTH(types); i++) {
        MPI_Info_set(info, "type", types[i]);
        CHECK_REFUSED(MPIX_Stream_create(info, &stream), "MPIX_Stream_create", types[i]);
    }
    MPI_Info_free(&info);
}

/* ---- 3. The default stream, and explicit ones beside it ---- */

static void pass_many(int index, void *comms) {
    for (int round = 0; round < 1000; round++)
        pass_around(index, round % 100 ? round % 100 : 100000, ((MPI_Comm *)comms)[index]);
}

TEST(point_03_streams_run_in_parallel_after_plain_init, RANKS(1, 2, 3), PLAIN_INIT) {
    MPI_Comm comms[] = {new_communicator(STREAM), new_communicator(STREAM), new_multiplex(2)};
    in_threads(LENGTH(comms), pass_many, comms);
    for (int i = 0; i < LENGTH(comms); i++) free_communicator(comms[i]);
}

TEST(point_03_the_null_stream_has_the_programs_thread_level, RANKS(1, 2), MULTIPLE) {
    MPI_Comm comm;
    MPIX_Stream_comm_create(MPI_COMM_WORLD, MPIX_STREAM_NULL, &comm);
    in_threads(3, pass_many, (MPI_Comm[]){comm, comm, MPI_COMM_WORLD});
    MPI_Comm_free(&comm);
}

/* ---- 4. Freeing ---- */

TEST(point_04_a_stream_and_its_communicator_go_in_either_order, RANKS(1, 2, 3), ANY_LEVEL) {
    FOR_EACH_SIZE(size)
        for (int stream_first = 0; stream_first < 2; stream_first++) {
            MPIX_Stream stream = new_stream();
            MPI_Comm comm;
            MPI_Request barrier;
            MPIX_Stream_comm_create(MPI_COMM_WORLD, stream, &comm);
            if (stream_first) MPIX_Stream_free(&stream);
            Buffer received = start_receive(previous, 0, size, comm);
            Buffer sent = start_synchronous_send(next, 0, size, comm);
            MPI_Ibarrier(comm, &barrier);
            MPI_Comm_free(&comm);
            if (!stream_first) MPIX_Stream_free(&stream);
            CHECK(stream == MPIX_STREAM_NULL && comm == MPI_COMM_NULL);

            /* A new stream must not be handed the channel that those requests still need. */
            MPI_Comm successor = new_communicator(STREAM);
            pass_around(0, SMALL, successor);
            finish_receive(received, previous, 0, size);
            finish_send(sent);
            MPI_Wait(&barrier, MPI_STATUS_IGNORE);
            free_communicator(successor);
        }
}

/* ---- 5. Overlap ---- */

static void *send_during_the_receive(void *comm) {
    wait_until_asleep(getpid());
    MPI_Send(NULL, 0, MPI_INT, rank, 0, *(MPI_Comm *)comm);
    return NULL;
}

FATAL_TEST(point_05_overlap_ends_the_job, RANKS(1, 2), ANY_LEVEL, "stream", "MPI_Recv",
           "MPI_Send") {
    MPI_Comm comm = new_communicator(STREAM);
    return_errors(comm); /* no handler can make it safe to go on */
    if (rank != 0) return;
    pthread_t sender = start_thread(send_during_the_receive, &comm);
    MPI_Recv(NULL, 0, MPI_INT, rank, 0, comm, MPI_STATUS_IGNORE);
    join_thread(sender);
}

/* ---- 6. Progress ---- */

/* Rank 1 can finish with the first stream only after it has been served on the second. */
TEST(point_06_a_wait_advances_all_its_requests_streams, RANKS(2), ANY_LEVEL) {
    MPI_Comm comms[] = {new_communicator(STREAM), new_communicator(STREAM), MPI_COMM_WORLD};
    enum { COUNT = LENGTH(comms) };
    if (rank == 0) {
        Buffer received[COUNT];
        MPI_Request requests[COUNT];
        MPI_Status statuses[COUNT];
        for (int i = 0; i < COUNT; i++) {
            received[i] = start_receive(1, i, LARGE, comms[i]);
            requests[i] = received[i].request;
        }
        MPI_Waitall(COUNT, requests, statuses);
        for (int i = 0; i < COUNT; i++) check_received(received[i], &statuses[i], 1, i, LARGE);
    } else {
        for (int i = COUNT - 1; i >= 0; i--)
            finish_send(start_synchronous_send(0, i, LARGE, comms[i]));
    }
    for (int i = 0; i < COUNT - 1; i++) free_communicator(comms[i]);
}

/* All three messages have reached rank 0 before it advances any stream. */
TEST(point_06_progress_advances_one_stream, RANKS(2), ANY_LEVEL) {
    MPI_Comm comms[] = {new_communicator(STREAM), MPI_COMM_WORLD, new_communicator(STREAM)};
    enum { COUNT = LENGTH(comms) };
    Buffer received[COUNT];
    for (int i = 0; rank == 0 && i < COUNT; i++) received[i] = start_receive(1, i, SMALL, comms[i]);
    meet_outside_mpi();
    for (int i = 0; rank == 1 && i < COUNT; i++) send_message(0, i, SMALL, comms[i]);
    meet_outside_mpi();
    for (int i = 0; rank == 0 && i < COUNT; i++) {
        CHECK(!MPIX_Request_is_complete(received[i].request));
        progress_until_complete(stream_of(comms[i], 0), received[i].request);
        finish_receive(received[i], 1, i, SMALL);
    }
    free_communicator(comms[0]);
    free_communicator(comms[2]);
}

TEST(point_06_a_progress_thread_advances_its_stream_alone, RANKS(2), ANY_LEVEL) {
    MPI_Comm served = new_communicator(STREAM), idle = new_communicator(STREAM);
    for (int round = 0; round < 2; round++) {
        /* Starts and stops do not count. */
        for (int i = 0; i <= round; i++) MPIX_Start_progress_thread(stream_of(served, 0));
        Buffer received = start_receive(previous, 0, LARGE, served);
        Buffer waiting = start_receive(previous, 0, SMALL, idle);
        meet_outside_mpi();
        if (rank == 0) send_message(next, 0, SMALL, idle);
        Buffer sent = start_synchronous_send(next, 0, LARGE, served);
        while (!MPIX_Request_is_complete(received.request) ||
               !MPIX_Request_is_complete(sent.request))
            usleep(100);
        CHECK(!MPIX_Request_is_complete(waiting.request));
        meet_outside_mpi();
        if (rank == 1) send_message(next, 0, SMALL, idle);
        finish_receive(received, previous, 0, LARGE);
        finish_receive(waiting, previous, 0, SMALL);
        finish_send(sent);
        for (int i = 0; i < 2 - round; i++) MPIX_Stop_progress_thread(stream_of(served, 0));
    }
    free_communicator(served);
    free_communicator(idle);
}

/* The last round leaves the thread running, for MPI_Finalize to stop. */
TEST(point_06_the_owner_works_beside_a_progress_thread, RANKS(1, 2), ANY_LEVEL) {
    MPI_Comm comm = new_communicator(STREAM);
    for (int round = 0; round < 5; round++) {
        if (round % 2) MPIX_Stop_progress_thread(stream_of(comm, 0));
        else MPIX_Start_progress_thread(stream_of(comm, 0));
        pass_many(0, &comm);
        MPI_Barrier(comm);
    }
}

/* ---- 7. Transfers that the receiver finishes alone ---- */

COMMUNICATION_TEST(point_07_the_receiver_finishes_alone, RANKS(2), ANY_LEVEL) {
    bool alone = single_copy_is_possible();
    if (!alone) fputs("no single-copy transfer here, so the sender attends\n", stderr);
    int sizes[] = {16 * MIB, SMALL, 3000, 20000, 100000, LARGE};
    for (int i = 0; i < LENGTH(sizes); i++) {
        if (rank == 0) {
            Buffer sent = start_send(1, 0, sizes[i], comm);
            if (alone) meet_outside_mpi();
            finish_send(sent);
        } else {
            receive_message(0, 0, sizes[i], comm);
            if (alone) meet_outside_mpi();
        }
    }
}
