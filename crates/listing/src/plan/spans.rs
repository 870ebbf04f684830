//! Cutting sections into stretches of one kind.

use super::{Plan, Reference};
use crate::workers::JOB_SIZE;
use gfxasm_container::{Function, Location, Section, elf};
use gfxasm_isa::{Target, decode};
use gfxasm_object::descriptor::ENTRY_OFFSET;
use gfxasm_object::relocation::Kind;
use std::ops::Range;

const KERNEL_ALIGNMENT: u64 = 256;
const DESCRIPTOR_SIZE: u64 = 64;

/// What becomes of a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Listed,
    /// Listed, but its contents describe the code where it now is.
    Debug,
    /// The symbols whose addresses matter.
    AddressTable,
    /// The assembler or linker makes it, or it is not wanted.
    Omitted,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Content {
    Code(Target),
    Data,
    /// This word, repeated after a function.
    Padding(u32),
    /// Padding that the next span's alignment brings back.
    Gap {
        word: u32,
        alignment: u64,
    },
    /// The descriptor of this kernel.
    Descriptor(usize),
    /// This note.
    Metadata(usize),
}

#[derive(Debug)]
pub(crate) struct Span {
    pub section: usize,
    pub range: Range<u64>,
    pub content: Content,
    /// What its start must stay a multiple of.
    pub alignment: u64,
    /// A function starts here.
    pub opens_function: bool,
    /// It is the first that is listed of its section.
    pub opens_section: bool,
    /// Those whose fields start in it, ordered by place. A section's last span also has those at its end.
    pub references: Vec<Reference>,
}

impl Span {
    fn new(section: usize, range: Range<u64>, content: Content, alignment: u64) -> Self {
        Self { section, range, content, alignment, opens_function: false, opens_section: false, references: Vec::new() }
    }

    pub fn start(&self) -> Location {
        Location { section: self.section, offset: self.range.start }
    }

    pub fn holds(&self, at: Location) -> bool {
        at.section == self.section && self.range.contains(&at.offset)
    }

    /// Its references without those at its end, and those.
    pub fn split_references(&self) -> (&[Reference], &[Reference]) {
        let at_end = self.references.iter().rev().take_while(|found| found.at.offset == self.range.end).count();
        self.references.split_at(self.references.len() - at_end)
    }

    pub fn size(&self) -> u64 {
        self.range.end - self.range.start
    }
}

fn role(section: &Section<'_>, linked: bool, strip_debug: bool) -> Role {
    let prefixes: [&[u8]; 3] = [b".debug_", b".zdebug_", b".eh_frame"];
    match section.kind {
        elf::SHT_NULL | elf::SHT_SYMTAB | elf::SHT_SYMTAB_SHNDX | elf::SHT_STRTAB | elf::SHT_GROUP => Role::Omitted,
        elf::SHT_RELA | elf::SHT_REL | elf::SHT_RELR | elf::SHT_DYNSYM | elf::SHT_DYNAMIC => Role::Omitted,
        elf::SHT_HASH | elf::SHT_GNU_HASH | elf::SHT_GNU_VERSYM | elf::SHT_GNU_VERDEF => Role::Omitted,
        elf::SHT_GNU_VERNEED => Role::Omitted,
        elf::SHT_LLVM_ADDRSIG if linked => Role::Omitted,
        elf::SHT_LLVM_ADDRSIG => Role::AddressTable,
        _ if linked && section.name == b".relro_padding" => Role::Omitted,
        _ if !prefixes.iter().any(|prefix| section.name.starts_with(prefix)) || section.is_code() => Role::Listed,
        // The relocations of a compressed section do not count its bytes.
        _ if strip_debug || section.has(elf::SHF_COMPRESSED) && !linked => Role::Omitted,
        _ => Role::Debug,
    }
}

/// A stretch that is not its section's usual content, or with no length, a place to keep aligned.
type Island = (Location, u64, Content);

/// Where any padding starts and its word, and the function that it follows.
type Padded<'a> = (Option<(u64, u32)>, Function<'a>);

impl Plan<'_> {
    pub(super) fn assign_roles(&mut self, strip_debug: bool) {
        let linked = self.object.header.linked;
        self.roles = self.object.sections.iter().map(|section| role(section, linked, strip_debug)).collect();
        self.roles[0] = Role::Omitted;
    }

    pub fn is_listed(&self, section: usize) -> bool {
        matches!(self.roles.get(section), Some(Role::Listed | Role::Debug))
    }

    pub(super) fn cut_into_spans(&mut self, functions: &[Padded<'_>]) {
        let (object, islands) = (self.object, self.islands());
        // Code comes first for the reader, and debug information last, once it is known whether anything moved.
        let mut order = Vec::from_iter((0..object.sections.len()).filter(|&index| self.is_listed(index)));
        order.sort_by_key(|&index| (self.roles[index] == Role::Debug, !object.sections[index].is_code()));
        for index in order {
            let section = &object.sections[index];
            let first = self.spans.len();
            if section.is_code() && section.size != 0 {
                let from = functions.partition_point(|(_, function)| function.section < index);
                for function in functions[from..].iter().take_while(|(_, function)| function.section == index) {
                    self.add_function(function, &islands);
                }
            } else {
                self.add_stretch(index, 0..section.size, Content::Data, &islands);
            }
            if self.spans.len() == first {
                self.add_span(index, 0..0, Content::Data, 1);
            }
            for at in first + 1..self.spans.len() {
                let alignment = self.spans[at].alignment;
                let before = &mut self.spans[at - 1];
                if let Content::Padding(word) = before.content
                    && before.size() < alignment
                {
                    before.content = Content::Gap { word, alignment };
                }
            }
        }
    }

    fn islands(&self) -> Vec<Island> {
        let (object, mut islands) = (self.object, Vec::new());
        for (index, kernel) in self.kernels.iter().enumerate().filter(|(index, _)| self.has_block(*index)) {
            let at = object.symbols[kernel.descriptor_symbol].location();
            islands.extend(at.map(|at| (at, DESCRIPTOR_SIZE, Content::Descriptor(index))));
        }
        for (index, note) in object.notes.iter().enumerate() {
            let at = Location { section: note.section, offset: note.range.start as u64 };
            let is_relocated = object.relocations_from(at).first().is_some_and(|r| r.at.offset < note.range.end as u64);
            if note.is_metadata() && object.sections[note.section].name == b".note" && !is_relocated {
                islands.push((at, note.range.len() as u64, Content::Metadata(index)));
            }
        }
        for symbol in object.symbols.iter().filter(|symbol| symbol.kind == elf::STT_OBJECT) {
            let size = |at: Location| if object.sections[at.section].is_code() { symbol.size } else { 0 };
            islands.extend(self.place_of(symbol).map(|at| (at, size(at), Content::Data)));
        }
        islands.sort_by_key(|island| island.0);
        islands
    }

    /// Whether a `.amdhsa_kernel` block can stand for a kernel's descriptor.
    pub fn has_block(&self, kernel: usize) -> bool {
        let (kernel, object) = (&self.kernels[kernel], self.object);
        let symbol = &object.symbols[kernel.descriptor_symbol];
        let Some(at) = symbol.location().filter(|_| kernel.descriptor.is_some()) else { return false };
        let mut relocations =
            object.relocations_from(at).iter().take_while(|r| r.at.offset < at.offset + DESCRIPTOR_SIZE);
        let entry_is_known = match relocations.next() {
            Some(first) => first.at.offset == at.offset + ENTRY_OFFSET as u64 && first.kind == Some(Kind::Rel64),
            None => kernel.entry.is_some(),
        };
        let keeps_name = self.namings[kernel.descriptor_symbol].is_own();
        let names_kernel = kernel.symbol.is_none_or(|index| self.namings[index].is_own());
        entry_is_known && relocations.next().is_none() && symbol.size == DESCRIPTOR_SIZE && keeps_name && names_kernel
    }

    fn add_function(&mut self, &(padding, ref function): &Padded<'_>, islands: &[Island]) {
        let (section, first) = (function.section, self.spans.len());
        let [start, entry, end] = [function.range.start, function.entry, function.range.end].map(|at| at as u64);
        self.add_stretch(section, start..entry, Content::Data, &[]);
        self.add_stretch(section, entry..padding.map_or(end, |(at, _)| at), Content::Code(function.target), islands);
        if let Some((at, word)) = padding {
            self.add_span(section, at..end, Content::Padding(word), 1);
        }
        let alignment = if function.kernel.is_some() { KERNEL_ALIGNMENT } else { 1 };
        self.spans[first].alignment = self.kept_alignment(section, start, alignment);
        self.spans[first].opens_function = true;
    }

    /// This is the first look at the code, and so the slow part of cutting it. It needs no names.
    pub(super) fn with_padding<'f>(&self, functions: Vec<Function<'f>>) -> Vec<Padded<'f>> {
        functions.into_iter().map(|function| (self.padding(&function), function)).collect()
    }

    fn padding(&self, function: &Function<'_>) -> Option<(u64, u32)> {
        let object = self.object;
        let end = self.end_of(&object.symbols[function.symbol?]).filter(|end| end.section == function.section)?;
        let rest = object.sections[end.section].data.get(end.offset as usize..function.range.end)?;
        let word = rest.first_chunk::<4>().filter(|_| end.offset as usize > function.entry)?;
        let does_nothing = |name| matches!(name, "s_nop" | "s_code_end");
        let is_filler = *word == [0; 4] || decode(&function.target, word).is_ok_and(|i| does_nothing(i.mnemonic()));
        let is_relocated =
            object.relocations_from(end).first().is_some_and(|r| r.at.offset < function.range.end as u64);
        let is_padding = is_filler && !is_relocated && rest.chunks(4).all(|other| other == word);
        is_padding.then_some((end.offset, u32::from_le_bytes(*word)))
    }

    fn add_stretch(&mut self, section: usize, range: Range<u64>, content: Content, islands: &[Island]) {
        let index = |offset| islands.partition_point(|island| island.0 < Location { section, offset });
        let (mut at, mut alignment) = (range.start, 1);
        for &(Location { offset, .. }, size, island) in &islands[index(range.start)..index(range.end)] {
            let fits = size <= range.end - offset;
            if offset < at || !fits && island != Content::Data {
                continue;
            }
            if at < offset {
                self.add_span(section, at..offset, content, alignment);
            }
            // A table's own alignment is not recorded, so it keeps the best that it may have had.
            alignment = match island {
                Content::Descriptor(_) => DESCRIPTOR_SIZE,
                Content::Data => 1 << offset.trailing_zeros().min(63),
                _ => 1,
            };
            at = if fits { offset + size } else { range.end };
            if size != 0 {
                self.add_span(section, offset..at, island, std::mem::replace(&mut alignment, 1));
            }
        }
        if at < range.end {
            self.add_span(section, at..range.end, content, alignment);
        }
    }

    fn add_span(&mut self, section: usize, range: Range<u64>, content: Content, alignment: u64) {
        let alignment = self.kept_alignment(section, range.start, alignment);
        self.spans.push(Span::new(section, range, content, alignment));
    }

    /// As much of an alignment as can be asked for without changing the section.
    fn kept_alignment(&self, section: usize, offset: u64, wanted: u64) -> u64 {
        wanted.min(self.object.sections[section].alignment).min(1 << offset.trailing_zeros().min(63))
    }

    /// Splits long spans into jobs: code at the given instruction boundaries, and data between its references.
    pub(super) fn split_spans(&mut self, boundaries: &[Location]) {
        let mut spans: Vec<Span> = Vec::with_capacity(self.spans.len() + boundaries.len());
        for mut span in std::mem::take(&mut self.spans) {
            span.opens_section = spans.last().is_none_or(|last| last.section != span.section);
            let (all, end) = (std::mem::take(&mut span.references), span.range.end);
            let mut rest = &all[..];
            while let Some(cut) = self.next_cut(&span, rest, boundaries).filter(|&cut| cut < end) {
                let (before, after) = rest.split_at(rest.partition_point(|field| field.at.offset < cut));
                let next = Span::new(span.section, cut..end, span.content, 1);
                spans.push(Span { range: span.range.start..cut, references: before.to_vec(), ..span });
                (span, rest) = (next, after);
            }
            span.references = if rest.len() == all.len() { all } else { rest.to_vec() };
            spans.push(span);
        }
        self.spans = spans;
    }

    fn next_cut(&self, span: &Span, references: &[Reference], boundaries: &[Location]) -> Option<u64> {
        match span.content {
            _ if span.size() <= JOB_SIZE as u64 => None,
            Content::Code(_) => {
                let next = boundaries.get(boundaries.partition_point(|&at| at <= span.start()))?;
                (next.section == span.section).then_some(next.offset)
            }
            Content::Data if !self.object.sections[span.section].data.is_empty() => {
                // A multiple of every line's length.
                let cut = span.range.start + 48 * 2048;
                let next = references.get(references.partition_point(|field| field.at.offset < cut - 7));
                Some(next.map_or(cut, |field| field.at.offset.min(cut)))
            }
            _ => None,
        }
    }
}
