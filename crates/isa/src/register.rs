//! Registers, and which scalar ones a processor has.

use crate::tables::{REGISTER_NAMES, REGISTER_PAGES, REGISTER_SETS};
use crate::{Name, Processor, Word};
use core::ops::Range;
use gfxasm_form::{Half, Letters, MOST_REGISTERS, code};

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
    #[inline(always)]
    pub(crate) fn from_code(code: u16, count: u8) -> Self {
        let file = match u8::from(code >= code::VGPR) + u8::from(code >= code::AGPR) {
            0 => RegisterFile::Scalar,
            1 => RegisterFile::Vector,
            _ => RegisterFile::Accumulator,
        };
        Self::new(file, code % 256, count)
    }

    /// The operand code of the first one.
    #[inline(always)]
    pub fn code(self) -> u16 {
        // The files start at 0, `VGPR` and `AGPR`.
        self.first.saturating_add((code::VGPR << self.file as u16) - code::VGPR)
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

/// The runs of registers that a processor has.
#[derive(Clone, Copy)]
pub(crate) struct Registers(&'static [[u16; 4]; MOST_REGISTERS + 1]);

impl Registers {
    #[inline(always)]
    fn page(self, code: u16, count: u8) -> Option<usize> {
        Some(self.0.get(usize::from(count))?[usize::from(code >> 8) % 4].into())
    }

    /// The name of `count` registers from an operand code.
    #[inline(always)]
    pub fn name_at(self, code: u16, count: u8) -> Option<Name> {
        let letters = Letters(REGISTER_NAMES[self.page(code, count)?][usize::from(code % 256)]);
        (letters != Letters::default()).then_some(Name(letters))
    }

    /// Whether they have a name, from a table that is small enough to stay in the cache.
    #[inline(always)]
    pub fn has(self, code: u16, count: u8) -> bool {
        let Some(page) = self.page(code, count) else { return false };
        REGISTER_SETS[page][usize::from(code / 32 % 8)] >> (code % 32) & 1 != 0
    }
}

impl Processor {
    /// The codes of the SGPRs that an instruction can name.
    #[inline]
    pub fn sgprs(self) -> Range<u16> {
        self.record().sgprs.clone()
    }

    /// Whether a run of VGPRs or AGPRs exists.
    #[inline]
    pub fn has_vector(self, register: Register) -> bool {
        self.register_name(register).is_some()
    }

    /// The codes of the trap handler's registers.
    #[inline]
    pub fn ttmps(self) -> Range<u16> {
        self.record().ttmps.clone()
    }

    /// How registers are written without their half, if they exist.
    #[inline(always)]
    pub fn register_name(self, register: Register) -> Option<Name> {
        self.registers().name_at(register.code(), register.count).filter(|_| register.first < 256)
    }

    #[inline(always)]
    pub(crate) fn registers(self) -> Registers {
        Registers(&REGISTER_PAGES[self.0 as usize])
    }

    /// The kind of name that `count` scalar registers from a code have, if they exist.
    pub fn scalar_name(self, first: u16, count: u8) -> Option<ScalarName> {
        let name = self.register_name(Register::new(RegisterFile::Scalar, first, count))?;
        match Word::find(name.bytes()) {
            Some(word) => Some(ScalarName::Special(word)),
            None if self.sgprs().contains(&first) => Some(ScalarName::Sgpr(first)),
            None => Some(ScalarName::Ttmp(first - self.ttmps().start)),
        }
    }
}
