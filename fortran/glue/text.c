/* Strings, which Fortran pads with blanks and C ends with a null character. */
#include "binding.h"

#include <string.h>

static size_t without_padding(const char *text, size_t length) {
    while (length > 0 && text[length - 1] == ' ') length--;
    return length;
}

char *trimmed(Call *call, const char *text, size_t length) {
    length = without_padding(text, length);
    char *copy = scratch(call, length + 1);
    if (!copy) return NULL;
    copy[length] = '\0';
    return memcpy(copy, text, length);
}

char *stripped(Call *call, const char *text, size_t length) {
    while (length > 0 && *text == ' ') text++, length--;
    return trimmed(call, text, length);
}

char *unwritten(TextRoom *room) { return memset(room->bytes, ' ', sizeof room->bytes); }

/* A call that has written nothing, as for a missing key, leaves the program's string alone. */
void pad(const TextRoom *room, char *text, size_t length) {
    size_t written = strnlen(room->bytes, sizeof room->bytes);
    if (written == sizeof room->bytes) return;
    memset(text, ' ', length);
    memcpy(text, room->bytes, written < length ? written : length);
}

/* Only there are the lists of a spawn sure to have an end. */
bool is_root(int root, MPI_Comm comm) {
    int rank;
    return comm != MPI_COMM_NULL && PMPI_Comm_rank(comm, &rank) == MPI_SUCCESS && rank == root;
}

/* `count` words that lie `stride` bytes apart, and then a null pointer. */
static char **list(Call *call, const char *words, size_t length, size_t stride, size_t count) {
    char **copies = scratch(call, (count + 1) * sizeof *copies);
    if (!copies) return NULL;
    for (size_t i = 0; i < count; i++) copies[i] = stripped(call, words + i * stride, length);
    copies[count] = NULL;
    return copies;
}

static char **list_to_blank(Call *call, const char *words, size_t length, size_t stride) {
    size_t count = 0;
    while (without_padding(words + count * stride, length) > 0) count++;
    return list(call, words, length, stride, count);
}

char **commands(Call *call, const char *words, size_t length, int count) {
    return count < 0 ? NULL : list(call, words, length, length, count);
}

char **arguments(Call *call, const char *words, size_t length) {
    return is_no_arguments(words) ? MPI_ARGV_NULL : list_to_blank(call, words, length, length);
}

/* Each command's arguments are a row of the array. */
char ***argument_lists(Call *call, const char *words, size_t length, int count) {
    if (count < 0 || is_no_arguments(words)) return MPI_ARGVS_NULL;
    char ***lists = scratch(call, (size_t)count * sizeof *lists);
    for (int i = 0; lists && i < count; i++)
        lists[i] = list_to_blank(call, words + i * length, length, count * length);
    return lists;
}
