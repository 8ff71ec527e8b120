/* The callbacks of data representations. C's take values and return their codes, so the library is
 * given these, and a closure as their state. */
#include "binding.h"

typedef struct {
    MPI_Aint extra_state;
    Subroutine *read, *write, *extent;
} Closure;

typedef void Conversion(void *userbuf, int *datatype, void *count, void *filebuf,
                        MPI_Offset *position, MPI_Aint *extra_state, int *ierror);
typedef void Extent(int *datatype, MPI_Aint *extent, MPI_Aint *extra_state, int *ierror);

void *closure(Call *call, MPI_Aint extra_state, Subroutine *read, Subroutine *write,
              Subroutine *extent) {
    Closure *made = allocate(call, sizeof *made);
    if (made) *made = (Closure){extra_state, read, write, extent};
    return made;
}

/* An executable that is not position-independent has an address of its own for each name. */
extern Subroutine mpi_conversion_fn_null_, mpi_conversion_fn_null_c_;
extern Subroutine __mpi_f08_callbacks_MOD_mpi_conversion_fn_null;
extern Subroutine __mpi_f08_callbacks_MOD_mpi_conversion_fn_null_c;

bool converts(Subroutine *conversion) {
    return conversion != mpi_conversion_fn_null_ && conversion != mpi_conversion_fn_null_c_ &&
           conversion != __mpi_f08_callbacks_MOD_mpi_conversion_fn_null &&
           conversion != __mpi_f08_callbacks_MOD_mpi_conversion_fn_null_c;
}

#define CONVERSION(name, Count, which)                                                             \
    int name(void *userbuf, MPI_Datatype datatype, Count count, void *filebuf,                     \
             MPI_Offset position, void *state) {                                                   \
        Closure *closure = state;                                                                  \
        int code = MPI_SUCCESS;                                                                    \
        ((Conversion *)closure->which)(userbuf, &datatype, &count, filebuf, &position,             \
                                       &closure->extra_state, &code);                              \
        return code;                                                                               \
    }

CONVERSION(call_read_conversion_fn, int, read)
CONVERSION(call_read_conversion_fn_c, MPI_Count, read)
CONVERSION(call_write_conversion_fn, int, write)
CONVERSION(call_write_conversion_fn_c, MPI_Count, write)

int call_dtype_file_extent_fn(MPI_Datatype datatype, MPI_Aint *extent, void *state) {
    Closure *closure = state;
    int code = MPI_SUCCESS;
    ((Extent *)closure->extent)(&datatype, extent, &closure->extra_state, &code);
    return code;
}
