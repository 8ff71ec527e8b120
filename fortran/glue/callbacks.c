/* The callbacks of attributes: the program's, which the library calls through a proxy, and the
 * predefined ones, which get their names in the generated aliases. */
#include "binding.h"

#define UNUSED __attribute__((unused))

/* An INTEGER of either size: the narrow one is the low half of the wide one. */
typedef union {
    MPI_Aint wide;
    int narrow;
} Word;

typedef void CopyCallback(int *owner, int *keyval, Word *extra_state, Word *original, Word *copy,
                          int *flag, int *ierror);
typedef void DeleteCallback(int *owner, int *keyval, Word *value, Word *extra_state, int *ierror);

static int copy_addresses(CopyCallback *callback, int owner, int keyval, MPI_Aint extra_state,
                          Convention set_with UNUSED, MPI_Aint value, MPI_Aint *copied, int *flag) {
    int code = MPI_SUCCESS;
    Word copy = {0};
    callback(&owner, &keyval, &(Word){extra_state}, &(Word){value}, &copy, flag, &code);
    *copied = copy.wide;
    return code;
}

static int copy_integers(CopyCallback *callback, int owner, int keyval, MPI_Aint extra_state,
                         Convention set_with, MPI_Aint value, MPI_Aint *copied, int *flag) {
    int code = copy_addresses(callback, owner, keyval, extra_state, set_with, value, copied, flag);
    *copied = (Word){*copied}.narrow;
    return code;
}

static int delete_value(DeleteCallback *callback, int owner, int keyval, Convention set_with UNUSED,
                        MPI_Aint value, MPI_Aint extra_state) {
    int code = MPI_SUCCESS;
    callback(&owner, &keyval, &(Word){value}, &(Word){extra_state}, &code);
    return code;
}

void adopt_key(int keyval, Convention convention) {
    Subroutine *copy = (Subroutine *)(convention == AS_ADDRESS ? copy_addresses : copy_integers);
    MPII_Keyval_set_proxy(keyval, copy, (Subroutine *)delete_value);
}

void runnel_duplicate(int *owner UNUSED, int *keyval UNUSED, void *extra_state UNUSED,
                      MPI_Aint *original, MPI_Aint *copy, int *flag, int *ierror) {
    *copy = *original;
    *flag = true;
    *ierror = MPI_SUCCESS;
}

void runnel_duplicate_integer(int *owner UNUSED, int *keyval UNUSED, void *extra_state UNUSED,
                              int *original, int *copy, int *flag, int *ierror) {
    *copy = *original;
    *flag = true;
    *ierror = MPI_SUCCESS;
}

void runnel_copy_nothing(int *owner UNUSED, int *keyval UNUSED, void *extra_state UNUSED,
                         void *original UNUSED, void *copy UNUSED, int *flag, int *ierror) {
    *flag = false;
    *ierror = MPI_SUCCESS;
}

void runnel_delete_nothing(int *owner UNUSED, int *keyval UNUSED, void *value UNUSED,
                           void *extra_state UNUSED, int *ierror) {
    *ierror = MPI_SUCCESS;
}

/* Only its address matters. */
void runnel_convert_nothing(void) {}
