#include "windows.h"

bool is_one_host(void) {
    MPI_Comm host;
    int size;
    MPI_Comm_split_type(all_ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    MPI_Comm_size(host, &size);
    MPI_Comm_free(&host);
    return size == ranks;
}

static bool is_on_heap(Flavor flavor) { return flavor == CREATED_ON_HEAP && rank != 2; }

Window new_window(Flavor flavor, MPI_Aint size, int fill, MPI_Comm comm) {
    Window it = {.comm = comm, .flavor = flavor, .starts = allocate(ranks * sizeof(MPI_Aint))};
    MPI_Aint start = 0;
    describe("flavor %d", flavor);
    if (is_on_heap(flavor)) MPI_Alloc_mem(size, MPI_INFO_NULL, &it.base);
    else if (flavor != ALLOCATED && flavor != SHARED) it.base = allocate(size);
    if (flavor <= CREATED_ON_HEAP) MPI_Win_create(it.base, size, 1, MPI_INFO_NULL, comm, &it.win);
    if (flavor == ALLOCATED) MPI_Win_allocate(size, 1, MPI_INFO_NULL, comm, &it.base, &it.win);
    if (flavor == SHARED) MPI_Win_allocate_shared(size, 1, MPI_INFO_NULL, comm, &it.base, &it.win);
    if (flavor == DYNAMIC) {
        MPI_Win_create_dynamic(MPI_INFO_NULL, comm, &it.win);
        MPI_Win_attach(it.win, it.base, size);
        MPI_Get_address(it.base, &start);
    }
    memset(it.base, fill, size);
    MPI_Allgather(&start, 1, MPI_AINT, it.starts, 1, MPI_AINT, comm);
    return it;
}

void free_window(Window window) {
    MPI_Win_free(&window.win);
    CHECK(window.win == MPI_WIN_NULL);
    if (is_on_heap(window.flavor)) MPI_Free_mem(window.base);
    else if (window.flavor != ALLOCATED && window.flavor != SHARED) free(window.base);
    free(window.starts);
}

static void with_group_of(int member, int (*call)(MPI_Group, int, MPI_Win), MPI_Win win) {
    MPI_Group all, one;
    MPI_Win_get_group(win, &all);
    MPI_Group_incl(all, 1, &member, &one);
    call(one, 0, win);
    MPI_Group_free(&one);
    MPI_Group_free(&all);
}

void open_epoch(Epoch epoch, Window window) {
    if (epoch == FENCE) MPI_Win_fence(MPI_MODE_NOPRECEDE, window.win);
    if (epoch == POST_AND_START) {
        with_group_of(previous, MPI_Win_post, window.win);
        with_group_of(next, MPI_Win_start, window.win);
    }
    if (epoch >= LOCK) MPI_Barrier(window.comm);
    if (epoch == LOCK) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, next, 0, window.win);
    if (epoch == LOCK_ALL) MPI_Win_lock_all(0, window.win);
}

void close_epoch(Epoch epoch, Window window) {
    if (epoch == FENCE) MPI_Win_fence(MPI_MODE_NOSUCCEED, window.win);
    if (epoch == POST_AND_START) {
        MPI_Win_complete(window.win);
        if (rank % 2) MPI_Win_wait(window.win);
        for (int is_over = rank % 2; !is_over;) MPI_Win_test(window.win, &is_over);
    }
    if (epoch == LOCK) MPI_Win_unlock(next, window.win);
    if (epoch == LOCK_ALL) MPI_Win_unlock_all(window.win);
    if (epoch >= LOCK) MPI_Barrier(window.comm);
}
