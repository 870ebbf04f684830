//! Finds the form that bytes have.

use crate::tables::{CHOICE_LISTS, CHOICES, FRAMES, INDEXES, ROWS};
use crate::{FormId, FormText, Instruction, Target};
use gfxasm_form::{Bits, Choice, Format, Frame, Index, Outline};

/// Bytes that start with an instruction, and are more than any has.
pub type Window = [u8; size_of::<Bits>()];

/// The first step of [`crate::decode`], for a caller that reads much code and looks at each operand anyway.
#[derive(Clone, Copy, Debug)]
pub struct Decoder(pub(crate) &'static [Index; Format::COUNT]);

/// The form that bytes most likely have.
#[derive(Clone, Copy, Debug)]
pub struct Guess(Located);

/// A form that bytes have. They are an instruction if it suits the wave size, and [`Instruction::exists`] holds.
#[derive(Clone, Copy, Debug)]
pub struct Located(&'static Outline);

impl Decoder {
    /// That of a target.
    #[inline(always)]
    pub fn new(target: &Target) -> Self {
        Self(&INDEXES.as_chunks().0[usize::from(target.processor.record().model)])
    }

    #[inline(always)]
    fn choice(self, head: u64) -> Choice {
        CHOICES[self.0[Format::number(head)].choice(head, &ROWS)]
    }

    /// The forms that bits may have, in the order in which they are tried.
    pub(crate) fn candidates(self, head: u64) -> impl Iterator<Item = FormId> {
        let rest = &CHOICE_LISTS[self.choice(head).all.into()..];
        rest[1..=rest[0].into()].iter().map(|&number| FormId(number))
    }

    /// The form that bytes start with.
    #[inline(always)]
    pub fn locate(self, code: &Window) -> Option<Located> {
        let Guess(guess) = self.guess(head(code));
        if guess.matches(code) { Some(guess) } else { self.search(code) }
    }

    /// For an instruction's first 64 bits. It takes no branch, so it can be under way during other work.
    #[inline(always)]
    pub fn guess(self, head: u64) -> Guess {
        Guess(Located::of(FormId(self.choice(head).guess)))
    }

    /// The form that bytes start with, given their guess, unless they
    /// [set reserved bits](Instruction::sets_reserved_bits).
    #[inline(always)]
    pub fn confirm(self, Guess(guess): Guess, code: &Window) -> Option<Located> {
        if guess.matches(code) { Some(guess) } else { self.search(code).filter(|found| found.matches(code)) }
    }

    #[cold]
    #[inline(never)]
    fn search(self, code: &Window) -> Option<Located> {
        let fits = |id: &FormId| (Bits(*code).low() ^ id.record().value) & id.record().mask == 0;
        self.candidates(head(code)).find(fits).map(Located::of)
    }
}

#[inline(always)]
fn head(code: &Window) -> u64 {
    Bits(*code).low() as u64
}

impl Guess {
    /// What [`Decoder::confirm`] will read, for a caller that has it loaded early.
    #[inline(always)]
    pub fn memory(self) -> &'static u8 {
        &self.0.0.head[0]
    }
}

impl Located {
    #[inline(always)]
    fn of(id: FormId) -> Self {
        Self(id.outline())
    }

    #[inline(always)]
    fn frame(&self) -> &'static Frame {
        &FRAMES[usize::from(self.0.frame)]
    }

    #[inline(always)]
    fn matches(&self, code: &Window) -> bool {
        self.0.matches(head(code))
    }

    /// The instruction's length in bytes, without any literal.
    #[inline(always)]
    pub fn least_length(&self) -> usize {
        self.0.length.into()
    }

    /// The same with its literal, given its bytes.
    #[inline(always)]
    pub fn length(&self, code: &Window) -> usize {
        self.least_length() + self.frame().literal_length(head(code))
    }

    /// Whether the form exists in a target's wave size.
    #[inline(always)]
    pub fn suits_wave(&self, target: &Target) -> bool {
        target.wave32 || !self.frame().needs_wave32
    }

    /// Like [`FormId::text`].
    #[inline(always)]
    pub fn text(&self) -> FormText {
        FormText::new(self.0)
    }

    /// The instruction, given its decoder's target and the same bytes.
    #[inline(always)]
    pub fn instruction(&self, target: &Target, code: &Window) -> Instruction {
        let words = [self.least_length(), self.length(code)].map(|length| length as u8 / 4);
        Instruction::new(*target, FormId(self.0.form), Bits(*code).truncated(words[1]), words)
    }
}
