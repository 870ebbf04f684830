//! Reading a relocatable object, for the linker.

use crate::relocation::{Kind, Relocation};
use crate::{Group, Header, Home, Object, Section, Symbol, constants};
use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{LittleEndian as LE, SectionIndex, SymbolIndex, elf};
use std::fmt;

/// Why bytes are not a relocatable object for an AMD GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReadError(String);

impl fmt::Display for ReadError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ReadError {}

impl From<object::Error> for ReadError {
    fn from(error: object::Error) -> Self {
        damaged(error)
    }
}

fn damaged(cause: impl fmt::Display) -> ReadError {
    ReadError(format!("the ELF file is damaged: {cause}"))
}

impl Object {
    /// Whether bytes start as an ELF file does.
    pub fn is_elf(bytes: &[u8]) -> bool {
        bytes.starts_with(&elf::ELFMAG)
    }

    /// Reads a relocatable ELF file.
    pub fn from_elf(bytes: &[u8]) -> Result<Self, ReadError> {
        let file = elf::FileHeader64::<LE>::parse(bytes)?;
        if file.e_machine(LE) != elf::EM_AMDGPU {
            return Err(ReadError("this ELF file is not for an AMD GPU".into()));
        }
        if file.e_type(LE) != elf::ET_REL {
            return Err(ReadError("this code object is already linked; only relocatable ones can be linked".into()));
        }
        let header =
            Header { os_abi: file.e_ident.os_abi.0, abi_version: file.e_ident.abi_version, flags: file.e_flags(LE).0 };
        let mut object = Self { header, ..Self::default() };
        let table = file.sections(LE, bytes)?;

        // Headers may share bytes, so that a small file could otherwise claim any amount of memory.
        let stored = table.iter().filter_map(|section| section.file_range(LE)).map(|(_, size)| u128::from(size));
        if stored.sum::<u128>() > bytes.len() as u128 {
            return Err(damaged("its sections are larger than the file"));
        }
        let mut name_bytes = 16 * bytes.len();
        let mut own = |name: &[u8]| {
            name_bytes = name_bytes.checked_sub(name.len()).ok_or_else(|| damaged("its names overlap"))?;
            Ok::<_, ReadError>(name.to_vec())
        };

        let mut indices = vec![None; table.len()];
        for (number, section) in table.enumerate() {
            use elf::{SHT_GROUP, SHT_NULL, SHT_REL, SHT_RELA, SHT_STRTAB, SHT_SYMTAB, SHT_SYMTAB_SHNDX};
            let kind = section.sh_type(LE);
            if matches!(kind, SHT_NULL | SHT_SYMTAB | SHT_STRTAB | SHT_RELA | SHT_REL | SHT_GROUP | SHT_SYMTAB_SHNDX) {
                continue;
            }
            indices[number.0] = Some(object.sections.len() as u32);
            let alignment = section.sh_addralign(LE).max(1);
            if !alignment.is_power_of_two() {
                return Err(damaged(format_args!("section {} has the alignment {alignment}", number.0)));
            }
            object.sections.push(Section {
                name: own(table.section_name(LE, section)?)?,
                kind: kind.0,
                flags: section.sh_flags(LE).0,
                alignment,
                entry_size: section.sh_entsize(LE),
                data: section.data(LE, bytes)?.to_vec(),
                zeros: if kind == elf::SHT_NOBITS { section.sh_size(LE) } else { 0 },
                ..Section::default()
            });
        }
        let index_of = |number: usize| indices.get(number).copied().flatten();

        let symbols = table.symbols(LE, bytes, elf::SHT_SYMTAB)?;
        for (number, symbol) in symbols.iter().enumerate().skip(1) {
            let home = match (symbols.symbol_section(LE, symbol, SymbolIndex(number))?, symbol.st_shndx(LE)) {
                (Some(SectionIndex(section)), _) => index_of(section).map_or(Home::Undefined, Home::Section),
                (None, elf::SHN_ABS) => Home::Absolute,
                (None, elf::SHN_COMMON) => Home::Common,
                (None, elf::SymbolSection(constants::SHN_AMDGPU_LDS)) => Home::Lds,
                (None, _) => Home::Undefined,
            };
            object.symbols.push(Symbol {
                name: own(symbols.symbol_name(LE, symbol)?)?.into(),
                home,
                value: symbol.st_value(LE),
                size: symbol.st_size(LE),
                kind: symbol.st_type().0,
                binding: symbol.st_bind().0,
                other: symbol.st_other().0,
                undeclared: false,
            });
        }
        let symbol_index = |number: u32| match number {
            0 => Ok(None),
            _ if number as usize >= symbols.len() => Err(damaged(format_args!("there is no symbol {number}"))),
            _ => Ok(Some(number - 1)),
        };
        let kind_of = |elf::RelocationType(number)| {
            Kind::from_number(number).ok_or_else(|| damaged(format_args!("relocation type {number}")))
        };

        for section in table.iter() {
            let info = section.sh_info(LE);
            if let Some((flags, members)) = section.group(LE, bytes)? {
                let signature = symbol_index(info)?.ok_or_else(|| damaged("a group has no name"))?;
                let sections = members.iter().filter_map(|member| index_of(member.get(LE) as usize)).collect();
                object.groups.push(Group { signature, comdat: flags.contains(elf::GRP_COMDAT), sections });
            }
            let Some(target) = index_of(info as usize).map(|index| &mut object.sections[index as usize]) else {
                continue;
            };
            for entry in section.rela(LE, bytes)?.map_or(&[][..], |(entries, _)| entries) {
                let (kind, symbol) = (kind_of(entry.r_type(LE, false))?, symbol_index(entry.r_sym(LE, false))?);
                target.relocations.push(Relocation {
                    offset: entry.r_offset.get(LE),
                    kind,
                    symbol,
                    addend: entry.r_addend.get(LE),
                });
            }
            for entry in section.rel(LE, bytes)?.map_or(&[][..], |(entries, _)| entries) {
                let (offset, kind) = (entry.r_offset.get(LE), kind_of(entry.r_type(LE))?);
                let field = target.data.get(offset as usize..).and_then(|rest| rest.get(..kind.size()));
                let addend = match *field.ok_or_else(|| damaged("a relocation is outside its section"))? {
                    [a, b] => 4 * (i64::from(i16::from_le_bytes([a, b])) + 1),
                    [a, b, c, d] => i32::from_le_bytes([a, b, c, d]).into(),
                    ref field => field.try_into().map_or(0, i64::from_le_bytes),
                };
                target.relocations.push(Relocation { offset, kind, symbol: symbol_index(entry.r_sym(LE))?, addend });
            }
        }
        Ok(object)
    }
}
