/* Datatypes in external32, and a representation of the program's own. */
#include "support/files.h"

/* Keeps an int in three bytes, lowest first, and refuses one that does not fit. */
enum { WIDTH = 3, COUNT = 100 };
typedef struct {
    MPI_Offset next_position;
    int calls;
} Progress;

static int extent_in_file(MPI_Datatype type, MPI_Aint *extent, void *state) {
    (void)state;
    *extent = WIDTH;
    return type == MPI_INT ? MPI_SUCCESS : MPI_ERR_TYPE;
}

static int *find(void *buffer, MPI_Datatype type, MPI_Offset position, Progress *progress) {
    MPI_Aint lower, extent;
    MPI_Type_get_extent(type, &lower, &extent);
    CHECK(position == 0 || position == progress->next_position);
    progress->next_position = position + 1;
    return (int *)((char *)buffer + position * extent);
}

static int narrow(void *buffer, MPI_Datatype type, int count, void *bytes, MPI_Offset position,
                  void *state) {
    ((Progress *)state)->calls++;
    for (int i = 0; i < count; i++) {
        int *value = find(buffer, type, position + i, state);
        if (*value >> 8 * WIDTH) return MPI_ERR_OTHER;
        memcpy((char *)bytes + i * WIDTH, value, WIDTH);
    }
    return MPI_SUCCESS;
}

static int widen(void *buffer, MPI_Datatype type, int count, void *bytes, MPI_Offset position,
                 void *state) {
    for (int i = 0; i < count; i++) {
        int *value = find(buffer, type, position + i, state);
        *value = 0;
        memcpy(value, (char *)bytes + i * WIDTH, WIDTH);
    }
    return MPI_SUCCESS;
}

static void check_extent(MPI_File file, MPI_Datatype *type, MPI_Aint expected) {
    MPI_Aint extent;
    MPI_File_get_type_extent(file, *type, &extent);
    CHECK_EQUAL(extent, expected);
    MPI_Type_free(type);
}

/* A long has four bytes there. Distances in elements scale, and those in bytes do not. */
static void check_external32(MPI_File file) {
    MPI_Datatype type;
    MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "external32", MPI_INFO_NULL);
    MPI_Type_vector_c(2, 1, 5, MPI_LONG, &type);
    check_extent(file, &type, 24);
    MPI_Type_create_hvector(2, 1, 40, MPI_LONG, &type);
    check_extent(file, &type, 44);
    MPI_Type_indexed(2, (int[]){1, 2}, (int[]){0, 7}, MPI_LONG, &type);
    check_extent(file, &type, 36);
    MPI_Type_create_subarray_c(2, (MPI_Count[]){3, 5}, (MPI_Count[]){1, 2}, (MPI_Count[]){2, 3},
                               MPI_ORDER_C, MPI_LONG, &type);
    check_extent(file, &type, 60);
    MPI_Type_create_darray_c(2, 1, 1, (MPI_Count[]){9}, (int[]){MPI_DISTRIBUTE_CYCLIC}, (int[]){2},
                             (int[]){2}, MPI_ORDER_FORTRAN, MPI_LONG, &type);
    check_extent(file, &type, 36);
    MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 8},
                           (MPI_Datatype[]){MPI_DOUBLE, MPI_CHAR}, &type);
    check_extent(file, &type, 9);

    struct {
        long value;
        int index;
    } pair = {-2, 0x01020304};
    MPI_Status status;
    MPI_File_write_at_all(file, 0, &pair, rank == 0, MPI_LONG_INT, &status);
    unsigned char *stored = load_file("file", 8);
    CHECK(!memcmp(stored, "\xff\xff\xff\xfe\1\2\3\4", 8));
    free(stored);
    memset(&pair, 0, sizeof pair);
    MPI_File_read_at(file, 0, &pair, 1, MPI_LONG_INT, &status);
    CHECK(pair.value == -2 && pair.index == 0x01020304 && count_in(&status, MPI_LONG_INT) == 2);
}

TEST(data_representations_convert_and_scale, RANKS(2), PLAIN_INIT) {
    Progress progress = {0};
    SUCCEED(MPI_Register_datarep("int24", widen, narrow, extent_in_file, &progress));
    CHECK_ERROR(MPI_Register_datarep("int24", widen, narrow, extent_in_file, NULL),
                MPI_ERR_DUP_DATAREP, "int24");
    enter_directory(MPI_COMM_WORLD);
    MPI_File file = open_scratch(MPI_COMM_WORLD, "file");
    check_external32(file);

    MPI_Datatype column, spaced;
    MPI_Type_create_subarray(1, &ranks, (int[]){1}, &rank, MPI_ORDER_C, MPI_INT, &column);
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &spaced);
    MPI_Type_commit(&column);
    MPI_Type_commit(&spaced);
    /* Rounds end within items. */
    MPI_Info hints = new_hints("cb_buffer_size", "50", NULL);
    MPI_File_set_view(file, 0, MPI_INT, column, "int24", hints);
    MPI_Info_free(&hints);
    check_extent(file, &column, ranks * WIDTH);

    int data[COUNT][2], found[COUNT + 1] = {0};
    for (int i = 0; i < COUNT; i++) data[i][0] = (i * ranks + rank) * 0x10101, data[i][1] = -1;
    MPI_Request request;
    MPI_Status status;
    MPI_File_iwrite_all(file, data, COUNT, spaced, &request);
    MPI_Type_free(&spaced);
    MPI_Wait(&request, &status);
    CHECK(count_in(&status, MPI_INT) == COUNT && progress.calls > 1);
    unsigned char *stored = load_file("file", ranks * COUNT * WIDTH);
    for (int i = 0; i < ranks * COUNT * WIDTH; i++) CHECK_EQUAL(stored[i], i / WIDTH);
    free(stored);
    MPI_File_read_at_all(file, 0, found, COUNT + 1, MPI_INT, &status);
    CHECK_EQUAL(count_in(&status, MPI_INT), COUNT);
    for (int i = 0; i < COUNT; i++) CHECK_EQUAL(found[i], data[i][0]);

    MPI_File_set_errhandler(file, MPI_ERRORS_RETURN);
    if (rank == 1) found[COUNT / 2] = -1;
    CHECK_ERROR(MPI_File_write_at_all(file, 0, found, COUNT, MPI_INT, &status), MPI_ERR_CONVERSION,
                "write_conversion_fn");
    CHECK_ERROR(MPI_File_read(file, found, 3, MPI_FLOAT, &status), MPI_ERR_CONVERSION, "extent_fn");
    SUCCEED(MPI_File_close(&file));
    leave_directory(MPI_COMM_WORLD);
}
