#!/usr/bin/env python3
"""Has Runnel, the peers and bare.c take turns at the yardstick's cases.

Prints the median nanoseconds for one operation, and the medians of the turns' ratios. The ceiling is
the fastest peer's time over the bare one: the speed-up of a library that had nothing to do but move
the bytes. `bench/compare --bare` runs it where Open MPI can start.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

import turns

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE / "yardstick"))
import compare

Method = tuple[int, bool]  # BARE_PIECE and BARE_SHUTTLES


def through_memory(*kibibytes: int) -> list[Method]:
    return [(piece << 10, has_shuttles) for piece in kibibytes for has_shuttles in (False, True)]


KERNEL: Method = (0, False)
SHORT = ["stream-rate", "stream-latency", "stream-self-1", "stream-self-2", "latency-8", "rate",
         "rate-multiple", "deep-queue", "barrier", "allreduce-8", "crowded-allreduce"]
# What bare.c tries. It cannot run the other cases.
METHODS = {name: [KERNEL] for name in SHORT} | {
    "latency-4k": through_memory(1, 4),
    "latency-64k": [KERNEL, *through_memory(4, 16)],
    "halo": through_memory(4, 16, 64),
    "allreduce-1m": [KERNEL, *through_memory(16, 64)],
    "alltoall-64k": [KERNEL, *through_memory(16, 64)],
}
CASES = [name for name in compare.CASES if name != "startup"]


def build(out: Path) -> None:
    """The programs have the names that the yardstick launches."""
    for name, peer, flags in [("mpich", "mpich4", []), ("intel", "mpich4", ["-DNO_STREAMS"]), ("ompi", "ompi", [])]:
        prefix = compare.PEERS / peer
        subprocess.run(["cc", "-O2", "-pthread", "-Wall", "-Wextra", "-Werror", *flags, f"-I{prefix}/include",
                        HERE / "turns.c", "-o", out / name, f"-L{prefix}/lib",
                        f"-Wl,-rpath-link,{prefix}/lib", "-lmpi"], check=True)
    (out / "bare").mkdir()
    subprocess.run(["cc", "-O3", "-march=native", "-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror",
                    "-shared", "-fPIC", f"-I{HERE.parent}/include", HERE / "bare.c",
                    "-o", out / "bare/libmpi.so.12"], check=True)


def race(name: str, out: Path, runnel: Path, rounds: int) -> list[list[float]]:
    """The times of the fastest peer, of Runnel and of the fastest bare method, if there is one."""
    case = compare.CASES[name]
    settings = {"LD_LIBRARY_PATH": str(out / "bare"), "BARE_RANKS": str(case.ranks)}
    bare: dict[str, compare.Launch] = {
        f"bare {piece} {has_shuttles}": (
            [out / "intel", case.program],
            {**settings, "BARE_PIECE": str(piece), "BARE_SHUTTLES": str(int(has_shuttles))})
        for piece, has_shuttles in METHODS.get(name, [])}
    times = turns.race(compare.launches(case, out, runnel) | bare, case.ranks, rounds)
    groups = [[times[who] for who in group if who in times] for group in (compare.RIVALS, ["Runnel"], bare) if group]
    if not all(groups):
        sys.exit(f"{name} lacks a figure")
    return [min(group, key=median) for group in groups]


def print_row(name: str, cells: list[str]) -> None:
    print(f"{name:<19}" + "".join(f"{cell:>12}" for cell in cells), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--runnel", type=Path, required=True, help="prefix that holds bin/mpiexec")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be at least 1")

    print_row("ns per operation", ["best peer", "Runnel", "bare", "speed-up", "ceiling", "target"])
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch))
        for name in arguments.cases or CASES:
            peer, *others = race(name, Path(scratch), arguments.runnel.resolve(), arguments.rounds)
            times = [f"{median(series):,.0f}" for series in [peer, *others]]
            ratios = [f"{median(a / b for a, b in zip(peer, series, strict=True)):.3f}" for series in others]
            gap = ["-"] * (2 - len(others))
            print_row(name, [*times, *gap, *ratios, *gap, str(compare.CASES[name].tuned)])


if __name__ == "__main__":
    main()
