/* What a process holds between rounds, and how much that may grow. */
#include "soak.h"

#include <dirent.h>
#include <malloc.h>
#include <stdio.h>

/* Pools and queues keep the room of their fullest moment, which depends on timing. So each resource
 * has a margin. It does not grow with the soak's length, as a leak does. */
static const struct {
    const char *name;
    long margin;
} LIMITS[RESOURCES] = {
    [HEAP_KIB] = {"KiB of heap", 8 * KIB},
    [PRIVATE_KIB] = {"KiB of private memory", 16 * KIB},
    [SHARED_KIB] = {"KiB of shared memory", 32 * KIB},
    [DESCRIPTORS] = {"descriptors", 64},
};

/* malloc_trim cannot shrink a thread's own arena, whose spare megabytes would pass for growth. */
BEFORE_INIT(soak) { CHECK(mallopt(M_ARENA_MAX, 1)); }

static long private_kib(void) {
    char line[256];
    long kib = -1;
    FILE *file = fopen("/proc/self/status", "r");
    CHECK(file);
    while (fgets(line, sizeof line, file)) sscanf(line, "RssAnon: %ld", &kib);
    fclose(file);
    CHECK(kib > 0);
    return kib;
}

static long descriptors(void) {
    long count = 0;
    DIR *directory = opendir("/proc/self/fd");
    CHECK(directory);
    while (readdir(directory)) count++;
    closedir(directory);
    return count;
}

Holdings holdings(void) {
    malloc_trim(0);
    struct mallinfo2 heap = mallinfo2();
    return (Holdings){{
        [HEAP_KIB] = (heap.uordblks + heap.hblkhd) / KIB,
        [PRIVATE_KIB] = private_kib(),
        [SHARED_KIB] = shared_memory_mib() * KIB,
        [DESCRIPTORS] = descriptors(),
    }};
}

void check_flat(Holdings before, Holdings after) {
    for (Resource it = 0; it < RESOURCES; it++) {
        if (rank == 0) printf("%s: %ld, then %ld\n", LIMITS[it].name, before.of[it], after.of[it]);
        if (after.of[it] > before.of[it] + LIMITS[it].margin)
            FAIL("%ld %s have become %ld", before.of[it], LIMITS[it].name, after.of[it]);
    }
}
