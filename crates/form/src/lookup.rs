//! The indexes that lead from a word of text, or from an instruction's bits, to a few forms.

use crate::Span;

/// A set of models, by bit. Processors with the same features are one model.
pub type Models = u64;

/// A mnemonic, register, modifier or symbolic value.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    /// Its letters.
    pub text: Span,
    /// Its [`word_ends`].
    pub ends: [u64; 2],
    /// What it can mean.
    pub meanings: Span,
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

/// A node of the decoding tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Branch {
    /// Where its children start in the list of children, or for a leaf its forms in the list of forms.
    pub start: u32,
    /// The lowest of the bits that choose the child.
    pub shift: u8,
    /// How many bits choose the child. A leaf has none.
    pub width: u8,
    /// A leaf's number of forms.
    pub forms: u8,
}

/// The first and the last eight bytes of a word. With its length, they tell words of up to 16 bytes apart.
#[inline(always)]
pub fn word_ends(text: &[u8]) -> [u64; 2] {
    match (text.first_chunk(), text.last_chunk(), text.first_chunk(), text.last_chunk()) {
        (Some(&first), Some(&last), ..) => [first, last].map(u64::from_le_bytes),
        (.., Some(&first), Some(&last)) => [first, last].map(|end| u32::from_le_bytes(end).into()),
        _ => [text.iter().fold(0, |all, &byte| all << 8 | u64::from(byte)), 0],
    }
}

/// The bytes between those ends.
#[inline(always)]
pub fn word_middle(text: &[u8]) -> &[u8] {
    text.get(8..text.len().saturating_sub(8)).unwrap_or_default()
}

/// Hashes a word by its length, its first 16 bytes and its last 8.
#[inline(always)]
pub fn hash_word(text: &[u8]) -> u32 {
    let mix = |hash: u64, part: u64| (hash.rotate_left(29) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let [first, last] = word_ends(text);
    let middle = text.get(8..).and_then(<[u8]>::first_chunk).map_or(0, |middle| u64::from_le_bytes(*middle));
    (mix(mix(mix(text.len() as u64, first), last), middle) >> 32) as u32
}
