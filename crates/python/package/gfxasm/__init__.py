"""Assembler, linker, disassembler and checker for AMD GPU kernels.

>>> assemble("v_add_f32 v0, v1, v2", "gfx942", raw=True).hex()
'01050002'
"""

import os
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping
from typing import BinaryIO

from gfxasm import _native
from gfxasm._native import Instruction
from gfxasm._records import (
    Argument,
    AssemblerWarning,
    CodeObject,
    Diagnostic,
    Effects,
    Error,
    Finding,
    Kernel,
    Operand,
    Origin,
    Place,
    Register,
)

__all__ = [
    "PROCESSORS",
    "Argument",
    "AssemblerWarning",
    "CodeObject",
    "Diagnostic",
    "Effects",
    "Error",
    "Finding",
    "Instruction",
    "Kernel",
    "Operand",
    "Origin",
    "Place",
    "Register",
    "assemble",
    "check",
    "code_objects",
    "disassemble",
    "disassemble_to",
    "instructions",
    "link",
    "parse",
]
__version__ = _native.VERSION

PROCESSORS = tuple(_native.PROCESSORS)
"""The name of every processor."""

_Binary = bytes | bytearray | memoryview | os.PathLike[str]
_Input = str | _Binary
_Folder = str | os.PathLike[str]


def _bytes(binary: _Binary) -> bytes:
    if isinstance(binary, os.PathLike):
        with open(binary, "rb") as file:
            return file.read()
    if isinstance(binary, str):
        raise TypeError("a binary is bytes or a pathlib.Path, not str")
    return binary if isinstance(binary, bytes) else bytes(memoryview(binary))


def _named(source: _Input, name: str | None, fallback: str = "<source>") -> tuple[str, str | bytes]:
    if name is None:
        name = os.fsencode(source).decode(errors="replace") if isinstance(source, os.PathLike) else fallback
    return name, source if isinstance(source, str) else _bytes(source)


def _toolchain(
    target: str | None,
    attributes: str,
    raw: bool = False,
    include: Iterable[_Folder] = (),
    defines: Mapping[str, int] | None = None,
) -> _native.Toolchain:
    folders = [include] if isinstance(include, str) else list(include)
    return _native.Toolchain(target, attributes, raw, folders, list(defines.items()) if defines else [])


def _build(toolchain: _native.Toolchain, inputs: list[tuple[str, str | bytes]], relocatable: bool) -> bytes:
    result, cautions, printed = toolchain.assemble(inputs, relocatable)
    if printed:
        sys.stdout.write(printed)
    for diagnostic in cautions:
        warnings.warn(AssemblerWarning(diagnostic), stacklevel=3)
    return result


def assemble(
    source: _Input,
    target: str | None = None,
    *,
    raw: bool = False,
    relocatable: bool = False,
    attributes: str = "",
    name: str | None = None,
    include: Iterable[_Folder] = (),
    defines: Mapping[str, int] | None = None,
) -> bytes:
    """Assembles source text, or the file at a path, to a loadable code object.

    `target` is a name such as "gfx942" or "gfx90a:xnack-"; without it the source needs `.amdgcn_target`.
    `raw` gives bare code instead, and `relocatable` an object for `link`. `attributes` are modes such as
    "+wavefrontsize64". `name` is what messages call the source. `include` lists folders for `.include`, and `defines`
    sets symbols. Raises `Error`, and warns with `AssemblerWarning`.
    """
    if raw and relocatable:
        raise ValueError("choose either raw or relocatable")
    return _build(_toolchain(target, attributes, raw, include, defines), [_named(source, name)], relocatable)


def link(
    inputs: Iterable[_Input],
    target: str | None = None,
    *,
    attributes: str = "",
    include: Iterable[_Folder] = (),
    defines: Mapping[str, int] | None = None,
) -> bytes:
    """Makes one loadable code object of several sources and relocatable objects, on all cores."""
    if isinstance(inputs, str | bytes):
        raise TypeError("link takes a list of inputs")
    named = [_named(each, None, f"<input {index}>") for index, each in enumerate(inputs)]
    return _build(_toolchain(target, attributes, False, include, defines), named, False)


def disassemble(
    binary: _Binary,
    target: str | None = None,
    *,
    raw: bool = False,
    attributes: str = "",
    kernel: str | None = None,
    index: int | None = None,
    addresses: bool = False,
) -> str:
    """Lists a code object as source that `assemble` rebuilds.

    In a file with several code objects, `target`, `kernel` or `index` must choose one. With `raw` the bytes are bare
    code, which needs a target. `addresses` adds each line's address in a comment.
    """
    return _toolchain(target, attributes, raw).disassemble(_bytes(binary), kernel, index, addresses)


def disassemble_to(
    file: BinaryIO,
    binary: _Binary,
    target: str | None = None,
    *,
    raw: bool = False,
    attributes: str = "",
    kernel: str | None = None,
    index: int | None = None,
    addresses: bool = False,
) -> None:
    """Writes what `disassemble` returns to a file in binary mode, in UTF-8. This is faster for a large listing."""
    _toolchain(target, attributes, raw).disassemble_to(file.write, _bytes(binary), kernel, index, addresses)


def check(
    source: _Input,
    target: str | None = None,
    *,
    raw: bool = False,
    attributes: str = "",
    name: str | None = None,
    include: Iterable[_Folder] = (),
    defines: Mapping[str, int] | None = None,
    needless: bool = False,
    allow: Iterable[str] = (),
) -> list[Finding]:
    """Finds hazards, missing waits and wrong register counts in source, a binary, or with `raw` bare code.

    `needless` also notes waits and nops that do more than is needed. `allow` names rules to leave out.
    Raises `Error` only if the input cannot be read or assembled.
    """
    rules = [allow] if isinstance(allow, str) else list(allow)
    return _toolchain(target, attributes, raw, include, defines).check(*_named(source, name), needless, rules)


def code_objects(binary: _Binary, target: str | None = None, *, kernel: str | None = None) -> list[CodeObject]:
    """Opens a code object, offload bundle, host program, library or archive.

    `target` and `kernel` narrow the result. It is an `Error` if nothing is left.
    """
    return _toolchain(target, "").code_objects(_bytes(binary), kernel)


def instructions(code: _Binary, target: str, *, attributes: str = "", address: int = 0) -> Iterator[Instruction]:
    """Steps through bare code that starts at `address`. Bytes that are no instruction have no mnemonic."""
    return _toolchain(target, attributes).instructions(_bytes(code), address)


def parse(text: str, target: str, *, attributes: str = "") -> Instruction:
    """Encodes one instruction, without labels, symbols or comments."""
    return _toolchain(target, attributes).parse(text)
