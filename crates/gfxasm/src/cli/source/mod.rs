//! The commands that read source text.

mod encoding;
mod flags;
mod hex;
pub mod mc;
