//! Single instructions: from bytes, from text or from typed operands, and back.
//!
//! ```
//! use gfxasm::isa::{Access, Flag};
//! use gfxasm::{Target, instruction};
//!
//! let target = Target::from_id("gfx942")?;
//! let load = instruction::parse(&target, "global_load_dwordx2 v[4:5], v1, s[2:3] offset:16")?;
//! assert_eq!(instruction::decode(&target, load.bytes())?.mnemonic(), "global_load_dwordx2");
//!
//! let effects = load.effects();
//! let written = effects.registers().iter().find(|used| used.access == Access::Write).unwrap();
//! assert_eq!(instruction::register_name(&target, written.register), "v[4:5]");
//! assert!(effects.has(Flag::Load));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod builder;
mod operand;

pub use builder::{BuildError, Builder, Culprit};
pub use gfxasm_isa::{DecodeError, decode};
pub use gfxasm_syntax::Error as ParseError;
pub use operand::{EXEC, EXEC_LO, M0, NULL, OFF, Operand, VCC, VCC_LO, agpr, agprs, sgpr, sgprs, vgpr, vgprs};

use crate::{Instruction, Target};
use gfxasm_isa::{Register, encoded_length};
use gfxasm_syntax::{self as syntax, Cursor, Names, NoSymbols};
use std::io::Write;

/// Reads one instruction, without labels, symbols or comments. An error's span counts bytes of `text`.
///
/// ```
/// let target = gfxasm::Target::from_id("gfx1100")?;
/// let text = "s_load_b64 s[1:2], s[4:5], 0";
/// let error = gfxasm::instruction::parse(&target, text).unwrap_err();
/// assert_eq!((&text[error.span.clone()], error.replacement.as_deref()), ("s[1:2]", Some("s[2:3]")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn parse(target: &Target, text: &str) -> Result<Instruction, ParseError> {
    let mut cursor = Cursor::new(text.trim_ascii_end().as_bytes());
    Ok(syntax::parse(target, &mut cursor, &mut NoSymbols)?.instruction)
}

/// Text that assembles to an instruction's bytes. If no mnemonic and operands do, it is a `.long` directive.
pub fn text(instruction: &Instruction) -> String {
    let mut text = Vec::new();
    print(instruction, &mut text);
    String::from_utf8_lossy_owned(text)
}

/// Appends [`text`] to a buffer.
pub fn print(instruction: &Instruction, out: &mut Vec<u8>) {
    let target = instruction.target();
    // What was written, such as a wrapper around a literal, must not show where the bytes do not need it.
    let decoded = decode(target, instruction.bytes());
    if !decoded.is_ok_and(|decoded| syntax::print_exact(target, &decoded, Names::default(), out)) {
        print_data(instruction.bytes(), out);
    }
}

fn print_data(bytes: &[u8], out: &mut Vec<u8>) {
    let (directive, width) = if bytes.len().is_multiple_of(4) { (".long ", 4) } else { (".byte ", 1) };
    for (index, item) in bytes.chunks(width).enumerate() {
        let value = item.iter().rev().fold(0, |value, &byte| value << 8 | u32::from(byte));
        let (lead, digits) = (if index == 0 { directive } else { ", " }, 2 * width);
        write!(out, "{lead}0x{value:0digits$x}").expect("a vector takes any text");
    }
}

/// How registers are written, as in `v[4:7]` or `vcc`.
pub fn register_name(target: &Target, register: Register) -> String {
    let mut text = Vec::new();
    syntax::print_register(target, register, &mut text);
    String::from_utf8_lossy_owned(text)
}

/// One step through machine code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step<'a> {
    /// Where it starts in the code.
    pub offset: usize,
    /// Its bytes. For an unknown opcode they are as many as its encoding takes.
    pub bytes: &'a [u8],
    /// The instruction, or why the bytes are none.
    pub instruction: Result<Instruction, DecodeError>,
}

impl<'a> Step<'a> {
    /// The step at an offset, unless the code ends there.
    pub fn at(target: &Target, code: &'a [u8], offset: usize) -> Option<Self> {
        let rest = code.get(offset..).filter(|rest| !rest.is_empty())?;
        let instruction = decode(target, rest);
        let length = instruction.as_ref().map_or_else(|_| encoded_length(target, rest), |found| found.bytes().len());
        Some(Self { offset, bytes: &rest[..length.min(rest.len())], instruction })
    }

    /// Appends a statement that assembles to its bytes: an instruction, or else data.
    pub fn print(&self, out: &mut Vec<u8>) {
        match &self.instruction {
            Ok(instruction) => print(instruction, out),
            Err(_) => print_data(self.bytes, out),
        }
    }
}

/// Steps through all of `code`, leaving no byte out.
///
/// ```
/// let target = gfxasm::Target::from_id("gfx942")?;
/// let code = [0x01, 0x05, 0x00, 0x02, 0x00, 0x00, 0x81, 0xbf];
/// let steps = gfxasm::instruction::steps(&target, &code);
/// let names: Result<Vec<_>, _> = steps.map(|step| step.instruction.map(|found| found.mnemonic())).collect();
/// assert_eq!(names?, ["v_add_f32", "s_endpgm"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn steps<'a>(target: &Target, code: &'a [u8]) -> impl Iterator<Item = Step<'a>> + use<'a> {
    let target = *target;
    std::iter::successors(Step::at(&target, code, 0), move |step| {
        Step::at(&target, code, step.offset + step.bytes.len())
    })
}
