//! AMD GPU code objects: ELF, kernel descriptors, metadata and linking.

pub mod descriptor;
mod elf;
mod header;
pub mod kernel_code;
pub mod link;
pub mod metadata;
mod model;
pub mod relocation;

pub use bytes::Bytes;
pub use elf::{ReadError, write_note};
pub use header::{Header, Os};
pub use model::{Group, Home, Object, Pin, Section, Symbol};
/// The numbers of the ELF format, such as `SHF_ALLOC`.
pub use object::elf as constants;

/// The candidate that a misspelt name most likely meant.
pub fn nearest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const LONGEST_COMPARED: usize = 200;
    let allowed = (name.len() / 4).clamp(1, 4);
    let lower = name.to_ascii_lowercase();
    let distance = |other: &str| strsim::osa_distance(&lower, &other.to_ascii_lowercase());
    let close = |other: &&str| *other != name && other.len().abs_diff(name.len()) <= allowed;
    let candidates = candidates.into_iter().filter(|_| name.len() <= LONGEST_COMPARED).filter(close);
    candidates
        .map(|other| (distance(other), other))
        .filter(|&(steps, _)| steps <= allowed)
        .min()
        .map(|(_, other)| other)
}
