/* The procedures that C has no need of. */
#include "binding.h"

/* The compiler cannot know that this leaves its argument alone. */
void runnel_synchronize_register(void) {}

static void give_size(size_t bytes, int *size, int *ierror) {
    *size = bytes;
    if (ierror) *ierror = MPI_SUCCESS;
}

void mpi_sizeof_(const Descriptor *x, int *size, int *ierror) {
    give_size(x->element_size, size, ierror);
}

/* MPICH's `use mpi` has a procedure for each kind instead. */
#define SIZE(bytes)                                                                                \
    void runnel_size_##bytes(void *x __attribute__((unused)), int *size, int *ierror) {            \
        give_size(bytes, size, ierror);                                                            \
    }

SIZE(1)
SIZE(2)
SIZE(4)
SIZE(8)
SIZE(16)
