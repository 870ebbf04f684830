"""Makes distinct instructions of every encoding, as many for each mnemonic, by a random walk through their bits."""

import random
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterable

from bench.measure import Command

LINES_FOR_EACH_MNEMONIC = 24
ROUNDS = 16
# First sources that choose an extension word, and the codes of "no register" where formats need them.
SOURCES = [0, 0x7C, 0xE9, 0xF9, 0xFA, 0x100]
SECOND_WORDS = [0, 0x7C, 0xE9, 0xFA, 0x100, 0x7F << 16]


def _listed(command: Command, lines: Iterable[str]) -> list[tuple[str, str]]:
    """The text and byte values of each line that `mc` lists, unless a comment marks an operand as invalid."""
    source = "".join(f"{line}\n" for line in lines)
    done = subprocess.run([*command, "-show-encoding"], input=source, capture_output=True, text=True, check=False)
    return re.findall(r"^(\t[^/\n]*?) *; encoding: \[([0-9a-fx,]*)\]$", done.stdout, re.MULTILINE)


def _decode(mc: Command, codes: Iterable[str]) -> list[tuple[str, str]]:
    return _listed([*mc, "-disassemble"], (f"[{code}]" for code in codes))


def _walk(mc: Command, rng: random.Random) -> list[str]:
    found: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
    tries = [rng.choice(SECOND_WORDS) << 32 | top << 18 | source for top in range(1 << 14) for source in SOURCES]
    for _ in range(ROUNDS):
        for line, code in _decode(mc, (",".join(map(str, bits.to_bytes(20, "little"))) for bits in tries)):
            found[line.split()[0]][line] = bytes(int(value, 16) for value in code.split(","))
        tries = []
        for mnemonic, lines in found.items():
            found[mnemonic] = dict(list(lines.items())[-LINES_FOR_EACH_MNEMONIC:])
            for parent in rng.choices(list(found[mnemonic].values()), k=LINES_FOR_EACH_MNEMONIC):
                bits = int.from_bytes(parent, "little")
                for _ in range(rng.randint(1, 3)):
                    bits ^= rng.getrandbits(4) << rng.randrange(8 * len(parent) - 3)
                tries.append(bits)
    return [line for lines in found.values() for line in lines]


def instructions(ours: Command, theirs: Command) -> list[tuple[str, str]]:
    """The text and the byte values of each, in random order. Both `mc` commands take them, either way."""
    rng = random.Random(1)
    lines = _walk(ours, rng)
    rng.shuffle(lines)
    pairs = dict.fromkeys(_listed(theirs, lines))
    for mc in [theirs, ours]:
        agreed = set(_listed(mc, (line for line, _ in pairs))) & set(_decode(mc, (code for _, code in pairs)))
        pairs = dict.fromkeys(pair for pair in pairs if pair in agreed)
    return list(pairs)
