//! The processors of the description.

use crate::tables::{Feature, PROCESSOR_NUMBERS, PROCESSORS, ProcessorNumber};
use core::{fmt, ops::Range};

pub(crate) struct ProcessorRecord {
    pub name: &'static str,
    pub older_names: &'static [&'static str],
    pub generation: &'static str,
    pub version: [u8; 3],
    pub elf_machine: u8,
    pub features: u128,
    pub model: u8,
    pub sgprs: Range<u16>,
    pub ttmps: Range<u16>,
}

/// The three numbers in a processor's name: gfx90a is 9, 0, 10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    /// The family.
    pub major: u8,
    /// The revision of the family.
    pub minor: u8,
    /// The chip.
    pub stepping: u8,
}

/// One GPU, or a generic target that stands for several.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Processor(
    // Unlike a plain number, it needs no check as an index.
    pub(crate) ProcessorNumber,
);

impl Processor {
    /// Every processor, oldest first, then the generic targets.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        PROCESSOR_NUMBERS.iter().copied().map(Self)
    }

    /// Finds a processor by its name (`gfx802`) or an older one (`tonga`).
    pub fn from_name(name: &str) -> Option<Self> {
        Self::all().find(|processor| processor.name() == name || processor.record().older_names.contains(&name))
    }

    /// Finds a processor by the low byte of an ELF header's flags.
    pub fn from_elf_machine(machine: u8) -> Option<Self> {
        Self::all().find(|processor| processor.elf_machine() == machine)
    }

    /// Its name, such as `gfx942`.
    pub fn name(self) -> &'static str {
        self.record().name
    }

    /// The name of its generation in the description, such as `gfx103`.
    pub fn generation(self) -> &'static str {
        self.record().generation
    }

    /// The numbers in its name.
    pub fn version(self) -> Version {
        let [major, minor, stepping] = self.record().version;
        Version { major, minor, stepping }
    }

    /// The low byte of an ELF header's flags.
    pub fn elf_machine(self) -> u8 {
        self.record().elf_machine
    }

    /// Whether it stands for several processors, as `gfx11-generic` does.
    pub fn is_generic(self) -> bool {
        self.name().ends_with("generic")
    }

    /// Whether it has a feature, or descends from a generation.
    #[inline]
    pub fn has(self, feature: Feature) -> bool {
        self.record().features >> feature as u32 & 1 != 0
    }

    /// Whether it is among the processors of a table's entry.
    #[inline]
    pub fn is_in(self, models: gfxasm_form::Models) -> bool {
        models >> self.record().model & 1 != 0
    }

    #[inline]
    pub(crate) fn record(self) -> &'static ProcessorRecord {
        &PROCESSORS[self.0 as usize]
    }
}

impl fmt::Display for Processor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Processor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
