//! Operands for the builder.

use gfxasm_isa::{Argument, Forced, Given, Half, Register, RegisterFile, code};
use std::ops::Neg;

/// Registers or a number, with its source modifiers. Integers, floats and any [`Register`] convert to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operand {
    pub(super) argument: Argument,
    /// It was asked for by number. An SGPR past the last would otherwise be taken for the register with that code.
    pub(super) is_numbered: bool,
}

/// `vcc`, in wave64.
pub const VCC: Operand = special(code::VCC, 2);
/// `vcc_lo`, which is the whole mask in wave32.
pub const VCC_LO: Operand = special(code::VCC, 1);
/// `exec`, in wave64.
pub const EXEC: Operand = special(code::EXEC, 2);
/// `exec_lo`, which is the whole mask in wave32.
pub const EXEC_LO: Operand = special(code::EXEC, 1);
/// `m0`.
pub const M0: Operand = special(code::M0, 1);
/// `null`.
pub const NULL: Operand = special(code::NULL, 0);
/// `off`.
pub const OFF: Operand = Operand::new(Given::Off);

const fn special(first: u16, count: u8) -> Operand {
    Operand::new(Given::Register(Register::new(RegisterFile::Scalar, first, count)))
}

const fn numbered(file: RegisterFile, first: u16, count: u8) -> Operand {
    Operand { is_numbered: true, ..Operand::new(Given::Register(Register::new(file, first, count))) }
}

/// One VGPR.
pub const fn vgpr(number: u16) -> Operand {
    vgprs(number, 1)
}

/// A run of VGPRs.
pub const fn vgprs(first: u16, count: u8) -> Operand {
    numbered(RegisterFile::Vector, first, count)
}

/// One SGPR.
pub const fn sgpr(number: u16) -> Operand {
    sgprs(number, 1)
}

/// A run of SGPRs.
pub const fn sgprs(first: u16, count: u8) -> Operand {
    numbered(RegisterFile::Scalar, first, count)
}

/// One AGPR.
pub const fn agpr(number: u16) -> Operand {
    agprs(number, 1)
}

/// A run of AGPRs.
pub const fn agprs(first: u16, count: u8) -> Operand {
    numbered(RegisterFile::Accumulator, first, count)
}

impl Operand {
    const fn new(value: Given) -> Self {
        let argument = Argument {
            value,
            negate: false,
            absolute: false,
            sign_extend: false,
            listed: false,
            second: false,
            forced: None,
        };
        Self { argument, is_numbered: false }
    }

    /// `|x|`. For `-|x|`, write `-x.abs()`.
    #[must_use]
    pub fn abs(mut self) -> Self {
        (self.argument.absolute, self.argument.negate) = (true, false);
        self
    }

    /// `sext(x)`.
    #[must_use]
    pub fn sext(mut self) -> Self {
        self.argument.sign_extend = true;
        self
    }

    /// `lit(x)`: a number that takes a literal even if it could be an inline constant, to be patched later.
    #[must_use]
    pub fn literal(mut self) -> Self {
        self.argument.forced = Some(Forced::Literal);
        self
    }

    /// The `.l` or `.h` of a VGPR.
    pub const fn half(number: u16, half: Half) -> Self {
        Self::new(Given::Register(Register { half: Some(half), ..Register::new(RegisterFile::Vector, number, 1) }))
    }
}

/// The source modifier `neg(x)`.
impl Neg for Operand {
    type Output = Self;

    fn neg(mut self) -> Self {
        self.argument.negate ^= true;
        self
    }
}

impl From<Register> for Operand {
    fn from(register: Register) -> Self {
        Self::new(Given::Register(register))
    }
}

macro_rules! from_numbers {
    ($($number:ty => $variant:ident),*) => {$(
        impl From<$number> for Operand {
            fn from(value: $number) -> Self {
                Self::new(Given::$variant(value.into()))
            }
        }
    )*};
}

from_numbers!(i32 => Integer, u32 => Integer, i64 => Integer, f32 => Float, f64 => Float);
