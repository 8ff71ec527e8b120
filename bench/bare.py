#!/usr/bin/env python3
"""Runs the yardstick's cases on bare.c too, beside Runnel and the peers.

Prints nanoseconds for one operation, each contender's best round. The ceiling is the fastest peer's
time over the bare one: the speed-up of a library that had nothing to do but move the bytes.
`bench/compare --bare` runs it where Open MPI can start.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE / "yardstick"))
import compare

KERNEL = 0
PIECES = [4 << 10, 16 << 10, 64 << 10]
SHORT = ["stream-rate", "stream-latency", "stream-self-1", "stream-self-2", "latency-8", "rate",
         "rate-multiple", "deep-queue", "barrier", "allreduce-8", "crowded-allreduce"]
# The values of BARE_PIECE that each case tries.
CASES = {name: [KERNEL] for name in SHORT} | {
    "latency-4k": [1 << 10, 4 << 10],
    "latency-64k": [KERNEL, *PIECES],
    "halo": PIECES,
    "allreduce-1m": [KERNEL, *PIECES],
}


def build(out: Path) -> None:
    compare.build(out)
    (out / "bare").mkdir()
    subprocess.run(["cc", "-O3", "-march=native", "-Wall", "-Wextra", "-Wno-unused-parameter", "-Werror",
                    "-shared", "-fPIC", f"-I{HERE.parent}/include", HERE / "bare.c",
                    "-o", out / "bare/libmpi.so.12"], check=True)


def race(name: str, out: Path, runnel: Path, rounds: int) -> list[float]:
    """The times of the fastest peer, of Runnel and of the fastest bare method."""
    case = compare.CASES[name]
    settings = {"LD_LIBRARY_PATH": str(out / "bare"), "BARE_RANKS": str(case.ranks)}
    bare: dict[str, compare.Launch] = {
        f"bare {piece}": ([out / "intel", case.program], {**settings, "BARE_PIECE": str(piece)})
        for piece in CASES[name]}
    best = compare.race(compare.launches(case, out, runnel) | bare, rounds, wall=False)
    groups = [[best[who] for who in group if who in best] for group in (compare.RIVALS, ["Runnel"], bare)]
    if not all(groups):
        sys.exit(f"{name} lacks a figure")
    return [min(group) for group in groups]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=", ".join(CASES))
    parser.add_argument("--runnel", type=Path, required=True, help="prefix that holds bin/mpiexec")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(CASES):
        parser.error(f"no such case: {', '.join(unknown)}")

    columns = ["best peer", "Runnel", "bare", "speed-up", "ceiling", "target"]
    print(f"{'ns per operation':<19}" + "".join(f"{column:>12}" for column in columns))
    with tempfile.TemporaryDirectory() as scratch:
        build(Path(scratch))
        for name in arguments.cases or [name for name in compare.CASES if name in CASES]:
            peer, runnel, bare = times = race(name, Path(scratch), arguments.runnel.resolve(), arguments.rounds)
            ratios = [peer / runnel, peer / bare, compare.CASES[name].tuned]
            print(f"{name:<19}" + "".join(f"{time:>12,.0f}" for time in times)
                  + "".join(f"{ratio:>12.2f}" for ratio in ratios), flush=True)


if __name__ == "__main__":
    main()
