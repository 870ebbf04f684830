//! A form's text as a list of steps, most of which copy a phrase that was spelled at build time.

use crate::{Piece, ValueType};

/// The layout of a phrase in the table: blocks of 16 bytes, of which the first ends in the length or a mark.
pub mod phrase {
    /// The text that fits the first block.
    pub const SHORT: usize = 15;
    /// The most text that a step copies.
    pub const COPIED: usize = SHORT + 16;
    /// The most that a form's head has.
    pub const LONGEST_HEAD: usize = 32;
    /// The most that the head, phrases and a line end add up to, before a step that has none.
    pub const LONGEST_RUN: usize = u8::MAX as usize;
    /// Added to the length of each in a table that needs a second block.
    pub const LONG: u8 = 0x40;
    /// Added to the length of one that a step cannot copy.
    pub const UNFIT: u8 = 0x80;
    /// In place of the length, for the code of a 32-bit literal.
    pub const LITERAL: u8 = u8::MAX;
    /// Those of an operand are 2 to this power bytes apart.
    pub const OPERAND_SCALE: u8 = 4;
    /// The same for a modifier.
    pub const MODIFIER_SCALE: u8 = 6;
}

/// What a step prints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Item {
    /// Only its phrase.
    #[default]
    Phrase,
    /// The registers, constant or literal in the slot of this number.
    Value(u16),
    /// The number in the field of such a slot.
    Immediate(u16),
    /// The modifier slot of this number.
    Modifier(u16),
    /// What the head has no room for.
    RestOfHead,
    /// `::` and the second mnemonic.
    Second,
    /// All operands, which are not all shown or do not all have a comma between them.
    Group,
}

/// What a step stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Part {
    /// What to work out where no phrase serves.
    pub item: Item,
    /// Its place among the form's operands and then modifiers.
    pub place: u8,
    /// Where a number lies whose hex digits are its text. Without a width, it has none.
    pub number: Piece,
    /// That number is a literal of this type. It counts only if the phrase is [`phrase::LITERAL`], and needs a wrapper
    /// if it could be an inline constant.
    pub literal: Option<ValueType>,
}

/// One of an instruction's first four words. Unlike a plain number, it needs no check as an index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum WordNumber {
    #[default]
    W0,
    W1,
    W2,
    W3,
}

/// The next part of a form's text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Step {
    /// With any of these among an instruction's first 64 bits, the phrase is not all of the text.
    pub guard: u64,
    /// The bits that choose the phrase, turned to give its offset in bytes.
    pub mask: u16,
    /// The word that holds them.
    pub word: WordNumber,
    /// How far to the right it is turned.
    pub rotation: u8,
    /// The number of the table of phrases, whose contents depend on the target.
    pub table: u8,
    /// How much to cut off the end: the separator after a last operand.
    pub trim: u8,
    /// The number of its [`Part`].
    pub part: u16,
}

impl Step {
    /// The table whose one phrase is empty.
    pub const EMPTY: u8 = 0;
    /// The table whose one phrase never serves.
    pub const UNFIT: u8 = 1;
    /// More than the operands and modifiers of any form. The last place is for steps that belong to none.
    pub const PLACES: usize = 40;

    /// The same step, with its phrases chosen by a piece of a field.
    #[must_use]
    pub fn reading(self, piece: Piece, scale: u8) -> Self {
        let rotation = piece.rotation.wrapping_sub(scale) % 32;
        Self {
            mask: (piece.mask << scale) as u16,
            word: [WordNumber::W0, WordNumber::W1, WordNumber::W2, WordNumber::W3][piece.word()],
            rotation,
            ..self
        }
    }

    /// The offset in its table of the phrase for an instruction's first bytes.
    #[inline(always)]
    pub fn offset(&self, code: &[u8; 16]) -> u32 {
        u32::from_le_bytes(code.as_chunks().0[self.word as usize]).rotate_right(self.rotation.into())
            & u32::from(self.mask)
    }
}
