//! The source language: symbols, expressions, macros, directives and sections.

mod diagnostic;

pub use diagnostic::{Diagnostic, Origin, Place, Severity};
