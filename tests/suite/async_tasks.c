/* Async tasks, which a stream's progress polls, and MPIX_Request_is_complete. */
#include "support/suite.h"

#include <unistd.h>

typedef struct {
    int polls, polls_wanted;
    /* When it was last polled, on a clock that every poll advances. */
    int last_poll;
} Task;

static int count_poll(MPIX_Async_thing thing) {
    static PER_RANK int clock;
    Task *task = MPIX_Async_get_state(thing);
    task->last_poll = ++clock;
    return ++task->polls == task->polls_wanted ? MPIX_ASYNC_DONE : MPIX_ASYNC_NOPROGRESS;
}

COMMUNICATION_TEST(tasks_are_polled_in_order_until_done, RANKS(1, 2), ANY_LEVEL) {
    MPIX_Stream stream = stream_of(comm, 0);
    Task tasks[] = {{.polls_wanted = 3}, {.polls_wanted = 1}, {.polls_wanted = 3}};
    for (int i = 0; i < LENGTH(tasks); i++) MPIX_Async_start(count_poll, &tasks[i], stream);
    for (int pass = 1; pass <= 5; pass++) {
        MPIX_Stream_progress(stream);
        for (Task *task = tasks; task < tasks + LENGTH(tasks); task++)
            CHECK_EQUAL(task->polls, pass < task->polls_wanted ? pass : task->polls_wanted);
        CHECK(tasks[0].last_poll < tasks[2].last_poll);
    }
}

TEST(point_06_a_task_is_polled_by_its_own_stream_only, RANKS(1), ANY_LEVEL) {
    MPI_Comm comms[] = {new_communicator(STREAM), new_communicator(PLAIN),
                        new_communicator(STREAM)};
    for (int own = 0; own < LENGTH(comms); own++) {
        Task task = {.polls_wanted = 1};
        MPIX_Async_start(count_poll, &task, stream_of(comms[own], 0));
        for (int other = 0; other < LENGTH(comms); other++) {
            if (other == own) continue;
            MPIX_Stream_progress(stream_of(comms[other], 0));
            pass_around(0, SMALL, comms[other]);
            check_no_message(comms[other]);
        }
        CHECK_EQUAL(task.polls, 0);
        MPIX_Stream_progress(stream_of(comms[own], 0));
        CHECK_EQUAL(task.polls, 1);
    }
    for (int i = 0; i < LENGTH(comms); i++) free_communicator(comms[i]);
}

typedef struct {
    MPIX_Stream stream;
    Task child;
} Parent;

static int spawn_child(MPIX_Async_thing thing) {
    Parent *parent = MPIX_Async_get_state(thing);
    MPIX_Async_spawn(thing, count_poll, &parent->child, parent->stream);
    CHECK_EQUAL(parent->child.polls, 0);
    return MPIX_ASYNC_DONE;
}

COMMUNICATION_TEST(a_task_spawns_another, RANKS(1), ANY_LEVEL) {
    Parent parent = {stream_of(comm, 0), {.polls_wanted = 2}};
    MPIX_Async_start(spawn_child, &parent, parent.stream);
    for (int pass = 0; pass < 5; pass++) MPIX_Stream_progress(parent.stream);
    CHECK_EQUAL(parent.child.polls, 2);
}

typedef struct {
    MPI_Comm comm;
    int polls;
    bool running;
} Sender;

/* Takes far more polls than a waiter makes before it would sleep. */
static int send_in_the_end(MPIX_Async_thing thing) {
    Sender *sender = MPIX_Async_get_state(thing);
    CHECK(!sender->running);
    if (++sender->polls < 20000) return MPIX_ASYNC_NOPROGRESS;
    sender->running = true;
    MPIX_Stream_progress(stream_of(sender->comm, 0));
    send_message(next, 0, SMALL, sender->comm);
    sender->running = false;
    return MPIX_ASYNC_DONE;
}

COMMUNICATION_TEST(a_wait_polls_tasks_and_they_may_communicate, RANKS(1, 2), ANY_LEVEL) {
    Sender sender = {.comm = comm};
    if (rank == 0) MPIX_Async_start(send_in_the_end, &sender, stream_of(comm, 0));
    receive_message(previous, 0, SMALL, comm);
    if (rank != 0) send_message(next, 0, SMALL, comm);
}

static int set_flag(MPIX_Async_thing thing) {
    atomic_store((atomic_bool *)MPIX_Async_get_state(thing), true);
    return MPIX_ASYNC_DONE;
}

TEST(a_progress_thread_polls_tasks, RANKS(1), ANY_LEVEL) {
    MPIX_Stream stream = new_stream();
    MPIX_Start_progress_thread(stream);
    for (int round = 0; round < 3; round++) {
        atomic_bool polled = false;
        usleep(round * 10000); /* long enough for the thread to go to sleep */
        MPIX_Async_start(set_flag, &polled, stream);
        while (!polled) usleep(100);
    }
    MPIX_Stop_progress_thread(stream);
    MPIX_Stream_free(&stream);
}

static Task leftovers[] = {{.polls_wanted = 100}, {.polls_wanted = 100}, {.polls_wanted = 100}};

static void check_leftovers(void) {
    for (int i = 0; i < LENGTH(leftovers); i++) CHECK_EQUAL(leftovers[i].polls, 100);
}

TEST(finalize_finishes_the_remaining_tasks, RANKS(1, 2), ANY_LEVEL) {
    MPIX_Stream streams[] = {MPIX_STREAM_NULL, new_stream(), new_stream()};
    for (int i = 0; i < LENGTH(streams); i++)
        MPIX_Async_start(count_poll, &leftovers[i], streams[i]);
    MPIX_Stream_free(&streams[2]);
    CHECK_EQUAL(atexit(check_leftovers), 0);
}

COMMUNICATION_TEST(is_complete_neither_advances_nor_frees, RANKS(2), ANY_LEVEL) {
    CHECK_EQUAL(MPIX_Request_is_complete(MPI_REQUEST_NULL), 1);
    Buffer received = start_receive(previous, 0, SMALL, comm);
    meet_outside_mpi();
    if (rank == 1) send_message(0, 0, SMALL, comm);
    meet_outside_mpi();
    for (int i = 0; i < 100; i++) CHECK_EQUAL(MPIX_Request_is_complete(received.request), 0);
    meet_outside_mpi();
    if (rank == 0) send_message(1, 0, SMALL, comm);
    progress_until_complete(stream_of(comm, 0), received.request);
    CHECK_EQUAL(MPIX_Request_is_complete(received.request), 1);
    finish_receive(received, previous, 0, SMALL);
}

static int free_and_let_others_start(MPIX_Async_thing thing) {
    MPI_Comm_free(MPIX_Async_get_state(thing));
    meet_outside_mpi();
    return MPIX_ASYNC_DONE;
}

/* The operands are too long for one round, so rank 0 has steps left when its handle is gone. */
TEST(a_task_frees_the_communicator_of_a_blocking_collective, RANKS(4), ANY_LEVEL) {
    MPI_Comm comm;
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &comm);
    int sums[16];
    for (int i = 0; i < LENGTH(sums); i++) sums[i] = i + rank;
    if (rank == 0) MPIX_Async_start(free_and_let_others_start, &comm, MPIX_STREAM_NULL);
    else meet_outside_mpi();
    MPI_Allreduce(MPI_IN_PLACE, sums, LENGTH(sums), MPI_INT, MPI_SUM, comm);
    for (int i = 0; i < LENGTH(sums); i++) CHECK_EQUAL(sums[i], 4 * i + 6);
    if (rank != 0) MPI_Comm_free(&comm);
}
