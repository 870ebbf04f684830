//! Prints an instruction as LLVM does, by its form's steps. The `print_` modules work out what no phrase gives.

use crate::Sheet;
use crate::steps::Reading;
use gfxasm_isa::{
    Encoding, Forced, FormId, FormText, Halves, Instruction, Item, Name, Phrasebook, Step, StepPart, Target,
};
use std::ops::Range;

/// Text to print in place of a number.
#[derive(Clone, Copy, Debug, Default)]
pub struct Names<'a> {
    /// Replaces a branch's offset.
    pub branch: Option<&'a [u8]>,
    /// Replaces the literal.
    pub literal: Option<&'a [u8]>,
    /// The low byte of the last `s_set_vgpr_msb`. A comment then gives each VGPR's full number.
    pub vgpr_msb: u8,
}

pub(crate) const NO_NAMES: &Names<'_> = &Names { branch: None, literal: None, vgpr_msb: 0 };

/// Appends an instruction as LLVM prints it, with no indent or line end.
pub fn print(target: &Target, instruction: &Instruction, names: Names<'_>, out: &mut Vec<u8>) {
    Sheet::append_to(out, |out| print_on(target, instruction, &names, out));
}

/// Like [`print()`], for a caller that goes on writing.
pub fn print_on(target: &Target, instruction: &Instruction, names: &Names<'_>, out: &mut Sheet) {
    Printer::as_written(target, instruction, names).print(out);
}

/// The same without names, after a tab and before a line end.
#[inline(always)]
pub fn print_line(target: &Target, instruction: &Instruction, out: &mut Sheet) {
    Printer::as_written(target, instruction, NO_NAMES).take_steps::<true>(None, out);
    out.push(b'\n');
}

/// Where the text of each of a form's operands lies, and then that of each modifier.
pub(crate) type Spans = [Range<usize>; Step::PLACES];

pub(crate) fn print_with_spans(instruction: &Instruction, out: &mut Vec<u8>) -> Spans {
    let mut spans = [const { 0..0 }; _];
    let printer = Printer::new(instruction.target(), instruction, NO_NAMES);
    Sheet::append_to(out, |out| printer.take_steps::<false>(Some(&mut spans), out));
    spans
}

/// An instruction, and how it is to be shown. The `print_` modules add its methods.
pub(crate) struct Printer<'a> {
    pub target: &'a Target,
    pub instruction: &'a Instruction,
    pub names: &'a Names<'a>,
    /// Wraps the literal.
    pub forced: Option<Forced>,
    /// Avoids the spellings of LLVM that assemble to something else.
    pub is_explicit: bool,
}

impl<'a> Printer<'a> {
    #[inline(always)]
    pub fn new(target: &'a Target, instruction: &'a Instruction, names: &'a Names<'a>) -> Self {
        Self { target, instruction, names, forced: None, is_explicit: false }
    }

    #[inline(always)]
    fn as_written(target: &'a Target, instruction: &'a Instruction, names: &'a Names<'a>) -> Self {
        let target = if instruction.spelling().is_written { instruction.target() } else { target };
        Self { forced: instruction.spelling().forced, ..Self::new(target, instruction, names) }
    }

    #[inline(always)]
    pub fn print(&self, out: &mut Sheet) {
        let (start, id) = (out.end(), self.instruction.id());
        self.take_steps::<false>(None, out);
        if self.is_explicit && id.spelling() == id.name() && id.record().encoding == Encoding::Vop3 {
            let end = start + id.name().bytes().len();
            out.replace(end..end, "_e64");
        }
    }

    #[inline(always)]
    fn take_steps<const IS_LINE: bool>(&self, spans: Option<&mut Spans>, out: &mut Sheet) {
        let (text, reading) = (self.instruction.id().text(), self.reading());
        let is_plain = spans.is_none() && self.names.vgpr_msb == 0 && !self.hides_selection();
        let left = reading.start::<IS_LINE>(&FormText { steps: if is_plain { text.steps } else { &[] }, ..text }, out);
        if !(is_plain && left.is_empty()) {
            self.finish(if is_plain { left } else { text.steps }, reading, spans, out);
        }
    }

    #[inline(never)]
    fn finish(&self, steps: &[u16], reading: Reading<'_>, mut spans: Option<&mut Spans>, out: &mut Sheet) {
        let processor = (self.forced.is_none() && self.names.literal.is_none()).then_some(self.target.processor);
        for step in steps.iter().map(|&number| FormText::step(number)) {
            let (StepPart { item, place, .. }, start) = (*FormText::part(step), out.end());
            let is_operand = matches!(item, Item::Value(_) | Item::Immediate(_));
            // A VGPR may need its full number after it.
            let is_own = self.names.vgpr_msb != 0 && is_operand || item == Item::Selection && self.hides_selection();
            if is_own || reading.take(step, processor, out).is_none() {
                self.item(step, out, spans.as_deref_mut());
            }
            if let Some(spans) = &mut spans {
                spans[usize::from(place)] = start..out.end() - usize::from(is_operand) * Name::SEPARATOR.len();
            }
            out.cut(out.end() - usize::from(step.trim));
        }
    }

    /// Whether the halves of its registers stand for [`Item::Selection`].
    #[inline(always)]
    fn hides_selection(&self) -> bool {
        let spelling = self.instruction.spelling();
        (self.target.halves != Halves::Plain) & spelling.is_written & !spelling.has_op_sel
            && self.instruction.id().pattern().encoding == Encoding::Vinterp
    }

    #[inline(always)]
    fn reading(&self) -> Reading<'a> {
        let phrases = Phrasebook::new(&Target { halves: self.target.halves, ..*self.instruction.target() });
        Reading { phrases, code: self.instruction.bits().0.first_chunk().unwrap_or(&[0; _]) }
    }

    /// Prints a step that is neither a phrase nor a plain number. Returns whether it passes [`Instruction::exists`].
    #[inline(always)]
    pub fn item(&self, step: &Step, out: &mut Sheet, spans: Option<&mut Spans>) -> bool {
        match FormText::part(step).item {
            Item::Value(number) => return self.operand(FormId::slot(number), out),
            Item::Group => return self.group(out, spans),
            Item::Immediate(number) => self.immediate_operand(FormId::slot(number), out),
            Item::Symbolic(number) => self.symbolic_modifier(FormId::modifier_slot(number), out),
            Item::RestOfHead => self.rest_of_head(out),
            Item::Second => self.second_mnemonic(out),
            Item::Phrase | Item::Selection | Item::Offset { .. } => {}
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gfxasm_isa::Processor;

    #[test]
    fn phrases_and_numbers_are_what_the_printer_works_out() {
        let (mut random, mut count) = (fastrand::Rng::with_seed(1), 0);
        for processor in Processor::all() {
            for form in processor.forms() {
                let halves = [Halves::Plain, Halves::Named][random.usize(..2)];
                let target = Target { halves, ..Target::new(processor).with_wave64(random.bool()) };
                let Some(sample) = form.sample(&target, &mut |count| random.usize(..count)) else { continue };
                let mut code = sample.bits().0;
                code[random.usize(..sample.bytes().len())] ^= random.u8(..) & random.u8(..);
                let Some(found) = gfxasm_isa::Decoder::new(&target).locate(&code) else { continue };
                let instruction = found.instruction(&target, &code);
                let printer = Printer::new(&target, &instruction, NO_NAMES);
                for step in found.text().steps.iter().map(|&number| FormText::step(number)) {
                    let [mut copied, mut spelled] = [Sheet::default(), Sheet::default()];
                    let taken = printer.reading().take(step, Some(processor), &mut copied);
                    if let (Some(()), Item::Value(_) | Item::Immediate(_)) = (taken, FormText::part(step).item) {
                        assert!(printer.item(step, &mut spelled, None), "{target}: {code:x?}");
                        assert_eq!(str::from_utf8(copied.written()), str::from_utf8(spelled.written()), "{target}");
                        count += 1;
                    }
                }
            }
        }
        assert!(count > 150_000, "{count}");
    }
}
