//! Bounds-checked reading that remembers where it is in the file.

use crate::Error;
use object::pod::{self, Pod};
use std::fmt::Display;

/// A part of a file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window<'a> {
    pub bytes: &'a [u8],
    pub base: u64,
}

impl<'a> Window<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, base: 0 }
    }

    pub fn size(self) -> u64 {
        self.bytes.len() as u64
    }

    pub fn error(self, at: u64, message: impl Into<String>) -> Error {
        Error::new(self.base.saturating_add(at), message)
    }

    /// Everything from `at` on.
    pub fn rest(self, at: u64) -> Self {
        let at = at.min(self.size());
        Self { bytes: &self.bytes[at as usize..], base: self.base + at }
    }

    pub fn part(self, at: u64, size: u64, what: impl Display) -> Result<Self, Error> {
        match at.checked_add(size) {
            Some(end) if end <= self.size() => {
                Ok(Self { bytes: &self.bytes[at as usize..end as usize], base: self.base + at })
            }
            _ => {
                let end = self.base + self.size();
                Err(self.error(at, format!("{what} takes {size} bytes, but the data ends at {end:#x}")))
            }
        }
    }

    pub fn records<T: Pod>(self, at: u64, count: u64, what: impl Display) -> Result<&'a [T], Error> {
        let part = self.part(at, count.saturating_mul(size_of::<T>() as u64), &what)?;
        pod::slice_from_all_bytes(part.bytes).map_err(|()| part.error(0, format!("{what} is misaligned")))
    }

    pub fn record<T: Pod>(self, at: u64, what: impl Display) -> Result<&'a T, Error> {
        Ok(&self.records(at, 1, what)?[0])
    }

    /// The whole window as a table.
    pub fn table<T: Pod>(self, what: &str) -> Result<&'a [T], Error> {
        let entry = size_of::<T>() as u64;
        if !self.size().is_multiple_of(entry) {
            return Err(self.error(0, format!("{what} has {} bytes, not a multiple of {entry}", self.size())));
        }
        self.records(0, self.size() / entry, what)
    }

    /// A little-endian number of `size` bytes.
    pub fn number(self, at: u64, size: u64, what: impl Display) -> Result<u64, Error> {
        Ok(self.part(at, size, what)?.bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte)))
    }

    /// The string at `at`, up to its NUL.
    pub fn string(self, at: u32) -> Option<&'a [u8]> {
        let rest = self.bytes.get(at as usize..)?;
        memchr::memchr(0, rest).map(|end| &rest[..end]).or((at == 0).then_some(&[]))
    }
}
