"""Keeps several jobs of turns.c alive, and has them time one batch each in turn.

A noisy machine changes its speed within seconds. Batches of one turn lie a fraction of a second
apart, so the ratios of their times are far steadier than those of separate runs.
"""

import os
import random
import select
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent / "yardstick"))
import compare

TURNS = 10  # in each round
PATIENCE = 20  # seconds, as in the yardstick


class Job:
    def __init__(self, launch: compare.Launch, ranks: int, stack: ExitStack) -> None:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))

        def open_pipe(name: str) -> int:
            os.mkfifo(folder / name)
            pipe = os.open(folder / name, os.O_RDWR)
            stack.callback(os.close, pipe)
            return pipe

        self.times = open_pipe("times")
        self.orders = [open_pipe(str(rank)) for rank in range(ranks)]
        command, settings = launch
        environment = os.environ | compare.LOOPBACK | settings | {"TURNS": str(folder)}
        self.process = subprocess.Popen(command, env=environment, text=True, stdin=subprocess.DEVNULL,
                                        stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        stack.callback(self.end)

    def order(self, sign: bytes) -> None:
        for pipe in self.orders:
            os.write(pipe, sign)

    def time(self) -> float | None:
        """Of its next batch. With none, the job has been ended."""
        if select.select([self.times], [], [], PATIENCE)[0]:
            return float(os.read(self.times, 64))
        compare.stop(self.process)
        return None

    def end(self) -> None:
        self.order(b".")
        try:
            self.process.wait(timeout=PATIENCE)
        except subprocess.TimeoutExpired:
            compare.stop(self.process)


def race(launches: dict[str, compare.Launch], ranks: int, rounds: int) -> dict[str, list[float]]:
    """Nanoseconds by turn, for each contender that took them all. A round starts each afresh."""
    times: dict[str, list[float]] = {who: [] for who in launches}

    def hear(who: str, job: Job) -> float | None:
        time = job.time()
        if time is None:
            print(f"  {who}: no answer in {PATIENCE} s", file=sys.stderr)
            del times[who]
        return time

    for _ in range(rounds):
        with ExitStack() as stack:
            jobs = {}
            for who in list(times):
                jobs[who] = Job(launches[who], ranks, stack)
                hear(who, jobs[who])
            for _ in range(TURNS):
                for who in random.sample(list(times), len(times)):
                    jobs[who].order(b"+")
                    if time := hear(who, jobs[who]):
                        times[who].append(time)
    return times
