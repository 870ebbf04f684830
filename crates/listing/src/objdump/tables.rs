//! Section headers, symbols, relocations and contents.

use super::Options;
use crate::Lister;
use crate::text::{Hex, OneLine, lower, pad, put};
use crate::workers::{JOB_SIZE, Worker};
use gfxasm_container::{CodeObject, LEGACY_KERNEL, Place, Relocation, Section, elf};
use gfxasm_object::relocation::Kind;
use std::io::{self, Write};

pub(super) fn section_headers(object: &CodeObject<'_>, options: &Options, out: &mut Vec<u8>) {
    let shown = || object.sections.iter().enumerate().filter(|(_, section)| options.shows(section));
    let width = shown().map(|(_, section)| section.name.len()).fold(13, usize::max);
    let name = |name: &[u8], out: &mut Vec<u8>| {
        let start = out.len();
        put!(out, OneLine(name));
        pad(out, start, width.min(4096));
    };
    put!(out, "\nSections:\nIdx ");
    name(b"Name", out);
    put!(out, " Size     VMA              Type\n");
    for (index, section) in shown() {
        put!(out, format!("{index:3} ").as_str());
        name(section.name, out);
        let is_loaded = section.has(elf::SHF_ALLOC) && !section.has(elf::SHF_EXECINSTR);
        let is_zeros = section.kind == elf::SHT_NOBITS;
        let kinds = [
            (section.has(elf::SHF_EXECINSTR), "TEXT"),
            (is_loaded && !is_zeros, "DATA"),
            (is_zeros && section.has(elf::SHF_ALLOC | elf::SHF_WRITE), "BSS"),
            (section.name.starts_with(b".debug") || section.name.starts_with(b".zdebug"), "DEBUG"),
        ];
        let kinds = Vec::from_iter(kinds.iter().filter_map(|&(applies, name)| applies.then_some(name))).join(", ");
        put!(out, " ", lower(section.size, 8), " ", lower(section.address, 16), " ", kinds.as_str(), "\n");
    }
}

pub(super) fn symbols(object: &CodeObject<'_>, options: &Options, out: &mut Vec<u8>) {
    put!(out, "\nSYMBOL TABLE:\n");
    for (index, symbol) in object.symbols[..object.table_symbols].iter().enumerate().skip(1) {
        let section = match symbol.place {
            Place::Undefined | Place::Lds => &b"*UND*"[..],
            Place::Absolute => b"*ABS*",
            Place::Common => b"*COM*",
            Place::In(at) => object.sections[at.section].name,
        };
        let scope = match (symbol.place, symbol.binding) {
            (Place::Undefined | Place::Lds | Place::Common, _) | (_, elf::STB_WEAK) => " ",
            (_, elf::STB_LOCAL) => "l",
            (_, elf::STB_GNU_UNIQUE) => "u",
            _ => "g",
        };
        let kind = match symbol.kind {
            elf::STT_FUNC => "  F",
            elf::STT_OBJECT | elf::STT_COMMON => "  O",
            elf::STT_SECTION => " d ",
            elf::STT_FILE => " df",
            LEGACY_KERNEL => "i  ",
            _ => "   ",
        };
        let (value, size) = match symbol.place {
            Place::Common => (symbol.size, symbol.value),
            _ => (symbol.value, symbol.size),
        };
        let weak = if symbol.binding == elf::STB_WEAK { "w  " } else { "   " };
        put!(out, lower(value, 16), " ", scope, weak, kind, " ", OneLine(section), "\t", lower(size, 16));
        match symbol.other {
            known @ ..4 => put!(out, [" ", " .internal ", " .hidden ", " .protected "][usize::from(known)]),
            other => put!(out, " 0x", lower(other.into(), 2), " "),
        }
        options.name(object.symbol_name(index), out);
        put!(out, "\n");
    }
}

pub(super) fn kind_name(relocation: &Relocation) -> &'static str {
    relocation.kind.map_or("Unknown", Kind::name)
}

pub(super) fn value(object: &CodeObject<'_>, relocation: &Relocation, options: &Options, out: &mut Vec<u8>) {
    match relocation.symbol {
        0 => put!(out, "*ABS*"),
        symbol => options.name(object.symbol_name(symbol), out),
    }
    if let Some(addend) = relocation.addend.filter(|&addend| addend != 0) {
        put!(out, if addend < 0 { "-" } else { "+" }, Hex(addend.unsigned_abs()));
    }
    put!(out, "\n");
}

/// Whether it is for the linker rather than the loader.
pub(super) fn is_static(object: &CodeObject<'_>, relocation: &Relocation) -> bool {
    !object.sections[relocation.table].has(elf::SHF_ALLOC)
}

fn in_file_order<'a>(object: &'a CodeObject<'_>, wanted: impl Fn(&&Relocation) -> bool) -> Vec<&'a Relocation> {
    let mut relocations = Vec::from_iter(object.relocations.iter().filter(wanted));
    relocations.sort_by_key(|relocation| (relocation.table, relocation.index));
    relocations
}

fn rows(object: &CodeObject<'_>, relocations: &[&Relocation], options: &Options, out: &mut Vec<u8>) {
    put!(out, "OFFSET           TYPE                     VALUE\n");
    for relocation in relocations {
        let start = out.len();
        let address = object.sections[relocation.at.section].address.wrapping_add(relocation.at.offset);
        put!(out, lower(address, 16), " ", kind_name(relocation));
        pad(out, start, 41);
        put!(out, " ");
        value(object, relocation, options, out);
    }
}

pub(super) fn relocations(object: &CodeObject<'_>, options: &Options, out: &mut Vec<u8>) {
    let relocations = in_file_order(object, |r| is_static(object, r) && options.shows(&object.sections[r.table]));
    for table in relocations.chunk_by(|a, b| a.at.section == b.at.section) {
        put!(out, "\nRELOCATION RECORDS FOR [", OneLine(object.sections[table[0].at.section].name), "]:\n");
        rows(object, table, options, out);
    }
}

pub(super) fn dynamic_relocations(object: &CodeObject<'_>, options: &Options, out: &mut Vec<u8>) {
    let relocations = in_file_order(object, |relocation| !is_static(object, relocation));
    if !relocations.is_empty() {
        put!(out, "\nDYNAMIC RELOCATION RECORDS\n");
        rows(object, &relocations, options, out);
    }
}

pub(super) fn printable(bytes: &[u8], out: &mut Vec<u8>) {
    out.extend(bytes.iter().map(|&byte| if matches!(byte, b' '..=b'~') { byte } else { b'.' }));
    out.push(b'\n');
}

impl Lister {
    pub(super) fn contents(
        &mut self,
        object: &CodeObject<'_>,
        options: &Options,
        out: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        let shown = object.sections.iter().filter(|section| options.shows(section) && section.size != 0);
        let starts = |section: &Section<'_>| (0..section.data.len().max(1)).step_by(JOB_SIZE);
        let jobs = Vec::from_iter(shown.flat_map(|section| starts(section).map(move |start| (section, start))));
        let render = |Worker { out, .. }: &mut Worker, &(section, start): &(&Section<'_>, usize)| {
            if start == 0 {
                put!(out, "Contents of section ", OneLine(section.name), ":\n");
            }
            let address = |offset: u64| lower(section.address.wrapping_add(offset), 4);
            if section.data.is_empty() {
                put!(out, "<skipping contents of bss section at [", address(0), ", ", address(section.size), ")>\n");
            }
            for (offset, line) in (start as u64..).step_by(16).zip(section.data[start..].chunks(16).take(JOB_SIZE / 16))
            {
                put!(out, " ", address(offset));
                let column = out.len();
                for group in line.chunks(4) {
                    let value = group.iter().fold(0, |value, &byte| value << 8 | u64::from(byte));
                    put!(out, " ", lower(value, 2 * group.len()));
                }
                pad(out, column, 38);
                printable(line, out);
            }
        };
        self.write(&jobs, render, out)
    }
}
