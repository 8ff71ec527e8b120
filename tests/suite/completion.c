/* The wait, test and get-status families. */
#include "support/suite.h"

/* Three calls of each shape: one blocks, one polls, and one polls and leaves the request. */
typedef enum { WAIT, TEST, GET_STATUS, FAMILIES } Family;

/* Each of these makes one call and returns its error code. */

static int one(Family family, MPI_Request *request, int *done, MPI_Status *status) {
    if (family == TEST) return MPI_Test(request, done, status);
    if (family == GET_STATUS) return MPI_Request_get_status(*request, done, status);
    *done = true;
    return MPI_Wait(request, status);
}

static int any(Family family, int count, MPI_Request *requests, int *index, int *done,
               MPI_Status *status) {
    if (family == TEST) return MPI_Testany(count, requests, index, done, status);
    if (family == GET_STATUS)
        return MPI_Request_get_status_any(count, requests, index, done, status);
    *done = true;
    return MPI_Waitany(count, requests, index, status);
}

static int some(Family family, int count, MPI_Request *requests, int *found, int *indices,
                MPI_Status *statuses) {
    if (family == TEST) return MPI_Testsome(count, requests, found, indices, statuses);
    if (family == GET_STATUS)
        return MPI_Request_get_status_some(count, requests, found, indices, statuses);
    return MPI_Waitsome(count, requests, found, indices, statuses);
}

static int all(Family family, int count, MPI_Request *requests, int *done, MPI_Status *statuses) {
    if (family == TEST) return MPI_Testall(count, requests, done, statuses);
    if (family == GET_STATUS) return MPI_Request_get_status_all(count, requests, done, statuses);
    *done = true;
    return MPI_Waitall(count, requests, statuses);
}

/* A null request and an inactive one, then receives whose tags are their indices. */
enum { NULL_REQUEST, INACTIVE, FIRST_ACTIVE, COUNT = FIRST_ACTIVE + 3 };
static const int SIZES[COUNT] = {[FIRST_ACTIVE] = SMALL, LARGE, 3000};

typedef struct {
    Family family;
    Buffer buffers[COUNT];
    MPI_Request requests[COUNT];
} Set;

static Set start_set(Family family, int count, MPI_Comm comm) {
    describe("family %d", family);
    Set set = {.family = family, .requests[NULL_REQUEST] = MPI_REQUEST_NULL};
    MPI_Recv_init(NULL, 0, MPI_BYTE, previous, INACTIVE, comm, &set.requests[INACTIVE]);
    for (int i = FIRST_ACTIVE; i < count; i++) {
        set.buffers[i] = start_receive(previous, i, SIZES[i], comm);
        set.requests[i] = set.buffers[i].request;
    }
    MPI_Barrier(comm);
    return set;
}

static void check_completed(Set *set, int index, const MPI_Status *status) {
    if (set->family == GET_STATUS) {
        check_status(status, previous, index, SIZES[index]);
        finish_receive(set->buffers[index], previous, index, SIZES[index]);
        set->requests[index] = MPI_REQUEST_NULL;
    } else {
        CHECK_EQUAL(set->requests[index], MPI_REQUEST_NULL);
        check_received(set->buffers[index], status, previous, index, SIZES[index]);
    }
}

static void free_set(Set *set) {
    CHECK(set->requests[INACTIVE] != MPI_REQUEST_NULL);
    MPI_Request_free(&set->requests[INACTIVE]);
}

/* Sends one message at a time, last first, and has `complete` find just that one. */
static void one_at_a_time(void (*complete)(Set *, int index, MPI_Status *), MPI_Comm comm) {
    for (Family family = 0; family < FAMILIES; family++) {
        Set set = start_set(family, COUNT, comm);
        for (int index = COUNT - 1; index >= FIRST_ACTIVE; index--) {
            MPI_Status statuses[COUNT];
            Buffer sent = start_send(next, index, SIZES[index], comm);
            complete(&set, index, statuses);
            check_completed(&set, index, statuses);
            finish_send(sent);
            MPI_Barrier(comm);
        }
        free_set(&set);
    }
}

static void complete_one(Set *set, int index, MPI_Status *status) {
    for (int done = 0; !done;) one(set->family, &set->requests[index], &done, status);
}

static void complete_any(Set *set, int expected, MPI_Status *status) {
    int index, done = 0;
    while (!done) any(set->family, COUNT, set->requests, &index, &done, status);
    CHECK_EQUAL(index, expected);
}

static void complete_some(Set *set, int expected, MPI_Status *statuses) {
    int indices[COUNT], found = 0;
    while (!found) some(set->family, COUNT, set->requests, &found, indices, statuses);
    CHECK_EQUAL(found, 1);
    CHECK_EQUAL(indices[0], expected);
}

COMMUNICATION_TEST(completing_one, RANKS(1, 2, 3), ANY_LEVEL) { one_at_a_time(complete_one, comm); }

COMMUNICATION_TEST(completing_any, RANKS(1, 2, 3), ANY_LEVEL) { one_at_a_time(complete_any, comm); }

COMMUNICATION_TEST(completing_some, RANKS(1, 2, 3), ANY_LEVEL) {
    one_at_a_time(complete_some, comm);
}

static void send_from(int first, MPI_Comm comm) {
    for (int i = first; i < COUNT; i++) send_message(next, i, SIZES[i], comm);
}

static void await_without_completing(int count, MPI_Request *requests) {
    for (int done = 0; !done;) all(GET_STATUS, count, requests, &done, MPI_STATUSES_IGNORE);
}

COMMUNICATION_TEST(some_reports_all_that_are_complete, RANKS(1, 2), ANY_LEVEL) {
    for (Family family = 0; family < FAMILIES; family++) {
        Set set = start_set(family, COUNT, comm);
        send_from(FIRST_ACTIVE, comm);
        await_without_completing(COUNT, set.requests);
        MPI_Status statuses[COUNT];
        int indices[COUNT], found;
        some(family, COUNT, set.requests, &found, indices, statuses);
        CHECK_EQUAL(found, COUNT - FIRST_ACTIVE);
        for (int i = 0; i < found; i++) check_completed(&set, indices[i], &statuses[i]);
        free_set(&set);
    }
}

COMMUNICATION_TEST(completing_all, RANKS(1, 2, 3), ANY_LEVEL) {
    for (Family family = 0; family < FAMILIES; family++) {
        Set set = start_set(family, COUNT, comm);
        MPI_Status statuses[COUNT];
        int done;
        send_from(FIRST_ACTIVE + 1, comm);
        await_without_completing(COUNT - FIRST_ACTIVE - 1, &set.requests[FIRST_ACTIVE + 1]);
        if (family != WAIT) {
            /* With one request outstanding, none of the others may change. */
            all(family, COUNT, set.requests, &done, statuses);
            CHECK(!done);
            for (int i = FIRST_ACTIVE; i < COUNT; i++)
                CHECK_EQUAL(set.requests[i], set.buffers[i].request);
        }
        MPI_Barrier(comm);
        send_message(next, FIRST_ACTIVE, SIZES[FIRST_ACTIVE], comm);
        for (done = 0; !done;) all(family, COUNT, set.requests, &done, statuses);
        for (int i = 0; i < FIRST_ACTIVE; i++) check_empty_status(&statuses[i]);
        for (int i = FIRST_ACTIVE; i < COUNT; i++) check_completed(&set, i, &statuses[i]);
        free_set(&set);
    }
}

/* A wait for all passes over runs of like handles, so the odd one stands at each place in turn. */
COMMUNICATION_TEST(all_notices_the_odd_handle_in_any_run, RANKS(1), ANY_LEVEL) {
    enum { RUN = 75 };
    return_errors(comm);
    for (int odd = 0; odd < 3 * RUN; odd++) {
        describe("place %d", odd);
        MPI_Request requests[3 * RUN], before[3 * RUN], stale;
        int sent[RUN], received[RUN];
        MPI_Irecv(received, 1, MPI_INT, 0, 0, comm, &stale);
        MPI_Send(&odd, 1, MPI_INT, 0, 0, comm);
        MPI_Wait(&(MPI_Request){stale}, MPI_STATUS_IGNORE);
        for (int i = 0; i < RUN; i++) {
            sent[i] = odd + i;
            MPI_Irecv(&received[i], 1, MPI_INT, 0, i, comm, &requests[i]);
            MPI_Isend(&sent[i], 1, MPI_INT, 0, i, comm, &requests[RUN + i]);
            requests[2 * RUN + i] = MPI_REQUEST_NULL;
        }
        MPI_Request proper = requests[odd];
        requests[odd] = stale;
        memcpy(before, requests, sizeof before);
        int code = MPI_Waitall(3 * RUN, requests, MPI_STATUSES_IGNORE);
        CHECK_ERROR(code, MPI_ERR_REQUEST, "MPI_Waitall");
        CHECK(!memcmp(before, requests, sizeof before));

        requests[odd] = proper;
        CHECK_EQUAL(MPI_Waitall(3 * RUN, requests, MPI_STATUSES_IGNORE), MPI_SUCCESS);
        for (int i = 0; i < 3 * RUN; i++) CHECK_EQUAL(requests[i], MPI_REQUEST_NULL);
        CHECK(!memcmp(received, sent, sizeof sent));
    }
}

COMMUNICATION_TEST(polls_report_that_nothing_is_complete, RANKS(1, 2), ANY_LEVEL) {
    for (Family family = TEST; family < FAMILIES; family++) {
        Set set = start_set(family, COUNT, comm);
        MPI_Status statuses[COUNT];
        int done, found, indices[COUNT];
        one(family, &set.requests[FIRST_ACTIVE], &done, statuses);
        CHECK(!done);
        any(family, COUNT, set.requests, indices, &done, statuses);
        CHECK(!done && indices[0] == MPI_UNDEFINED);
        some(family, COUNT, set.requests, &found, indices, statuses);
        CHECK_EQUAL(found, 0);
        for (int i = FIRST_ACTIVE; i < COUNT; i++) cancel_receive(set.buffers[i]);
        free_set(&set);
    }
}

COMMUNICATION_TEST(null_and_inactive_requests_count_as_complete, RANKS(1, 2), ANY_LEVEL) {
    for (Family family = 0; family < FAMILIES; family++) {
        Set set = start_set(family, FIRST_ACTIVE, comm);
        for (int count = 0; count <= FIRST_ACTIVE; count++) {
            MPI_Status statuses[COUNT];
            int done = 0, found, indices[COUNT];
            memset(statuses, UNTOUCHED, sizeof statuses);
            any(family, count, set.requests, indices, &done, statuses);
            CHECK(done && indices[0] == MPI_UNDEFINED);
            check_empty_status(statuses);
            some(family, count, set.requests, &found, indices, statuses);
            CHECK_EQUAL(found, MPI_UNDEFINED);
            all(family, count, set.requests, &done, statuses);
            CHECK(done);
        }
        for (int i = 0, done; i < FIRST_ACTIVE; i++) {
            MPI_Status status;
            one(family, &set.requests[i], &done, memset(&status, UNTOUCHED, sizeof status));
            CHECK(done);
            check_empty_status(&status);
        }
        free_set(&set);
    }
}

/* ---- Failures: the middle one of three receives is truncated ---- */

enum { BEFORE, TRUNCATED, AFTER, THREE };

static void start_three(MPI_Request requests[THREE], MPI_Comm comm) {
    static PER_RANK int room[THREE], sent[2];
    return_errors(comm);
    for (int i = 0; i < THREE; i++) {
        MPI_Irecv(&room[i], 1, MPI_INT, previous, i, comm, &requests[i]);
        MPI_Send(sent, i == TRUNCATED ? 2 : 1, MPI_INT, next, i, comm);
    }
    pass_around(THREE, 0, comm);
}

static void check_outcome(int index, const MPI_Status *status) {
    CHECK_ERROR(status->MPI_ERROR, index == TRUNCATED ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
    CHECK_EQUAL(status->MPI_TAG, index);
}

COMMUNICATION_TEST(all_reports_each_failure_in_its_status, RANKS(1, 2), ANY_LEVEL) {
    for (Family family = WAIT; family <= TEST; family++) {
        MPI_Request requests[THREE];
        MPI_Status statuses[THREE];
        start_three(requests, comm);
        memset(statuses, UNTOUCHED, sizeof statuses);
        CHECK_ERROR(all(family, THREE, requests, &(int){0}, statuses), MPI_ERR_IN_STATUS);
        for (int i = 0; i < THREE; i++) {
            /* The standard lets a call stop at a failure, and mark the others as pending. */
            if (i != TRUNCATED && statuses[i].MPI_ERROR == MPI_ERR_PENDING)
                statuses[i].MPI_ERROR = MPI_Wait(&requests[i], &statuses[i]);
            check_outcome(i, &statuses[i]);
            CHECK_EQUAL(requests[i], MPI_REQUEST_NULL);
        }
    }
}

COMMUNICATION_TEST(some_reports_each_failure_in_its_status, RANKS(1, 2), ANY_LEVEL) {
    for (Family family = WAIT; family <= TEST; family++) {
        MPI_Request requests[THREE];
        MPI_Status statuses[THREE];
        int found, indices[THREE];
        start_three(requests, comm);
        memset(statuses, UNTOUCHED, sizeof statuses);
        CHECK_ERROR(some(family, THREE, requests, &found, indices, statuses), MPI_ERR_IN_STATUS);
        CHECK_EQUAL(found, THREE);
        for (int i = 0; i < found; i++) check_outcome(indices[i], &statuses[i]);
    }
}

COMMUNICATION_TEST(any_returns_the_failure_itself, RANKS(1, 2), ANY_LEVEL) {
    for (Family family = WAIT; family <= TEST; family++) {
        MPI_Request requests[THREE];
        start_three(requests, comm);
        for (int i = 0, index, done; i < THREE; i++) {
            int code = any(family, THREE, requests, &index, &done, MPI_STATUS_IGNORE);
            CHECK(done && index != MPI_UNDEFINED);
            CHECK_ERROR(code, index == TRUNCATED ? MPI_ERR_TRUNCATE : MPI_SUCCESS);
        }
    }
}

/* The standard reserves the field for calls that return MPI_ERR_IN_STATUS. */
COMMUNICATION_TEST(success_leaves_the_error_field_alone, RANKS(1, 2), ANY_LEVEL) {
    MPI_Status status = {.MPI_ERROR = 12345};
    Buffer received = start_receive(previous, 0, SMALL, comm);
    for (int tag = 0; tag < 2; tag++) send_message(next, tag, SMALL, comm);
    MPI_Wait(&received.request, &status);
    CHECK_EQUAL(status.MPI_ERROR, 12345);
    MPI_Recv(received.bytes, SMALL, MPI_BYTE, previous, 1, comm, &status);
    CHECK_EQUAL(status.MPI_ERROR, 12345);
    check_received(received, &status, previous, 1, SMALL);
}
