//! Symbols and labels.

use super::Printer;
use crate::plan::{Mark, Naming, Origin, Plan, Spelling};
use crate::text::{Addend, Hex, OneLine, Quoted, put};
use gfxasm_container::{Location, Place, Symbol, elf};

/// The marks of a span that are still to be listed.
pub(super) type Marks<'a> = &'a [(Location, Mark)];

/// Debug information is listed on condition that this stays 0.
pub(super) const MOVED: &str = ".L_moved";

/// What a `.amdhsa_kernel` block does to a symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Block {
    None,
    /// It makes the kernel protected. The index is that of the descriptor's symbol.
    Kernel(usize),
    /// It defines the descriptor, with the kernel's binding and visibility.
    Descriptor,
}

impl Printer<'_> {
    /// Lists the marks before `end`, in a statement that is written at `at`.
    #[inline(always)]
    pub(super) fn marks_before(&mut self, at: Location, end: u64, marks: &mut Marks<'_>) {
        while let Some((&(place, mark), rest)) = marks.split_first().filter(|((place, _), _)| place.offset < end) {
            *marks = rest;
            self.mark(at, place, mark);
        }
    }

    fn mark(&mut self, at: Location, place: Location, mark: Mark) {
        let lead = place.offset.wrapping_sub(at.offset) as i64;
        match mark {
            Mark::End(symbol) if self.outline.blocks[symbol] == Block::Descriptor => {}
            Mark::End(symbol) => {
                let name = self.plan.spelling(symbol);
                put!(self.out, "\t.size ", name, ", .", Addend(lead), "-", name, "\n");
            }
            Mark::Checkpoint => self.checkpoint(at),
            Mark::Symbol(symbol) => self.symbol(symbol, place, lead),
            Mark::PcLabel => {
                let label = self.plan.origin_label(place.section, Origin { start: place.offset, size: 4 });
                self.define(label, place, lead);
                put!(self.out, if lead == 0 { "" } else { "\n" });
            }
            Mark::Label => {
                self.define(self.plan.label(place), place, lead);
                put!(self.out, "\n");
            }
        }
    }

    fn define(&mut self, name: impl crate::text::Put, place: Location, lead: i64) {
        self.row(place, 0);
        match lead {
            0 => put!(self.out, name, ":"),
            _ => put!(self.out, "\t.set ", name, ", .", Addend(lead)),
        }
    }

    fn checkpoint(&mut self, at: Location) {
        let start = self.plan.label(Location { offset: 0, ..at });
        match &self.outline.reason {
            Some(reason) => {
                put!(self.out, "\t.gfxasm_assert .-", start, " == ", Hex(at.offset), ", ", reason[..], "\n")
            }
            None => put!(self.out, "\t.set ", MOVED, ", ", MOVED, " | (.-", start, " != ", Hex(at.offset), ")\n"),
        }
    }

    fn symbol(&mut self, index: usize, place: Location, lead: i64) {
        let (symbol, name) = (&self.plan.object.symbols[index], self.plan.spelling(index));
        if self.outline.blocks[index] == Block::Descriptor {
            return;
        }
        if let Some(declaration) = self.demangler.get(symbol.name) {
            put!(self.out, "\t; ", OneLine(declaration.as_bytes()), "\n");
        }
        self.declare(index, name);
        self.define(name, place, lead);
        put!(self.out, "\n");
    }

    /// Everything about a symbol but its value.
    fn declare(&mut self, index: usize, name: Spelling<'_>) {
        let plan = self.plan;
        let symbol = &plan.object.symbols[index];
        let mut is_plain = plan.namings[index].is_own() && symbol.other < 4;
        match symbol.binding {
            elf::STB_LOCAL => is_plain &= symbol.place != Place::Undefined,
            elf::STB_GLOBAL => put!(self.out, "\t.globl ", name, "\n"),
            elf::STB_WEAK => put!(self.out, "\t.weak ", name, "\n"),
            _ => is_plain = false,
        }
        let visibility = self.written_visibility(index);
        if visibility != elf::STV_DEFAULT {
            put!(self.out, ["", "\t.internal ", "\t.hidden ", "\t.protected "][usize::from(visibility)], name, "\n");
        }
        if let Block::Kernel(_) = self.outline.blocks[index] {
            is_plain &= symbol.other == if visibility == elf::STV_DEFAULT { elf::STV_PROTECTED } else { visibility };
        }
        let is_allocated_later = matches!(symbol.place, Place::Common | Place::Lds);
        match symbol.kind {
            elf::STT_OBJECT if is_allocated_later => {}
            elf::STT_NOTYPE => {}
            elf::STT_OBJECT => put!(self.out, "\t.type ", name, ",@object\n"),
            elf::STT_FUNC => put!(self.out, "\t.type ", name, ",@function\n"),
            _ => is_plain = false,
        }
        if symbol.size != 0 && plan.end_of(symbol).is_none() && !is_allocated_later {
            put!(self.out, "\t.size ", name, ", ", Hex(symbol.size), "\n");
        }
        // An assembler keeps a temporary name only where a relocation needs it.
        if !is_plain || symbol.name.starts_with(b".L") && !plan.temporary_goals.contains(&index) {
            self.force(index);
        }
    }

    /// A kernel's descriptor inherits its visibility, so the block is left to make the kernel protected.
    pub(super) fn written_visibility(&self, index: usize) -> u8 {
        let symbols = &self.plan.object.symbols;
        match self.outline.blocks[index] {
            Block::Kernel(descriptor) if symbols[descriptor].other == elf::STV_DEFAULT => elf::STV_DEFAULT,
            _ => symbols[index].other & 3,
        }
    }

    pub(super) fn force(&mut self, index: usize) {
        let (Symbol { name, binding, kind, other, .. }, spelling) =
            (&self.plan.object.symbols[index], self.plan.spelling(index));
        put!(self.out, "\t.gfxasm_symbol ", spelling, ", ", Hex((binding << 4 | kind).into()), ", ", other);
        if self.plan.namings[index] == Naming::Renamed {
            put!(self.out, ", ", Quoted(name));
        }
        put!(self.out, "\n");
    }

    /// The symbols that have no label in a section.
    pub(super) fn other_symbols(&mut self, range: std::ops::Range<usize>) {
        let plan = self.plan;
        for (index, symbol) in Plan::symbols_in_order(plan.object, range) {
            if symbol.kind == elf::STT_FILE {
                put!(
                    self.out,
                    "\t.set .L_file_",
                    index,
                    ", 0\n\t.gfxasm_symbol .L_file_",
                    index,
                    ", 4, 0, ",
                    Quoted(symbol.name),
                    "\n"
                );
            }
            if plan.namings[index] == Naming::Omitted || plan.place_of(symbol).is_some() {
                continue;
            }
            let name = plan.spelling(index);
            self.declare(index, name);
            match symbol.place {
                Place::Undefined => {}
                Place::Absolute => put!(self.out, "\t.set ", name, ", ", Hex(symbol.value), "\n"),
                Place::Common => {
                    put!(self.out, "\t.comm ", name, ", ", symbol.size, ", ", symbol.value.max(1).ilog2(), "\n")
                }
                Place::Lds => put!(self.out, "\t.amdgpu_lds ", name, ", ", symbol.size, ", ", symbol.value, "\n"),
                Place::In(at) => {
                    let start = plan.label(Location { offset: 0, ..at });
                    put!(self.out, "\t.set ", name, ", ", start, Addend(at.offset as i64), "\n");
                }
            }
        }
    }
}
