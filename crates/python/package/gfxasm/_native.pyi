import os
from collections.abc import Callable, Sequence
from typing import final

from typing_extensions import Self

from gfxasm._records import CodeObject, Diagnostic, Effects, Finding, Operand

__all__ = ["PROCESSORS", "VERSION", "Instruction", "Instructions", "Toolchain", "run"]

VERSION: str
PROCESSORS: list[str]

@final
class Instruction:
    """An instruction, or bytes that are none. `str` gives a statement that assembles to its bytes."""

    @property
    def address(self) -> int:
        """Where it starts."""

    @property
    def code(self) -> bytes:
        """Its bytes."""

    @property
    def mnemonic(self) -> str | None:
        """Its name without a suffix such as `_e32`, or None if the bytes are no instruction."""

    @property
    def operands(self) -> tuple[Operand, ...]:
        """In written order."""

    @property
    def modifiers(self) -> dict[str, int]:
        """Each modifier that its form has, with the number in its field."""

    @property
    def effects(self) -> Effects | None:
        """All that it reads, writes and counts, or None if the bytes are no instruction."""

    @property
    def branch_target(self) -> int | None:
        """The address that a branch or `s_call` leads to."""

@final
class Instructions:
    def __iter__(self) -> Self: ...
    def __next__(self) -> Instruction: ...

@final
class Toolchain:
    def __new__(
        cls,
        target: str | None,
        attributes: str,
        raw: bool,
        include: Sequence[str | os.PathLike[str]],
        symbols: Sequence[tuple[str, int]],
    ) -> Self: ...
    def assemble(
        self, inputs: Sequence[tuple[str, str | bytes]], relocatable: bool
    ) -> tuple[bytes, tuple[Diagnostic, ...], str]: ...
    def disassemble(self, binary: bytes, kernel: str | None, index: int | None, addresses: bool) -> str: ...
    def disassemble_to(
        self, write: Callable[[bytes], int], binary: bytes, kernel: str | None, index: int | None, addresses: bool
    ) -> None: ...
    def check(self, name: str, input: str | bytes, needless: bool, allow: Sequence[str]) -> list[Finding]: ...
    def code_objects(self, binary: bytes, kernel: str | None) -> list[CodeObject]: ...
    def instructions(self, code: bytes, address: int) -> Instructions: ...
    def parse(self, text: str) -> Instruction: ...

def run(arguments: Sequence[str]) -> int: ...
