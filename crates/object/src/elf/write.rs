//! Writing a relocatable object.

use super::image::{Image, RELOCATION_SIZE, RawSection, SYMBOL_SIZE, SymbolTable, put};
use crate::constants as elf;
use crate::{Bytes, Object, Section};
use std::io::{self, Write};

impl Object {
    /// The bytes of a relocatable ELF file.
    pub fn to_elf(&self) -> Vec<u8> {
        self.image().into_bytes()
    }

    /// Writes what [`Self::to_elf`] gives, in many small pieces.
    pub fn write_elf(&self, out: &mut dyn Write) -> io::Result<()> {
        self.image().write(out)
    }

    /// ELF's number for one of [`Self::sections`] in the written file.
    pub fn elf_section_number(&self, index: u32) -> u32 {
        self.groups.len() as u32 + index + 1
    }

    fn image(&self) -> Image<'_> {
        let (table, symbol_numbers) = self.symbol_table();
        let relocated = self.sections.iter().filter(|section| !section.relocations.is_empty()).count();
        let first_table = self.elf_section_number(self.sections.len() as u32);
        let symtab = first_table + relocated as u32 + u32::from(self.significant_addresses.is_some());

        let (mut contents, mut tables, mut table_numbers) = (Vec::new(), Vec::new(), Vec::new());
        for (section, index) in self.sections.iter().zip(0..) {
            let link = match section.kind {
                elf::SHT_LLVM_CALL_GRAPH_PROFILE => symtab,
                _ => section.link.map_or(0, |index| self.elf_section_number(index)),
            };
            let &Section { kind, flags, zeros, alignment, entry_size, .. } = section;
            let (name, data) = (section.name.as_slice().into(), section.data.as_slice().into());
            contents.push(RawSection {
                name,
                kind,
                flags,
                data,
                zeros,
                link,
                alignment,
                entry_size,
                ..RawSection::default()
            });
            table_numbers.push((!section.relocations.is_empty()).then_some(first_table + tables.len() as u32));
            if !section.relocations.is_empty() {
                let table = relocation_table(section, self.header.has_addends(), &symbol_numbers);
                tables.push(RawSection { link: symtab, info: self.elf_section_number(index), ..table });
            }
        }

        // ELF wants a group's header before those of its members.
        let mut sections = Vec::new();
        for group in &self.groups {
            let own =
                group.sections.iter().flat_map(|&i| [Some(self.elf_section_number(i)), table_numbers[i as usize]]);
            let words = [u32::from(group.comdat)].into_iter().chain(own.flatten());
            let section = RawSection::new(".group", elf::SHT_GROUP, 4, 4, words.flat_map(u32::to_le_bytes).collect());
            sections.push(RawSection { link: symtab, info: symbol_numbers[group.signature as usize], ..section });
        }
        sections.extend(contents.into_iter().chain(tables));
        if let Some(symbols) = &self.significant_addresses {
            let mut data = Vec::new();
            for mut number in symbols.iter().map(|&symbol| symbol_numbers[symbol as usize]) {
                while number >= 0x80 {
                    data.push(number as u8 | 0x80);
                    number >>= 7;
                }
                data.push(number as u8);
            }
            let section = RawSection::new(".llvm_addrsig", elf::SHT_LLVM_ADDRSIG, 1, 0, data);
            sections.push(RawSection { flags: elf::SHF_EXCLUDE.into(), link: symtab, ..section });
        }
        table.finish(&mut sections);
        Image { header: self.header, kind: elf::ET_REL, segments: Vec::new(), sections }
    }

    /// The table, and each symbol's number in it.
    fn symbol_table(&self) -> (SymbolTable, Vec<u32>) {
        let (mut table, mut numbers) = (SymbolTable::new(), vec![0; self.symbols.len()]);
        table.entries.reserve(self.symbols.len() * SYMBOL_SIZE as usize);
        table.names.reserve(self.symbols.iter().map(|symbol| symbol.name.len() + 1).sum());
        for local in [true, false] {
            for (symbol, number) in self.symbols.iter().zip(&mut numbers).filter(|(s, _)| s.is_local() == local) {
                *number = table.len();
                let home = match symbol.home {
                    crate::Home::Section(index) => crate::Home::Section(self.elf_section_number(index) - 1),
                    crate::Home::Group(index) => crate::Home::Section(index),
                    home => home,
                };
                let name = table.add_name(&symbol.name);
                table.add(name, &crate::Symbol { name: Bytes::new(), home, ..*symbol });
            }
        }
        (table, numbers)
    }
}

fn relocation_table<'a>(section: &Section, addends: bool, symbol_numbers: &[u32]) -> RawSection<'a> {
    let addends = addends && section.kind != elf::SHT_LLVM_CALL_GRAPH_PROFILE;
    let mut data = Vec::with_capacity(section.relocations.len() * RELOCATION_SIZE as usize);
    for relocation in &section.relocations {
        let symbol = relocation.symbol.map_or(0, |symbol| symbol_numbers[symbol as usize]);
        put!(data, relocation.offset, (relocation.kind as u32), symbol);
        if addends {
            put!(data, relocation.addend);
        }
    }
    let (prefix, kind, size) =
        if addends { (".rela", elf::SHT_RELA, RELOCATION_SIZE) } else { (".rel", elf::SHT_REL, 16) };
    RawSection {
        name: [prefix.as_bytes(), &section.name].concat().into(),
        flags: u64::from(elf::SHF_INFO_LINK) | section.flags & u64::from(elf::SHF_GROUP),
        ..RawSection::new("", kind, 8, size, data)
    }
}
