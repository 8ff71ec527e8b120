/* The yardstick's program, which then times one more batch whenever turns.py gives it the turn.
 * TURNS names a folder of pipes: one for each rank's orders, and one for the times. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static void take_turns(void);

/* The program sorts once, after its own batches and while its communicators still exist. */
#define qsort(...) (qsort(__VA_ARGS__), take_turns())
/* The yardstick is kept as it is, and is built without warnings. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#pragma GCC diagnostic ignored "-Wstringop-overflow"
#include "yardstick/mpibench.c"
#pragma GCC diagnostic pop

static int open_pipe(const char *name) {
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("TURNS"), name);
    int pipe = open(path, O_RDWR);
    expect(pipe >= 0, 1);
    return pipe;
}

static void take_turns(void) {
    char name[16], order;
    snprintf(name, sizeof name, "%d", rank);
    const int orders = open_pipe(name), times = open_pipe("times");
    const long timed = (iterations + 1) / 2;
    do {
        /* The others have had the caches meanwhile. */
        iterations = (timed + 3) / 4;
        batch();
        iterations = timed;
        double nanoseconds = batch() * 1e9 / (iterations * bench->ops * bench->threads);
        if (rank == 0) dprintf(times, "%f\n", nanoseconds);
    } while (read(orders, &order, 1) == 1 && order == '+');
}
