/* The tool interface: counters follow traffic, written settings take effect, events come. */
#include "support/suite.h"

#include <sys/utsname.h>
#include <unistd.h>

#define SUCCEEDS(call) CHECK_EQUAL(call, MPI_SUCCESS)

typedef unsigned long long Count;

static MPI_T_pvar_session session;

static void begin_session(void) {
    SUCCEEDS(MPI_T_init_thread(MPI_THREAD_MULTIPLE, &(int){0}));
    SUCCEEDS(MPI_T_pvar_session_create(&session));
}

static void end_session(void) {
    SUCCEEDS(MPI_T_pvar_session_free(&session));
    SUCCEEDS(MPI_T_finalize());
}

static MPI_T_pvar_handle allocate_handle(const char *name, int class, MPI_Comm *comm, int *count) {
    int index;
    MPI_T_pvar_handle handle;
    SUCCEEDS(MPI_T_pvar_get_index(name, class, &index));
    SUCCEEDS(MPI_T_pvar_handle_alloc(session, index, comm, &handle, count));
    return handle;
}

#define VARIABLE(class, name) allocate_handle(name, MPI_T_PVAR_CLASS_##class, NULL, &(int){0})

static Count value_of(MPI_T_pvar_handle handle) {
    Count value;
    SUCCEEDS(MPI_T_pvar_read(session, handle, &value));
    return value;
}

/* Rank 1 is left with three unexpected messages of 100 bytes, and an offer. */
COMMUNICATION_TEST(performance_variables_follow_the_traffic, RANKS(2), ANY_LEVEL) {
    begin_session();
    int streams;
    MPI_T_pvar_handle by_stream =
        allocate_handle("unexpected_messages_by_stream", MPI_T_PVAR_CLASS_LEVEL, &comm, &streams);
    CHECK_EQUAL(streams, current_kind == MULTIPLEX ? multiplex_streams_of(rank) : 1);
    MPI_T_pvar_handle waiting = VARIABLE(LEVEL, "unexpected_messages"),
                      bytes = VARIABLE(LEVEL, "unexpected_bytes"),
                      active = VARIABLE(LEVEL, "active_requests"),
                      arrivals = VARIABLE(COUNTER, "unexpected_arrivals"),
                      offered = VARIABLE(AGGREGATE, "offered_bytes"),
                      stopped = VARIABLE(COUNTER, "offers");
    meet_outside_mpi();
    SUCCEEDS(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    SUCCEEDS(MPI_T_pvar_write(session, stopped, &(Count){40}));
    SUCCEEDS(MPI_T_pvar_stop(session, stopped));
    if (rank == 0) {
        for (int tag = 0; tag < 3; tag++) send_message(1, tag, 100, comm);
        Buffer offer = start_send(1, 3, LARGE, comm);
        CHECK_EQUAL(value_of(active), 1);
        finish_send(offer);
        CHECK_EQUAL(value_of(offered), LARGE);
        CHECK_EQUAL(value_of(stopped), 40);
        SUCCEEDS(MPI_T_pvar_start(session, stopped));
        send_message(1, 4, LARGE, comm);
        CHECK_EQUAL(value_of(stopped), 41);
    } else {
        Count values[streams], before_reset;
        MPI_Probe(0, 3, comm, MPI_STATUS_IGNORE);
        SUCCEEDS(MPI_T_pvar_read(session, by_stream, values));
        CHECK_EQUAL(values[0], 4);
        CHECK_EQUAL(value_of(waiting), 4);
        CHECK_EQUAL(value_of(bytes), 300);
        SUCCEEDS(MPI_T_pvar_readreset(session, arrivals, &before_reset));
        CHECK_EQUAL(before_reset, 4);
        CHECK_EQUAL(value_of(arrivals), 0);
        for (int tag = 0; tag < 5; tag++) receive_message(0, tag, tag < 3 ? 100 : LARGE, comm);
    }
    CHECK_EQUAL(value_of(waiting) + value_of(bytes) + value_of(active), 0);
    meet_outside_mpi();
    end_session();
}

static atomic_bool is_over;

/* As a sampling profiler does, and with no regard for the thread level. */
static void *sample(void *arrivals) {
    for (Count last = 0; !is_over; usleep(100)) {
        Count now = value_of(arrivals);
        CHECK(now >= last);
        last = now;
    }
    return NULL;
}

TEST(another_thread_watches_a_flood, RANKS(2), PLAIN_INIT) {
    enum { MESSAGES = 400, SIZE = 60 * KIB };
    begin_session();
    MPI_Comm comm = new_communicator(STREAM);
    CHECK_EQUAL(value_of(VARIABLE(LEVEL, "streams")), 1);
    MPI_T_pvar_handle backlogged = VARIABLE(COUNTER, "backlogged_sends"),
                      throttles = VARIABLE(COUNTER, "throttles"),
                      arrivals = VARIABLE(COUNTER, "unexpected_arrivals");
    SUCCEEDS(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    pthread_t sampler = start_thread(sample, arrivals);
    if (rank == 0) {
        MPI_Request requests[MESSAGES];
        Buffer sent = outgoing(1, SIZE);
        for (int i = 0; i < MESSAGES; i++)
            MPI_Isend(sent.bytes, SIZE, MPI_BYTE, 1, 1, comm, &requests[i]);
        CHECK(value_of(backlogged) > 0);
        CHECK(value_of(VARIABLE(LEVEL, "open_requests")) >= value_of(backlogged));
        meet_outside_mpi();
        send_message(1, 2, SMALL, comm);
        for (int i = 0; i < MESSAGES; i++) MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
        release(sent);
    } else {
        meet_outside_mpi();
        receive_message(0, 2, SMALL, comm);
        CHECK_EQUAL(value_of(arrivals), MESSAGES);
        CHECK_EQUAL(value_of(throttles), 1);
        for (int i = 0; i < MESSAGES; i++) receive_message(0, 1, SIZE, comm);
    }
    is_over = true;
    join_thread(sampler);
    free_communicator(comm);
    CHECK_EQUAL(value_of(VARIABLE(LEVEL, "streams")), 0);
    end_session();
}

static MPI_T_cvar_handle control(const char *name) {
    int index;
    MPI_T_cvar_handle handle;
    SUCCEEDS(MPI_T_cvar_get_index(name, &index));
    SUCCEEDS(MPI_T_cvar_handle_alloc(index, NULL, &handle, &(int){0}));
    return handle;
}

static MPI_T_pvar_handle single_copied;

static void write_single_copy(int is_on) {
    begin_session();
    CHECK_EQUAL(MPI_T_cvar_write(control("RUNNEL_SINGLE_COPY"), &(int){-1}), MPI_T_ERR_INVALID);
    SUCCEEDS(MPI_T_cvar_write(control("RUNNEL_SINGLE_COPY"), &is_on));
    single_copied = VARIABLE(AGGREGATE, "single_copy_bytes");
    SUCCEEDS(MPI_T_pvar_start(session, single_copied));
    CHECK_EQUAL(value_of(single_copied), 0);
}

/* The sender stays away until the receiver has done all that it can alone. */
static void send_unattended(void) {
    for (int round = 0; round < 20; round++) pass_around(round, SMALL, MPI_COMM_WORLD);
    meet_outside_mpi();
    if (rank == 0) {
        Buffer sent = start_send(1, 1, LARGE, MPI_COMM_WORLD);
        meet_outside_mpi();
        wait_until_asleep(process_of(1));
        finish_send(sent);
    } else {
        meet_outside_mpi();
        receive_message(0, 1, LARGE, MPI_COMM_WORLD);
    }
    meet_outside_mpi();
}

BEFORE_INIT(a_written_setting_overrides_the_environment) {
    setenv("RUNNEL_SINGLE_COPY", "off", true);
    write_single_copy(true);
}

TEST(a_written_setting_overrides_the_environment, RANKS(2), PLAIN_INIT) {
    send_unattended();
    bool shares_memory = value_of(VARIABLE(LEVEL, "rings")) > 0;
    bool has_read = rank == 1 && shares_memory && kernel_allows_single_copy(0);
    CHECK_EQUAL(value_of(single_copied), has_read ? LARGE : 0);
}

/* Whether the sender gets to its part in time is a race, so it has many chances. */
static void pass_until_written(void (*pass)(int tag)) {
    begin_session();
    MPI_T_pvar_handle writes = VARIABLE(COUNTER, "single_copy_writes");
    SUCCEEDS(MPI_T_pvar_start(session, writes));
    for (int round = 0; round < 20; round++) pass_around(round, SMALL, MPI_COMM_WORLD);
    bool shares_memory = value_of(VARIABLE(LEVEL, "rings")) > 0;
    bool can_write = shares_memory && single_copy_is_possible() && !getenv("SUITE_UNDER_VALGRIND");
    struct utsname system;
    CHECK_EQUAL(uname(&system), 0);
    can_write &= strverscmp(system.release, "5.10") >= 0;
    int has_written = false;
    for (int round = 0; round < (can_write ? 1000 : 6) && !has_written; round++) {
        pass(round);
        has_written = value_of(writes) > 0;
        MPI_Bcast(&has_written, 1, MPI_INT, 0, MPI_COMM_WORLD);
    }
    CHECK_EQUAL(has_written, can_write);
    end_session();
}

static void pass_one_way(int tag) {
    (rank == 0 ? send_message : receive_message)(next, tag, 4 * LARGE, MPI_COMM_WORLD);
}

TEST(a_waiting_sender_writes_half_of_a_large_message, RANKS(2), PLAIN_INIT) {
    pass_until_written(pass_one_way);
}

/* Rank 1 has an offer open throughout, so it never asks for a split. */
static void pass_beside_an_offer(int tag) {
    if (rank == 0) {
        send_message(1, tag, LARGE, MPI_COMM_WORLD);
        receive_message(1, tag, SMALL, MPI_COMM_WORLD);
    } else {
        Buffer open = start_synchronous_send(0, tag, SMALL, MPI_COMM_WORLD);
        receive_message(0, tag, LARGE, MPI_COMM_WORLD);
        finish_send(open);
    }
}

TEST(in_an_exchange_a_waiting_sender_writes_all_of_a_large_message, RANKS(2), PLAIN_INIT) {
    pass_until_written(pass_beside_an_offer);
}

static void check_after_finalize(void) {
    char device[KIB];
    SUCCEEDS(MPI_T_cvar_read(control("RUNNEL_VERBS_DEVICE"), device));
    CHECK(!strcmp(device, getenv("RUNNEL_VERBS_DEVICE") ?: ""));
    CHECK_EQUAL(value_of(single_copied), 0);
    CHECK(value_of(VARIABLE(LEVEL, "shared_memory_bytes")) > 0);
    end_session();
}

BEFORE_INIT(settings_are_written_before_init_and_read_after_finalize) {
    char device[KIB];
    write_single_copy(false);
    SUCCEEDS(MPI_T_cvar_write(control("RUNNEL_CUDA"), &(int){false}));
    CHECK_EQUAL(MPI_T_cvar_write(control("RUNNEL_PEER_TIMEOUT"), &(double){0.5}),
                MPI_T_ERR_INVALID);
    SUCCEEDS(MPI_T_cvar_write(control("RUNNEL_PEER_TIMEOUT"), &(double){90.5}));
    SUCCEEDS(MPI_T_cvar_write(control("RUNNEL_VERBS_DEVICE"), "Mlx5_0:1"));
    SUCCEEDS(MPI_T_cvar_read(control("RUNNEL_VERBS_DEVICE"), device));
    CHECK(!strcmp(device, "Mlx5_0:1"));
    SUCCEEDS(MPI_T_cvar_write(control("RUNNEL_VERBS_DEVICE"), getenv("RUNNEL_VERBS_DEVICE") ?: ""));
    atexit(check_after_finalize);
}

TEST(settings_are_written_before_init_and_read_after_finalize, RANKS(2), PLAIN_INIT) {
    double seconds;
    CHECK_EQUAL(MPI_T_cvar_write(control("RUNNEL_PEER_TIMEOUT"), &(double){70}),
                MPI_T_ERR_CVAR_SET_NEVER);
    SUCCEEDS(MPI_T_cvar_read(control("RUNNEL_PEER_TIMEOUT"), &seconds));
    CHECK(seconds == 90.5);
    send_unattended();

    MPI_Info info;
    MPIX_Stream stream;
    MPI_Info_create(&info);
    MPI_Info_set(info, "type", "cudaStream_t");
    MPIX_Info_set_hex(info, "value", &(void *){NULL}, sizeof(void *));
    return_errors(MPI_COMM_WORLD);
    CHECK_REFUSED(MPIX_Stream_create(info, &stream), "RUNNEL_CUDA is off");
    MPI_Info_free(&info);
}

/* What the callbacks of one registration have been told. */
typedef struct {
    int events, frees;
    Count stream, nanoseconds;
    MPI_Count dropped, timestamp;
    MPI_T_event_instance last;
} Diary;

static void note_event(MPI_T_event_instance event, MPI_T_event_registration registration,
                       MPI_T_cb_safety safety, void *data) {
    Diary *diary = data;
    Count elements[2] = {0};
    int source;
    CHECK(registration && safety == MPI_T_CB_REQUIRE_THREAD_SAFE);
    SUCCEEDS(MPI_T_event_read(event, 0, &diary->stream));
    CHECK_EQUAL(MPI_T_event_read(event, 2, elements), MPI_T_ERR_INVALID_INDEX);
    SUCCEEDS(MPI_T_event_copy(event, elements));
    SUCCEEDS(MPI_T_event_get_source(event, &source));
    SUCCEEDS(MPI_T_event_get_timestamp(event, &diary->timestamp));
    CHECK(source == 0 && elements[0] == diary->stream);
    diary->nanoseconds += elements[1];
    if (diary->nanoseconds) ++*job_counter();
    diary->events++;
    diary->last = event;
}

static void note_dropped(MPI_Count count, MPI_T_event_registration registration, int source,
                         MPI_T_cb_safety safety, void *data) {
    (void)registration, (void)source, (void)safety;
    ((Diary *)data)->dropped += count;
}

static void note_free(MPI_T_event_registration registration, MPI_T_cb_safety safety, void *data) {
    (void)registration, (void)safety;
    ((Diary *)data)->frees++;
}

static MPI_T_event_registration listen_for(const char *name, MPI_T_cb_safety safety, Diary *diary) {
    int index;
    MPI_T_event_registration registration;
    SUCCEEDS(MPI_T_event_get_index(name, &index));
    SUCCEEDS(MPI_T_event_handle_alloc(index, NULL, MPI_INFO_NULL, &registration));
    SUCCEEDS(MPI_T_event_set_dropped_handler(registration, note_dropped));
    SUCCEEDS(MPI_T_event_register_callback(registration, safety, MPI_INFO_NULL, diary, note_event));
    return registration;
}

TEST(events_reach_the_callbacks_that_are_safe_enough, RANKS(2), ANY_LEVEL) {
    begin_session();
    Diary created = {0}, unsafe = {0}, slept = {0};
    MPI_Count start, end;
    SUCCEEDS(MPI_T_source_get_timestamp(0, &start));
    MPI_T_event_registration registrations[] = {
        listen_for("stream_created", MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE, &created),
        listen_for("stream_created", MPI_T_CB_REQUIRE_NONE, &unsafe),
    };
    MPIX_Stream streams[] = {new_stream(), new_stream()};
    SUCCEEDS(MPI_T_source_get_timestamp(0, &end));
    SUCCEEDS(MPI_T_event_handle_free(registrations[0], &created, note_free));
    SUCCEEDS(MPI_T_event_handle_free(registrations[1], NULL, NULL));
    MPI_Comm comm = new_communicator(STREAM);
    CHECK(created.events == 2 && created.stream == 2 && created.frees == 1 && !created.dropped);
    CHECK(start <= created.timestamp && created.timestamp <= end);
    CHECK(unsafe.events == 0 && unsafe.dropped == 2);
    CHECK_EQUAL(MPI_T_event_get_source(created.last, &(int){0}), MPI_T_ERR_INVALID_HANDLE);
    CHECK_EQUAL(MPI_T_event_handle_free(registrations[0], NULL, NULL), MPI_T_ERR_INVALID_HANDLE);

    listen_for("wait_slept", MPI_T_CB_REQUIRE_THREAD_SAFE, &slept);
    MPI_T_pvar_handle sleeps = VARIABLE(COUNTER, "sleeps"), time = VARIABLE(TIMER, "sleep_time");
    SUCCEEDS(MPI_T_pvar_start(session, MPI_T_PVAR_ALL_HANDLES));
    meet_outside_mpi();
    if (rank == 0) {
        while (!*job_counter()) usleep(500);
        send_message(1, 1, SMALL, comm);
    } else {
        receive_message(0, 1, SMALL, comm);
        CHECK(slept.events > 0 && slept.stream == 3 && slept.nanoseconds > 0);
        CHECK_EQUAL(value_of(sleeps), slept.events);
        CHECK_EQUAL(value_of(time), slept.nanoseconds);
    }
    end_session();
    free_communicator(comm);
    for (int i = 0; i < LENGTH(streams); i++) MPIX_Stream_free(&streams[i]);
}
