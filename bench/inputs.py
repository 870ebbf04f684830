"""Makes each input once and keeps it in a folder."""

import multiprocessing
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench import generators, mix
from bench.measure import BenchError, Command

TRIPLE = "-triple=amdgcn-amd-amdhsa"


def tool(name: str) -> str:
    """The path of one of LLVM 22's programs."""
    if found := shutil.which(f"{name}-22"):
        return found
    raise BenchError(f"{name}-22 is missing: install Debian's llvm-22 and lld-22")


def _call(*words: str | Path, folder: Path | None = None) -> str:
    done = subprocess.run(words, capture_output=True, text=True, cwd=folder, check=False)
    if done.returncode:
        raise BenchError(f"failed: {' '.join(map(str, words))}\n{done.stderr[:1000]}")
    return done.stdout


@dataclass(frozen=True)
class Inputs:
    """The inputs, each made when it is first asked for."""

    cache: Path
    gfxasm: Path

    def _made(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.cache / name
        if not path.exists():
            print(f"making {name}", file=sys.stderr)
            partial = self.cache / f"{name}.partial"
            shutil.rmtree(partial, ignore_errors=True)
            # In a process of its own: a program that this one starts is charged with this one's peak memory.
            maker = multiprocessing.get_context("fork").Process(target=make, args=(partial,))
            maker.start()
            maker.join()
            if maker.exitcode:
                raise BenchError(f"could not make {name}")
            partial.rename(path)
        return path

    def text(self, name: str, make: Callable[[], str]) -> Path:
        """A generated source."""
        return self._made(name, lambda path: path.write_text(make()))

    def package_file(self, package: str, pattern: str) -> Path:
        """A file of a Debian package, which is downloaded but not installed."""

        def unpack(folder: Path) -> None:
            folder.mkdir()
            _call("apt-get", "download", package, folder=folder)
            _call("dpkg-deb", "-x", next(folder.glob("*.deb")), folder)

        return next(path for path in self._made(package, unpack).rglob(pattern) if path.is_file()).resolve()

    def compiler_output(self, processor: str) -> Path:
        """libclc, compiled. This takes about three minutes."""

        def strip_target(path: Path) -> None:
            text = _call(tool("llvm-dis"), self.package_file("libclc-22", "amdgcn-amd-amdhsa.bc"), "-o", "-")
            path.write_text(re.sub(r' "target-(cpu|features)"="[^"]*"', "", text))

        def compile_it(path: Path) -> None:
            _call(tool("llc"), f"-mcpu={processor}", self._made("libclc.ll", strip_target), "-o", path)

        return self._made(f"libclc-{processor}.s", compile_it)

    def assembled(self, source: Path, processor: str) -> Path:
        """LLVM's object for a source."""
        command: Command = [tool("llvm-mc"), TRIPLE, f"-mcpu={processor}", "-filetype=obj", source, "-o"]
        return self._made(f"{source.stem}.o", lambda path: _call(*command, path))

    def small_objects(self, count: int) -> list[Path]:
        """Objects with one kernel each."""

        def assemble(folder: Path) -> None:
            folder.mkdir()
            for number in range(count):
                source = folder / f"{number}.s"
                source.write_text(generators.small_kernels(1, number))
                _call(self.gfxasm, "as", "-c", source, "-o", source.with_suffix(".o"))

        return sorted(self._made(f"objects-{count}", assemble).glob("*.o"))

    def rocsparse(self) -> Path:
        """A shipped library of 1.3 GB."""
        return self.package_file("librocsparse0", "librocsparse.so.0.*")

    def rocsparse_objects(self) -> list[Path]:
        """Its code objects, which llvm-objdump cannot read in place."""
        folder = self._made(
            "rocsparse-objects", lambda path: _call(self.gfxasm, "extract", self.rocsparse(), "-o", path)
        )
        return sorted(folder.iterdir())

    def encoding_mix(self, processor: str) -> tuple[Path, Path]:
        """Distinct instructions of every encoding that LLVM takes: as text, and as bytes in hex."""

        def table() -> str:
            flags = [TRIPLE, f"-mcpu={processor}"]
            pairs = mix.instructions([self.gfxasm, "mc", *flags], [tool("llvm-mc"), *flags])
            return "".join(f"{line};{code}\n" for line, code in pairs)

        def column(suffix: str, index: int) -> Path:
            rows = self.text(f"encodings-{processor}.txt", table).read_text().splitlines()
            return self.text(
                f"encodings-{processor}{suffix}", lambda: "".join(f"{row.split(';')[index]}\n" for row in rows)
            )

        return column(".s", 0), column(".hex", 1)
