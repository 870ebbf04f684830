//! Instructions as llvm-mc lists them.

use gfxasm_isa::{Instruction, Target};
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
        for (at, &byte) in instruction.bytes().iter().enumerate() {
            let digit = |value: u8| b"0123456789abcdef"[usize::from(value & 15)];
            if open.contains(&at) {
                out.extend_from_slice(b"A,");
            } else {
                out.extend_from_slice(&[b'0', b'x', digit(byte >> 4), digit(byte), b',']);
            }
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
