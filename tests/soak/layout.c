/* Buffers between guards. One in four is in two pieces, so that it has to be packed. */
#include "soak.h"

Layout new_layout(uint64_t *state, int size) {
    Layout layout = {.buffer = incoming(size), .count = size, .type = MPI_BYTE};
    if (size < 2 || draw(state, 4)) return layout;
    layout.turn = 1 + draw(state, size - 1);
    layout.count = 1;
    int rest = size - layout.turn;
    MPI_Type_indexed(2, (int[]){layout.turn, rest}, (int[]){rest, 0}, MPI_BYTE, &layout.type);
    MPI_Type_commit(&layout.type);
    return layout;
}

void free_type(Layout *layout) {
    if (layout->turn) MPI_Type_free(&layout->type);
}

/* Copies `size` bytes so that the last `moved` of them come first. */
static void rotate(unsigned char *to, const unsigned char *from, int size, int moved) {
    memcpy(to, from + size - moved, moved);
    memcpy(to + moved, from, size - moved);
}

void fill(Layout layout, int identity) {
    int size = layout.buffer.size;
    unsigned char *message = allocate(size);
    write_message(message, rank, identity, size);
    rotate(layout.buffer.bytes, message, size, size - layout.turn);
    free(message);
}

unsigned char *empty(Layout layout, int size) {
    int room = layout.buffer.size;
    unsigned char *bytes = malloc(room + 1);
    CHECK(bytes && size <= room);
    rotate(bytes, layout.buffer.bytes, room, layout.turn);
    check_untouched(bytes + size, room - size);
    release(layout.buffer);
    CHECK((bytes = realloc(bytes, size + 1)));
    return bytes;
}
