//! The indexes that lead from a word of text, or from an instruction's bits, to a few forms.

use crate::Span;

/// A set of models, by bit. Processors with the same features are one model.
pub type Models = u64;

/// A mnemonic, register, modifier or symbolic value.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    /// Its letters.
    pub text: Span,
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

/// Hashes a word, eight bytes at a time.
#[inline]
pub fn hash_word(text: &[u8]) -> u32 {
    let mix = |hash: u64, part: u64| (hash.rotate_left(29) ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    let hash = match text.last_chunk() {
        Some(last) => {
            let whole = text.as_chunks().0.iter().fold(0, |hash, chunk| mix(hash, u64::from_le_bytes(*chunk)));
            mix(whole, u64::from_le_bytes(*last))
        }
        None => mix(0, text.iter().fold(0, |part, &byte| part << 8 | u64::from(byte))),
    };
    (hash >> 32) as u32
}
