/* Buffers that come with a descriptor. One with gaps gets a datatype, or else a copy, or else is
 * refused. */
#include "section.h"

static bool is_enqueued(MPI_Comm comm) {
    int flag = 0;
    return comm != MPI_COMM_NULL && MPII_Comm_test_enqueue(comm, &flag) == MPI_SUCCESS && flag;
}

static void *lend_copy(Call *call, const Section *section, Access access) {
    if (call->term != UNTOLD && !is_enqueued(call->comm)) return add_copy(call, section, access);
    object(call, MPI_ERR_BUFFER,
           "the array section has gaps that no datatype can describe here, and the call cannot "
           "work on a copy; pass a contiguous array");
    return NULL;
}

Elements lend_elements(Call *call, const Descriptor *descriptor, Access access, MPI_Count count,
                       MPI_Datatype datatype) {
    Elements elements = {c_address(descriptor->base), count, datatype};
    Section section;
    if (!has_gaps(descriptor, &section) || count <= 0 || datatype == MPI_DATATYPE_NULL)
        return elements;

    MPI_Count lower, extent, start, length, last;
    call->refusal = call->refusal ?: PMPI_Type_get_extent_c(datatype, &lower, &extent);
    call->refusal = call->refusal ?: PMPI_Type_get_true_extent_c(datatype, &start, &length);
    if (call->refusal || length == 0) return elements;

    MPI_Count size = section.size;
    if (__builtin_mul_overflow(count - 1, extent, &last) || start < 0 || last < -start ||
        length > size - start || last > size - start - length) {
        object(call, MPI_ERR_COUNT, "the count and the datatype reach outside the array section");
    } else if (start + length <= extent && section.run % extent == 0) {
        elements.datatype = section_type(&section, count, datatype, extent);
        elements.count = 1;
        free_at_conclusion(call, elements.datatype);
    } else {
        elements.base = lend_copy(call, &section, access);
    }
    return elements;
}

void *lend_bytes(Call *call, const Descriptor *descriptor, Access access) {
    Section section;
    if (has_gaps(descriptor, &section)) return lend_copy(call, &section, access);
    return c_address(descriptor->base);
}

void *lend_memory(Call *call, const Descriptor *descriptor) {
    Section section;
    if (has_gaps(descriptor, &section))
        object(call, MPI_ERR_BUFFER, "the array section has gaps, but must be contiguous");
    return c_address(descriptor->base);
}
