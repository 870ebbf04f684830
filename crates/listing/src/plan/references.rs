//! Fields whose value depends on where something is: from relocations, and from the code itself.

use super::address::{Calculation, Part};
use super::scan::Findings;
use super::{FixedDistance, Mark, Naming, Plan, Role};
use gfxasm_container::{CodeObject, Location, Relocation, elf};
use gfxasm_object::relocation::{Base, Kind};
use rustc_hash::FxHashMap;

/// What is referred to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    Label(Location),
    Symbol(usize),
    /// A place in the code, by way of a symbol that the relocation must name.
    Through(usize, Location),
    /// The addend alone.
    Number,
}

/// What a distance counts from: the end of the instruction that reads the program counter, or with no size, a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub start: u64,
    pub size: u8,
}

impl Origin {
    pub fn end(self) -> u64 {
        self.start + u64::from(self.size)
    }

    pub fn mark(self, section: usize) -> (Location, Mark) {
        (Location { section, offset: self.start }, if self.size == 0 { Mark::Label } else { Mark::PcLabel })
    }
}

/// How a field holds its goal.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    Branch,
    /// As a relocation computes it. `pc` is what the code adds it to, where that is known.
    Relocated {
        kind: Kind,
        pc: Option<Origin>,
        rest: Rest,
    },
    /// As the distance from a place in the same section.
    Distance {
        from: Origin,
        part: Part,
        negated: bool,
    },
}

/// What is in a relocated field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rest {
    /// Zeros, as an assembler leaves it, unless the listing finds otherwise.
    Zeros,
    /// What the expression gives.
    Value,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Reference {
    /// The field.
    pub at: Location,
    pub form: Form,
    pub goal: Goal,
    pub addend: i64,
}

impl Reference {
    /// Gives `visit` the places of the made-up labels that its goal needs.
    #[inline]
    pub fn each_label(&self, object: &CodeObject<'_>, mut visit: impl FnMut(Location)) {
        if let Goal::Label(at) | Goal::Through(_, at) = self.goal {
            visit(at);
        }
        if let Goal::Through(symbol, _) = self.goal {
            object.symbols[symbol].location().into_iter().for_each(visit);
        }
    }

    /// The made-up label that it counts from.
    pub fn origin_mark(&self) -> Option<(Location, Mark)> {
        match self.form {
            Form::Relocated { pc: Some(from), .. } | Form::Distance { from, .. } => Some(from.mark(self.at.section)),
            Form::Relocated { .. } | Form::Branch => None,
        }
    }
}

impl Plan<'_> {
    pub(super) fn collect_references(&mut self, findings: &Findings) {
        let object = self.object;
        let mut unresolved = findings.unresolved.clone();
        let mut references = Vec::with_capacity(object.relocations.len());
        let mut pcs = FxHashMap::default();
        for calculation in &findings.calculations {
            let fields =
                calculation.fields.iter().flatten().map(|field| Location { offset: field.offset, ..calculation.pc });
            if fields.clone().any(|field| self.is_relocated(field)) {
                pcs.extend(fields.map(|field| (field, (calculation.origin(), calculation.bias))));
            } else if self.add_calculation(calculation, &mut references).is_none() {
                unresolved.push(Location { offset: calculation.origin().start, ..calculation.pc });
            }
        }
        for relocation in object.relocations.iter().filter(|relocation| self.applies(relocation)) {
            references.push(self.relocated(relocation, pcs.get(&relocation.at).copied()));
        }
        references.extend(self.entry_references());
        references.sort_by_key(|reference| reference.at);
        self.references = self.with_branches(&references, &findings.branches);
        self.unresolved = unresolved.into_iter().min();
    }

    /// Adds the branches that no relocation fills. Both lists are ordered by place, and so is the result.
    fn with_branches(&self, others: &[Reference], branches: &[(Location, i64)]) -> Vec<Reference> {
        let (mut all, mut others) = (Vec::with_capacity(others.len() + branches.len()), others.iter().peekable());
        let mut relocated = self.object.relocations.iter().filter(|relocation| self.applies(relocation)).peekable();
        for &(at, offset) in branches {
            all.extend(std::iter::from_fn(|| others.next_if(|other| other.at < at)));
            while relocated.next_if(|relocation| relocation.at < at).is_some() {}
            if relocated.peek().is_none_or(|relocation| relocation.at != at) {
                let (goal, addend) = self.goal_in(at.section, offset);
                all.push(Reference { at, form: Form::Branch, goal, addend });
            }
        }
        all.extend(others);
        all
    }

    /// A linked file may also keep the relocations that the linker has already applied.
    fn applies(&self, relocation: &Relocation) -> bool {
        let pending = !self.object.header.linked || self.object.sections[relocation.table].has(elf::SHF_ALLOC);
        pending && self.is_listed(relocation.at.section)
    }

    fn is_relocated(&self, at: Location) -> bool {
        let relocations = &self.object.relocations;
        relocations.binary_search_by_key(&at, |found| found.at).is_ok_and(|index| self.applies(&relocations[index]))
    }

    /// An offset in a section. One outside it counts from the nearer end.
    fn goal_in(&self, section: usize, offset: i64) -> (Goal, i64) {
        let inside = (offset.max(0) as u64).min(self.object.sections[section].size);
        (Goal::Label(Location { section, offset: inside }), offset.wrapping_sub(inside as i64))
    }

    /// Where an address of a linked object is, if that part of it is listed for certain.
    fn listed_at(&self, address: u64) -> Option<Location> {
        let is_listed = |at: &Location| self.roles[at.section] == Role::Listed;
        let end_of_section = || {
            let last = self.object.locate(address.checked_sub(1)?).filter(is_listed)?;
            Some(Location { offset: last.offset + 1, ..last })
                .filter(|at| at.offset <= self.object.sections[at.section].size)
        };
        self.object.locate(address).filter(is_listed).or_else(end_of_section)
    }

    fn add_calculation(&mut self, calculation: &Calculation, references: &mut Vec<Reference>) -> Option<()> {
        let Calculation { pc, distance, fields, bias, negated, .. } = *calculation;
        let section = &self.object.sections[pc.section];
        let offset = pc.offset.wrapping_add_signed(distance);
        let (goal, outside) = if offset <= section.size {
            (Location { offset, ..pc }, 0)
        } else if self.raw {
            (Location { offset: 0, ..pc }, offset as i64)
        } else {
            (self.listed_at(section.address.wrapping_add(offset))?, 0)
        };
        let same_section = goal.section == pc.section;
        if fields[0].is_none() {
            self.fixed_distances.push(
                (same_section && outside == 0).then_some(FixedDistance { from: calculation.origin(), to: goal })?,
            );
            return Some(());
        }
        if negated && !same_section {
            return None;
        }
        references.extend(fields.iter().flatten().map(|field| {
            let kind = match field.part {
                Part::Low => Kind::Rel32Lo,
                Part::High => Kind::Rel32Hi,
                Part::Whole => Kind::Rel64,
            };
            let form = match same_section {
                true => Form::Distance { from: calculation.origin(), part: field.part, negated },
                false => Form::Relocated { kind, pc: Some(calculation.origin()), rest: Rest::Value },
            };
            let at = Location { offset: field.offset, ..pc };
            Reference { at, form, goal: Goal::Label(goal), addend: outside.wrapping_sub(bias) }
        }));
        Some(())
    }

    /// `calculation` gives what the field is added to, and what else is added.
    fn relocated(&self, relocation: &Relocation, calculation: Option<(Origin, i64)>) -> Reference {
        let (object, Relocation { at, symbol: index, .. }) = (self.object, *relocation);
        let mut kind = relocation.kind.unwrap_or(Kind::None);
        let mut addend = relocation.addend.unwrap_or_else(|| self.addend_in_field(relocation));
        let rest = if relocation.addend.is_some() && !object.header.linked { Rest::Zeros } else { Rest::Value };
        let is_relative = kind.base() != Base::Absolute;
        let (pc, bias) = calculation.filter(|_| is_relative).map_or((None, 0), |(pc, bias)| (Some(pc), bias));
        addend = addend.wrapping_sub(pc.map_or(0, |pc| at.offset.wrapping_sub(pc.end()) as i64)).wrapping_add(bias);

        let symbol = &object.symbols[index];
        let place = symbol.location().filter(|place| self.is_listed(place.section));
        // Without its program counter, the addend of a relative relocation does not say what it reaches.
        let reaches = kind.base() == Base::Absolute || kind.base() == Base::Place && pc.is_some();
        let reached = |place: Location| self.goal_in(place.section, (place.offset as i64).wrapping_add(addend));
        let (goal, addend) = match place {
            _ if kind == Kind::Relative64 && object.header.linked => match self.listed_at(addend as u64) {
                Some(place) => {
                    kind = Kind::Abs64;
                    (Goal::Label(place), 0)
                }
                None => (Goal::Number, addend),
            },
            Some(place) if self.namings[index] == Naming::Omitted => match kind {
                Kind::Rel64 if self.is_entry_field(at) => (self.goal_in(place.section, addend.wrapping_sub(16)).0, 16),
                _ => reached(place),
            },
            Some(place) if addend != 0 && reaches && object.sections[place.section].is_code() => {
                match (reached(place), self.place_of(symbol)) {
                    ((Goal::Label(end), 0), Some(_)) => (Goal::Through(index, end), 0),
                    _ => (Goal::Symbol(index), addend),
                }
            }
            _ if self.namings[index] != Naming::Omitted => (Goal::Symbol(index), addend),
            _ => (Goal::Number, addend),
        };
        Reference { at, form: Form::Relocated { kind, pc, rest }, goal, addend: addend.wrapping_sub(bias) }
    }

    fn addend_in_field(&self, relocation: &Relocation) -> i64 {
        let data = self.object.sections[relocation.at.section].data;
        let field = data.get(relocation.at.offset as usize..).unwrap_or_default();
        match relocation.kind.map(Kind::size) {
            Some(8) => field.first_chunk().map_or(0, |bytes| i64::from_le_bytes(*bytes)),
            Some(4) => field.first_chunk().map_or(0, |bytes| i32::from_le_bytes(*bytes).into()),
            _ => 0,
        }
    }

    fn is_entry_field(&self, at: Location) -> bool {
        let descriptor = Location { offset: at.offset.wrapping_sub(16), ..at };
        let place = |kernel: &gfxasm_container::Kernel<'_>| self.object.symbols[kernel.descriptor_symbol].location();
        self.kernels.binary_search_by_key(&Some(descriptor), place).is_ok()
    }

    /// The entry offsets of descriptors, where no relocation gives them.
    fn entry_references(&self) -> impl Iterator<Item = Reference> {
        self.kernels.iter().filter(|kernel| kernel.descriptor.is_some()).filter_map(|kernel| {
            let descriptor = self.object.symbols[kernel.descriptor_symbol].location()?;
            let (at, entry) = (Location { offset: descriptor.offset + 16, ..descriptor }, kernel.entry?);
            let (form, addend) = match entry.section == at.section {
                true => (
                    Form::Distance {
                        from: Origin { start: descriptor.offset, size: 0 },
                        part: Part::Whole,
                        negated: false,
                    },
                    0,
                ),
                false => (Form::Relocated { kind: Kind::Rel64, pc: None, rest: Rest::Value }, 16),
            };
            let is_open = !self.is_relocated(at) && self.is_listed(at.section) && self.is_listed(entry.section);
            is_open.then_some(Reference { at, form, goal: Goal::Label(entry), addend })
        })
    }

    /// Replaces made-up labels by the file's own symbols, where that gives the same bytes and relocations.
    pub(super) fn name_goals(&mut self, symbols: &[(Location, Mark)]) {
        let object = self.object;
        let mut near = 0;
        for reference in &mut self.references {
            let Goal::Label(at) = reference.goal else { continue };
            let stands_in = |&index: &usize| {
                let symbol = &object.symbols[index];
                let is_forced = self.namings[index] == Naming::Renamed;
                match reference.form {
                    Form::Branch => symbol.binding == elf::STB_LOCAL,
                    Form::Distance { .. } => symbol.binding != elf::STB_WEAK || object.header.linked,
                    Form::Relocated { .. } if object.header.linked => {
                        symbol.binding == elf::STB_LOCAL || symbol.other & 3 != 0
                    }
                    Form::Relocated { .. } => symbol.binding == elf::STB_LOCAL && !is_forced,
                }
            };
            // Most goals lie between the same two symbols as the last one.
            let is_before = |mark: &(Location, Mark)| *mark < (at, Mark::Symbol(0));
            if !symbols[..near].last().is_none_or(is_before) || symbols.get(near).is_some_and(is_before) {
                near = symbols.partition_point(is_before);
            }
            let mut candidates = symbols[near..].iter().take(4).map_while(|&(place, mark)| match mark {
                Mark::Symbol(index) if place == at => Some(index),
                _ => None,
            });
            reference.goal = candidates.find(stands_in).map_or(reference.goal, Goal::Symbol);
        }
    }
}
