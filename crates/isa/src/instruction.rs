//! A decoded instruction. The interface is fixed; the tables behind it are not written yet.

use crate::Target;

/// The length of the longest instruction, in bytes.
pub const MAX_LENGTH: usize = 20;

/// One instruction: its form and its bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    bytes: [u8; MAX_LENGTH],
    length: u8,
}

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
    /// How many.
    pub count: u8,
}

/// The value of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand {
    /// Registers.
    Register(Register),
    /// An inline constant's value.
    Constant(u64),
    /// A value that follows the instruction's fields, as its last 4 or 8 bytes.
    Literal(u64),
    /// A number held in a field.
    Immediate(i64),
}

impl Instruction {
    /// Its machine code.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length)]
    }

    /// Its name on its processor, without a suffix such as `_e32`.
    pub fn mnemonic(&self) -> &'static str {
        ""
    }

    /// Its operands in written order, without modifiers.
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        core::iter::empty()
    }

    /// For a branch or `s_call`, the bytes from its end to its target. The field is its first two bytes.
    pub fn branch_offset(&self) -> Option<i64> {
        None
    }
}

/// Why bytes are not an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// The bytes end inside the instruction.
    Truncated,
    /// No instruction of the target has these bits.
    Unknown,
}

/// Decodes the instruction at the start of `code`.
pub fn decode(_target: &Target, _code: &[u8]) -> Result<Instruction, DecodeError> {
    Err(DecodeError::Unknown)
}

/// The length of the encoding that starts `code`, even if its opcode is unknown. At least 4; may exceed `code`.
pub fn encoded_length(_target: &Target, _code: &[u8]) -> usize {
    4
}
