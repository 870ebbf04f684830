"""The workloads."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench import generators
from bench.inputs import TRIPLE, Inputs, tool
from bench.measure import Command

PROCESSORS = ["gfx942", "gfx1030", "gfx1100", "gfx1201"]


@dataclass(frozen=True)
class Workload:
    """Two ways to do one job. Both write to standard output or in the output folder."""

    ours: Sequence[Command]
    theirs: Sequence[Command]
    inputs: Sequence[Path]
    # Objects that hold the instructions that are processed, or their number.
    instructions: Sequence[Path] | int
    our_cores: int = 1


@dataclass(frozen=True)
class Row:
    """A workload, and how many times faster than the other side gfxasm is meant to be, unless it is a control."""

    name: str
    goal: float | None
    make: Callable[[Inputs, Path], Workload]


def _llvm_mc(processor: str, *words: str | Path) -> Command:
    return [tool("llvm-mc"), TRIPLE, f"-mcpu={processor}", *words]


def _assemble(inputs: Inputs, out: Path, sources: Sequence[Path], processor: str = "gfx942") -> Workload:
    pairs = [(source, out / f"{source.stem}.o") for source in sources]
    return Workload(
        [[inputs.gfxasm, "as", "-c", f"--mcpu={processor}", source, "-o", result] for source, result in pairs],
        [_llvm_mc(processor, "-filetype=obj", source, "-o", result) for source, result in pairs],
        sources,
        [inputs.assembled(source, processor) for source in sources],
    )


def _compiler_output(processor: str, inputs: Inputs, out: Path) -> Workload:
    return _assemble(inputs, out, [inputs.compiler_output(processor)], processor)


def _generator_style(inputs: Inputs, out: Path) -> Workload:
    return _assemble(inputs, out, [inputs.text("generated.s", lambda: generators.generated_kernel(40_000))])


def _macros(inputs: Inputs, out: Path) -> Workload:
    sources = [inputs.text(f"macros-{seed}.s", partial(generators.macro_kernel, seed)) for seed in range(20)]
    return _assemble(inputs, out, sources)


def _many_kernels(inputs: Inputs, out: Path) -> Workload:
    return _assemble(inputs, out, [inputs.text("kernels.s", lambda: generators.small_kernels(5000))])


def _small_kernel(inputs: Inputs, out: Path) -> Workload:
    source, times = inputs.text("small.s", lambda: generators.small_kernels(1)), 20
    ours: list[Command] = []
    theirs: list[Command] = []
    for number in range(times):
        relocatable, linked = out / f"{number}.o", out / f"{number}.hsaco"
        ours.append([inputs.gfxasm, "as", source, "-o", linked])
        theirs.append(_llvm_mc("gfx942", "-filetype=obj", source, "-o", relocatable))
        theirs.append([tool("ld.lld"), "-shared", relocatable, "-o", linked])
    return Workload(ours, theirs, [source] * times, 0)


def _link(inputs: Inputs, out: Path) -> Workload:
    objects, linked = inputs.small_objects(1000), out / "linked.hsaco"
    ours: Command = [inputs.gfxasm, "as", *objects, "-o", linked]
    return Workload([ours], [[tool("ld.lld"), "-shared", *objects, "-o", linked]], objects, 0)


def _disassemble(words: list[str], processor: str, inputs: Inputs, _: Path) -> Workload:
    binary = inputs.assembled(inputs.compiler_output(processor), processor)
    return Workload([[inputs.gfxasm, *words, binary]], [[tool("llvm-objdump"), "-d", binary]], [binary], [binary])


def _library(inputs: Inputs, _: Path) -> Workload:
    library, objects = inputs.rocsparse(), inputs.rocsparse_objects()
    return Workload([[inputs.gfxasm, "dis", library]], [[tool("llvm-objdump"), "-d", *objects]], [library], objects)


def _mix(flag: str, inputs: Inputs, _: Path) -> Workload:
    files = {processor: inputs.encoding_mix(processor)[flag == "-disassemble"] for processor in ["gfx942", "gfx1201"]}
    theirs = [_llvm_mc(processor, flag, path) for processor, path in files.items()]
    lines = sum(path.read_bytes().count(b"\n") for path in files.values())
    return Workload([[inputs.gfxasm, "mc", *command[1:]] for command in theirs], theirs, list(files.values()), lines)


def _many_files(inputs: Inputs, out: Path) -> Workload:
    def kernel(seed: int) -> str:
        return generators.generated_kernel(40_000, seed).replace("product", f"product_{seed}")

    sources = [inputs.text(f"generated-{seed}.s", partial(kernel, seed)) for seed in range(40)]
    command: Command = [inputs.gfxasm, "as", *sources, "-o", out / "all.hsaco"]
    return Workload([command], [command], sources, 0, our_cores=2)


def _on_two_cores(make: Callable[[Inputs, Path], Workload], inputs: Inputs, out: Path) -> Workload:
    alone = make(inputs, out)
    return Workload(alone.ours, alone.ours, alone.inputs, alone.instructions, our_cores=2)


def _side_by_side(make: Callable[[Inputs, Path], Workload], inputs: Inputs, out: Path) -> Workload:
    """Two processes that share nothing, which shows what the machine's second core is worth at the moment."""
    alone = make(inputs, out)
    script = 'a=$1 b=$2 file=$3; shift 3; taskset -c $a "$@" >"$file" & taskset -c $b "$@" && wait $!'
    cores = [str(core) for core in sorted(os.sched_getaffinity(0))[-2:]]
    both: Command = ["/bin/sh", "-c", script, "sh", *cores, out / "second", *alone.ours[0]]
    return Workload([both], [*alone.ours] * 2, [*alone.inputs] * 2, 0, our_cores=2)


ROWS = [
    *(Row(f"as-{processor}", 40, partial(_compiler_output, processor)) for processor in PROCESSORS),
    Row("as-generated", 30, _generator_style),
    Row("as-macros", 20, _macros),
    Row("as-small", 25, _small_kernel),
    Row("as-kernels", 25, _many_kernels),
    Row("link", 2, _link),
    *(Row(f"objdump-{processor}", 50, partial(_disassemble, ["objdump", "-d"], processor)) for processor in PROCESSORS),
    *(Row(f"dis-{processor}", 40, partial(_disassemble, ["dis"], processor)) for processor in PROCESSORS),
    Row("dis-rocsparse", 40, _library),
    Row("mc-encode", 30, partial(_mix, "-show-encoding")),
    Row("mc-decode", 30, partial(_mix, "-disassemble")),
    Row("cores-as", 1.7, _many_files),
    Row("cores-dis", 1.7, partial(_on_two_cores, partial(_disassemble, ["dis"], "gfx942"))),
    Row("cores-control", None, partial(_side_by_side, partial(_disassemble, ["dis"], "gfx942"))),
    Row("cores-rocsparse", 1.7, partial(_on_two_cores, _library)),
]
