/* faults CASE [ARGUMENT...]: ranks that die, fork or run short, and jobs of many ranks.
 * tests/tests/faults.rs judges the outcomes. */
#include <dirent.h>
#include <fcntl.h>
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD
#define CHECK(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))

enum { KIB = 1 << 10, MIB = 1 << 20, LONGER_THAN_ANY_TEST = 120 };
static int rank, ranks;

static void fail(int line, const char *condition) {
    fprintf(stderr, "faults.c:%d: check failed on rank %d: %s\n", line, rank, condition);
    _exit(99);
}

static bool is(const char *word, const char *other) { return !strcmp(word, other); }

static void start(int level) {
    int provided;
    MPI_Init_thread(NULL, NULL, level, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &ranks);
}

static void set_limit(int resource, long value) {
    struct rlimit limit;
    CHECK(getrlimit(resource, &limit) == 0);
    limit.rlim_cur = value;
    CHECK(setrlimit(resource, &limit) == 0);
}

/* The number after `label` in a file of /proc. */
static long number_in(const char *path, const char *label) {
    char text[8 * KIB] = "";
    int file = open(path, O_RDONLY);
    CHECK(read(file, text, sizeof text - 1) > 0 && strstr(text, label));
    close(file);
    return atol(strstr(text, label) + strlen(label));
}

static long own_bytes(const char *label) { return number_in("/proc/self/status", label) * KIB; }

/* Every rank sends to the next, and checks what comes from the previous. */
static void pass_around(int size, int round) {
    static char sent[MIB], received[MIB];
    int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
    memset(sent, rank + round, size);
    MPI_Sendrecv(sent, size, MPI_BYTE, next, 0, received, size, MPI_BYTE, previous, 0, WORLD,
                 MPI_STATUS_IGNORE);
    CHECK(received[0] == (char)(previous + round) && !memcmp(received, received + 1, size - 1));
}

/* ---- Deaths ---- */

static void announce(void) { dprintf(STDOUT_FILENO, "process %d\n", getpid()); }

static void *read_for_ever(void *stream) { return fgetc(stream), NULL; }

/* Returns once a thread is inside a read, where it holds the stream's lock. */
static void start_reader(void) {
    int ends[2];
    pthread_t thread;
    CHECK(pipe(ends) == 0);
    FILE *stream = fdopen(ends[0], "r");
    CHECK(pthread_create(&thread, NULL, read_for_ever, stream) == 0);
    while (ftrylockfile(stream) == 0) funlockfile(stream), usleep(100);
}

/* The last rank takes the given steps, while the others wait for it. */
static void die(char **steps) {
    start(MPI_THREAD_SINGLE);
    announce();
    MPI_Barrier(WORLD);
    /* Unlike a limit, this also stops a core that would go to a program. */
    if (rank == ranks - 1) prctl(PR_SET_DUMPABLE, 0);
    for (; rank == ranks - 1 && *steps; steps++) {
        if (is(*steps, "print")) printf("last words\n");
        else if (is(*steps, "read")) start_reader();
        else if (is(*steps, "fork")) fork() ? (void)0 : (sleep(LONGER_THAN_ANY_TEST), _exit(0));
        else if (is(*steps, "fault")) *(volatile char *)mmap(0, 1, 0, MAP_SHARED | MAP_ANON, -1, 0);
        else if (is(*steps, "abort")) abort();
        else if (is(*steps, "MPI_Abort")) MPI_Abort(WORLD, 7);
        else if (is(*steps, "error")) MPI_Send(NULL, 0, MPI_INT, ranks, 0, WORLD);
        else if (is(*steps, "exit")) exit(3);
        else if (is(*steps, "_exit")) _exit(0);
        else if (is(*steps, "exec")) execlp("true", "true", NULL);
        else if (is(*steps, "overflow"))
            set_limit(RLIMIT_FSIZE, 0), pwrite(fileno(tmpfile()), "", 1, 0);
        else if (is(*steps, "ready")) dprintf(STDOUT_FILENO, "ready %s\n", getenv("SUPERVISOR"));
        else if (is(*steps, "sleep")) sleep(LONGER_THAN_ANY_TEST);
        else CHECK(!"a known step");
    }
    MPI_Barrier(WORLD);
}

/* ---- Children ---- */

static MPI_Session session;

static void clean_up(void) {
    int finalized;
    MPI_Finalized(&finalized);
    if (!finalized) MPI_Session_finalize(&session), MPI_Finalize();
}

static int status_of(pid_t child) {
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}

/* Children come and go while a large message is under way. */
static void have_children(int level) {
    static char sent[MIB], received[MIB], line[8];
    start(level);
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    atexit(clean_up);
    MPIX_Stream stream;
    MPI_Comm comm;
    MPIX_Stream_create(MPI_INFO_NULL, &stream);
    MPIX_Stream_comm_create(WORLD, stream, &comm);
    for (int round = 0; round < 20; round++) pass_around(8, round);

    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(received, MIB, MPI_BYTE, !rank, 1, WORLD, &requests[0]);
    MPI_Isend(memset(sent, 1 + rank, MIB), MIB, MPI_BYTE, !rank, 1, WORLD, &requests[1]);
    CHECK(system("exit 5") == 5 << 8);
    FILE *output = popen("echo hello", "r");
    CHECK(fgets(line, sizeof line, output) && is(line, "hello\n") && pclose(output) == 0);

    pid_t child = fork();
    if (!child) {
        int inherited;
        memset(sent, 0, MIB);
        MPI_Comm_rank(WORLD, &inherited);
        exit(10 + inherited);
    }
    CHECK(status_of(child) == 10 + rank);
    for (int way = 0; way < 3; way++) {
        if (!(child = fork())) {
            if (way == 2) MPI_Waitall(2, requests, statuses);
            else MPI_Send(sent, 8, MPI_BYTE, !rank, 0, way ? comm : WORLD);
            _exit(0);
        }
        CHECK(status_of(child) == 1);
    }

    MPI_Waitall(2, requests, statuses);
    CHECK(received[0] == 1 + !rank && !memcmp(received, received + 1, MIB - 1));
    for (int round = 0; round < 20; round++) pass_around(round % 2 ? 8 : MIB, round);
    MPI_Comm_free(&comm);
    MPIX_Stream_free(&stream);
    MPI_Session_finalize(&session);
}

/* ---- Shortages ---- */

static void use_up_mappings(void) {
    /* Neighbours differ, or the kernel would merge them. */
    for (int access = 0; mmap(NULL, 1, access, MAP_PRIVATE | MAP_ANON, -1, 0) != MAP_FAILED;)
        access ^= PROT_READ;
}

static void run_short_of(const char *resource, int spare) {
    if (is(resource, "descriptors")) {
        set_limit(RLIMIT_NOFILE, 64);
        while (dup(STDIN_FILENO) >= 0) continue;
        while (spare) close(64 - spare--);
    } else if (is(resource, "addresses")) {
        set_limit(RLIMIT_AS, own_bytes("VmSize:") + MIB);
    } else if (is(resource, "data")) {
        set_limit(RLIMIT_DATA, own_bytes("VmData:") + MIB);
    } else if (is(resource, "mappings")) {
        use_up_mappings();
    } else if (is(resource, "threads")) {
        enum { NOBODY = 65534 };
        /* Root has no such limit. */
        CHECK(geteuid() != 0 || setuid(NOBODY) == 0);
        set_limit(RLIMIT_NPROC, 1);
    } else {
        CHECK(is(resource, "nothing"));
    }
}

static int attempt(const char *what, MPIX_Stream stream) {
    enum { SIZE = 64 * MIB };
    char port[MPI_MAX_PORT_NAME];
    void *memory;
    MPI_File file;
    MPI_Win window;
    MPI_Comm children;
    MPI_Request request;
    if (is(what, "file"))
        return MPI_File_open(WORLD, "/dev/null", MPI_MODE_RDONLY, MPI_INFO_NULL, &file);
    if (is(what, "port")) return MPI_Open_port(MPI_INFO_NULL, port);
    if (is(what, "name")) return MPI_Publish_name("faults", MPI_INFO_NULL, "port");
    if (is(what, "spawn"))
        return MPI_Comm_spawn("true", MPI_ARGV_NULL, 1, MPI_INFO_NULL, 0, WORLD, &children,
                              MPI_ERRCODES_IGNORE);
    if (is(what, "thread")) return MPIX_Start_progress_thread(stream);
    if (is(what, "memory")) return MPI_Alloc_mem(SIZE, MPI_INFO_NULL, &memory);
    if (is(what, "vast")) return MPI_Alloc_mem(1L << 50, MPI_INFO_NULL, &memory);
    if (is(what, "window"))
        return MPI_Win_allocate(SIZE, 1, MPI_INFO_NULL, WORLD, &memory, &window);
    if (is(what, "copy")) {
        static char bytes[SIZE];
        return MPI_Sendrecv_replace(bytes, SIZE, MPI_BYTE, 0, 0, 0, 0, WORLD, MPI_STATUS_IGNORE);
    }
    CHECK(is(what, "requests"));
    while (true) CHECK(MPI_Irecv(NULL, 0, MPI_BYTE, 0, 1, WORLD, &request) == MPI_SUCCESS);
}

/* Prints the error of each attempt. */
static void run_short(const char *resource, char **attempts) {
    start(MPI_THREAD_MULTIPLE);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPIX_Stream stream;
    MPIX_Stream_create(MPI_INFO_NULL, &stream);
    setvbuf(stdout, NULL, _IONBF, 0);
    run_short_of(resource, 0);
    for (; *attempts; attempts++) {
        char text[MPI_MAX_ERROR_STRING];
        int length;
        MPI_Error_string(attempt(*attempts, stream), text, &length);
        printf("%s: %s\n", *attempts, text);
    }
}

/* ---- Many ranks ---- */

static void all_to_all(void) {
    start(MPI_THREAD_SINGLE);
    int64_t sent[ranks], received[ranks];
    for (int other = 0; other < ranks; other++) sent[other] = (int64_t)rank << 32 | other;
    MPI_Alltoall(sent, 1, MPI_INT64_T, received, 1, MPI_INT64_T, WORLD);
    for (int other = 0; other < ranks; other++)
        CHECK(received[other] == ((int64_t)other << 32 | rank));
}

/* What the job's memfds hold, whether or not anyone has touched it. */
static long shared_bytes(void) {
    long bytes = 0;
    DIR *descriptors = opendir("/proc/self/fd");
    for (struct dirent *entry; (entry = readdir(descriptors));) {
        char target[sizeof "/memfd:"] = "";
        struct stat file;
        if (readlinkat(dirfd(descriptors), entry->d_name, target, sizeof target - 1) > 0 &&
            is(target, "/memfd:") && fstatat(dirfd(descriptors), entry->d_name, &file, 0) == 0)
            bytes += file.st_blocks * 512;
    }
    closedir(descriptors);
    CHECK(bytes > 0);
    return bytes;
}

/* Leaves out the libraries' code, which more ranks would only seem to make cheaper. */
static void measure_ring(void) {
    start(MPI_THREAD_SINGLE);
    for (int round = 0; round < 40; round++) pass_around(round % 2 ? 8 : 4 * KIB, round);
    MPI_Barrier(WORLD);
    long own = own_bytes("RssAnon:") + own_bytes("VmPTE:"), most;
    MPI_Reduce(&own, &most, 1, MPI_LONG, MPI_MAX, 0, WORLD);
    if (rank == 0) printf("KiB for each rank: %ld\n", (most + shared_bytes() / ranks) / KIB);
}

int main(int count, char **words) {
    CHECK(count > 1);
    if (is(words[1], "die")) die(words + 2);
    else if (is(words[1], "children")) have_children(MPI_THREAD_SINGLE);
    else if (is(words[1], "children-multiple")) have_children(MPI_THREAD_MULTIPLE);
    else if (is(words[1], "short")) run_short(words[2], words + 3);
    else if (is(words[1], "start-short"))
        run_short_of(words[2], atoi(words[3])), start(MPI_THREAD_SINGLE);
    else if (is(words[1], "all-to-all")) all_to_all();
    else if (is(words[1], "ring")) measure_ring();
    else CHECK(!"a known case");
    CHECK(MPI_Finalize() == MPI_SUCCESS);
    if (rank == 0) puts("ok");
}
