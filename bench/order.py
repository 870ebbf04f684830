"""Lists the code that usual jobs run in `crates/gfxasm/order.ld`, so that the linker keeps it together. Needs valgrind."""

import re
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from bench import generators
from bench.inputs import TRIPLE, Inputs
from bench.measure import Command

ROOT = Path(__file__).resolve().parent.parent
SCRIPT = """\
/* Written by `python3 -m bench.order`. A line that matches nothing is harmless. */
SECTIONS {{
.text.hot : {{
{lines}
}}
}} INSERT AFTER .text;
"""
# Further names within a symbol are mostly those of its type arguments.
MOST_NAMES = 12
# In Rust's mangling: a crate's hash, a reference to an earlier part, a constant, an `impl`'s number, a name's length.
MANGLED_PART = re.compile(r"(?:Cs|B|K)\w*?_|s\w{0,3}?_|([1-9]\d*)_?")


def _jobs(inputs: Inputs, out: Path) -> list[Command]:
    """Those that need least come first, as each adds to the list."""
    lines, codes = inputs.encoding_mix("gfx1201")
    small = inputs.text("small.s", lambda: generators.small_kernels(1))
    macros = inputs.text("macros-0.s", lambda: generators.macro_kernel(0))
    return [
        ["mc", TRIPLE, "-mcpu=gfx1201", "-disassemble", codes],
        ["mc", TRIPLE, "-mcpu=gfx1201", "-show-encoding", lines],
        ["mc", TRIPLE, "-mcpu=gfx942", "-filetype=obj", macros, "-o", out / "macros.o"],
        ["as", small, "-o", out / "small.hsaco"],
        ["objdump", "-d", out / "small.hsaco"],
        ["dis", out / "small.hsaco"],
    ]


def _functions_run(command: Command, trace: Path) -> set[str]:
    flags = ["--tool=callgrind", "--demangle=no", "--compress-strings=no", "--show-below-main=yes"]
    with trace.with_name("stdout").open("wb") as out:
        subprocess.run(["valgrind", "-q", *flags, f"--callgrind-out-file={trace}", *command], stdout=out, check=True)
    return set(re.findall(r"^fn=([\w.]+)", trace.read_text(), re.MULTILINE))


def _members_of_libc() -> dict[str, set[str]]:
    """For each function, the objects that define one of its name."""
    archive = subprocess.check_output(["cc", "-print-file-name=libc.a"], text=True).strip()
    symbols = subprocess.check_output(["nm", "-A", archive], text=True, stderr=subprocess.DEVNULL)
    members: defaultdict[str, set[str]] = defaultdict(set)
    for member, name in re.findall(r":([^:]+):\w+ [TtWi] (\S+)", symbols):
        members[name].add(member)
    return members


def _names(symbol: str) -> Iterator[str]:
    """The names within a Rust symbol. The rest changes with the compiler and the build."""
    at = 0
    while part := MANGLED_PART.search(symbol, at):
        at = part.end() + int(part[1] or 0)
        if part[1]:
            yield symbol[part.start() : at]


def _sections(function: str, libc: dict[str, set[str]]) -> list[str]:
    if function.startswith("_R"):
        names = list(_names(function.partition(".")[0]))[:MOST_NAMES]
        return [f"*(.text.*{'*'.join(names)}{'' if function.endswith(names[-1]) else '*'})"]
    return [f"*libc.a:{member}(.text .text.*)" for member in libc.get(function, [])]


def main() -> None:
    """Builds gfxasm, runs the jobs and writes the script."""
    subprocess.run(["cargo", "build", "--release", "-p", "gfxasm"], cwd=ROOT, check=True)
    inputs, libc = Inputs(ROOT / "bench" / "cache", ROOT / "target" / "release" / "gfxasm"), _members_of_libc()
    inputs.cache.mkdir(exist_ok=True)
    lines = ["*crt1.o(.text)", "*crtbegin*.o(.text)", "*(.text.main)", "*libc.a:pthread_mutex_*lock.o(.text)"]
    with tempfile.TemporaryDirectory(dir=inputs.cache) as folder:
        for job in _jobs(inputs, Path(folder)):
            functions = _functions_run([inputs.gfxasm, *job], Path(folder) / "trace")
            lines += sorted(section for function in functions for section in _sections(function, libc))
    (ROOT / "crates" / "gfxasm" / "order.ld").write_text(SCRIPT.format(lines="\n".join(dict.fromkeys(lines))))


if __name__ == "__main__":
    main()
