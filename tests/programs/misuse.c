/* misuse CASE [VARIANT]: does one thing that the check must find, or must leave alone.
 * Rank 0 prints "ok" if it gets past MPI_Finalize. */
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE

enum { LONG = 100000 };

static int rank, ranks, next, previous;
static const char *variant = "";
static int out[LONG], in[LONG];

static int is(const char *name) { return strcmp(variant, name) == 0; }

static void wait_for(MPI_Request *request) { MPI_Wait(request, IGNORE); }

/* Odd and even ranks. */
static MPI_Comm intercommunicator(void) {
    MPI_Comm half, both;
    MPI_Comm_split(WORLD, rank % 2, 0, &half);
    MPI_Intercomm_create(half, 0, WORLD, 1 - rank % 2, 0, &both);
    MPI_Comm_free(&half);
    return both;
}

/* Four bytes of each type, side by side. */
static MPI_Datatype pair_of(MPI_Datatype first, MPI_Datatype second) {
    MPI_Datatype pair;
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4}, (MPI_Datatype[]){first, second},
                           &pair);
    MPI_Type_commit(&pair);
    return pair;
}

static void kind(void) {
    MPI_Request request;
    MPI_Comm copy;
    if (rank < ranks - 1) {
        MPI_Bcast(out, 1, MPI_INT, 0, WORLD);
    } else if (is("reduce")) {
        MPI_Reduce(out, in, 1, MPI_INT, MPI_SUM, 0, WORLD);
    } else if (is("barrier")) {
        MPI_Barrier(WORLD);
    } else if (is("nonblocking")) {
        MPI_Ibcast(out, 1, MPI_INT, 0, WORLD, &request);
        wait_for(&request);
    } else if (is("constructor")) {
        MPI_Comm_dup(WORLD, &copy);
    }
}

static void root(void) {
    if (is("inter")) {
        int roots[] = {MPI_ROOT, 1, MPI_PROC_NULL};
        MPI_Bcast(out, 1, MPI_INT, roots[rank], intercommunicator());
        return;
    }
    MPI_Comm named;
    MPI_Comm_dup(WORLD, &named);
    MPI_Comm_set_name(named, "the\nsolver");
    MPI_Bcast(out, 1, MPI_INT, rank / 2, named);
}

static void operation(void) {
    MPI_Request request;
    MPI_Op op = rank == 2 ? MPI_MAX : MPI_SUM;
    if (is("persistent")) {
        MPI_Allreduce_init(out, in, 1, MPI_INT, op, WORLD, MPI_INFO_NULL, &request);
        MPI_Start(&request);
        wait_for(&request);
    } else {
        MPI_Allreduce(out, in, 1, MPI_INT, op, WORLD);
    }
}

static void size(void) {
    MPI_Request request;
    if (is("gatherv")) {
        MPI_Gatherv(out, 2, MPI_INT, in, (int[]){2, 2, 3}, (int[]){0, 2, 4}, MPI_INT, 0, WORLD);
    } else if (is("nonblocking")) {
        MPI_Iallreduce(out, in, 4 + rank, MPI_INT, MPI_SUM, WORLD, &request);
        wait_for(&request);
    } else {
        MPI_Bcast(out, rank == 2 ? 2 : 4, MPI_INT, 0, WORLD);
    }
}

static void collective_types(void) {
    MPI_Datatype type = rank == 1 ? MPI_FLOAT : MPI_INT;
    if (is("alltoallw")) {
        int counts[] = {1, 1}, displacements[] = {0, 4};
        MPI_Alltoallw(out, counts, displacements, (MPI_Datatype[]){MPI_INT, MPI_INT}, in, counts,
                      displacements, (MPI_Datatype[]){type, MPI_INT}, WORLD);
    } else if (is("neighbors")) {
        MPI_Comm line;
        MPI_Cart_create(WORLD, 1, &ranks, (int[]){0}, 0, &line);
        MPI_Comm_set_name(line, "line");
        MPI_Neighbor_allgather(out, 2, MPI_INT, in, 2, type, line);
    } else {
        MPI_Bcast(out, 4, type, 0, WORLD);
    }
}

static void types(void) {
    MPI_Request request, other;
    MPI_Message message;
    int count = is("long") ? LONG : 4;
    if (is("sendrecv")) {
        MPI_Sendrecv(out, 4, MPI_INT, next, 7, in, 4, rank ? MPI_FLOAT : MPI_INT, previous, 7,
                     WORLD, IGNORE);
    } else if (is("struct")) {
        if (rank == 0) MPI_Send(out, 2, pair_of(MPI_INT, MPI_FLOAT), 1, 7, WORLD);
        if (rank == 1) MPI_Recv(in, 2, pair_of(MPI_FLOAT, MPI_INT), 0, 7, WORLD, IGNORE);
    } else if (is("persistent")) {
        if (rank == 0) MPI_Send_init(out, 4, MPI_INT, 1, 7, WORLD, &request);
        if (rank == 1) MPI_Recv_init(in, 4, MPI_FLOAT, 0, 7, WORLD, &request);
        MPI_Start(&request);
        wait_for(&request);
    } else if (is("swapped") && rank == 0) {
        MPI_Send(out, 4, MPI_INT, 1, 7, WORLD);
        MPI_Send(out, 4, MPI_FLOAT, 1, 7, WORLD);
    } else if (is("swapped")) {
        MPI_Irecv(in, 4, MPI_FLOAT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &request);
        MPI_Irecv(in + 4, 4, MPI_INT, 0, 7, WORLD, &other);
        wait_for(&other);
    } else if (rank == 0) {
        MPI_Send(out, count, MPI_INT, 1, 7, WORLD);
    } else if (is("matched")) {
        MPI_Mprobe(0, 7, WORLD, &message, IGNORE);
        MPI_Mrecv(in, 4, MPI_FLOAT, &message, IGNORE);
    } else {
        if (is("unexpected")) MPI_Probe(0, 7, WORLD, IGNORE);
        MPI_Recv(in, LONG, MPI_FLOAT, 0, 7, WORLD, IGNORE);
    }
}

static void changed(void) {
    MPI_Request request;
    int count = is("long") ? LONG : 4, is_done = 0;
    if (is("collective")) {
        MPI_Iallreduce(out, in, count, MPI_INT, MPI_SUM, WORLD, &request);
    } else if (rank == 1) {
        MPI_Irecv(in, count, MPI_INT, 0, 7, WORLD, &request);
    } else if (is("persistent")) {
        MPI_Send_init(out, count, MPI_INT, 1, 7, WORLD, &request);
        MPI_Start(&request);
    } else {
        MPI_Isend(out, count, MPI_INT, 1, 7, WORLD, &request);
    }
    if (rank == 0) out[count - 1]++;
    while (is("long") && !is_done) MPI_Testall(1, &request, &is_done, MPI_STATUSES_IGNORE);
    wait_for(&request);
}

static void *probe(void *comm) {
    int found;
    MPI_Iprobe(0, 0, *(MPI_Comm *)comm, &found, IGNORE);
    return NULL;
}

/* The channel is let go while a task runs, so no busy mark could show this overlap. */
static int probe_from_another_thread(MPIX_Async_thing task) {
    pthread_t thread;
    pthread_create(&thread, NULL, probe, MPIX_Async_get_state(task));
    pthread_join(thread, NULL);
    return MPIX_ASYNC_DONE;
}

static void overlap(void) {
    MPIX_Stream stream = MPIX_STREAM_NULL;
    MPI_Comm comm;
    if (!is("default")) MPIX_Stream_create(MPI_INFO_NULL, &stream);
    MPIX_Stream_comm_create(WORLD, stream, &comm);
    MPIX_Async_start(probe_from_another_thread, &comm, stream);
    MPIX_Stream_progress(stream);
}

static void buffering(void) {
    MPI_Request request;
    if (is("order") && rank == 0) {
        for (int tag = 1; tag <= 2; tag++) MPI_Send(out, 1, MPI_INT, 1, tag, WORLD);
    } else if (is("order")) {
        for (int tag = 2; tag >= 1; tag--) MPI_Recv(in, 1, MPI_INT, 0, tag, WORLD, IGNORE);
    } else if (is("barrier")) {
        if (rank == 1) MPI_Isend(out, 1, MPI_INT, 0, 7, WORLD, &request);
        if (rank == 1) wait_for(&request);
        MPI_Barrier(WORLD);
        if (rank == 0) MPI_Recv(in, 1, MPI_INT, 1, 7, WORLD, IGNORE);
    } else {
        MPI_Send(out, 1, MPI_INT, next, 7, WORLD);
        MPI_Recv(in, 1, MPI_INT, is("any") ? MPI_ANY_SOURCE : previous, 7, WORLD, IGNORE);
    }
}

static void deadlock(void) {
    if (rank == 0) MPI_Ssend(out, 1, MPI_INT, 1, 7, WORLD);
    if (rank == 1) MPI_Allreduce(out, in, 1, MPI_INT, MPI_SUM, WORLD);
}

static void unreceived(void) {
    for (int round = 0; round < 3 && rank == 0; round++) MPI_Send(out, 4, MPI_INT, 1, 7, WORLD);
}

static void leaks(void) {
    MPI_Comm comm;
    MPI_Group group;
    MPIX_Stream stream;
    MPI_Request request;
    MPI_Comm_dup(WORLD, &comm);
    MPI_Comm_set_name(comm, "halo");
    MPI_Comm_group(WORLD, &group);
    MPIX_Stream_create(MPI_INFO_NULL, &stream);
    for (int round = 0; round < 2; round++) pair_of(MPI_INT, MPI_INT);
    MPI_Irecv(in, 1, MPI_INT, 0, 7, WORLD, &request);
}

static void signatures_that_match(void) {
    MPI_Datatype pair = pair_of(MPI_INT, MPI_FLOAT), pairs;
    MPI_Type_vector(3, 1, 2, pair, &pairs);
    MPI_Type_commit(&pairs);
    MPI_Sendrecv(out, 2, pairs, next, 0, in, 9, pair, previous, 0, WORLD, IGNORE);
    MPI_Sendrecv(out, 1, MPI_INT, next, 0, in, 1, pairs, previous, 0, WORLD, IGNORE);
    MPI_Sendrecv(out, 1, MPI_2INT, next, 0, in, 2, MPI_INT, previous, 0, WORLD, IGNORE);
    MPI_Sendrecv(out, 8, MPI_PACKED, next, 0, in, 1, pair, previous, 0, WORLD, IGNORE);
    MPI_Sendrecv(out, 1, pair, next, 0, in, 8, MPI_BYTE, previous, 0, WORLD, IGNORE);
    MPI_Sendrecv(out, 8, MPI_UNSIGNED_CHAR, next, 0, in, 1, pair, previous, 0, WORLD, IGNORE);
    MPI_Sendrecv(out, 0, MPI_INT, next, 0, in, 1, MPI_FLOAT, previous, 0, WORLD, IGNORE);
    MPI_Bcast(out, rank ? 3 : 1, rank ? pair : pairs, 0, WORLD);
    MPI_Type_free(&pair);
    MPI_Type_free(&pairs);
}

/* A buffer's gaps are the program's, and so is all of it once a call has said so. */
static void changes_that_are_allowed(void) {
    MPI_Datatype evens;
    MPI_Request request;
    MPI_Type_vector(2, 1, 2, MPI_INT, &evens);
    MPI_Type_commit(&evens);
    for (int way = 0; way < 2; way++) {
        MPI_Isend(out, 1, evens, next, 0, WORLD, &request);
        out[1]++;
        MPI_Recv(in, 2, MPI_INT, previous, 0, WORLD, IGNORE);
        for (int is_done = 0; !is_done;) {
            MPIX_Stream_progress(MPIX_STREAM_NULL);
            if (way == 0) MPI_Request_get_status(request, &is_done, IGNORE);
            if (way == 1) is_done = MPIX_Request_is_complete(request);
        }
        out[0]++;
        wait_for(&request);
    }
    MPI_Type_free(&evens);
}

static void sends_that_need_no_buffering(void) {
    void *buffer;
    int room;
    if (rank > 0) MPI_Recv(in, 1, MPI_INT, previous, 0, WORLD, IGNORE);
    MPI_Send(out, 1, MPI_INT, next, 0, WORLD);
    if (rank == 0) MPI_Recv(in, 1, MPI_INT, previous, 0, WORLD, IGNORE);

    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    MPI_Bsend(out, 1, MPI_INT, next, 0, WORLD);
    MPI_Recv(in, 1, MPI_INT, previous, 0, WORLD, IGNORE);
    MPI_Buffer_detach(&buffer, &room);

    /* Rank 0 may get the later message first, though only because the earlier one is buffered. */
    if (rank == 1) MPI_Send(out, 1, MPI_INT, 0, 1, WORLD);
    if (rank == 1) MPI_Send(out, 1, MPI_INT, 2, 1, WORLD);
    if (rank == 2) MPI_Recv(in, 1, MPI_INT, 1, 1, WORLD, IGNORE);
    if (rank == 2) MPI_Send(out, 1, MPI_INT, 0, 1, WORLD);
    for (int round = 0; round < 2 && rank == 0; round++) {
        MPI_Recv(in, 1, MPI_INT, MPI_ANY_SOURCE, 1, WORLD, IGNORE);
    }
}

static void correct(void) {
    signatures_that_match();
    changes_that_are_allowed();
    sends_that_need_no_buffering();
    MPI_Comm both = intercommunicator();
    MPI_Reduce(out, in, 2, MPI_INT, MPI_SUM, (int[]){MPI_PROC_NULL, 1, MPI_ROOT}[rank], both);
    MPI_Comm_free(&both);

    /* A call that is refused is no collective. */
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    if (rank == 0 && MPI_Bcast(out, -1, MPI_INT, 0, WORLD) == MPI_SUCCESS) abort();
    MPI_Barrier(WORLD);
}

#define CASE(name) {#name, name}

static const struct {
    const char *name;
    void (*run)(void);
} cases[] = {
    CASE(kind),      CASE(root),       CASE(operation), CASE(size),    CASE(collective_types),
    CASE(types),     CASE(changed),    CASE(overlap),   CASE(correct), CASE(leaks),
    CASE(buffering), CASE(unreceived), CASE(deadlock),
};

int main(int argc, char **argv) {
    size_t found = 0, count = sizeof cases / sizeof *cases;
    while (argc > 1 && found < count && strcmp(cases[found].name, argv[1]) != 0) found++;
    if (argc < 2 || found == count) return 2;
    if (argc > 2) variant = argv[2];

    MPI_Init(NULL, NULL);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
    next = (rank + 1) % ranks;
    previous = (rank + ranks - 1) % ranks;
    cases[found].run();
    MPI_Finalize();
    if (rank == 0) puts("ok");
    return 0;
}
