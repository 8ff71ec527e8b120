/* The yardstick's MPI calls, reduced to the mechanism alone: what a library could reach on this
 * machine if it checked nothing, kept no state for requests and never slept. bare.py runs the
 * unchanged yardstick program on it. It is right only for the cases that bare.py lists.
 *
 * BARE_RANKS: the processes that MPI_Init forks.
 * BARE_PIECE: the bytes that a long message moves at a time through shared memory. With 0 the
 * kernel copies it, and both processes share that work where only one of them is receiving.
 * BARE_SHUTTLES: with 1, a piece goes into the memory that its sender has read last. */
#define _GNU_SOURCE
#include <mpi.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { RANKS = 8, LANES = 4, SLOTS = 256, AHEAD = 8, DEPTH = 4096, AREA = 256 << 10, LINE = 64 };

typedef struct {
    _Alignas(2 * LINE) atomic_long value;
} counter;

typedef struct {
    _Alignas(LINE) atomic_long stamp;
    long tag, word;
} slot;

/* Everything that goes from one of two ranks to the other. */
typedef struct {
    slot slots[SLOTS];
    counter slots_read, bytes_written, bytes_read;
    _Alignas(4096) char area[AREA];
} wire;

static struct {
    wire from[2];
    struct {
        _Alignas(2 * LINE) atomic_long round;
        double operand;
    } meeting[2][RANKS];
    pid_t processes[RANKS];
} *shared;

/* A communicator's receives, in order and by tag. */
static struct lane {
    _Alignas(2 * LINE) int posted, matched;
    struct {
        long *buffer, tag;
    } receives[DEPTH];
    long *by_tag[DEPTH];
} lanes[LANES];

static int rank, size, lanes_made;
static long piece, slots_written, slots_credited, slots_read, bytes_written, bytes_read, rounds;
static long blocks, block_stride;
static wire *out, *in;
static char *docked[AREA / 1024 * 2], *shuttle;
static long has_shuttles, docked_count;

static long load(atomic_long *from) { return atomic_load_explicit(from, memory_order_acquire); }

static void store(atomic_long *to, long value) {
    atomic_store_explicit(to, value, memory_order_release);
}

static void require(bool holds, const char *what) {
    if (!holds) {
        perror(what);
        exit(1);
    }
}

static inline void send_word(long word, long tag) {
    while (slots_written - slots_credited == SLOTS) slots_credited = load(&out->slots_read.value);
    slot *next = &out->slots[slots_written++ % SLOTS];
    next->tag = tag;
    next->word = word;
    store(&next->stamp, slots_written);
    __builtin_prefetch(&out->slots[(slots_written + AHEAD) % SLOTS], 1);
}

static inline long receive_word(long *tag) {
    slot *next = &in->slots[slots_read++ % SLOTS];
    while (load(&next->stamp) != slots_read) {}
    long word = next->word;
    *tag = next->tag;
    if (slots_read % (SLOTS / 4) == 0) store(&in->slots_read.value, slots_read);
    return word;
}

/* Both ranks give a word and get the other's. */
static long trade(long word) {
    long tag;
    send_word(word, 0);
    return receive_word(&tag);
}

/* Room for the next piece. */
static void *begin_writing(void) {
    if (has_shuttles) return shuttle = docked[--docked_count];
    while (bytes_written + piece - load(&out->bytes_read.value) > AREA) {}
    return out->area + bytes_written % AREA;
}

static void end_writing(void) {
    if (has_shuttles) send_word((long)shuttle, 0);
    else store(&out->bytes_written.value, bytes_written += piece);
}

static const void *begin_reading(void) {
    long tag;
    if (has_shuttles) return docked[docked_count++] = (char *)receive_word(&tag);
    while (load(&in->bytes_written.value) == bytes_read) {}
    return in->area + bytes_read % AREA;
}

static void end_reading(void) {
    if (!has_shuttles) store(&in->bytes_read.value, bytes_read += piece);
}

static void kernel_copy(bool reads, const void *here, long there, long bytes) {
    struct iovec local = {(void *)here, bytes}, remote = {(void *)there, bytes};
    pid_t peer = shared->processes[!rank];
    long copied = (reads ? process_vm_readv : process_vm_writev)(peer, &local, 1, &remote, 1, 0);
    require(copied == bytes, "copying between processes");
}

static void send_long(const char *buffer, long bytes) {
    if (piece == 0) {
        kernel_copy(false, buffer, trade((long)buffer), bytes / 2);
        trade(0);
        return;
    }
    for (long at = 0; at < bytes; at += piece) {
        memcpy(begin_writing(), buffer + at, piece);
        end_writing();
    }
}

static void receive_long(char *buffer, long bytes) {
    if (piece == 0) {
        kernel_copy(true, buffer + bytes / 2, trade((long)buffer) + bytes / 2, bytes / 2);
        trade(0);
        return;
    }
    /* The wait serves to take back the lines that the answer will fill. */
    const long runway = has_shuttles ? 0 : bytes;
    for (long at = 0; at < runway && load(&in->bytes_written.value) == bytes_read; at += LINE)
        __builtin_prefetch(out->area + (bytes_written + at) % AREA, 1);
    for (long at = 0; at < bytes; at += piece) {
        memcpy(buffer + at, begin_reading(), piece);
        end_reading();
    }
}

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm) {
    if (count > (int)sizeof(long)) send_long(buffer, count);
    else send_word(count ? *(const long *)buffer : 0, tag);
    return MPI_SUCCESS;
}

int MPI_Recv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
             MPI_Status *status) {
    long its_tag;
    if (count > (int)sizeof(long)) receive_long(buffer, count);
    else if (count > 0) *(long *)buffer = receive_word(&its_tag);
    else receive_word(&its_tag);
    return MPI_SUCCESS;
}

static inline void match(struct lane *lane, long tag, long word) {
    int oldest = lane->matched++;
    *(lane->receives[oldest].tag == tag ? lane->receives[oldest].buffer : lane->by_tag[tag]) = word;
}

int MPI_Isend(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm,
              MPI_Request *request) {
    if (to == rank) match(&lanes[comm % LANES], tag, *(const long *)buffer);
    else send_word(*(const long *)buffer, tag);
    *request = 0;
    return MPI_SUCCESS;
}

int MPI_Irecv(void *buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm,
              MPI_Request *request) {
    struct lane *lane = &lanes[comm % LANES];
    *request = comm % LANES;
    lane->receives[lane->posted].tag = tag;
    lane->receives[lane->posted++].buffer = lane->by_tag[tag] = buffer;
    return MPI_SUCCESS;
}

int MPI_Waitall(int count, MPI_Request requests[], MPI_Status statuses[]) {
    struct lane *lane = &lanes[requests[0]];
    while (lane->matched < lane->posted) {
        long tag, word = receive_word(&tag);
        __builtin_prefetch(&in->slots[(slots_read + AHEAD) % SLOTS]);
        match(lane, tag, word);
    }
    lane->matched = lane->posted = 0;
    for (int index = 0; index < count; index++) requests[index] = MPI_REQUEST_NULL;
    return MPI_SUCCESS;
}

/* Blocks of two doubles. Each rank stays a piece ahead of the other's reading. */
int MPI_Sendrecv(const void *source, int send_count, MPI_Datatype send_type, int to, int send_tag,
                 void *target, int receive_count, MPI_Datatype receive_type, int from,
                 int receive_tag, MPI_Comm comm, MPI_Status *status) {
    enum { BLOCK = 2 * sizeof(double) };
    const long step = piece / BLOCK, stride = block_stride * sizeof(double);
    for (long first = 0; first <= blocks; first += step) {
        if (first < blocks) {
            char *packed = begin_writing();
            for (long block = 0; block < step; block++)
                memcpy(packed + block * BLOCK, (char *)source + (first + block) * stride, BLOCK);
            end_writing();
        }
        if (first > 0) {
            const char *packed = begin_reading();
            for (long block = 0; block < step; block++)
                memcpy((char *)target + (first - step + block) * stride, packed + block * BLOCK,
                       BLOCK);
            end_reading();
        }
    }
    return MPI_SUCCESS;
}

/* Of two ranks. */
int MPI_Alltoall(const void *source, int bytes, MPI_Datatype send_type, void *target,
                 int receive_count, MPI_Datatype receive_type, MPI_Comm comm) {
    const long own = rank * bytes, other = bytes - own;
    if (piece == 0) {
        kernel_copy(true, (char *)target + other, trade((long)source) + own, bytes);
        send_word(0, 0);
    } else {
        for (long at = 0; at < bytes; at += piece) {
            memcpy(begin_writing(), (const char *)source + other + at, piece);
            end_writing();
        }
    }
    memcpy((char *)target + own, (const char *)source + own, bytes);
    if (piece == 0) receive_word(&(long){0});
    else receive_long((char *)target + other, bytes);
    return MPI_SUCCESS;
}

/* Every rank shows its operand in a line of its own, and reads all the others. */
static double meet(double operand, MPI_Op op) {
    const long round = ++rounds;
    shared->meeting[round % 2][rank].operand = operand;
    store(&shared->meeting[round % 2][rank].round, round);
    double result = 0;
    for (int other = 0; other < size; other++) {
        while (load(&shared->meeting[round % 2][other].round) != round) sched_yield();
        double next = shared->meeting[round % 2][other].operand;
        result = op == MPI_SUM ? result + next : next > result ? next : result;
    }
    return result;
}

static void add(double *restrict sum, const double *left, const double *right, long count) {
    for (long index = 0; index < count; index++) sum[index] = left[index] + right[index];
}

/* Each of two ranks sums one half, and hands the other rank the result. */
static void sum_halves(const double *operand, double *result, long count) {
    const long half = count / 2, own = rank * half, other = half - own;
    if (piece == 0) {
        enum { STAGE = 16 << 10 };
        static double stage[STAGE];
        const long far_operand = trade((long)operand);
        for (long at = own; at < own + half; at += STAGE) {
            kernel_copy(true, stage, far_operand + at * sizeof(double), sizeof stage);
            add(result + at, operand + at, stage, STAGE);
        }
        const long far_result = trade((long)result) + other * sizeof(double);
        kernel_copy(true, result + other, far_result, half * sizeof(double));
        trade(0);
        return;
    }
    const long step = piece / sizeof(double);
    for (long at = 0; at < half; at += step) {
        memcpy(begin_writing(), operand + other + at, piece);
        end_writing();
        add(result + own + at, operand + own + at, begin_reading(), step);
        end_reading();
        memcpy(begin_writing(), result + own + at, piece);
        end_writing();
        memcpy(result + other + at, begin_reading(), piece);
        end_reading();
    }
}

int MPI_Allreduce(const void *operand, void *result, int count, MPI_Datatype type, MPI_Op op,
                  MPI_Comm comm) {
    if (count > 1) {
        sum_halves(operand, result, count);
    } else if (size == 2 && op == MPI_SUM) {
        union {
            double number;
            long word;
        } own = {*(const double *)operand}, other = {.word = trade(own.word)};
        *(double *)result = own.number + other.number;
    } else {
        *(double *)result = meet(*(const double *)(operand == MPI_IN_PLACE ? result : operand), op);
    }
    return MPI_SUCCESS;
}

int MPI_Barrier(MPI_Comm comm) {
    if (size == 2) trade(0);
    else meet(0, MPI_SUM);
    return MPI_SUCCESS;
}

static long setting(const char *name) {
    require(getenv(name) != NULL, name);
    return atol(getenv(name));
}

int MPI_Init_thread(int *argc, char ***argv, int required, int *provided) {
    size = setting("BARE_RANKS");
    piece = setting("BARE_PIECE");
    shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    require(shared != MAP_FAILED, "mmap");
    for (int next = 1; next < size && rank == 0; next++) {
        pid_t child = fork();
        require(child >= 0, "fork");
        rank = child ? 0 : next;
    }
    if (rank > 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    shared->processes[rank] = getpid();
    out = &shared->from[rank % 2];
    in = &shared->from[!(rank % 2)];
    has_shuttles = setting("BARE_SHUTTLES");
    while (has_shuttles && docked_count < AREA / piece) {
        docked[docked_count] = out->area + docked_count * piece;
        docked_count++;
    }
    *provided = required;
    return MPI_SUCCESS;
}

int MPI_Finalize(void) {
    while (wait(NULL) > 0) {}
    return MPI_SUCCESS;
}

int MPI_Abort(MPI_Comm comm, int code) { exit(code); }

double MPI_Wtime(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec + now.tv_nsec * 1e-9;
}

int MPI_Comm_rank(MPI_Comm comm, int *result) { return *result = rank, MPI_SUCCESS; }
int MPI_Comm_size(MPI_Comm comm, int *result) { return *result = size, MPI_SUCCESS; }
int MPI_Comm_dup(MPI_Comm comm, MPI_Comm *copy) { return *copy = ++lanes_made, MPI_SUCCESS; }
int MPI_Comm_free(MPI_Comm *comm) { return *comm = MPI_COMM_NULL, MPI_SUCCESS; }

int MPI_Type_vector(int count, int length, int stride, MPI_Datatype element, MPI_Datatype *type) {
    blocks = count;
    block_stride = stride;
    return MPI_SUCCESS;
}

int MPI_Type_commit(MPI_Datatype *type) { return MPI_SUCCESS; }
int MPI_Type_free(MPI_Datatype *type) { return *type = MPI_DATATYPE_NULL, MPI_SUCCESS; }
