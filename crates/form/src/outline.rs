//! The little of a form that decoding and printing need, kept small so that a model's forms fit the cache.

use crate::{Letters, Literals, Span};

/// What is a form's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Outline {
    /// Its fixed bits among the first 64, and the defaults of the reserved ones.
    pub value: u64,
    /// Its mnemonic as it is printed, and a blank if operands follow.
    pub head: Letters,
    /// The number of its [`Frame`].
    pub frame: u16,
}

/// What forms share if they differ only in their opcodes and names.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C, align(64))]
pub struct Frame {
    /// Which of the first 64 bits are fixed, and which of the next 64.
    pub mask: [u64; 2],
    /// The values of the latter.
    pub high_value: u64,
    /// As in [`crate::Form`].
    pub reserved: u64,
    /// The [`crate::Step`]s that print what follows the mnemonic.
    pub steps: Span,
    /// The length in words, without a literal.
    pub words: u8,
    /// It exists only in wave32.
    pub needs_wave32: bool,
    /// What asks for a literal.
    pub literals: Literals,
}

impl Outline {
    /// Whether bits have its form.
    #[inline(always)]
    pub fn matches(&self, frame: &Frame, low: u128) -> bool {
        (low as u64 ^ self.value) & frame.mask[0] | ((low >> 64) as u64 ^ frame.high_value) & frame.mask[1] == 0
    }

    /// Whether first 64 bits that it matches set any that are reserved.
    #[inline(always)]
    pub fn is_reserved(&self, frame: &Frame, head: u64) -> bool {
        (head ^ self.value) & frame.reserved != 0
    }
}

/// How to find the forms that bits may have, once their format is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Index {
    /// Where its [`Choice`]s start.
    pub start: u32,
    /// The bits of the opcode, after the shift.
    pub mask: u16,
    /// How many choices there are for each of [`EXTENSION_CODES`], or 0 if it has no extension words.
    pub stride: u16,
    /// The lowest bit of the opcode.
    pub shift: u8,
    /// The lowest bit of the source that can announce an extension word.
    pub announcer: u8,
}

/// The operand codes that announce an extension word.
pub const EXTENSION_CODES: [u16; 4] = [0xe9, 0xea, 0xf9, 0xfa];

impl Index {
    /// The number of the [`Choice`] for an instruction's first 64 bits.
    #[inline(always)]
    pub fn choice(&self, head: u64) -> usize {
        static ROWS: [u8; 512] = {
            let (mut rows, mut row) = ([0; 512], 0);
            while row < EXTENSION_CODES.len() {
                rows[EXTENSION_CODES[row] as usize] = row as u8 + 1;
                row += 1;
            }
            rows
        };
        let row = ROWS[head.wrapping_shr(self.announcer.into()) as usize % ROWS.len()];
        let opcode = head.wrapping_shr(self.shift.into()) as usize & usize::from(self.mask);
        self.start as usize + usize::from(row) * usize::from(self.stride) + opcode
    }
}

/// The forms that bits may have, in the order in which they are tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Choice {
    /// The first, which is nearly always right. Where there is none, any form of the model that does not match.
    pub first: u16,
    /// Where the count of the others stands before them.
    pub others: u16,
}
