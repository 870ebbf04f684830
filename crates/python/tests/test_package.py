"""Tests the installed package."""

import doctest
import io
import multiprocessing
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path

import pytest

import gfxasm

ROOT = Path(__file__).resolve().parents[3]
SAXPY = ROOT / "examples" / "saxpy.s"
LINES = (ROOT / "crates/gfxasm/tests/interfaces/vectors.tsv").read_text(encoding="utf-8").splitlines()
FUNCTIONS = "".join(f".type f{n},@function\nf{n}: v_rcp_f32 v0, v1\nv_mov_b32 v2, v0\ns_endpgm\n" for n in range(8))


@pytest.mark.parametrize("line", [line for line in LINES if not line.startswith("#")])
def test_vector(line: str) -> None:
    kind, target, attributes, given, result = line.replace("\\n", "\n").split("\t")
    attributes = "" if attributes == "-" else attributes
    if kind in ("both", "source"):
        assert gfxasm.assemble(given, target, attributes=attributes, raw=True).hex() == result
    if kind in ("both", "data"):
        code, text = (result, given) if kind == "both" else (given, result)
        [found] = gfxasm.instructions(bytes.fromhex(code), target, attributes=attributes)
        assert (str(found), found.code.hex(), found.mnemonic is None) == (text, code, kind == "data")
    if kind == "both":
        assert gfxasm.parse(given, target, attributes=attributes).code.hex() == result
        listing = gfxasm.disassemble(bytes.fromhex(result), target, attributes=attributes, raw=True)
        assert listing.endswith(f"\t{given}\n")
    if kind == "error":
        with pytest.raises(gfxasm.Error) as raised:
            gfxasm.assemble(given, target, attributes=attributes)
        error, (place, part) = raised.value.diagnostics[0], result.split(" ", 1)
        assert str(error.place) == f"<source>:{place}" and part in error.message
    if kind == "finding":
        assert [f"{found.line} {found.rule}" for found in gfxasm.check(given, target)] == [result]


def test_the_example_kernel() -> None:
    binary = gfxasm.assemble(SAXPY)
    assert binary == gfxasm.assemble(SAXPY.read_text(), "gfx942") == gfxasm.assemble(gfxasm.disassemble(binary))
    assert binary == gfxasm.link([gfxasm.assemble(SAXPY, relocatable=True)])
    assert gfxasm.check(SAXPY) == gfxasm.check(memoryview(binary)) == []

    [found] = gfxasm.code_objects(bytearray(binary), kernel="saxpy")
    [kernel] = found.kernels
    assert (found.target, found.data, kernel.name, kernel.wave_size) == ("gfx942", binary, "saxpy", 64)
    assert [(argument.name, argument.offset) for argument in kernel.arguments][-1] == ("n", 20)
    code = list(kernel.instructions())
    assert [each.branch_target for each in code if each.branch_target] == [code[-1].address]
    assert (code[0].address, code[-1].mnemonic) == (kernel.address, "s_endpgm")


def test_a_listing_in_parts() -> None:
    code, file = bytes(range(256)) * 2000, io.BytesIO()
    gfxasm.disassemble_to(file, code, "gfx942", raw=True)
    assert file.getvalue().decode() == gfxasm.disassemble(code, "gfx942", raw=True)
    file.close()
    with pytest.raises(ValueError, match="closed file"):
        gfxasm.disassemble_to(file, code, "gfx942", raw=True)


def test_a_choice_among_code_objects() -> None:
    objects = [gfxasm.assemble("s_endpgm", target, relocatable=True) for target in ("gfx942", "gfx1100")]
    members = [b"%-48s%-10d`\n%b" % (b"a.o/", len(each), each + b"\n" * (len(each) % 2)) for each in objects]
    archive, file = b"!<arch>\n" + b"".join(members), io.BytesIO()
    assert [(each.index, each.data) for each in gfxasm.code_objects(archive)] == list(enumerate(objects))
    assert gfxasm.disassemble(archive, "gfx1100") == gfxasm.disassemble(archive, index=1)
    with pytest.raises(gfxasm.Error, match="both match"):
        gfxasm.disassemble_to(file, archive)
    assert not file.getvalue()


def test_findings_in_a_binary_have_addresses() -> None:
    binary = gfxasm.assemble(SAXPY.read_text().replace("s_waitcnt vmcnt(0)", ""))
    finding = gfxasm.check(binary)[0]
    assert (finding.kind, finding.function, finding.line) == ("wait", "saxpy", None)
    assert (finding.cure, str(finding).split(":")[0]) == (("s_waitcnt vmcnt(0)",), f"saxpy at {finding.address:#x}")
    assert gfxasm.check(binary, allow=[each.rule for each in gfxasm.check(binary)]) == []


def test_operands_and_effects() -> None:
    fma = gfxasm.parse("v_fma_f32 v0, -|v1|, s2, 0.5 clamp", "gfx942")
    assert [(each.role, each.kind) for each in fma.operands][::3] == [("dst", "register"), ("src2", "constant")]
    assert (fma.operands[1].neg, fma.operands[1].abs, fma.operands[3].value) == (True, True, 0x3F000000)
    assert fma.modifiers["clamp"] == 1
    effects = gfxasm.parse("ds_read_u16_d16_hi v2, v1", "gfx1030").effects
    assert effects and "exec_lo" in map(str, effects.reads) and effects.counters == {"lgkmcnt"}
    assert effects.writes == effects.partial_writes == (gfxasm.Register("v2", "v", 2, 1),)


def test_an_error_carries_its_places_through_a_pickle(tmp_path: Path) -> None:
    (tmp_path / "macros.inc").write_text(".macro m n\n/* é */ v_mov_b32 v[\\n], 0\n.endm\n", encoding="utf-8")
    with pytest.raises(gfxasm.Error) as raised:
        gfxasm.assemble('.include "macros.inc"\nm far', "gfx942", name="a.s", include=[tmp_path], defines={"far": 300})
    [error] = pickle.loads(pickle.dumps(raised.value)).diagnostics
    assert error.place.text[error.place.column - 1 :][: error.place.length] == "v[far]"
    assert str(raised.value).endswith("a.s:2:1: note: in this call of the macro 'm'")


def test_warnings_and_printed_text(capsys: pytest.CaptureFixture[str]) -> None:
    with pytest.warns(gfxasm.AssemblerWarning, match="look") as caught:
        gfxasm.assemble('.warning "look"\n.print "said"', "gfx942")
    assert (caught[0].filename, capsys.readouterr().out) == (__file__, "said\n")


def test_wrong_arguments() -> None:
    binary = gfxasm.assemble(SAXPY)
    calls: dict[str, Callable[[], object]] = {
        "unknown processor": lambda: gfxasm.assemble("", "gfx9999"),
        "does not have wavefrontsize32": lambda: gfxasm.disassemble(binary, attributes="+wavefrontsize32"),
        "needs a target": lambda: gfxasm.disassemble(b"1234", raw=True),
        "no code for gfx1100": lambda: gfxasm.code_objects(binary, "gfx1100"),
        "did you mean trans-valu": lambda: gfxasm.check("", "gfx942", allow=["trans-value"]),
        "no input": lambda: gfxasm.link([]),
        "offset": lambda: gfxasm.disassemble(binary[:200]),
        "1:1: error: unknown instruction": lambda: gfxasm.parse("nonsense", "gfx942"),
    }
    for part, call in calls.items():
        with pytest.raises(gfxasm.Error, match=part):
            call()
    with pytest.raises(TypeError, match="pathlib.Path"):
        gfxasm.disassemble("a.hsaco")  # type: ignore[arg-type]


def test_other_threads_run_during_work() -> None:
    interval, done = sys.getswitchinterval(), list[bytes]()
    source = ".rept 300000\ns_nop 0\n.endr"
    worker = threading.Thread(target=lambda: done.append(gfxasm.assemble(source, "gfx942", raw=True)))
    # With no forced switches, `start` returns before the end only if the worker lets go of the lock.
    sys.setswitchinterval(1000)
    try:
        worker.start()
        assert not done
    finally:
        worker.join()
        sys.setswitchinterval(interval)


def _count_findings() -> int:
    return len(gfxasm.check(FUNCTIONS, "gfx942"))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_forked_child_has_its_own_threads() -> None:
    count = _count_findings()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(_count_findings).get(timeout=120) == count >= 8


def test_the_command() -> None:
    command = Path(sys.executable).with_name("gfxasm")
    done = subprocess.run([command, "as", SAXPY, "-o", "-"], capture_output=True, check=True)
    assert done.stdout == gfxasm.assemble(SAXPY)
    assert subprocess.run([command, "nonsense"], capture_output=True, check=False).returncode == 2


def test_the_manual(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(ROOT)
    text = (ROOT / "docs/python.md").read_text(encoding="utf-8").replace("```", "")
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0))
    assert result.attempted > 5 and not result.failed and not doctest.testmod(gfxasm).failed
