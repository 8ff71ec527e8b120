/* File views: against a model that lists every element, at great distances, and aggregated. */
#include "support/files.h"

#include <stdio.h>

enum { TRIALS = 42, MOST_SLOTS = 24, MOST_ELEMENTS = 200, OLD = 0x11, GAP = -7 };
typedef enum { AT, POINTER, STARTED, AT_ALL, ALL, STARTED_ALL, SPLIT, WAYS } Way;

/* Every rank draws the same numbers, and so knows what the others do. */
static uint64_t draws;
static int draw(int limit) { return scramble(++draws) % limit; }

/* One rank's access to longs, which external32 halves, so that the filetype must scale. */
typedef struct {
    int slots[MOST_SLOTS], slot_count, period;
    int width, displacement, offset, count;
} Part;

static int place_of(const Part *part, int element) {
    int index = part->offset + element;
    int slot = index / part->slot_count * part->period + part->slots[index % part->slot_count];
    return part->displacement + slot * part->width;
}

/* Writers divide a tile between themselves and holes. Readers take any slots, even twice. */
static void draw_parts(Part *parts, int width, bool is_reading) {
    int period = 1 + draw(MOST_SLOTS), displacement = draw(9), owner = 0, has_holes = draw(2);
    for (int who = 0; who < ranks; who++)
        parts[who] = (Part){.period = period, .width = width, .displacement = displacement};
    for (int slot = 0; slot < period; slot++) {
        if (draw(2)) owner = draw(ranks + has_holes);
        for (int who = 0; who < ranks; who++)
            if (is_reading ? draw(3) : who == owner)
                parts[who].slots[parts[who].slot_count++] = slot;
    }
    for (Part *part = parts; part < parts + ranks; part++) {
        if (is_reading && part->slot_count > 1 && !draw(9)) part->slots[1] = part->slots[0];
        part->offset = draw(30);
        part->count = part->slot_count && draw(8) ? draw(MOST_ELEMENTS) : 0;
    }
}

static void set_view(MPI_File file, const Part *part) {
    MPI_Datatype slots, tile;
    MPI_Type_create_indexed_block(part->slot_count, 1, part->slots, MPI_LONG, &slots);
    MPI_Type_create_resized(slots, 0, part->period * part->width, &tile);
    MPI_Type_commit(&tile);
    char size[16], nodes[16];
    snprintf(size, sizeof size, " %d", draw(2) ? 61 + draw(300) : MIB);
    snprintf(nodes, sizeof nodes, "%d ", 1 + draw(ranks));
    MPI_Info hints = new_hints("cb_buffer_size", size, "cb_nodes", nodes, NULL);
    const char *representation = part->width == 4 ? "external32" : "native";
    MPI_File_set_view(file, part->displacement, MPI_LONG, tile, representation, hints);
    MPI_Info_free(&hints);
    MPI_Type_free(&slots);
    MPI_Type_free(&tile);
    if (part->slot_count) {
        MPI_Offset place;
        MPI_File_get_byte_offset(file, part->offset, &place);
        CHECK_EQUAL(place, place_of(part, 0));
    }
}

#define ACCESS(verb)                                                                               \
    if (way == AT) MPI_File_##verb##_at(file, offset, data, count, type, &status);                 \
    if (way == POINTER) MPI_File_##verb##_c(file, data, count, type, &status);                     \
    if (way == STARTED) MPI_File_i##verb(file, data, count, type, &request);                       \
    if (way == AT_ALL) MPI_File_##verb##_at_all_c(file, offset, data, count, type, &status);       \
    if (way == ALL) MPI_File_##verb##_all(file, data, count, type, &status);                       \
    if (way == STARTED_ALL) MPI_File_i##verb##_all(file, data, count, type, &request);             \
    if (way == SPLIT) MPI_File_##verb##_all_begin_c(file, data, count, type);                      \
    if (way == SPLIT) MPI_File_##verb##_all_end(file, data, &status)

/* The elements lie `stride` longs apart. Returns how many were moved. */
static int transfer(MPI_File file, const Part *part, Way way, bool is_reading, long *data,
                    int stride) {
    int offset = part->offset, count = part->count;
    bool has_pointer = way != AT && way != AT_ALL;
    MPI_Datatype type;
    MPI_Type_create_resized(MPI_LONG, 0, stride * sizeof(long), &type);
    MPI_Type_commit(&type);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Status status;
    set_view(file, part);
    if (has_pointer) MPI_File_seek(file, offset, MPI_SEEK_CUR);
    if (is_reading) {
        ACCESS(read);
    } else {
        ACCESS(write);
    }
    MPI_Type_free(&type);
    CHECK_EQUAL(position_in(file), has_pointer ? offset + count : 0);
    if (request != MPI_REQUEST_NULL) MPI_Wait(&request, &status);
    return count_in(&status, MPI_LONG);
}

static long value_of(int who, int element) { return (int32_t)scramble(who * 1000 + element); }

static void encode(unsigned char *bytes, long value, int width) {
    for (int i = 0; i < width; i++) bytes[width == 4 ? 3 - i : i] = value >> 8 * i;
}

static void try_views(MPI_File file, MPI_Comm comm, Way way) {
    static unsigned char model[(MOST_ELEMENTS + 32) * MOST_SLOTS * sizeof(long)];
    int width = draw(2) ? 4 : 8, stride = 1 + draw(2), size = draw(2000);
    long data[2 * MOST_ELEMENTS];
    Part parts[ranks], *own = &parts[rank];
    memset(model, 0, sizeof model);
    memset(model, OLD, size);
    if (rank == 0) store_file("views", model, size);

    draw_parts(parts, width, false);
    for (int who = 0; who < ranks; who++)
        for (int i = 0; i < parts[who].count; i++) {
            int place = place_of(&parts[who], i);
            encode(model + place, value_of(who, i), width);
            if (place + width > size) size = place + width;
            if (who == rank) data[i * stride] = value_of(who, i);
        }
    CHECK_EQUAL(transfer(file, own, way, false, data, stride), own->count);
    MPI_Barrier(comm);
    unsigned char *stored = load_file("views", size);
    CHECK(!memcmp(stored, model, size));
    free(stored);

    draw_parts(parts, width, true);
    for (int i = 0; i < LENGTH(data); i++) data[i] = GAP;
    int count = transfer(file, own, way, true, data, stride), within = 0;
    while (within < own->count && place_of(own, within) < size) within++;
    /* An element that the end of the file cuts short is not converted, and has no native count. */
    bool is_cut = within && place_of(own, within - 1) + width > size;
    if (!is_cut) CHECK_EQUAL(count, within);
    for (int i = 0; !is_cut && i < LENGTH(data); i++) {
        unsigned char bytes[sizeof(long)];
        encode(bytes, data[i], width);
        if (i % stride || i / stride >= within) CHECK_EQUAL(data[i], GAP);
        else CHECK(!memcmp(bytes, model + place_of(own, i / stride), width));
    }
    MPI_Barrier(comm);
}

COMMUNICATION_TEST(file_views_match_a_model, RANKS(1, 2, 4), PLAIN_INIT) {
    enter_directory(comm);
    MPI_File file = open_scratch(comm, "views");
    for (int trial = 0; trial < TRIALS; trial++) {
        describe("trial %d", trial);
        try_views(file, comm, trial % WAYS);
    }
    MPI_File_close(&file);
    leave_directory(comm);
}

/* This thread's system calls of a kind: "syscr" or "syscw". */
static long system_calls(const char *kind) {
    char name[32];
    long count;
    FILE *counts = fopen("/proc/thread-self/io", "r");
    CHECK(counts);
    do CHECK_EQUAL(fscanf(counts, " %31[^:]: %ld", name, &count), 2);
    while (strcmp(name, kind));
    fclose(counts);
    return count;
}

TEST(columns_make_few_system_calls, RANKS(2, 3), PLAIN_INIT) {
    enum { WIDTH = 16, ROWS = 150000, COUNT = WIDTH * ROWS, FEW = ROWS / 500 };
    enter_directory(MPI_COMM_WORLD);
    MPI_File file = open_scratch(MPI_COMM_WORLD, "table");
    view_column(file, WIDTH);
    int *column = allocate(COUNT * sizeof(int));
    for (int i = 0; i < COUNT; i++) column[i] = (i / WIDTH * ranks + rank) * WIDTH + i % WIDTH;

    long writes = system_calls("syscw");
    MPI_File_write_all(file, column, COUNT, MPI_INT, MPI_STATUS_IGNORE);
    CHECK_BELOW(system_calls("syscw") - writes, FEW);
    int *table = load_file("table", ranks * COUNT * sizeof(int));
    for (int i = 0; i < ranks * COUNT; i++) CHECK_EQUAL(table[i], i);

    for (int is_collective = 0; is_collective < 2; is_collective++) {
        memset(table, 0, COUNT * sizeof(int));
        long reads = system_calls("syscr");
        (is_collective ? MPI_File_read_at_all : MPI_File_read_at)(file, 0, table, COUNT, MPI_INT,
                                                                  MPI_STATUS_IGNORE);
        CHECK_BELOW(system_calls("syscr") - reads, FEW);
        CHECK(!memcmp(table, column, COUNT * sizeof(int)));
    }
    free(table);

    /* The count does show writes that are not aggregated. */
    MPI_Info hints = new_hints("collective_buffering", " False", NULL);
    MPI_File_set_info(file, hints);
    writes = system_calls("syscw");
    MPI_File_write_at_all(file, 0, column, WIDTH * FEW, MPI_INT, MPI_STATUS_IGNORE);
    CHECK(system_calls("syscw") - writes >= FEW);
    MPI_Info_free(&hints);
    MPI_File_close(&file);
    leave_directory(MPI_COMM_WORLD);
}

/* Each rank has every `ranks`th int from 5 GiB on, in two clusters a terabyte apart. */
TEST(a_view_of_billions_of_blocks_costs_what_is_accessed, RANKS(2), PLAIN_INIT) {
    const MPI_Offset start = 5LL << 30, blocks = 2000000000, apart = 1LL << 40;
    enter_directory(MPI_COMM_WORLD);
    MPI_File file = open_scratch(MPI_COMM_WORLD, "sparse");
    long memory = peak_memory_mib();
    MPI_Datatype cluster, both, etype, filetype;
    MPI_Type_vector(blocks, 1, ranks, MPI_INT, &cluster);
    MPI_Type_create_hvector(2, 1, apart, cluster, &both);
    MPI_Type_free(&cluster);
    view_and_free(file, start + rank * sizeof(int), MPI_INT, both);

    int written[4] = {rank, 10, 20, 30}, found[5] = {0};
    MPI_Status status;
    MPI_Offset size, displacement;
    MPI_File_write_at_all(file, blocks - 2, written, 4, MPI_INT, MPI_STATUS_IGNORE);
    MPI_File_get_size(file, &size);
    CHECK_EQUAL(size, start + apart + 2 * ranks * sizeof(int));
    MPI_File_seek(file, -4, MPI_SEEK_END);
    CHECK_EQUAL(position_in(file), blocks - 2);
    MPI_File_read_all(file, found, 5, MPI_INT, &status);
    CHECK_EQUAL(count_in(&status, MPI_INT), 4);
    CHECK(!memcmp(found, written, sizeof written));
    CHECK_BELOW(peak_memory_mib() - memory, 32);

    char representation[MPI_MAX_DATAREP_STRING];
    MPI_File_get_view(file, &displacement, &etype, &filetype, representation);
    CHECK_EQUAL(displacement, start + rank * sizeof(int));
    CHECK(etype == MPI_INT && !strcmp(representation, "native"));
    MPI_File_close(&file);
    MPI_Count bytes;
    MPI_Type_size_c(filetype, &bytes);
    CHECK_EQUAL(bytes, 2 * blocks * sizeof(int));
    MPI_Type_free(&filetype);
    leave_directory(MPI_COMM_WORLD);
}
