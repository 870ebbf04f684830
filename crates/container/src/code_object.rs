//! One AMDGPU ELF file: its sections, symbols and relocations.

use crate::collect::collect;
use crate::table::{self, SectionTable};
use crate::{Error, Header, Note, elf, note, window::Window};
use gfxasm_isa::Target;
use gfxasm_object::relocation::Kind;
use object::LittleEndian as Le;
use object::elf::{Rel64, Rela64, Sym64};
use rustc_hash::{FxBuildHasher, FxHashMap};

/// A place in a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Location {
    /// An index into [`CodeObject::sections`].
    pub section: usize,
    /// Bytes from the section's start. That of a symbol may lie outside the section.
    pub offset: u64,
}

/// A section, with the fields of its header.
#[derive(Clone, Debug, Default)]
pub struct Section<'a> {
    /// Its name.
    pub name: &'a [u8],
    /// One of the `SHT_` types.
    pub kind: u32,
    /// The `SHF_` flags.
    pub flags: u64,
    /// Where it is loaded.
    pub address: u64,
    /// Its size in memory.
    pub size: u64,
    /// Its bytes; none for a section of zeros such as `.bss`.
    pub data: &'a [u8],
    /// What its address is a multiple of: a power of two.
    pub alignment: u64,
    /// The size of its entries, or 0.
    pub entry_size: u64,
    /// `sh_link`.
    pub link: u32,
    /// `sh_info`.
    pub info: u32,
}

impl Section<'_> {
    /// Whether it has this `SHF_` flag.
    pub fn has(&self, flag: u32) -> bool {
        self.flags & u64::from(flag) != 0
    }

    /// Whether it holds instructions.
    pub fn is_code(&self) -> bool {
        self.has(elf::SHF_EXECINSTR) && self.kind == elf::SHT_PROGBITS
    }
}

/// What a symbol's value refers to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Place {
    /// Something in another object.
    #[default]
    Undefined,
    /// Nothing: it is a number.
    Absolute,
    /// Memory that the linker allocates. The value is its alignment.
    Common,
    /// Memory in the LDS. The value is its alignment.
    Lds,
    /// A place in this object.
    In(Location),
}

/// A symbol.
#[derive(Clone, Debug, Default)]
pub struct Symbol<'a> {
    /// Its name.
    pub name: &'a [u8],
    /// `st_value`: an address once linked.
    pub value: u64,
    /// Its size, or 0.
    pub size: u64,
    /// One of the `STT_` types.
    pub kind: u8,
    /// One of the `STB_` bindings.
    pub binding: u8,
    /// `st_other`, whose low two bits are the visibility.
    pub other: u8,
    /// What it refers to.
    pub place: Place,
}

impl Symbol<'_> {
    /// Where it is, if that is in a section.
    pub fn location(&self) -> Option<Location> {
        if let Place::In(location) = self.place { Some(location) } else { None }
    }
}

/// A field for the linker or the loader to fill.
#[derive(Clone, Copy, Debug)]
pub struct Relocation {
    /// The field.
    pub at: Location,
    /// Its type, unless that is unknown.
    pub kind: Option<Kind>,
    /// An index into [`CodeObject::symbols`].
    pub symbol: usize,
    /// The addend, unless the field itself holds it.
    pub addend: Option<i64>,
    /// The section that lists it.
    pub table: usize,
    /// Its place in that section.
    pub index: usize,
}

/// A relocatable or linked AMDGPU ELF file whose offsets and indices have been checked.
#[derive(Clone, Debug)]
pub struct CodeObject<'a> {
    /// Its ELF header.
    pub header: Header,
    /// What it runs on, with the default wave size, or `None` for a processor that gfxasm does not know.
    pub target: Option<Target>,
    /// Its sections, by ELF index.
    pub sections: Vec<Section<'a>>,
    /// The symbol table by ELF index, then the dynamic symbols that it lacks. The first is the null symbol.
    pub symbols: Vec<Symbol<'a>>,
    /// How many of the symbols are in the symbol table.
    pub table_symbols: usize,
    /// Its relocations, ordered by place.
    pub relocations: Vec<Relocation>,
    /// Its notes.
    pub notes: Vec<Note<'a>>,
    /// Once linked, the loaded sections in order of address.
    loaded: Vec<usize>,
}

impl<'a> CodeObject<'a> {
    /// Whether a file is itself a code object, rather than a container of some.
    pub fn is_one(file: &[u8]) -> bool {
        table::is_code_object(file)
    }

    /// Reads an ELF file.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Error> {
        Self::read(Window::new(bytes))
    }

    /// Bare machine code, as the only section of a relocatable object.
    pub fn from_code(code: &'a [u8], target: Target) -> Self {
        let null = Section { alignment: 1, ..Section::default() };
        let (flags, size) = ((elf::SHF_ALLOC | elf::SHF_EXECINSTR).into(), code.len() as u64);
        let text = Section { name: b".text", kind: elf::SHT_PROGBITS, flags, size, data: code, ..null };
        Self {
            header: Header { linked: false, os_abi: 0, abi_version: 0, flags: target.processor.elf_machine().into() },
            target: Some(target),
            sections: vec![null, text],
            symbols: vec![Symbol::default()],
            table_symbols: 0,
            relocations: Vec::new(),
            notes: Vec::new(),
            loaded: Vec::new(),
        }
    }

    pub(crate) fn read(file: Window<'a>) -> Result<Self, Error> {
        if !table::is_code_object(file.bytes) {
            return Err(file.error(0, "this is not a 64-bit ELF file for an AMD GPU"));
        }
        let table = SectionTable::read(file)?;
        if table.entries.is_empty() {
            return Err(file.error(40, "the code object has no section table"));
        }
        let linked = match table.header.e_type.get(Le).0 {
            elf::ET_REL => false,
            elf::ET_DYN | elf::ET_EXEC => true,
            kind => return Err(file.error(16, format!("ELF type {kind} is neither relocatable nor linked"))),
        };
        let (ident, flags) = (table.header.e_ident, table.header.e_flags.get(Le).0);
        let header = Header { linked, os_abi: ident.os_abi.0, abi_version: ident.abi_version, flags };
        let sections = sections(&table)?;
        let mut notes = Vec::new();
        for (index, _) in sections.iter().enumerate().filter(|(_, section)| section.kind == elf::SHT_NOTE) {
            note::read(table.contents(index)?, index, &mut notes)?;
        }
        let mut loaded = Vec::from_iter((0..sections.len()).filter(|&i| linked && sections[i].has(elf::SHF_ALLOC)));
        loaded.sort_by_key(|&index| (sections[index].address, sections[index].size));
        let (target, symbols, relocations) = (header.target(&notes), Vec::new(), Vec::new());
        let mut object = Self { header, target, sections, symbols, table_symbols: 0, relocations, notes, loaded };
        let dynamic = object.read_symbols(&table)?;
        object.read_relocations(&table, &dynamic)?;
        Ok(object)
    }

    /// Where an address of a linked object is. The end of a section counts as in it.
    pub fn locate(&self, address: u64) -> Option<Location> {
        let after = self.loaded.partition_point(|&index| self.sections[index].address <= address);
        let section = self.loaded[after.checked_sub(1)?];
        let offset = address - self.sections[section].address;
        (offset <= self.sections[section].size).then_some(Location { section, offset })
    }

    /// A symbol's name, which for a section's own symbol is that of the section.
    pub fn symbol_name(&self, index: usize) -> &'a [u8] {
        match &self.symbols[index] {
            Symbol { kind: elf::STT_SECTION, place: Place::In(at), .. } => self.sections[at.section].name,
            symbol => symbol.name,
        }
    }

    /// The relocations from a place on, to the end of its section.
    pub fn relocations_from(&self, at: Location) -> &[Relocation] {
        let rest = &self.relocations[self.relocations.partition_point(|relocation| relocation.at < at)..];
        &rest[..rest.partition_point(|relocation| relocation.at.section == at.section)]
    }

    /// The MessagePack of each metadata note. An object that was linked from several has several.
    pub fn metadata(&self) -> impl Iterator<Item = &'a [u8]> {
        self.notes.iter().filter(|note| note.is_metadata()).map(|note| note.contents)
    }

    /// Returns the index in `symbols` of each dynamic symbol.
    fn read_symbols(&mut self, table: &SectionTable<'a>) -> Result<Vec<usize>, Error> {
        self.symbols = self.symbol_table(table, elf::SHT_SYMTAB)?;
        self.table_symbols = self.symbols.len();
        if self.symbols.is_empty() {
            self.symbols.push(Symbol::default());
        }
        let dynamic = self.symbol_table(table, elf::SHT_DYNSYM)?;
        if dynamic.is_empty() {
            return Ok(vec![0]);
        }
        let globals = self.symbols.iter().enumerate().filter(|(_, symbol)| symbol.binding != elf::STB_LOCAL);
        // Growing would hash the names again, and they can be long.
        let mut known = FxHashMap::with_capacity_and_hasher(2 * dynamic.len(), FxBuildHasher);
        known.extend(globals.map(|(index, symbol)| (symbol.name, index)));
        known.insert(b"", 0);
        let index_of = |symbol: Symbol<'a>| {
            *known.entry(symbol.name).or_insert_with(|| {
                self.symbols.push(symbol);
                self.symbols.len() - 1
            })
        };
        Ok(dynamic.into_iter().map(index_of).collect())
    }

    fn symbol_table(&self, table: &SectionTable<'a>, kind: u32) -> Result<Vec<Symbol<'a>>, Error> {
        let Some(index) = self.sections.iter().position(|section| section.kind == kind) else { return Ok(Vec::new()) };
        let (data, names) = (table.contents(index)?, table.contents(table.link(index)?)?);
        let large_indices = self.sections.iter().find(|section| section.kind == elf::SHT_SYMTAB_SHNDX);
        let large_indices = Window::new(large_indices.map_or(&[], |section| section.data));
        let read = |(number, entry): (u64, &Sym64<Le>)| {
            let error = |problem: &str| data.error(24 * number, format!("symbol {number} {problem}"));
            let value = entry.st_value.get(Le);
            let inside = |section: u64| {
                let found = self.sections.get(section as usize).filter(|_| section != 0);
                let start = found.ok_or_else(|| error("is in a section that does not exist"))?.address;
                let offset = if self.header.linked { value.wrapping_sub(start) } else { value };
                Ok(Place::In(Location { section: section as usize, offset }))
            };
            let place = match entry.st_shndx.get(Le).0 {
                elf::SHN_UNDEF => Place::Undefined,
                elf::SHN_ABS => Place::Absolute,
                elf::SHN_COMMON => Place::Common,
                elf::SHN_AMDGPU_LDS => Place::Lds,
                elf::SHN_XINDEX => inside(large_indices.number(4 * number, 4, "").unwrap_or(0))?,
                section => inside(section.into())?,
            };
            let name =
                names.string(entry.st_name.get(Le)).ok_or_else(|| error("has a name outside the string table"))?;
            let (kind, binding) = (entry.st_type().0, entry.st_bind().0);
            Ok(Symbol { name, value, size: entry.st_size.get(Le), kind, binding, other: entry.st_other.0, place })
        };
        let entries = data.table::<Sym64<Le>>("the symbol table")?;
        collect(entries.len(), |number| {
            // Names lie in any order in their table.
            let later = entries.get(number + 16).map_or(0, |later| later.st_name.get(Le) as usize);
            [later, later + 48].into_iter().for_each(|at| gfxasm_object::prefetch(names.bytes.get(at)));
            read((number as u64, &entries[number]))
        })
    }

    fn read_relocations(&mut self, table: &SectionTable<'a>, dynamic: &[usize]) -> Result<(), Error> {
        let mut relocations = Vec::new();
        for (index, section) in self.sections.iter().enumerate() {
            if !matches!(section.kind, elf::SHT_RELA | elf::SHT_REL) {
                continue;
            }
            let (data, first) = (table.contents(index)?, relocations.len());
            let is_dynamic = self.sections[table.link(index)?].kind == elf::SHT_DYNSYM;
            let mut add = |entry_at: u64, offset: u64, info: u64, addend| {
                let error = |problem| data.error(entry_at, format!("this relocation {problem}"));
                let at = match self.sections.get(section.info as usize) {
                    _ if self.header.linked && section.info == 0 => self.locate(offset),
                    Some(patched) => {
                        let start = if self.header.linked { patched.address } else { 0 };
                        let offset = offset.wrapping_sub(start);
                        // The offsets in a compressed section count its inflated bytes.
                        let fits = offset <= patched.size || patched.has(elf::SHF_COMPRESSED);
                        fits.then_some(Location { section: section.info as usize, offset })
                    }
                    None => None,
                };
                let number = (info >> 32) as usize;
                let symbol = if is_dynamic { dynamic.get(number).copied() } else { Some(number) };
                relocations.push(Relocation {
                    at: at.ok_or_else(|| error("lies outside its section"))?,
                    kind: Kind::from_number(info as u32),
                    symbol: symbol.filter(|&i| i < self.symbols.len()).ok_or_else(|| error("names no known symbol"))?,
                    addend,
                    table: index,
                    index: relocations.len() - first,
                });
                Ok::<(), Error>(())
            };
            if section.kind == elf::SHT_RELA {
                for (number, entry) in (0..).zip(data.table::<Rela64<Le>>("the relocation table")?) {
                    add(24 * number, entry.r_offset.get(Le), entry.r_info.get(Le), Some(entry.r_addend.get(Le)))?;
                }
            } else {
                for (number, entry) in (0..).zip(data.table::<Rel64<Le>>("the relocation table")?) {
                    add(16 * number, entry.r_offset.get(Le), entry.r_info.get(Le), None)?;
                }
            }
        }
        relocations.sort_by_key(|relocation| relocation.at);
        self.relocations = relocations;
        Ok(())
    }
}

fn sections<'a>(table: &SectionTable<'a>) -> Result<Vec<Section<'a>>, Error> {
    let mut total = 0;
    let mut sections = Vec::with_capacity(table.entries.len());
    for (index, entry) in table.entries.iter().enumerate() {
        let (data, alignment) = (table.contents(index)?.bytes, entry.sh_addralign.get(Le).max(1));
        total += data.len();
        if total > table.file.bytes.len() {
            return Err(table.error(index, format!("section {index} overlaps others: they are larger than the file")));
        }
        if !alignment.is_power_of_two() {
            return Err(table.error(index, format!("the alignment of section {index} is not a power of two")));
        }
        let kind = entry.sh_type.get(Le).0;
        sections.push(Section {
            name: table.name(index)?,
            kind,
            flags: entry.sh_flags.get(Le).0,
            address: entry.sh_addr.get(Le),
            size: if kind == elf::SHT_NULL { 0 } else { entry.sh_size.get(Le) },
            data,
            alignment,
            entry_size: entry.sh_entsize.get(Le),
            link: entry.sh_link.get(Le),
            info: entry.sh_info.get(Le),
        });
    }
    Ok(sections)
}
