//! What earlier lines of YAML have given. Most lines of a long document repeat one of them.

use super::builder::Member;
use super::schema::Slot;
use std::hash::BuildHasher;

/// A document has room for one line in this many bytes.
const BYTES_FOR_A_LINE: usize = 512;
const MOST_LINES: usize = 1024;

/// A member of a list or a map, to the end of its line, with all else that its meaning depends on.
#[derive(Clone, Copy)]
pub struct Line<'a> {
    pub text: &'a [u8],
    /// That of the list or map.
    pub slot: Slot,
    pub depth: usize,
    pub is_entry: bool,
}

impl Line<'_> {
    #[inline]
    pub fn is_like(&self, other: &Self) -> bool {
        self.slot.is_like(other.slot)
            && (self.depth, self.is_entry, self.text) == (other.depth, other.is_entry, other.text)
    }
}

/// A new line replaces the one that it collides with.
pub struct Lines<'a>(pub Vec<(Option<Line<'a>>, Member)>);

impl Lines<'_> {
    /// For a document of this many bytes.
    pub fn new(length: usize) -> Self {
        Self((0..(length / BYTES_FOR_A_LINE).next_power_of_two().min(MOST_LINES)).map(|_| Default::default()).collect())
    }

    #[inline]
    pub fn place(&self, line: &Line<'_>) -> usize {
        foldhash::fast::FixedState::default().hash_one(line.text) as usize & (self.0.len() - 1)
    }
}
