/* One call: its refusal, and what its arguments need until it returns. */
#include "section.h"

typedef struct Scratch {
    struct Scratch *next;
    MPI_Datatype datatype;
    max_align_t room[];
} Scratch;

void object(Call *call, int error_class, const char *cause) {
    if (call->refusal) return;
    call->refusal = MPIR_Err_create_code(MPI_SUCCESS, 0, call->name, 0, error_class, cause, NULL);
}

int refuse(Call *call) {
    MPIR_Err_return_comm(NULL, call->name, call->refusal);
    return call->refusal;
}

int refuse_on_comm(Call *call, int comm) {
    PMPI_Comm_call_errhandler(comm, call->refusal);
    return call->refusal;
}

int refuse_on_file(Call *call, int file) {
    PMPI_File_call_errhandler(PMPI_File_f2c(file), call->refusal);
    return call->refusal;
}

int refuse_on_win(Call *call, int win) {
    PMPI_Win_call_errhandler(win, call->refusal);
    return call->refusal;
}

void *allocate(Call *call, size_t size) {
    void *memory = malloc(size);
    if (!memory) object(call, MPI_ERR_NO_MEM, "no memory is left for a copy of an argument");
    return memory;
}

void *scratch(Call *call, size_t size) {
    Scratch *added = allocate(call, sizeof(Scratch) + size);
    if (!added) return NULL;
    added->next = call->scratch;
    added->datatype = MPI_DATATYPE_NULL;
    call->scratch = added;
    return added->room;
}

void free_at_conclusion(Call *call, MPI_Datatype datatype) {
    if (scratch(call, 0)) call->scratch->datatype = datatype;
    else PMPI_Type_free(&datatype);
}

MPI_Aint *widened(Call *call, const int *numbers, int count) {
    MPI_Aint *wide = count < 0 ? NULL : scratch(call, (size_t)count * sizeof *wide);
    for (int i = 0; wide && i < count; i++) wide[i] = numbers[i];
    return wide;
}

void count_from_one(int code, const int *count, int *indices) {
    if (code != MPI_SUCCESS) PMPI_Error_class(code, &code);
    if (code != MPI_SUCCESS && code != MPI_ERR_IN_STATUS) return;
    for (int i = 0; i < *count; i++) indices[i]++;
}

void release(Call *call, int code, const MPI_Request *started) {
    review_watched(call, code);
    if (call->copies && started && code == MPI_SUCCESS) keep_copies(call, *started);
    store_copies(call->copies);
    free_copies(call->copies);
    for (Scratch *each = call->scratch, *next; each; each = next) {
        next = each->next;
        if (each->datatype != MPI_DATATYPE_NULL) PMPI_Type_free(&each->datatype);
        free(each);
    }
}
