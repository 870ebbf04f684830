//! The text that was spelled at build time, and the steps that choose it.

use crate::tables::{
    BOOK_LENGTH, CONSTANT_NAMES, MODIFIER_SLOTS, PARTS, PHRASEBOOK_NUMBERS, PHRASEBOOKS, PHRASES, STEP_LISTS, STEPS,
};
use crate::{FormId, Halves, Name, Target};
use gfxasm_form::{Letters, ModifierSlot, Outline, Part, Slot, Step, code, phrase};

/// Where each page of phrases starts for one target.
#[derive(Clone, Copy, Debug)]
pub struct Phrasebook(pub(crate) &'static [[u8; 4]; BOOK_LENGTH]);

/// A long [`crate::phrase`], or a short one and whatever follows it.
pub type Phrase = [u8; 1 + phrase::LONG];

impl Phrasebook {
    /// That of a target.
    #[inline(always)]
    pub fn new(&Target { processor, wave32, halves, .. }: &Target) -> Self {
        let model = processor.record().model;
        let setting = 4 * usize::from(model) + 2 * usize::from(!wave32) + usize::from(halves != Halves::Plain);
        Self(&PHRASEBOOKS.0.as_chunks().0.as_chunks().0[usize::from(PHRASEBOOK_NUMBERS[setting])])
    }

    /// The phrase that a step takes for an instruction's first bytes.
    #[inline(always)]
    pub fn look_up(self, step: &Step, code: &[u8; 16]) -> &'static Phrase {
        let page = u32::from_le_bytes(self.0[step.page(u128::from_le_bytes(*code) as u64)]);
        Self::at(page + step.offset(code))
    }

    /// The phrase at a place in the table.
    #[inline(always)]
    pub fn at(start: u32) -> &'static Phrase {
        PHRASES.0[start as usize..start as usize + size_of::<Phrase>()].as_array().unwrap_or(&[0; _])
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
    /// A tab, its mnemonic and a blank if an operand is sure to follow, as far as they fit, and padding.
    pub head: &'static [u8; phrase::LONGEST_HEAD],
    /// Without the padding.
    pub head_length: u8,
    /// The numbers of the steps that print the rest.
    pub steps: &'static [u16],
}

impl FormText {
    #[inline(always)]
    pub(crate) fn new(outline: &'static Outline) -> Self {
        let steps = &STEP_LISTS[outline.steps.into()..usize::from(outline.steps) + usize::from(outline.step_count)];
        Self { head: &outline.head, head_length: outline.head_length, steps }
    }

    /// The step of a number.
    #[inline(always)]
    pub fn step(number: u16) -> &'static Step {
        &STEPS[usize::from(number)]
    }

    /// What a step stands for.
    #[inline(always)]
    pub fn part(step: &Step) -> &'static Part {
        &PARTS[usize::from(step.part)]
    }
}

#[doc(hidden)]
impl FormId {
    /// How it is printed.
    #[inline(always)]
    pub fn text(self) -> FormText {
        FormText::new(self.outline())
    }

    /// Where its own record starts, for a caller that has it loaded early.
    #[inline(always)]
    pub fn memory(self) -> &'static u8 {
        &self.outline().head[0]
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
