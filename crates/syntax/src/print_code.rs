//! Lists a run of machine code. It makes a whole instruction only for the steps that need one.

use crate::Sheet;
use crate::print::{NO_NAMES, Printer};
use crate::records::prefetch;
use crate::steps::Reading;
use gfxasm_isa::{Decoder, FormText, Located, Phrasebook, Step, Target, Window};
use std::ops::Range;

/// How many bytes are listed at a time.
const RUN: usize = 1 << 10;

/// Lists machine code for one target. Making one costs as much as listing several instructions, so keep it.
pub struct CodePrinter {
    target: Target,
    decoder: Decoder,
    phrases: Phrasebook,
    /// A copy of the run in hand, which can be read past any instruction's end without a check.
    code: [u8; RUN + size_of::<Window>()],
}

impl CodePrinter {
    /// One for a target.
    pub fn new(target: Target) -> Self {
        let (decoder, phrases) = (Decoder::new(&target), Phrasebook::new(&target));
        Self { target, decoder, phrases, code: [0; _] }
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
        &self,
        end: usize,
        length: usize,
        out: &mut Sheet,
        comment: impl Fn((&Window, usize), usize, &mut Sheet),
    ) -> usize {
        let guess =
            |at: usize| self.decoder.guess(self.window(at).first_chunk().copied().map_or(0, u64::from_le_bytes));
        let (mut at, mut next) = (0, guess(0));
        while at < end
            && let Some(found) = self.decoder.confirm(next, self.window(at))
        {
            // The form of the next one is on its way while this one is printed.
            next = guess(at + found.least_length());
            prefetch(next.memory());
            let start = out.end();
            // No phrase stands for a literal, so an instruction has none if phrases serve to its end.
            let own_length = match self.reading(at).start::<true>(&found.text(), out) {
                [] => Some(found.least_length()),
                left => self.finish(found, at, left, out).inspect(|&own| {
                    if own != found.least_length() {
                        next = guess(at + own);
                    }
                }),
            };
            let Some(own_length) = own_length.filter(|own| at + own <= length) else {
                out.cut(start);
                break;
            };
            out.push(b'\n');
            comment((self.window(at), own_length), start, out);
            at += own_length;
        }
        at
    }

    #[inline(always)]
    fn reading(&self, at: usize) -> Reading<'_> {
        Reading { phrases: self.phrases, code: self.window(at).first_chunk().unwrap_or(&[0; _]) }
    }

    /// Takes the steps that are left. Gives the instruction's length, unless it is none after all.
    #[inline(always)]
    fn finish(&self, found: Located, at: usize, left: &[u16], out: &mut Sheet) -> Option<usize> {
        for step in left.iter().map(|&number| FormText::step(number)) {
            self.reading(at)
                .take(step, Some(self.target.processor), out)
                .or_else(|| self.spell(found, at, step, out))?;
            out.cut(out.end() - usize::from(step.trim));
        }
        found.suits_wave(&self.target).then(|| found.length(self.window(at)))
    }

    #[inline(never)]
    fn spell(&self, found: Located, at: usize, step: &Step, out: &mut Sheet) -> Option<()> {
        let instruction = found.instruction(&self.target, self.window(at));
        Printer::new(&self.target, &instruction, NO_NAMES).item(step, out, None).then_some(())
    }
}
