/* Stands in for a driver that is damaged: it ends whatever process loads it. */
#include <signal.h>

__attribute__((constructor)) static void crash(void) { raise(SIGKILL); }
