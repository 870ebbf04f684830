//! The order of sections, their addresses, and the segments that hold them.

use super::sections::OutputSection;
use super::{Linker, show};
use crate::constants as elf;
use crate::elf::image::{FILE_HEADER_SIZE, RawSection, SEGMENT_HEADER_SIZE, Segment};

const PAGE: u64 = 0x1000;
/// A pinned section further than this from the one before it starts a segment, so that the gap is not in the file.
const LARGEST_GAP: u64 = 0x10000;
const RELRO_PADDING: &str = ".relro_padding";
/// ELF counts segments in 16 bits, and a real file has about ten.
const MAX_SEGMENTS: usize = 1000;

/// Whether the loader makes it read-only once it has relocated it.
fn is_relro(section: &OutputSection) -> bool {
    const NAMES: &[&str] =
        &[".data.rel.ro", ".bss.rel.ro", ".dynamic", ".got", ".ctors", ".dtors", ".eh_frame", RELRO_PADDING];
    let is_array = matches!(section.raw.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY | elf::SHT_PREINIT_ARRAY);
    section.has(elf::SHF_WRITE) && (is_array || NAMES.iter().any(|name| *name.as_bytes() == *section.raw.name))
}

fn permissions(section: &OutputSection) -> u32 {
    let bit = |flag, bit| if section.has(flag) { bit } else { 0 };
    elf::PF_R | bit(elf::SHF_WRITE, elf::PF_W) | bit(elf::SHF_EXECINSTR, elf::PF_X)
}

fn rank(section: &OutputSection) -> (u8, u8) {
    let nobits = u8::from(section.raw.kind == elf::SHT_NOBITS);
    match (section.has(elf::SHF_EXECINSTR), section.has(elf::SHF_WRITE)) {
        _ if !section.has(elf::SHF_ALLOC) => (5, 0),
        (false, false) if section.raw.kind == elf::SHT_NOTE => (0, 0),
        (false, false) => (0, if section.raw.kind == elf::SHT_PROGBITS { 3 } else { 1 + nobits }),
        (true, writable) => (1 + u8::from(writable), nobits),
        (false, true) => (if is_relro(section) { 3 } else { 4 }, nobits),
    }
}

/// Sections that are next to each other in memory and in the file.
struct Run {
    sections: std::ops::Range<usize>,
    flags: u32,
}

impl Linker<'_> {
    pub fn lay_out(&mut self) -> Vec<Segment> {
        let flags = (elf::SHF_ALLOC | elf::SHF_WRITE).into();
        self.add_output(RawSection { flags, ..RawSection::new(RELRO_PADDING, elf::SHT_NOBITS, 1, 0, Vec::new()) });
        self.order = (0..self.outputs.len()).collect();
        self.order.sort_by_key(|&index| rank(&self.outputs[index]));
        self.order_pinned_sections();

        let mut segments = self.assign_addresses(true);
        if self.moved().next().is_some() {
            // What the linker adds may not fit where it usually goes.
            let (usual, displaced) = (self.order.clone(), self.moved().count());
            self.order
                .sort_by_key(|&index| (!self.outputs[index].has(elf::SHF_ALLOC), self.outputs[index].pin.is_none()));
            segments = self.assign_addresses(false);
            if self.moved().count() >= displaced {
                self.order = usual;
                segments = self.assign_addresses(true);
            }
            if self.refuse_or_drop_stale() {
                segments = self.assign_addresses(segments[0].kind == elf::PT_PHDR);
            }
        }
        if segments.len() > MAX_SEGMENTS {
            self.fail(format!("the sections need more than {MAX_SEGMENTS} segments"), None);
        }
        for (&index, number) in self.order.iter().zip(1..) {
            self.outputs[index].number = Some(number);
        }
        segments
    }

    fn order_pinned_sections(&mut self) {
        let address = |index: usize| {
            self.outputs[index].pin.as_ref().filter(|_| self.outputs[index].has(elf::SHF_ALLOC)).map(|pin| pin.address)
        };
        let mut pinned: Vec<_> = self.order.iter().copied().filter(|&index| address(index).is_some()).collect();
        pinned.sort_by_key(|&index| (address(index), self.outputs[index].size()));
        self.order
            .iter_mut()
            .filter(|index| address(**index).is_some())
            .zip(pinned)
            .for_each(|(slot, index)| *slot = index);
    }

    /// The sections that are not at their chosen addresses.
    fn moved(&self) -> impl Iterator<Item = &OutputSection> {
        let is_off =
            |section: &&OutputSection| section.pin.as_ref().is_some_and(|pin| pin.address != section.raw.address);
        self.outputs.iter().filter(|section| section.has(elf::SHF_ALLOC)).filter(is_off)
    }

    /// Deals with whatever held the address of a section that has moved, and tells whether sections were dropped.
    fn refuse_or_drop_stale(&mut self) -> bool {
        let refusal = |section: &OutputSection| {
            let (pin, name) = (section.pin.as_ref()?, show(&section.raw.name));
            Some(format!(
                "the section {name} no longer fits at {:#x}, and cannot move: {}",
                pin.address,
                pin.reason.as_ref()?
            ))
        };
        for message in self.moved().filter_map(refusal).collect::<Vec<_>>() {
            self.fail(message, None);
        }
        let Some(moved) = self.moved().next().map(|section| show(&section.raw.name)) else { return false };
        let is_debug = |name: &[u8]| name.starts_with(b".debug_") || name.starts_with(b".eh_frame");
        let sections = self.inputs.iter().flat_map(|input| &input.object.sections);
        let count = self.order.len();
        if sections.filter(|section| is_debug(&section.name)).all(|section| section.relocations.is_empty()) {
            self.order.retain(|&index| !is_debug(&self.outputs[index].raw.name));
        }
        if self.order.len() < count {
            self.warnings.push(format!("debug information is left out, as it holds the old addresses of {moved}"));
        }
        self.order.len() < count
    }

    /// `with_headers` makes the file's headers the start of the first segment.
    fn assign_addresses(&mut self, with_headers: bool) -> Vec<Segment> {
        // The size of the headers decides the addresses, which in a pinned file decide how many segments there are.
        let mut count = 0;
        loop {
            let runs = self.place_sections(FILE_HEADER_SIZE + SEGMENT_HEADER_SIZE * count as u64, with_headers);
            let mut segments = self.segments(&runs, with_headers);
            if segments.len() <= count {
                segments.resize(count, Segment::default());
                if with_headers {
                    let size = SEGMENT_HEADER_SIZE * count as u64;
                    (segments[0].file_size, segments[0].memory_size) = (size, size);
                }
                return segments;
            }
            count = segments.len();
        }
    }

    fn place_sections(&mut self, headers: u64, with_headers: bool) -> Vec<Run> {
        let (mut address, mut file_end) = (if with_headers { headers } else { 0 }, headers);
        let mut runs: Vec<_> = with_headers.then_some(Run { sections: 0..0, flags: elf::PF_R }).into_iter().collect();
        // What to subtract from an address for its offset, and what the section before was like.
        let (mut shift, mut relro, mut after_zeros) = (0, false, false);
        for (position, &index) in self.order.iter().enumerate() {
            let section = &mut self.outputs[index];
            if !section.has(elf::SHF_ALLOC) {
                break;
            }
            let (flags, alignment, nobits) =
                (permissions(section), section.raw.alignment, section.raw.kind == elf::SHT_NOBITS);
            let pinned = section.pin.as_ref().map(|pin| pin.address).filter(|&pin| pin >= address);
            let starts_run = runs.last().is_none_or(|run| run.flags != flags)
                || is_relro(section) != relro
                || after_zeros && !nobits
                || pinned.is_some_and(|pin| pin - address > LARGEST_GAP);
            let next = if starts_run { address.next_multiple_of(PAGE) + address % PAGE } else { address };
            address = pinned.unwrap_or(next).next_multiple_of(alignment);
            if starts_run {
                let boundary = alignment.max(PAGE);
                shift = address.wrapping_sub(file_end + address.wrapping_sub(file_end) % boundary);
                runs.push(Run { sections: position..position, flags });
            }
            let is_padding = section.generated && *section.raw.name == *RELRO_PADDING.as_bytes();
            if is_padding {
                section.raw.zeros = address.next_multiple_of(PAGE) - address;
            }
            let offset = if nobits && !starts_run { file_end } else { address.wrapping_sub(shift) };
            (section.raw.address, section.raw.offset) = (address, Some(offset));
            file_end = offset + section.raw.data.len() as u64;
            // The next segment starts on a new page in any case, so the padding need not be stepped over.
            address += if is_padding { 0 } else { section.size() };
            (relro, after_zeros) = (is_relro(section), nobits);
            runs.last_mut().into_iter().for_each(|run| run.sections.end = position + 1);
        }
        runs
    }

    /// A segment over some of the sections, which are given by their positions in the order.
    fn cover(&self, positions: std::ops::Range<usize>, kind: u32, flags: u32, least_alignment: u64) -> Segment {
        let sections = || self.order[positions.clone()].iter().map(|&index| &self.outputs[index]);
        let (Some(first), Some(last)) = (sections().next(), sections().next_back()) else {
            return Segment { kind, flags, alignment: least_alignment, ..Segment::default() };
        };
        let (offset, address) = (first.raw.offset.unwrap_or(0), first.raw.address);
        let file_size = last.raw.offset.unwrap_or(0) + last.raw.data.len() as u64 - offset;
        let alignment = sections().map(|section| section.raw.alignment).fold(least_alignment, u64::max);
        Segment {
            kind,
            flags,
            offset,
            address,
            file_size,
            memory_size: last.raw.address + last.size() - address,
            alignment,
        }
    }

    fn segments(&self, runs: &[Run], with_headers: bool) -> Vec<Segment> {
        let mut loads: Vec<_> =
            runs.iter().map(|run| self.cover(run.sections.clone(), elf::PT_LOAD, run.flags, PAGE)).collect();
        let mut segments = Vec::new();
        if with_headers {
            let (offset, address, first) = (FILE_HEADER_SIZE, FILE_HEADER_SIZE, loads[0]);
            segments.push(Segment {
                kind: elf::PT_PHDR,
                flags: elf::PF_R,
                offset,
                address,
                alignment: 8,
                ..Segment::default()
            });
            let (file_size, memory_size) = (first.offset + first.file_size, first.address + first.memory_size);
            loads[0] = Segment { offset: 0, address: 0, file_size, memory_size, ..first };
        }
        segments.extend(loads.into_iter().filter(|load| load.memory_size != 0));

        let section = |position: usize| &self.outputs[self.order[position]];
        let is_dynamic = |&position: &usize| self.order[position] == self.dynamic.entries;
        for run in runs {
            if let Some(position) = run.sections.clone().find(is_dynamic) {
                segments.push(self.cover(position..position + 1, elf::PT_DYNAMIC, run.flags, 1));
                segments.push(Segment {
                    alignment: 1,
                    ..self.cover(run.sections.clone(), elf::PT_GNU_RELRO, elf::PF_R, 1)
                });
            }
        }
        segments.push(Segment { kind: elf::PT_GNU_STACK, flags: elf::PF_R | elf::PF_W, ..Segment::default() });
        for run in runs {
            let notes: Vec<_> =
                run.sections.clone().filter(|&position| section(position).raw.kind == elf::SHT_NOTE).collect();
            for alike in notes.chunk_by(|&a, &b| a + 1 == b && section(a).raw.alignment == section(b).raw.alignment) {
                segments.push(self.cover(alike[0]..alike[0] + alike.len(), elf::PT_NOTE, run.flags, 1));
            }
        }
        segments
    }
}
