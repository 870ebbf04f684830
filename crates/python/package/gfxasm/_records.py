"""The plain values that gfxasm returns and raises. All can be compared and pickled."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from gfxasm import _native

# How many diagnostics an exception's text shows.
_SHOWN = 20


@dataclass(frozen=True)
class Place:
    """A stretch of one line. Lines and columns count from 1, and columns count characters of `text`."""

    file: str
    line: int
    column: int
    length: int
    text: str
    """The line. Within a macro, the arguments have been put in."""

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True)
class Origin:
    """Another place that bears on a message, such as the macro call that led to it."""

    message: str
    place: Place


@dataclass(frozen=True)
class Diagnostic:
    """An error, warning or note."""

    severity: Literal["error", "warning", "note"]
    message: str
    place: Place | None
    help: str | None
    """The correction, in words."""
    replacement: str | None
    """Text that mends the line when it replaces the place."""
    chain: tuple[Origin, ...]

    def __str__(self) -> str:
        place, correction = f"{self.place}: " if self.place else "", f"; {self.help}" if self.help else ""
        notes = "".join(f"\n{origin.place}: note: {origin.message}" for origin in self.chain)
        return f"{place}{self.severity}: {self.message}{correction}{notes}"


class Error(Exception):
    """The input or the target is wrong."""

    def __init__(self, diagnostics: tuple[Diagnostic, ...]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics
        """Every error, with any warnings among them."""

    def __str__(self) -> str:
        hidden = len(self.diagnostics) - _SHOWN
        return "\n".join(map(str, self.diagnostics[:_SHOWN])) + (f"\nand {hidden} more" if hidden > 0 else "")


class AssemblerWarning(UserWarning):
    """The source assembles, but probably has a mistake."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


@dataclass(frozen=True)
class Finding:
    """One result of `check`. It is about the instruction that comes too early."""

    kind: Literal["hazard", "wait", "resource", "unchecked", "needless"]
    rule: str
    diagnostic: Diagnostic
    object: int | None
    """The index of its code object, in a file that holds more than that."""
    function: str
    address: int
    instruction: str
    cause_address: int | None
    """The earlier instruction that it conflicts with."""
    cure: tuple[str, ...]
    """The instructions to insert."""

    @property
    def severity(self) -> Literal["error", "warning", "note"]:
        """How sure and how bad it is."""
        return self.diagnostic.severity

    @property
    def message(self) -> str:
        """The registers, what is needed and what is there."""
        return self.diagnostic.message

    @property
    def line(self) -> int | None:
        """Its line, if the input was source."""
        return self.diagnostic.place.line if self.diagnostic.place else None

    def __str__(self) -> str:
        place = "" if self.diagnostic.place else f"{self.function} at {self.address:#x}: ".lstrip()
        return f"{place}{self.diagnostic}"


@dataclass(frozen=True)
class Register:
    """A run of 32-bit registers. Scalar ones go by operand code, so `vcc` starts at 106."""

    name: str
    file: Literal["s", "v", "a"]
    first: int
    count: int

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Operand:
    """One operand of an instruction."""

    kind: Literal["register", "constant", "literal", "immediate", "off"]
    role: str
    """Such as "dst", "src0" or "address"."""
    type: str
    """Such as "f32" or "pk_f16"."""
    register: Register | None
    value: int | None
    """The bits of a constant or literal, or the number in a field."""
    neg: bool
    abs: bool
    sext: bool


@dataclass(frozen=True)
class Effects:
    """What an instruction does, with the registers that it does not name."""

    reads: tuple[Register, ...]
    writes: tuple[Register, ...]
    partial_writes: tuple[Register, ...]
    """Those of `writes` that keep some of their old bits or lanes."""
    flags: frozenset[str]
    """Such as "load", "branch" or "writes_scc"."""
    counters: frozenset[str]
    """Such as "vmcnt"."""


@dataclass(frozen=True)
class Argument:
    """One argument of a kernel, from its metadata."""

    name: str | None
    type_name: str | None
    kind: str
    offset: int
    size: int


@dataclass(frozen=True)
class Kernel:
    """A kernel's code and resources. `lds`, `scratch` and `kernarg_size` are in bytes."""

    name: str
    target: str
    address: int | None
    code: bytes = field(repr=False)
    wave_size: int
    vgprs: int
    agprs: int
    sgprs: int
    lds: int
    scratch: int
    kernarg_size: int
    workgroup_size: int | None
    occupancy: int | None
    """The most waves that fit on one SIMD."""
    arguments: tuple[Argument, ...]

    def instructions(self) -> Iterator[_native.Instruction]:
        """Steps through its code, in its wave size."""
        toolchain = _native.Toolchain(self.target, f"+wavefrontsize{self.wave_size}", True, [], [])
        return toolchain.instructions(self.code, self.address or 0)


@dataclass(frozen=True)
class CodeObject:
    """One ELF code object of a binary."""

    index: int
    target: str | None
    """None if gfxasm does not know its processor."""
    data: bytes = field(repr=False)
    kernels: tuple[Kernel, ...]
