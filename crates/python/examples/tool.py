"""Assembles, disassembles or checks one file: tool.py as|dis|check FILE [TARGET] > OUT"""

import sys
from pathlib import Path

import gfxasm


def run(command: str, path: Path, target: str | None = None) -> int:
    """Writes the result to standard output, and returns the exit status."""
    if command == "as":
        sys.stdout.buffer.write(gfxasm.assemble(path, target))
    elif command == "dis":
        gfxasm.disassemble_to(sys.stdout.buffer, path, target)
    else:
        findings = gfxasm.check(path, target)
        sys.stdout.writelines(f"{finding}\n" for finding in findings)
        return any(finding.severity == "error" for finding in findings)
    return 0


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4) or sys.argv[1] not in ("as", "dis", "check"):
        sys.exit(__doc__)
    try:
        sys.exit(run(sys.argv[1], Path(sys.argv[2]), *sys.argv[3:]))
    except (gfxasm.Error, OSError) as error:
        sys.exit(str(error))
