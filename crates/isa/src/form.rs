//! Reads a form's record and its lists.

use crate::tables::{
    DECLARED_MODIFIERS, FORMS, MODIFIER_PLACES, MODIFIER_SLOTS, MODIFIER_WORDS, OUTLINES, PATTERNS, SLOT_LISTS,
};
use crate::{Modifier, Table, Word};
use gfxasm_form::{Form, ModifierSlot, Outline, Slot, written_slots};

/// One form of one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FormId(pub(crate) u16);

impl FormId {
    /// Its number, below [`crate::FORM_COUNT`]. It can change between releases.
    #[inline]
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// Its record.
    #[inline]
    pub fn record(self) -> &'static Form {
        &FORMS[self.index()]
    }

    #[inline(always)]
    pub(crate) fn outline(self) -> &'static Outline {
        &OUTLINES[self.index()]
    }

    /// A record that is like its own in all but the first 64 bits of its value, its names and its effects, and is
    /// quicker to reach.
    #[doc(hidden)]
    #[inline(always)]
    pub fn pattern(self) -> &'static Form {
        &PATTERNS[usize::from(self.outline().pattern)].0
    }

    /// Its mnemonic, without a suffix.
    #[inline]
    pub fn name(self) -> Word {
        Word(self.record().name)
    }

    /// Its mnemonic as it is printed.
    #[inline]
    pub fn spelling(self) -> Word {
        Word(self.record().spelling)
    }

    /// The mnemonic after `::`, for a dual issue.
    #[inline]
    pub fn second(self) -> Option<Word> {
        let number = self.outline().second;
        (number != 0).then_some(Word(number))
    }

    /// Its operands, in written order.
    #[inline]
    pub fn slots(self) -> impl ExactSizeIterator<Item = &'static Slot> + DoubleEndedIterator + Clone {
        Self::slot_numbers(self.pattern()).iter().map(|&number| Self::slot(number))
    }

    /// The numbers of its slots.
    #[inline(always)]
    pub(crate) fn slot_numbers(form: &Form) -> &'static [u16] {
        form.slots.of(&SLOT_LISTS)
    }

    /// The slots that text with this many operands writes.
    pub fn written_slots(self, count: usize) -> impl Iterator<Item = &'static Slot> {
        let written = written_slots(self.slots().map(|slot| slot.presence), count).unwrap_or(0);
        self.slots().zip(0..).filter(move |(_, index)| written >> index & 1 != 0).map(|(slot, _)| slot)
    }

    /// Its modifiers, in printed order.
    #[inline]
    pub fn modifiers(self) -> impl ExactSizeIterator<Item = &'static ModifierSlot> + Clone {
        self.pattern().modifiers.of(&SLOT_LISTS).iter().map(|&number| Self::modifier_slot(number))
    }

    /// Where it has a modifier.
    #[inline]
    pub fn modifier(self, modifier: Modifier) -> Option<&'static ModifierSlot> {
        Self::place_of(self.pattern(), modifier).map(|(_, slot)| slot)
    }

    /// The same, with its place among a form's modifiers.
    #[inline(always)]
    pub(crate) fn place_of(form: &Form, modifier: Modifier) -> Option<(u8, &'static ModifierSlot)> {
        let [place, number] = MODIFIER_PLACES[usize::from(form.places)][modifier as usize];
        Some((place, MODIFIER_SLOTS.get(usize::from(number))?))
    }
}

impl Modifier {
    /// The modifier of a slot.
    #[inline]
    pub fn of(slot: &ModifierSlot) -> Self {
        Self::ALL[usize::from(slot.id)]
    }

    /// Its name.
    #[inline]
    pub fn word(self) -> Word {
        Word(MODIFIER_WORDS[self as usize])
    }

    /// How it is written, before a form is known.
    #[inline]
    pub fn declaration(self) -> &'static ModifierSlot {
        &DECLARED_MODIFIERS[self as usize]
    }
}

impl Table {
    /// The table that names a modifier's values.
    #[inline]
    pub fn of(slot: &ModifierSlot) -> Self {
        Self::ALL[usize::from(slot.table)]
    }
}
