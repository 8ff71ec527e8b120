/* The heat equation on a square plate, with a halo exchange from every thread.
 *
 *     mpicc -O2 -pthread heat.c -o heat -lm && mpiexec -n 3 ./heat
 *
 * Ranks divide the columns, and a rank's threads divide the rows. Each thread exchanges its own
 * part of the edge columns, as a subarray, on its own stream. The plate starts as a sine wave,
 * which every step shrinks by a known factor, so the result can be checked. */
#include <math.h>
#include <mpi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 240, STEPS = 200, THREADS = 2 };
static const double DIFFUSION = 0.2;

typedef struct {
    int first_row, rows;
    MPI_Comm comm;
    pthread_t thread;
} Band;

static int first_column, columns, left, right;
static double *plates[2]; /* this step and the next, each with a border of one cell */
static pthread_barrier_t step_done;

#define AT(plate, row, column) (plate)[(row) * (columns + 2) + (column)]

static double wave(int row, int column) {
    return sin(M_PI * row / (SIDE + 1)) * sin(M_PI * (first_column + column) / (SIDE + 1));
}

static MPI_Datatype column_of(const Band *band, int column) {
    int sizes[] = {SIDE + 2, columns + 2}, part[] = {band->rows, 1};
    MPI_Datatype type;
    MPI_Type_create_subarray(2, sizes, part, (int[]){band->first_row, column}, MPI_ORDER_C,
                             MPI_DOUBLE, &type);
    MPI_Type_commit(&type);
    return type;
}

static void *solve(void *argument) {
    const Band *band = argument;
    MPI_Datatype edges[] = {column_of(band, 0), column_of(band, 1), column_of(band, columns),
                            column_of(band, columns + 1)};
    for (int step = 0; step < STEPS; step++) {
        double *now = plates[step % 2], *next = plates[1 - step % 2];
        MPI_Request requests[4];
        MPI_Irecv(now, 1, edges[0], left, 0, band->comm, &requests[0]);
        MPI_Irecv(now, 1, edges[3], right, 0, band->comm, &requests[1]);
        MPI_Isend(now, 1, edges[1], left, 0, band->comm, &requests[2]);
        MPI_Isend(now, 1, edges[2], right, 0, band->comm, &requests[3]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
        for (int r = band->first_row; r < band->first_row + band->rows; r++)
            for (int c = 1; c <= columns; c++) {
                double around =
                    AT(now, r - 1, c) + AT(now, r + 1, c) + AT(now, r, c - 1) + AT(now, r, c + 1);
                AT(next, r, c) = AT(now, r, c) + DIFFUSION * (around - 4 * AT(now, r, c));
            }
        pthread_barrier_wait(&step_done);
    }
    for (int i = 0; i < 4; i++) MPI_Type_free(&edges[i]);
    return NULL;
}

int main(int argc, char **argv) {
    int provided, rank, ranks;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    first_column = SIDE * rank / ranks;
    columns = SIDE * (rank + 1) / ranks - first_column;
    left = rank > 0 ? rank - 1 : MPI_PROC_NULL;
    right = rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL;

    for (int i = 0; i < 2; i++) plates[i] = calloc((SIDE + 2) * (columns + 2), sizeof(double));
    if (!plates[0] || !plates[1] || ranks > SIDE) MPI_Abort(MPI_COMM_WORLD, 1);
    for (int r = 1; r <= SIDE; r++)
        for (int c = 1; c <= columns; c++) AT(plates[0], r, c) = wave(r, c);

    Band bands[THREADS];
    pthread_barrier_init(&step_done, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) {
        MPIX_Stream stream;
        bands[i] = (Band){.first_row = 1 + i * SIDE / THREADS, .rows = SIDE / THREADS};
        MPIX_Stream_create(MPI_INFO_NULL, &stream);
        MPIX_Stream_comm_create(MPI_COMM_WORLD, stream, &bands[i].comm);
        MPIX_Stream_free(&stream); /* it lives as long as its communicator */
        if (pthread_create(&bands[i].thread, NULL, solve, &bands[i])) MPI_Abort(MPI_COMM_WORLD, 1);
    }
    for (int i = 0; i < THREADS; i++) {
        pthread_join(bands[i].thread, NULL);
        MPI_Comm_free(&bands[i].comm);
    }

    double decay = pow(1 - 4 * DIFFUSION * (1 - cos(M_PI / (SIDE + 1))), STEPS), error = 0;
    for (int r = 1; r <= SIDE; r++)
        for (int c = 1; c <= columns; c++)
            error += fabs(AT(plates[STEPS % 2], r, c) - decay * wave(r, c));
    MPI_Allreduce(MPI_IN_PLACE, &error, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    int is_right = error < 1e-8;
    if (rank == 0) printf("total error %.1e\n%s\n", error, is_right ? "ok" : "wrong");
    for (int i = 0; i < 2; i++) free(plates[i]);
    MPI_Finalize();
    return !is_right;
}
