//! Finds the form that bytes have.

use crate::tables::{CHOICE_LISTS, CHOICES, FRAMES, INDEXES};
use crate::{FormId, FormText, Instruction, Target};
use gfxasm_form::{Bits, Choice, Format, Frame, Index, Outline};

/// Bytes that start with an instruction, and are more than any has.
pub type Window = [u8; size_of::<Bits>()];

/// The first step of [`crate::decode`], for a caller that reads much code and looks at each operand anyway.
#[derive(Clone, Copy, Debug)]
pub struct Decoder(&'static [Index; Format::COUNT]);

/// The form that bytes most likely have.
#[derive(Clone, Copy, Debug)]
pub struct Guess(&'static Outline, &'static Frame);

/// A form that bytes have. They are an instruction if it suits the wave size, and [`Instruction::exists`] holds.
#[derive(Clone, Copy, Debug)]
pub struct Located {
    length: usize,
    outline: &'static Outline,
    frame: &'static Frame,
}

impl Decoder {
    /// That of a target.
    #[inline(always)]
    pub fn new(target: &Target) -> Self {
        Self(&INDEXES.as_chunks().0[usize::from(target.processor.record().model)])
    }

    #[inline(always)]
    fn choice(self, head: u64) -> Choice {
        CHOICES[self.0[Format::number(head)].choice(head)]
    }

    /// The forms that bits may have, in the order in which they are tried.
    pub(crate) fn candidates(self, head: u64) -> impl Iterator<Item = FormId> {
        let rest = &CHOICE_LISTS[self.choice(head).all.into()..];
        rest[1..=rest[0].into()].iter().map(|&number| FormId(number))
    }

    /// The form that bytes start with.
    #[inline(always)]
    pub(crate) fn locate(self, code: &Window) -> Option<Located> {
        self.correct(self.guess(head(code)), code)
    }

    /// For an instruction's first 64 bits. It takes no branch, so many can be under way at once.
    #[inline(always)]
    pub fn guess(self, head: u64) -> Guess {
        Guess::of(FormId(self.choice(head).guess))
    }

    /// The form that bytes start with, given their guess, unless they
    /// [set reserved bits](Instruction::sets_reserved_bits).
    #[inline(always)]
    pub fn confirm(self, guess: Guess, code: &Window) -> Option<Located> {
        self.correct(guess, code).filter(|found| found.outline.matches(found.frame, head(code)))
    }

    #[inline(always)]
    fn correct(self, Guess(mut outline, mut frame): Guess, code: &Window) -> Option<Located> {
        if !outline.matches(frame, head(code)) {
            Guess(outline, frame) = Guess::of(self.search(code)?);
        }
        Some(Located { length: frame.length_of(head(code)), outline, frame })
    }

    #[cold]
    #[inline(never)]
    fn search(self, code: &Window) -> Option<FormId> {
        self.candidates(head(code)).find(|id| (Bits(*code).low() ^ id.record().value) & id.record().mask == 0)
    }
}

#[inline(always)]
fn head(code: &Window) -> u64 {
    Bits(*code).low() as u64
}

impl Guess {
    #[inline(always)]
    fn of(id: FormId) -> Self {
        Self(id.outline(), &FRAMES[usize::from(id.outline().frame)])
    }
}

impl Located {
    /// The instruction's length in bytes, with its literal.
    #[inline(always)]
    pub fn length(&self) -> usize {
        self.length
    }

    /// Whether the form exists in a target's wave size.
    #[inline(always)]
    pub fn suits_wave(&self, target: &Target) -> bool {
        target.wave32 || !self.frame.needs_wave32
    }

    /// Like [`FormId::text`].
    #[inline(always)]
    pub fn text(&self) -> FormText {
        FormText::new(self.outline)
    }

    /// Makes an instruction of its decoder's target this one, given the same bytes.
    #[inline(always)]
    pub fn replace(&self, instruction: &mut Instruction, code: &Window) {
        (instruction.form_words, instruction.words) = (self.frame.length / 4, self.length as u8 / 4);
        (instruction.id, instruction.bits) = (FormId(self.outline.form), Bits(*code).truncated(instruction.words));
    }
}
