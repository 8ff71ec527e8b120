/* A preload that makes the rank in LATE_RANK slow to close its connection to the PMIx server, as
 * a busy machine may. It says so each time, which shows that it has had its effect. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

int shutdown(int socket, int how) {
    const char *rank = getenv("PMIX_RANK"), *late = getenv("LATE_RANK");
    Dl_info caller;
    if (rank && late && strcmp(rank, late) == 0 && dladdr(__builtin_return_address(0), &caller) &&
        strstr(caller.dli_fname, "libpmix")) {
        dprintf(STDOUT_FILENO, "late\n");
        usleep(500 * 1000);
    }
    return (int)syscall(SYS_shutdown, socket, how);
}
