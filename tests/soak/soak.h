/* The soak: rounds of random traffic, each of which follows from the seed and its number.
 *
 * A *lane* is one thread's part in a round, and its *peers* are the lanes that it talks to. Both
 * ends of a pair work out the same plan of messages. Timing decides which cancels succeed and what
 * a wildcard takes, so a lane keeps a receipt of each receive, and audits them all at the end. */
#pragma once

#include "../suite/support/suite.h"

enum { MOST_LANES = 4, TAGS = 4, ANY = -1 };

typedef enum {
    OWN_STREAMS,    /* a stream communicator for each lane */
    ONE_MULTIPLEX,  /* every lane talks to every lane of every rank */
    OWN_DUPLICATES, /* a plain communicator for each lane */
    ONE_DUPLICATE,  /* the lanes share a plain communicator, and each has one tag */
    ARRANGEMENTS
} Arrangement;

typedef struct {
    const char *name;
    /* About so many messages reach each rank. */
    int messages;
    int shortest, longest;
    /* No receive is posted until all messages have been sent. */
    bool is_unexpected;
} Load;

typedef struct {
    uint64_t seed;
    char name[120];
    Arrangement arrangement;
    Load load;
    int lanes;
    /* For each lane, the communicator under test, and a duplicate for everything else. */
    MPI_Comm data[MOST_LANES], control[MOST_LANES];
} Round;

typedef struct {
    int rank, lane;
} Endpoint;

static inline int draw(uint64_t *state, int bound) { return scramble((*state)++) % bound; }

/* ---- What is sent (plan.c) ---- */

typedef enum { STANDARD, SYNCHRONOUS, BUFFERED, PERSISTENT, MODES } Mode;

typedef struct {
    int tag, size;
    /* Stands for the tag in write_message, so that no two messages have the same bytes. */
    int identity;
    Mode mode;
    /* Its sender will try to cancel it. */
    bool is_doomed;
} Message;

typedef struct {
    int count;
    Message *messages;
    /* For each message. The sender fills this in, and then reports it to the receiver. */
    bool *cancelled;
} Plan;

int peers_in(const Round *round);
Endpoint peer_of(const Round *round, int lane, int peer);
int draw_size(uint64_t *state, Load load);
Plan new_plan(const Round *round, Endpoint from, Endpoint to);
void free_plan(Plan plan);

/* ---- Buffers that are contiguous or not (layout.c) ---- */

/* The message's first `turn` bytes are at the end of the buffer, and the rest at its start. */
typedef struct {
    Buffer buffer;
    int turn, count;
    MPI_Datatype type;
} Layout;

Layout new_layout(uint64_t *state, int size);
/* Called as soon as the operation has started. */
void free_type(Layout *layout);
void fill(Layout layout, int identity);
/* Releases the buffer, and returns a copy of the `size` bytes that it has received. */
unsigned char *empty(Layout layout, int size);

/* ---- Judging what was received (audit.c) ---- */

/* Any field may be ANY. */
typedef struct {
    int rank, lane, tag;
} Pattern;

typedef struct {
    /* Rises with each receive that the lane posts. */
    long turn;
    Pattern pattern;
    /* What a probe had announced, or ANY. */
    int probed_size;
    int peer, tag, size;
    unsigned char *bytes;
} Receipt;

bool admits(Pattern pattern, Endpoint sender, int tag);
/* `plans` has what each peer sent. Frees the receipts' bytes. */
void audit(const Round *round, int lane, const Plan *plans, Receipt *receipts, int count);

/* ---- A lane's two halves (sender.c, receiver.c), and the whole (lane.c) ---- */

typedef struct {
    const Round *round;
    Endpoint self;
    int peers;
    uint64_t state;
} Lane;

/* What travels on the control communicator. */
typedef enum { REPORT, RELAY, FAREWELL } Topic;

bool is_multiplex(const Lane *lane);
/* A plan's tag or ANY, as MPI is given it. */
int tag_in(const Lane *lane, int tag);
MPI_Request tell(const Lane *lane, int peer, Topic topic, const void *bytes, int size);
MPI_Request hear(const Lane *lane, int peer, Topic topic, void *bytes, int size);

typedef struct Sender Sender;
Sender *new_sender(Lane *lane);
/* Takes a step, which needs nothing of any peer's program. False once the reports are out. */
bool advance_sender(Sender *sender);
void finish_sender(Sender *sender);

typedef struct Receiver Receiver;
Receiver *new_receiver(Lane *lane);
/* Takes a step. False once every message that was not cancelled is in. */
bool advance_receiver(Receiver *receiver, bool may_block);
void finish_receiver(Receiver *receiver);

void run_lane(int lane, void *round);

/* This rank's totals (rounds.c). */
typedef enum { MESSAGES, BYTES, CANCELLED_SENDS, CANCELLED_RECEIVES, TOTALS } Total;
extern atomic_long totals[TOTALS];

/* ---- What the process holds (holdings.c) ---- */

typedef enum { HEAP_KIB, PRIVATE_KIB, SHARED_KIB, DESCRIPTORS, RESOURCES } Resource;

typedef struct {
    long of[RESOURCES];
} Holdings;

Holdings holdings(void);
void check_flat(Holdings before, Holdings after);
