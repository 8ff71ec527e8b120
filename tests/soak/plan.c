/* Who talks to whom in a round, and what they send. */
#include "soak.h"

static int lanes_reached(const Round *round) {
    return round->arrangement == ONE_MULTIPLEX ? round->lanes : 1;
}

int peers_in(const Round *round) { return ranks * lanes_reached(round); }

Endpoint peer_of(const Round *round, int lane, int peer) {
    return (Endpoint){peer % ranks, round->arrangement == ONE_MULTIPLEX ? peer / ranks : lane};
}

/* Every order of magnitude is as likely as any other. Protocols change near powers of two. */
int draw_size(uint64_t *state, Load load) {
    int range = load.longest - load.shortest, magnitudes = 32 - __builtin_clz(range);
    int bound = range >> draw(state, load.shortest ? 1 : magnitudes);
    int size = draw(state, 4) ? draw(state, bound + 1) : bound + 1 - draw(state, 3);
    return load.shortest + size;
}

static uint64_t number_of(Endpoint endpoint) { return endpoint.rank * MOST_LANES + endpoint.lane; }

Plan new_plan(const Round *round, Endpoint from, Endpoint to) {
    uint64_t state = scramble(scramble(round->seed + number_of(from)) + number_of(to));
    int usual = round->load.messages / (round->lanes * peers_in(round)) + 1;
    Plan plan = {.count = usual / 2 + draw(&state, usual + 1)};
    plan.messages = allocate(plan.count * sizeof *plan.messages);
    plan.cancelled = allocate(plan.count * sizeof *plan.cancelled);
    /* Some pairs keep to the plainest sends, which the fast paths need. */
    bool is_plain = draw(&state, 3) == 0;
    for (Message *message = plan.messages; message < plan.messages + plan.count; message++) {
        message->tag = round->arrangement == ONE_DUPLICATE ? 0 : draw(&state, TAGS);
        message->size = draw_size(&state, round->load);
        message->identity = draw(&state, INT32_MAX);
        message->is_doomed = !is_plain && draw(&state, 8) == 0;
        /* The calls with stream indices have only the standard mode. */
        bool has_modes = !is_plain && round->arrangement != ONE_MULTIPLEX;
        message->mode = has_modes ? draw(&state, MODES) : STANDARD;
    }
    return plan;
}

void free_plan(Plan plan) {
    free(plan.messages);
    free(plan.cancelled);
}
