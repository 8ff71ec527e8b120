/* Inter-communicators. The even ranks are one group and the odd ones, in reverse, the other. */
#include "support/groups.h"

static Members side(int parity) { return parity ? every(-2, ranks - 1 - ranks % 2) : every(2, 0); }
static Members local(void) { return side(rank % 2); }
static Members remote(void) { return side(1 - rank % 2); }

static MPI_Comm own_side(MPI_Comm parent) {
    MPI_Comm half;
    MPI_Comm_split(parent, rank % 2, rank_among(local()), &half);
    return half;
}

/* Each group's last rank leads, and the others pass nonsense for what only a leader needs. */
static MPI_Comm new_inter(MPI_Comm parent) {
    MPI_Comm half = own_side(parent), inter;
    int leader = local().size - 1, remote_leader = remote().world_rank[remote().size - 1];
    if (rank_among(local()) != leader) parent = MPI_COMM_NULL, remote_leader = -9;
    MPI_Intercomm_create(half, leader, parent, remote_leader, 5, &inter);
    MPI_Comm_free(&half);
    return inter;
}

COMMUNICATION_TEST(messages_cross_an_intercommunicator, RANKS(2, 3, 7), ANY_LEVEL) {
    Buffer wild = start_receive(MPI_ANY_SOURCE, MPI_ANY_TAG, SMALL, comm);
    MPI_Comm inter = new_inter(comm);
    cancel_receive(wild);
    int last = remote().size - 1;
    if (rank_among(local()) == local().size - 1) FOR_EACH_SIZE(size) {
        Buffer sent = start_send(last, 1, size, inter), room = incoming(size);
        MPI_Status status;
        MPI_Probe(MPI_ANY_SOURCE, 1, inter, &status);
        check_status(&status, last, 1, size);
        MPI_Recv(room.bytes, size, MPI_BYTE, last, 1, inter, MPI_STATUS_IGNORE);
        check_message(room.bytes, remote().world_rank[last], 1, size);
        release(room);
        finish_send(sent);
    }
    MPI_Barrier(comm);
    for (int way = 0; way < DUPLICATION_WAYS; way++)
        check_intercomm(duplicate(inter, way), local(), remote());
    check_intercomm(inter, local(), remote());
}

COMMUNICATION_TEST(merging_two_groups, RANKS(2, 5), ANY_LEVEL) {
    MPI_Comm inter = new_inter(comm), merged;
    for (int high = 0; high < 2; high++) {
        MPI_Intercomm_merge(inter, rank % 2 == high ? 7 : 0, &merged);
        check_intracomm(merged, joined(side(1 - high), side(high)));
        MPI_Intercomm_merge(inter, high, &merged);
        check_intracomm(merged, joined(side(0), side(1)));
    }
    MPI_Comm_free(&inter);
}

COMMUNICATION_TEST(parts_of_an_intercommunicator, RANKS(7), ANY_LEVEL) {
    MPI_Comm inter = new_inter(comm), part;
    /* Colour 2 is on one side only. */
    MPI_Comm_split(inter, (int[]){0, 0, 0, 1, 1, MPI_UNDEFINED, 2}[rank], -rank, &part);
    Members locals[] = {MEMBERS(2, 0), MEMBERS(1), MEMBERS(2, 0), MEMBERS(3),
                        MEMBERS(4),    NOBODY,     MEMBERS(6)};
    check_intercomm(part, locals[rank], locals[(int[]){1, 0, 1, 4, 3, 5, 5}[rank]]);

    Members chosen[] = {MEMBERS(6, 2), MEMBERS(1, 3, 5)};
    MPI_Comm_create(inter, group_of(chosen[rank % 2]), &part);
    check_intercomm(part, chosen[rank % 2], chosen[1 - rank % 2]);
    MPI_Comm_create(inter, rank % 2 ? MPI_GROUP_EMPTY : group_of(chosen[0]), &part);
    CHECK_EQUAL(part, MPI_COMM_NULL);

    int result;
    MPI_Comm_split(inter, 0, rank, &part);
    MPI_Comm_compare(inter, part, &result);
    CHECK_EQUAL(result, MPI_SIMILAR);
    MPI_Comm half = own_side(comm);
    MPI_Comm_compare(inter, half, &result);
    CHECK_EQUAL(result, MPI_UNEQUAL);
    check_intracomm(half, local());
    check_intercomm(part, every(2, rank % 2), every(2, 1 - rank % 2));
    MPI_Comm_free(&inter);
}

TEST(other_ways_to_the_remote_leader, RANKS(2, 5), ANY_LEVEL) {
    MPI_Comm peers = new_inter(MPI_COMM_WORLD), inter;
    MPI_Intercomm_create(own_side(MPI_COMM_WORLD), 0, peers, 0, 0, &inter);
    check_intercomm(inter, local(), remote());

    MPI_Group ours = group_of(local());
    MPI_Group theirs = rank_among(local()) == 0 ? group_of(remote()) : MPI_GROUP_NULL;
    MPI_Intercomm_create_from_groups(ours, 0, theirs, 0, "halves", MPI_INFO_NULL,
                                     MPI_ERRORS_RETURN, &inter);
    CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, ranks, 0, inter), MPI_ERR_RANK);
    check_intercomm(inter, local(), remote());
    MPI_Intercomm_create_from_groups(ours, 0, MPI_GROUP_EMPTY, 0, "none", MPI_INFO_NULL,
                                     MPI_ERRORS_RETURN, &inter);
    CHECK_EQUAL(inter, MPI_COMM_NULL);
}

static int streams_given_by(int world_rank) { return 1 + world_rank % 3; }

TEST(streams_on_an_intercommunicator, RANKS(2, 5), ANY_LEVEL) {
    MPI_Comm inter = new_inter(MPI_COMM_WORLD), multiplex, single;
    MPIX_Stream streams[] = {new_stream(), MPIX_STREAM_NULL, new_stream()};
    int own_last = streams_given_by(rank) - 1;
    MPIX_Stream_comm_create_multiplex(inter, own_last + 1, streams, &multiplex);
    MPIX_Stream_comm_create(inter, streams[2], &single);
    MPI_Comm_free(&inter);
    MPI_Comm copy = duplicate(multiplex, 2);
    CHECK_EQUAL(stream_of(copy, own_last), streams[own_last]);
    return_errors(copy);

    MPI_Request requests[2 * MOST_RANKS];
    MPI_Status statuses[2 * MOST_RANKS];
    int senders[MOST_RANKS], peers = remote().size;
    for (int i = 0; i < peers; i++) {
        int last = streams_given_by(remote().world_rank[i]) - 1;
        CHECK_ERROR(MPIX_Stream_send(NULL, 0, MPI_INT, i, 0, copy, 0, last + 1), MPI_ERR_ARG);
        CHECK_ERROR(MPIX_Stream_send(NULL, 0, MPI_INT, i, 0, copy, own_last + 1, 0), MPI_ERR_ARG);
        MPIX_Stream_isend(&rank, 1, MPI_INT, i, 0, copy, own_last, last, &requests[i]);
        MPIX_Stream_irecv(&senders[i], 1, MPI_INT, i, 0, copy, last, own_last,
                          &requests[peers + i]);
    }
    CHECK_EQUAL(MPI_Waitall(2 * peers, requests, statuses), MPI_SUCCESS);
    for (int i = 0; i < peers; i++) CHECK_EQUAL(senders[i], remote().world_rank[i]);
    check_intercomm(copy, local(), remote());
    int count;
    MPI_Allreduce(&(int){1}, &count, 1, MPI_INT, MPI_SUM, single);
    CHECK_EQUAL(count, peers);
    check_intercomm(single, local(), remote());

    MPI_Comm merged;
    MPI_Intercomm_merge(multiplex, rank % 2, &merged);
    CHECK_EQUAL(stream_of(merged, 0), MPIX_STREAM_NULL);
    check_intracomm(merged, joined(side(0), side(1)));
    MPI_Comm_disconnect(&multiplex);
    CHECK_EQUAL(multiplex, MPI_COMM_NULL);
}

COMMUNICATION_TEST(bad_arguments_with_intercommunicators, RANKS(3), PLAIN_INIT) {
    return_errors(comm);
    MPI_Comm inter = new_inter(comm), child = MPI_COMM_NULL;
    int size;
    /* The first call goes the ordinary way, and the second meets the shortcut's own test. */
    for (int attempt = 0; attempt < 2; attempt++)
        CHECK_ERROR(MPI_Send(NULL, 0, MPI_INT, remote().size, 0, inter), MPI_ERR_RANK,
                    "remote group");
    CHECK_ERROR(MPI_Comm_remote_size(comm, &size), MPI_ERR_COMM, "not an inter-communicator");
    CHECK_ERROR(MPI_Intercomm_merge(comm, 0, &child), MPI_ERR_COMM, "intercomm is");
    CHECK_ERROR(MPI_Comm_create_group(inter, MPI_GROUP_EMPTY, 0, &child), MPI_ERR_COMM,
                "is an inter-communicator");
    CHECK_ERROR(MPI_Cart_create(inter, 0, NULL, NULL, 0, &child), MPI_ERR_COMM, "comm_old is");
    CHECK_ERROR(MPI_Intercomm_create(inter, 0, comm, 0, 0, &child), MPI_ERR_COMM, "local_comm is");
    CHECK_ERROR(MPI_Intercomm_create(comm, 3, comm, 0, 0, &child), MPI_ERR_RANK,
                "local_leader is 3");
    CHECK_ERROR(MPI_Intercomm_create(comm, 1, comm, 1, 0, &child), MPI_ERR_COMM,
                "also in the remote");

    /* A leader's mistake leaves nobody in its group waiting. */
    int code = MPI_Intercomm_create(comm, 1, comm, 3, 0, &child);
    if (rank == 1) CHECK_ERROR(code, MPI_ERR_RANK, "remote_leader is 3");
    if (rank != 1) CHECK_ERROR(code, MPI_ERR_OTHER, "leader, rank 1");
    CHECK_EQUAL(child, MPI_COMM_NULL);
    check_intercomm(inter, local(), remote());
}
