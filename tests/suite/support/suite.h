/* What a test of the suite is written with. docs/testing.md shows how to add one. */
#pragma once

#include <mpi.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>

#define LENGTH(array) ((int)(sizeof(array) / sizeof *(array)))

enum { KIB = 1 << 10, MIB = 1 << 20 };

/* ---- Declaring tests (driver.c) ----
 *
 * tests/build.rs turns each declaration into a Rust test, which runs it as several jobs:
 *   ranks  RANKS(2, 3, 5): the job sizes
 *   level  PLAIN_INIT, SINGLE, FUNNELED, SERIALIZED or MULTIPLE: how the library is started;
 *          ANY_LEVEL: both PLAIN_INIT and MULTIPLE */

/* Runs four times in each job, with `comm` a communicator of each kind in turn. */
#define COMMUNICATION_TEST(name, ranks, level) DECLARE(name, .with_communicator, MPI_Comm comm)
/* Runs once in each job, and makes any communicator that it needs. */
#define TEST(name, ranks, level) DECLARE(name, .alone, void)
/* Must end its job, with each of the given strings on standard error. */
#define FATAL_TEST(name, ranks, level, ...) DECLARE(name, .alone, void)
/* Runs in each job of the test of that name, before the library is started. */
#define BEFORE_INIT(name) DECLARE(before_##name, .alone, void)

typedef struct Test {
    const char *name;
    void (*with_communicator)(MPI_Comm);
    void (*alone)(void);
    struct Test *next;
} Test;

void register_test(Test *test);

/* The body has external linkage, so that two tests of one name do not link. */
#define DECLARE(test_name, field, parameter)                                                       \
    void test_##test_name(parameter);                                                              \
    __attribute__((constructor)) static void register_##test_name(void) {                          \
        static Test test = {.name = #test_name, field = test_##test_name};                         \
        register_test(&test);                                                                      \
    }                                                                                              \
    void test_##test_name(parameter)

/* Marks a static variable that each rank changes. A second build runs the COMMUNICATION_TESTs of
 * the files that tests/src/thread_ranks.rs names with threads as ranks. */
#ifdef THREADS_AS_RANKS
#define PER_RANK _Thread_local
#else
#define PER_RANK
#endif

/* This rank, the job's size, and the neighbours on a ring of all ranks. */
extern PER_RANK int rank, ranks, next, previous;

/* MPI_COMM_WORLD, unless a COMMUNICATION_TEST runs on two jobs, merged. */
extern MPI_Comm all_ranks;

/* For tests/src/two_jobs.rs, which starts the two jobs. The server is the first. */
bool is_server(void);
/* What the server has announced. */
const char *announcement(void);
void announce_to_clients(const char *text);
/* The inter-communicator between the jobs, whose last ranks are the roots. */
MPI_Comm meet_other_job(void);

void take_rank_in(MPI_Comm comm);
/* Runs a COMMUNICATION_TEST, and checks that it leaves no message behind. */
void run_test_on(MPI_Comm comm, const Test *test);

/* ---- Threads as ranks (thread_ranks.c) ---- */

/* `layout` has each process's number of threads. */
void run_on_threads(const Test *test, const char *layout);
/* Every rank calls this, and one in each process runs `body` while the others there wait. */
void once_in_process(void (*body)(void *), void *argument);

/* ---- Checks (checks.c): a failure says where and what, and ends the rank ---- */

#define FAIL(...) fail(__FILE__, __LINE__, __VA_ARGS__)
#define CHECK(condition) ((condition) ? (void)0 : FAIL("%s is false", #condition))
/* The casts are for handles, which are pointers in the standard ABI. */
#define CHECK_EQUAL(actual, expected)                                                              \
    check_equal(__FILE__, __LINE__, #actual, (long)(actual), (long)(expected))
#define CHECK_BELOW(actual, limit) check_below(__FILE__, __LINE__, #actual, actual, limit)
/* `code` is of the given class, and its message has each of the strings that follow. */
#define CHECK_ERROR(code, ...) check_error(__FILE__, __LINE__, code, __VA_ARGS__, NULL)
/* The same, where the contract promises an error but not its class. */
#define CHECK_REFUSED(code, ...) CHECK_ERROR(code, ANY_FAILURE, __VA_ARGS__)
enum { ANY_FAILURE = -1 };

_Noreturn void fail(const char *file, int line, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void check_equal(const char *file, int line, const char *text, long actual, long expected);
void check_below(const char *file, int line, const char *text, long actual, long limit);
void check_error(const char *file, int line, int code, int expected_class, ...);

/* Says what this thread is trying, for the report of any later failure. */
void describe(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Makes errors on `comm` return, and also those that belong to no communicator. */
void return_errors(MPI_Comm comm);

/* ---- Communicators (communicators.c) ---- */

typedef enum { PLAIN, STREAM, STREAM_ON_SOME_RANKS, MULTIPLEX, KINDS } Kind;

extern const char *const KIND_NAMES[KINDS];
/* The kind of a running COMMUNICATION_TEST's communicator. */
extern Kind current_kind;

MPIX_Stream new_stream(void);
MPIX_Stream stream_of(MPI_Comm comm, int index);
/* These span all ranks and have streams of their own, which free_communicator frees too. */
MPI_Comm new_communicator(Kind kind);
MPI_Comm new_multiplex(int streams);
void free_communicator(MPI_Comm comm);
/* How many indices a rank has in a communicator of the MULTIPLEX kind. */
int multiplex_streams_of(int other_rank);

/* MPI_Comm_dup, MPI_Comm_dup_with_info, and the nonblocking form of each. */
enum { DUPLICATION_WAYS = 4 };
MPI_Comm duplicate(MPI_Comm comm, int way);

/* ---- Messages (messages.c) ----
 *
 * A message's bytes follow from its source, tag and size, so any rank can check all of them. */

enum { SMALL = 8, LARGE = MIB + 1, UNTOUCHED = 0xa5 };

/* One size for each way that a message may travel, from 0 to LARGE. */
#define FOR_EACH_SIZE(size) for (int size = 0; size >= 0; size = size_after(size))
int size_after(int size);

/* Memory between two guards, and the request of the operation that uses it. */
typedef struct {
    unsigned char *bytes;
    int size;
    MPI_Request request;
} Buffer;

void *allocate(size_t bytes);
/* Equal arguments give equal results, on every rank. */
uint64_t scramble(uint64_t value);

void write_message(unsigned char *bytes, int source, int tag, int size);
void check_message(const unsigned char *bytes, int source, int tag, int size);
void check_untouched(const unsigned char *bytes, int size);
void check_status(const MPI_Status *status, int source, int tag, int size);
void check_empty_status(const MPI_Status *status);
void check_no_message(MPI_Comm comm);

/* A message from this rank, and UNTOUCHED room for one. */
Buffer outgoing(int tag, int size);
Buffer incoming(int size);
/* Checks the guards and overwrites the bytes, so that a late use by the library shows. */
void release(Buffer buffer);
/* Checks the status, the message and the room that is left, then releases the buffer. */
void check_received(Buffer buffer, const MPI_Status *status, int source, int tag, int size);

Buffer start_send(int destination, int tag, int size, MPI_Comm comm);
Buffer start_synchronous_send(int destination, int tag, int size, MPI_Comm comm);
Buffer start_receive(int source, int tag, int size, MPI_Comm comm);
void finish_send(Buffer buffer);
void finish_receive(Buffer buffer, int source, int tag, int size);
/* Cancels a receive that no message has matched. */
void cancel_receive(Buffer buffer);
void send_message(int destination, int tag, int size, MPI_Comm comm);
void receive_message(int source, int tag, int size, MPI_Comm comm);
/* Every rank sends to the next and receives from the previous. */
void pass_around(int tag, int size, MPI_Comm comm);

/* The stream indices of a message's sender and of its receiver. */
typedef struct {
    int from, to;
} Route;

Buffer start_indexed_send(int destination, int tag, int size, Route route, MPI_Comm comm);
Buffer start_indexed_receive(int source, int tag, int size, Route route, MPI_Comm comm);

/* Attaches exactly what the standard says is enough for these buffered messages. */
Buffer attach_room(int messages, int size);
void detach_room(Buffer room);

/* The entry points that most operations have, and a call of the chosen one. A blocking form sets
 * the request to null, so that any form may be followed by a wait. */
typedef enum { BLOCKING, BLOCKING_C, NONBLOCKING, NONBLOCKING_C, FORMS } Form;
#define CALL_IN_FORM(form, Blocking, Nonblocking, request, ...)                                    \
    (*(request) = MPI_REQUEST_NULL, (form) == BLOCKING     ? MPI_##Blocking(__VA_ARGS__)           \
                                    : (form) == BLOCKING_C ? MPI_##Blocking##_c(__VA_ARGS__)       \
                                    : (form) == NONBLOCKING                                        \
                                        ? MPI_##Nonblocking(__VA_ARGS__, request)                  \
                                        : MPI_##Nonblocking##_c(__VA_ARGS__, request))
/* The same for an operation with a status, taken to completion. */
#define COMPLETE_IN_FORM(form, Blocking, Nonblocking, status, ...)                                 \
    do {                                                                                           \
        MPI_Request request;                                                                       \
        if ((form) == BLOCKING) MPI_##Blocking(__VA_ARGS__, status);                               \
        if ((form) == BLOCKING_C) MPI_##Blocking##_c(__VA_ARGS__, status);                         \
        if ((form) == NONBLOCKING) MPI_##Nonblocking(__VA_ARGS__, &request);                       \
        if ((form) == NONBLOCKING_C) MPI_##Nonblocking##_c(__VA_ARGS__, &request);                 \
        if ((form) >= NONBLOCKING) MPI_Wait(&request, status);                                     \
    } while (0)

/* Calls nothing but MPIX_Stream_progress and MPIX_Request_is_complete. */
void progress_until_complete(MPIX_Stream stream, MPI_Request request);
/* One MPI_Test. */
bool completes(MPI_Request *request);
bool was_cancelled(const MPI_Status *status);

/* ---- Processes and threads (system.c): these order events with no help from MPI ---- */

void connect_ranks(void);
/* Makes the calling thread what `process_of` gives for its rank. */
void introduce_thread(void);
/* A barrier, during which the library gets no chance to make progress. */
void meet_outside_mpi(void);
/* One counter for the whole job, at first 0. */
atomic_int *job_counter(void);
pid_t process_of(int other_rank);
bool kernel_allows_single_copy(int other_rank);
/* With the next rank, by the kernel and by the setting. */
bool single_copy_is_possible(void);
/* Returns once the kernel has the given thread, or the given process's main thread, asleep. */
void wait_until_asleep(pid_t thread);

/* Runs `body(index, argument)` for each index below `count`, each in a thread, until all end. */
void in_threads(int count, void (*body)(int index, void *argument), void *argument);
/* Starts `body(argument)` in a thread. */
pthread_t start_thread(void *(*body)(void *), void *argument);
void join_thread(pthread_t thread);

long peak_memory_mib(void);
/* What the job's memfds hold, whether or not anyone has touched it. */
long shared_memory_mib(void);
