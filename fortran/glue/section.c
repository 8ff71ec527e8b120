/* The shape of an array section, and a datatype of that shape. */
#include "section.h"

/* Two of gfortran's codes for the type of an element. */
enum { DERIVED = 5, UNLIMITED = 10 };

bool has_gaps(const Descriptor *descriptor, Section *section) {
    /* Programs pass an unallocated array where a rank's argument is ignored. */
    if (descriptor->rank == 0 || !descriptor->base) return false;
    section->base = descriptor->base;
    section->rank = 0;
    size_t unit = descriptor->span ? (size_t)descriptor->span : descriptor->element_size;
    /* Of a polymorphic array, only the span has the size of the dynamic type. */
    bool may_be_polymorphic = descriptor->type == DERIVED || descriptor->type == UNLIMITED;
    section->run = section->size = may_be_polymorphic ? unit : descriptor->element_size;
    for (int d = 0; d < descriptor->rank; d++) {
        ptrdiff_t extent = descriptor->dimensions[d].upper - descriptor->dimensions[d].lower + 1;
        ptrdiff_t stride = descriptor->dimensions[d].stride * (ptrdiff_t)unit;
        /* It is empty, or of assumed size. */
        if (extent <= 0) return false;
        section->size *= extent;
        if (section->rank == 0 && stride == (ptrdiff_t)section->run) {
            section->run *= extent;
        } else if (extent > 1) {
            section->dimensions[section->rank].extent = extent;
            section->dimensions[section->rank++].stride = stride;
        }
    }
    return section->rank > 0 && section->size > 0;
}

/* A prefix of a grid is some whole planes, then some whole rows, and so on down to part of a run.
 * Level 0 is an item, level 1 a run, and each further level adds a dimension. */
MPI_Datatype section_type(const Section *section, MPI_Count count, MPI_Datatype item,
                          MPI_Count extent) {
    enum { MOST = MOST_DIMENSIONS + 1 };
    int levels = section->rank + 1;
    MPI_Datatype whole[MOST] = {item}, parts[MOST] = {0}, prefix;
    MPI_Count items[MOST] = {1}, strides[MOST] = {extent}, offsets[MOST] = {0}, ones[MOST] = {0};
    for (int level = 1; level < levels; level++) {
        MPI_Count repeats =
            level == 1 ? (MPI_Count)section->run / extent : section->dimensions[level - 2].extent;
        PMPI_Type_create_hvector_c(repeats, 1, strides[level - 1], whole[level - 1], &whole[level]);
        items[level] = items[level - 1] * repeats;
        strides[level] = section->dimensions[level - 1].stride;
    }

    int used = 0;
    MPI_Count offset = 0;
    for (int level = levels - 1; level >= 0; level--) {
        MPI_Count taken = count / items[level];
        if (taken > 0) {
            PMPI_Type_create_hvector_c(taken, 1, strides[level], whole[level], &parts[used]);
            ones[used] = 1;
            offsets[used++] = offset;
        }
        offset += taken * strides[level];
        count %= items[level];
    }
    PMPI_Type_create_struct_c(used, ones, offsets, parts, &prefix);
    PMPI_Type_commit(&prefix);
    for (int level = 1; level < levels; level++) PMPI_Type_free(&whole[level]);
    for (int part = 0; part < used; part++) PMPI_Type_free(&parts[part]);
    return prefix;
}
