/* sessions STEPS: begins and ends uses of MPI in the given order, and communicates in each.
 *
 *   (  )  begin a session, and end the latest
 *   [  ]  MPI_Init and MPI_Finalize
 *   t     three threads each begin and end sessions, all at once
 *   g     end the latest session with a message under way to a rank that waits for this one's exit
 *   x  f  the last rank exits with 0, or with 3; the others wait for it
 *
 * Rank 0 prints "ok" at the end. */
#include "../suite/support/suite.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

int rank, ranks, next, previous;

typedef struct {
    MPI_Session session;
    MPI_Comm comm;
} Use;

static Use begin(const char *name) {
    Use use;
    MPI_Group group;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &use.session);
    MPI_Group_from_session_pset(use.session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, name, MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &use.comm);
    MPI_Group_free(&group);
    return use;
}

static void end(Use use) {
    MPI_Comm_free(&use.comm);
    MPI_Session_finalize(&use.session);
}

static void exchange(MPI_Comm comm) {
    enum { COUNT = 100000 };
    int own, size, *values = malloc(COUNT * sizeof *values);
    CHECK(values);
    MPI_Comm_rank(comm, &own);
    MPI_Comm_size(comm, &size);
    for (int i = 0; i < COUNT; i++) values[i] = i + own;
    MPI_Allreduce(MPI_IN_PLACE, values, COUNT, MPI_INT, MPI_SUM, comm);
    for (int i = 0; i < COUNT; i++) CHECK_EQUAL(values[i], i * size + size * (size - 1) / 2);
    free(values);
}

static void exchange_on_a_stream(MPI_Comm parent) {
    MPIX_Stream stream;
    MPI_Comm comm;
    MPIX_Stream_create(MPI_INFO_NULL, &stream);
    MPIX_Stream_comm_create(parent, stream, &comm);
    exchange(comm);
    MPI_Comm_free(&comm);
    MPIX_Stream_free(&stream);
}

static void *come_and_go(void *name) {
    for (int round = 0; round < 5; round++) {
        Use use = begin(name);
        exchange(use.comm);
        end(use);
    }
    return NULL;
}

static void in_three_threads(void) {
    char *names[] = {"one", "two", "three"};
    pthread_t threads[3];
    for (int i = 0; i < 3; i++)
        CHECK_EQUAL(pthread_create(&threads[i], NULL, come_and_go, names[i]), 0);
    for (int i = 0; i < 3; i++) CHECK_EQUAL(pthread_join(threads[i], NULL), 0);
}

/* A zombie counts: Hydra may not reap a rank until another one exits or writes. */
static bool has_exited(pid_t process) {
    char path[32], state;
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    FILE *file = fopen(path, "r");
    if (!file) return CHECK(errno == ENOENT || errno == ESRCH), true;
    if (fscanf(file, "%*d (%*[^)]) %c", &state) != 1) CHECK_EQUAL(errno, ESRCH), state = 'Z';
    fclose(file);
    return state == 'Z';
}

static void go_early(Use use) {
    int process = getpid(), value = 7;
    if (rank == 1) {
        MPI_Ssend(&process, 1, MPI_INT, 0, 0, use.comm);
        MPI_Send(&value, 1, MPI_INT, 0, 1, use.comm);
    } else if (rank == 0) {
        MPI_Recv(&process, 1, MPI_INT, 1, 0, use.comm, MPI_STATUS_IGNORE);
        while (!has_exited(process)) usleep(1000);
        value = 0;
        MPI_Recv(&value, 1, MPI_INT, 1, 1, use.comm, MPI_STATUS_IGNORE);
        CHECK_EQUAL(value, 7);
    }
    end(use);
}

int main(int argc, char **argv) {
    Use uses[4];
    int depth = 0, initialized = 0, finalized = 0, flag;
    CHECK_EQUAL(argc, 2);
    for (const char *step = argv[1]; *step; step++) {
        describe("before %s", step);
        switch (*step) {
        case '(': CHECK_BELOW(depth, LENGTH(uses)), uses[depth++] = begin("main"); break;
        case ')': CHECK(depth > 0), end(uses[--depth]); break;
        case '[': MPI_Init(NULL, NULL), initialized = 1; break;
        case ']': MPI_Finalize(), finalized = 1; break;
        case 't': in_three_threads(); break;
        case 'g': CHECK(depth > 0), go_early(uses[--depth]); break;
        case 'x':
        case 'f':
            if (rank == ranks - 1) return *step == 'f' ? 3 : 0;
            break;
        default: FAIL("there is no step %c", *step);
        }
        MPI_Initialized(&flag);
        CHECK_EQUAL(flag, initialized);
        MPI_Finalized(&flag);
        CHECK_EQUAL(flag, finalized);
        for (int i = finalized || !initialized ? 0 : -1; i < depth; i++) {
            MPI_Comm comm = i < 0 ? MPI_COMM_WORLD : uses[i].comm;
            MPI_Comm_rank(comm, &rank);
            MPI_Comm_size(comm, &ranks);
            exchange(comm);
            exchange_on_a_stream(comm);
        }
    }
    if (rank == 0) puts("ok");
    return 0;
}
