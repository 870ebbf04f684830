//! The text that was spelled at build time, and the steps that choose it.

use crate::tables::{CONSTANT_NAMES, LETTERS, MODIFIER_PHRASES, MODIFIER_SLOTS, PHRASEBOOKS, PHRASES, STEPS};
use crate::{FormId, Halves, Name, Target};
use gfxasm_form::{Frame, Letters, ModifierSlot, Outline, Slot, Step, code, phrase};

/// The phrases of one target.
#[derive(Clone, Copy, Debug)]
pub struct Phrasebook(&'static [u32; 256]);

/// A byte of length, as [`crate::phrase`] describes it, then a text and whatever follows that.
pub type Phrase = [u8; 1 + phrase::COPIED];

impl Phrasebook {
    /// That of a target.
    #[inline(always)]
    pub fn new(&Target { processor, wave32, halves, .. }: &Target) -> Self {
        let model = processor.record().model;
        Self(&PHRASEBOOKS[4 * usize::from(model) + 2 * usize::from(!wave32) + usize::from(halves != Halves::Plain)])
    }

    /// The phrase that a step takes for an instruction's first bytes, whatever its guard says.
    #[inline(always)]
    pub fn look_up(self, step: &Step, code: &[u8; 16]) -> &'static Phrase {
        let start = (self.0[usize::from(step.table)] + step.offset(code)) as usize;
        PHRASES.0[start..start + size_of::<Phrase>()].as_array().unwrap_or(&[0; _])
    }

    /// The text of a value, for the number of a modifier slot that [`ModifierSlot::has_phrases`].
    #[inline]
    pub fn modifier(self, number: u16, value: u32) -> &'static [u8] {
        let table = self.0[usize::from(MODIFIER_PHRASES[usize::from(number)])];
        let rest = &PHRASES.0[(table + (value << phrase::MODIFIER_SCALE)) as usize..];
        &rest[1..=usize::from(rest[0] & !phrase::UNFIT)]
    }
}

impl Name {
    /// The usual text of an inline constant.
    #[inline]
    pub fn of_constant(code: u16) -> Self {
        Self(Letters(CONSTANT_NAMES[usize::from(code % code::ZERO)]))
    }
}

/// How a form is printed.
#[derive(Clone, Copy, Debug)]
pub struct FormText {
    /// Its mnemonic and a blank if operands follow, with whatever comes next in the table.
    pub head: &'static [u8; phrase::LONGEST_HEAD],
    /// The length of that mnemonic and blank.
    pub head_length: u8,
    /// They print the rest.
    pub steps: &'static [Step],
}

impl FormText {
    #[inline(always)]
    pub(crate) fn new(outline: &Outline, frame: &Frame) -> Self {
        let start = outline.head.range().start;
        let head = LETTERS.as_bytes()[start..start + phrase::LONGEST_HEAD].as_array().unwrap_or(&[0; _]);
        Self { head, head_length: outline.head.count() as u8, steps: frame.steps.of(&STEPS) }
    }
}

impl FormId {
    /// How it is printed.
    #[inline(always)]
    pub fn text(self) -> FormText {
        let (outline, frame) = self.outline();
        FormText::new(outline, frame)
    }

    /// The slot that a step gives by its number.
    #[inline(always)]
    pub fn slot(number: u16) -> &'static Slot {
        &crate::tables::SLOTS[usize::from(number)]
    }

    /// The modifier slot that a step gives by its number.
    #[inline(always)]
    pub fn modifier_slot(number: u16) -> &'static ModifierSlot {
        &MODIFIER_SLOTS[usize::from(number)]
    }
}
