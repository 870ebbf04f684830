//! Machine code as text: source that assembles to the same bytes, or llvm-objdump's format.

mod cache;
mod demangle;
mod exact;
pub mod objdump;
mod plan;
mod source;
mod text;
pub mod turns;
mod workers;

pub use demangle::demangle;
pub use source::{Options, Style};
pub use workers::Lister;
