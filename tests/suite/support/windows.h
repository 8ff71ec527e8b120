/* Windows of every flavor behind one interface, and epochs of every kind. */
#pragma once

#include "suite.h"

/* CREATED_ON_HEAP has memory from MPI_Alloc_mem, except on the third rank. */
typedef enum { CREATED, CREATED_ON_HEAP, ALLOCATED, DYNAMIC, SHARED, FLAVORS } Flavor;

typedef struct {
    MPI_Win win;
    MPI_Comm comm;
    Flavor flavor;
    void *base;
    /* The displacement of each rank's first byte. */
    MPI_Aint *starts;
} Window;

/* Leaves out the shared flavor if the ranks are on several hosts. */
#define FOR_EACH_FLAVOR(flavor)                                                                    \
    for (Flavor flavor = 0, end = is_one_host() ? FLAVORS : SHARED; flavor < end; flavor++)
bool is_one_host(void);

/* Each rank has `size` bytes of `fill`, and a displacement unit of 1. */
Window new_window(Flavor flavor, MPI_Aint size, int fill, MPI_Comm comm);
void free_window(Window window);

typedef enum { FENCE, POST_AND_START, LOCK, LOCK_ALL, EPOCHS } Epoch;

/* Between these, each rank may access the next one. Outside, it may load and store its own. */
void open_epoch(Epoch epoch, Window window);
void close_epoch(Epoch epoch, Window window);
