/* The cost that point 1 of specs/streams.md promises, checked by single-stepping the library. */
#include "support/suite.h"

#include <limits.h>
#include <signal.h>
#include <ucontext.h>

typedef struct {
    long instructions, atomics, system_calls, allocations;
} Tally;

static volatile Tally tally;
static volatile bool stepping;

static void classify(const unsigned char *code) {
    static const unsigned char PREFIXES[] = {0xf0, 0xf2, 0xf3, 0x26, 0x2e, 0x36,
                                             0x3e, 0x64, 0x65, 0x66, 0x67};
    enum { LOCK = 0xf0, REX = 0x40, EXCHANGE = 0x86, REGISTER_OPERAND = 3 };
    tally.allocations +=
        code == (void *)malloc || code == (void *)calloc || code == (void *)realloc;
    bool locked = false;
    for (; memchr(PREFIXES, *code, sizeof PREFIXES) || (*code & 0xf0) == REX; code++)
        locked |= *code == LOCK;
    /* An exchange with memory is locked without saying so, and a full fence costs as much. */
    bool exchange = (*code & ~1) == EXCHANGE && code[1] >> 6 != REGISTER_OPERAND;
    bool fence = code[0] == 0x0f && code[1] == 0xae && code[2] == 0xf0;
    tally.instructions++;
    tally.atomics += locked || exchange || fence;
    tally.system_calls += code[0] == 0x0f && code[1] == 0x05;
}

/* With the trap flag set, the processor raises SIGTRAP before each instruction. */
static void step(int signal, siginfo_t *details, void *context) {
    enum { TRAP_FLAG = 0x100 };
    (void)signal, (void)details;
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    if (stepping) classify((const unsigned char *)registers[REG_RIP]);
    registers[REG_EFL] =
        stepping ? registers[REG_EFL] | TRAP_FLAG : registers[REG_EFL] & ~TRAP_FLAG;
}

static Tally measure(void (*body)(MPI_Comm), MPI_Comm comm) {
    struct sigaction action = {.sa_sigaction = step, .sa_flags = SA_SIGINFO};
    CHECK_EQUAL(sigaction(SIGTRAP, &action, NULL), 0);
    tally = (Tally){0};
    stepping = true;
    __asm__ volatile("int3" ::: "memory");
    body(comm);
    stepping = false;
    return tally;
}

static void one_atomic(MPI_Comm comm) { atomic_fetch_add(job_counter(), comm); }

static void send_two(MPI_Comm comm) {
    MPI_Request request;
    MPI_Send(&rank, 1, MPI_INT, next, 0, comm);
    MPI_Isend(&rank, 1, MPI_INT, next, 0, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
}

static void receive_two(MPI_Comm comm) {
    int first, second;
    MPI_Request request;
    MPI_Irecv(&first, 1, MPI_INT, previous, 0, comm, &request);
    MPI_Recv(&second, 1, MPI_INT, previous, 0, comm, MPI_STATUS_IGNORE);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(first == previous && second == previous);
}

/* The ranks take turns, so that no call has to wait. The early rounds earn the pair its ring. */
TEST(point_01_small_messages_need_no_atomic_operation, RANKS(2), ANY_LEVEL) {
    enum { EARLY_ROUNDS = 500, MEASURED_ROUNDS = 20 };
    MPI_Comm comm = new_communicator(STREAM);
    CHECK_EQUAL(measure(one_atomic, comm).atomics, 1);
    for (int round = 0; round < EARLY_ROUNDS + MEASURED_ROUNDS; round++)
        for (int turn = 0; turn < ranks; turn++) {
            void (*body)(MPI_Comm) = rank == 0 ? send_two : receive_two;
            if (rank == turn && round < EARLY_ROUNDS) {
                body(comm);
            } else if (rank == turn) {
                Tally cost = measure(body, comm);
                describe("round %d, %ld instructions", round, cost.instructions);
                CHECK_EQUAL(cost.atomics, 0);
                CHECK_EQUAL(cost.system_calls, 0);
                CHECK_EQUAL(cost.allocations, 0);
            }
            meet_outside_mpi();
        }
    free_communicator(comm);
}

enum { COLLECTIVES = 6 };
static int collective;

static void one_collective(MPI_Comm comm, Form form, MPI_Request *request) {
    static double in[2], out[2];
    MPI_Datatype type = MPI_DOUBLE;
#define CALL(Blocking, Nonblocking, ...)                                                           \
    (form == BLOCKING ? MPI_##Blocking(__VA_ARGS__) : MPI_##Nonblocking(__VA_ARGS__, request))
    if (collective == 0) CALL(Barrier, Ibarrier, comm);
    if (collective == 1) CALL(Bcast, Ibcast, out, 1, type, 1, comm);
    if (collective == 2) CALL(Allreduce, Iallreduce, MPI_IN_PLACE, out, 1, type, MPI_SUM, comm);
    if (collective == 3) CALL(Reduce, Ireduce, in, out, 1, type, MPI_SUM, 0, comm);
    if (collective == 4) CALL(Allgather, Iallgather, in, 1, type, out, 1, type, comm);
    if (collective == 5) CALL(Alltoall, Ialltoall, in, 1, type, out, 1, type, comm);
}

static void blocking_collective(MPI_Comm comm) { one_collective(comm, BLOCKING, NULL); }

static void one_allocation(MPI_Comm comm) { free(allocate(comm != MPI_COMM_NULL)); }

/* Rank 1 goes first, in the nonblocking form, so that no rank has to wait, or to be woken. */
TEST(small_blocking_collectives_need_no_allocation, RANKS(2), PLAIN_INIT) {
    enum { EARLY_ROUNDS = 20 * COLLECTIVES, MEASURED_ROUNDS = 2 * COLLECTIVES };
    MPI_Comm comm = new_communicator(STREAM);
    CHECK_EQUAL(measure(one_allocation, comm).allocations, 1);
    for (int round = 0; round < EARLY_ROUNDS + MEASURED_ROUNDS; round++) {
        MPI_Request request = MPI_REQUEST_NULL;
        collective = round % COLLECTIVES;
        if (rank == 1) one_collective(comm, NONBLOCKING, &request);
        meet_outside_mpi();
        if (rank == 0 && round < EARLY_ROUNDS) {
            blocking_collective(comm);
        } else if (rank == 0) {
            Tally cost = measure(blocking_collective, comm);
            describe("collective %d, %ld instructions", collective, cost.instructions);
            CHECK_EQUAL(cost.allocations + cost.atomics, 0);
        }
        meet_outside_mpi();
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    free_communicator(comm);
}

static int word;
static MPI_Request pending;

static void nothing(MPI_Comm comm) { (void)comm; }
static void isend(MPI_Comm comm) { MPI_Isend(&rank, 1, MPI_INT, next, 0, comm, &pending); }
static void irecv(MPI_Comm comm) { MPI_Irecv(&word, 1, MPI_INT, previous, 0, comm, &pending); }

static void complete(MPI_Comm comm) {
    (void)comm;
    MPI_Wait(&pending, MPI_STATUS_IGNORE);
}

/* Keeps the least cost of the rounds, since some also return credit or look at other channels. */
static void note_cost(void (*body)(MPI_Comm), MPI_Comm comm, long *least) {
    Tally cost = measure(body, comm);
    CHECK_EQUAL(cost.atomics + cost.system_calls + cost.allocations, 0);
    cost.instructions -= measure(nothing, comm).instructions;
    if (cost.instructions < *least) *least = cost.instructions;
}

/* The budgets are a little above the counts, which include passing the arguments. The default
   stream needs no lock at any level, as long as one thread makes all calls. */
TEST(point_01_small_messages_keep_to_a_budget_of_instructions, RANKS(2), ANY_LEVEL) {
    enum { EARLY_ROUNDS = 100, MEASURED_ROUNDS = 8 };
    static const long START[] = {205, 165}, COMPLETE[] = {60, 505};
    MPI_Comm comms[] = {new_communicator(STREAM), new_communicator(PLAIN)};
    for (int kind = 0; kind < 2; kind++) {
        MPI_Comm comm = comms[kind];
        void (*start)(MPI_Comm) = rank == 0 ? isend : irecv;
        long starting = LONG_MAX, completing = LONG_MAX;
        for (int round = 0; round < EARLY_ROUNDS + MEASURED_ROUNDS; round++) {
            bool is_measured = round >= EARLY_ROUNDS;
            is_measured ? note_cost(start, comm, &starting) : start(comm);
            meet_outside_mpi();
            is_measured ? note_cost(complete, comm, &completing) : complete(comm);
            meet_outside_mpi();
        }
        describe("communicator %d: %ld instructions to start, %ld to wait", kind, starting,
                 completing);
        CHECK(starting <= START[rank] && completing <= COMPLETE[rank]);
    }
    free_communicator(comms[0]);
    free_communicator(comms[1]);
}
