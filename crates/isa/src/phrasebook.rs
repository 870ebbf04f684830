//! The text that was spelled at build time, and the steps that choose it.

use crate::tables::{CONSTANT_NAMES, MODIFIER_PHRASES, MODIFIER_SLOTS, PARTS, PHRASEBOOKS, PHRASES, STEPS};
use crate::{FormId, Halves, Name, Target};
use gfxasm_form::{Item, Letters, ModifierSlot, Outline, Slot, Step, ValueType, code, phrase};

/// The phrases of one target.
#[derive(Clone, Copy, Debug)]
pub struct Phrasebook(&'static [u32; 256]);

/// The first two blocks of a [`crate::phrase`], or one and whatever follows it.
pub type Phrase = [[u8; 16]; 2];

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
        PHRASES.0[start..start + size_of::<Phrase>()].as_chunks().0.as_array().unwrap_or(&[[0; _]; _])
    }

    /// The text of a value in two parts, for the number of a modifier slot that [`ModifierSlot::has_phrases`].
    #[inline]
    pub fn modifier(self, number: u16, value: u32) -> [&'static [u8]; 2] {
        let table = self.0[usize::from(MODIFIER_PHRASES[usize::from(number)])];
        let rest = &PHRASES.0[(table + (value << phrase::MODIFIER_SCALE)) as usize..];
        let length = usize::from(rest[phrase::SHORT] % phrase::LONG);
        [&rest[..length.min(phrase::SHORT)], &rest[phrase::SHORT + 1..][..length.saturating_sub(phrase::SHORT)]]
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
    /// A tab, its mnemonic and a blank if operands follow, as far as they fit, and padding.
    pub head: &'static [u8; phrase::LONGEST_HEAD],
    /// Without the padding.
    pub head_length: u8,
    /// They print the rest.
    pub steps: &'static [Step],
}

impl FormText {
    #[inline(always)]
    pub(crate) fn new(outline: &'static Outline) -> Self {
        let steps = &STEPS[outline.steps.into()..usize::from(outline.steps) + usize::from(outline.step_count)];
        Self { head: &outline.head, head_length: outline.head_length, steps }
    }

    /// What a step prints, and the place of that among its form's operands and then modifiers.
    #[inline(always)]
    pub fn item(step: &Step) -> (Item, u8) {
        let part = PARTS[usize::from(step.part)];
        (part.item, part.place)
    }

    /// Of an instruction's first bytes: the word with [`gfxasm_form::Part::number`], that number, and its type if it
    /// is a literal.
    #[inline(always)]
    pub fn number(step: &Step, code: &[u8; 16]) -> Option<(u32, u32, Option<ValueType>)> {
        let part = PARTS.get(usize::from(step.part)).filter(|part| part.number.width != 0)?;
        let word = u32::from_le_bytes(code.as_chunks().0[part.number.word() % 4]);
        Some((word, word.rotate_right(part.number.rotation.into()) & part.number.mask, part.literal))
    }
}

#[doc(hidden)]
impl FormId {
    /// How it is printed.
    #[inline(always)]
    pub fn text(self) -> FormText {
        FormText::new(self.outline())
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
