//! A relocatable object in memory.

use crate::constants as elf;
use crate::{Header, relocation::Relocation};
use bytes::Bytes;

/// Sections and symbols, as the assembler makes them and the linker takes them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Object {
    /// The target.
    pub header: Header,
    /// The contents. Tables of symbols, strings, relocations and groups are not among them.
    pub sections: Vec<Section>,
    /// The symbols, without ELF's null entry, and in any order.
    pub symbols: Vec<Symbol>,
    /// Sets of sections that are kept or dropped together.
    pub groups: Vec<Group>,
    /// The symbols whose address is taken, if the source says which: `.addrsig`.
    pub significant_addresses: Option<Vec<u32>>,
}

/// A section.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Section {
    /// Its name.
    pub name: Vec<u8>,
    /// `SHT_*`.
    pub kind: u32,
    /// `SHF_*`.
    pub flags: u64,
    /// A power of two.
    pub alignment: u64,
    /// The size of the items that a linker may merge.
    pub entry_size: u64,
    /// Its bytes.
    pub data: Vec<u8>,
    /// Its size if it is `SHT_NOBITS`, and so has no data.
    pub zeros: u64,
    /// The fields that the linker fills in.
    pub relocations: Vec<Relocation>,
    /// The section that `SHF_LINK_ORDER` ties it to.
    pub link: Option<u32>,
    /// Its address in a linked file, if the source chose one. ELF has no place for this.
    pub pin: Option<Pin>,
}

/// A chosen address.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pin {
    /// Where the section goes unless earlier ones have grown into it.
    pub address: u64,
    /// Why it cannot go elsewhere, if it cannot.
    pub reason: Option<String>,
}

impl Section {
    /// Its size in memory.
    pub fn size(&self) -> u64 {
        self.data.len() as u64 + self.zeros
    }

    /// Whether it has a flag, such as `SHF_EXECINSTR`.
    pub fn has(&self, flag: u32) -> bool {
        self.flags & u64::from(flag) != 0
    }
}

/// Where a symbol is defined.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Home {
    /// Not here.
    #[default]
    Undefined,
    /// It is a number.
    Absolute,
    /// The linker makes room for it. Its value is its alignment.
    Common,
    /// The loader makes room for it in LDS. Its value is its alignment.
    Lds,
    /// In this one of [`Object::sections`].
    Section(u32),
    /// It is only the name of this one of [`Object::groups`].
    Group(u32),
}

/// A symbol.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbol {
    /// Its name. That of a section's symbol is empty. Names may share one buffer.
    pub name: Bytes,
    /// Where it is defined.
    pub home: Home,
    /// Its offset there.
    pub value: u64,
    /// The size of what it names.
    pub size: u64,
    /// `STT_*`.
    pub kind: u8,
    /// `STB_*`.
    pub binding: u8,
    /// `STV_*`, in the low two bits.
    pub other: u8,
    /// It is undefined, and the source never said that it is external. ELF has no place for this.
    pub undeclared: bool,
}

impl Symbol {
    /// Whether only its own object sees it.
    pub fn is_local(&self) -> bool {
        self.binding == elf::STB_LOCAL
    }

    /// `STV_*`.
    pub fn visibility(&self) -> u8 {
        self.other & 3
    }
}

/// Sections that are kept or dropped together.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Group {
    /// The symbol that names it.
    pub signature: u32,
    /// Of groups with one name, a linker keeps the first.
    pub comdat: bool,
    /// Its members.
    pub sections: Vec<u32>,
}
