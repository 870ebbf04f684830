//! Messages about source text.

use std::{fmt, ops::Range, sync::Arc};

/// How much a message matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// For information.
    Note,
    /// Probably a mistake.
    Warning,
    /// Certainly a mistake.
    Error,
}

impl Severity {
    /// `note`, `warning` or `error`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

/// A stretch of one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The file's name as it was given.
    pub file: Arc<str>,
    /// Counted from 1. Within a macro, the line of its definition's body.
    pub line: u32,
    /// The line without its end. Within a macro, the arguments have been put in.
    pub text: String,
    /// Bytes of `text`.
    pub span: Range<usize>,
}

/// The longest part of a line that a message quotes, so that errors in a huge line cost no more than others.
const QUOTED_BYTES: usize = 2000;

impl Place {
    /// A place in a line of any encoding.
    pub fn new(file: Arc<str>, line: u32, text: &[u8], span: Range<usize>) -> Self {
        let skipped = if span.start > QUOTED_BYTES { (span.start - QUOTED_BYTES / 2).min(text.len()) } else { 0 };
        let text = &text[skipped..text.len().min(skipped + QUOTED_BYTES + 80)];
        let text = text.trim_suffix(b"\r");
        let decoded = String::from_utf8_lossy(text).into_owned();
        let position = |at: usize| {
            let mut at = String::from_utf8_lossy(&text[..at.saturating_sub(skipped).min(text.len())]).len();
            while !decoded.is_char_boundary(at) {
                at -= 1;
            }
            at
        };
        Self { file, line, span: position(span.start)..position(span.end.max(span.start)), text: decoded }
    }

    /// The span's first byte, counted from 1.
    pub fn column(&self) -> usize {
        self.span.start + 1
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column())
    }
}

/// Another place that bears on a message, such as the macro call that led to it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Origin {
    /// What happened there: "in this call of the macro 'load'".
    pub message: String,
    /// Where.
    pub place: Place,
}

/// An error, warning or note.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The cause.
    pub message: String,
    /// Where, unless it concerns no line.
    pub place: Option<Place>,
    /// The correction, in words.
    pub help: Option<String>,
    /// Text that mends the line when it replaces the place's span.
    pub replacement: Option<String>,
    /// The macro calls and includes that led here, innermost first.
    pub chain: Vec<Origin>,
}

impl Diagnostic {
    /// A message with no place.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self { severity, message: message.into(), place: None, help: None, replacement: None, chain: Vec::new() }
    }

    /// An error with no place.
    pub fn error(message: impl Into<String>) -> Self {
        Self::new(Severity::Error, message)
    }
}

/// One line: `file:line:column: error: cause; correction`.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.place.iter().try_for_each(|place| write!(f, "{place}: "))?;
        write!(f, "{}: {}", self.severity.name(), self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Diagnostic {}
