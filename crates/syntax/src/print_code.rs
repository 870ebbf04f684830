//! Lists a run of machine code. It makes a whole instruction only for the steps that have no phrase.

use crate::Sheet;
use crate::print::{NO_NAMES, Printer};
use crate::steps::{Speller, take_steps};
use gfxasm_isa::{Decoder, Located, Phrasebook, Step, Target, Window};
use std::ops::Range;

/// One instruction of the run.
struct Decoded<'a> {
    target: &'a Target,
    found: Located,
    code: &'a Window,
    operands_exist: bool,
}

impl Speller for Decoded<'_> {
    #[inline(always)]
    fn spell(&mut self, step: &Step, is_literal: bool, out: &mut Sheet<'_>) {
        let instruction = &self.found.instruction(self.target, self.code);
        self.operands_exist &=
            Printer::new(self.target, instruction, NO_NAMES).item(step, is_literal, out, &mut |_, _| {});
    }
}

/// Lists the instructions that start in a range of `code`, each after a tab. `finish` ends its line, given its bytes
/// and the line's start. `code` needs a [`Window`] of padding, into which no instruction may reach.
///
/// Returns where it has stopped, which is early only at bytes that LLVM takes for no instruction.
#[inline(always)]
pub fn print_code(
    target: &Target,
    code: &[u8],
    Range { start: mut at, end }: Range<usize>,
    out: &mut Vec<u8>,
    finish: impl Fn(&[u8], usize, &mut Sheet<'_>),
) -> usize {
    let (decoder, phrases, out) = (Decoder::new(target), Phrasebook::new(target), &mut Sheet::new(out));
    let mut next = locate(decoder, code, at);
    while let Some((found, window)) = next
        && at < end
        && found.suits_wave(target)
        && !found.sets_reserved_bits(window)
    {
        // The next one's records arrive while this one's text is written.
        next = locate(decoder, code, at + found.length());
        if next.is_none() && code.len() < at + found.length() + size_of::<Window>() {
            break;
        }
        let (start, mut decoded) = (out.end(), Decoded { target, found, code: window, operands_exist: true });
        out.push(b'\t');
        take_steps(found.text(), phrases, window.first_chunk().unwrap_or(&[0; _]), &mut decoded, out);
        if !decoded.operands_exist {
            out.cut(start);
            break;
        }
        finish(&window[..found.length().min(window.len())], start, out);
        at += found.length();
    }
    at
}

#[inline(always)]
fn locate(decoder: Decoder, code: &[u8], at: usize) -> Option<(Located, &Window)> {
    let window = code.get(at..)?.first_chunk()?;
    Some((decoder.locate(window)?, window))
}
