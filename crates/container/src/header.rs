//! What the ELF header says about a code object.

use crate::Note;
use gfxasm_isa::{Processor, Setting, Target, Version};
use gfxasm_object::Os;

/// The fields of the ELF header that differ between code objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    /// It is a shared object with addresses, not a relocatable one.
    pub linked: bool,
    /// 64 for HSA, 65 for PAL, 66 for Mesa, or 0.
    pub os_abi: u8,
    /// For HSA, the code object version less 2.
    pub abi_version: u8,
    /// The processor and its modes.
    pub flags: u32,
}

impl Header {
    /// The code object version, which only HSA has.
    pub fn version(&self) -> Option<u8> {
        self.fields().version()
    }

    /// The system that runs it.
    pub fn system(&self) -> Os {
        [Os::Hsa, Os::Pal, Os::Mesa].into_iter().find(|&os| os as u8 == self.os_abi).unwrap_or(Os::Unknown)
    }

    /// The fields that name its target.
    pub fn fields(&self) -> gfxasm_object::Header {
        gfxasm_object::Header { os_abi: self.os_abi, abi_version: self.abi_version, flags: self.flags }
    }

    pub(crate) fn target(&self, notes: &[Note<'_>]) -> Option<Target> {
        let in_flags = Processor::from_elf_machine(self.flags as u8);
        let (processor, xnack_in_note) = in_flags.map(|found| (found, false)).or_else(|| noted_processor(notes))?;
        let mut target = Target::new(processor);
        let switch = |on| if on { Setting::On } else { Setting::Off };
        let stated = self.fields().target().unwrap_or(target);
        let (xnack, sramecc) = match self.version() {
            Some(4..) => (stated.xnack, stated.sramecc),
            Some(2) => (switch(xnack_in_note || self.flags & 0x101 != 0), switch(self.flags & 0x200 != 0)),
            Some(_) => (switch(self.flags & 0x100 != 0), switch(self.flags & 0x200 != 0)),
            // These flags have one bit for both "on" and "any".
            None => [0x100, 0x200].map(|bit| if self.flags & bit == 0 { Setting::Off } else { Setting::Any }).into(),
        };
        for (setting, value) in [(&mut target.xnack, xnack), (&mut target.sramecc, sramecc)] {
            if ![*setting, value].contains(&Setting::Unsupported) {
                *setting = value;
            }
        }
        Some(target)
    }
}

/// The processor in a version 2 object's note, and whether its number implies xnack.
fn noted_processor(notes: &[Note<'_>]) -> Option<(Processor, bool)> {
    let note = notes.iter().find(|note| note.owner == b"AMD" && note.kind == 3)?;
    let [major, minor, stepping] = [4, 8, 12].map(|at| note.contents.get(at).copied());
    let (major, minor) = (major?, minor?);
    let (stepping, xnack) = match (major, minor, stepping?) {
        (8, 0, 0) => (2, false),
        (8, 0, 4) => (3, false),
        (9, 0, odd @ (1 | 3 | 5 | 7)) => (odd - 1, true),
        (.., stepping) => (stepping, major == 8),
    };
    Processor::all().find(|found| found.version() == Version { major, minor, stepping }).map(|found| (found, xnack))
}
