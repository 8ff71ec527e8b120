/* Plays rounds for half of SOAK_SECONDS, then the same ones again, which must take no more memory.
 * SOAK_SEED decides them, and SOAK_PERCENT scales their numbers of messages. */
#include "soak.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* Only a hang makes a round last so long. */
enum { PATIENCE_SECONDS = 120 };

static const char *const ARRANGEMENT_NAMES[ARRANGEMENTS] = {"own streams", "one multiplex",
                                                            "own duplicates", "one duplicate"};

static const Load LOADS[] = {
    {"tiny messages", 4000, 0, 64, false},
    {"mixed messages", 800, 0, 128 * KIB, false},
    {"large messages", 30, 0, 2 * MIB, false},
    {"a deep queue", 3000, 0, 512, true},
    /* More than a process holds before it slows its senders. */
    {"a flood", 600, 32 * KIB, 64 * KIB, true},
};

_Static_assert(LENGTH(LOADS) == ARRANGEMENTS + 1, "each load meets each arrangement in turn");

atomic_long totals[TOTALS];

static Round current;

static uint64_t setting(const char *name) {
    char *text = getenv(name), *end = NULL;
    uint64_t value = text ? strtoull(text, &end, 10) : 0;
    if (end == text || *end) FAIL("%s must be a number", name);
    return value;
}

static void report_hang(int signal) {
    (void)signal;
    FAIL("%s has not ended", current.name);
}

static bool are_threads_allowed(void) {
    int level;
    MPI_Query_thread(&level);
    return level == MPI_THREAD_MULTIPLE;
}

static Round plan_round(int number) {
    uint64_t seed = setting("SOAK_SEED"), state = scramble(scramble(seed) + number);
    Round round = {.arrangement = number % ARRANGEMENTS, .load = LOADS[number % LENGTH(LOADS)]};
    round.load.messages = round.load.messages * setting("SOAK_PERCENT") / 100;
    bool has_streams = round.arrangement == OWN_STREAMS || round.arrangement == ONE_MULTIPLEX;
    /* The first rounds bring every channel into use. Each takes megabytes for a network, once. */
    int lanes = number < ARRANGEMENTS ? MOST_LANES : 1 + draw(&state, MOST_LANES);
    round.lanes = has_streams || are_threads_allowed() ? lanes : 1;
    round.seed = scramble(state);
    snprintf(round.name, sizeof round.name, "seed %lu, round %d (%s on %s, %d lanes)", seed, number,
             round.load.name, ARRANGEMENT_NAMES[round.arrangement], round.lanes);
    return round;
}

static int communicators_in(const Round *round) {
    bool has_one = round->arrangement == ONE_MULTIPLEX || round->arrangement == ONE_DUPLICATE;
    return has_one ? 1 : round->lanes;
}

static MPI_Comm communicator_for(const Round *round, int lane) {
    if (round->arrangement == ONE_MULTIPLEX) return new_multiplex(round->lanes);
    if (round->arrangement != OWN_STREAMS) return new_communicator(PLAIN);
    /* One thread may use the default stream at any level. */
    return new_communicator(lane == 1 ? STREAM_ON_SOME_RANKS : STREAM);
}

/* The stream that shares its lane's work with a progress thread, if any does. */
static MPIX_Stream assisted_stream(const Round *round) {
    uint64_t state = round->seed + rank;
    return draw(&state, 4) ? MPIX_STREAM_NULL : stream_of(round->data[0], 0);
}

static void play(int number) {
    current = plan_round(number);
    describe("%s", current.name);
    alarm(PATIENCE_SECONDS);
    for (int lane = 0; lane < current.lanes; lane++) {
        bool is_new = lane < communicators_in(&current);
        current.data[lane] = is_new ? communicator_for(&current, lane) : current.data[0];
        current.control[lane] =
            is_new ? duplicate(current.data[lane], number % DUPLICATION_WAYS) : current.control[0];
    }
    MPIX_Stream assisted = assisted_stream(&current);
    if (assisted != MPIX_STREAM_NULL) MPIX_Start_progress_thread(assisted);
    in_threads(current.lanes, run_lane, &current);
    if (assisted != MPIX_STREAM_NULL) MPIX_Stop_progress_thread(assisted);
    for (int lane = 0; lane < communicators_in(&current); lane++) {
        MPI_Comm_free(&current.control[lane]);
        free_communicator(current.data[lane]);
    }
}

/* By rank 0's clock. */
static bool is_past(double time) {
    int answer = MPI_Wtime() > time;
    MPI_Bcast(&answer, 1, MPI_INT, 0, all_ranks);
    return answer;
}

static Holdings holdings_at_rest(void) {
    MPI_Barrier(all_ranks);
    Holdings held = holdings();
    MPI_Barrier(all_ranks);
    return held;
}

static void report_totals(int rounds) {
    long sums[TOTALS];
    for (Total it = 0; it < TOTALS; it++) sums[it] = totals[it];
    MPI_Allreduce(MPI_IN_PLACE, sums, TOTALS, MPI_LONG, MPI_SUM, all_ranks);
    for (Total it = 0; it < TOTALS; it++) CHECK(sums[it] > 0);
    if (rank == 0)
        printf("%d rounds twice: %ld messages, %ld MiB; %ld sends and %ld receives cancelled\n",
               rounds, sums[MESSAGES], sums[BYTES] / MIB, sums[CANCELLED_SENDS],
               sums[CANCELLED_RECEIVES]);
}

TEST(soak, RANKS(2, 3, 4), ANY_LEVEL) {
    if (announcement()) {
        MPI_Intercomm_merge(meet_other_job(), !is_server(), &all_ranks);
        take_rank_in(all_ranks);
    }
    signal(SIGALRM, report_hang);
    MPI_Buffer_attach(MPI_BUFFER_AUTOMATIC, 0);
    double half_time = MPI_Wtime() + setting("SOAK_SECONDS") / 2.0;
    int rounds = 0;
    while (rounds < LENGTH(LOADS) || !is_past(half_time)) play(rounds++);
    Holdings before = holdings_at_rest();
    for (int number = 0; number < rounds; number++) play(number);
    describe("seed %lu, after %d rounds twice", setting("SOAK_SEED"), rounds);
    check_flat(before, holdings_at_rest());
    report_totals(rounds);
}
