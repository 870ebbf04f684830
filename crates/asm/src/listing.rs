//! Instructions as llvm-mc lists them.

use gfxasm_isa::{Instruction, MAX_LENGTH, Target};
use gfxasm_syntax::{Fixup, FixupKind, Names};

/// Where llvm-mc starts a comment, not counting the leading tab.
const COMMENT_COLUMN: usize = 40;

/// Appends the line of an instruction. `fixup` is a field that waits for an expression, with that expression's text.
pub fn write_instruction(
    target: &Target,
    instruction: &Instruction,
    fixup: Option<(&Fixup, &[u8])>,
    show_encoding: bool,
    out: &mut Vec<u8>,
) {
    out.push(b'\t');
    let start = out.len();
    let names = match fixup {
        Some((Fixup { kind: FixupKind::Branch, .. }, text)) => Names { branch: Some(text), ..Names::default() },
        Some((_, text)) => Names { literal: Some(text), ..Names::default() },
        None => Names::default(),
    };
    gfxasm_syntax::print(target, instruction, names, out);
    if show_encoding {
        out.resize((out.len() + 1).max(start + COMMENT_COLUMN), b' ');
        out.extend_from_slice(b"; encoding: [");
        let (open, kind) = match fixup.map(|(fixup, _)| (usize::from(fixup.offset), fixup.kind)) {
            Some((at, FixupKind::Branch)) => (at..at + 2, "fixup_si_sopp_br"),
            Some((at, FixupKind::Literal32)) => (at..at + 4, "FK_PCRel_4"),
            Some((at, FixupKind::Literal64)) => (at..at + 8, "FK_PCRel_8"),
            None => (0..0, ""),
        };
        let first = out.len();
        out.extend_from_slice([*b"0x00,"; MAX_LENGTH].as_flattened());
        out.truncate(first + 5 * instruction.bytes().len());
        for (text, &byte) in out[first..].as_chunks_mut::<5>().0.iter_mut().zip(instruction.bytes()) {
            [text[2], text[3]] = [byte >> 4, byte & 15].map(|digit| b"0123456789abcdef"[usize::from(digit)]);
        }
        if fixup.is_some() {
            out.splice(first + 5 * open.start..first + 5 * open.end, b"A,".repeat(open.len()));
        }
        out.pop();
        out.push(b']');
        if let Some((_, text)) = fixup {
            let (at, text) = (open.start, String::from_utf8_lossy(text));
            out.extend(
                format!("\n{:COMMENT_COLUMN$};   fixup A - offset: {at}, value: {text}, kind: {kind}", "").bytes(),
            );
        }
    }
    out.push(b'\n');
}
