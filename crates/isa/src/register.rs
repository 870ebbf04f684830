//! Registers, and which scalar ones a processor has.

use crate::{Feature, Processor, Table, Word};
use core::ops::Range;
use gfxasm_form::code;

/// A set of registers with one numbering.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RegisterFile {
    /// Scalar registers, by their operand code: s0 is 0, and vcc, ttmp, m0 and exec follow the SGPRs.
    Scalar,
    /// VGPRs.
    Vector,
    /// AGPRs.
    Accumulator,
}

/// 16 bits of a VGPR.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Half {
    /// `.l`
    Low,
    /// `.h`
    High,
}

/// A run of 32-bit registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Register {
    /// Where they are.
    pub file: RegisterFile,
    /// The first one.
    pub first: u16,
    /// How many. As an argument, 0 stands for any width, as `null` does.
    pub count: u8,
    /// The half that is meant, on gfx11 and later.
    pub half: Option<Half>,
}

/// How scalar registers are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ScalarName {
    /// `s` and this number.
    Sgpr(u16),
    /// `ttmp` and this number.
    Ttmp(u16),
    /// A name of their own.
    Special(Word),
}

impl Register {
    /// Whole registers.
    #[inline]
    pub const fn new(file: RegisterFile, first: u16, count: u8) -> Self {
        Self { file, first, count, half: None }
    }

    /// The registers that start at an operand code.
    #[inline]
    pub(crate) fn from_code(code: u16, count: u8) -> Self {
        match code {
            code::AGPR.. => Self::new(RegisterFile::Accumulator, code - code::AGPR, count),
            code::VGPR.. => Self::new(RegisterFile::Vector, code - code::VGPR, count),
            _ => Self::new(RegisterFile::Scalar, code, count),
        }
    }

    /// The operand code of the first one.
    #[inline]
    pub fn code(self) -> u16 {
        self.first.saturating_add(match self.file {
            RegisterFile::Scalar => 0,
            RegisterFile::Vector => code::VGPR,
            RegisterFile::Accumulator => code::AGPR,
        })
    }

    /// One more than the last one.
    #[inline]
    pub fn end(self) -> u16 {
        self.first.saturating_add(self.count.into())
    }

    /// Whether they share a register.
    #[inline]
    pub fn overlaps(self, other: Self) -> bool {
        self.file == other.file && self.first < other.end() && other.first < self.end()
    }
}

/// What the first of `count` scalar registers must be a multiple of.
#[inline]
pub fn scalar_alignment(count: u8) -> u16 {
    match count {
        0 | 1 => 1,
        2 => 2,
        _ => 4,
    }
}

impl Processor {
    /// The codes of the SGPRs that an instruction can name.
    #[inline]
    pub fn sgprs(self) -> Range<u16> {
        match self {
            _ if self.has(Feature::Gfx10) => 0..106,
            _ if self.has(Feature::Gfx8) => 0..102,
            _ => 0..104,
        }
    }

    /// Whether a run of VGPRs or AGPRs exists. On gfx125x, which has 1024 VGPRs, only its start must be below 256.
    #[inline]
    pub fn has_vector(self, register: Register) -> bool {
        register.end() <= 256 || register.first < 256 && self.has(Feature::Gfx125)
    }

    /// The codes of the trap handler's registers.
    #[inline]
    pub fn ttmps(self) -> Range<u16> {
        if self.has(Feature::Gfx9) { 108..code::M0 } else { 112..code::M0 }
    }

    /// The name of `count` scalar registers from a code, if they exist.
    #[inline]
    pub fn scalar_name(self, first: u16, count: u8) -> Option<ScalarName> {
        let end = first.saturating_add(count.max(1).into());
        if end <= self.sgprs().end {
            return Some(ScalarName::Sgpr(first));
        }
        if first >= self.ttmps().start && end <= self.ttmps().end {
            return Some(ScalarName::Ttmp(first - self.ttmps().start));
        }
        let find = |table: Table| table.word_for(self, first.into());
        let exact = match count {
            1 => find(Table::Register),
            2 => find(Table::RegisterPair),
            _ => None,
        };
        exact.or_else(|| find(Table::RegisterAny)).map(|(word, _)| ScalarName::Special(word))
    }
}
