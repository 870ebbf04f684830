"""Runs whole processes on chosen cores and times them."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

Command = Sequence[str | Path]


class BenchError(Exception):
    """A tool or an input is missing, or a command failed."""


@dataclass(frozen=True)
class Cost:
    """What a list of commands took, run one after another."""

    wall: float
    cpu: float
    peak_bytes: int


def run(commands: Sequence[Command], stdout: Path, cores: int = 1) -> Cost:
    """Runs the commands once. Their standard output is collected in a file."""
    allowed = os.sched_getaffinity(0)
    if len(allowed) < cores:
        raise BenchError(f"this row needs {cores} cores")
    cpu, peak = 0.0, 0
    # Python takes 0.1 ms to convert these, which is no part of either program.
    environment, encoded = dict(os.environb), [[os.fsencode(word) for word in command] for command in commands]
    stdout.unlink(missing_ok=True)
    with stdout.open("wb") as out:
        os.sched_setaffinity(0, sorted(allowed)[-cores:])
        try:
            redirect = [(os.POSIX_SPAWN_DUP2, out.fileno(), 1)]
            start = time.perf_counter()
            for words in encoded:
                _, status, usage = os.wait4(os.posix_spawn(words[0], words, environment, file_actions=redirect), 0)
                if status:
                    raise BenchError(f"failed: {os.fsdecode(b' '.join(words[:12]))}")
                cpu, peak = cpu + usage.ru_utime + usage.ru_stime, max(peak, usage.ru_maxrss * 1024)
            wall = time.perf_counter() - start
        finally:
            os.sched_setaffinity(0, allowed)
    return Cost(wall, cpu, peak)


def copy_time(inputs: Sequence[Path], output_bytes: int, scratch: Path) -> float:
    """The seconds that it takes merely to read the inputs and to write as much output."""
    block = memoryview(bytearray(b"x" * (1 << 18)))
    start = time.perf_counter()
    for path in inputs:
        with path.open("rb", buffering=0) as file:
            while file.readinto(block):
                pass
    with scratch.open("wb", buffering=0) as file:
        for written in range(0, output_bytes, len(block)):
            file.write(block[: output_bytes - written])
    seconds = time.perf_counter() - start
    scratch.unlink()
    return seconds
