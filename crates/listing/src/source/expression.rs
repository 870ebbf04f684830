//! References as expressions.

use crate::plan::{Form, Goal, LABEL_PREFIX, Origin, Part, Plan, Reference};
use crate::text::{Addend, Put, lower, put};
use gfxasm_container::{Location, elf};
use gfxasm_isa::{Feature, Instruction};
use gfxasm_object::relocation::Kind;

/// A made-up label, named for its address.
pub(super) struct Label {
    is_pc: bool,
    section: Option<usize>,
    address: u64,
}

impl Put for Label {
    fn put(&self, out: &mut Vec<u8>) {
        put!(out, LABEL_PREFIX);
        if self.is_pc {
            put!(out, "pc_");
        }
        if let Some(section) = self.section {
            put!(out, section, "_");
        }
        put!(out, lower(self.address, 1));
    }
}

impl Reference {
    /// The bytes of its field.
    pub(super) fn size(&self) -> usize {
        match self.form {
            Form::Branch => 2,
            Form::Distance { part: Part::Whole, .. } => 8,
            Form::Distance { .. } => 4,
            Form::Relocated { kind, .. } => kind.size(),
        }
    }

    /// Whether an expression would leave these bytes in the field.
    fn leaves(&self, field: &[u8]) -> bool {
        !self.is_pending() || self.goal != Goal::Number && field.iter().all(|&byte| byte == 0)
    }
}

fn specifier(kind: Kind) -> Option<&'static str> {
    Some(match kind {
        Kind::Abs32Lo => "@abs32@lo",
        Kind::Abs32Hi => "@abs32@hi",
        Kind::Abs64 => "@abs64",
        Kind::Rel64 => "@rel64",
        Kind::GotPcRel => "@gotpcrel",
        Kind::GotPcRel32Lo => "@gotpcrel32@lo",
        Kind::GotPcRel32Hi => "@gotpcrel32@hi",
        Kind::Rel32Lo => "@rel32@lo",
        Kind::Rel32Hi => "@rel32@hi",
        _ => return None,
    })
}

impl Plan<'_> {
    pub(super) fn label(&self, at: Location) -> Label {
        let address = self.object.sections.get(at.section).map_or(0, |section| section.address).wrapping_add(at.offset);
        Label { is_pc: false, section: (at.section != self.main_section).then_some(at.section), address }
    }

    pub(super) fn origin_label(&self, section: usize, origin: Origin) -> Label {
        Label { is_pc: origin.size != 0, ..self.label(Location { section, offset: origin.start }) }
    }

    /// A reference's goal and addend.
    pub(super) fn goal(&self, reference: &Reference, specifier: &str, out: &mut Vec<u8>) {
        match reference.goal {
            Goal::Label(at) => put!(out, self.label(at)),
            Goal::Symbol(symbol) | Goal::Through(symbol, _) => put!(out, self.spelling(symbol)),
            Goal::Number => put!(out, "0"),
        }
        if !specifier.is_empty() && reference.goal != Goal::Number {
            put!(out, specifier);
        }
        if let Goal::Through(symbol, at) = reference.goal {
            let base = self.object.symbols[symbol].location().unwrap_or(at);
            put!(out, "+(", self.label(at), "-", self.label(base), ")");
        }
        put!(out, Addend(reference.addend));
    }

    /// The value of a field that is `lead` bytes after the start of its statement. The distance from the program
    /// counter to the field is written out, so that an instruction can be put between them.
    pub(super) fn value(&self, reference: &Reference, specifier: &str, lead: usize, out: &mut Vec<u8>) {
        let label = |origin| self.origin_label(reference.at.section, origin);
        match reference.form {
            Form::Branch => {
                put!(out, "((");
                self.goal(reference, "", out);
                put!(out, "-.-4)>>2)&0xffff");
            }
            Form::Relocated { pc, .. } => {
                self.goal(reference, specifier, out);
                if let Some(pc) = pc {
                    put!(out, "+(.", Addend(lead as i64 - i64::from(pc.size)), "-", label(pc), ")");
                }
            }
            Form::Distance { from, part, negated } => {
                put!(out, if negated { "(0-(" } else { "(" });
                self.goal(reference, "", out);
                let selection = match part {
                    Part::Low => "&0xffffffff",
                    Part::High => ">>32",
                    Part::Whole => "",
                };
                put!(out, "-", label(from), Addend(-i64::from(from.size)), if negated { "))" } else { ")" }, selection);
            }
        }
    }

    /// Appends the operand of a branch, if it can be an expression.
    pub(super) fn branch_target(&self, reference: &Reference, field: &[u8], out: &mut Vec<u8>) -> bool {
        let is_possible = match (reference.form, reference.goal) {
            // An assembler puts `s_nop` after a gfx10.1 branch to a label at this distance, to avoid a hardware bug.
            (Form::Branch, _) => !(field.starts_with(&[0x3f, 0]) && self.target.processor.generation() == "gfx10"),
            (Form::Relocated { kind: Kind::Rel16, .. }, Goal::Symbol(symbol)) => {
                let symbol = &self.object.symbols[symbol];
                let is_relocated = symbol.binding != elf::STB_LOCAL && symbol.location().is_some();
                is_relocated && reference.addend == 0 && field.starts_with(&[0xff; 2])
            }
            _ => false,
        };
        if is_possible {
            self.goal(reference, "", out);
        }
        is_possible
    }

    /// Appends the literal that ends an instruction, if it can be an expression.
    pub(super) fn literal(&self, reference: &Reference, of: &Instruction, field: &[u8], out: &mut Vec<u8>) -> bool {
        let is_wide = |name: &str| name.ends_with("64");
        let (specifier, size) = match reference.form {
            Form::Branch => return false,
            Form::Distance { .. } => ("", reference.size()),
            Form::Relocated { kind: Kind::Rel32, .. } => ("", 4),
            Form::Relocated { kind: Kind::GotPcRel, .. } if field.len() == 8 => ("@gotpcrel", 8),
            Form::Relocated { kind, .. } => match specifier(kind) {
                Some(specifier) => (specifier, reference.size()),
                None => return false,
            },
        };
        let has_choice = self.target.has(Feature::Gfx125) && is_wide(of.mnemonic());
        let is_short = has_choice && size == 4 && !reference.is_pending();
        put!(out, if is_short { "lit32(" } else { "" });
        self.value(reference, specifier, of.bytes().len() - field.len(), out);
        put!(out, if is_short { ")" } else { "" });
        size == field.len() && reference.leaves(field)
    }

    /// Appends a data directive's expression for a field, if there is one.
    pub(super) fn datum(&self, reference: &Reference, field: &[u8], out: &mut Vec<u8>) -> bool {
        let (specifier, suffix) = match reference.form {
            Form::Branch | Form::Distance { .. } => ("", ""),
            Form::Relocated { kind: Kind::Abs32 | Kind::Abs64, .. } => ("", ""),
            Form::Relocated { kind: Kind::Rel32, .. } => ("", "-."),
            Form::Relocated { kind, .. } => match specifier(kind) {
                Some(specifier) => (specifier, ""),
                None => return false,
            },
        };
        self.value(reference, specifier, 0, out);
        put!(out, suffix);
        reference.leaves(field)
    }
}
