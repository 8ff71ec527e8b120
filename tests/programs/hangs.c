/* Jobs that hang, and jobs that only look as if they did. Usage: hangs CASE */

#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define WORLD MPI_COMM_WORLD

/* Twice what the proof of a deadlock takes. */
enum { PAUSE_SECONDS = 2 };

static int rank, size;
static char *program;

static void need(bool holds) {
    if (!holds) abort();
}

static void receive(int source, int tag, MPI_Comm comm) {
    int value;
    MPI_Recv(&value, 1, MPI_INT, source, tag, comm, MPI_STATUS_IGNORE);
}

static void send(int destination, int tag, MPI_Comm comm) {
    MPI_Send(&rank, 1, MPI_INT, destination, tag, comm);
}

static void await(MPI_Request request) { MPI_Wait(&request, MPI_STATUS_IGNORE); }

static pthread_t start_thread(void *(*body)(void *), void *argument) {
    pthread_t thread;
    need(pthread_create(&thread, NULL, body, argument) == 0);
    return thread;
}

static MPI_Comm named(MPI_Comm comm, const char *name) {
    MPI_Comm_set_name(comm, name);
    return comm;
}

static MPI_Comm on_streams(int count, MPIX_Stream *streams) {
    MPI_Comm comm;
    for (int index = 0; index < count; index++) MPIX_Stream_create(MPI_INFO_NULL, &streams[index]);
    MPIX_Stream_comm_create_multiplex(WORLD, count, streams, &comm);
    return named(comm, "lanes");
}

static MPI_Comm on_a_stream(void) { return on_streams(1, &(MPIX_Stream){MPIX_STREAM_NULL}); }

/* Deadlocks */

static void ring(void) {
    printf("unflushed %d\n", rank);
    receive((rank + 1) % size, 3, WORLD);
}

static void large_sends(void) {
    static char bytes[1 << 20];
    MPI_Send(bytes, sizeof bytes, MPI_BYTE, !rank, 5, WORLD);
}

static void straggler(void) {
    if (rank == 2) receive(MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD);
    MPI_Barrier(WORLD);
}

static void early_finalize(void) {
    if (rank == 0) MPI_Probe(1, 4, WORLD, MPI_STATUS_IGNORE);
}

/* The receive that is not waited for must not be blamed. */
static void wrong_tag(void) {
    MPI_Request bystander;
    MPI_Irecv(NULL, 0, MPI_INT, !rank, 99, MPI_COMM_WORLD, &bystander);
    if (rank == 1) send(0, 8, WORLD);
    receive(!rank, 7, WORLD);
}

static void wrong_communicator(void) {
    MPI_Comm reversed;
    MPI_Comm_split(WORLD, 0, -rank, &reversed);
    if (rank == 1) send(0, 7, WORLD);
    receive(rank, 7, named(reversed, "a \"b\"\ncycle"));
}

static void wrong_index(void) {
    MPIX_Stream streams[2];
    MPI_Comm comm = on_streams(2, streams);
    if (rank == 1) MPIX_Stream_send(&rank, 1, MPI_INT, 0, 7, comm, 1, 0);
    MPIX_Stream_recv(NULL, 0, MPI_INT, !rank, 7, comm, 0, 0, MPI_STATUS_IGNORE);
}

/* After so many messages the pair has moved from the inbox to a ring. */
static void unattended_after(int messages) {
    MPI_Comm comm = on_a_stream();
    for (int count = 0; count < messages; count++) (rank == 1 ? send : receive)(!rank, 0, comm);
    MPI_Barrier(WORLD);
    MPI_Request request;
    if (rank == 1) MPI_Ssend(&rank, 1, MPI_INT, 0, 7, comm);
    MPI_Irecv(&(int){0}, 1, MPI_INT, 1, 7, comm, &request);
    receive(1, 2, WORLD);
}

static void unattended_inbox(void) { unattended_after(0); }
static void unattended_ring(void) { unattended_after(100); }

static void waitany(void) {
    MPI_Request requests[2];
    int index;
    MPI_Irecv(NULL, 0, MPI_INT, !rank, 1, WORLD, &requests[0]);
    if (rank == 0) MPI_Ibarrier(WORLD, &requests[1]);
    MPI_Waitany(rank == 0 ? 2 : 1, requests, &index, MPI_STATUS_IGNORE);
}

static void *receive_on(void *comm) {
    receive((rank + 1) % size, 1, *(MPI_Comm *)comm);
    return NULL;
}

static void threads(void) {
    MPI_Comm comm = on_a_stream();
    start_thread(receive_on, &comm);
    receive(!rank, 2, WORLD);
}

static void crowd(void) {
    static MPI_Comm world = WORLD;
    for (int count = 0; count < 100; count++) start_thread(receive_on, &world);
    receive_on(&world);
}

static void main_thread_left(void) {
    static MPI_Comm world = WORLD;
    start_thread(receive_on, &world);
    pthread_exit(NULL);
}

/* The window's service and a progress thread are idle, and so cannot help. */
static void idle_servants(void) {
    static int exposed;
    MPI_Win window;
    MPIX_Stream stream;
    MPI_Win_create(&exposed, sizeof exposed, 1, MPI_INFO_NULL, WORLD, &window);
    MPI_Comm comm = on_streams(1, &stream);
    MPIX_Start_progress_thread(stream);
    if (rank == 0) MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Barrier(WORLD);
    if (rank == 0) receive(1, 1, comm);
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Win_unlock(0, window);
}

/* Hangs that cannot be proved */

static void *never_return(void *unused) {
    for (;;) pause();
    return unused;
}

static void ignore_signal(int number) { (void)number; }
static int query(void *state, MPI_Status *status) { return (void)state, (void)status, MPI_SUCCESS; }
static int release(void *state) { return (void)state, MPI_SUCCESS; }
static int cancel(void *state, int is_complete) { return (void)state, (void)is_complete, MPI_SUCCESS; }

static MPI_Request generalized(void) {
    MPI_Request request;
    MPI_Grequest_start(query, release, cancel, NULL, &request);
    return request;
}

static int never_finish(MPIX_Async_thing thing) { return (void)thing, MPIX_ASYNC_NOPROGRESS; }

static void attach_debugger(void) {
    int ends[2];
    need(pipe(ends) == 0);
    if (fork() == 0) {
        need(ptrace(PTRACE_SEIZE, getppid(), NULL, NULL) == 0 && write(ends[1], "", 1) == 1);
        never_return(NULL);
    }
    close(ends[1]);
    need(read(ends[0], &(char){0}, 1) == 1);
}

/* Each rank has another reason. */
static void doubts(void) {
    MPIX_Stream stream;
    timer_t timer;
    if (rank == 0) start_thread(never_return, NULL);
    if (rank == 1) alarm(3600);
    if (rank == 2) signal(SIGUSR1, ignore_signal);
    if (rank == 3) await(generalized());
    if (rank == 4) MPIX_Stream_create(MPI_INFO_NULL, &stream);
    if (rank == 4) MPIX_Async_start(never_finish, NULL, stream);
    if (rank == 5) need(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0);
    if (rank == 6) attach_debugger();
    receive(3, 0, WORLD);
}

static void open_port(void) {
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm client;
    if (rank == 0) MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Comm_accept(port, MPI_INFO_NULL, 0, WORLD, &client);
}

static void one_is_away(void) {
    if (rank == 0) never_return(NULL);
    receive(0, 6, WORLD);
}

/* Correct programs */

/* Rank 0 waits for rank 1, which does that first. */
static void after(void (*delay)(void)) {
    if (rank == 1) delay();
    MPI_Barrier(WORLD);
}

static void nap(void) { sleep(PAUSE_SECONDS); }

static void spin(void) {
    for (double end = MPI_Wtime() + PAUSE_SECONDS; MPI_Wtime() < end;) {}
}

static void sleeps(void) { after(nap); }
static void computes(void) { after(spin); }

static void reads(void) {
    if (rank == 0) need(getchar() == 'x');
    MPI_Barrier(WORLD);
}

static void *send_late(void *unused) {
    nap();
    send(!rank, 0, WORLD);
    return unused;
}

/* The sender has ended by the time that its message is seen. */
static void late_thread(void) {
    pthread_detach(start_thread(send_late, NULL));
    receive(!rank, 0, WORLD);
}

static void send_on_time(union sigval unused) { (void)unused, send(!rank, 0, WORLD); }

static void timer_thread(void) {
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = send_on_time};
    timer_t timer;
    need(timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    need(timer_settime(timer, 0, &(struct itimerspec){.it_value = {PAUSE_SECONDS, 0}}, NULL) == 0);
    receive(!rank, 0, WORLD);
}

static MPI_Request awaited;

static void complete_awaited(int number) { (void)number, MPI_Grequest_complete(awaited); }

static void signal_handler(void) {
    awaited = generalized();
    signal(SIGALRM, complete_awaited);
    alarm(PAUSE_SECONDS);
    await(awaited);
}

static int send_when_due(MPIX_Async_thing thing) {
    usleep(10000);
    if (MPI_Wtime() < *(double *)MPIX_Async_get_state(thing)) return MPIX_ASYNC_NOPROGRESS;
    send(!rank, 0, WORLD);
    return MPIX_ASYNC_DONE;
}

static void task_on(MPIX_Stream stream) {
    static double due;
    due = MPI_Wtime() + PAUSE_SECONDS;
    MPIX_Async_start(send_when_due, &due, stream);
    receive(!rank, 0, WORLD);
}

static void task(void) { task_on(MPIX_STREAM_NULL); }

static void progress_thread(void) {
    MPIX_Stream stream;
    MPIX_Stream_create(MPI_INFO_NULL, &stream);
    MPIX_Start_progress_thread(stream);
    task_on(stream);
}

static void add_slowly(void *in, void *in_out, int *count, MPI_Datatype *type) {
    (void)count, (void)type, nap();
    *(int *)in_out += *(int *)in;
}

/* The root has long been asleep by the time that its wait runs the program's code. */
static void slow_operation(void) {
    MPI_Op add;
    int sum;
    MPI_Op_create(add_slowly, true, &add);
    if (rank == 1) usleep(600000);
    MPI_Reduce(&rank, &sum, 1, MPI_INT, add, 0, WORLD);
}

/* Rank 1's last word is that it is stalled, and it cannot take that back. */
static void stopped(void) {
    int peer = getpid(), status;
    MPI_Bcast(&peer, 1, MPI_INT, 1, WORLD);
    if (rank == 1) {
        receive(0, 0, WORLD);
        send(0, 0, WORLD);
        return;
    }
    sleep(1);
    need(kill(peer, SIGSTOP) == 0);
    pid_t waker = fork();
    if (waker == 0) nap(), _exit(kill(peer, SIGCONT));
    send(1, 0, WORLD);
    receive(1, 0, WORLD);
    need(waitpid(waker, &status, 0) == waker && status == 0);
}

/* Every rank is stalled for most of the time, and the token passes about when they look up. */
static void slow_token(void) {
    for (int step = 0; step < 12; step++) {
        if (rank == step % size) usleep(248000 + 500 * step), send((rank + 1) % size, 0, WORLD);
        if (rank == (step + 1) % size) receive(step % size, 0, WORLD);
    }
}

static void slow_child(void) {
    MPI_Comm other;
    MPI_Comm_get_parent(&other);
    if (other != MPI_COMM_NULL) {
        nap();
    } else {
        MPI_Comm_spawn(program, (char *[]){"slow_child", NULL}, 1, MPI_INFO_NULL, 0, WORLD, &other,
                       MPI_ERRCODES_IGNORE);
    }
    MPI_Barrier(other);
    MPI_Comm_disconnect(&other);
}

#define CASE(name, level) {#name, name, MPI_THREAD_##level}

static const struct {
    const char *name;
    void (*run)(void);
    int level;
} cases[] = {
    CASE(ring, SINGLE), CASE(large_sends, SINGLE), CASE(straggler, SINGLE), CASE(early_finalize, SINGLE),
    CASE(wrong_tag, MULTIPLE), CASE(wrong_communicator, MULTIPLE), CASE(wrong_index, SINGLE),
    CASE(unattended_inbox, SINGLE), CASE(unattended_ring, MULTIPLE), CASE(waitany, SINGLE),
    CASE(threads, MULTIPLE), CASE(main_thread_left, MULTIPLE), CASE(idle_servants, SINGLE),
    CASE(crowd, MULTIPLE), CASE(doubts, SINGLE), CASE(open_port, SINGLE),
    CASE(one_is_away, SINGLE), CASE(sleeps, SINGLE), CASE(computes, SINGLE),
    CASE(reads, SINGLE), CASE(late_thread, MULTIPLE), CASE(timer_thread, MULTIPLE),
    CASE(signal_handler, SINGLE), CASE(task, SINGLE), CASE(progress_thread, MULTIPLE),
    CASE(slow_operation, SINGLE), CASE(stopped, SINGLE), CASE(slow_token, SINGLE), CASE(slow_child, SINGLE),
};

/* A rank that has ended its session may exit while another still waits for it. */
static int peer_exited(void) {
    MPI_Session session;
    MPI_Group group;
    MPI_Comm comm;
    MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &session);
    MPI_Group_from_session_pset(session, "mpi://WORLD", &group);
    MPI_Comm_create_from_group(group, "all", MPI_INFO_NULL, MPI_ERRORS_ARE_FATAL, &comm);
    MPI_Comm_rank(comm, &rank);
    if (rank == 0) receive(1, 0, named(comm, "all"));
    return MPI_Session_finalize(&session);
}

int main(int argc, char **argv) {
    need(argc == 2);
    program = argv[0];
    if (strcmp(argv[1], "peer_exited") == 0) return peer_exited();
    size_t chosen = 0;
    while (strcmp(argv[1], cases[chosen].name) != 0) need(++chosen < sizeof cases / sizeof *cases);
    int provided;
    MPI_Init_thread(NULL, NULL, cases[chosen].level, &provided);
    MPI_Comm_rank(WORLD, &rank);
    MPI_Comm_size(WORLD, &size);
    cases[chosen].run();
    MPI_Finalize();
    puts("ok");
}
