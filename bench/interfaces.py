"""Times the Rust, C and Python interfaces beside the command line, and the language server. Exits 1 on a missed goal."""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench import generators
from bench.inputs import TRIPLE, Inputs, tool
from bench.measure import BenchError, Command, run

ROOT = Path(__file__).resolve().parent.parent
TIME_ONE_CALL = """
import sys, timeit, gfxasm
source = open(sys.argv[1]).read()
print(min(timeit.repeat(lambda: gfxasm.assemble(source, "gfx942"), number=10, repeat=200)) / 10)
"""


@dataclass(frozen=True)
class Result:
    """A time, and the most that it may be."""

    name: str
    seconds: float
    other: float | None
    limit: float


def install(prefix: Path) -> None:
    """Builds each interface, with its example program."""
    libraries: Command = [prefix / "lib/libgfxasm.a", "-lpthread", "-ldl", "-lm"]
    steps: list[Command] = [
        ["cargo", "install", "--force", "--locked", "--path=crates/gfxasm", "--bins", "--examples", "--root", prefix],
        ["crates/capi/install", prefix],
        ["cc", "-O2", f"-I{prefix}/include", "crates/capi/examples/tool.c", *libraries, "-o", prefix / "bin/c-tool"],
        [sys.executable, "-m", "venv", prefix / "python"],
        [prefix / "python/bin/pip", "install", "-q", "--force-reinstall", "."],
    ]
    for step in steps:
        subprocess.run(step, cwd=ROOT, check=True, stdout=sys.stderr)


def large_input(inputs: Inputs, prefix: Path, best: Callable[..., list[float]]) -> Iterator[Result]:
    """Each example program beside the command, less the time to start Python and to copy the input into memory."""
    source = inputs.compiler_output("gfx942")
    binary, python = inputs.assembled(source, "gfx942"), prefix / "python/bin/python"
    script = ROOT / "crates/python/examples/tool.py"
    tools: dict[str, Command] = {
        "rust": [prefix / "bin/tool"],
        "c": [prefix / "bin/c-tool"],
        "python": [python, script],
    }
    for job, path, flags in [("as", source, ["-o", "-"]), ("dis", binary, []), ("check", binary, [])]:
        sides = [[[*words, job, path]] for words in tools.values()]
        start, read, command, *times = best(
            [[python, "-c", "import gfxasm"]],
            [[python, "-c", "import gfxasm, sys; open(sys.argv[1], 'rb').read()", path]],
            [[inputs.gfxasm, job, path, *flags]],
            *sides,
        )
        for name, seconds in zip(tools, times, strict=True):
            seconds -= read if name == "python" else read - start
            yield Result(f"{name}-{job}", seconds, command, 1.1 * command)


def small_kernel(inputs: Inputs, prefix: Path, best: Callable[..., list[float]]) -> Iterator[Result]:
    """One call from Python, beside the two programs that it replaces."""
    source = inputs.text("generated-200.s", lambda: generators.generated_kernel(200))
    relocatable, linked = inputs.cache / "out" / "small.o", inputs.cache / "out" / "small.hsaco"
    assemble = [tool("llvm-mc"), TRIPLE, "-mcpu=gfx942", "-filetype=obj", source, "-o", relocatable]
    [other] = best([assemble, [tool("ld.lld"), "-shared", relocatable, "-o", linked]])
    seconds = float(subprocess.check_output([prefix / "python/bin/python", "-c", TIME_ONE_CALL, source]))
    yield Result("python-200-lines", seconds, other, other / 100)


class Editor:
    """A client of the language server."""

    def __init__(self, server: "subprocess.Popen[bytes]", by_cpu: bool) -> None:
        assert server.stdin and server.stdout
        self.requests, self.answers = server.stdin, server.stdout
        self.threads = Path(f"/proc/{server.pid}/task") if by_cpu else None

    def clock(self) -> float:
        """Seconds on the wall, or of the server's processor time."""
        if not self.threads:
            return time.perf_counter()
        # A thread's time is counted when it stops running.
        time.sleep(0.05)
        return sum(int(path.read_text().split()[0]) for path in self.threads.glob("*/schedstat")) / 1e9

    def tell(self, method: str, params: object, **more: object) -> None:
        """Sends one message."""
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.requests.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.requests.flush()

    def exchange(self, method: str, params: object) -> tuple[float, Any]:
        """Sends one message, and gives the seconds until the next one, with its contents."""
        start = self.clock()
        self.tell(method, params, **({} if "/did" in method else {"id": 1}))
        length = int(self.answers.readline().split(b":")[1])
        body = self.answers.read(2 + length)
        seconds, answer = self.clock() - start, json.loads(body)
        if "error" in answer:
            raise BenchError(f"{method}: {answer['error']}")
        return seconds, answer.get("result") or answer.get("params")


def language_server(inputs: Inputs, runs: int, by_cpu: bool) -> Iterator[Result]:
    """From a keystroke or request to its answer, in 40,000 lines that lack one wait, and then thousands."""
    flooded = generators.generated_kernel(40_000)
    fixed = subprocess.run(
        [inputs.gfxasm, "fix", "-", "-o", "-"], input=flooded.encode(), capture_output=True, check=True
    )
    text = fixed.stdout.decode().replace("s_waitcnt vmcnt", "// s_waitcnt vmcnt", 1)
    line, words = next(each for each in enumerate(text.splitlines()) if each[0] > 30_000 and "v_mfma" in each[1])
    document = {"uri": "untitled:kernel", "version": 0}

    def at(column: int) -> dict[str, object]:
        return {"textDocument": document, "position": {"line": line, "character": column}}

    with subprocess.Popen([inputs.gfxasm, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        editor = Editor(server, by_cpu)
        lazy = {"codeAction": {"resolveSupport": {"properties": ["edit"]}}}
        editor.exchange("initialize", {"capabilities": {"textDocument": lazy}})
        editor.tell("initialized", {})
        _, news = editor.exchange("textDocument/didOpen", {"textDocument": {**document, "text": text}})
        fixes = {"textDocument": document, "range": news["diagnostics"][0]["range"], "context": {}}
        end = {"line": line, "character": len(words)}
        keystroke = {"textDocument": document, "contentChanges": [{"range": {"start": end, "end": end}, "text": " "}]}
        for name, method, params in [
            ("diagnostics", "textDocument/didChange", keystroke),
            ("hover", "textDocument/hover", at(0)),
            ("completion", "textDocument/completion", at(2)),
            ("definition", "textDocument/definition", at(words.index("accBase"))),
            ("offer-fix", "textDocument/codeAction", fixes),
            ("apply-fix", "codeAction/resolve", editor.exchange("textDocument/codeAction", fixes)[1][0]),
        ]:
            yield Result(f"lsp-{name}", min(editor.exchange(method, params)[0] for _ in range(4 * runs)), None, 0.05)
        flood = {"textDocument": document, "contentChanges": [{"text": flooded}]}
        editor.exchange("textDocument/didChange", flood)
        nothing = {**flood, "contentChanges": []}
        seconds = min(editor.exchange("textDocument/didChange", nothing)[0] for _ in range(4 * runs))
        yield Result("lsp-diagnostics-flood", seconds, None, 0.05)
        editor.exchange("shutdown", None)
        editor.tell("exit", None)


def main() -> int:
    """Runs the command line."""
    parser = argparse.ArgumentParser(prog="python3 -m bench.interfaces", description=__doc__)
    parser.add_argument("--cache", type=Path, default=ROOT / "bench" / "cache", help="where the inputs are kept")
    parser.add_argument("--no-build", action="store_true", help="time what the last run installed")
    parser.add_argument("--runs", type=int, default=7, help="the best of this many runs counts")
    parser.add_argument("--cpu-time", action="store_true", help="compare processor time, on a busy machine")
    args = parser.parse_args()
    prefix = args.cache.resolve() / "installed"
    inputs = Inputs(prefix.parent, prefix / "bin" / "gfxasm")
    (inputs.cache / "out").mkdir(parents=True, exist_ok=True)

    def best(*sides: list[Command]) -> list[float]:
        rounds = [[run(side, inputs.cache / "out" / "stdout") for side in sides] for _ in range(args.runs)]
        return [min(cost.cpu if args.cpu_time else cost.wall for cost in costs) for costs in zip(*rounds, strict=True)]

    met = True
    try:
        if not args.no_build:
            install(prefix)
        print("| Row | Time | Other | Ratio | Goal |\n|---|---|---|---|---|")
        groups = (
            small_kernel(inputs, prefix, best),
            language_server(inputs, args.runs, args.cpu_time),
            large_input(inputs, prefix, best),
        )
        for row in (row for group in groups for row in group):
            other = f"{row.other * 1e3:.1f} ms | {row.seconds / row.other:.3g}" if row.other else " | "
            goal = f"{row.limit / row.other:g}" if row.other else f"{row.limit * 1e3:g} ms"
            met &= row.seconds <= row.limit
            print(
                f"| {row.name} | {row.seconds * 1e3:.3g} ms | {other} | {goal}{', missed' * (row.seconds > row.limit)} |"
            )
    except (BenchError, OSError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
