//! Gathering input sections into output sections.

use super::{Linker, pieces, show};
use crate::constants as elf;
use crate::elf::image::RawSection;
use crate::{Home, Pin, Section};
use foldhash::{HashMap, HashSet};

/// The most that a linked file may hold, and the most memory that it may ask for.
const MAX_FILE_BYTES: u64 = 4 << 30;
const MAX_ZEROS: u64 = 1 << 44;
/// Padding goes in the file, so a larger alignment would let a tiny input ask for a huge output.
const MAX_ALIGNMENT: u64 = 1 << 24;
const MAX_PADDING: u64 = 256 << 20;

/// Sections such as `.text.foo` join the first of these that they extend.
const FAMILIES: &[&str] = &[
    ".text",
    ".rodata",
    ".data.rel.ro",
    ".data",
    ".bss.rel.ro",
    ".bss",
    ".init_array",
    ".fini_array",
    ".ctors",
    ".dtors",
];

#[derive(Default)]
pub struct OutputSection {
    pub raw: RawSection<'static>,
    pub pin: Option<Pin>,
    /// The linker made it, so nothing but the linker knows its address.
    pub generated: bool,
    /// ELF's number for it, once it has a place in the file.
    pub number: Option<u32>,
}

/// Where an input section's bytes go.
#[derive(Clone)]
pub enum Placement {
    Dropped,
    /// To an output section, at an offset.
    Whole(usize, u64),
    /// To an output section, each piece at an offset of its own unless it is dropped. Pieces are in input order.
    Pieces(usize, Vec<(u64, Option<u64>)>),
}

impl Placement {
    #[inline]
    pub fn of(&self, offset: u64) -> Option<(usize, u64)> {
        match self {
            Self::Dropped => None,
            Self::Whole(output, start) => Some((*output, start.wrapping_add(offset))),
            Self::Pieces(output, pieces) => {
                let &(from, to) = pieces.get(pieces.partition_point(|&(from, _)| from <= offset).checked_sub(1)?)?;
                Some((*output, to?.wrapping_add(offset - from)))
            }
        }
    }
}

impl OutputSection {
    pub fn has(&self, flag: u32) -> bool {
        self.raw.flags & u64::from(flag) != 0
    }

    pub fn size(&self) -> u64 {
        self.raw.data.len() as u64 + self.raw.zeros
    }

    /// Adds bytes and then zeros, and gives their offset.
    pub fn append(&mut self, alignment: u64, data: &[u8], zeros: u64) -> u64 {
        let offset = self.size().next_multiple_of(alignment);
        self.raw.alignment = self.raw.alignment.max(alignment);
        if self.raw.kind == elf::SHT_NOBITS {
            self.raw.zeros = offset + zeros;
        } else {
            let own = self.raw.data.to_mut();
            own.resize(offset as usize, 0);
            own.extend_from_slice(data);
            own.resize(own.len() + zeros as usize, 0);
        }
        offset
    }
}

/// A section, with its input's number and its own.
pub type Member<'a> = (usize, usize, &'a Section);

fn output_name(section: &Section) -> &[u8] {
    let extends = |family: &&&str| {
        section.name.strip_prefix(family.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
    };
    FAMILIES.iter().find(extends).filter(|_| section.pin.is_none()).map_or(&section.name, |family| family.as_bytes())
}

/// The number in `.init_array.5`. A section without one comes last.
fn priority(section: &Section) -> u32 {
    let suffix = section.name.rsplit(|&byte| byte == b'.').next().unwrap_or_default();
    str::from_utf8(suffix).ok().and_then(|digits| digits.parse().ok()).unwrap_or(u32::MAX)
}

impl<'a> Linker<'a> {
    /// Drops repeated COMDAT groups, and sections that only instruct a linker.
    pub fn choose_sections(&mut self) {
        let mut groups = HashSet::default();
        for input in self.inputs {
            let object = &input.object;
            let is_kept = |section: &Section| {
                !section.has(elf::SHF_EXCLUDE)
                    && section.kind != elf::SHT_LLVM_ADDRSIG
                    && section.name != b".note.GNU-stack"
            };
            let place = |section| if is_kept(section) { Placement::Whole(0, 0) } else { Placement::Dropped };
            let mut placements: Vec<_> = object.sections.iter().map(place).collect();
            for group in object.groups.iter().filter(|group| group.comdat) {
                let signature = &object.symbols[group.signature as usize];
                let name = match signature.home {
                    Home::Section(section) if signature.kind == elf::STT_SECTION => {
                        &object.sections[section as usize].name[..]
                    }
                    _ => &signature.name,
                };
                if !groups.insert(name) {
                    group.sections.iter().for_each(|&section| placements[section as usize] = Placement::Dropped);
                }
            }
            self.placements.push(placements);
        }
    }

    pub fn add_output(&mut self, raw: RawSection<'static>) -> usize {
        self.outputs.push(OutputSection { raw, generated: true, ..OutputSection::default() });
        self.outputs.len() - 1
    }

    pub fn find_output(&self, name: &str) -> Option<usize> {
        self.outputs.iter().position(|output| *output.raw.name == *name.as_bytes())
    }

    pub fn gather_sections(&mut self) {
        let (mut lists, mut by_name) = (Vec::<Vec<Member<'a>>>::new(), HashMap::default());
        let mut frames = Vec::new();
        for (input, file) in self.inputs.iter().enumerate() {
            for (index, section) in file.object.sections.iter().enumerate() {
                if matches!(self.placements[input][index], Placement::Dropped) {
                    continue;
                } else if section.name == b".eh_frame" && section.pin.is_none() {
                    frames.push((input, index, section));
                    continue;
                }
                let list = *by_name.entry(output_name(section)).or_insert(lists.len());
                lists.resize_with(lists.len().max(list + 1), Vec::new);
                lists[list].push((input, index, section));
            }
        }
        if !self.sizes_are_sane(lists.iter().chain([&frames])) {
            return;
        }
        let globals = self.symbols.globals.iter().enumerate();
        let mut commons: Vec<_> =
            globals.filter(|(_, global)| global.symbol.home == Home::Common).map(|(index, _)| index).collect();
        for mut members in lists {
            if matches!(members[0].2.kind, elf::SHT_INIT_ARRAY | elf::SHT_FINI_ARRAY) {
                members.sort_by_key(|&(.., section)| priority(section));
            }
            let output = self.start_output(&members);
            if *self.outputs[output].raw.name == *b".bss" && self.outputs[output].pin.is_none() {
                self.place_commons(&mut commons, output);
            }
            self.fill_output(output, &members);
        }
        if !commons.is_empty() {
            let flags = (elf::SHF_ALLOC | elf::SHF_WRITE).into();
            let output =
                self.add_output(RawSection { flags, ..RawSection::new(".bss", elf::SHT_NOBITS, 1, 0, Vec::new()) });
            self.place_commons(&mut commons, output);
        }
        if !frames.is_empty() {
            let output = self.start_output(&frames);
            self.join_frames(output, &frames);
        }
    }

    fn sizes_are_sane<'m>(&mut self, lists: impl Iterator<Item = &'m Vec<Member<'a>>>) -> bool
    where
        'a: 'm,
    {
        let (mut bytes, mut zeros, mut padding) = (0u64, 0u64, 0u64);
        for members in lists {
            let in_file = members.iter().any(|(.., section)| section.kind != elf::SHT_NOBITS);
            for &(input, _, section) in members {
                bytes += section.data.len() as u64;
                zeros = zeros.saturating_add(section.zeros);
                padding = padding.saturating_add(section.alignment.saturating_sub(4096)).saturating_add(if in_file {
                    section.zeros
                } else {
                    0
                });
                let fault = match () {
                    () if section.has(elf::SHF_TLS) => "is thread-local, which GPU code cannot be",
                    () if section.has(elf::SHF_COMPRESSED) => "is compressed",
                    () if section.alignment > MAX_ALIGNMENT => "is aligned to more than 16 MiB",
                    () if bytes > MAX_FILE_BYTES || zeros > MAX_ZEROS || padding > MAX_PADDING => {
                        "makes the output too large"
                    }
                    () => continue,
                };
                self.fail(format!("{}: the section {} {fault}", self.inputs[input].name, show(&section.name)), None);
                return false;
            }
        }
        true
    }

    fn start_output(&mut self, members: &[Member<'_>]) -> usize {
        let (first, sections) = (members[0].2, || members.iter().map(|&(.., section)| section));
        let raw = RawSection {
            name: output_name(first).to_vec().into(),
            kind: if sections().all(|section| section.kind == first.kind) { first.kind } else { elf::SHT_PROGBITS },
            flags: sections().fold(0, |flags, section| flags | section.flags)
                & !u64::from(elf::SHF_GROUP | elf::SHF_LINK_ORDER),
            entry_size: if sections().all(|section| section.entry_size == first.entry_size) {
                first.entry_size
            } else {
                0
            },
            data: Vec::with_capacity(
                sections().map(|section| section.data.len() + section.alignment.min(256) as usize).sum(),
            )
            .into(),
            alignment: 1,
            ..RawSection::default()
        };
        self.outputs.push(OutputSection { raw, pin: first.pin.clone(), ..OutputSection::default() });
        self.outputs.len() - 1
    }

    fn fill_output(&mut self, output: usize, members: &[Member<'_>]) {
        // Mergeable sections of one kind go together, where the first of them would.
        let mut kinds: HashMap<_, Vec<_>> = HashMap::default();
        for &member in members {
            if let Some(kind) = pieces::merge_kind(member.2) {
                kinds.entry(kind).or_default().push(member);
            }
        }
        for &(input, index, section) in members {
            match pieces::merge_kind(section).map(|kind| kinds.remove(&kind)) {
                Some(Some(alike)) => self.merge(output, &alike),
                Some(None) => {}
                None => {
                    let offset = self.outputs[output].append(section.alignment, &section.data, section.zeros);
                    self.placements[input][index] = Placement::Whole(output, offset);
                }
            }
        }
    }

    /// Makes room for globals that no section holds.
    fn place_commons(&mut self, commons: &mut Vec<usize>, output: usize) {
        for index in commons.drain(..) {
            let global = &self.symbols.globals[index];
            let (size, alignment, name) = (global.common.0, global.common.1, &global.symbol.name);
            let most = if self.outputs[output].raw.kind == elf::SHT_NOBITS { MAX_ZEROS } else { MAX_PADDING };
            if !alignment.is_power_of_two()
                || alignment > MAX_ALIGNMENT
                || size.saturating_add(self.outputs[output].size()) > most
            {
                return self
                    .fail(format!("the common symbol {} has an impossible size or alignment", show(name)), None);
            }
            self.symbols.globals[index].common_place = (output, self.outputs[output].append(alignment, &[], size));
        }
    }
}
