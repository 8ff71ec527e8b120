/* Generalized requests. Each callback adds its letter to a log. */
#include "support/suite.h"

typedef struct {
    MPI_Request request;
    char log[8];
    int query_code, free_code, poll_code;
    int polls_left;
} Operation;

static int query(void *state, MPI_Status *status) {
    Operation *operation = state;
    strcat(operation->log, "q");
    status->MPI_SOURCE = 5;
    status->MPI_TAG = 6;
    MPI_Status_set_elements(status, MPI_BYTE, 7);
    MPI_Status_set_cancelled(status, 0);
    return operation->query_code;
}

static int forget(void *state) {
    Operation *operation = state;
    strcat(operation->log, "f");
    return operation->free_code;
}

static int cancel(void *state, int complete) {
    strcat(((Operation *)state)->log, complete ? "C" : "c");
    return MPI_SUCCESS;
}

static MPI_Request start(Operation *operation) {
    MPI_Grequest_start(query, forget, cancel, operation, &operation->request);
    return operation->request;
}

#define CHECK_LOG(operation, expected) CHECK(!strcmp((operation).log, expected))

TEST(a_generalized_request_calls_back_in_order, RANKS(1), ANY_LEVEL) {
    Operation operation = {.log = ""};
    MPI_Request request = start(&operation);
    MPI_Status status;
    int flag;
    CHECK(!completes(&request));
    MPI_Cancel(&request);
    MPI_Grequest_complete(request);
    MPI_Cancel(&request);
    MPI_Request_get_status(request, &flag, MPI_STATUS_IGNORE);
    CHECK(flag);
    MPI_Wait(&request, &status);
    check_status(&status, 5, 6, 7);
    CHECK_EQUAL(request, MPI_REQUEST_NULL);
    CHECK_LOG(operation, "cCqqf");
}

TEST(the_later_of_free_and_complete_frees, RANKS(1), ANY_LEVEL) {
    Operation early = {.log = ""}, late = {.log = ""};
    MPI_Request requests[] = {start(&early), start(&late)};
    MPI_Request_free(&requests[0]);
    MPI_Grequest_complete(late.request);
    CHECK_LOG(early, "");
    CHECK_LOG(late, "");
    MPI_Grequest_complete(early.request);
    MPI_Request_free(&requests[1]);
    CHECK_LOG(early, "f");
    CHECK_LOG(late, "f");
}

static void *complete_once_asleep(void *operation) {
    wait_until_asleep(process_of(rank));
    MPI_Grequest_complete(((Operation *)operation)->request);
    return NULL;
}

COMMUNICATION_TEST(completing_a_generalized_request_wakes_its_waiter, RANKS(1), MULTIPLE) {
    Operation operation = {.log = ""};
    Buffer received = start_receive(rank, 1, SMALL, comm);
    MPI_Request requests[] = {received.request, start(&operation)};
    pthread_t thread = start_thread(complete_once_asleep, &operation);
    int index;
    MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    CHECK_EQUAL(index, 1);
    CHECK_LOG(operation, "qf");
    join_thread(thread);
    cancel_receive(received);
}

TEST(a_generalized_request_passes_on_its_callbacks_codes, RANKS(1), ANY_LEVEL) {
    Operation operations[] = {{.free_code = MPI_ERR_IO}, {.log = ""}, {.query_code = MPI_ERR_QUOTA}};
    MPI_Request requests[3];
    MPI_Status statuses[2];
    return_errors(MPI_COMM_WORLD);
    for (int i = 0; i < 3; i++) MPI_Grequest_complete(requests[i] = start(&operations[i]));
    CHECK_ERROR(MPI_Grequest_complete(requests[0]), MPI_ERR_REQUEST, "MPI_Grequest_complete");
    CHECK_EQUAL(MPI_Wait(&requests[0], MPI_STATUS_IGNORE), MPI_ERR_IO);
    CHECK_EQUAL(MPI_Waitall(2, &requests[1], statuses), MPI_ERR_IN_STATUS);
    CHECK_EQUAL(statuses[0].MPI_ERROR, MPI_SUCCESS);
    CHECK_EQUAL(statuses[1].MPI_ERROR, MPI_ERR_QUOTA);
    CHECK_LOG(operations[2], "qf");
}

FATAL_TEST(an_error_on_a_generalized_request_reaches_a_handler, RANKS(1), PLAIN_INIT,
           "MPI_Pready") {
    Operation operation = {0};
    MPI_Pready(0, start(&operation));
}

static void start_and_finish_many(int index, void *unused) {
    (void)unused;
    describe("thread %d", index);
    for (int i = 0; i < 30000; i++) {
        Operation operation = {.log = ""};
        MPI_Request request = start(&operation);
        MPI_Grequest_complete(request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK_LOG(operation, "qf");
    }
}

TEST(threads_do_not_confuse_their_generalized_requests, RANKS(1), MULTIPLE) {
    in_threads(4, start_and_finish_many, NULL);
}

static int count_down(void *state, MPI_Status *status) {
    Operation *operation = state;
    CHECK(status);
    CHECK(operation->polls_left > 0);
    if (--operation->polls_left == 0 && !operation->poll_code)
        CHECK_EQUAL(MPI_Grequest_complete(operation->request), MPI_SUCCESS);
    return operation->poll_code;
}

COMMUNICATION_TEST(a_polled_request_completes_itself, RANKS(1), ANY_LEVEL) {
    Operation plain = {.polls_left = 50}, classed = {.polls_left = 3}, freed = {.polls_left = 9};
    MPIX_Grequest_class class;
    MPI_Status statuses[3];
    MPIX_Grequest_class_create(query, forget, cancel, count_down, NULL, &class);
    MPIX_Grequest_start(query, forget, cancel, count_down, NULL, &plain, &plain.request);
    MPIX_Grequest_class_allocate(class, &classed, &classed.request);
    MPIX_Grequest_class_allocate(class, &freed, &freed.request);
    /* The program may not have stored the handles yet. */
    MPIX_Stream_progress(MPIX_STREAM_NULL);
    CHECK_EQUAL(plain.polls_left, 50);

    MPI_Request_free(&(MPI_Request){freed.request});
    Buffer received = start_receive(rank, 1, SMALL, comm);
    send_message(rank, 1, SMALL, comm);
    MPI_Waitall(3, (MPI_Request[]){plain.request, classed.request, received.request}, statuses);
    check_status(&statuses[0], 5, 6, 7);
    check_status(&statuses[1], 5, 6, 7);
    check_received(received, &statuses[2], rank, 1, SMALL);
    CHECK_LOG(plain, "qf");
    CHECK_LOG(classed, "qf");
    CHECK_LOG(freed, "f");
}

TEST(a_failed_poll_ends_its_request, RANKS(1), ANY_LEVEL) {
    Operation operation = {.polls_left = 1, .poll_code = MPI_ERR_IO};
    MPI_Request request;
    return_errors(MPI_COMM_WORLD);
    CHECK_ERROR(MPIX_Grequest_start(query, forget, cancel, NULL, NULL, NULL, &request), MPI_ERR_ARG,
                "poll_fn");
    CHECK_ERROR(MPIX_Grequest_class_allocate(0, NULL, &request), MPI_ERR_ARG, "greq_class is 0");
    MPIX_Grequest_start(query, forget, cancel, count_down, NULL, &operation, &request);
    CHECK_EQUAL(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_IO);
    CHECK_LOG(operation, "f");
}

static void poll_many(int index, void *unused) {
    (void)unused;
    describe("thread %d", index);
    for (int i = 0; i < 500; i++) {
        Operation operation = {.polls_left = 1 + i % 3};
        MPIX_Grequest_start(query, forget, cancel, count_down, NULL, &operation,
                            &operation.request);
        MPI_Wait(&(MPI_Request){operation.request}, MPI_STATUS_IGNORE);
        CHECK_LOG(operation, "qf");
    }
}

TEST(threads_poll_each_others_requests, RANKS(1), MULTIPLE) { in_threads(3, poll_many, NULL); }
