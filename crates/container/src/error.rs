//! Damage in a file.

use std::fmt;

/// What is wrong with a file, and where.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Bytes from the start of the file.
    pub offset: u64,
    /// The cause.
    pub message: String,
}

impl Error {
    #[cold]
    pub(crate) fn new(offset: u64, message: impl Into<String>) -> Self {
        Self { offset, message: message.into() }
    }

    /// Places an error in inflated data at the compressed bundle that holds it.
    pub(crate) fn within_compressed(self, bundle: u64) -> Self {
        Self::new(bundle, format!("{} (at {:#x} in this bundle once inflated)", self.message, self.offset))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at offset {:#x}: {}", self.offset, self.message)
    }
}

impl std::error::Error for Error {}
