/* A freed handle of any kind is refused, at once and while later objects of its kind come and go.
 */
#include "support/files.h"

/* More than a slot has generations. */
enum { SUCCESSORS = 130 };

/* `make` and `end` are calls on `handle`, and `use` is one that needs it to be valid. */
#define CHECK_STALENESS(Type, successors, class, make, use, end)                                   \
    do {                                                                                           \
        Type handle;                                                                               \
        describe(#Type);                                                                           \
        SUCCEED(make);                                                                             \
        const Type stale = handle;                                                                 \
        SUCCEED(end);                                                                              \
        for (int round = 0; round <= (successors); round++) {                                      \
            if (round) SUCCEED(make);                                                              \
            const Type fresh = handle;                                                             \
            handle = stale;                                                                        \
            CHECK_ERROR(use, class);                                                               \
            CHECK_ERROR(end, class);                                                               \
            handle = fresh;                                                                        \
            if (round) SUCCEED(end);                                                               \
        }                                                                                          \
    } while (0)

static int handled;

static void handle_error(MPI_Comm *, int *, ...) { handled++; }

static void combine(void *, void *, int *, MPI_Datatype *) {}

static int match_message(MPI_Message *message) {
    MPI_Request request;
    MPI_Isend(NULL, 0, MPI_BYTE, 0, 0, MPI_COMM_SELF, &request);
    MPI_Request_free(&request);
    return MPI_Mprobe(0, 0, MPI_COMM_SELF, message, MPI_STATUS_IGNORE);
}

TEST(a_stale_handle_of_any_kind_is_refused, RANKS(1), PLAIN_INIT) {
    const MPI_Comm self = MPI_COMM_SELF;
    const MPI_Info none = MPI_INFO_NULL;
    int number;
    MPI_Group all;
    MPI_Comm_group(self, &all);
    return_errors(MPI_COMM_WORLD);
    CHECK_STALENESS(MPI_Comm, SUCCESSORS, MPI_ERR_COMM, MPI_Comm_dup(self, &handle),
                    MPI_Barrier(handle), MPI_Comm_free(&handle));
    CHECK_STALENESS(MPI_Group, SUCCESSORS, MPI_ERR_GROUP, MPI_Group_incl(all, 1, &rank, &handle),
                    MPI_Group_size(handle, &number), MPI_Group_free(&handle));
    CHECK_STALENESS(MPI_Datatype, SUCCESSORS, MPI_ERR_TYPE, MPI_Type_dup(MPI_INT, &handle),
                    MPI_Send(&number, 1, handle, MPI_PROC_NULL, 0, self), MPI_Type_free(&handle));
    CHECK_STALENESS(MPI_Op, SUCCESSORS, MPI_ERR_OP, MPI_Op_create(combine, true, &handle),
                    MPI_Op_commutative(handle, &number), MPI_Op_free(&handle));
    CHECK_STALENESS(MPI_Info, SUCCESSORS, MPI_ERR_INFO, MPI_Info_create(&handle),
                    MPI_Info_get_nkeys(handle, &number), MPI_Info_free(&handle));
    CHECK_STALENESS(MPI_Errhandler, SUCCESSORS, MPI_ERR_ERRHANDLER,
                    MPI_Comm_create_errhandler(handle_error, &handle),
                    MPI_Comm_set_errhandler(self, handle), MPI_Errhandler_free(&handle));
    CHECK_STALENESS(
        int, SUCCESSORS, MPI_ERR_KEYVAL,
        MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, MPI_COMM_NULL_DELETE_FN, &handle, NULL),
        MPI_Comm_set_attr(self, handle, NULL), MPI_Comm_free_keyval(&handle));
    CHECK_STALENESS(MPIX_Stream, SUCCESSORS, MPIX_ERR_STREAM, MPIX_Stream_create(none, &handle),
                    MPIX_Stream_progress(handle), MPIX_Stream_free(&handle));
    CHECK_STALENESS(MPI_Session, SUCCESSORS, MPI_ERR_SESSION,
                    MPI_Session_init(none, MPI_ERRORS_RETURN, &handle),
                    MPI_Session_get_num_psets(handle, none, &number),
                    MPI_Session_finalize(&handle));
    CHECK_STALENESS(MPI_Win, SUCCESSORS, MPI_ERR_WIN, MPI_Win_create_dynamic(none, self, &handle),
                    MPI_Win_fence(0, handle), MPI_Win_free(&handle));
    CHECK_STALENESS(MPI_File, SUCCESSORS, MPI_ERR_FILE,
                    MPI_File_open(self, "/proc/self/exe", MPI_MODE_RDONLY, none, &handle),
                    MPI_File_get_amode(handle, &number), MPI_File_close(&handle));

    /* These take the slot that was freed last, which is the one in the cache. */
    enum { GENERATIONS = 64 };
    CHECK_STALENESS(MPI_Request, GENERATIONS - 1, MPI_ERR_REQUEST,
                    MPI_Recv_init(NULL, 0, MPI_BYTE, 0, 0, self, &handle),
                    MPI_Wait(&handle, MPI_STATUS_IGNORE), MPI_Request_free(&handle));
    MPI_Request request;
    CHECK_STALENESS(MPI_Message, GENERATIONS / 4, MPI_ERR_REQUEST, match_message(&handle),
                    MPI_Imrecv(NULL, 0, MPI_BYTE, &handle, &request),
                    MPI_Mrecv(NULL, 0, MPI_BYTE, &handle, MPI_STATUS_IGNORE));
    MPI_Group_free(&all);
}

TEST(a_request_keeps_the_handler_of_its_freed_communicator, RANKS(1), PLAIN_INIT) {
    MPI_Comm comm;
    MPI_Errhandler handler;
    MPI_Request request;
    MPI_Comm_dup(MPI_COMM_SELF, &comm);
    MPI_Comm_create_errhandler(handle_error, &handler);
    MPI_Comm_set_errhandler(comm, handler);
    MPI_Errhandler_free(&handler);
    MPI_Irecv(NULL, 0, MPI_BYTE, 0, 0, comm, &request);
    send_message(0, 0, SMALL, comm);
    MPI_Comm_free(&comm);
    CHECK_ERROR(MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_ERR_TRUNCATE);
    CHECK_EQUAL(handled, 1);
}
