//! The ELF file format.

pub(crate) mod image;
mod read;
mod write;

pub use read::ReadError;

/// Appends a note record.
pub fn write_note(owner: &[u8], kind: u32, contents: &[u8], out: &mut Vec<u8>) {
    let start = out.len();
    let pad = |out: &mut Vec<u8>| out.resize(start + (out.len() - start).next_multiple_of(4), 0);
    out.extend([owner.len() as u32 + 1, contents.len() as u32, kind].iter().flat_map(|word| word.to_le_bytes()));
    out.extend_from_slice(owner);
    out.push(0);
    pad(out);
    out.extend_from_slice(contents);
    pad(out);
}
