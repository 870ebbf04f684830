//! Lists a run of machine code. It makes a whole instruction only for the steps that need one.

use crate::Sheet;
use crate::print::{NO_NAMES, Printer};
use crate::steps::{Speller, Steps};
use gfxasm_isa::{Decoder, Guess, Instruction, Located, Phrasebook, Step, Target, Window};
use std::ops::Range;

/// One instruction of the run.
struct Decoded<'a> {
    found: Located,
    code: &'a Window,
    /// Where it is put together.
    instruction: &'a mut Instruction,
    operands_exist: bool,
}

impl Speller for Decoded<'_> {
    #[inline(always)]
    fn spell(&mut self, step: &Step, is_literal: bool, out: &mut Sheet) {
        self.found.replace(self.instruction, self.code);
        let printer = Printer::new(self.instruction.target(), self.instruction, NO_NAMES);
        self.operands_exist &= printer.item(step, is_literal, out, None);
    }
}

/// How many bytes are listed at a time.
const RUN: usize = 1 << 9;

/// Lists machine code for one target. Making one costs as much as listing several instructions, so keep it.
pub struct CodePrinter {
    target: Target,
    decoder: Decoder,
    phrases: Phrasebook,
    /// A copy of the run in hand, which can be read past any instruction's end without a check.
    code: [u8; RUN + size_of::<Window>()],
    /// For each of its words.
    guesses: [Guess; RUN / 4],
}

impl CodePrinter {
    /// One for a target.
    pub fn new(target: Target) -> Self {
        let (decoder, phrases) = (Decoder::new(&target), Phrasebook::new(&target));
        Self { target, decoder, phrases, code: [0; _], guesses: [decoder.guess(0); _] }
    }

    /// Lists the instructions that start in a range of `code`, a line for each. `comment` may change a line, given its
    /// bytes with their length, and its start.
    ///
    /// Returns where it has stopped, which is early only at bytes that LLVM takes for no instruction.
    #[inline(always)]
    pub fn print(
        &mut self,
        code: &[u8],
        Range { mut start, end }: Range<usize>,
        out: &mut Sheet,
        comment: impl Fn((&Window, usize), usize, &mut Sheet),
    ) -> usize {
        while start < end {
            let (length, wanted) = ((code.len() - start).min(self.code.len()), (end - start).min(RUN));
            self.code[length.min(RUN)..][..size_of::<Window>()].fill(0);
            self.code[..length].copy_from_slice(&code[start..][..length]);
            let done = self.print_run(wanted, length, out, &comment);
            start += done;
            if done < wanted {
                break;
            }
        }
        start
    }

    #[inline(always)]
    fn window(&self, at: usize) -> &Window {
        self.code[at % RUN..].first_chunk().unwrap_or(&[0; _])
    }

    /// Lists those that start before `end`, and have all their bytes before `length`.
    #[inline(never)]
    fn print_run(
        &mut self,
        end: usize,
        length: usize,
        out: &mut Sheet,
        comment: impl Fn((&Window, usize), usize, &mut Sheet),
    ) -> usize {
        // Where each one starts depends on the form before it. Guessing at every word saves waiting for that.
        for (word, guess) in self.guesses[..end.min(RUN).div_ceil(4)].iter_mut().enumerate() {
            *guess = self.decoder.guess(self.code[4 * word..].first_chunk().copied().map_or(0, u64::from_le_bytes));
        }
        let (mut at, instruction) = (0, &mut Instruction::placeholder(&self.target));
        while at < end.min(RUN)
            && let Some(found) = self.decoder.confirm(self.guesses[at / 4], self.window(at))
            && at + found.length() <= length
            && found.suits_wave(&self.target)
        {
            let (start, text) = (out.end(), found.text());
            let code = self.window(at).first_chunk().unwrap_or(&[0; _]);
            let mut steps = Steps::<true> { phrases: self.phrases, code, left: text.steps.iter() };
            let mut decoded = Decoded { found, code: self.window(at), instruction, operands_exist: true };
            steps.take(&text, &mut decoded, out);
            if !decoded.operands_exist {
                out.cut(start);
                break;
            }
            comment((self.window(at), found.length()), start, out);
            at += found.length();
        }
        at
    }
}
