/* profiled CASE: makes calls whose profile and trace tests/tests/profiling knows in advance.
 * Errors are fatal. Rank 0 prints "ok" at the end. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
enum { ROOM = 4096 };

static int rank, ranks, next, previous;
static char out[ROOM], in[8][ROOM], *program;

/* Each message of a rank has a size of its own, which tells where its arrow must lead. */
static int size_of(int message) { return 100 * message + rank + 1; }

static void send_next(int message, int tag) {
    MPI_Send(out, size_of(message), MPI_BYTE, next, tag, WORLD);
}

static MPI_Request post(int buffer, int source, int tag) {
    MPI_Request request;
    MPI_Irecv(in[buffer], ROOM, MPI_BYTE, source, tag, WORLD, &request);
    return request;
}

/* 15 messages from each rank, of which 14 are seen to arrive. */
static void messages(void) {
    /* Neither of these is seen to take a message, but the second does. */
    MPI_Request request = post(0, previous, 7), all[4];
    MPI_Cancel(&request);
    MPI_Wait(&request, IGNORE);
    request = post(7, previous, 7);
    MPI_Request_free(&request);
    MPI_Barrier(WORLD);
    send_next(0, 7);

    /* One envelope, completed in another order than it was posted in. */
    for (int i = 0; i < 4; i++) all[i] = post(i, i % 2 ? MPI_ANY_SOURCE : previous, 7);
    for (int i = 0; i < 4; i++) send_next(1 + i, 7);
    MPI_Wait(&all[3], IGNORE);
    int index, count, indices[4];
    MPI_Waitany(4, all, &index, IGNORE);
    do MPI_Waitsome(4, all, &count, indices, MPI_STATUSES_IGNORE);
    while (count != MPI_UNDEFINED);

    send_next(5, 7);
    send_next(6, 7);
    MPI_Message first, second;
    MPI_Mprobe(previous, MPI_ANY_TAG, WORLD, &first, IGNORE);
    MPI_Mprobe(previous, 7, WORLD, &second, IGNORE);
    MPI_Mrecv(in[0], ROOM, MPI_BYTE, &second, IGNORE);
    MPI_Imrecv(in[0], ROOM, MPI_BYTE, &first, &request);
    MPI_Status status;
    MPI_Wait(&request, &status);

    MPI_Send_init(out, size_of(7), MPI_BYTE, next, 8, WORLD, &all[0]);
    MPI_Recv_init(in[0], ROOM, MPI_BYTE, previous, 8, WORLD, &all[1]);
    for (int round = 0; round < 3; round++) {
        MPI_Startall(2, all);
        MPI_Waitall(2, all, MPI_STATUSES_IGNORE);
    }
    MPI_Waitall(2, all, MPI_STATUSES_IGNORE);
    MPI_Request_free(&all[0]);
    MPI_Request_free(&all[1]);

    MPI_Sendrecv(out, size_of(8), MPI_BYTE, next, 7, in[0], ROOM, MPI_BYTE, previous, 7, WORLD,
                 IGNORE);
    MPI_Sendrecv(out, 1, MPI_BYTE, MPI_PROC_NULL, 7, in[0], 1, MPI_BYTE, MPI_PROC_NULL, 7, WORLD,
                 IGNORE);

    /* The same ranks and tag on two communicators, received in the other order. */
    MPI_Comm twin;
    MPI_Comm_dup(WORLD, &twin);
    MPI_Send_c(out, size_of(9), MPI_BYTE, next, 7, twin);
    send_next(10, 7);
    MPI_Recv(in[0], ROOM, MPI_BYTE, previous, 7, WORLD, IGNORE);
    MPI_Recv_c(in[0], ROOM, MPI_BYTE, previous, 7, twin, IGNORE);
    MPI_Comm_free(&twin);

    for (int i = 0; i < 2; i++) all[i] = post(i, previous, 20 + i);
    for (int i = 1; i >= 0; i--) send_next(11 + i, 20 + i);
    MPI_Waitall(2, all, MPI_STATUSES_IGNORE);
}

/* The first receive may have taken either rank's message, so the later ones cannot be counted. */
static void unknown_match(void) {
    MPI_Request request = post(0, MPI_ANY_SOURCE, 7);
    MPI_Request_free(&request);
    send_next(0, 7);
    send_next(1, 7);
    MPI_Recv(in[1], ROOM, MPI_BYTE, previous, 7, WORLD, IGNORE);
}

static MPI_Comm multiplex;

/* Stream index i sends 10 messages of i + 1 ints to the other index of the next rank. */
static void *use_stream(void *argument) {
    int own = *(int *)argument, other = 1 - own;
    for (int round = 0; round < 10; round++) {
        MPI_Request request;
        MPIX_Stream_isend(out, own + 1, MPI_INT, next, 0, multiplex, own, other, &request);
        MPIX_Stream_recv(in[own], 2, MPI_INT, previous, 0, multiplex, MPIX_ANY_INDEX, own, IGNORE);
        MPI_Wait(&request, IGNORE);
    }
    return NULL;
}

static void streams(void) {
    MPIX_Stream both[2];
    pthread_t threads[2];
    for (int i = 0; i < 2; i++) MPIX_Stream_create(MPI_INFO_NULL, &both[i]);
    MPIX_Stream_comm_create_multiplex(WORLD, 2, both, &multiplex);
    static int indices[2] = {0, 1};
    for (int i = 0; i < 2; i++) pthread_create(&threads[i], NULL, use_stream, &indices[i]);
    for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
    MPI_Comm_free(&multiplex);
    for (int i = 0; i < 2; i++) MPIX_Stream_free(&both[i]);
}

static void *receive_own(void *unused) {
    MPI_Recv(in[0], 1, MPI_BYTE, 0, 0, MPI_COMM_SELF, IGNORE);
    return unused;
}

/* Neither call can return before the other has begun. */
static void overlapping(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, receive_own, NULL);
    MPI_Ssend(out, 1, MPI_BYTE, 0, 0, MPI_COMM_SELF);
    pthread_join(thread, NULL);
}

/* For 3 ranks. Arguments that the standard ignores are bad ones. */
static void collectives(void) {
    int counts[3] = {1, 2, 3}, offsets[3] = {0, 1, 3};
    MPI_Count large[3] = {2, 2, 2};
    MPI_Aint places[3] = {0, 2, 4};
    MPI_Request request;
    MPI_Bcast(in[0], 5, MPI_INT, 1, WORLD);
    MPI_Allreduce(MPI_IN_PLACE, in[0], 2, MPI_DOUBLE, MPI_SUM, WORLD);
    MPI_Gatherv(out, rank + 1, MPI_INT, in[0], rank ? (int *)8 : counts, offsets, MPI_INT, 0, WORLD);
    MPI_Iscatter(out, rank ? -1 : 2, MPI_INT, in[0], 2, MPI_INT, 0, WORLD, &request);
    MPI_Wait(&request, IGNORE);
    MPI_Alltoallv_c(out, large, places, MPI_SHORT, in[0], large, places, MPI_SHORT, WORLD);
    MPI_Reduce_scatter(out, in[0], counts, MPI_INT, MPI_SUM, WORLD);
    MPI_Allgather_init(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, in[0], 1, MPI_INT, WORLD, MPI_INFO_NULL,
                       &request);
    for (int round = 0; round < 2; round++) {
        MPI_Start(&request);
        MPI_Wait(&request, IGNORE);
    }
    MPI_Request_free(&request);

    MPI_Win window;
    MPI_Win_create(in[0], ROOM, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Win_set_name(window, "halo");
    MPI_Win_fence(0, window);
    MPI_Put(out, 3, MPI_INT, next, 0, 3, MPI_INT, window);
    MPI_Get(in[1], 2, MPI_INT, next, 64, 2, MPI_INT, window);
    MPI_Fetch_and_op(NULL, in[2], MPI_INT, next, 128, MPI_NO_OP, window);
    MPI_Win_fence(0, window);
    MPI_Win_free(&window);

    char path[] = "/tmp/profiled-XXXXXX";
    if (close(mkstemp(path)) != 0) abort();
    MPI_File file;
    MPI_File_open(MPI_COMM_SELF, path, MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                  &file);
    MPI_File_write(file, out, 5, MPI_INT, IGNORE);
    MPI_File_iread_at(file, 0, in[0], 3, MPI_INT, &request);
    MPI_Wait(&request, IGNORE);
    MPI_File_close(&file);

    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (MPI_Send(out, 1, MPI_INT, ranks, 0, WORLD) == MPI_SUCCESS) abort();
}

/* A waiter stops spinning long before so many passes. */
static int send_late(MPIX_Async_thing task) {
    int *passes = MPIX_Async_get_state(task);
    if (++*passes < 1000) return MPIX_ASYNC_NOPROGRESS;
    MPI_Send(out, 1, MPI_BYTE, 0, 0, MPI_COMM_SELF);
    return MPIX_ASYNC_DONE;
}

static void waiting(void) {
    int found, passes = 0;
    for (int i = 0; i < 1000; i++) MPI_Iprobe(0, 0, MPI_COMM_SELF, &found, IGNORE);
    MPIX_Async_start(send_late, &passes, MPIX_STREAM_NULL);
    receive_own(NULL);
}

static void names(void) {
    MPI_Comm_set_name(WORLD, "a\"b\\c\n\x1b[2J\xff\xc3 \xc3\xa9\"}]");
    MPI_Barrier(WORLD);
}

static void flood(void) {
    char name[MPI_MAX_OBJECT_NAME] = {0};
    memset(name, 1, sizeof name - 1);
    for (int i = 0; i < 2000; i++) {
        MPI_Sendrecv(out, i, MPI_BYTE, next, 0, in[0], ROOM, MPI_BYTE, previous, 0, WORLD, IGNORE);
        if (i == 30) MPI_Comm_set_name(WORLD, name);
    }
}

static void wandering(void) {
    if (chdir("/") != 0) abort();
    MPI_Barrier(WORLD);
}

static void aborting(void) { MPI_Abort(WORLD, 3); }

static void spawning(void) {
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other == MPI_COMM_NULL) {
        MPI_Comm_spawn(program, (char *[]){"spawning", NULL}, 1, MPI_INFO_NULL, 0, WORLD, &other,
                       MPI_ERRCODES_IGNORE);
        MPI_Send(out, 1, MPI_BYTE, 0, 0, other);
    } else {
        MPI_Recv(in[0], 1, MPI_BYTE, 0, 0, other, IGNORE);
    }
    MPI_Comm_disconnect(&other);
}

static void in_a_session(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "profiled", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    MPI_Barrier(comm);
    MPI_Comm_free(&comm);
    MPI_Group_free(&group);
    MPI_Session_finalize(&session);
}

static void in_the_world(const char *wanted) {
#define CASE(name) {#name, name}
    static const struct {
        const char *name;
        void (*run)(void);
    } cases[] = {CASE(messages),    CASE(unknown_match), CASE(streams), CASE(overlapping),
                 CASE(collectives), CASE(waiting),       CASE(names),   CASE(flood),
                 CASE(wandering),   CASE(aborting),      CASE(spawning)};
    size_t found = 0;
    while (strcmp(cases[found].name, wanted) != 0)
        if (++found == sizeof cases / sizeof *cases) abort();
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;
    cases[found].run();
    MPI_Finalize();
}

int main(int argc, char **argv) {
    if (argc != 2) return 2;
    program = argv[0];
    if (strcmp(argv[1], "session") == 0) in_a_session();
    else in_the_world(argv[1]);
    if (rank == 0) puts("ok");
}
