//! The compilation unit that `-g` makes for hand-written source.

use super::{ADDRESS_SIZE, Chunk};
use crate::assembler::{Assembler, Outcome};
use crate::symbols::SymbolId;
use gfxasm_object::constants as elf;

const PRODUCER: &str = concat!("gfxasm ", env!("CARGO_PKG_VERSION"));
const LANGUAGE_ASSEMBLY: u16 = 0x8001;

// Pairs of an attribute and its form.
const LOW_PC: &[u8] = &[0x11, 0x01];
const HIGH_PC: &[u8] = &[0x12, 0x01];
const NAME: &[u8] = &[0x03, 0x08];
const DIRECTORY_PRODUCER_LANGUAGE: &[u8] = &[0x1b, 0x08, 0x25, 0x08, 0x13, 0x05];
const FILE_LINE: &[u8] = &[0x3a, 0x06, 0x3b, 0x06];
const LINE_TABLE: u8 = 0x10;
const RANGES: u8 = 0x55;

const UNIT_TAG: u8 = 0x11;
const LABEL_TAG: u8 = 0x0a;

pub struct Label {
    symbol: SymbolId,
    place: (u32, u64),
    file: u32,
    line: u32,
}

impl Assembler<'_> {
    pub fn describe_label(&mut self, symbol: SymbolId) {
        if !self.symbols.is_temporary(symbol) && self.sections.section().has(elf::SHF_EXECINSTR) {
            let (file, line) = self.source_line();
            self.debug.labels.push(Label { symbol, place: self.sections.here(), file, line });
        }
    }

    pub(super) fn write_unit(&mut self, line_table: (u32, u64), sizes: &[u64]) -> Outcome {
        let code: Vec<_> =
            self.debug.lines.sections().into_iter().map(|section| (section, sizes[section as usize])).collect();
        let Some(&first) = code.first() else { return Ok(()) };
        let version = self.debug.version;
        let (info, abbreviations) = (self.end_of(".debug_info"), self.end_of(".debug_abbrev"));
        self.write_address_table(info, &code)?;
        let ranges = if code.len() > 1 && version >= 3 { Some(self.write_ranges(&code)?) } else { None };

        let (mut chunk, offset_form) = (Chunk::default(), if version >= 4 { 0x17 } else { 0x06 });
        chunk.put(&[1, UNIT_TAG, 1, LINE_TABLE, offset_form]);
        if ranges.is_some() {
            chunk.put(&[RANGES, offset_form])
        } else {
            chunk.put(LOW_PC).put(HIGH_PC)
        };
        chunk.put(NAME).put(DIRECTORY_PRODUCER_LANGUAGE).put(&[0, 0]);
        chunk.put(&[2, LABEL_TAG, 0]).put(NAME).put(FILE_LINE).put(LOW_PC).put(&[0, 0, 0]);
        self.append(abbreviations.0, &chunk)?;

        let mut chunk = Chunk::default();
        chunk.with_length(|chunk| {
            chunk.put(&[version, 0]);
            match version {
                5.. => chunk.put(&[1, ADDRESS_SIZE]).address(4, abbreviations),
                _ => chunk.address(4, abbreviations).put(&[ADDRESS_SIZE]),
            };
            chunk.put(&[1]).address(4, line_table);
            match ranges {
                Some(ranges) => chunk.address(4, ranges),
                None => chunk.address(ADDRESS_SIZE, (first.0, 0)).address(ADDRESS_SIZE, first),
            };
            chunk.text(&self.remap(&self.source_name(0))).text(&self.remap(&self.compilation_directory()));
            chunk.text(PRODUCER.as_bytes()).put(&LANGUAGE_ASSEMBLY.to_le_bytes());
            for label in &self.debug.labels {
                let name = self.symbols.name(label.symbol);
                chunk.put(&[2]).text(name.trim_prefix(b"_"));
                chunk.put(&label.file.to_le_bytes()).put(&label.line.to_le_bytes()).address(ADDRESS_SIZE, label.place);
            }
            chunk.put(&[0]);
        });
        self.append(info.0, &chunk)
    }

    /// `code` holds each section with its size.
    fn write_address_table(&mut self, info: (u32, u64), code: &[(u32, u64)]) -> Outcome {
        let mut chunk = Chunk::default();
        chunk.with_length(|chunk| {
            chunk.put(&[2, 0]).address(4, info).put(&[ADDRESS_SIZE, 0, 0, 0, 0, 0]);
            for &(section, size) in code {
                chunk.address(ADDRESS_SIZE, (section, 0)).put(&size.to_le_bytes());
            }
            chunk.put(&[0; 16]);
        });
        let (section, _) = self.end_of(".debug_aranges");
        self.append(section, &chunk)
    }

    /// Gives where the list starts.
    fn write_ranges(&mut self, code: &[(u32, u64)]) -> Result<(u32, u64), gfxasm_syntax::Error> {
        const START_AND_LENGTH: u8 = 7;
        let mut chunk = Chunk::default();
        let (name, header_size) = if self.debug.version >= 5 {
            chunk.with_length(|chunk| {
                chunk.put(&[5, 0, ADDRESS_SIZE, 0, 0, 0, 0, 0]);
                for &(section, size) in code {
                    chunk.put(&[START_AND_LENGTH]).address(ADDRESS_SIZE, (section, 0)).uleb(size);
                }
                chunk.put(&[0]);
            });
            (".debug_rnglists", 12)
        } else {
            for &(section, size) in code {
                chunk.put(&[0xff; 8]).address(ADDRESS_SIZE, (section, 0)).put(&[0; 8]).put(&size.to_le_bytes());
            }
            chunk.put(&[0; 16]);
            (".debug_ranges", 0)
        };
        let (section, start) = self.end_of(name);
        self.append(section, &chunk).map(|()| (section, start + header_size))
    }
}
