//! Where a value lies in an instruction's bits.

use crate::named_enum;

/// The bits of one instruction, in memory order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(align(8))]
pub struct Bits(pub [u8; 24]);

impl Bits {
    /// Bits that start with these 128.
    #[inline]
    pub fn from_low(low: u128) -> Self {
        let mut bits = Self::default();
        bits.0[..16].copy_from_slice(&low.to_le_bytes());
        bits
    }

    /// The first 128 bits.
    #[inline]
    pub fn low(&self) -> u128 {
        u128::from_le_bytes(*self.0.first_chunk().unwrap_or(&[0; 16]))
    }

    /// The first `words` 32-bit words, and zeros after them.
    #[inline]
    pub fn truncated(self, words: u8) -> Self {
        const ONES_THEN_ZEROS: [[u8; 24]; 2] = [[u8::MAX; _], [0; _]];
        let kept = &ONES_THEN_ZEROS.as_flattened()[24 - 4 * usize::from(words.min(6))..][..24];
        let mut bits = self;
        for (part, kept) in bits.0.as_chunks_mut().0.iter_mut().zip(kept.as_chunks().0) {
            *part = (u64::from_le_bytes(*part) & u64::from_le_bytes(*kept)).to_le_bytes();
        }
        bits
    }

    /// One 32-bit word, or 0 past the end.
    #[inline]
    pub fn word(&self, index: usize) -> u32 {
        self.0.as_chunks().0.get(index).map_or(0, |word| u32::from_le_bytes(*word))
    }

    /// Replaces one 32-bit word.
    #[inline]
    pub fn set_word(&mut self, index: usize, value: u32) {
        if let Some(word) = self.0.as_chunks_mut().0.get_mut(index) {
            *word = value.to_le_bytes();
        }
    }

    /// One bit.
    #[inline]
    pub fn bit(&self, at: u8) -> bool {
        self.0.get(usize::from(at / 8)).is_some_and(|byte| byte >> (at % 8) & 1 != 0)
    }
}

/// A run of bits within one word of an instruction.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Piece {
    /// Its lowest bit in the instruction.
    pub at: u8,
    /// How many bits, from 1 to 32.
    pub width: u8,
    /// Its lowest bit in the value.
    pub to: u8,
    /// How far to the right its word is turned to bring it there.
    pub rotation: u8,
    /// Its bits in the value.
    pub mask: u32,
}

impl Piece {
    /// `width` bits from bit `at` of the instruction, which are those from bit `to` of the value.
    #[inline(always)]
    pub fn new(at: u8, width: u8, to: u8) -> Self {
        Self { at, width, to, rotation: at.wrapping_sub(to) % 32, mask: (((1u64 << width) - 1) << to) as u32 }
    }

    /// The word that holds it.
    #[inline]
    pub fn word(self) -> usize {
        usize::from(self.at / 32)
    }

    /// Of the instruction's first 128 bits, the ones that hold those of `value`.
    #[inline]
    pub fn place(self, value: u32) -> u128 {
        u128::from((value & self.mask).rotate_left(self.rotation.into())).unbounded_shl(32 * self.word() as u32)
    }
}

/// The place of one value, which may be scattered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Field {
    /// The runs, of which `count` are used.
    pub pieces: [Piece; 4],
    /// How many runs there are.
    pub count: u8,
    /// Bits of the value that are stored inverted, or are 1 without being stored.
    pub xor: u16,
    /// The bits of the value that are stored.
    pub covered: u32,
}

impl Field {
    /// Its runs.
    #[inline]
    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        self.pieces.iter().copied().take(self.count.into())
    }

    /// The value that `bits` hold.
    #[inline(always)]
    pub fn read(&self, bits: &Bits) -> u32 {
        let part = |piece: &Piece| bits.word(piece.word()).rotate_right(piece.rotation.into()) & piece.mask;
        // An unused piece has no width, and nearly every field has one piece.
        let value = u32::from(self.xor) ^ part(&self.pieces[0]);
        match self.count {
            ..2 => value,
            2 => value ^ part(&self.pieces[1]),
            _ => self.pieces[1..].iter().fold(value, |value, piece| value ^ part(piece)),
        }
    }

    /// The instruction's bits that belong to it.
    pub fn positions(&self) -> impl Iterator<Item = u8> {
        self.pieces().flat_map(|piece| piece.at..piece.at + piece.width)
    }

    /// The width of its value.
    #[inline]
    pub fn width(&self) -> u32 {
        self.covered.bit_width()
    }
}

named_enum! {
    /// The numbers that a field takes.
    Range {
        /// From 0.
        Unsigned,
        /// Two's complement.
        Signed,
        /// Both, as for a bit pattern.
        Either,
    }
}

impl Range {
    /// The least and greatest number for a field of `width` bits.
    #[inline]
    pub fn limits(self, width: u32) -> (i64, i64) {
        let size = 1i64 << width;
        match self {
            Self::Unsigned => (0, size - 1),
            Self::Signed => (-size / 2, size / 2 - 1),
            Self::Either => (-size / 2, size - 1),
        }
    }

    /// The number that a field holds.
    #[inline]
    pub fn read(self, field: &Field, bits: &Bits) -> i64 {
        let (value, spare) = (i64::from(field.read(bits)), 64 - field.width().max(1));
        if self == Self::Signed { value << spare >> spare } else { value }
    }
}
