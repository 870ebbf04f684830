//! Instructions as llvm-mc lists them.

use gfxasm_isa::{Instruction, MAX_LENGTH, Target, Window};
use gfxasm_syntax::{CodePrinter, Fixup, FixupKind, Names, Sheet, print_line, print_on};
use std::ops::Range;

/// Where llvm-mc starts a comment, counting the leading tab as one.
const COMMENT_COLUMN: usize = 41;
const COMMENT: &[u8] = b"; encoding: [";

/// `0x00,` and its kin, with padding.
static BYTES: [[u8; 8]; 256] = {
    let (mut texts, mut byte, digits) = ([*b"0x00,   "; 256], 0, b"0123456789abcdef");
    while byte < 256 {
        (texts[byte][2], texts[byte][3]) = (digits[byte / 16], digits[byte % 16]);
        byte += 1;
    }
    texts
};

/// Room for the comment with an instruction's bytes, the blanks before it and the line end.
type Comment = [u8; COMMENT_COLUMN + COMMENT.len() + 5 * MAX_LENGTH + 3];

/// Writes that comment for a line that is `length` long so far, and gives its own length.
#[inline(always)]
fn write_encoding(length: usize, (code, size): (&Window, usize), comment: &mut Comment) -> usize {
    let blanks = COMMENT_COLUMN.saturating_sub(length).max(1);
    comment[..COMMENT_COLUMN].fill(b' ');
    comment[blanks..][..COMMENT.len()].copy_from_slice(COMMENT);
    let (start, size) = (blanks + COMMENT.len(), size.clamp(4, MAX_LENGTH));
    let mut write = |bytes: Range<usize>| {
        bytes.for_each(|at| comment[start + 5 * at..][..8].copy_from_slice(&BYTES[usize::from(code[at])]));
    };
    // Whether there is a second word cannot be predicted.
    write(0..8);
    write(8..size);
    let end = start + 5 * size;
    comment[end - 1..=end].copy_from_slice(b"]\n");
    end + 1
}

/// Adds that comment to the last line, which starts at `start`.
#[inline(always)]
fn add_encoding(code: (&Window, usize), start: usize, out: &mut Sheet) {
    out.cut(out.end() - 1);
    let length = out.end() - start;
    out.fill(
        #[inline(always)]
        |comment| write_encoding(length, code, comment),
    );
}

/// Appends the lines of the instructions that start in a range. Returns where it has stopped, which is early only at
/// bytes that are none.
#[inline(never)]
pub fn write_code(
    printer: &mut CodePrinter,
    code: &[u8],
    range: Range<usize>,
    show_encoding: bool,
    out: &mut Sheet,
) -> usize {
    if !show_encoding {
        return printer.print(code, range, out, |_, _, _| {});
    }
    printer.print(code, range, out, add_encoding)
}

/// Appends the line of an instruction. `fixup` is a field that waits for an expression, with that expression's text.
#[inline(always)]
pub fn write_instruction(
    target: &Target,
    instruction: &Instruction,
    fixup: Option<(&Fixup, &[u8])>,
    show_encoding: bool,
    out: &mut Sheet,
) {
    let start = out.end();
    if let Some((fixup, text)) = fixup {
        return write_with_fixup(target, instruction, (fixup, text), show_encoding, out);
    }
    print_line(target, instruction, out);
    if show_encoding {
        add_encoding((&instruction.bits().0, instruction.bytes().len()), start, out);
    }
}

/// Its encoding has the field's bytes marked, and a line follows that describes it.
#[cold]
fn write_with_fixup(
    target: &Target,
    instruction: &Instruction,
    (fixup, text): (&Fixup, &[u8]),
    show_encoding: bool,
    out: &mut Sheet,
) {
    let (start, none) = (out.end(), Names::default());
    let (names, size, kind) = match fixup.kind {
        FixupKind::Branch => (Names { branch: Some(text), ..none }, 2, "fixup_si_sopp_br"),
        FixupKind::Literal32 => (Names { literal: Some(text), ..none }, 4, "FK_PCRel_4"),
        FixupKind::Literal64 => (Names { literal: Some(text), ..none }, 8, "FK_PCRel_8"),
    };
    out.push(b'\t');
    print_on(target, instruction, &names, out);
    out.push(b'\n');
    if show_encoding {
        add_encoding((&instruction.bits().0, instruction.bytes().len()), start, out);
        let (at, text, indent) = (usize::from(fixup.offset), String::from_utf8_lossy(text), COMMENT_COLUMN - 1);
        let first = out.end() - 1 - 5 * (instruction.bytes().len() - at);
        out.replace(first..first + 5 * size - 1, &vec!["A"; size].join(","));
        out.bytes(format!("{:indent$};   fixup A - offset: {at}, value: {text}, kind: {kind}\n", "").as_bytes());
    }
}
