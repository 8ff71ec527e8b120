/* What the kernel can tell or do without MPI: meetings, sleep, threads and memory use. */
#include "suite.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

/* Mapped by every rank. */
static struct {
    pthread_barrier_t meeting;
    atomic_int counter;
    pid_t processes[];
} *board;

static void initialize_meeting(void) {
    pthread_barrierattr_t attributes;
    pthread_barrierattr_init(&attributes);
    pthread_barrierattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    CHECK_EQUAL(pthread_barrier_init(&board->meeting, &attributes, ranks), 0);
}

void connect_ranks(void) {
    size_t size = sizeof *board + ranks * sizeof *board->processes;
    char path[64] = "";
    int file = -1;
    if (rank == 0) {
        file = memfd_create("board", 0);
        CHECK_EQUAL(ftruncate(file, size), 0);
        snprintf(path, sizeof path, "/proc/%d/fd/%d", getpid(), file);
    }
    MPI_Bcast(path, sizeof path, MPI_CHAR, 0, all_ranks);
    if (rank != 0) file = open(path, O_RDWR);
    board = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    CHECK(board != MAP_FAILED);
    if (rank == 0) initialize_meeting();
    board->processes[rank] = getpid();
    MPI_Barrier(all_ranks);
    close(file);
}

void introduce_thread(void) {
    board->processes[rank] = gettid();
    meet_outside_mpi();
}

void meet_outside_mpi(void) { pthread_barrier_wait(&board->meeting); }

atomic_int *job_counter(void) { return &board->counter; }

pid_t process_of(int other_rank) { return board->processes[other_rank]; }

bool kernel_allows_single_copy(int other_rank) {
    /* Where the kernel permits the call, it gets as far as the bad address. */
    struct iovec here = {&(char){0}, 1}, there = {NULL, 1};
    CHECK_EQUAL(process_vm_readv(process_of(other_rank), &here, 1, &there, 1, 0), -1);
    CHECK(errno == EFAULT || errno == EPERM || errno == ENOSYS);
    return errno == EFAULT;
}

static bool is_asleep(pid_t thread) {
    char path[64], state;
    snprintf(path, sizeof path, "/proc/%d/task/%d/stat", thread, thread);
    FILE *file = fopen(path, "r");
    CHECK(file);
    CHECK_EQUAL(fscanf(file, "%*d (%*[^)]) %c", &state), 1);
    fclose(file);
    return state == 'S';
}

bool single_copy_is_possible(void) {
    const char *setting = getenv("RUNNEL_SINGLE_COPY");
    if (setting && !strcmp(setting, "off")) return false;
    return kernel_allows_single_copy(next);
}

/* Asleep several times running, to be past any short nap on the way to the long one. */
void wait_until_asleep(pid_t thread) {
    for (int running = 0; running < 3; running = is_asleep(thread) ? running + 1 : 0) usleep(500);
}

pthread_t start_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    CHECK_EQUAL(pthread_create(&thread, NULL, body, argument), 0);
    return thread;
}

void join_thread(pthread_t thread) { CHECK_EQUAL(pthread_join(thread, NULL), 0); }

typedef struct {
    void (*body)(int, void *);
    int index;
    void *argument;
    pthread_t thread;
} Member;

static void *run_member(void *argument) {
    Member *member = argument;
    member->body(member->index, member->argument);
    return NULL;
}

void in_threads(int count, void (*body)(int, void *), void *argument) {
    Member members[count];
    for (int i = 0; i < count; i++) {
        members[i] = (Member){.body = body, .index = i, .argument = argument};
        members[i].thread = start_thread(run_member, &members[i]);
    }
    for (int i = 0; i < count; i++) join_thread(members[i].thread);
}

long peak_memory_mib(void) {
    /* Most of it would be valgrind's. Every other run of a test checks its bound. */
    if (getenv("SUITE_UNDER_VALGRIND")) return 0;
    struct rusage usage;
    CHECK_EQUAL(getrusage(RUSAGE_SELF, &usage), 0);
    return usage.ru_maxrss / KIB;
}

long shared_memory_mib(void) {
    long bytes = 0;
    DIR *descriptors = opendir("/proc/self/fd");
    CHECK(descriptors);
    for (struct dirent *entry; (entry = readdir(descriptors));) {
        char target[sizeof "/memfd:"] = "";
        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) < 0) continue;
        if (strcmp(target, "/memfd:")) continue;
        struct stat file;
        CHECK_EQUAL(fstatat(dirfd(descriptors), entry->d_name, &file, 0), 0);
        bytes += file.st_blocks * 512;
    }
    closedir(descriptors);
    return bytes / MIB;
}
