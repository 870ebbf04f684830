//! Instructions as llvm-mc lists them.

use gfxasm_isa::{Instruction, Target};
use gfxasm_syntax::{Fixup, FixupKind, Names, append_first};

/// Where llvm-mc starts a comment, counting the leading tab as one.
const COMMENT_COLUMN: usize = 41;
const COMMENT: &[u8] = b"; encoding: [";

/// `0x00,` and its kin.
const BYTES: [[u8; 5]; 256] = {
    let (mut texts, mut byte, digits) = ([*b"0x00,"; 256], 0, b"0123456789abcdef");
    while byte < 256 {
        (texts[byte][2], texts[byte][3]) = (digits[byte / 16], digits[byte % 16]);
        byte += 1;
    }
    texts
};

/// Appends the comment with an instruction's bytes to the line that begins at `start`.
fn write_encoding(start: usize, instruction: &Instruction, out: &mut Vec<u8>) {
    let blanks = COMMENT_COLUMN.saturating_sub(out.len() - start).max(1);
    append_first(out, &[b' '; COMMENT_COLUMN], blanks);
    out.extend_from_slice(COMMENT);
    for word in instruction.bytes().as_chunks::<4>().0 {
        word.iter().for_each(|&byte| out.extend_from_slice(&BYTES[usize::from(byte)]));
    }
    out.pop();
    out.push(b']');
}

/// Appends the line of an instruction. `fixup` is a field that waits for an expression, with that expression's text.
pub fn write_instruction(
    target: &Target,
    instruction: &Instruction,
    fixup: Option<(&Fixup, &[u8])>,
    show_encoding: bool,
    out: &mut Vec<u8>,
) {
    let start = out.len();
    let names = match fixup {
        Some((Fixup { kind: FixupKind::Branch, .. }, text)) => Names { branch: Some(text), ..Names::default() },
        Some((_, text)) => Names { literal: Some(text), ..Names::default() },
        None => Names::default(),
    };
    out.push(b'\t');
    gfxasm_syntax::print(target, instruction, names, out);
    if show_encoding {
        write_encoding(start, instruction, out);
        fixup.inspect(|(fixup, text)| write_fixup(fixup, text, instruction.bytes().len(), out));
    }
    out.push(b'\n');
}

/// Marks a field's bytes in the encoding that ends `out`, and describes it on a line of its own.
#[cold]
fn write_fixup(fixup: &Fixup, text: &[u8], length: usize, out: &mut Vec<u8>) {
    let (size, kind) = match fixup.kind {
        FixupKind::Branch => (2, "fixup_si_sopp_br"),
        FixupKind::Literal32 => (4, "FK_PCRel_4"),
        FixupKind::Literal64 => (8, "FK_PCRel_8"),
    };
    let (at, text, indent) = (usize::from(fixup.offset), String::from_utf8_lossy(text), COMMENT_COLUMN - 1);
    let first = out.len() - 5 * (length - at);
    out.splice(first..first + 5 * size - 1, vec!["A"; size].join(",").bytes());
    out.extend(format!("\n{:indent$};   fixup A - offset: {at}, value: {text}, kind: {kind}", "").bytes());
}
