/* Ranks and threads that use one file at once. */
#include "support/files.h"

#include <sys/stat.h>
#include <unistd.h>

enum { RECORDS = 20, THREADS = 3 };

static void check_each_once(const int *records, int count) {
    bool is_seen[count];
    memset(is_seen, 0, count);
    for (int i = 0; i < count; i++) {
        CHECK(records[i] >= 0 && records[i] < count && !is_seen[records[i]]);
        is_seen[records[i]] = true;
    }
}

COMMUNICATION_TEST(the_shared_pointer_moves_while_rank_0_computes, RANKS(3), ANY_LEVEL) {
    int total = (ranks - 1) * RECORDS, own[3] = {rank, rank, rank}, found[3] = {0};
    MPI_Status status;
    enter_directory(comm);
    MPI_File file = open_scratch(comm, "log");
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    meet_outside_mpi();
    for (int i = 0; rank > 0 && i < RECORDS; i++)
        MPI_File_write_shared(file, &(int){(rank - 1) * RECORDS + i}, 1, MPI_INT, &status);
    meet_outside_mpi();
    CHECK_EQUAL(shared_position_in(file), total);
    CHECK_EQUAL(position_in(file), 0);

    /* Rank r adds r copies of its number. */
    MPI_File_write_ordered(file, own, rank, MPI_INT, &status);
    int *records = load_file("log", (total + 3) * sizeof(int));
    check_each_once(records, total);
    CHECK(!memcmp(records + total, (int[]){1, 2, 2}, 3 * sizeof(int)));
    free(records);
    MPI_File_seek_shared(file, -3, MPI_SEEK_END);
    MPI_File_read_ordered_begin(file, found, rank == 2 ? 3 : rank, MPI_INT);
    MPI_File_read_ordered_end(file, found, &status);
    CHECK_EQUAL(count_in(&status, MPI_INT), rank);
    CHECK(!memcmp(found, own, rank * sizeof(int)));
    MPI_File_close(&file);

    describe("a read-only file in a read-only directory");
    if (rank == 0) {
        store_file("fixed", (int[]){0, 1, 2}, 3 * sizeof(int));
        CHECK(!chmod("fixed", 0444) && !chmod(".", 0555));
    }
    drop_privileges();
    SUCCEED(MPI_File_open(comm, "fixed", MPI_MODE_RDONLY, MPI_INFO_NULL, &file));
    MPI_Request request;
    SUCCEED(MPI_File_iread_shared(file, own, 1, MPI_INT, &request));
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    SUCCEED(MPI_File_close(&file));
    regain_privileges();
    MPI_Allgather(own, 1, MPI_INT, found, 1, MPI_INT, comm);
    check_each_once(found, ranks);
    if (rank == 0) CHECK(!chmod(".", 0777) && !unlink("fixed"));
    leave_directory(comm);
}

COMMUNICATION_TEST(nonblocking_file_collectives_wait_for_nobody, RANKS(2, 3), ANY_LEVEL) {
    enum { PARTS = 3, COUNT = 30000 };
    static int data[PARTS + 1][COUNT];
    for (int i = 0; i < (PARTS + 1) * COUNT; i++) data[i / COUNT][i % COUNT] = i * ranks + rank;
    enter_directory(comm);
    MPI_File file = open_scratch(comm, "table");
    view_column(file, 1);
    MPI_Request requests[PARTS];
    if (rank > 0) meet_outside_mpi();
    for (int part = 0; part < PARTS; part++)
        MPI_File_iwrite_all(file, data[part], COUNT, MPI_INT, &requests[part]);
    if (rank == 0) {
        CHECK(!completes(&requests[0]));
        meet_outside_mpi();
    }

    /* Rank 0 waits for something else, which the others send only once their writes are done. */
    MPI_Status status;
    if (rank == 0) receive_message(1, 5, SMALL, comm);
    else MPI_Wait(&requests[1], &status);
    if (rank == 1) send_message(0, 5, SMALL, comm);
    MPI_File_write_all(file, data[PARTS], COUNT, MPI_INT, MPI_STATUS_IGNORE);
    MPI_Wait(&requests[2], &status);
    CHECK_EQUAL(count_in(&status, MPI_INT), COUNT);
    MPI_Waitall(PARTS, requests, MPI_STATUSES_IGNORE);
    int *table = load_file("table", ranks * sizeof data);
    for (int i = 0; i < ranks * (PARTS + 1) * COUNT; i++) CHECK_EQUAL(table[i], i);
    free(table);
    MPI_File_close(&file);
    leave_directory(comm);
}

/* Each access is hundreds of system calls, on the same places. */
static void overwrite_and_look(int thread, void *file) {
    enum { COUNT = 500 };
    int data[COUNT];
    for (int round = 0; round < RECORDS; round++) {
        for (int i = 0; i < COUNT; i++) data[i] = (round * ranks + rank) * THREADS + thread;
        MPI_File_write_at(*(MPI_File *)file, 0, data, COUNT, MPI_INT, MPI_STATUS_IGNORE);
        MPI_File_read_at(*(MPI_File *)file, 0, data, COUNT, MPI_INT, MPI_STATUS_IGNORE);
        for (int i = 0; i < COUNT; i++) CHECK_EQUAL(data[i], data[0]);
    }
}

static void append_shared(int thread, void *file) {
    for (int i = 0; i < RECORDS; i++) {
        int record = (rank * THREADS + thread) * RECORDS + i;
        MPI_File_write_shared(*(MPI_File *)file, &record, 1, MPI_INT, MPI_STATUS_IGNORE);
    }
}

static void append_individually(int thread, void *file) {
    for (int i = 0; i < RECORDS; i++) {
        int record = (rank * THREADS + thread) * RECORDS + i;
        MPI_File_write(*(MPI_File *)file, &record, 1, MPI_INT, MPI_STATUS_IGNORE);
    }
}

TEST(threads_share_pointers_and_atomic_mode, RANKS(2), MULTIPLE) {
    int total = ranks * THREADS * RECORDS;
    enter_directory(MPI_COMM_WORLD);
    MPI_File file = open_scratch(MPI_COMM_WORLD, "file");
    for (int is_shared = 1; is_shared >= 0; is_shared--) {
        if (!is_shared) view_column(file, 1);
        in_threads(THREADS, is_shared ? append_shared : append_individually, &file);
        MPI_Barrier(MPI_COMM_WORLD);
        int *records = load_file("file", total * sizeof(int));
        check_each_once(records, total);
        free(records);
        MPI_File_set_size(file, 0);
    }
    MPI_Datatype spaced;
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    view_and_free(file, 0, MPI_INT, spaced);
    MPI_File_set_atomicity(file, true);
    in_threads(THREADS, overwrite_and_look, &file);
    MPI_File_close(&file);
    leave_directory(MPI_COMM_WORLD);
}
