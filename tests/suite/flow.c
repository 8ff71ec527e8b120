/* Senders that outrun their receiver. */
#include "support/suite.h"

/* Message i is the window of `numbers` that starts at i, so a flood needs little memory. */
enum { MESSAGES = 24 * KIB, WINDOW = KIB, FLOOD = 1, LATER = 2 };
static PER_RANK int numbers[MESSAGES + WINDOW];
static PER_RANK MPI_Request requests[MESSAGES];

static void prepare(void) {
    for (int i = 0; i < LENGTH(numbers); i++) numbers[i] = i;
}

static void start_flood(int messages, int (*length)(int), MPI_Comm comm) {
    for (int i = 0; i < messages; i++)
        MPI_Isend(&numbers[i], length(i), MPI_INT, next, FLOOD, comm, &requests[i]);
}

static void receive_flood(int messages, int (*length)(int), MPI_Comm comm) {
    for (int i = 0; i < messages; i++) {
        int window[WINDOW];
        MPI_Status status;
        MPI_Recv(window, WINDOW, MPI_INT, previous, MPI_ANY_TAG, comm, &status);
        check_status(&status, previous, FLOOD, length(i) * sizeof *window);
        if (memcmp(window, &numbers[i], length(i) * sizeof *window)) FAIL("message %d is wrong", i);
    }
}

static void finish_flood(int messages) {
    for (int i = 0; i < messages; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
}

static int whole_window(int message) { return (void)message, WINDOW; }

static int mostly_short(int message) { return scramble(message) % (message % 8 ? 16 : WINDOW); }

/* 96 MiB, all of it sent while rank 1 is in MPI and waiting for something else. */
COMMUNICATION_TEST(a_flood_is_throttled_and_a_later_message_matches, RANKS(2), ANY_LEVEL) {
    prepare();
    if (rank == 0) {
        start_flood(MESSAGES, whole_window, comm);
        send_message(1, LATER, LARGE, comm);
        CHECK(!completes(&requests[MESSAGES - 1]));
        send_message(1, LATER, SMALL, comm);
        finish_flood(MESSAGES);
    } else {
        receive_message(0, LATER, LARGE, comm);
        receive_message(0, LATER, SMALL, comm);
        receive_flood(MESSAGES, whole_window, comm);
    }
    CHECK_BELOW(peak_memory_mib(), 64);

    /* The budget is back: an unexpected message completes its send again. */
    MPI_Barrier(comm);
    if (rank == 0) send_message(1, LATER, 200, comm);
    MPI_Barrier(comm);
    if (rank == 1) receive_message(0, LATER, 200, comm);
}

/* Every queue between the ranks is full, in both directions, before anyone receives. */
COMMUNICATION_TEST(nothing_overtakes_a_backlog, RANKS(1, 2, 3), ANY_LEVEL) {
    enum { BACKLOG = 6000 };
    prepare();
    for (int sender = 0; sender < ranks; sender++) {
        meet_outside_mpi();
        if (rank == sender) start_flood(BACKLOG, mostly_short, comm);
    }
    meet_outside_mpi();
    Buffer last = start_send(next, LATER, SMALL, comm);
    receive_flood(BACKLOG, mostly_short, comm);
    receive_message(previous, LATER, SMALL, comm);
    finish_flood(BACKLOG);
    finish_send(last);
}

/* Each receive finds its channel idle, and between them they take more than any wire holds. */
COMMUNICATION_TEST(a_long_rally_never_runs_out_of_room, RANKS(2), ANY_LEVEL) {
    enum { STROKES = 200, SIZE = 16 * KIB };
    for (int stroke = 0; stroke < STROKES; stroke++) {
        if (stroke % 2 == rank) send_message(next, stroke, SIZE, comm);
        else receive_message(previous, stroke, SIZE, comm);
    }
}

/* ---- More busy senders than a channel has rings for ---- */

enum { SENDERS = 48, ROUNDS = 150, ROOM = 70000 };

static int size_in(int round) {
    return round % 50 == 49 ? ROOM : round % 7 ? round % 41 : round * 20;
}

static int tag_in(int round, int sender) { return round * SENDERS + sender; }

static void send_round(int round, int sender, MPI_Comm comm) {
    Buffer sent = outgoing(tag_in(round, sender), size_in(round));
    MPIX_Stream_send(sent.bytes, sent.size, MPI_BYTE, 0, tag_in(round, sender), comm, sender, 0);
    release(sent);
}

static void send_all_rounds(int sender, void *comm) {
    for (int round = 0; round < ROUNDS; round++) send_round(round, sender, *(MPI_Comm *)comm);
}

static void receive_all_rounds(MPI_Comm comm) {
    int rounds[SENDERS] = {0};
    for (int i = 0; i < SENDERS * ROUNDS; i++) {
        Buffer received = incoming(ROOM);
        MPI_Status status;
        MPIX_Stream_recv(received.bytes, ROOM, MPI_BYTE, 1, MPI_ANY_TAG, comm, -1, 0, &status);
        int sender = status.MPI_TAG % SENDERS, round = rounds[sender]++;
        check_received(received, &status, 1, tag_in(round, sender), size_in(round));
    }
}

TEST(many_threads_send_to_one_stream, RANKS(2), ANY_LEVEL) {
    MPI_Comm comm = new_multiplex(rank == 0 ? 1 : SENDERS);
    if (rank == 0) receive_all_rounds(comm);
    else in_threads(SENDERS, send_all_rounds, &comm);
    free_communicator(comm);
}

/* In strict rotation no sender is ever idle, whatever the scheduler does. */
TEST(many_streams_take_turns_to_send_to_one, RANKS(2), ANY_LEVEL) {
    MPI_Comm comm = new_multiplex(rank == 0 ? 1 : SENDERS);
    if (rank == 0) receive_all_rounds(comm);
    for (int i = 0; rank == 1 && i < SENDERS * ROUNDS; i++)
        send_round(i / SENDERS, i % SENDERS, comm);
    free_communicator(comm);
}
