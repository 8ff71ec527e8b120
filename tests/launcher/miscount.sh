#!/bin/sh
# miscount.sh PROGRAM LOST_CLIENT LIBPMIX MARK: runs the program twice. In between, rank 0 has the
# server lose a client, makes the file MARK to let the others go on, and is late itself.
"$1" || exit
if [ "$PMIX_RANK" = 0 ]; then
    "$2" "$3" && touch "$4" && sleep 1 || exit
fi
until [ -e "$4" ]; do sleep 0.05; done
"$1"
