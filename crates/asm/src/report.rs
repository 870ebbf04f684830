//! Turning errors into diagnostics, and stopping a source that runs away.

use crate::assembler::Assembler;
use crate::{Diagnostic, Place, Position, Severity, SourceFile, limits};
use gfxasm_syntax::Error;
use std::ops::Range;

/// Part of a statement, kept for an error that may be found later.
#[derive(Clone, Copy, Debug, Default)]
pub struct Site {
    pub position: Position,
    start: u32,
    end: u32,
}

impl Site {
    pub fn span(&self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Each search for a similar name reads every name, so only the first errors get one.
const SEARCHES: u32 = 25;
/// What each line of a message's chain counts as, in statements.
const MESSAGE_WORK: u64 = 20;
/// How often memory is measured, in statements.
const CHECK_INTERVAL: u64 = 1024;

impl Assembler<'_> {
    /// The current position, for use after its macro call has ended.
    #[inline]
    pub fn kept_position(&mut self) -> Position {
        self.calls_kept = self.map.calls.len();
        self.position
    }

    #[inline]
    pub fn site(&mut self, span: Range<usize>) -> Site {
        Site { position: self.kept_position(), start: span.start as u32, end: span.end as u32 }
    }

    pub fn may_search(&mut self) -> bool {
        self.searches += 1;
        self.searches <= SEARCHES
    }

    /// The map gets its copy of the main file only when something needs it.
    pub fn load_main_text(&mut self) {
        if self.map.files[0].text.len() != self.main_text.len() {
            self.map.files[0] = SourceFile::new(self.map.files[0].name.clone(), self.main_text.into());
        }
    }

    /// Reports on the statement in hand.
    #[cold]
    pub fn report(&mut self, severity: Severity, error: Error, statement: &[u8]) {
        let file = self.map.files[self.position.file as usize].name.clone();
        let place = Place::new(file, self.position.line, statement.trim_ascii_end(), error.span.clone());
        let diagnostic = self.diagnostic(severity, error, place, self.position);
        self.push(diagnostic);
    }

    /// Reports an error in an earlier statement. An empty span stands for all of it.
    #[cold]
    pub fn report_at(&mut self, position: Position, error: Error) {
        if !self.stopped {
            let diagnostic = self.diagnostic_at(position, error);
            self.push(diagnostic);
        }
    }

    #[cold]
    pub fn diagnostic_at(&mut self, position: Position, mut error: Error) -> Diagnostic {
        self.load_main_text();
        let mut place = self.map.place(position);
        // In a macro, the span counted the bytes of the arguments.
        if position.call.is_none() && !error.span.is_empty() {
            place = Place::new(place.file, place.line, self.map.line(position), error.span.clone());
        } else {
            error.0.replacement = None;
        }
        self.diagnostic(Severity::Error, error, place, position)
    }

    fn diagnostic(&mut self, severity: Severity, error: Error, place: Place, position: Position) -> Diagnostic {
        if position.call.is_some() {
            self.load_main_text();
        }
        let gfxasm_syntax::Details { message, help, replacement, .. } = *error.0;
        Diagnostic { severity, message, place: Some(place), help, replacement, chain: self.map.chain(position) }
    }

    fn push(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.severity == Severity::Error);
        self.work += MESSAGE_WORK * diagnostic.chain.len() as u64;
        self.nested_messages += usize::from(!diagnostic.chain.is_empty());
        if diagnostic.chain.is_empty() || self.nested_messages <= limits::NESTED_MESSAGES {
            self.out.diagnostics.push(diagnostic);
        } else if diagnostic.severity == Severity::Error {
            self.stopped = true;
            self.out.diagnostics.push(diagnostic);
            let message = format!("stopping after {} messages from macros and includes", limits::NESTED_MESSAGES);
            self.out.diagnostics.push(Diagnostic::error(message));
        }
    }

    /// An error after which nothing more is read.
    #[cold]
    pub fn fatal(&mut self, span: Range<usize>, message: String) -> Error {
        self.stopped = true;
        Error::new(span, message)
    }

    /// Counts a statement against the limits.
    #[inline(always)]
    pub fn charge(&mut self, bytes: usize) -> Result<(), Error> {
        self.work += 1 + (bytes / limits::BYTES_PER_STATEMENT) as u64;
        if self.work < self.next_check && bytes <= limits::EXPANDED_LINE { Ok(()) } else { self.check_limits(bytes) }
    }

    #[cold]
    fn check_limits(&mut self, bytes: usize) -> Result<(), Error> {
        self.next_check = self.work + CHECK_INTERVAL;
        self.flush_blocks();
        if bytes > limits::EXPANDED_LINE && self.in_body() {
            return Err(self.fatal(0..bytes, format!("this line expands to more than {} bytes", limits::EXPANDED_LINE)));
        }
        self.ensure_work(0, 0..bytes)?;
        self.ensure_memory(0, 0..bytes)
    }

    fn allowance(&self, per_byte: u64) -> u64 {
        self.main_text.len() as u64 * per_byte
    }

    pub fn ensure_work(&mut self, more: u64, span: Range<usize>) -> Result<(), Error> {
        if self.work.saturating_add(more) <= limits::STATEMENTS + self.allowance(limits::STATEMENTS_PER_BYTE) {
            return Ok(());
        }
        Err(self.fatal(span, format!("macros and repeats pass the limit of {} statements here", limits::STATEMENTS)))
    }

    /// Refuses to go on if that many more bytes would be too many.
    pub fn ensure_memory(&mut self, more: u64, span: Range<usize>) -> Result<(), Error> {
        let tables = self.symbols.memory() + self.trees.memory() + self.sections.memory() + self.debug.memory();
        let waiting = size_of_val(&*self.fixups)
            + size_of_val(&*self.guesses)
            + 16 * self.conditions.depth()
            + 32 * self.fixups.len();
        let map =
            size_of_val(&*self.map.calls) + size_of_val(&*self.map.instructions) + 128 * self.map.definitions.len();
        let used = tables + waiting + map + self.listing.end() + self.out.printed.len() + self.other_memory;
        if (used as u64).saturating_add(more) <= limits::MEMORY + self.allowance(limits::MEMORY_PER_BYTE) {
            return Ok(());
        }
        Err(self.fatal(span, format!("the output passes the limit of {} MiB here", limits::MEMORY >> 20)))
    }
}
