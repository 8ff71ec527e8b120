/* The pencil transposes of a three-dimensional FFT, with no packing by the program.
 *
 *     mpicc -O2 transpose.c -o transpose && mpiexec -n 6 ./transpose
 *
 * Ranks form a grid that cuts two axes of an array, and each has the third whole. One all-to-all of
 * subarrays, along one side of the grid, makes another axis the whole one. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

static const int SIZES[3] = {30, 41, 52};

typedef struct {
    int starts[3], sizes[3];
    double *values;
} Pencil;

static void cut(Pencil *pencil, int axis, int part, int parts) {
    pencil->starts[axis] = SIZES[axis] * part / parts;
    pencil->sizes[axis] = SIZES[axis] * (part + 1) / parts - pencil->starts[axis];
}

static int count(const Pencil *it) { return it->sizes[0] * it->sizes[1] * it->sizes[2]; }

static void allocate(Pencil *pencil) {
    pencil->values = calloc(count(pencil), sizeof(double));
    if (!pencil->values) MPI_Abort(MPI_COMM_WORLD, 1);
}

/* An element's value is its place in the whole array. */
static double expected(const Pencil *it, int i) {
    int x = i / it->sizes[2] / it->sizes[1], y = i / it->sizes[2] % it->sizes[1];
    int row = (it->starts[0] + x) * SIZES[1] + it->starts[1] + y;
    return row * SIZES[2] + it->starts[2] + i % it->sizes[2];
}

/* One part of a pencil's whole axis. */
static MPI_Datatype slab(const Pencil *pencil, int axis, int part, int parts) {
    Pencil piece = {.sizes = {pencil->sizes[0], pencil->sizes[1], pencil->sizes[2]}};
    MPI_Datatype type;
    cut(&piece, axis, part, parts);
    MPI_Type_create_subarray(3, pencil->sizes, piece.sizes, piece.starts, MPI_ORDER_C, MPI_DOUBLE,
                             &type);
    MPI_Type_commit(&type);
    return type;
}

/* The ranks of `side` cut the axis `to` before, and the axis `from` afterwards. */
static Pencil transpose(Pencil old, int from, int to, MPI_Comm side) {
    int rank, ranks;
    MPI_Comm_rank(side, &rank);
    MPI_Comm_size(side, &ranks);
    Pencil turned = old;
    cut(&turned, to, 0, 1);
    cut(&turned, from, rank, ranks);
    allocate(&turned);

    int ones[ranks], zeros[ranks];
    MPI_Datatype sent[ranks], received[ranks];
    for (int peer = 0; peer < ranks; peer++) {
        ones[peer] = 1, zeros[peer] = 0;
        sent[peer] = slab(&old, from, peer, ranks);
        received[peer] = slab(&turned, to, peer, ranks);
    }
    MPI_Alltoallw(old.values, ones, zeros, sent, turned.values, ones, zeros, received, side);
    for (int peer = 0; peer < ranks; peer++) {
        MPI_Type_free(&sent[peer]);
        MPI_Type_free(&received[peer]);
    }
    free(old.values);
    return turned;
}

int main(int argc, char **argv) {
    int rank, ranks, grid[2] = {0}, wrong = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    MPI_Dims_create(ranks, 2, grid);
    int place[2] = {rank / grid[1], rank % grid[1]};

    Pencil pencil;
    cut(&pencil, 0, place[0], grid[0]);
    cut(&pencil, 1, place[1], grid[1]);
    cut(&pencil, 2, 0, 1);
    allocate(&pencil);
    for (int i = 0; i < count(&pencil); i++) pencil.values[i] = expected(&pencil, i);

    for (int axis = 1; axis >= 0; axis--) {
        MPI_Comm side;
        MPI_Comm_split(MPI_COMM_WORLD, place[1 - axis], place[axis], &side);
        pencil = transpose(pencil, axis + 1, axis, side);
        MPI_Comm_free(&side);
        for (int i = 0; i < count(&pencil); i++) wrong += pencil.values[i] != expected(&pencil, i);
    }
    free(pencil.values);

    MPI_Allreduce(MPI_IN_PLACE, &wrong, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    if (rank == 0) printf("a grid of %d by %d\n%s\n", grid[0], grid[1], wrong ? "wrong" : "ok");
    MPI_Finalize();
    return wrong != 0;
}
