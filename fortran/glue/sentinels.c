/* The constants that Fortran passes as variables, and that are known here by their addresses. Each
 * exists twice: in a common block for mpif.h and `use mpi`, and in a module for mpi_f08. */
#include "binding.h"

/* A program's own copy of a block takes the place of this one, and the linker warns if that is the
 * more strictly aligned. */
#define COMMON_BLOCK __attribute__((aligned(64)))

struct {
    int bottom, in_place, status_ignore[MPI_F_STATUS_SIZE];
} mpipriv1_ COMMON_BLOCK;
struct {
    int statuses_ignore[MPI_F_STATUS_SIZE], errcodes_ignore;
} mpipriv2_ COMMON_BLOCK;
struct {
    char argvs_null, argv_null;
} mpiprivc_ COMMON_BLOCK;
int mpifcmb5_ COMMON_BLOCK; /* MPI_UNWEIGHTED */
int mpifcmb9_ COMMON_BLOCK; /* MPI_WEIGHTS_EMPTY */
int mpifcmba_ COMMON_BLOCK; /* MPI_BUFFER_AUTOMATIC */

#define IN_MODULE(name) name __asm__("__mpi_f08_link_constants_MOD_mpi_" #name)
extern int IN_MODULE(buffer_automatic), IN_MODULE(errcodes_ignore);
extern int IN_MODULE(unweighted), IN_MODULE(weights_empty);
extern char IN_MODULE(argv_null), IN_MODULE(argvs_null);
extern int MPIR_F08_MPI_BOTTOM, MPIR_F08_MPI_IN_PLACE;
extern MPI_F08_status MPIR_F08_MPI_STATUS_IGNORE_OBJ, MPIR_F08_MPI_STATUSES_IGNORE_OBJ;

/* So that a C function can recognize what Fortran passes it. */
__attribute__((constructor)) static void publish(void) {
    MPI_F_STATUS_IGNORE = mpipriv1_.status_ignore;
    MPI_F_STATUSES_IGNORE = mpipriv2_.statuses_ignore;
    MPI_F08_STATUS_IGNORE = &MPIR_F08_MPI_STATUS_IGNORE_OBJ;
    MPI_F08_STATUSES_IGNORE = &MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
}

static bool is_either(const void *given, const void *in_block, const void *in_module) {
    return given == in_block || given == in_module;
}

void *c_address(void *buffer) {
    if (is_either(buffer, &mpipriv1_.in_place, &MPIR_F08_MPI_IN_PLACE)) return MPI_IN_PLACE;
    if (is_either(buffer, &mpipriv1_.bottom, &MPIR_F08_MPI_BOTTOM)) return MPI_BOTTOM;
    if (is_either(buffer, &mpifcmba_, &buffer_automatic)) return MPI_BUFFER_AUTOMATIC;
    return buffer;
}

void *fortran_address(void *buffer) {
    return buffer == MPI_BUFFER_AUTOMATIC ? &buffer_automatic : buffer;
}

MPI_Status *c_status(int *status) {
    if (is_either(status, mpipriv1_.status_ignore, &MPIR_F08_MPI_STATUS_IGNORE_OBJ))
        return MPI_STATUS_IGNORE;
    if (is_either(status, mpipriv2_.statuses_ignore, &MPIR_F08_MPI_STATUSES_IGNORE_OBJ))
        return MPI_STATUSES_IGNORE;
    return (MPI_Status *)status;
}

int *c_weights(int *weights) {
    if (is_either(weights, &mpifcmb5_, &unweighted)) return MPI_UNWEIGHTED;
    return is_either(weights, &mpifcmb9_, &weights_empty) ? MPI_WEIGHTS_EMPTY : weights;
}

int *c_error_codes(int *codes) {
    bool is_ignored = is_either(codes, &mpipriv2_.errcodes_ignore, &errcodes_ignore);
    return is_ignored ? MPI_ERRCODES_IGNORE : codes;
}

bool is_no_arguments(const char *words) {
    return is_either(words, &mpiprivc_.argv_null, &argv_null) ||
           is_either(words, &mpiprivc_.argvs_null, &argvs_null);
}
