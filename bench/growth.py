"""Checks that ten times the input costs about ten times as much."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from bench import generators
from bench.inputs import Inputs
from bench.measure import Command, Cost, run

# Caches make a large run somewhat slower for each item; quadratic growth would give 100.
MOST_GROWTH = 20


def _repeated(what: str, count: int) -> Callable[[int], str]:
    return lambda scale: generators.repeated(what, count * scale)


SOURCES: dict[str, Callable[[int], str]] = {
    "generated": lambda scale: generators.generated_kernel(40_000 * scale),
    "unrolled": lambda scale: generators.macro_kernel(1, 10 * scale),
    "kernels": lambda scale: generators.small_kernels(5000 * scale),
    "sections": _repeated("sections", 6000),
    **{what: _repeated(what, 50_000) for what in ["symbols", "labels", "macros", "errors"]},
}


def _costs(inputs: Inputs, out: Path, name: str, scale: int) -> dict[str, Cost]:
    source, binary = inputs.text(f"growth-{name}-{scale}.s", partial(SOURCES[name], scale)), out / "growth.o"
    steps: dict[str, Command] = {"as": [inputs.gfxasm, "as", "-c", source, "-o", binary]}
    if name == "errors":
        steps["as"] = ["/bin/sh", "-c", '"$@" 2>&1; test $? = 1', "sh", *steps["as"]]
    else:
        steps |= {"dis": [inputs.gfxasm, "dis", binary], "objdump": [inputs.gfxasm, "objdump", "-d", binary]}
    return {
        step: min((run([command], out / "stdout") for _ in range(3)), key=lambda cost: cost.cpu)
        for step, command in steps.items()
    }


def check(inputs: Inputs, out: Path) -> bool:
    """Prints a table, and returns whether everything grows linearly."""
    print("| Input | Command | Processor time at 10 times the size | Memory |\n|---|---|---|---|")
    linear = True
    for name in SOURCES:
        small, large = (_costs(inputs, out, name, scale) for scale in (1, 10))
        for step, cost in large.items():
            time, memory = cost.cpu / small[step].cpu, cost.peak_bytes / small[step].peak_bytes
            linear &= max(time, memory) <= MOST_GROWTH
            print(f"| {name} | {step} | {time:.1f}x | {memory:.1f}x |", flush=True)
    return linear
