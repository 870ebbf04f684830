//! The little of a form that decoding, encoding and printing need, kept small so that a model's forms fit the cache.

use crate::{CodeTest, phrase};

/// What is a form's own, in one line of the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(C, align(64))]
pub struct Outline {
    /// A tab, its mnemonic as it is printed, and a blank if operands follow.
    pub head: [u8; phrase::LONGEST_HEAD],
    /// Its fixed bits among the first 64, and the defaults of the reserved ones.
    pub value: u64,
    /// Which of the first 64 bits are fixed or reserved.
    pub mask: u64,
    /// Where the [`crate::Step`]s start that print what follows the head.
    pub steps: u16,
    /// The number of the form.
    pub form: u16,
    /// The number of the first form that is like it in all but its names, effects and `value`. They are few, so
    /// their records stay in the cache.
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
    /// The first, if 64 bits decide it. Otherwise a form that those of this choice do not match.
    pub guess: u16,
    /// Where they all stand, after their count.
    pub all: u16,
}
