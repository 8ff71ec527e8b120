/* Connects to the PMIx server and leaves without a word, so that the server counts one client too
 * few from then on. It makes the same mistake by itself if it sees a connection close before it
 * has noted that client's PMIx_Finalize. The argument is libpmix.so.2's path. */
#include <dlfcn.h>
#include <stddef.h>
#include <unistd.h>

int main(int count, char **arguments) {
    void *library = count > 1 ? dlopen(arguments[1], RTLD_NOW) : NULL;
    int (*init)(void *, void *, size_t) = library ? dlsym(library, "PMIx_Init") : NULL;
    _exit(!init || init(NULL, NULL, 0) != 0);
}
