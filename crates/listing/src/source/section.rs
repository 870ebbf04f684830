//! Section headers.

use super::{Printer, symbol::MOVED};
use crate::plan::{Role, Spelling};
use crate::text::{Hex, put};
use gfxasm_container::{Location, Section, elf};

const FLAG_LETTERS: [(u32, &str); 10] = [
    (elf::SHF_ALLOC, "a"),
    (elf::SHF_EXCLUDE, "e"),
    (elf::SHF_WRITE, "w"),
    (elf::SHF_EXECINSTR, "x"),
    (elf::SHF_MERGE, "M"),
    (elf::SHF_STRINGS, "S"),
    (elf::SHF_TLS, "T"),
    (elf::SHF_LINK_ORDER, "o"),
    (elf::SHF_GROUP, "G"),
    (elf::SHF_GNU_RETAIN, "R"),
];

impl Printer<'_> {
    pub(super) fn open_section(&mut self, index: usize) {
        let (plan, outline) = (self.plan, self.outline);
        let section = &plan.object.sections[index];
        if plan.raw {
            return;
        }
        if outline.first_debug_section == Some(index) && outline.reason.is_none() {
            put!(self.out, "\n\t.if ", MOVED, "\n");
            put!(self.out, "\t.warning \"the code has moved, so its debug information is left out\"\n\t.else\n");
        }
        put!(self.out, "\n\t.section ", Spelling::of(section.name));
        self.section_attributes(index, section);
        put!(self.out, "\n");
        if plan.object.header.linked && section.has(elf::SHF_ALLOC) && !plan.partial {
            put!(self.out, "\t.gfxasm_address ", Hex(section.address));
            outline.reason.iter().for_each(|reason| put!(self.out, ", ", reason[..]));
            put!(self.out, "\n");
        }
        if section.alignment > 1 {
            put!(self.out, "\t.p2align ", section.alignment.ilog2(), "\n");
        }
    }

    fn section_attributes(&mut self, index: usize, section: &Section<'_>) {
        let (plan, group) = (self.plan, self.outline.groups[index]);
        let linked = plan.object.header.linked;
        let mut dropped = if group.is_none() { elf::SHF_GROUP } else { 0 };
        if linked || !plan.is_listed(section.link as usize) {
            dropped |= elf::SHF_LINK_ORDER;
        }
        // Merging its strings again would move them from under their offsets.
        if linked && (plan.roles[index] == Role::Debug || plan.partial) {
            dropped |= elf::SHF_MERGE | elf::SHF_STRINGS;
        }
        let section = Section { flags: section.flags & !u64::from(dropped), ..*section };
        let letters = FLAG_LETTERS.iter().filter(|(flag, _)| section.has(*flag));
        put!(self.out, ",\"");
        if letters.clone().map(|&(flag, _)| u64::from(flag)).sum::<u64>() == section.flags {
            letters.for_each(|(_, letter)| put!(self.out, letter));
        } else {
            put!(self.out, Hex(section.flags));
        }
        put!(self.out, "\",");
        match section.kind {
            elf::SHT_PROGBITS => put!(self.out, "@progbits"),
            elf::SHT_NOBITS => put!(self.out, "@nobits"),
            elf::SHT_NOTE => put!(self.out, "@note"),
            elf::SHT_INIT_ARRAY => put!(self.out, "@init_array"),
            elf::SHT_FINI_ARRAY => put!(self.out, "@fini_array"),
            kind => put!(self.out, "@", Hex(kind.into())),
        }
        if section.has(elf::SHF_MERGE) {
            put!(self.out, ",", section.entry_size);
        }
        if section.has(elf::SHF_LINK_ORDER) {
            put!(self.out, ",", plan.label(Location { section: section.link as usize, offset: 0 }));
        }
        if let Some(group) = group.filter(|_| section.has(elf::SHF_GROUP)) {
            put!(self.out, ",", Spelling::of(plan.object.symbol_name(group.signature)));
            put!(self.out, if group.is_comdat { ",comdat" } else { "" });
        }
        if self.outline.repeats_name[index] {
            put!(self.out, ",unique,", index);
        }
    }
}
