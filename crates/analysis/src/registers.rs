//! One numbering for every register, so that overlap is a comparison.

use gfxasm_isa::{Register, RegisterFile};
use std::fmt;

pub(crate) const VCC: u16 = 106;
pub(crate) const M0: u16 = 124;
pub(crate) const EXEC: u16 = 126;
pub(crate) const SCC: u16 = 128;
/// The registers of `s_getreg` and `s_setreg`, by their id.
pub(crate) const HARDWARE: u16 = 192;
pub(crate) const VGPR: u16 = 256;
pub(crate) const AGPR: u16 = VGPR + 1024;
const END: u16 = AGPR + 256;

/// The kinds of register that rules tell apart.
pub(crate) mod bank {
    pub const SGPR: u8 = 1;
    pub const VCC: u8 = 2;
    pub const M0: u8 = 4;
    pub const EXEC: u8 = 8;
    pub const HARDWARE: u8 = 16;
    pub const VGPR: u8 = 32;
    pub const AGPR: u8 = 64;
    pub const OTHER: u8 = 128;
    pub const MASKS: u8 = SGPR | VCC;
    pub const SCALAR: u8 = MASKS | M0 | EXEC;
    pub const VECTOR: u8 = VGPR | AGPR;
}

/// A run of registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span {
    pub first: u16,
    pub end: u16,
}

impl Span {
    pub const NONE: Self = Self { first: 0, end: 0 };
    pub const SGPRS: Self = Self { first: 0, end: VCC };
    pub const VECTORS: Self = Self { first: VGPR, end: END };

    pub const fn new(first: u16, count: u16) -> Self {
        Self { first, end: first + count }
    }

    pub fn of(register: Register) -> Self {
        let base = match register.file {
            RegisterFile::Scalar => 0,
            RegisterFile::Vector => VGPR,
            RegisterFile::Accumulator => AGPR,
        };
        Self { first: base + register.first, end: (base + register.first + u16::from(register.count)).min(END) }
    }

    pub fn count(self) -> u16 {
        self.end - self.first
    }

    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        (self.first < other.end) & (other.first < self.end)
    }

    pub fn shared_with(self, other: Self) -> Self {
        if self.overlaps(other) {
            Self { first: self.first.max(other.first), end: self.end.min(other.end) }
        } else {
            Self::NONE
        }
    }

    #[inline]
    pub fn bank(self) -> u8 {
        match self.first {
            VGPR..AGPR => bank::VGPR,
            AGPR.. => bank::AGPR,
            VCC | 107 => bank::VCC,
            ..M0 => bank::SGPR,
            M0 => bank::M0,
            EXEC | 127 => bank::EXEC,
            HARDWARE..VGPR => bank::HARDWARE,
            _ => bank::OTHER,
        }
    }

    /// A bit for each of its scalar registers.
    #[inline]
    pub fn scalar_bits(self) -> u128 {
        if self.end > SCC || self.count() == 0 { 0 } else { u128::MAX >> (128 - self.count()) << self.first }
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (prefix, base) = match (self.first, self.count()) {
            (VCC, 1) => return f.write_str("vcc_lo"),
            (VCC, _) => return f.write_str("vcc"),
            (107, _) => return f.write_str("vcc_hi"),
            (M0, _) => return f.write_str("m0"),
            (EXEC, 1) => return f.write_str("exec_lo"),
            (EXEC, _) => return f.write_str("exec"),
            (127, _) => return f.write_str("exec_hi"),
            (SCC, _) => return f.write_str("scc"),
            (HARDWARE..VGPR, _) => return write!(f, "hwreg({})", self.first - HARDWARE),
            (108..M0, _) => return f.write_str("a trap register"),
            (AGPR.., _) => ("a", AGPR),
            (VGPR.., _) => ("v", VGPR),
            _ => ("s", 0),
        };
        match self.count() {
            1 => write!(f, "{prefix}{}", self.first - base),
            _ => write!(f, "{prefix}[{}:{}]", self.first - base, self.end - 1 - base),
        }
    }
}

/// A set of registers.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct RegisterSet([u64; END as usize / 64]);

/// The words that `span` touches, each with its bits.
#[inline]
fn words(span: Span) -> impl Iterator<Item = (usize, u64)> {
    let (mut at, end) = (usize::from(span.first), usize::from(span.end));
    std::iter::from_fn(move || {
        (at < end).then(|| {
            let count = (end - at).min(64 - at % 64);
            let word = (at / 64, u64::MAX >> (64 - count) << (at % 64));
            at += count;
            word
        })
    })
}

impl RegisterSet {
    #[inline]
    pub fn insert(&mut self, span: Span) {
        words(span).for_each(|(index, bits)| self.0[index] |= bits);
    }

    pub fn remove(&mut self, span: Span) {
        words(span).for_each(|(index, bits)| self.0[index] &= !bits);
    }

    #[inline]
    pub fn overlaps(&self, span: Span) -> bool {
        words(span).any(|(index, bits)| self.0[index] & bits != 0)
    }

    pub fn count_in(&self, span: Span) -> u16 {
        words(span).map(|(index, bits)| (self.0[index] & bits).count_ones() as u16).sum()
    }

    /// Adds `other`, and says whether that added anything.
    pub fn absorb(&mut self, other: &Self) -> bool {
        let mut added = 0;
        for (word, other) in self.0.iter_mut().zip(other.0) {
            added |= other & !*word;
            *word |= other;
        }
        added != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_set_holds_runs_that_cross_words() {
        let mut set = RegisterSet::default();
        set.insert(Span::new(VGPR + 60, 8));
        set.remove(Span::new(VGPR + 63, 2));
        assert_eq!(set.count_in(Span::VECTORS), 6);
        assert!(set.overlaps(Span::new(VGPR + 64, 2)));
        assert!(!set.overlaps(Span::new(VGPR + 63, 2)) && !set.overlaps(Span::NONE));
    }
}
