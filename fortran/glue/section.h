/* Array sections with gaps. The standard has a call treat one as if its elements had been copied
 * side by side, so counts, displacements and datatypes describe that copy. */
#pragma once

#include "binding.h"

#pragma GCC visibility push(hidden)

enum { MOST_DIMENSIONS = 15 };

/* Runs of adjacent bytes, on a grid whose first dimension varies fastest. */
typedef struct {
    char *base;
    size_t run;
    /* Of all the runs together. */
    size_t size;
    int rank;
    struct {
        ptrdiff_t extent, stride;
    } dimensions[MOST_DIMENSIONS];
} Section;

/* section.c */

/* Returns false if there is no gap, and `section` is then of no use. */
bool has_gaps(const Descriptor *descriptor, Section *section);

/* A committed datatype for the first `count` items of the section, each an `item` of `extent`
 * bytes. A run must be whole items. */
MPI_Datatype section_type(const Section *, MPI_Count count, MPI_Datatype item, MPI_Count extent);

/* copies.c: a list of sections, each with its elements side by side. */

typedef struct Copy Copy;

/* Returns the filled copy, or NULL after an objection. */
void *add_copy(Call *call, const Section *section, Access access);
void fill_copies(Copy *copies);
void store_copies(const Copy *copies);
void free_copies(Copy *copies);

/* requests.c */

/* Takes the call's copies, unless its request is already done with them. */
void keep_copies(Call *call, MPI_Request request);
void review_watched(Call *call, int code);

#pragma GCC visibility pop
