//! A mistake in one statement.

use std::{fmt, ops::Deref, ops::Range};

/// What is wrong, where, and what to write.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Details {
    /// The offending bytes of the statement.
    pub span: Range<usize>,
    /// The cause.
    pub message: String,
    /// The correction, in words.
    pub help: Option<String>,
    /// Text that mends the statement when it replaces `span`.
    pub replacement: Option<String>,
}

/// A boxed [`Details`], so that results stay small on the path without errors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(pub Box<Details>);

impl Error {
    /// An error without a correction.
    #[cold]
    pub fn new(span: Range<usize>, message: impl Into<String>) -> Self {
        Self(Box::new(Details { span, message: message.into(), help: None, replacement: None }))
    }

    /// Adds the correction in words.
    #[must_use]
    pub fn with_help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Adds the text to write in place of the span.
    #[must_use]
    pub fn with_replacement(mut self, text: impl Into<String>) -> Self {
        let text = text.into();
        self.0.help.get_or_insert_with(|| format!("write {text}"));
        self.0.replacement = Some(text);
        self
    }
}

impl Deref for Error {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl std::error::Error for Error {}
