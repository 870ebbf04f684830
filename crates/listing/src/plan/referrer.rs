//! Finds the references of a span: from relocations, and from the code itself.

use super::address::{Calculation, Part};
use super::scan::{Findings, Reaches};
use super::{FixedDistance, Form, Goal, Mark, Naming, Origin, Plan, Reference, Rest, Role, Span};
use gfxasm_container::{Kernel, Location, Relocation, elf};
use gfxasm_object::descriptor::ENTRY_OFFSET;
use gfxasm_object::relocation::{Base, Kind};
use std::ops::Range;

/// What is kept from one span to the next.
pub(super) struct Referrer<'a> {
    plan: &'a Plan<'a>,
    /// The references of the span in hand, but for its branches.
    fields: Vec<Reference>,
    /// The fields of its calculations that are relocated, with what they are added to.
    pcs: Vec<(Location, (Origin, i64))>,
    /// The first symbol's mark from the last goal on.
    near: usize,
}

impl<'a> Referrer<'a> {
    pub fn new(plan: &'a Plan<'a>) -> Self {
        Self { plan, fields: Vec::new(), pcs: Vec::new(), near: 0 }
    }

    /// Those of a span, ordered by place. It uses up `reaches`.
    pub fn references(&mut self, span: &Span, reaches: &mut Reaches, findings: &mut Findings) -> Vec<Reference> {
        self.collect_fields(span, &reaches.calculations, findings);
        reaches.calculations.clear();
        let mut all = Vec::with_capacity(self.fields.len() + reaches.branches.len());
        let mut fields = self.fields.drain(..).peekable();
        for (at, offset) in reaches.branches.drain(..) {
            all.extend(std::iter::from_fn(|| fields.next_if(|field| field.at < at)));
            // A relocation may fill it.
            if fields.peek().is_none_or(|field| field.at != at) {
                let (goal, addend) = self.plan.goal_in(at.section, offset);
                all.push(Reference { at, form: Form::Branch, goal, addend });
            }
        }
        all.extend(fields);
        all.iter_mut().for_each(|reference| self.plan.name_goal(reference, &mut self.near));
        all
    }

    fn collect_fields(&mut self, span: &Span, calculations: &[Calculation], findings: &mut Findings) {
        let Self { plan, fields, pcs, .. } = self;
        // A relocation without a field, which only keeps its symbol alive, can be at the very end of a section.
        let is_last = span.range.end == plan.object.sections[span.section].size;
        let places = span.start()..Location { offset: span.range.end.saturating_add(is_last.into()), ..span.start() };
        let relocations = within(&plan.object.relocations, &places, |relocation| Some(relocation.at));
        let is_relocated = |at: Location| {
            relocations.binary_search_by_key(&at, |found| found.at).is_ok_and(|index| plan.applies(&relocations[index]))
        };
        pcs.clear();
        for calculation in calculations {
            let places =
                calculation.fields.iter().flatten().map(|field| Location { offset: field.offset, ..calculation.pc });
            if places.clone().any(is_relocated) {
                pcs.extend(places.map(|at| (at, (calculation.origin(), calculation.bias))));
            } else if plan.add_calculation(calculation, fields, &mut findings.fixed_distances).is_none() {
                findings.unnamed.push(Location { offset: calculation.origin().start, ..calculation.pc });
            }
        }
        pcs.sort_by_key(|pc| pc.0);
        for relocation in relocations.iter().filter(|relocation| plan.applies(relocation)) {
            let pc = pcs[..pcs.partition_point(|pc| pc.0 <= relocation.at)].last().filter(|pc| pc.0 == relocation.at);
            fields.push(plan.relocated(relocation, pc.map(|pc| pc.1)));
        }
        let kernels = within(&plan.kernels, &places, |kernel| plan.entry_field(kernel));
        let entries = kernels.iter().filter_map(|kernel| plan.entry_reference(kernel));
        fields.extend(entries.filter(|entry| !is_relocated(entry.at)));
        fields.sort_by_key(|reference| reference.at);
    }
}

/// Those items of an ordered list that lie among some places.
fn within<'i, T>(items: &'i [T], places: &Range<Location>, place: impl Fn(&T) -> Option<Location>) -> &'i [T] {
    let rest = &items[items.partition_point(|item| place(item) < Some(places.start))..];
    &rest[..rest.iter().take_while(|item| place(item).is_some_and(|at| at < places.end)).count()]
}

impl Plan<'_> {
    /// A linked file may also keep the relocations that the linker has already applied.
    fn applies(&self, relocation: &Relocation) -> bool {
        !self.object.header.linked || self.object.sections[relocation.table].has(elf::SHF_ALLOC)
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

    fn add_calculation(
        &self,
        calculation: &Calculation,
        references: &mut Vec<Reference>,
        fixed: &mut Vec<FixedDistance>,
    ) -> Option<()> {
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
            fixed.push(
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
                Kind::Rel64 if self.is_entry_field(at) => {
                    (self.goal_in(place.section, addend.wrapping_sub(ENTRY_OFFSET as i64)).0, ENTRY_OFFSET as i64)
                }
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

    /// Kernels are in the order of these.
    fn entry_field(&self, kernel: &Kernel<'_>) -> Option<Location> {
        let descriptor = self.object.symbols[kernel.descriptor_symbol].location()?;
        Some(Location { offset: descriptor.offset + ENTRY_OFFSET as u64, ..descriptor })
    }

    fn is_entry_field(&self, at: Location) -> bool {
        self.kernels.binary_search_by_key(&Some(at), |kernel| self.entry_field(kernel)).is_ok()
    }

    /// The entry offset of a descriptor, for where no relocation gives it.
    fn entry_reference(&self, kernel: &Kernel<'_>) -> Option<Reference> {
        let (at, entry) = kernel.descriptor.and(self.entry_field(kernel)).zip(kernel.entry)?;
        let from = Origin { start: at.offset - ENTRY_OFFSET as u64, size: 0 };
        let (form, addend) = match entry.section == at.section {
            true => (Form::Distance { from, part: Part::Whole, negated: false }, 0),
            false => (Form::Relocated { kind: Kind::Rel64, pc: None, rest: Rest::Value }, ENTRY_OFFSET as i64),
        };
        self.is_listed(entry.section).then_some(Reference { at, form, goal: Goal::Label(entry), addend })
    }

    /// Replaces a made-up label by one of the file's own symbols, where that gives the same bytes and relocations.
    /// The marks are only those of symbols so far.
    #[inline]
    fn name_goal(&self, reference: &mut Reference, near: &mut usize) {
        let (object, symbols, Goal::Label(at)) = (self.object, &self.marks, reference.goal) else { return };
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
        if !symbols[..*near].last().is_none_or(is_before) || symbols.get(*near).is_some_and(is_before) {
            *near = symbols.partition_point(is_before);
        }
        let mut candidates = symbols[*near..].iter().take(4).map_while(|&(place, mark)| match mark {
            Mark::Symbol(index) if place == at => Some(index),
            _ => None,
        });
        reference.goal = candidates.find(stands_in).map_or(reference.goal, Goal::Symbol);
    }
}
