//! Prints an instruction as LLVM does, by its form's steps. The `print_` modules work out what no phrase gives.

use crate::Sheet;
use crate::steps::{Speller, Steps};
use gfxasm_isa::{Encoding, Forced, FormId, FormText, Instruction, Item, Name, Phrasebook, Processor, Step, Target};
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
        let code = self.instruction.bits().0.first_chunk().unwrap_or(&[0; _]);
        let (text, speller) = (
            self.instruction.id().text(),
            &mut Whole { printer: self, spells_values: self.names.vgpr_msb != 0, spans },
        );
        let steps = Steps::<IS_LINE> { phrases: self.phrases(), code };
        if let Some(left) = steps.start(&text, speller, out) {
            steps.finish(left, speller, out);
        }
    }

    #[inline(always)]
    pub fn phrases(&self) -> Phrasebook {
        Phrasebook::new(&Target { halves: self.target.halves, ..*self.instruction.target() })
    }

    /// As in [`Speller`]. Returns whether all that it has printed passes [`Instruction::exists`].
    #[inline(always)]
    pub fn item(&self, step: &Step, out: &mut Sheet, spans: Option<&mut Spans>) -> bool {
        match FormText::item(step).0 {
            Item::Value(number) => return self.operand(FormId::slot(number), out),
            Item::Group => return self.group(out, spans),
            Item::Immediate(number) => self.immediate_operand(FormId::slot(number), out),
            Item::Modifier(number) => self.modifier(number, out),
            Item::RestOfHead => self.rest_of_head(out),
            Item::Second => self.second_mnemonic(out),
            Item::Phrase => {}
        }
        true
    }
}

/// The printer of a whole instruction, as its steps see it.
struct Whole<'a> {
    printer: &'a Printer<'a>,
    /// No operand takes a phrase, as a VGPR may need its full number after it.
    spells_values: bool,
    spans: Option<&'a mut Spans>,
}

impl Speller for Whole<'_> {
    #[inline(always)]
    fn spell(&mut self, step: &Step, out: &mut Sheet) {
        self.printer.item(step, out, self.spans.as_deref_mut());
    }

    #[inline(always)]
    fn shows_bare_numbers(&self) -> Option<Processor> {
        let Printer { target, names, forced, .. } = self.printer;
        (forced.is_none() && names.literal.is_none()).then_some(target.processor)
    }

    #[inline(always)]
    fn claims(&self, step: &Step) -> bool {
        self.spells_values && matches!(FormText::item(step).0, Item::Value(_) | Item::Immediate(_))
    }

    #[inline(always)]
    fn note(&mut self, step: &Step, Range { start, end }: Range<usize>) {
        if let Some(spans) = &mut self.spans {
            let (item, place) = FormText::item(step);
            let separator = if let Item::Value(_) | Item::Immediate(_) = item { Name::SEPARATOR.len() } else { 0 };
            spans[usize::from(place)] = start..end - separator;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use gfxasm_isa::Halves;

    #[test]
    fn phrases_are_what_the_printer_works_out() {
        let (mut random, mut count) = (fastrand::Rng::with_seed(1), 0);
        for processor in Processor::all() {
            for form in processor.forms() {
                let halves = [Halves::Plain, Halves::Named][random.usize(..2)];
                let target = Target { halves, ..Target::new(processor).with_wave64(random.bool()) };
                let Some(sample) = form.sample(&target, &mut |count| random.usize(..count)) else { continue };
                let mut code = sample.bits().0;
                code[random.usize(..sample.bytes().len())] ^= random.u8(..) & random.u8(..);
                let Ok(instruction) = gfxasm_isa::decode(&target, &code) else { continue };
                let printer = &Printer::new(&target, &instruction, NO_NAMES);
                let [copied, spelled] = [false, true].map(|spells_values| {
                    let (text, mut out) = (instruction.id().text(), Sheet::default());
                    let (phrases, code) = (printer.phrases(), code.first_chunk().unwrap());
                    let speller = &mut Whole { printer, spells_values, spans: None };
                    let steps = Steps::<false> { phrases, code };
                    let left = steps.start(&text, speller, &mut out);
                    left.into_iter().for_each(|left| steps.finish(left, speller, &mut out));
                    out.written().escape_ascii().to_string()
                });
                assert_eq!(copied, spelled, "{target}");
                count += 1;
            }
        }
        assert!(count > 50_000, "{count}");
    }
}
