//! Where the names of words and registers are kept.

use core::{fmt, ops::Range};

/// The most registers that one operand has.
pub const MOST_REGISTERS: usize = 32;

/// A place in the table of letters: a start, above eight bits of length. The default has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Letters(pub u32);

impl Letters {
    /// So many bytes can be read from the start of any. Few are longer.
    pub const PADDED: usize = 32;

    /// What follows each, as it does most operands in a line.
    pub const SEPARATOR: &str = ", ";

    /// The place of `length` bytes.
    pub fn new(start: usize, length: usize) -> Self {
        assert!(start < 1 << 24 && length < 1 << 8, "the table of letters has outgrown its indexes");
        Self((start << 8 | length) as u32)
    }

    /// How many there are.
    #[inline(always)]
    pub fn count(self) -> usize {
        usize::from(self.0 as u8)
    }

    /// Their indexes.
    #[inline(always)]
    pub fn range(self) -> Range<usize> {
        let start = (self.0 >> 8) as usize;
        start..start + self.count()
    }
}

/// Numbered registers, shown as `v3` or `v[4:7]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Run<'a> {
    /// The letters before the numbers.
    pub prefix: &'a str,
    /// The first one's number.
    pub first: u16,
    /// How many.
    pub count: u8,
}

impl fmt::Display for Run<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { prefix, first, count } = *self;
        match count {
            0 | 1 => write!(f, "{prefix}{first}"),
            _ => write!(f, "{prefix}[{first}:{}]", u32::from(first) + u32::from(count) - 1),
        }
    }
}
