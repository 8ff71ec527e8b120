/* Requests whose operations work on copies of sections. The calls that start a request fill its
 * copies, and those that find it complete store them. */
#include "section.h"

#include <pthread.h>
#include <search.h>
#include <stdio.h>

typedef struct Pending {
    MPI_Request request;
    bool is_persistent, is_active;
    Copy *copies;
    /* While a call has it, and it is out of the tree. */
    struct Pending *next;
    const MPI_Request *variable;
    Purpose purpose;
} Pending;

atomic_int pending_count;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

static int by_request(const void *left, const void *right) {
    MPI_Request one = ((const Pending *)left)->request, other = ((const Pending *)right)->request;
    return (one > other) - (one < other);
}

/* The operation has started, so it is too late for an error code. */
static void *or_abort(void *memory) {
    if (!memory) {
        fputs("runnel: no memory is left to keep track of an array section\n", stderr);
        PMPI_Abort(MPI_COMM_WORLD, MPI_ERR_NO_MEM);
    }
    return memory;
}

static void put(Pending *pending) {
    pthread_mutex_lock(&lock);
    *(Pending **)or_abort(tsearch(pending, &tree, by_request)) = pending;
    pthread_mutex_unlock(&lock);
}

static Pending *take(MPI_Request request) {
    Pending key = {.request = request};
    pthread_mutex_lock(&lock);
    Pending **node = tfind(&key, &tree, by_request), *found = node ? *node : NULL;
    if (found) tdelete(&key, &tree, by_request);
    pthread_mutex_unlock(&lock);
    return found;
}

void keep_copies(Call *call, MPI_Request request) {
    bool is_persistent = call->term == UNTIL_FREED;
    /* Sends that are complete at once all have one handle. */
    if (!is_persistent && PMPIX_Request_is_complete(request)) return;
    Pending *pending = or_abort(malloc(sizeof *pending));
    *pending = (Pending){.request = request,
                         .is_persistent = is_persistent,
                         .is_active = !is_persistent,
                         .copies = call->copies};
    call->copies = NULL;
    atomic_fetch_add_explicit(&pending_count, 1, memory_order_relaxed);
    put(pending);
}

void watch_each(Call *call, int count, const MPI_Request *requests, Purpose purpose) {
    for (const MPI_Request *variable = requests; variable - requests < count; variable++) {
        Pending *pending = take(*variable);
        if (!pending) continue;
        pending->next = call->watched;
        pending->variable = variable;
        pending->purpose = purpose;
        call->watched = pending;
        if (purpose == TO_START && !pending->is_active) fill_copies(pending->copies);
        if (purpose == TO_FREE && pending->is_active && !PMPIX_Request_is_complete(*variable))
            object(call, MPI_ERR_REQUEST,
                   "the operation works on a copy of an array section, so it must be waited for");
    }
}

void review_watched(Call *call, int code) {
    for (Pending *pending = call->watched, *next; pending; pending = next) {
        next = pending->next;
        bool is_gone = *pending->variable != pending->request;
        if (pending->purpose == TO_START) {
            pending->is_active |= code == MPI_SUCCESS;
        } else if (pending->is_active && (is_gone || PMPIX_Request_is_complete(pending->request))) {
            store_copies(pending->copies);
            pending->is_active = false;
        }
        if (pending->is_active || (pending->is_persistent && !is_gone)) {
            put(pending);
        } else {
            free_copies(pending->copies);
            free(pending);
            atomic_fetch_sub_explicit(&pending_count, 1, memory_order_relaxed);
        }
    }
}
