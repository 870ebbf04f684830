//! C++ names.

use cpp_demangle::{BorrowedSymbol, DemangleOptions};
use rustc_hash::FxHashMap;
use std::fmt;

/// Back-references let a short name stand for gigabytes.
const LONGEST: usize = 16 << 10;

const SHORTEST_KEPT: usize = 48;

struct Bounded(String);

impl fmt::Write for Bounded {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(text);
        if self.0.len() > LONGEST { Err(fmt::Error) } else { Ok(()) }
    }
}

/// The C++ declaration that a mangled name stands for.
///
/// ```
/// assert_eq!(gfxasm_listing::demangle(b"_Z5scalePfi").as_deref(), Some("scale(float*, int)"));
/// assert_eq!(gfxasm_listing::demangle(b"scale"), None);
/// ```
pub fn demangle(name: &[u8]) -> Option<String> {
    if !name.starts_with(b"_Z") || name.len() > LONGEST {
        return None;
    }
    let mut text = Bounded(String::with_capacity(2 * name.len()));
    BorrowedSymbol::new(name).ok()?.structured_demangle(&mut text, &DemangleOptions::default()).ok()?;
    Some(text.0)
}

/// Remembers long names, since a library has each once for every target.
#[derive(Default)]
pub(crate) struct Demangler {
    known: FxHashMap<Box<[u8]>, Option<String>>,
    latest: Option<String>,
}

impl Demangler {
    pub fn get(&mut self, name: &[u8]) -> Option<&str> {
        if !name.starts_with(b"_Z") {
            return None;
        }
        if name.len() < SHORTEST_KEPT {
            self.latest = demangle(name);
            return self.latest.as_deref();
        }
        if !self.known.contains_key(name) {
            if self.known.len() >= 4096 {
                self.known.clear();
            }
            self.known.insert(name.into(), demangle(name));
        }
        self.known[name].as_deref()
    }
}
