//! The fields of the ELF header that name a target.

use gfxasm_isa::{Processor, Setting, Target};

/// The runtime that code is for. The values are those of the ELF header.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Os {
    /// None in particular.
    Unknown = 0,
    /// ROCm's HSA runtime.
    #[default]
    Hsa = 64,
    /// The PAL graphics and compute library.
    Pal = 65,
    /// Mesa.
    Mesa = 66,
}

impl Os {
    /// Reads a triple such as `amdgcn-amd-amdhsa`. It is `None` for another architecture.
    pub fn from_triple(triple: &str) -> Option<Self> {
        let mut parts = triple.split('-');
        parts.next().filter(|&architecture| architecture == "amdgcn")?;
        let named = |part| [Self::Hsa, Self::Pal, Self::Mesa].into_iter().find(|os| os.name() == part);
        Some(parts.find_map(named).unwrap_or(Self::Unknown))
    }

    /// Its part of a triple.
    pub fn name(self) -> &'static str {
        match self {
            Self::Unknown => "unknown",
            Self::Hsa => "amdhsa",
            Self::Pal => "amdpal",
            Self::Mesa => "mesa3d",
        }
    }
}

/// What an ELF header says about the target.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Header {
    /// `EI_OSABI`: see [`Os`].
    pub os_abi: u8,
    /// `EI_ABIVERSION`: for HSA, the code object version less 2.
    pub abi_version: u8,
    /// `e_flags`: the processor and its modes.
    pub flags: u32,
}

const XNACK_SHIFT: u32 = 8;
const SRAMECC_SHIFT: u32 = 10;
const FIRST_GENERIC_VERSION: u32 = 1 << 24;

impl Header {
    /// The header for a target. `version` is the code object version, 4 to 6, and matters only for HSA.
    pub fn new(target: &Target, os: Os, version: u8) -> Self {
        let mut flags = u32::from(target.processor.elf_machine());
        if os == Os::Hsa {
            flags |= (target.xnack as u32) << XNACK_SHIFT | (target.sramecc as u32) << SRAMECC_SHIFT;
            if version >= 6 && target.processor.is_generic() {
                flags |= FIRST_GENERIC_VERSION;
            }
        } else {
            let on = |setting| u32::from(matches!(setting, Setting::On | Setting::Any));
            flags |= on(target.xnack) << XNACK_SHIFT | on(target.sramecc) << (XNACK_SHIFT + 1);
        }
        Self { os_abi: os as u8, abi_version: if os == Os::Hsa { version.saturating_sub(2) } else { 0 }, flags }
    }

    /// The code object version, if it is for HSA.
    pub fn version(&self) -> Option<u8> {
        (self.os_abi == Os::Hsa as u8).then(|| self.abi_version.saturating_add(2))
    }

    /// The target, if the flags name a known processor. Before version 4 its modes are left at their defaults.
    pub fn target(&self) -> Option<Target> {
        let mut target = Target::new(Processor::from_elf_machine(self.flags as u8)?);
        if self.has_settings() {
            let setting = |shift: u32| {
                [Setting::Unsupported, Setting::Any, Setting::Off, Setting::On][(self.flags >> shift & 3) as usize]
            };
            (target.xnack, target.sramecc) = (setting(XNACK_SHIFT), setting(SRAMECC_SHIFT));
        }
        Some(target)
    }

    /// The header of code made from both, if they can run together: "any" gives way to "on" and "off".
    pub fn combine(self, other: Self) -> Option<Self> {
        let widen = |header: Self, with: Self| {
            let shifts = [XNACK_SHIFT, SRAMECC_SHIFT].into_iter().filter(|_| header.has_settings());
            let open = shifts.filter(|shift| header.flags >> shift & 3 == Setting::Any as u32);
            let mask: u32 = open.map(|shift| 3 << shift).sum();
            Self { flags: header.flags & !mask | with.flags & mask, ..header }
        };
        Some(widen(self, other)).filter(|&combined| combined == widen(other, self))
    }

    /// Whether relocations hold their addends. If not, each is stored in the field that it applies to.
    pub fn has_addends(&self) -> bool {
        self.os_abi == Os::Hsa as u8
    }

    fn has_settings(&self) -> bool {
        self.version() >= Some(4)
    }
}

/// As in `gfx90a:xnack- (code object v5)`.
impl std::fmt::Display for Header {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.target() {
            Some(target) => write!(f, "{target}")?,
            None => write!(f, "the processor {:#x}", self.flags as u8)?,
        }
        match self.version() {
            Some(version) => write!(f, " (code object v{version})"),
            None => write!(f, " (OS ABI {}, flags {:#x})", self.os_abi, self.flags),
        }
    }
}
