/* What the generated entries use to turn Fortran's arguments into C's.
 *
 * A handle is the same int in both languages, except for a file. A status has the same layout, and
 * gfortran's truth values are C's. */
#pragma once

#include <limits.h>
#include <mpi.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

/* A file's error handler is given the address of an MPI_File, and reads an INTEGER there. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the low half of a handle comes first");

/* What the library exports for its bindings, and mpi.h does not declare. */
typedef enum { AS_ADDRESS = 1, AS_INTEGER = 3 } Convention;
typedef void Subroutine(void);
int MPII_Comm_get_attr(MPI_Comm, int, void *, int *, Convention);
int MPII_Type_get_attr(MPI_Datatype, int, void *, int *, Convention);
int MPII_Win_get_attr(MPI_Win, int, void *, int *, Convention);
int MPII_Comm_set_attr(MPI_Comm, int, void *, Convention);
int MPII_Type_set_attr(MPI_Datatype, int, void *, Convention);
int MPII_Win_set_attr(MPI_Win, int, void *, Convention);
int MPII_Keyval_set_proxy(int, Subroutine *, Subroutine *);
int MPII_Grequest_set_lang_f77(MPI_Request);
int MPII_Comm_test_enqueue(MPI_Comm, int *);
int MPIR_Err_create_code(int, int, const char *, int, int, const char *, const char *, ...);
int MPIR_Err_return_comm(void *, const char *, int);

#pragma GCC visibility push(hidden)

/* call.c: one call, and what its arguments need until it returns. */

/* For how long a call needs its buffers. */
typedef enum { UNTIL_RETURN, UNTIL_COMPLETION, UNTIL_FREED, UNTOLD } Term;

typedef struct {
    const char *name;
    Term term;
    MPI_Comm comm;
    /* The error code of an argument that cannot be passed. The call is then not made. */
    int refusal;
    struct Scratch *scratch;
    struct Copy *copies;
    struct Pending *watched;
} Call;

void object(Call *call, int error_class, const char *cause);
int refuse(Call *call);
int refuse_on_comm(Call *call, int comm);
int refuse_on_file(Call *call, int file);
int refuse_on_win(Call *call, int win);

/* Both give NULL after an objection. Scratch memory lasts until the call concludes. */
void *allocate(Call *call, size_t size);
void *scratch(Call *call, size_t size);
void free_at_conclusion(Call *call, MPI_Datatype datatype);
MPI_Aint *widened(Call *call, const int *numbers, int count);
void count_from_one(int code, const int *count, int *indices);
void release(Call *call, int code, const MPI_Request *started);

static inline void conclude(Call *call, int code, const MPI_Request *started) {
    if (call->scratch || call->copies || call->watched) release(call, code, started);
}

static inline int from_one(int index) { return index == MPI_UNDEFINED ? index : index + 1; }

/* sentinels.c: the constants that Fortran passes as variables. */

void *c_address(void *buffer);
void *fortran_address(void *buffer);
MPI_Status *c_status(int *status);
int *c_weights(int *weights);
int *c_error_codes(int *codes);
bool is_no_arguments(const char *words);

/* buffers.c: buffers that come with a descriptor, which may be of an array section. */

/* gfortran's own, since version 8. */
typedef struct {
    void *base;
    size_t offset;
    size_t element_size;
    int version;
    signed char rank, type;
    short attribute;
    /* The unit of the strides, in bytes. */
    ptrdiff_t span;
    struct {
        ptrdiff_t stride, lower, upper;
    } dimensions[];
} Descriptor;

typedef enum { READ, WRITTEN } Access;

typedef struct {
    void *base;
    MPI_Count count;
    MPI_Datatype datatype;
} Elements;

Elements lend_elements(Call *, const Descriptor *, Access, MPI_Count count, MPI_Datatype);
void *lend_bytes(Call *, const Descriptor *, Access);
void *lend_memory(Call *, const Descriptor *);

/* requests.c: copies of sections that outlive their calls. */

typedef enum { TO_START, TO_COMPLETE, TO_FREE } Purpose;
extern atomic_int pending_count;
void watch_each(Call *call, int count, const MPI_Request *requests, Purpose purpose);

static inline void watch(Call *call, int count, const MPI_Request *requests, Purpose purpose) {
    /* Relaxed: the program itself orders a request's creation before its use. */
    if (atomic_load_explicit(&pending_count, memory_order_relaxed))
        watch_each(call, count, requests, purpose);
}

/* text.c: strings, which Fortran pads with blanks. */

typedef struct {
    char bytes[MPI_MAX_LIBRARY_VERSION_STRING + 1];
} TextRoom;

char *trimmed(Call *call, const char *text, size_t length);
char *stripped(Call *call, const char *text, size_t length);
char *unwritten(TextRoom *room);
void pad(const TextRoom *room, char *text, size_t length);
bool is_root(int root, MPI_Comm comm);
char **commands(Call *call, const char *words, size_t length, int count);
char **arguments(Call *call, const char *words, size_t length);
char ***argument_lists(Call *call, const char *words, size_t length, int count);

static inline int with_null(int length) { return length + (length > 0 && length < INT_MAX); }
static inline int without_null(int length) { return length - (length > 0); }

/* callbacks.c: the callbacks of attributes. */

void adopt_key(int keyval, Convention convention);

/* representations.c: the callbacks of data representations. */

void *closure(Call *call, MPI_Aint extra_state, Subroutine *, Subroutine *, Subroutine *);
bool converts(Subroutine *conversion);
MPI_Datarep_conversion_function call_read_conversion_fn, call_write_conversion_fn;
MPI_Datarep_conversion_function_c call_read_conversion_fn_c, call_write_conversion_fn_c;
MPI_Datarep_extent_function call_dtype_file_extent_fn;

#pragma GCC visibility pop
