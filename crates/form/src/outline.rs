//! The little of a form that decoding, encoding and printing need, kept small so that a model's forms fit the cache.

use crate::{CodeTest, Form, phrase};
use core::ops::RangeInclusive;

/// What is a form's own, in one line of the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, align(64))]
pub struct Outline {
    /// A tab, its mnemonic as it is printed, and a blank if an operand is sure to follow.
    pub head: [u8; phrase::LONGEST_HEAD],
    /// Its fixed bits among the first 64, and the defaults of the reserved ones.
    pub value: u64,
    /// Which of the first 64 bits are fixed or reserved.
    pub mask: u64,
    /// Where the numbers of the [`crate::Step`]s start that print what follows the head.
    pub steps: u16,
    /// The number of the form.
    pub form: u16,
    /// The number of its [`Pattern`].
    pub pattern: u16,
    /// As in [`crate::Form`].
    pub second: u16,
    /// How many steps there are.
    pub step_count: u8,
    /// The length of the head.
    pub head_length: u8,
    /// The number of its [`Frame`].
    pub frame: u16,
    /// The length in bytes, without a literal.
    pub length: u8,
}

/// Stands for the forms that are alike in all but their names, effects and the first 64 bits of `value`. They are few,
/// and so stay in the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(align(64))]
pub struct Pattern(pub Form);

/// What many forms share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Frame {
    /// It takes a literal of 64 bits, as few do.
    pub takes_wide: bool,
    /// It exists only in wave32.
    pub needs_wave32: bool,
    /// What asks for a literal of 32 bits.
    pub literal: CodeTest,
    /// What asks for one of 64.
    pub wide_literal: CodeTest,
}

impl Frame {
    /// The length in bytes of the literal of an instruction with these first 64 bits.
    #[inline(always)]
    pub fn literal_length(&self, head: u64) -> usize {
        if self.takes_wide && self.wide_literal.holds(head) {
            core::hint::cold_path();
            return 8;
        }
        4 * usize::from(self.literal.holds(head))
    }
}

impl Outline {
    /// Whether an instruction's first 64 bits are as its form has them, with none set that is reserved.
    #[inline(always)]
    pub fn matches(&self, head: u64) -> bool {
        (head ^ self.value) & self.mask == 0
    }
}

/// How to find the forms that bits may have, once their format is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Index {
    /// Where its [`Choice`]s start.
    pub start: u32,
    /// The bits of the opcode, after the shift.
    pub mask: u16,
    /// The number of its [`Rows`].
    pub rows: u16,
    /// The lowest bit of the opcode.
    pub shift: u8,
    /// The lowest of the bits that choose a row, such as those of a source that can announce an extension word.
    pub row_shift: u8,
}

/// For each value of nine bits that tell the forms of one opcode apart, where its choices start among those of a format.
pub type Rows = [u16; 1 << 9];

/// The operand codes that announce an extension word.
pub const EXTENSION_CODES: [u16; 4] = [0xe9, 0xea, 0xf9, 0xfa];

impl Index {
    /// The number of the [`Choice`] for an instruction's first 64 bits.
    #[inline(always)]
    pub fn choice(&self, head: u64, rows: &[Rows]) -> usize {
        let rows = &rows[usize::from(self.rows)];
        let row = rows[head.wrapping_shr(self.row_shift.into()) as usize % rows.len()];
        let opcode = head.wrapping_shr(self.shift.into()) as usize & usize::from(self.mask);
        self.start as usize + usize::from(row) + opcode
    }

    /// The numbers of all its choices.
    pub fn choices(&self, rows: &[Rows]) -> RangeInclusive<usize> {
        let last_row = rows[usize::from(self.rows)].iter().copied().fold(0, u16::max);
        self.start as usize..=self.start as usize + usize::from(last_row) + usize::from(self.mask)
    }
}

/// The forms that bits may have, in the order in which they are tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Choice {
    /// The first that suits the row, if 64 bits decide it. Otherwise a form that those of this choice do not match.
    pub guess: u16,
    /// Where they all stand, after their count.
    pub all: u16,
}
