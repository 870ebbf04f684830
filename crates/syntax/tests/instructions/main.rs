//! Tests of single instructions.

mod answers;
mod cases;
mod differential;
mod llvm;
mod memory;
mod messages;
mod properties;

use gfxasm_isa::{Instruction, Target, decode};
use gfxasm_syntax::{Cursor, Error, Names, NoSymbols, parse, print};

/// Reads `gfx1100` or `gfx1100,+wavefrontsize64`, with LLVM's defaults.
fn target(name: &str) -> Target {
    let (processor, attributes) = name.split_once(',').unwrap_or((name, ""));
    Target::from_id(processor).unwrap().with_llvm_defaults().with_attributes(attributes).unwrap()
}

fn assemble(target: &Target, line: &str) -> Result<Instruction, Error> {
    parse(target, &mut Cursor::new(line.as_bytes()), &mut NoSymbols).map(|parsed| parsed.instruction)
}

fn text(instruction: &Instruction) -> String {
    let mut out = Vec::new();
    print(instruction.target(), instruction, Names::default(), &mut out);
    String::from_utf8(out).unwrap()
}

fn disassemble(target: &Target, code: &[u8]) -> Option<String> {
    decode(target, code).ok().filter(|instruction| instruction.bytes() == code).map(|instruction| text(&instruction))
}

fn words(code: &[u8]) -> String {
    code.as_chunks().0.iter().map(|word| format!("{:08X}", u32::from_le_bytes(*word))).collect::<Vec<_>>().join(" ")
}

fn bytes(words: &str) -> Vec<u8> {
    words.split_whitespace().flat_map(|word| u32::from_str_radix(word, 16).unwrap().to_le_bytes()).collect()
}
