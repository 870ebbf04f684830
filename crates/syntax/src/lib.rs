//! One instruction as text: parsing, printing and explaining mistakes.

mod cursor;
mod error;
mod scope;

pub use cursor::{Cursor, Number, is_blank, is_name_part, is_name_start};
pub use error::{Details, Error};
pub use scope::{Extent, NoSymbols, Scope, Value};

use gfxasm_isa::{Instruction, Target};
use std::ops::Range;

/// The kinds of field that can be filled in after layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FixupKind {
    /// A signed 16-bit count of words from the end of the instruction.
    Branch,
    /// A 32-bit literal.
    Literal32,
    /// A 64-bit literal.
    Literal64,
}

/// A field left at zero for a deferred expression.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fixup {
    /// What the field holds.
    pub kind: FixupKind,
    /// Its first byte within the instruction.
    pub offset: u8,
    /// The number in [`Value::Deferred`].
    pub expression: u32,
    /// Where the expression was written.
    pub span: Range<usize>,
}

/// An instruction read from text.
#[derive(Clone, Debug)]
pub struct Parsed {
    /// The instruction.
    pub instruction: Instruction,
    /// Its field that waits for an expression.
    pub fixup: Option<Fixup>,
    /// One more than the highest SGPR that it names, or 0.
    pub sgpr_end: u16,
    /// One more than the highest VGPR that it names, or 0.
    pub vgpr_end: u16,
    /// One more than the highest AGPR that it names, or 0.
    pub agpr_end: u16,
}

/// Reads an instruction from its mnemonic, in either case, to the end of the statement.
pub fn parse(_target: &Target, cursor: &mut Cursor<'_>, _scope: &mut dyn Scope) -> Result<Parsed, Error> {
    Err(cursor.unexpected("an instruction"))
}

/// Text to print in place of a number.
#[derive(Clone, Copy, Debug, Default)]
pub struct Names<'a> {
    /// Replaces a branch's offset.
    pub branch: Option<&'a [u8]>,
    /// Replaces the literal.
    pub literal: Option<&'a [u8]>,
}

/// Appends an instruction as LLVM prints it, with no indent or line end.
pub fn print(_target: &Target, instruction: &Instruction, _names: Names<'_>, out: &mut Vec<u8>) {
    out.extend_from_slice(instruction.mnemonic().as_bytes());
}

/// Like [`print`], but the text is certain to assemble to the same bytes, which takes several times as long.
/// Returns false, with nothing appended, if no text does.
pub fn print_exact(_target: &Target, _instruction: &Instruction, _names: Names<'_>, _out: &mut Vec<u8>) -> bool {
    false
}
