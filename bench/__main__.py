"""Makes the inputs, times gfxasm beside LLVM 22 and prints a table. Exits 1 if a row misses its goal."""

import argparse
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from bench import growth
from bench.inputs import Inputs
from bench.measure import BenchError, Command, Cost, copy_time, run
from bench.rows import ROWS, Row, Workload

ROOT = Path(__file__).resolve().parent.parent
# An LLVM tool that takes longer than this runs only once.
LONG_SECONDS = 10
# Noise matters most in short runs, so both sides go on for that long, up to this many times.
MOST_RUNS = 30
# After so long, a virtual machine may have given its free memory back to the host. The next run would pay to fetch it,
# so it does not count.
IDLE_SECONDS = 2.0
COLUMNS = ["Row", "gfxasm", "Other", "Ratio", "Goal", "Instructions/s", "Input MB/s", "I/O alone", "Peak MB"]


def _run_afresh(commands: Sequence[Command], out: Path, cores: int) -> Cost:
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    return run(commands, out / "stdout", cores)


def _best(costs: list[Cost]) -> Cost:
    return Cost(min(cost.wall for cost in costs), min(cost.cpu for cost in costs), costs[0].peak_bytes)


def _run_in_turn(work: Workload, out: Path, runs: int, long: dict[str, Cost]) -> tuple[Cost, Cost]:
    """The best of each side, ours first. `long` keeps the LLVM commands that run only once."""
    key = repr(work.theirs)
    ours: list[Cost] = []
    theirs = [long[key]] if key in long else []
    while len(ours) < runs or (len(ours) < MOST_RUNS and sum(cost.wall for cost in theirs) < LONG_SECONDS):
        if key not in long:
            theirs.append(_run_afresh(work.theirs, out, 1))
            # Reading a large input from disk can take gfxasm that long too, which says nothing about its speed.
            if theirs[0].wall > LONG_SECONDS and work.theirs != work.ours:
                long[key] = theirs[0]
            if theirs[-1].wall > IDLE_SECONDS and work.theirs != work.ours:
                _run_afresh(work.ours, out, work.our_cores)
        ours.append(_run_afresh(work.ours, out, work.our_cores))
    return _best(ours), _best(theirs)


def _count_instructions(gfxasm: Path, objects: Sequence[Path]) -> int:
    with subprocess.Popen([gfxasm, "objdump", "-d", *objects], stdout=subprocess.PIPE) as listing:
        assert listing.stdout
        stream = listing.stdout
        return sum(block.count(b"\t") for block in iter(lambda: stream.read(1 << 20), b"")) - len(objects)


def _measure(row: Row, inputs: Inputs, out: Path, runs: int, by_cpu: bool, long: dict[str, Cost]) -> bool:
    work = row.make(inputs, out)
    ours, theirs = _run_in_turn(work, out, runs, long)
    written = sum(path.stat().st_size for path in out.iterdir())
    shutil.rmtree(out)
    floor = min(copy_time(work.inputs, written, inputs.cache / "copy") for _ in range(runs))
    seconds, other = (cost.cpu if by_cpu and work.our_cores == 1 else cost.wall for cost in (ours, theirs))
    count = work.instructions
    count = count if isinstance(count, int) else _count_instructions(inputs.gfxasm, count)
    met = row.goal is None or other / seconds >= row.goal
    cells = [
        row.name,
        f"{seconds:.3f} s",
        f"{other:.3f} s",
        f"{other / seconds:.{2 if other < 3 * seconds else 1}f}x",
        "" if row.goal is None else f"{row.goal:g}x" + ("" if met else ", missed"),
        f"{count / seconds / 1e6:.1f} M" if count else "",
        f"{sum(path.stat().st_size for path in work.inputs) / seconds / 1e6:.0f}",
        f"{floor:.3f} s",
        f"{ours.peak_bytes / 1e6:.0f} / {theirs.peak_bytes / 1e6:.0f}",
    ]
    print("| " + " | ".join(cells) + " |", flush=True)
    return met


def main() -> int:
    """Runs the command line."""
    parser = argparse.ArgumentParser(prog="python3 -m bench", description=__doc__)
    parser.add_argument(
        "rows", nargs="*", metavar="REGEX", help="only rows that match: " + " ".join(r.name for r in ROWS)
    )
    parser.add_argument("--gfxasm", type=Path, help="the program to time (default: a fresh release build)")
    parser.add_argument("--cache", type=Path, default=ROOT / "bench" / "cache", help="where the inputs are kept")
    parser.add_argument("--runs", type=int, default=3, help="the least number of runs, of which the best counts")
    parser.add_argument("--cpu-time", action="store_true", help="compare processor time, on a busy machine")
    parser.add_argument("--growth", action="store_true", help="check instead that costs grow linearly")
    args = parser.parse_args()

    rows = [row for row in ROWS if not args.rows or any(re.search(pattern, row.name) for pattern in args.rows)]
    if not rows or args.runs < 1:
        parser.error("nothing to run")
    if not args.gfxasm:
        subprocess.run(["cargo", "build", "--release", "-p", "gfxasm"], cwd=ROOT, check=True)
    gfxasm = args.gfxasm or ROOT / "target" / "release" / "gfxasm"
    inputs = Inputs(args.cache.resolve(), gfxasm.resolve())
    out = inputs.cache / "out"
    out.mkdir(parents=True, exist_ok=True)
    try:
        if args.growth:
            return 0 if growth.check(inputs, out) else 1
        print("| " + " | ".join(COLUMNS) + " |\n" + "|---" * len(COLUMNS) + "|")
        long: dict[str, Cost] = {}
        met = [_measure(row, inputs, out, args.runs, args.cpu_time, long) for row in rows]
        return 0 if all(met) else 1
    except (BenchError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2


if __name__ == "__main__":
    sys.exit(main())
