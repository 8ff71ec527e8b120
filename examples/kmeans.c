/* k-means: each rank assigns its share of the points, and one allreduce moves the centres.
 *
 *     mpicc -O2 kmeans.c -o kmeans -lm && mpiexec -n 3 ./kmeans
 *
 * The points lie in discs around known centres, so the result can be checked. Every rank gets the
 * same bits from an allreduce, so all stop in the same round without a further vote. */
#include <math.h>
#include <mpi.h>
#include <stdio.h>

enum { POINTS = 60000, CLUSTERS = 3, MOST_ROUNDS = 100 };

typedef struct {
    double x, y;
} Point;

static const Point TRUE_CENTRES[CLUSTERS] = {{0, 0}, {5, 1}, {2, 6}};

static Point point(int number) {
    Point centre = TRUE_CENTRES[number % CLUSTERS];
    double radius = 2 * sqrt((double)number / POINTS), angle = number * 2.39996;
    return (Point){centre.x + radius * cos(angle), centre.y + radius * sin(angle)};
}

static double distance(Point one, Point other) { return hypot(one.x - other.x, one.y - other.y); }

int main(int argc, char **argv) {
    int rank, ranks, rounds = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    Point centres[CLUSTERS] = {{1, 1}, {2, 1}, {1, 2}};
    for (double moved = 1; moved > 0 && rounds < MOST_ROUNDS; rounds++) {
        double totals[CLUSTERS][3] = {{0}}; /* x, y and the number of points */
        for (int number = rank; number < POINTS; number += ranks) {
            Point own = point(number);
            int best = 0;
            for (int k = 1; k < CLUSTERS; k++)
                if (distance(own, centres[k]) < distance(own, centres[best])) best = k;
            totals[best][0] += own.x, totals[best][1] += own.y, totals[best][2] += 1;
        }
        MPI_Allreduce(MPI_IN_PLACE, totals, 3 * CLUSTERS, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
        moved = 0;
        for (int k = 0; k < CLUSTERS; k++) {
            Point mean = {totals[k][0] / totals[k][2], totals[k][1] / totals[k][2]};
            moved += distance(mean, centres[k]);
            centres[k] = mean;
        }
    }

    int is_right = 1;
    for (int k = 0; k < CLUSTERS; k++) is_right &= distance(centres[k], TRUE_CENTRES[k]) < 0.01;
    if (rank == 0) printf("%d rounds\n%s\n", rounds, is_right ? "ok" : "wrong");
    MPI_Finalize();
    return !is_right;
}
