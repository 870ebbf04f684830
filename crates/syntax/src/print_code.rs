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

/// Lists the instructions that start in a range of `code`, a line for each. `comment` may change a line, given its
/// bytes with their length, and its start.
///
/// Returns where it has stopped, which is early only at bytes that LLVM takes for no instruction.
#[inline(always)]
pub fn print_code(
    target: &Target,
    code: &[u8],
    Range { mut start, end }: Range<usize>,
    out: &mut Sheet,
    comment: impl Fn((&Window, usize), usize, &mut Sheet),
) -> usize {
    let mut run = Run { target, decoder: Decoder::new(target), phrases: Phrasebook::new(target), code: [0; _] };
    let mut guesses = [run.decoder.guess(0); _];
    while start < end {
        let (length, wanted) = ((code.len() - start).min(run.code.len()), (end - start).min(RUN));
        run.code[..length].copy_from_slice(&code[start..][..length]);
        run.code[length..].fill(0);
        let done = run.print(&mut guesses, wanted, length, out, &comment);
        start += done;
        if done < wanted {
            break;
        }
    }
    start
}

/// How many bytes are listed at a time.
const RUN: usize = 1 << 9;

struct Run<'a> {
    target: &'a Target,
    decoder: Decoder,
    phrases: Phrasebook,
    /// A copy, which can be read past any instruction's end without a check.
    code: [u8; RUN + size_of::<Window>()],
}

impl Run<'_> {
    #[inline(always)]
    fn window(&self, at: usize) -> &Window {
        self.code[at % RUN..].first_chunk().unwrap_or(&[0; _])
    }

    /// Lists those that start before `end`, and have all their bytes before `length`.
    #[inline(never)]
    fn print(
        &self,
        guesses: &mut [Guess; RUN / 4],
        end: usize,
        length: usize,
        out: &mut Sheet,
        comment: impl Fn((&Window, usize), usize, &mut Sheet),
    ) -> usize {
        // Where each one starts depends on the form before it. Guessing at every word saves waiting for that.
        for (word, guess) in guesses[..end.min(RUN).div_ceil(4)].iter_mut().enumerate() {
            *guess = self.decoder.guess(self.code[4 * word..].first_chunk().copied().map_or(0, u64::from_le_bytes));
        }
        let (mut at, instruction) = (0, &mut Instruction::placeholder(self.target));
        while at < end.min(RUN)
            && let Some(found) = self.decoder.confirm(guesses[at / 4], self.window(at))
            && at + found.length() <= length
            && found.suits_wave(self.target)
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
