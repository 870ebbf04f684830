//! Instructions as llvm-mc lists them.

use gfxasm_isa::{Instruction, MAX_LENGTH, Target};
use gfxasm_syntax::{Fixup, FixupKind, Names, Sheet, print_code, print_on};
use std::ops::Range;

/// Where llvm-mc starts a comment, counting the leading tab as one.
const COMMENT_COLUMN: usize = 41;
const COMMENT: &[u8] = b"; encoding: [";

/// `0x00` and its kin.
static BYTES: [[u8; 4]; 256] = {
    let (mut texts, mut byte, digits) = ([*b"0x00"; 256], 0, b"0123456789abcdef");
    while byte < 256 {
        (texts[byte][2], texts[byte][3]) = (digits[byte / 16], digits[byte % 16]);
        byte += 1;
    }
    texts
};

/// Room for the comment with an instruction's bytes, and the blanks before it.
type Comment = [u8; COMMENT_COLUMN + COMMENT.len() + 5 * MAX_LENGTH];

/// Writes that comment for a line that is `length` long so far, and gives its own length.
#[inline(always)]
fn write_encoding(length: usize, code: &[u8], comment: &mut Comment) -> usize {
    let blanks = COMMENT_COLUMN.saturating_sub(length).max(1);
    comment[..COMMENT_COLUMN].fill(b' ');
    comment[blanks..][..COMMENT.len()].copy_from_slice(COMMENT);
    let mut end = blanks + COMMENT.len();
    for word in code.as_chunks::<4>().0.iter().take(MAX_LENGTH / 4) {
        let texts = comment[end..end + 20].as_chunks_mut::<5>().0;
        for (text, &byte) in texts.iter_mut().zip(word) {
            text[..4].copy_from_slice(&BYTES[usize::from(byte)]);
            text[4] = b',';
        }
        end += 20;
    }
    comment[end - 1] = b']';
    end
}

/// Appends that comment to the line that starts at `start`.
#[inline(always)]
fn append_encoding(code: &[u8], start: usize, out: &mut Sheet<'_>) {
    let length = out.end() - start;
    out.fill(|comment| write_encoding(length, code, comment));
}

/// Appends the lines of the instructions that start in a range. Returns where it has stopped, which is early only at
/// bytes that are none.
#[inline(never)]
pub fn write_code(target: &Target, code: &[u8], range: Range<usize>, show_encoding: bool, out: &mut Vec<u8>) -> usize {
    if !show_encoding {
        return print_code(target, code, range, out, |_, _, _| {});
    }
    print_code(target, code, range, out, |code, start, out| {
        out.cut(out.end() - 1);
        append_encoding(code, start, out);
        out.push(b'\n');
    })
}

/// Appends the line of an instruction. `fixup` is a field that waits for an expression, with that expression's text.
#[inline(always)]
pub fn write_instruction(
    target: &Target,
    instruction: &Instruction,
    fixup: Option<(&Fixup, &[u8])>,
    show_encoding: bool,
    out: &mut Vec<u8>,
) {
    let (start, mut sheet) = (out.len(), Sheet::new(out));
    let names = match fixup {
        Some((Fixup { kind: FixupKind::Branch, .. }, text)) => Names { branch: Some(text), ..Names::default() },
        Some((_, text)) => Names { literal: Some(text), ..Names::default() },
        None => Names::default(),
    };
    sheet.push(b'\t');
    print_on(target, instruction, &names, &mut sheet);
    if show_encoding {
        append_encoding(instruction.bytes(), start, &mut sheet);
    }
    drop(sheet);
    if let Some((fixup, text)) = fixup.filter(|_| show_encoding) {
        write_fixup(fixup, text, instruction.bytes().len(), out);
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
