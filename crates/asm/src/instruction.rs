//! A statement that is an instruction.

use crate::assembler::{Assembler, Outcome};
use crate::expression::NodeId;
use crate::fixups::Field;
use crate::repeats::{Repeats, SHORT};
use crate::{Emitted, Product, listing};
use gfxasm_isa::{Instruction, Mnemonic};
use gfxasm_syntax::{Cursor, Memo, Parsed, Patience, append_first};
use std::{hint::cold_path, ops::Range};

/// About how many bytes of source there are for an instruction.
const USUAL_LINE: usize = 45;

impl Assembler<'_> {
    /// Assembles a statement, if it is like an instruction that came before.
    #[inline(always)]
    pub fn recalled_instruction(&mut self, text: &[u8], indent: usize, padded: &[u8]) -> Option<Outcome> {
        self.memo.as_ref().filter(|memo| memo.is_ready())?;
        // This is how most lines that are no instruction start.
        if self.conditions.skipping || matches!(text[indent..], [] | [b'.', ..] | [_, b'.', ..] | [_, _, b'.', ..]) {
            return None;
        }
        self.announce_changes();
        if text.len() <= 8 * SHORT {
            self.recall(text, padded, |assembler| &mut assembler.repeats.0)
        } else {
            self.recall(text, padded, |assembler| &mut assembler.repeats.1)
        }
    }

    #[inline(always)]
    fn recall<const WORDS: usize>(
        &mut self,
        text: &[u8],
        padded: &[u8],
        repeats: impl Fn(&mut Self) -> &mut Repeats<WORDS>,
    ) -> Option<Outcome> {
        let key = repeats(self).key(padded, text.len()).filter(|_| !self.describes_instructions());
        if let Some((code, length)) = key.as_ref().and_then(|key| repeats(self).get(key)) {
            append_first(&mut self.sections.current.data, &code, length);
            return Some(Ok(()));
        }
        let mut memo = self.memo.take()?;
        let outcome = memo.recall(padded, text.len()).map(
            #[inline(always)]
            |parsed| {
                if let Some(key) = key.as_ref().filter(|_| self.counts.cover(parsed)) {
                    repeats(self).insert(key, &parsed.instruction.bits().0, parsed.instruction.bytes().len());
                }
                self.emit_instruction(parsed, text)
            },
        );
        self.put_back(memo);
        outcome
    }

    #[inline(always)]
    fn put_back(&mut self, memo: Box<Memo>) {
        // Its place is empty, and assigning would check that.
        std::mem::forget(self.memo.replace(memo));
    }

    #[cold]
    fn new_memo(&self) -> Box<Memo> {
        let mut memo = Memo::new(self.target, if self.is_listed() { Patience::TEST_CASES } else { Patience::KERNELS });
        memo.expect(self.bytes_read / USUAL_LINE);
        Box::new(memo)
    }

    /// Notes that a file has been opened.
    pub fn expect_bytes(&mut self, count: usize) {
        self.bytes_read += count;
        self.memo.iter_mut().for_each(|memo| memo.expect(self.bytes_read / USUAL_LINE));
    }

    #[inline(always)]
    fn announce_changes(&mut self) {
        if self.symbols.has_changed {
            cold_path();
            self.symbols.has_changed = false;
            self.forget_repeats();
            self.memo.iter_mut().for_each(|memo| memo.symbol_changed());
        }
    }

    pub fn forget_instructions(&mut self) {
        if let Some(memo) = &mut self.memo {
            memo.forget(self.target);
        }
        self.forget_repeats();
    }

    /// A repeated line is not counted again, so the two go together.
    #[inline]
    fn forget_repeats(&mut self) {
        self.counts.forget_limits();
        self.repeats.0.forget();
        self.repeats.1.forget();
    }

    /// The mnemonic that the memo saw coming, if the statement is plainly that instruction.
    #[inline(always)]
    pub fn foreseen_mnemonic(&mut self, text: &[u8]) -> Option<(Range<usize>, Mnemonic)> {
        let (span, mnemonic) = self.memo.as_mut()?.foreseen(text)?;
        let has_operand = matches!(text[span.end..], [b' ', next @ b'!'..=u8::MAX, ..] if next != b':' && next != b'=');
        let is_plain = has_operand && !self.conditions.skipping && self.macros.find(&text[span.clone()]).is_none();
        is_plain.then_some((span, mnemonic))
    }

    /// The statement is the first `length` bytes of `padded`.
    #[inline(never)]
    pub fn instruction(
        &mut self,
        padded: &[u8],
        length: usize,
        mnemonic: Range<usize>,
        foreseen: Option<Mnemonic>,
    ) -> Outcome {
        let mut cursor = Cursor { text: &padded[..length], at: mnemonic.end };
        cursor.peek_after_blank();
        if self.assumed.target.is_none() {
            cold_path();
            self.extras.first_need_of_target = self.extras.first_need_of_target.or(Some(self.kept_position()));
            return Ok(());
        }
        self.announce_changes();
        let mut memo = self.memo.take().unwrap_or_else(|| self.new_memo());
        let outcome = match memo.parse_foreseen(cursor, (mnemonic.clone(), foreseen), padded, self) {
            Ok(parsed) => self.emit_instruction(parsed, cursor.text),
            Err(error) => Err(self.mention_macros(error, Cursor { at: mnemonic.start, ..cursor })),
        };
        memo.look_ahead();
        if memo.is_ready() {
            self.repeats.0.expect(self.bytes_read);
            self.repeats.1.expect(self.bytes_read);
        }
        self.put_back(memo);
        outcome
    }

    #[inline(always)]
    fn emit_instruction(&mut self, parsed: &Parsed, text: &[u8]) -> Outcome {
        self.count_registers(parsed);
        if let Some(fixup) = &parsed.fixup {
            cold_path();
            self.add_fixup(
                Field::Instruction(fixup.kind),
                fixup.offset.into(),
                fixup.expression as NodeId,
                fixup.span.clone(),
            );
        }
        if self.describes_instructions() {
            self.describe_instruction(parsed, text)?;
        }
        append_first(&mut self.sections.current.data, &parsed.instruction.bits().0, parsed.instruction.bytes().len());
        if let Some(fixup) = &parsed.fixup {
            cold_path();
            self.pad_faulty_branch(&parsed.instruction, fixup.expression as NodeId);
        }
        Ok(())
    }

    /// Whether an instruction needs more than its bytes to be appended.
    #[inline(always)]
    fn describes_instructions(&self) -> bool {
        self.debug.wants_row | self.options.source_map | self.sections.current.nobits | self.is_listed()
    }

    #[inline(never)]
    fn describe_instruction(&mut self, Parsed { instruction, fixup, .. }: &Parsed, text: &[u8]) -> Outcome {
        if self.debug.wants_row | self.options.source_map | self.sections.current.nobits {
            self.place_instruction(instruction, text)?;
        }
        if let Product::Listing { encodings } = self.options.product {
            let fixup = fixup.as_ref().map(|fixup| (fixup, text[fixup.span.clone()].trim_ascii()));
            listing::write_instruction(&self.target, instruction, fixup, encodings, &mut self.listing);
        }
        Ok(())
    }

    #[cold]
    fn place_instruction(&mut self, instruction: &Instruction, text: &[u8]) -> Outcome {
        if self.sections.current.nobits {
            self.ensure_contents(crate::directives::whole(&Cursor::new(text)))?;
        }
        if self.options.source_map {
            let ((section, offset), position) = (self.sections.here(), self.kept_position());
            let (length, wave64) = (instruction.bytes().len() as u8, !self.target.wave32);
            self.map.instructions.push(Emitted { section, offset, length, wave64, position });
        }
        if self.debug.wants_row {
            self.add_instruction_row();
        }
        Ok(())
    }
}
