/* Making and freeing windows, what they say of themselves, and their misuse. */
#include "support/windows.h"

#include <sys/resource.h>

static void *attribute(MPI_Win win, int key) {
    void *value;
    int found;
    MPI_Win_get_attr(win, key, &value, &found);
    CHECK(found);
    return value;
}

static bool has_hint(MPI_Win win, const char *key, const char *expected) {
    MPI_Info info;
    char value[64];
    int room = sizeof value, found;
    MPI_Win_get_info(win, &info);
    MPI_Info_get_string(info, key, &room, value, &found);
    MPI_Info_free(&info);
    return found && !strcmp(value, expected);
}

static int count_deletion(MPI_Win win, int key, void *value, void *state) {
    (void)key, (void)state;
    CHECK(attribute(win, MPI_WIN_MODEL));
    ++*(int *)value;
    return MPI_SUCCESS;
}

static MPI_Win failed_window;
static void note_failure(MPI_Win *win, int *code, ...) {
    CHECK_ERROR(*code, MPI_ERR_RMA_SYNC, "");
    failed_window = *win;
}

TEST(a_window_describes_itself, RANKS(1, 2), PLAIN_INIT) {
    const int flavors[] = {MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_CREATE, MPI_WIN_FLAVOR_ALLOCATE,
                           MPI_WIN_FLAVOR_DYNAMIC, MPI_WIN_FLAVOR_SHARED};
    FOR_EACH_FLAVOR(flavor) {
        Window window = new_window(flavor, 10 + rank, 0, MPI_COMM_WORLD);
        MPI_Win win = window.win;
        CHECK(attribute(win, MPI_WIN_BASE) == (flavor == DYNAMIC ? MPI_BOTTOM : window.base));
        CHECK_EQUAL(*(MPI_Aint *)attribute(win, MPI_WIN_SIZE), flavor == DYNAMIC ? 0 : 10 + rank);
        CHECK_EQUAL(*(int *)attribute(win, MPI_WIN_DISP_UNIT), 1);
        CHECK_EQUAL(*(int *)attribute(win, MPI_WIN_CREATE_FLAVOR), flavors[flavor]);
        CHECK_EQUAL(*(int *)attribute(win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
        CHECK(MPI_Win_fromint(MPI_Win_toint(win)) == win);

        char name[MPI_MAX_OBJECT_NAME];
        int length, key, deletions = 0;
        MPI_Win_get_name(win, name, &length);
        CHECK_EQUAL(length, 0);
        MPI_Win_set_name(win, "halo");
        MPI_Win_get_name(win, name, &length);
        CHECK(length == 4 && !strcmp(name, "halo"));

        MPI_Info info;
        MPI_Info_create(&info);
        MPI_Info_set(info, "accumulate_ordering", "none");
        MPI_Info_set(info, "no_locks", "perhaps");
        CHECK(has_hint(win, "accumulate_ordering", "rar,raw,war,waw"));
        MPI_Win_set_info(win, info);
        CHECK(has_hint(win, "accumulate_ordering", "none") && has_hint(win, "no_locks", "false"));
        MPI_Info_free(&info);

        MPI_Errhandler handler;
        MPI_Win_create_errhandler(note_failure, &handler);
        MPI_Win_set_errhandler(win, handler);
        MPI_Errhandler_free(&handler);
        failed_window = MPI_WIN_NULL;
        CHECK_ERROR(MPI_Win_complete(win), MPI_ERR_RMA_SYNC, "MPI_Win_start");
        CHECK(failed_window == win);

        MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, count_deletion, &key, NULL);
        MPI_Win_set_attr(win, key, &deletions);
        CHECK(attribute(win, key) == &deletions);
        MPI_Win_free_keyval(&key);
        free_window(window);
        CHECK_EQUAL(deletions, 1);
    }
}

TEST(a_window_follows_its_session_and_outlives_its_communicator, RANKS(2), PLAIN_INIT) {
    const char *key = "mpi_memory_alloc_kinds", *kinds = "mpi,system,mpi:win_allocate";
    MPI_Info info;
    MPI_Session session;
    MPI_Group group;
    MPI_Comm plain, comm;
    MPI_Win win;
    MPIX_Stream stream = new_stream();
    int *own, before = -1;
    MPI_Info_create(&info);
    MPI_Info_set(info, key, kinds);
    MPI_Info_set(info, "mpi_minimum_memory_alignment", "65536");
    MPI_Session_init(info, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "window", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &plain);
    MPIX_Stream_comm_create(plain, stream, &comm);
    MPI_Win_allocate(sizeof *own, sizeof *own, info, comm, &own, &win);
    MPI_Info_free(&info), MPI_Group_free(&group), MPI_Comm_free(&plain), MPI_Comm_free(&comm);
    MPIX_Stream_free(&stream);

    CHECK(has_hint(win, key, kinds));
    CHECK_EQUAL((uintptr_t)own % 65536, 0);
    *own = 10 + rank;
    MPI_Win_fence(0, win);
    MPI_Fetch_and_op(&rank, &before, MPI_INT, next, 0, MPI_REPLACE, win);
    MPI_Win_fence(0, win);
    CHECK(before == 10 + next && *own == previous);
    MPI_Win_free(&win);
    MPI_Session_finalize(&session);
}

/* tests/tests/stress.rs also runs this over a /dev/shm of 1 MiB. */
TEST(a_shared_window_is_one_array_that_is_given_back, RANKS(1, 3), PLAIN_INIT) {
    enum { PART = 12 * MIB + 4 };
    char *own, *first, *part;
    MPI_Win win;
    MPI_Aint size, unit;
    return_errors(MPI_COMM_WORLD);
    bool can_share = is_one_host();
    long before = shared_memory_mib();
    MPI_Barrier(MPI_COMM_WORLD);
    /* Rank 0 has nothing, unless it is alone. */
    int empty = ranks > 1;
    int code = MPI_Win_allocate_shared_c(rank < empty ? 0 : PART, 4 + rank, MPI_INFO_NULL,
                                         MPI_COMM_WORLD, &own, &win);
    if (!can_share) {
        CHECK_ERROR(code, MPI_ERR_RMA_SHARED, "MPI_Win_allocate_shared", "share no memory");
        return;
    }
    CHECK_EQUAL(code, MPI_SUCCESS);
    MPI_Win_lock_all(MPI_MODE_NOCHECK, win);
    if (rank >= empty) memset(own, rank + 1, PART);
    MPI_Win_sync(win);
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Win_sync(win);
    MPI_Win_shared_query_c(win, MPI_PROC_NULL, &size, &unit, &first);
    for (int other = empty; other < ranks; other++) {
        char fetched;
        MPI_Win_shared_query_c(win, other, &size, &unit, &part);
        CHECK(size == PART && unit == 4 + other && part == first + (other - empty) * PART);
        CHECK(part[0] == other + 1 && !memcmp(part, part + 1, PART - 1));
        MPI_Get(&fetched, 1, MPI_CHAR, other, (PART - 1) / unit, 1, MPI_CHAR, win);
        MPI_Win_flush(other, win);
        CHECK_EQUAL(fetched, other + 1);
    }
    MPI_Win_unlock_all(win);
    MPI_Win_free(&win);
    CHECK_BELOW(shared_memory_mib() - before, 8);
}

TEST(a_window_that_one_rank_cannot_make_fails_on_all, RANKS(1, 3), PLAIN_INIT) {
    MPI_Win win = MPI_WIN_NULL;
    MPI_Comm comm = MPI_COMM_WORLD;
    void *base;
    int wrong = rank == ranks - 1;
    return_errors(comm);
    CHECK_ERROR(MPI_Win_create(&base, wrong ? -1 : 1, 1, MPI_INFO_NULL, comm, &win), MPI_ERR_SIZE,
                "MPI_Win_create", "size");
    CHECK_ERROR(MPI_Win_create(NULL, wrong, 1, MPI_INFO_NULL, comm, &win), MPI_ERR_BASE, "base");
    CHECK_ERROR(MPI_Win_allocate(1, !wrong, MPI_INFO_NULL, comm, &base, &win), MPI_ERR_DISP,
                "disp_unit");
    CHECK_ERROR(MPI_Win_allocate((MPI_Aint)wrong << 55, 1, MPI_INFO_NULL, comm, &base, &win),
                MPI_ERR_NO_MEM, "MPI_Win_allocate");
    CHECK(win == MPI_WIN_NULL);
    CHECK_ERROR(MPI_Win_fence(0, win), MPI_ERR_WIN, "MPI_Win_fence", "win is");
    free_window(new_window(ALLOCATED, 1, 0, comm));
}

#define OUT_OF_EPOCH(call, ...) CHECK_ERROR(call, MPI_ERR_RMA_SYNC, __VA_ARGS__)

static void misuse_epochs(Window window) {
    MPI_Win win = window.win;
    MPI_Aint start = window.starts[next];
    int word = 0;
    OUT_OF_EPOCH(MPI_Put(&word, 1, MPI_INT, next, start, 1, MPI_INT, win), "MPI_Put", "no access");
    OUT_OF_EPOCH(MPI_Win_unlock(next, win), "not been locked");
    OUT_OF_EPOCH(MPI_Win_unlock_all(win), "MPI_Win_lock_all");
    OUT_OF_EPOCH(MPI_Win_flush(next, win), "not been locked");
    OUT_OF_EPOCH(MPI_Win_wait(win), "MPI_Win_post");
    CHECK_ERROR(MPI_Win_lock(-7, next, 0, win), MPI_ERR_LOCKTYPE, "lock_type is -7");
    CHECK_ERROR(MPI_Win_lock(MPI_LOCK_SHARED, ranks, 0, win), MPI_ERR_RANK, "rank is");
    CHECK_ERROR(MPI_Win_fence(-1, win), MPI_ERR_ASSERT, "assert is -1");

    open_epoch(LOCK, window);
    OUT_OF_EPOCH(MPI_Get(&word, 1, MPI_INT, rank, start, 1, MPI_INT, win), "no access");
    OUT_OF_EPOCH(MPI_Win_lock(MPI_LOCK_SHARED, next, 0, win), "locked already");
    OUT_OF_EPOCH(MPI_Win_lock_all(0, win), "MPI_Win_unlock must");
    OUT_OF_EPOCH(MPI_Win_fence(0, win), "MPI_Win_unlock must");
    OUT_OF_EPOCH(MPI_Win_free(&win), "MPI_Win_unlock must");
    close_epoch(LOCK, window);

    open_epoch(POST_AND_START, window);
    OUT_OF_EPOCH(MPI_Get(&word, 1, MPI_INT, rank, start, 1, MPI_INT, win), "no access");
    OUT_OF_EPOCH(MPI_Win_post(MPI_GROUP_EMPTY, 0, win), "MPI_Win_wait must");
    OUT_OF_EPOCH(MPI_Win_start(MPI_GROUP_EMPTY, 0, win), "MPI_Win_complete must");
    close_epoch(POST_AND_START, window);

    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    OUT_OF_EPOCH(MPI_Put(&word, 1, MPI_INT, next, start, 1, MPI_INT, win), "no access");
}

/* Only the target knows what it has attached, so the flush may be the one to tell. */
static void check_out_of_range(int code, int target, Window window) {
    int flushed = MPI_Win_flush(target, window.win);
    bool is_late = window.flavor == DYNAMIC && target != rank;
    CHECK_EQUAL(is_late ? code : flushed, MPI_SUCCESS);
    CHECK_ERROR(is_late ? flushed : code, MPI_ERR_RMA_RANGE, "rank");
}

static void misuse_operations(int target, int size, Window window) {
    MPI_Win win = window.win;
    MPI_Aint start = window.starts[target], end = start + size;
    int *words = allocate(size), count = size / sizeof(int);
    double real = 0;
    MPI_Datatype apart;
    MPI_Type_vector(2, 1, count, MPI_INT, &apart);
    MPI_Type_commit(&apart);
    memset(words, 1, size);

    const int RANGE_CASES = 6;
    for (int i = 0; i < RANGE_CASES; i++) {
        describe("flavor %d, target %d, case %d", window.flavor, target, i);
        int code = i == 0   ? MPI_Put(words, 1, MPI_INT, target, end - 3, 1, MPI_INT, win)
                   : i == 1 ? MPI_Put(words, count, MPI_INT, target, start + 1, count, MPI_INT, win)
                   : i == 2 ? MPI_Put(words, 2, MPI_INT, target, start, 1, apart, win)
                   : i == 3 ? MPI_Get(words, count, MPI_INT, target, start + 1, count, MPI_INT, win)
                   : i == 4 ? MPI_Accumulate(words, count, MPI_INT, target, start + 4, count,
                                             MPI_INT, MPI_SUM, win)
                            : MPI_Fetch_and_op(words, &real, MPI_INT, target, end, MPI_SUM, win);
        check_out_of_range(code, target, window);
    }
    if (window.flavor != DYNAMIC)
        CHECK_ERROR(MPI_Put(words, 1, MPI_INT, target, -1, 1, MPI_INT, win), MPI_ERR_DISP, "is -1");
    CHECK_ERROR(MPI_Put(words, 2, MPI_INT, target, start, 1, MPI_INT, win), MPI_ERR_TRUNCATE, "8");
    CHECK_ERROR(MPI_Accumulate(words, 1, MPI_INT, target, start, 1, MPI_FLOAT, MPI_SUM, win),
                MPI_ERR_TYPE, "same predefined type");
    CHECK_ERROR(MPI_Accumulate(&real, 1, MPI_DOUBLE, target, start, 1, MPI_DOUBLE, MPI_BXOR, win),
                MPI_ERR_OP, "not defined");
    CHECK_ERROR(MPI_Compare_and_swap(&real, &real, words, MPI_DOUBLE, target, start, win),
                MPI_ERR_TYPE, "integer");
    CHECK_EQUAL(MPI_Put(words, 1, MPI_INT, MPI_PROC_NULL, end, 1, MPI_INT, win), MPI_SUCCESS);
    CHECK_EQUAL(MPI_Win_flush(target, win), MPI_SUCCESS);
    for (int i = 0; i < count; i++) CHECK_EQUAL(words[i], 0x01010101);
    MPI_Type_free(&apart);
    free(words);
}

TEST(a_misused_window_refuses_and_keeps_its_data, RANKS(2), PLAIN_INIT) {
    enum { SIZE = 100 * KIB };
    FOR_EACH_FLAVOR(flavor) {
        Window window = new_window(flavor, SIZE, UNTOUCHED, MPI_COMM_WORLD);
        char *base = window.base;
        MPI_Win_set_errhandler(window.win, MPI_ERRORS_RETURN);
        misuse_epochs(window);
        open_epoch(LOCK_ALL, window);
        for (int target = 0; target < ranks; target++) misuse_operations(target, SIZE, window);
        close_epoch(LOCK_ALL, window);
        check_untouched(window.base, SIZE);
        CHECK_ERROR(MPI_Win_attach(window.win, base + 1, 1),
                    flavor == DYNAMIC ? MPI_ERR_RMA_ATTACH : MPI_ERR_RMA_FLAVOR, "MPI_Win_attach");
        if (flavor == DYNAMIC) {
            CHECK_EQUAL(MPI_Win_detach(window.win, base), MPI_SUCCESS);
            CHECK_ERROR(MPI_Win_detach(window.win, base), MPI_ERR_BASE, "nothing is attached");
        }
        free_window(window);
    }
}

TEST(freed_windows_do_not_count_against_the_file_size_limit, RANKS(2), PLAIN_INIT) {
    enum { SIZE = 1024 * KIB, WINDOWS = 40 };
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    CHECK_EQUAL(setrlimit(RLIMIT_FSIZE, &(struct rlimit){WINDOWS * SIZE, usual.rlim_max}), 0);
    for (int i = 1; i <= WINDOWS; i++) {
        int *base;
        MPI_Win win;
        MPI_Win_allocate(SIZE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
        /* The wait ends at once if an earlier window's count of completions is left. */
        MPI_Group both;
        MPI_Win_get_group(win, &both);
        MPI_Win_post(both, 0, win);
        MPI_Win_start(both, 0, win);
        MPI_Put(&i, 1, MPI_INT, 1 - rank, 0, 1, MPI_INT, win);
        MPI_Win_complete(win);
        MPI_Win_wait(win);
        CHECK_EQUAL(*base, i);
        MPI_Group_free(&both);
        MPI_Win_free(&win);
    }
    CHECK_EQUAL(setrlimit(RLIMIT_FSIZE, &usual), 0);
}

FATAL_TEST(a_window_does_not_inherit_a_handler, RANKS(1), PLAIN_INIT, "MPI_Win_unlock", "locked") {
    return_errors(MPI_COMM_WORLD);
    MPI_Win_unlock(0, new_window(ALLOCATED, 1, 0, MPI_COMM_WORLD).win);
}

/* Under valgrind, the target must be free to use what it did not write itself. */
TEST(a_put_fills_memory_that_its_owner_never_wrote, RANKS(2), PLAIN_INIT) {
    Buffer sent = outgoing(0, LARGE);
    unsigned char *base = malloc(LARGE);
    MPI_Win win;
    MPI_Win_create(base, LARGE, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    MPI_Win_fence(0, win);
    MPI_Put(sent.bytes, LARGE, MPI_BYTE, next, 0, LARGE, MPI_BYTE, win);
    MPI_Win_fence(0, win);
    check_message(base, previous, 0, LARGE);
    MPI_Win_free(&win);
    free(base);
    release(sent);
}
