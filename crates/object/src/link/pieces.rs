//! Sections that are linked piece by piece: constants and strings, and call frames.

use super::sections::{Member, Placement};
use super::symbols::Location;
use super::{Linker, show};
use crate::Section;
use crate::constants as elf;
use foldhash::HashMap;
use xxhash_rust::xxh3::xxh3_64;

/// Each piece is padded to the alignment, so a large one could multiply a section's size.
const MAX_PIECE_ALIGNMENT: u64 = 256;

/// What sections must have in common to be merged, if this one can be.
pub fn merge_kind(section: &Section) -> Option<(u64, u64, u64)> {
    let mergeable = section.has(elf::SHF_MERGE)
        && section.pin.is_none()
        && section.relocations.is_empty()
        && section.alignment <= MAX_PIECE_ALIGNMENT
        && !section.data.is_empty()
        && section.size().is_multiple_of(section.entry_size);
    let alignment = if section.has(elf::SHF_STRINGS) { section.alignment } else { 0 };
    mergeable.then_some((section.flags & !u64::from(elf::SHF_GROUP), section.entry_size, alignment))
}

/// Each entry or string, with its offset.
fn split(section: &Section) -> impl Iterator<Item = (usize, &[u8])> {
    let (unit, mut at) = (section.entry_size as usize, 0);
    std::iter::from_fn(move || {
        let rest = section.data.get(at..).filter(|rest| !rest.is_empty())?;
        let last_unit = match unit {
            _ if !section.has(elf::SHF_STRINGS) => Some(0),
            1 => memchr::memchr(0, rest),
            _ => rest.chunks(unit).position(|character| character.iter().all(|&byte| byte == 0)),
        };
        let piece = &rest[..last_unit.map_or(rest.len(), |last| (last + 1) * unit)];
        at += piece.len();
        Some((at - piece.len(), piece))
    })
}

impl Linker<'_> {
    /// Stores each distinct piece once.
    pub fn merge(&mut self, output: usize, members: &[Member<'_>]) {
        let alignment = members.iter().map(|(.., section)| section.alignment).max().unwrap_or(1);
        let (mut offsets, mut distinct) = (HashMap::default(), Vec::new());
        for (_, piece) in members.iter().flat_map(|(.., section)| split(section)) {
            if offsets.insert(piece, 0).is_none() {
                distinct.push(piece);
            }
        }
        // This is the order that ld.lld gives them, and addresses in code depend on it.
        distinct.sort_by_cached_key(|piece| {
            let is_string = members[0].2.has(elf::SHF_STRINGS);
            let hashed = if is_string { &piece[..piece.len() - members[0].2.entry_size as usize] } else { piece };
            xxh3_64(hashed) as u32 >> 27
        });
        for piece in distinct {
            offsets.insert(piece, self.outputs[output].append(alignment, piece, 0));
        }
        for &(input, index, section) in members {
            let pieces = split(section).map(|(from, piece)| (from as u64, Some(offsets[piece]))).collect();
            self.placements[input][index] = Placement::Pieces(output, pieces);
        }
    }

    /// Joins `.eh_frame` sections: each distinct CIE once, followed by the FDEs of the code that is kept.
    pub fn join_frames(&mut self, output: usize, members: &[Member<'_>]) {
        /// A member, one of its records, and that record's bytes.
        type Record<'a> = (usize, usize, &'a [u8]);
        let (mut entries, mut by_bytes) = (Vec::<Vec<Record<'_>>>::new(), HashMap::default());
        let mut pieces = vec![Vec::new(); members.len()];
        for (member, &(input, _, section)) in members.iter().enumerate() {
            let symbols: HashMap<_, _> =
                section.relocations.iter().map(|relocation| (relocation.offset as usize, relocation.symbol)).collect();
            let word = |at: usize| Some(u32::from_le_bytes(*section.data.get(at..)?.first_chunk()?) as usize);
            let (mut at, mut entry_at) = (0, HashMap::default());
            while let Some(length) = word(at).filter(|&length| length != 0) {
                let bytes = section.data.get(at..at + 4 + length).filter(|_| length >= 4);
                let entry = match (bytes, word(at + 4)) {
                    (Some(bytes), Some(0)) => {
                        Some(*entry_at.entry(at).or_insert(*by_bytes.entry(bytes).or_insert(entries.len())))
                    }
                    (_, back) => back.and_then(|back| entry_at.get(&(at + 4).checked_sub(back)?).copied()),
                };
                let (Some(bytes), Some(entry)) = (bytes, entry) else {
                    return self.fail(
                        format!("{}: {} is damaged at offset {at}", self.inputs[input].name, show(&section.name)),
                        None,
                    );
                };
                let code = symbols.get(&(at + 8)).map(|&symbol| self.target_of(input, symbol, 0).location);
                if entry == entries.len() {
                    entries.push(vec![(member, pieces[member].len(), bytes)]);
                } else if word(at + 4) != Some(0) && matches!(code, Some(Location::At(..))) {
                    entries[entry].push((member, pieces[member].len(), bytes));
                }
                pieces[member].push((at as u64, None));
                at += bytes.len();
            }
        }
        let section = &mut self.outputs[output];
        section.append(members.iter().map(|(.., section)| section.alignment).max().unwrap_or(1), &[], 0);
        for records in entries.iter().filter(|records| records.len() > 1) {
            let entry = section.size();
            for &(member, piece, bytes) in records {
                let offset = section.append(1, bytes, 0);
                pieces[member][piece].1 = Some(offset);
                if offset != entry {
                    section.raw.data.to_mut()[offset as usize + 4..][..4]
                        .copy_from_slice(&((offset + 4 - entry) as u32).to_le_bytes());
                }
            }
        }
        section.append(1, &[0; 4], 0);
        for (&(input, index, _), pieces) in members.iter().zip(pieces) {
            self.placements[input][index] = Placement::Pieces(output, pieces);
        }
    }
}
