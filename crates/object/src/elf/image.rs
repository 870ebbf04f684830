//! The parts of an ELF file that relocatable and linked objects share.

use crate::constants as elf;
use crate::{Header, Home, Symbol};
use std::borrow::Cow;
use std::io::{self, Read, Write};

pub const FILE_HEADER_SIZE: u64 = 64;
pub const SEGMENT_HEADER_SIZE: u64 = 56;
const SECTION_HEADER_SIZE: u16 = 64;
pub const SYMBOL_SIZE: u64 = 24;
pub const RELOCATION_SIZE: u64 = 24;
/// A section's place in a relocatable file matters to nobody, so a huge alignment need not pad the file.
const MAX_FILE_ALIGNMENT: u64 = 4096;

/// Appends integers, least significant byte first.
macro_rules! put {
    ($out:expr, $($value:expr),+) => {{ $($out.extend_from_slice(&$value.to_le_bytes());)+ }};
}
pub(crate) use put;

/// A section as it is written.
#[derive(Default)]
pub struct RawSection<'a> {
    pub name: Cow<'a, [u8]>,
    pub kind: u32,
    pub flags: u64,
    pub address: u64,
    /// `None` puts it after all that comes before.
    pub offset: Option<u64>,
    pub data: Cow<'a, [u8]>,
    pub zeros: u64,
    pub link: u32,
    pub info: u32,
    pub alignment: u64,
    pub entry_size: u64,
}

impl RawSection<'_> {
    pub fn new(name: &'static str, kind: u32, alignment: u64, entry_size: u64, data: Vec<u8>) -> Self {
        Self { name: name.as_bytes().into(), kind, alignment, entry_size, data: data.into(), ..Self::default() }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Segment {
    pub kind: u32,
    pub flags: u32,
    pub offset: u64,
    pub address: u64,
    pub file_size: u64,
    pub memory_size: u64,
    pub alignment: u64,
}

/// A whole file, less the null section and the section names.
pub struct Image<'a> {
    pub header: Header,
    pub kind: u16,
    pub segments: Vec<Segment>,
    pub sections: Vec<RawSection<'a>>,
}

/// Symbols in their file format, with their names.
pub struct SymbolTable {
    pub entries: Vec<u8>,
    pub names: Vec<u8>,
    /// Section numbers that pass 16 bits; empty if none does.
    wide_sections: Vec<u32>,
    locals: u32,
}

impl SymbolTable {
    pub fn new() -> Self {
        Self { entries: vec![0; SYMBOL_SIZE as usize], names: vec![0], wide_sections: Vec::new(), locals: 1 }
    }

    pub fn len(&self) -> u32 {
        (self.entries.len() as u64 / SYMBOL_SIZE) as u32
    }

    pub fn add_name(&mut self, name: &[u8]) -> u32 {
        if name.is_empty() {
            return 0;
        }
        let offset = self.names.len() as u32;
        self.names.extend_from_slice(name);
        self.names.push(0);
        offset
    }

    /// Adds a symbol, whose own name is ignored and whose section counts from 0. Local ones must come first.
    pub fn add(&mut self, name: u32, symbol: &Symbol) {
        let section = match symbol.home {
            Home::Undefined | Home::Group(_) => elf::SHN_UNDEF,
            Home::Absolute => elf::SHN_ABS,
            Home::Common => elf::SHN_COMMON,
            Home::Lds => elf::SHN_AMDGPU_LDS,
            Home::Section(index) if index + 1 < elf::SHN_LORESERVE.into() => index as u16 + 1,
            Home::Section(index) => {
                self.wide_sections.resize(self.len() as usize, 0);
                self.wide_sections.push(index + 1);
                elf::SHN_XINDEX
            }
        };
        self.locals += u32::from(symbol.is_local());
        put!(self.entries, name, (symbol.binding << 4 | symbol.kind), symbol.other, section, symbol.value, symbol.size);
    }

    /// Appends `.symtab` and then the sections that it needs.
    pub fn finish(mut self, sections: &mut Vec<RawSection<'_>>) {
        let (number, count) = (sections.len() as u32 + 1, self.len() as usize);
        let table = RawSection::new(".symtab", elf::SHT_SYMTAB, 8, SYMBOL_SIZE, self.entries);
        sections.push(RawSection { link: number + 1, info: self.locals, ..table });
        sections.push(RawSection::new(".strtab", elf::SHT_STRTAB, 1, 0, self.names));
        if !self.wide_sections.is_empty() {
            self.wide_sections.resize(count, 0);
            let data = self.wide_sections.iter().flat_map(|number| number.to_le_bytes()).collect();
            sections.push(RawSection {
                link: number,
                ..RawSection::new(".symtab_shndx", elf::SHT_SYMTAB_SHNDX, 4, 4, data)
            });
        }
    }
}

impl Image<'_> {
    pub fn write(mut self, out: &mut dyn Write) -> io::Result<()> {
        self.sections.push(RawSection::new(".shstrtab", elf::SHT_STRTAB, 1, 0, Vec::new()));
        let (mut names, mut name_offsets) = (vec![0], Vec::new());
        for section in &self.sections {
            name_offsets.push(names.len() as u32);
            names.extend_from_slice(&section.name);
            names.push(0);
        }
        let names_number = self.sections.len();
        self.sections[names_number - 1].data = names.into();

        // Counts that pass 16 bits go in the null section's header.
        let wide = names_number + 1 >= elf::SHN_LORESERVE.into();
        let mut table = vec![0; 32];
        put!(table, (u64::from(wide) * (names_number as u64 + 1)), (u64::from(wide) * names_number as u64), 0u128);
        let mut end = FILE_HEADER_SIZE + SEGMENT_HEADER_SIZE * self.segments.len() as u64;
        for (section, name) in self.sections.iter_mut().zip(name_offsets) {
            let offset =
                *section.offset.get_or_insert(end.next_multiple_of(section.alignment.clamp(1, MAX_FILE_ALIGNMENT)));
            if !section.data.is_empty() {
                end = offset + section.data.len() as u64;
            }
            put!(table, name, section.kind, section.flags, section.address, offset);
            put!(table, (section.data.len() as u64 + section.zeros), section.link, section.info);
            put!(table, section.alignment, section.entry_size);
        }
        let table_offset = end.next_multiple_of(8);

        let mut head = b"\x7fELF\x02\x01\x01".to_vec();
        let segment_count = self.segments.len() as u16;
        let any_segments = u64::from(segment_count != 0);
        put!(head, self.header.os_abi, u64::from(self.header.abi_version), self.kind, elf::EM_AMDGPU, 1u32, 0u64);
        put!(head, (any_segments * FILE_HEADER_SIZE), table_offset, self.header.flags, (FILE_HEADER_SIZE as u16));
        put!(head, ((any_segments * SEGMENT_HEADER_SIZE) as u16), segment_count, SECTION_HEADER_SIZE);
        let (count, names_number) =
            if wide { (0, elf::SHN_XINDEX) } else { (names_number as u16 + 1, names_number as u16) };
        put!(head, count, names_number);
        for segment in &self.segments {
            put!(head, segment.kind, segment.flags, segment.offset, segment.address, segment.address);
            put!(head, segment.file_size, segment.memory_size, segment.alignment);
        }

        let contents = self.sections.iter().map(|section| (section.offset.unwrap_or_default(), &*section.data));
        let mut written = 0;
        for (offset, bytes) in [(0, &*head)].into_iter().chain(contents).chain([(table_offset, &*table)]) {
            if !bytes.is_empty() {
                io::copy(&mut io::repeat(0).take(offset - written), out)?;
                out.write_all(bytes)?;
                written = offset + bytes.len() as u64;
            }
        }
        Ok(())
    }

    pub fn into_bytes(self) -> Vec<u8> {
        let size: usize = self.sections.iter().map(|section| section.data.len() + 512).sum();
        let mut bytes = Vec::with_capacity(size);
        self.write(&mut bytes).expect("writing to memory cannot fail");
        bytes
    }
}
