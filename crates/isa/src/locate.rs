//! Finds the form that bytes have.

use crate::tables::{CHOICES, INDEXES, OTHER_CHOICES};
use crate::{FormId, FormText, Instruction, Target};
use gfxasm_form::{Bits, Choice, Format, Frame, Index, Outline};

/// Bytes that start with an instruction, and are more than any has.
pub type Window = [u8; size_of::<Bits>()];

/// The first step of [`crate::decode`], for a caller that reads much code and looks at each operand anyway.
#[derive(Clone, Copy, Debug)]
pub struct Decoder(&'static [Index; Format::COUNT]);

/// A form that bytes have. They are an instruction if it suits the wave size, and [`Instruction::exists`] holds.
#[derive(Clone, Copy, Debug)]
pub struct Located {
    pub(crate) id: FormId,
    pub(crate) words: u8,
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
        let Choice { first, others } = self.choice(head);
        let rest = &OTHER_CHOICES[others.into()..];
        [first].into_iter().chain(rest[1..=rest[0].into()].iter().copied()).map(FormId)
    }

    /// The form that bytes start with.
    #[inline(always)]
    pub fn locate(self, code: &Window) -> Option<Located> {
        let mut id = FormId(self.choice(head(code)).first);
        if !id.matches(code) {
            id = self.search(code)?;
        }
        let (outline, frame) = id.outline();
        Some(Located { id, words: frame.words + frame.literals.words(head(code)), outline, frame })
    }

    #[cold]
    #[inline(never)]
    fn search(self, code: &Window) -> Option<FormId> {
        self.candidates(head(code)).find(|id| id.matches(code))
    }
}

#[inline(always)]
fn head(code: &Window) -> u64 {
    Bits(*code).low() as u64
}

impl FormId {
    #[inline(always)]
    fn matches(self, code: &Window) -> bool {
        let (outline, frame) = self.outline();
        outline.matches(frame, Bits(*code).low())
    }
}

impl Located {
    /// The instruction's length in bytes, with its literal.
    #[inline(always)]
    pub fn length(&self) -> usize {
        4 * usize::from(self.words)
    }

    /// Whether the form exists in a target's wave size.
    #[inline(always)]
    pub fn suits_wave(&self, target: &Target) -> bool {
        target.wave32 | !self.frame.needs_wave32
    }

    /// Like [`Instruction::sets_reserved_bits`].
    #[inline(always)]
    pub fn sets_reserved_bits(&self, code: &Window) -> bool {
        self.outline.is_reserved(self.frame, head(code))
    }

    /// Like [`FormId::text`].
    #[inline(always)]
    pub fn text(&self) -> FormText {
        FormText::new(self.outline, self.frame)
    }

    /// The instruction, given the same target and bytes.
    #[inline(always)]
    pub fn instruction(&self, target: &Target, code: &Window) -> Instruction {
        Instruction::new(*target, self.id, Bits(*code).truncated(self.words), [self.frame.words, self.words])
    }
}
