/* Puts, gets and accumulates, and the epochs around them. */
#include "support/windows.h"

#include <sched.h>
#include <signal.h>
#include <stddef.h>

enum { TAG = 3, GUARD = 5 };

static void put_then_get(Epoch epoch, int size, Window window) {
    MPI_Aint place = window.starts[next] + GUARD;
    unsigned char *own = memset(window.base, UNTOUCHED, size + 2 * GUARD);
    Buffer sent = outgoing(TAG, size), fetched = incoming(size);

    open_epoch(epoch, window);
    if (epoch == LOCK_ALL) {
        MPI_Rput_c(sent.bytes, size, MPI_BYTE, next, place, size, MPI_BYTE, window.win,
                   &sent.request);
        MPI_Wait(&sent.request, MPI_STATUS_IGNORE);
    } else {
        MPI_Put(sent.bytes, size, MPI_BYTE, next, place, size, MPI_BYTE, window.win);
    }
    if (epoch == LOCK) MPI_Win_flush_local(next, window.win);
    if (epoch >= LOCK) release(sent);
    close_epoch(epoch, window);
    if (epoch < LOCK) release(sent);
    check_untouched(own, GUARD);
    check_message(own + GUARD, previous, TAG, size);
    check_untouched(own + GUARD + size, GUARD);

    open_epoch(epoch, window);
    if (epoch == LOCK_ALL) {
        MPI_Rget(fetched.bytes, size, MPI_BYTE, next, place, size, MPI_BYTE, window.win,
                 &fetched.request);
        MPI_Wait(&fetched.request, MPI_STATUS_IGNORE);
    } else {
        MPI_Get_c(fetched.bytes, size, MPI_BYTE, next, place, size, MPI_BYTE, window.win);
    }
    if (epoch == LOCK) MPI_Win_flush_local_all(window.win);
    if (epoch >= LOCK) check_message(fetched.bytes, rank, TAG, size);
    close_epoch(epoch, window);
    check_message(fetched.bytes, rank, TAG, size);
    release(fetched);
}

COMMUNICATION_TEST(every_epoch_moves_data_on_every_flavor, RANKS(1, 2, 3), PLAIN_INIT) {
    enum { MOST = 100 * KIB };
    /* A command carries up to 32 KiB. */
    const int sizes[] = {0, SMALL, 32 * KIB, 32 * KIB + 1, MOST};
    FOR_EACH_FLAVOR(flavor) {
        Window window = new_window(flavor, MOST + 2 * GUARD, 0, comm);
        for (Epoch epoch = 0; epoch < EPOCHS; epoch++)
            for (int i = 0; i < LENGTH(sizes); i++) {
                describe("flavor %d, epoch %d, %d bytes", flavor, epoch, sizes[i]);
                put_then_get(epoch, sizes[i], window);
            }
        free_window(window);
    }
}

/* Every `stride`th int, in two loops, so that its description has several nodes. */
static MPI_Datatype strided(int count, int stride) {
    MPI_Datatype half, whole;
    MPI_Type_vector(count / 2, 1, stride, MPI_INT, &half);
    MPI_Aint places[] = {0, count / 2 * stride * (MPI_Aint)sizeof(int)};
    MPI_Type_create_hindexed_block(2, 1, places, half, &whole);
    MPI_Type_free(&half);
    MPI_Type_commit(&whole);
    return whole;
}

/* The target's ints lie three apart and run backwards. Each datatype is freed while in use. */
static void use_derived_types(int count, Window window) {
    size_t bytes = 3 * count * sizeof(int);
    int *own = memset(window.base, 0, bytes), *given = allocate(bytes);
    int *before = memset(allocate(bytes), 0, bytes), *after = memset(allocate(bytes), 0, bytes);
    MPI_Aint last = window.starts[next] + 3 * (count - 1) * sizeof(int);
    for (int i = 0; i < 2 * count; i++) given[i] = i + rank;

    open_epoch(LOCK, window);
    for (int step = 0; step < 4; step++) {
        MPI_Datatype near = strided(count, 2), far = strided(count, -3);
        MPI_Request request = MPI_REQUEST_NULL;
        if (step == 0) MPI_Put(given, 1, near, next, last, 1, far, window.win);
        if (step == 1)
            MPI_Accumulate(given, count, MPI_INT, next, last, 1, far, MPI_SUM, window.win);
        if (step == 2)
            MPI_Rget_accumulate(given, 1, near, before, 1, near, next, last, 1, far, MPI_SUM,
                                window.win, &request);
        if (step == 3) MPI_Get(after, 1, near, next, last, 1, far, window.win);
        MPI_Type_free(&near);
        MPI_Type_free(&far);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        for (int i = 0; step == 2 && i < count; i++) CHECK_EQUAL(before[2 * i], 3 * i + 2 * rank);
        /* Accumulates keep their order without one. */
        if (step != 1) MPI_Win_flush(next, window.win);
    }
    close_epoch(LOCK, window);

    for (int i = 0; i < count; i++) {
        int *element = own + 3 * (count - 1 - i);
        CHECK_EQUAL(element[0], 5 * i + 3 * previous);
        CHECK_EQUAL(after[2 * i], 5 * i + 3 * rank);
        CHECK_EQUAL(element[1] | element[2] | before[2 * i + 1] | after[2 * i + 1], 0);
    }
    free(given), free(before), free(after);
}

/* Pairs have padding, and a displacement need not suit the element's alignment. */
static void use_awkward_elements(Window window) {
    typedef struct {
        double value;
        int index;
    } Pair;
    Pair *own = memset(window.base, 0, 256), pairs[] = {{rank, rank}, {-rank, rank + 1}};
    long double ones[] = {1, 1, 1, 1}, sums[4];
    MPI_Win_fence(0, window.win);
    for (int target = 0; target < ranks; target++) {
        MPI_Aint start = window.starts[target];
        MPI_Accumulate(pairs, 2, MPI_DOUBLE_INT, target, start, 2, MPI_DOUBLE_INT, MPI_MAXLOC,
                       window.win);
        MPI_Accumulate_c(ones, 4, MPI_LONG_DOUBLE, target, start + 65, 4, MPI_LONG_DOUBLE, MPI_SUM,
                         window.win);
    }
    MPI_Win_fence(0, window.win);
    CHECK(own[0].value == ranks - 1 && own[0].index == ranks - 1);
    CHECK(own[1].value == 0 && own[1].index == 0);
    memcpy(sums, (char *)window.base + 65, sizeof sums);
    for (int i = 0; i < 4; i++) CHECK(sums[i] == ranks);
}

COMMUNICATION_TEST(one_sided_operations_take_derived_types, RANKS(1, 3), PLAIN_INIT) {
    enum { MANY = 20000 };
    FOR_EACH_FLAVOR(flavor) {
        Window window = new_window(flavor, 3 * MANY * sizeof(int), 0, comm);
        use_derived_types(6, window);
        use_derived_types(MANY, window);
        use_awkward_elements(window);
        free_window(window);
    }
}

enum { ROUNDS = 20, WIDE = 5000 };
typedef struct {
    long locked, swapped, tickets, wide[WIDE];
} Counters;

#define PLACE(window, field) ((window).starts[0] + (MPI_Aint)offsetof(Counters, field))

/* Returns the sum of the tickets drawn. */
static long count_atomically(Window window) {
    long one = 1, drawn = 0, ticket, *ones = allocate(WIDE * sizeof *ones);
    for (int i = 0; i < WIDE; i++) ones[i] = 1;
    for (long round = 0, seen = 0; round < ROUNDS; round++) {
        MPI_Request request;
        MPI_Raccumulate(ones, WIDE, MPI_LONG, 0, PLACE(window, wide), WIDE, MPI_LONG, MPI_SUM,
                        window.win, &request);
        MPI_Fetch_and_op(&one, &ticket, MPI_LONG, 0, PLACE(window, tickets), MPI_SUM, window.win);
        for (long expected = -1, raised; expected != seen;) {
            expected = seen, raised = seen + 1;
            MPI_Compare_and_swap(&raised, &expected, &seen, MPI_LONG, 0, PLACE(window, swapped),
                                 window.win);
            MPI_Win_flush(0, window.win);
        }
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        drawn += ticket;
    }
    free(ones);
    return drawn;
}

static void check_counters(Window window, long drawn, long counts) {
    Counters all;
    MPI_Allreduce(MPI_IN_PLACE, &drawn, 1, MPI_LONG, MPI_SUM, window.comm);
    CHECK_EQUAL(drawn, counts * (counts - 1) / 2);
    MPI_Win_lock(MPI_LOCK_SHARED, 0, MPI_MODE_NOCHECK, window.win);
    MPI_Get_accumulate(NULL, 0, MPI_DATATYPE_NULL, &all, WIDE + 3, MPI_LONG, 0, window.starts[0],
                       WIDE + 3, MPI_LONG, MPI_NO_OP, window.win);
    MPI_Win_unlock(0, window.win);
    CHECK_EQUAL(all.swapped, counts);
    CHECK_EQUAL(all.tickets, counts);
    for (int i = 0; i < WIDE; i++) CHECK_EQUAL(all.wide[i], counts);
}

/* Rank 0 takes part, so its own stores meet those of its neighbours and of its service. */
COMMUNICATION_TEST(locks_and_atomics_lose_no_update, RANKS(2, 4), PLAIN_INIT) {
    FOR_EACH_FLAVOR(flavor) {
        Window window = new_window(flavor, sizeof(Counters), 0, comm);
        for (long round = 0, value; round < ROUNDS; round++) {
            MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window.win);
            CHECK_EQUAL(atomic_fetch_add(job_counter(), ranks), 0);
            MPI_Get(&value, 1, MPI_LONG, 0, PLACE(window, locked), 1, MPI_LONG, window.win);
            MPI_Win_flush_all(window.win);
            value++;
            MPI_Put(&value, 1, MPI_LONG, 0, PLACE(window, locked), 1, MPI_LONG, window.win);
            atomic_fetch_sub(job_counter(), ranks);
            MPI_Win_unlock(0, window.win);

            MPI_Win_lock(MPI_LOCK_SHARED, 0, 0, window.win);
            CHECK_BELOW(atomic_fetch_add(job_counter(), 1), ranks);
            sched_yield();
            atomic_fetch_sub(job_counter(), 1);
            MPI_Win_unlock(0, window.win);
        }
        open_epoch(LOCK_ALL, window);
        /* Only shared locks let all ranks get here. */
        MPI_Barrier(comm);
        long drawn = count_atomically(window);
        MPI_Win_unlock_all(window.win);
        check_counters(window, drawn, ranks * ROUNDS);
        if (rank == 0) CHECK_EQUAL(((Counters *)window.base)->locked, ranks * ROUNDS);
        free_window(window);
    }
}

enum { THREADS = 3 };
typedef struct {
    Window window;
    atomic_long drawn;
} Team;

static void count_in_thread(int index, void *argument) {
    Team *team = argument;
    describe("flavor %d, thread %d", team->window.flavor, index);
    team->drawn += count_atomically(team->window);
}

TEST(threads_share_a_window, RANKS(2), MULTIPLE) {
    FOR_EACH_FLAVOR(flavor) {
        Team team = {.window = new_window(flavor, sizeof(Counters), 0, MPI_COMM_WORLD)};
        MPI_Win_lock_all(0, team.window.win);
        in_threads(THREADS, count_in_thread, &team);
        MPI_Win_unlock_all(team.window.win);
        check_counters(team.window, team.drawn, ranks * THREADS * ROUNDS);
        free_window(team.window);
    }
}

/* Rank 0 leaves a message at rank 1, reads it back, and then sets the int that follows it. */
static void work_on_rank_1(Window window) {
    Buffer sent = outgoing(TAG, LARGE), fetched = incoming(LARGE);
    int one = 1, before = -1;
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 1, 0, window.win);
    MPI_Put(sent.bytes, LARGE, MPI_BYTE, 1, window.starts[1], LARGE, MPI_BYTE, window.win);
    MPI_Win_unlock(1, window.win);
    MPI_Win_lock_all(0, window.win);
    MPI_Get(fetched.bytes, LARGE, MPI_BYTE, 1, window.starts[1], LARGE, MPI_BYTE, window.win);
    MPI_Fetch_and_op(&one, &before, MPI_INT, 1, window.starts[1] + LARGE + 3, MPI_REPLACE,
                     window.win);
    MPI_Win_unlock_all(window.win);
    check_message(fetched.bytes, 0, TAG, LARGE);
    CHECK_EQUAL(before, 0);
    release(sent), release(fetched);
}

COMMUNICATION_TEST(passive_epochs_finish_while_the_target_computes, RANKS(2), ANY_LEVEL) {
    FOR_EACH_FLAVOR(flavor) {
        Window window = new_window(flavor, LARGE + 7, 0, comm);
        meet_outside_mpi();
        if (rank == 0) work_on_rank_1(window);
        while (rank == 1 && !atomic_load((atomic_int *)((char *)window.base + LARGE + 3)))
            sched_yield();
        meet_outside_mpi();
        if (rank == 1) check_message(window.base, 0, TAG, LARGE);
        free_window(window);
    }
}

/* Not even a thread of the target's runs, so the origin has only loads and stores. */
static void work_on_stopped_rank(Flavor flavor) {
    Window window = new_window(flavor, LARGE + 7, 0, MPI_COMM_WORLD);
    meet_outside_mpi();
    if (rank == 0) {
        CHECK_EQUAL(kill(process_of(1), SIGSTOP), 0);
        work_on_rank_1(window);
        CHECK_EQUAL(kill(process_of(1), SIGCONT), 0);
    }
    meet_outside_mpi();
    if (rank == 1) check_message(window.base, 0, TAG, LARGE);
    free_window(window);
}

TEST(an_allocated_window_needs_nothing_of_its_target, RANKS(2), PLAIN_INIT) {
    work_on_stopped_rank(ALLOCATED);
    if (!getenv("SUITE_UNDER_VALGRIND")) work_on_stopped_rank(CREATED_ON_HEAP);
}

TEST(a_flood_of_accumulates_takes_bounded_memory, RANKS(2), PLAIN_INIT) {
    enum { COUNT = 4 * KIB, TIMES = 8000 };
    Window window = new_window(CREATED, COUNT * sizeof(long), 0, MPI_COMM_WORLD);
    static long ones[COUNT] = {[0] = 1, [COUNT - 1] = 1};
    long before = peak_memory_mib(), *own = window.base;
    open_epoch(FENCE, window);
    for (int i = 0; rank == 0 && i < TIMES; i++)
        MPI_Accumulate(ones, COUNT, MPI_LONG, 1, 0, COUNT, MPI_LONG, MPI_SUM, window.win);
    close_epoch(FENCE, window);
    CHECK_EQUAL(own[0] + own[COUNT - 1], rank * 2 * TIMES);
    CHECK_BELOW(peak_memory_mib() - before, 64);
    free_window(window);
}
