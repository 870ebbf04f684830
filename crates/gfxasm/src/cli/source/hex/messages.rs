//! Finds the places of messages about a list of byte values.

use super::tokens::{Token, Tokens};
use crate::cli::report::Reporter;
use gfxasm_asm::{Diagnostic, Place, Severity};
use std::sync::Arc;

/// Messages come in the order of the text.
pub struct Messages<'a> {
    name: Arc<str>,
    reporter: &'a mut Reporter,
    /// What follows the first `bytes` byte values.
    pub(super) tokens: Tokens<'a>,
    bytes: usize,
    /// How far lines have been counted.
    position: usize,
    line_start: usize,
    lines: u32,
    pub(super) has_failed: bool,
}

impl<'a> Messages<'a> {
    pub fn new(name: Arc<str>, tokens: Tokens<'a>, reporter: &'a mut Reporter) -> Self {
        Self { name, reporter, tokens, bytes: 0, position: 0, line_start: 0, lines: 0, has_failed: false }
    }

    /// For the instruction that starts with the byte value of this number.
    #[cold]
    pub(super) fn report_invalid(&mut self, number: usize) {
        let mut values = self.tokens.by_ref().filter(|(token, _)| matches!(token, Token::Byte(_)));
        let position = values.nth(number - self.bytes).map_or(self.position, |(_, position)| position);
        self.bytes = number + 1;
        self.report(Severity::Warning, "invalid instruction encoding", position);
    }

    #[cold]
    pub(super) fn report(&mut self, severity: Severity, message: &str, position: usize) {
        let text = self.tokens.text;
        for end in memchr::memchr_iter(b'\n', &text[self.position..position]) {
            self.lines += 1;
            self.line_start = self.position + end + 1;
        }
        self.position = position;
        self.has_failed |= severity == Severity::Error;
        let column = position - self.line_start;
        let length = text[position..].iter().take(200).take_while(|&&byte| byte != b'\n').count();
        let line = &text[self.line_start..position + length];
        let place = Place::new(self.name.clone(), self.lines + 1, line, column..column + 1);
        self.reporter.emit(&Diagnostic { place: Some(place), ..Diagnostic::new(severity, message) });
    }
}
