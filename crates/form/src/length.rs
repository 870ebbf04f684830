//! What the bits that choose a format say about an instruction's length.

/// The lowest bit and the width of each field whose value can ask for a literal or an extension word.
pub const SOURCE_FIELDS: [(u8, u8); 6] = [(0, 8), (0, 9), (8, 8), (32, 9), (41, 9), (50, 9)];

/// The length of a format, and when it is not that of an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FormatLength {
    /// Its usual length in words.
    pub words: u8,
    /// The [`SOURCE_FIELDS`] that can lengthen it, by bit, and [`Self::BY_OPCODE`].
    pub doubts: u8,
}

impl FormatLength {
    /// The doubt that only the whole opcode settles.
    pub const BY_OPCODE: u8 = 1 << SOURCE_FIELDS.len();

    /// The doubts that an instruction's first 64 bits raise.
    #[inline]
    pub fn doubts_of(bits: u64) -> u8 {
        let is_long = |(at, width): (u8, u8)| (0xe9..=0xff).contains(&(bits >> at & ((1 << width) - 1)));
        (0..).zip(SOURCE_FIELDS).fold(Self::BY_OPCODE, |doubts, (bit, field)| doubts | u8::from(is_long(field)) << bit)
    }
}
