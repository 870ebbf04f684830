//! What an instruction is built from: operands and modifiers as they were written.

use crate::{Modifier, Register, Word};

/// The value of an operand, before a form gives it a type.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Given {
    /// Registers.
    Register(Register),
    /// An integer, or the bits of a float.
    Integer(i64),
    /// A float.
    Float(f64),
    /// A number that is filled in later. It takes a literal, or a branch's field.
    Deferred,
    /// `off`.
    #[default]
    Off,
}

/// A demand that a number be a literal even if it could be an inline constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Forced {
    /// `lit(...)`: 32 bits, except for 64-bit integers on gfx125x.
    Literal,
    /// `lit32(...)`.
    Literal32,
    /// `lit64(...)`.
    Literal64,
}

/// One operand.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Argument {
    /// Its value.
    pub value: Given,
    /// `-x` or `neg(x)`.
    pub negate: bool,
    /// `|x|` or `abs(x)`.
    pub absolute: bool,
    /// `sext(x)`.
    pub sign_extend: bool,
    /// It stands in the brackets of an image's address.
    pub listed: bool,
    /// It follows `::`.
    pub second: bool,
    /// `lit(x)` or its kin.
    pub forced: Option<Forced>,
}

impl From<Given> for Argument {
    #[inline]
    fn from(value: Given) -> Self {
        Self { value, ..Self::default() }
    }
}

impl From<Register> for Argument {
    #[inline]
    fn from(register: Register) -> Self {
        Given::Register(register).into()
    }
}

impl From<i64> for Argument {
    #[inline]
    fn from(value: i64) -> Self {
        Given::Integer(value).into()
    }
}

impl From<f64> for Argument {
    #[inline]
    fn from(value: f64) -> Self {
        Given::Float(value).into()
    }
}

/// The value of a modifier.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModifierValue {
    /// The number in its field: 1 for a flag, and for a list its elements by bit.
    Number(i64),
    /// A name such as `WORD_1`.
    Word(Word),
}

/// One modifier.
pub type ModifierArgument = (Modifier, ModifierValue);
