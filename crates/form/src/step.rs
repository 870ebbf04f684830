//! A form's text as a list of steps, most of which copy a phrase that was spelled at build time.

use crate::{Piece, ValueType};

/// The layout of a phrase in the table: its length or a mark, its text, and padding.
pub mod phrase {
    /// The most text in a short one.
    pub const SHORT: usize = 15;
    /// The most in a long one.
    pub const LONG: usize = SHORT + 16;
    /// The most that a form's head has.
    pub const LONGEST_HEAD: usize = 32;
    /// In place of the length, where the printer has to work the text out.
    pub const UNFIT: u8 = 0x80;
    /// In place of the length of a short one, whose text is then the place of a long one in the table.
    pub const ELSEWHERE: u8 = 0x81;
    /// In place of the length, for the code of a 32-bit literal.
    pub const LITERAL: u8 = u8::MAX;
    /// Short ones are 2 to this power bytes apart.
    pub const SHORT_SCALE: u8 = 4;
    /// The same for long ones.
    pub const LONG_SCALE: u8 = 5;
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
    /// A modifier whose phrase is followed by its number.
    Offset {
        /// The number is in hex.
        is_hex: bool,
        /// It is shown even if it is 0.
        always: bool,
    },
    /// The modifier slot of this number, whose values have a syntax of their own, or whose bits no step can gather.
    Symbolic(u16),
    /// The `op_sel` of an interpolation, which the halves of its registers can stand for.
    Selection,
    /// The letters of the mnemonic that the head has no room for.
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
    /// Where the number of an offset lies, or that of an operand whose text is its hex digits. Others have no width.
    pub number: Piece,
    /// The bit of that number that makes it negative, or 0.
    pub sign: u32,
    /// That number is a literal of this type. It counts only if the phrase is [`phrase::LITERAL`], and needs a wrapper
    /// if it could be an inline constant.
    pub literal: Option<ValueType>,
}

impl Part {
    /// The word that holds its number, and that number.
    #[inline(always)]
    pub fn read(&self, code: &[u8; 16]) -> Option<(u32, i64)> {
        let word = u32::from_le_bytes(code.as_chunks().0[self.number.word() % 4]);
        let bits = word.rotate_right(self.number.rotation.into()) & self.number.mask;
        (self.number.width != 0).then_some((word, i64::from(bits ^ self.sign) - i64::from(self.sign)))
    }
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

/// The next part of a form's text. Scattered bits choose a page of phrases, and a run of bits chooses one of those.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(align(32))]
pub struct Step {
    /// Those of an instruction's first 64 bits that choose the page.
    pub choosers: u64,
    /// Multiplying by it gathers them at the top.
    pub factor: u64,
    /// How far to the right the product is then shifted.
    pub shift: u8,
    /// Where its pages start in a target's list.
    pub pages: u32,
    /// The bits that choose the phrase, turned to give its offset in bytes.
    pub mask: u32,
    /// The word that holds them.
    pub word: WordNumber,
    /// How far to the right it is turned.
    pub rotation: u8,
    /// How much to cut off the end: the separator after a last operand.
    pub trim: u8,
    /// A phrase can be all of its text.
    pub has_phrases: bool,
    /// The number of its [`Part`].
    pub part: u16,
}

impl Step {
    /// More than the operands and modifiers of any form. The last place is for steps that belong to no single one.
    pub const PLACES: usize = 40;

    /// The same step, with its phrases chosen by a piece of a field.
    #[must_use]
    pub fn reading(self, piece: Piece, scale: u8) -> Self {
        let rotation = piece.rotation.wrapping_sub(scale) % 32;
        Self {
            has_phrases: true,
            mask: piece.mask << scale,
            word: [WordNumber::W0, WordNumber::W1, WordNumber::W2, WordNumber::W3][piece.word()],
            rotation,
            ..self
        }
    }

    /// The place in a target's list of the page for an instruction's first 64 bits.
    #[inline(always)]
    pub fn page(&self, head: u64) -> usize {
        (self.pages + (head & self.choosers).wrapping_mul(self.factor).wrapping_shr(self.shift.into()) as u32) as usize
    }

    /// The offset in that page of the phrase for an instruction's first bytes.
    #[inline(always)]
    pub fn offset(&self, code: &[u8; 16]) -> u32 {
        u32::from_le_bytes(code.as_chunks().0[self.word as usize]).rotate_right(self.rotation.into()) & self.mask
    }
}
