//! Assembler, linker, disassembler and checker for AMD GPU kernels.

pub mod assemble;
pub mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod disassemble;
pub mod reference;

pub use gfxasm_isa as isa;
pub use gfxasm_isa::{Instruction, Processor, Target};
pub use gfxasm_syntax as syntax;
