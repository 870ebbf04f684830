//! The bits of an instruction's numbers that can change while all else about it stays.

use crate::tables::SHARED_BITS;
use crate::{Instruction, Modifier};
use gfxasm_form::Field;

/// Some bits of a number, and where an instruction holds them. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C, packed(2))]
pub struct FreeBits {
    /// Which bits of the number they are.
    pub mask: u32,
    word: u8,
    rotation: u8,
}

impl FreeBits {
    /// The value that they have in an instruction's first 16 bytes.
    #[inline(always)]
    pub fn read(self, code: &[u8; 16]) -> u32 {
        u32::from_le_bytes(code.as_chunks().0[usize::from(self.word % 4)]).rotate_right(self.rotation.into())
            & self.mask
    }

    /// Their places among an instruction's first 128 bits.
    pub fn in_instruction(self) -> u128 {
        u128::from(self.mask.rotate_left(self.rotation.into())).unbounded_shl(32 * u32::from(self.word))
    }
}

impl Instruction {
    /// Changes the bits of a number that `difference` has, which must be among the free ones.
    #[inline(always)]
    pub fn flip(&mut self, free: FreeBits, difference: u32) {
        let index = usize::from(free.word);
        self.bits.set_word(index, self.bits.word(index) ^ difference.rotate_left(free.rotation.into()));
    }

    pub(crate) fn literal_bits(&self) -> FreeBits {
        FreeBits { mask: u32::MAX, word: self.form_words, rotation: 0 }
    }

    /// Those of the wanted bits that lie in a field's widest run, and belong to nothing else.
    pub(crate) fn unshared(&self, field: &Field, wanted: u32) -> FreeBits {
        let Some(piece) = field.pieces().max_by_key(|piece| piece.width) else { return FreeBits::default() };
        let (word, rotation) = (piece.word(), piece.rotation);
        let shared = SHARED_BITS[usize::from(self.form().fields)].unbounded_shr(32 * word as u32) as u32;
        let elsewhere = field.pieces().filter(|other| *other != piece).fold(0, |bits, other| bits | other.mask);
        let mask = wanted & piece.mask & !elsewhere & !shared.rotate_right(rotation.into());
        FreeBits { mask, word: word as u8, rotation }
    }
}

impl Modifier {
    /// Whether it is a number that is added to an address, on which nothing else depends.
    pub fn is_offset(self) -> bool {
        matches!(self, Self::Offset | Self::Offset0 | Self::Offset1)
    }
}
