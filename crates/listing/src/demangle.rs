//! C++ names.

use crate::text::put;
use cpp_demangle::{BorrowedSymbol, DemangleOptions};
use rustc_hash::FxHashMap;
use std::fmt;

/// Back-references let a short name stand for gigabytes.
const LONGEST: usize = 16 << 10;

const MOST_KEPT: usize = 4096;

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

/// Splits the name of a function that has no scope and no template arguments into its identifier and its parameters.
fn split_overload(name: &[u8]) -> Option<(&str, &[u8])> {
    let rest = name.strip_prefix(b"_Z").filter(|rest| !rest.starts_with(b"0"))?;
    let (digits, rest) = rest.split_at(rest.iter().position(|byte| !byte.is_ascii_digit())?);
    let (identifier, parameters) = rest.split_at_checked(str::from_utf8(digits).ok()?.parse().ok()?)?;
    let is_plain = identifier.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let is_alone =
        !identifier.starts_with(b"_GLOBAL_") && parameters.first().is_some_and(|first| !b"IB".contains(first));
    (is_plain && is_alone).then_some((str::from_utf8(identifier).ok()?, parameters))
}

/// Remembers names, since a library has each once for every target, and lists of parameters, which overloads share.
#[derive(Default)]
pub(crate) struct Demangler {
    known: FxHashMap<Box<[u8]>, Option<String>>,
    key: Vec<u8>,
    text: String,
}

impl Demangler {
    pub fn get(&mut self, name: &[u8]) -> Option<&str> {
        if !name.starts_with(b"_Z") || name.len() > LONGEST {
            return None;
        }
        let Some((identifier, parameters)) = split_overload(name) else { return recall(&mut self.known, name) };
        self.key.clear();
        put!(&mut self.key, "_Z1f", parameters);
        let list = recall(&mut self.known, &self.key)?.strip_prefix('f')?;
        self.text.clear();
        self.text.extend([identifier, list]);
        Some(&self.text)
    }
}

fn recall<'a>(known: &'a mut FxHashMap<Box<[u8]>, Option<String>>, name: &[u8]) -> Option<&'a str> {
    if !known.contains_key(name) {
        if known.len() >= MOST_KEPT {
            known.clear();
        }
        known.insert(name.into(), demangle(name));
    }
    known[name].as_deref()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn remembering_changes_no_name() {
        let starts =
            ["_Z1f", "_Z3abs", "_Z5scale", "_Z03abs", "_Z12_GLOBAL__N_1", "_ZN2ns3map", "_Z4a$b.", "_Z9", "_ZL3pad"];
        let parts = [
            "i", "v", "Pf", "Dv4_j", "S_", "S0_", "IiE", "T_", "E", "B3tag", "PU3AS1", "PFviE", "4Tile", ".kd", "RK",
            "z", ".",
        ];
        let (mut rng, mut demangler, mut overloads) = (fastrand::Rng::with_seed(2), Demangler::default(), 0);
        for _ in 0..20_000 {
            let mut name = starts[rng.usize(..starts.len())].to_owned();
            (0..rng.u8(..5)).for_each(|_| name += parts[rng.usize(..parts.len())]);
            let expected = demangle(name.as_bytes());
            overloads += usize::from(expected.is_some() && split_overload(name.as_bytes()).is_some());
            assert_eq!(demangler.get(name.as_bytes()), expected.as_deref(), "{name}");
        }
        assert!(overloads > 1000, "{overloads}");
    }
}
