//! Lists a run of machine code. It makes a whole instruction only for the steps that need one.

use crate::Sheet;
use crate::print::{NO_NAMES, Printer};
use crate::records::prefetch;
use crate::steps::{Speller, Steps};
use gfxasm_isa::{Decoder, Guess, Instruction, Located, Phrasebook, Processor, Step, Target, Window};
use std::ops::Range;

/// One instruction of the run.
struct Decoded<'a> {
    target: &'a Target,
    found: Located,
    code: &'a Window,
    instruction: Option<Instruction>,
    operands_exist: bool,
}

impl Speller for Decoded<'_> {
    #[inline(always)]
    fn spell(&mut self, step: &Step, out: &mut Sheet) {
        let instruction = self.instruction.get_or_insert_with(|| self.found.instruction(self.target, self.code));
        self.operands_exist &= Printer::new(self.target, instruction, NO_NAMES).item(step, out, None);
    }

    #[inline(always)]
    fn shows_bare_numbers(&self) -> Option<Processor> {
        Some(self.target.processor)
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
        let (end, decoder) = (end.min(RUN), self.decoder);
        for word in 0..end.div_ceil(4) {
            let guess = decoder.guess(self.code[4 * word..].first_chunk().copied().map_or(0, u64::from_le_bytes));
            prefetch(guess.memory());
            self.guesses[word] = guess;
        }
        let mut at = 0;
        while at < end
            && let Some(found) = decoder.confirm(self.guesses[at / 4], self.window(at))
        {
            let start = out.end();
            // No phrase stands for a literal, so an instruction has none if phrases serve to its end.
            let own_length = match self.steps(at).start(&found.text(), &mut self.decoded(found, at), out) {
                None => Some(found.least_length()),
                Some(left) => self.finish(found, at, left, out),
            };
            let Some(own_length) = own_length.filter(|own| at + own <= length) else {
                out.cut(start);
                break;
            };
            comment((self.window(at), own_length), start, out);
            at += own_length;
        }
        at
    }

    #[inline(always)]
    fn steps(&self, at: usize) -> Steps<'_, true> {
        Steps { phrases: self.phrases, code: self.window(at).first_chunk().unwrap_or(&[0; _]) }
    }

    #[inline(always)]
    fn decoded(&self, found: Located, at: usize) -> Decoded<'_> {
        Decoded { target: &self.target, found, code: self.window(at), instruction: None, operands_exist: true }
    }

    /// Takes the steps that are left. Gives the instruction's length, unless it is none after all.
    #[inline(never)]
    fn finish(&self, found: Located, at: usize, left: &'static [Step], out: &mut Sheet) -> Option<usize> {
        let mut decoded = self.decoded(found, at);
        self.steps(at).finish(left, &mut decoded, out);
        (decoded.operands_exist && found.suits_wave(&self.target)).then(|| found.length(decoded.code))
    }
}
