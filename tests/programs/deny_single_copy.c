/* deny_single_copy PROGRAM [ARGUMENT ...]: runs a program as a container would, with
 * process_vm_readv and process_vm_writev failing with EPERM. Its children inherit that. */
#define _GNU_SOURCE
#include "../suite/support/refusal.h"

#include <err.h>
#include <sys/uio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    if (argc < 2) errx(2, "usage: %s PROGRAM [ARGUMENT ...]", argv[0]);

    if (!refuse_system_call(SYS_process_vm_readv) || !refuse_system_call(SYS_process_vm_writev))
        err(1, "installing the filter");

    if (process_vm_readv(getpid(), NULL, 0, NULL, 0, 0) != -1 || errno != EPERM ||
        process_vm_writev(getpid(), NULL, 0, NULL, 0, 0) != -1 || errno != EPERM)
        errx(1, "the filter has no effect");

    execvp(argv[1], argv + 1);
    err(127, "%s", argv[1]);
}
