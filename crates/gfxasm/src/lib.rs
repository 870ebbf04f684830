//! Assembler, linker, disassembler and checker for AMD GPU kernels, without LLVM.
//!
//! | To | Use |
//! |---|---|
//! | turn text into code or a code object | [`assemble`] |
//! | list a binary, or open the code objects and kernels in it | [`disassemble`] |
//! | find and cure hazards and missing waits | [`check`] |
//! | do any of these on any input, with one set of settings | [`Toolchain`] |
//! | decode, parse, print or build one instruction | [`instruction`] |
//! | read an instruction's operands and effects | [`Instruction`], [`isa`] |
//! | describe the instruction set | [`mod@reference`] |
//!
//! ```
//! use gfxasm::assemble::{Assembler, Output};
//! use gfxasm::disassemble::{Disassembler, Selection};
//!
//! let source = "
//!     .globl nothing
//!     .p2align 8
//!     .type nothing, @function
//! nothing:
//!     s_endpgm
//!     .rodata
//!     .p2align 6
//!     .amdhsa_kernel nothing
//!         .amdhsa_next_free_vgpr 1
//!         .amdhsa_next_free_sgpr 0
//!     .end_amdhsa_kernel";
//! let code_object = Assembler::for_target("gfx1100")?.assemble(source, Output::Loadable)?.bytes;
//!
//! let listing = Disassembler::default().file(&code_object, &Selection::default())?;
//! assert!(listing.contains("s_endpgm"));
//!
//! Selection::default().visit(&code_object, |chosen| {
//!     assert_eq!(chosen.summaries()[0].name, "nothing");
//!     assert_eq!(chosen.kernel_code()[0][..4], 0xbfb0_0000_u32.to_le_bytes());
//!     Ok::<(), gfxasm::Errors>(())
//! })?;
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The default feature `cli` is the `gfxasm` command. A library turns it off with `default-features = false`.
//! The decoder, the encoder and the effects are the crate `gfxasm-isa`, which needs neither `std` nor `alloc`.

#[cfg(target_os = "linux")]
mod allocator;
pub mod assemble;
pub mod check;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod disassemble;
pub mod instruction;
pub mod reference;
mod toolchain;

#[cfg(target_os = "linux")]
pub use allocator::HugePages;
pub use assemble::{Diagnostic, Errors, Severity};
pub use gfxasm_isa as isa;
pub use gfxasm_isa::{Instruction, Processor, Target};
pub use gfxasm_syntax as syntax;
pub use toolchain::Toolchain;
