//! Sections while they are being filled.

use crate::symbols::SymbolId;
use foldhash::HashMap;
use gfxasm_object::{Section, constants as elf};

/// A numbered subsection. Nearly every section has only number 0.
#[derive(Default)]
pub struct Part {
    pub section: u32,
    pub number: u32,
    /// Its offset in its section, as far as the last pass knew.
    pub base: u64,
    pub data: Vec<u8>,
    pub zeros: u64,
    /// Its section has no bytes in the file.
    pub nobits: bool,
}

/// What tells sections apart.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Key {
    pub name: Vec<u8>,
    pub group: Option<SymbolId>,
    pub linked_to: Option<u32>,
    pub unique: Option<u32>,
}

#[derive(Default)]
pub struct Sections {
    /// Their contents stay in the parts until the end.
    pub all: Vec<Section>,
    pub by_key: HashMap<Key, u32>,
    /// Each member of a group: the group's symbol, whether it is COMDAT, and the section.
    pub grouped: Vec<(SymbolId, bool, u32)>,
    /// The current part's entry is a stand-in, as that part is in `current`.
    parts: Vec<Part>,
    part_index: HashMap<(u32, u32), usize>,
    pub current: Part,
    pub current_index: usize,
    pub previous: Option<usize>,
    /// The current and previous parts at each `.pushsection`.
    pub stack: Vec<(usize, Option<usize>)>,
    /// The bytes of all parts but the current one.
    stored: usize,
}

impl Part {
    pub fn size(&self) -> u64 {
        self.data.len() as u64 + self.zeros
    }
}

/// Whether a section is the standard one of a name, or one of its kind such as `.text.foo`.
pub fn is_of_family(name: &[u8], family: &str) -> bool {
    name.strip_prefix(family.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
}

/// The flags and entry size of a well-known section of merged items, where the source gives only its name.
pub fn customary_merging(name: &[u8]) -> Option<(u64, u64)> {
    let (flags, entry_size) = match name {
        b".debug_str" | b".debug_line_str" => (elf::SHF_STRINGS, 1),
        b".rodata.cst4" => (0, 4),
        b".rodata.cst8" => (0, 8),
        b".rodata.cst16" => (0, 16),
        b".rodata.cst32" => (0, 32),
        _ => return None,
    };
    Some(((flags | elf::SHF_MERGE).into(), entry_size))
}

/// The type and flags that a name implies.
pub fn implied_by(name: &[u8]) -> (u32, u64) {
    use elf::{SHF_ALLOC as A, SHF_EXECINSTR as X, SHF_TLS as T, SHF_WRITE as W, SHT_NOBITS, SHT_PROGBITS};
    const FAMILIES: &[(&str, u32, u32)] = &[
        (".text", SHT_PROGBITS, A | X),
        (".rodata", SHT_PROGBITS, A),
        (".data", SHT_PROGBITS, A | W),
        (".bss", SHT_NOBITS, A | W),
        (".tdata", SHT_PROGBITS, A | W | T),
        (".tbss", SHT_NOBITS, A | W | T),
        (".init_array", elf::SHT_INIT_ARRAY, A | W),
        (".fini_array", elf::SHT_FINI_ARRAY, A | W),
        (".preinit_array", elf::SHT_PREINIT_ARRAY, A | W),
    ];
    let (kind, flags) = match name {
        b".rodata1" | b".eh_frame" => (SHT_PROGBITS, A),
        b".data1" => (SHT_PROGBITS, A | W),
        b".init" | b".fini" => (SHT_PROGBITS, A | X),
        _ if name.starts_with(b".note") => (elf::SHT_NOTE, 0),
        _ => FAMILIES.iter().find(|row| is_of_family(name, row.0)).map_or((SHT_PROGBITS, 0), |row| (row.1, row.2)),
    };
    (kind, flags.into())
}

impl Sections {
    /// Starts in `.text`.
    pub fn new() -> Self {
        let mut sections = Self::default();
        let text = sections.standard(b".text");
        sections.all[text as usize].alignment = 4;
        sections.part(text, 0);
        sections
    }

    /// The section and the offset that the next byte goes to.
    #[inline]
    pub fn here(&self) -> (u32, u64) {
        (self.current.section, self.current.base + self.current.size())
    }

    pub fn section(&mut self) -> &mut Section {
        &mut self.all[self.current.section as usize]
    }

    pub fn create(&mut self, key: Key, kind: u32, flags: u64, entry_size: u64) -> u32 {
        let (index, name, link) = (self.all.len() as u32, key.name.clone(), key.linked_to);
        self.stored += 2 * name.len() + 512;
        self.all.push(Section { name, kind, flags, entry_size, alignment: 1, link, ..Section::default() });
        self.by_key.insert(key, index);
        index
    }

    /// The section of a name, made with these attributes if it is new.
    pub fn named(&mut self, name: &[u8], kind: u32, flags: u64, entry_size: u64) -> u32 {
        let key = Key { name: name.to_vec(), ..Key::default() };
        self.by_key.get(&key).copied().unwrap_or_else(|| self.create(key, kind, flags, entry_size))
    }

    pub fn standard(&mut self, name: &[u8]) -> u32 {
        let (kind, flags) = implied_by(name);
        let (merging, entry_size) = customary_merging(name).unwrap_or_default();
        self.named(name, kind, flags | merging, entry_size)
    }

    /// A part's index, and whether it is new.
    pub fn part(&mut self, section: u32, number: u32) -> (usize, bool) {
        let next = self.parts.len();
        let index = *self.part_index.entry((section, number)).or_insert(next);
        if index == next {
            self.stored += 128;
            let nobits = self.all[section as usize].kind == elf::SHT_NOBITS;
            self.parts.push(Part { section, number, nobits, ..Part::default() });
        }
        (index, index == next)
    }

    /// Makes a part current, without touching what `.previous` returns to.
    pub fn enter(&mut self, index: usize) {
        self.stored += self.current.data.len();
        std::mem::swap(&mut self.current, &mut self.parts[self.current_index]);
        std::mem::swap(&mut self.current, &mut self.parts[index]);
        self.stored -= self.current.data.len();
        self.current_index = index;
    }

    pub fn memory(&self) -> usize {
        self.stored + self.current.data.len()
    }

    /// Each part's true offset in its section, and each section's size.
    pub fn layout(&self) -> (Vec<u64>, Vec<u64>) {
        let (mut bases, mut sizes) = (vec![0; self.parts.len()], vec![0; self.all.len()]);
        for index in self.order() {
            let part = self.get(index);
            bases[index] = sizes[part.section as usize];
            sizes[part.section as usize] += part.size();
        }
        (bases, sizes)
    }

    fn get(&self, index: usize) -> &Part {
        if index == self.current_index { &self.current } else { &self.parts[index] }
    }

    fn order(&self) -> Vec<usize> {
        let mut order: Vec<_> = (0..self.parts.len()).collect();
        order.sort_by_key(|&index| self.get(index).number);
        order
    }

    /// Moves the parts' contents into their sections. Nothing can be added afterwards.
    pub fn join_parts(&mut self) {
        let order = self.order();
        std::mem::swap(&mut self.current, &mut self.parts[self.current_index]);
        for index in order {
            let mut part = std::mem::take(&mut self.parts[index]);
            let section = &mut self.all[part.section as usize];
            if part.nobits {
                section.zeros += part.size();
            } else if section.data.is_empty() {
                section.data = part.data;
            } else {
                section.data.append(&mut part.data);
            }
        }
    }
}
