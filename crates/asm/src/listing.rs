//! Instructions as llvm-mc lists them.

use gfxasm_isa::{Instruction, MAX_LENGTH, Target, decode};
use gfxasm_syntax::{Fixup, FixupKind, LineBuffer, Names, Patience, Stencils};

/// Where llvm-mc starts a comment, counting the leading tab as one.
const COMMENT_COLUMN: usize = 41;
const COMMENT: &[u8] = b"; encoding: [";
/// The longest end of a line: blanks, the comment, the bytes and the line end.
const LONGEST_END: usize = COMMENT_COLUMN + COMMENT.len() + 5 * MAX_LENGTH + 1;

/// `0x00,` and its kin.
const BYTES: [[u8; 5]; 256] = {
    let (mut texts, mut byte, digits) = ([*b"0x00,"; 256], 0, b"0123456789abcdef");
    while byte < 256 {
        (texts[byte][2], texts[byte][3]) = (digits[byte / 16], digits[byte % 16]);
        byte += 1;
    }
    texts
};

/// Lists the instructions of one target: either written or decoded ones, as their texts can differ.
pub struct Lister {
    target: Target,
    stencils: Stencils,
}

/// Writes what follows a text of this length, with the comment if there are bytes. Returns how much that is.
#[inline(always)]
fn end_line(text_length: usize, bytes: Option<&[u8]>, end: &mut [u8; LONGEST_END]) -> usize {
    let mut length = 0;
    if let Some(bytes) = bytes {
        end[..COMMENT_COLUMN].fill(b' ');
        length = COMMENT_COLUMN.saturating_sub(text_length).max(1);
        end[length..][..COMMENT.len()].copy_from_slice(COMMENT);
        length += COMMENT.len();
        for word in bytes.as_chunks::<4>().0 {
            end[length..][..20].copy_from_slice(word.map(|byte| BYTES[usize::from(byte)]).as_flattened());
            length += 20;
        }
        end[length - 1] = b']';
    }
    end[length] = b'\n';
    length + 1
}

/// Ends the line that begins at `start`.
fn append_end(start: usize, bytes: Option<&[u8]>, out: &mut Vec<u8>) {
    let text_end = out.len();
    out.extend_from_slice(&[0; LONGEST_END]);
    let length = out.last_chunk_mut().map_or(0, |end| end_line(text_end - start, bytes, end));
    out.truncate(text_end + length);
}

impl Lister {
    /// For about this many bytes of code.
    pub fn new(target: Target, bytes: usize) -> Self {
        let mut stencils = Stencils::new(target, false, Patience::TEST_CASES);
        stencils.expect(bytes);
        Self { target, stencils }
    }

    /// Appends the line of an instruction. `fixup` is a field that waits for an expression, with that expression's text.
    pub(crate) fn written(
        &mut self,
        instruction: &Instruction,
        fixup: Option<(&Fixup, &[u8])>,
        show_encoding: bool,
        out: &mut Vec<u8>,
    ) {
        let (start, bytes) = (out.len(), Some(instruction.bytes()).filter(|_| show_encoding));
        let Some((fixup, text)) = fixup else {
            self.stencils.print(instruction, out);
            return append_end(start, bytes, out);
        };
        let (size, kind, names) = match fixup.kind {
            FixupKind::Branch => (2, "fixup_si_sopp_br", Names { branch: Some(text), ..Names::default() }),
            FixupKind::Literal32 => (4, "FK_PCRel_4", Names { literal: Some(text), ..Names::default() }),
            FixupKind::Literal64 => (8, "FK_PCRel_8", Names { literal: Some(text), ..Names::default() }),
        };
        out.push(b'\t');
        gfxasm_syntax::print(&self.target, instruction, names, out);
        append_end(start, bytes, out);
        if let Some(bytes) = bytes {
            let (at, text) = (usize::from(fixup.offset), String::from_utf8_lossy(text));
            let first = out.len() - 1 - 5 * (bytes.len() - at);
            out.splice(first..first + 5 * size - 1, vec!["A"; size].join(",").bytes());
            let indent = COMMENT_COLUMN - 1;
            out.extend(format!("{:indent$};   fixup A - offset: {at}, value: {text}, kind: {kind}\n", "").bytes());
        }
    }

    /// Appends the lines of one or more instructions from the start of `code`, and returns their length. That is 0 if
    /// LLVM takes the first for no instruction.
    pub fn decoded(&mut self, code: &[u8], show_encoding: bool, out: &mut Vec<u8>) -> usize {
        let finish = |line: &mut LineBuffer, text: usize, bytes: &[u8; 16], _, length: usize| {
            Some(text + end_line(text, show_encoding.then(|| &bytes[..length]), line[text..].first_chunk_mut()?))
        };
        let known = self.stencils.print_run(code, (0, code.len()), out, finish);
        let next = decode(&self.target, &code[known..]).ok().filter(|next| !next.sets_reserved_bits());
        let Some(instruction) = next else { return known };
        let start = out.len();
        out.push(b'\t');
        gfxasm_syntax::print(&self.target, &instruction, Names::default(), out);
        append_end(start, Some(instruction.bytes()).filter(|_| show_encoding), out);
        self.stencils.learn(&instruction);
        known + instruction.bytes().len()
    }
}
