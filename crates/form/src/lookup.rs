//! The index that leads from a word of text to its meanings.

use crate::Letters;

/// A set of models, by bit. Processors with the same features are one model.
pub type Models = u64;

/// A mnemonic, register, modifier or symbolic value.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub struct Word {
    /// What tells it from others.
    pub sample: Sample,
    /// Its letters.
    pub letters: Letters,
    /// Where its meanings start.
    pub meanings: u16,
    /// How many they are.
    pub count: u8,
    /// The number of the modifier that it starts, or else one that no modifier has.
    pub modifier: u8,
}

/// What a word means in one table, on some processors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Meaning {
    /// Where it means this.
    pub models: Models,
    /// The number that it stands for. For a mnemonic, where its list of forms starts.
    pub value: u32,
    /// The word.
    pub word: u16,
    /// The number of the table.
    pub table: u8,
    /// The least index that follows the word, as 0 does in `mrt0`.
    pub first: u8,
    /// How many indexes there are, or 0. For a mnemonic, how many forms.
    pub count: u16,
    /// It is read but never printed.
    pub alias: bool,
}

/// A word's first eight bytes, its last eight and its second eight. With its length, they tell words of up to
/// [`Self::SPAN`] bytes apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Sample(pub [u64; 3]);

impl Sample {
    /// The length of the longest word that it covers.
    pub const SPAN: usize = 24;

    /// That of a word.
    #[inline(always)]
    pub fn of(text: &[u8]) -> Self {
        let read = |at: usize| text[at..].first_chunk().copied().map_or(0, u64::from_le_bytes);
        if let Some(last) = text.len().checked_sub(8) {
            return Self([read(0), read(last), read(last.min(8))]);
        }
        Self(match (text.first_chunk(), text.last_chunk()) {
            (Some(&first), Some(&last)) => [first, last, [0; 4]].map(|end| u32::from_le_bytes(end).into()),
            _ => {
                let byte = |at: usize| text.get(at).copied().map_or(0, u64::from);
                [byte(0) | byte(1) << 8 | byte(2) << 16, 0, 0]
            }
        })
    }

    /// Its hash.
    #[inline(always)]
    pub fn hash(self) -> usize {
        let [first, last, second] = self.0;
        let mixed = u128::from(first ^ second.rotate_left(29) ^ 0x9e37_79b9_7f4a_7c15)
            * u128::from(last ^ 0xd1b5_4a32_d192_ed03);
        ((mixed as u64 ^ (mixed >> 64) as u64) >> 32) as usize
    }
}
