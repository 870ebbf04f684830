//! The source language: symbols, expressions, macros, directives and sections.
//!
//! [`assemble`] reads each statement once. An instruction's size does not depend on an address, so a label has
//! its final offset as soon as it is seen, and only fields wait for the end. In the rare source where something read
//! late changes what came before (the target, the wave size, a size that refers ahead, a branch that
//! gfx10.1 needs padded), the pass is repeated.

mod assembler;
mod diagnostic;
mod directives;
mod dwarf;
mod expression;
mod finish;
mod fixups;
mod instruction;
pub mod limits;
pub mod listing;
mod macros;
mod map;
mod passes;
mod reader;
mod repeats;
mod report;
mod sections;
mod strings;
mod symbols;

pub use diagnostic::{Diagnostic, Origin, Place, Severity};
pub use directives::names as directive_names;
pub use map::{Call, CallKind, Definition, DefinitionKind, Emitted, Position, SourceFile, SourceMap};
pub use passes::{assemble, assemble_and_list};

use gfxasm_isa::Target;
use gfxasm_object::{Object, Os};
use std::path::PathBuf;

/// How to assemble.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// The target, unless `.amdgcn_target` is to choose it.
    pub target: Option<Target>,
    /// Modes such as `+wavefrontsize64,-xnack`, applied to the target wherever it comes from.
    pub attributes: String,
    /// The runtime. Without one it is that of `.amdgcn_target`, or else HSA.
    pub os: Option<Os>,
    /// The code object version, 4 to 6, where the source names none. Without either it is 6.
    pub code_object_version: Option<u8>,
    /// Keep LLVM's defaults for 16-bit operands, and let nothing in the source adjust a target that is given.
    pub like_llvm: bool,
    /// Symbols that are set before the first line.
    pub symbols: Vec<(String, i64)>,
    /// Where `.include` and `.incbin` look, after the working directory.
    pub include_directories: Vec<PathBuf>,
    /// Text to read in place of files, by their canonical paths: what an editor has not yet saved.
    pub open_files: Vec<(PathBuf, std::sync::Arc<[u8]>)>,
    /// Refuse `.include` and `.incbin`.
    pub no_files: bool,
    /// What to make.
    pub product: Product,
    /// Describe the source's own lines in DWARF, unless it has `.file` and `.loc` directives.
    pub debug_lines: bool,
    /// How DWARF is written.
    pub dwarf: DwarfOptions,
    /// Fill in [`Assembly::map`].
    pub source_map: bool,
}

/// What is made of a source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Product {
    /// A relocatable object.
    #[default]
    Object,
    /// An object that is to be linked at once, for which [`Assembly::undeclared`] is filled in.
    LinkerInput,
    /// An object whose code needs no linker: a field that would is an error.
    BareCode,
    /// Only the listing of [`assemble_and_list`].
    Listing {
        /// Follow each instruction with its bytes.
        encodings: bool,
    },
}

/// How DWARF is written.
#[derive(Clone, Debug, Default)]
pub struct DwarfOptions {
    /// 2 to 5. Without one it is 4, or 5 after `.file 0`.
    pub version: Option<u8>,
    /// The directory that names are relative to. Without one it is the working directory.
    pub directory: Option<String>,
    /// The main file's name, if not the one that messages use.
    pub main_file: Option<String>,
    /// Starts of paths, each with what replaces it.
    pub prefixes: Vec<(String, String)>,
}

/// All that comes of a source.
#[derive(Clone, Debug, Default)]
pub struct Assembly {
    /// The result. It is incomplete if there are errors.
    pub object: Object,
    /// The target, with the wave size that the source starts in.
    pub target: Option<Target>,
    /// Errors and warnings: those found while reading, then those found after layout.
    pub diagnostics: Vec<Diagnostic>,
    /// For each symbol that is used but neither defined nor declared, the error to show if linking does not find it.
    /// It is filled in for [`Product::LinkerInput`], and with a source map.
    pub undeclared: Vec<(Vec<u8>, Diagnostic)>,
    /// The output of `.print`.
    pub printed: Vec<u8>,
    /// The files that were included, each once.
    pub dependencies: Vec<PathBuf>,
    /// Where everything was written, if [`Options::source_map`] asks.
    pub map: SourceMap,
    /// Whether an instruction names more vector registers than some kernel's descriptor allocates.
    pub may_exceed_registers: bool,
}

impl Assembly {
    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}
