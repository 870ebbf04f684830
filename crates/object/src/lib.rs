//! AMD GPU code objects: ELF, kernel descriptors, metadata and linking.

pub mod constants;
pub mod descriptor;
mod elf;
mod header;
pub mod kernel_code;
pub mod link;
pub mod metadata;
mod model;
mod prefetch;
pub mod relocation;
#[doc(hidden)]
pub mod threads;
mod word;

pub use bytes::Bytes;
pub use elf::{ReadError, write_note};
pub use header::{Header, Os};
pub use model::{Group, Home, Object, Pin, Section, Symbol};
#[doc(hidden)]
pub use prefetch::{prefetch, read_ahead};
pub use word::is_word;

/// The candidate that a misspelt name most likely meant.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Mistakes that are further apart than this are not looked for, which keeps long mangled names cheap.
    const LONGEST_COMPARED: usize = 16;
    let allowed = (name.len() / 4).clamp(1, 4);
    let distance = |other: &str| {
        let same = |(a, b): &(&u8, &u8)| a.eq_ignore_ascii_case(b);
        let start = name.as_bytes().iter().zip(other.as_bytes()).take_while(same).count();
        let (own, other) = (&name.as_bytes()[start..], &other.as_bytes()[start..]);
        let end = own.iter().rev().zip(other.iter().rev()).take_while(same).count();
        let middle = |text: &[u8]| String::from_utf8_lossy(&text[..text.len() - end]).to_ascii_lowercase();
        (own.len() - end <= LONGEST_COMPARED).then(|| strsim::osa_distance(&middle(own), &middle(other)))
    };
    let close = candidates.into_iter().filter(|other| *other != name && other.len().abs_diff(name.len()) <= allowed);
    close
        .filter_map(|other| Some((distance(other).filter(|&steps| steps <= allowed)?, other)))
        .min()
        .map(|(_, other)| other)
}
