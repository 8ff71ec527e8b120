"""Streams from Python: each thread has an mpi4py communicator on a stream of its own.

    pip install mpi4py && mpiexec -n 2 python streams.py

mpi4py does not wrap the calls that make streams, so ctypes makes those. All else is mpi4py.
"""

# The package is installed where the type checker does not look.
# mypy: disable-error-code="import-not-found"

import ctypes
from array import array
from concurrent.futures import ThreadPoolExecutor

from mpi4py import MPI

THREADS = 2
ROUNDS = 1000

# Through mpi4py's own module, so that this is the library that it has loaded.
library = ctypes.CDLL(MPI.__file__)


def on_new_stream(parent: MPI.Intracomm) -> MPI.Intracomm:
    """The ranks of `parent`, on a stream. Calls on the result must not overlap."""
    stream, comm = ctypes.c_int(), ctypes.c_int()
    code = library.MPIX_Stream_create(MPI.INFO_NULL.py2f(), ctypes.byref(stream))
    code = code or library.MPIX_Stream_comm_create(parent.py2f(), stream, ctypes.byref(comm))
    # The stream lives as long as its communicator.
    code = code or library.MPIX_Stream_free(ctypes.byref(stream))
    if code:
        raise MPI.Exception(code)
    return MPI.Intracomm(MPI.Comm.f2py(comm.value))


def count_wrong(comm: MPI.Intracomm) -> int:
    following, previous = (comm.rank + 1) % comm.size, (comm.rank - 1) % comm.size
    received, wrong = array("l", [0, 0]), 0
    for number in range(ROUNDS):
        comm.Sendrecv(array("l", [comm.rank, number]), following, recvbuf=received, source=previous)
        wrong += received.tolist() != [previous, number]
    comm.Free()
    return wrong


def main() -> None:
    world = MPI.COMM_WORLD
    comms = [on_new_stream(world) for _ in range(THREADS)]
    with ThreadPoolExecutor(THREADS) as threads:
        wrong = world.allreduce(sum(threads.map(count_wrong, comms)))
    if world.rank == 0:
        print("wrong" if wrong else "ok")
    raise SystemExit(wrong != 0)


if __name__ == "__main__":
    main()
