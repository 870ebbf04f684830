//! Bounds that turn a runaway source into an error.

/// Macro calls, repeats and includes within one another.
pub const NESTING: usize = 100;
/// Parentheses and unary operators within one another.
pub const EXPRESSION_DEPTH: u32 = 256;
/// Parameters of a macro.
pub const PARAMETERS: usize = 512;
/// Bytes in a line after its macro's arguments are put in.
pub const EXPANDED_LINE: usize = 1 << 20;
/// Statements that macros, repeats and includes give. A long one counts once for each [`BYTES_PER_STATEMENT`].
pub const STATEMENTS: u64 = 10_000_000;
/// See [`STATEMENTS`].
pub const BYTES_PER_STATEMENT: usize = 32;
/// Bytes of section contents, symbols and waiting fields.
pub const MEMORY: u64 = 384 << 20;
/// Each byte of the main file adds this much to [`STATEMENTS`], so that no file is too long as such.
pub const STATEMENTS_PER_BYTE: u64 = 2;
/// Each byte of the main file adds this much to [`MEMORY`].
pub const MEMORY_PER_BYTE: u64 = 32;
/// Bytes in a section that takes no room in the file.
pub const RESERVED_BYTES: u64 = 1 << 40;
/// Messages from within macros, repeats and includes.
pub const NESTED_MESSAGES: usize = 5000;
/// Passes over a source whose sizes refer ahead.
pub const PASSES: usize = 12;
