/* A pool of tasks of very uneven cost, which worker threads in every rank ask for one by one.
 *
 *     mpicc -O2 -pthread task_pool.c -o task_pool -lm && mpiexec -n 3 ./task_pool
 *
 * On a multiplex communicator, stream 0 of rank 0 dispatches and every other stream works. A status
 * tells the dispatcher which stream to answer. It adds the results in the order of the tasks, so
 * the sum has the same bits whoever computed what, at any number of ranks. */
#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

enum { TASKS = 500, WORKERS = 2, NONE = TASKS };

static MPI_Comm pool;

/* One slice of the integral of 4 / (1 + x^2) from 0 to 1, which is pi. */
static double compute(int task) {
    int steps = 100 << task * 7 % 9;
    double sum = 0;
    for (int i = 0; i < steps; i++) {
        double x = (task + (i + 0.5) / steps) / TASKS;
        sum += 4 / (1 + x * x);
    }
    return sum / steps / TASKS;
}

/* A result is tagged with its task, and also asks for the next. */
static void *work(void *argument) {
    int own = (intptr_t)argument, task = NONE;
    do {
        double result = task == NONE ? 0 : compute(task);
        MPIX_Stream_send(&result, 1, MPI_DOUBLE, 0, task, pool, own, 0);
        MPIX_Stream_recv(&task, 1, MPI_INT, 0, 0, pool, 0, own, MPI_STATUS_IGNORE);
    } while (task != NONE);
    return NULL;
}

static double dispatch(int workers) {
    double results[TASKS + 1], sum = 0;
    for (int asked = 0; asked < TASKS + workers; asked++) {
        double result;
        MPI_Status status;
        int stream, task = asked < TASKS ? asked : NONE;
        MPIX_Stream_recv(&result, 1, MPI_DOUBLE, MPI_ANY_SOURCE, MPI_ANY_TAG, pool, MPIX_ANY_INDEX,
                         0, &status);
        results[status.MPI_TAG] = result;
        MPIX_Status_get_stream_index(&status, &stream);
        MPIX_Stream_send(&task, 1, MPI_INT, status.MPI_SOURCE, 0, pool, 0, stream);
    }
    for (int task = 0; task < TASKS; task++) sum += results[task];
    return sum;
}

int main(int argc, char **argv) {
    int provided, rank, ranks, is_right = 1;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    MPIX_Stream streams[1 + WORKERS];
    pthread_t threads[1 + WORKERS];
    for (int i = 0; i <= WORKERS; i++) MPIX_Stream_create(MPI_INFO_NULL, &streams[i]);
    MPIX_Stream_comm_create_multiplex(MPI_COMM_WORLD, 1 + WORKERS, streams, &pool);
    for (intptr_t i = 1; i <= WORKERS; i++)
        if (pthread_create(&threads[i], NULL, work, (void *)i)) MPI_Abort(MPI_COMM_WORLD, 1);

    if (rank == 0) {
        double sum = dispatch(ranks * WORKERS);
        is_right = fabs(sum - M_PI) < 1e-9;
        printf("%.15f is %a\n%s\n", sum, sum, is_right ? "ok" : "wrong");
    }
    for (int i = 1; i <= WORKERS; i++) pthread_join(threads[i], NULL);
    MPI_Comm_free(&pool);
    for (int i = 0; i <= WORKERS; i++) MPIX_Stream_free(&streams[i]);
    MPI_Finalize();
    return !is_right;
}
