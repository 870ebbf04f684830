//! What a listing will hold: which bytes are code, what refers to what, and where the labels go.

mod address;
mod names;
mod references;
mod scan;
mod select;
mod spans;
mod starts;

pub(crate) use address::Part;
pub(crate) use names::{LABEL_PREFIX, Naming, Spelling};
pub(crate) use references::{Form, Goal, Origin, Reference, Rest};
pub(crate) use scan::may_use_pc;
pub(crate) use spans::{Content, Role, Span};

use crate::{Lister, Options};
use gfxasm_container::{CodeObject, Kernel, Location, Symbol, elf};
use gfxasm_isa::Target;
use std::ops::Range;

/// What stands at a place. At one place they come in this order; the first two belong to the bytes before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mark {
    /// The end of a symbol.
    End(usize),
    /// A check that the code up to here has kept its size.
    Checkpoint,
    Symbol(usize),
    /// A label that the listing makes up.
    Label,
    /// The label of an instruction that reads the program counter. They share a line, so that no edit parts them.
    PcLabel,
}

/// A distance within a section that the code holds as an inline constant.
#[derive(Clone, Copy)]
pub(crate) struct FixedDistance {
    pub from: Origin,
    pub to: Location,
}

/// What a span shows besides its bytes.
#[derive(Clone, Copy)]
pub(crate) struct Details<'a> {
    pub marks: &'a [(Location, Mark)],
    pub references: &'a [Reference],
    later: (&'a [(Location, Mark)], &'a [Reference]),
}

/// Splits after the items that pass a test, in time that depends on their number rather than on the whole list's.
fn split_near_start<T>(items: &[T], test: impl Fn(&T) -> bool) -> (&[T], &[T]) {
    let mut bound = 1;
    while items.get(bound).is_some_and(&test) {
        bound *= 2;
    }
    items.split_at(items[..bound.min(items.len())].partition_point(test))
}

pub(crate) struct Plan<'a> {
    pub object: &'a CodeObject<'a>,
    pub target: Target,
    /// The bytes are bare code, whose distances hold outside it too.
    pub raw: bool,
    pub kernels: Vec<Kernel<'a>>,
    /// For each section, what becomes of it.
    pub roles: Vec<Role>,
    /// The listed sections in listing order, each from start to end.
    pub spans: Vec<Span>,
    /// Ordered by place.
    pub references: Vec<Reference>,
    /// Ordered by place.
    pub marks: Vec<(Location, Mark)>,
    /// By symbol.
    pub namings: Vec<Naming>,
    pub fixed_distances: Vec<FixedDistance>,
    /// The first instruction that uses its own address in a way that the listing cannot follow.
    pub unresolved: Option<Location>,
    /// Only one kernel and what it needs is listed.
    pub partial: bool,
    /// Its labels need no section number.
    pub main_section: usize,
}

impl<'a> Plan<'a> {
    pub fn new(object: &'a CodeObject<'a>, target: Target, raw: bool, options: &Options, lister: &mut Lister) -> Self {
        let mut plan = Self {
            object,
            target,
            raw,
            kernels: object.kernels(),
            roles: Vec::new(),
            spans: Vec::new(),
            references: Vec::new(),
            marks: Vec::new(),
            namings: Vec::new(),
            fixed_distances: Vec::new(),
            unresolved: None,
            partial: false,
            main_section: object.sections.iter().position(|section| section.is_code()).unwrap_or(0),
        };
        plan.assign_roles(options.strip_debug);
        plan.name_symbols();
        plan.cut_into_spans();
        let findings = plan.scan(lister);
        plan.collect_references(&findings);
        if let Some(kernel) = &options.kernel {
            plan.keep_only(kernel);
        }
        plan.place_marks(&findings.unresolved);
        plan.split_spans(&findings.boundaries);
        plan
    }

    /// Whether anything depends on the code keeping its place.
    pub fn has_checkpoints(&self) -> bool {
        self.unresolved.is_some() || self.roles.contains(&Role::Debug)
    }

    /// Where a symbol's label goes, unless it lies outside its section.
    pub fn place_of(&self, symbol: &Symbol<'_>) -> Option<Location> {
        symbol.location().filter(|at| at.offset <= self.object.sections[at.section].size)
    }

    /// Where a symbol ends, if that is in its section.
    pub fn end_of(&self, symbol: &Symbol<'_>) -> Option<Location> {
        let at = self.place_of(symbol).filter(|_| symbol.size != 0)?;
        let end = at.offset.checked_add(symbol.size)?;
        (end <= self.object.sections[at.section].size).then_some(Location { offset: end, ..at })
    }

    /// The references whose fields start in a range.
    pub fn references_in(&self, section: usize, range: Range<u64>) -> &[Reference] {
        let index = |offset| self.references.partition_point(|found| found.at < Location { section, offset });
        &self.references[index(range.start)..index(range.end)]
    }

    /// The marks and references of a span. Those of the span before it in its section tell where to look.
    pub fn details_of<'p>(&'p self, span: &Span, before: Option<Details<'p>>) -> Details<'p> {
        let at = |offset| Location { section: span.section, offset };
        let is_last = span.range.end == self.object.sections[span.section].size;
        let first = (at(span.range.start), Mark::Symbol(0));
        let last = (at(span.range.end), if is_last { Mark::Label } else { Mark::Checkpoint });
        let (marks, references) = match before.filter(|_| !span.opens_section) {
            Some(before) => before.later,
            None => (&self.marks[..], &self.references[..]),
        };
        let marks = split_near_start(marks, |mark| *mark < first).1;
        let references = split_near_start(references, |found| found.at < first.0).1;
        let (marks, later_marks) = split_near_start(marks, |mark| *mark <= last);
        let (references, later_references) = split_near_start(references, |found| found.at < last.0);
        Details { marks, references, later: (later_marks, later_references) }
    }

    fn place_marks(&mut self, unresolved: &[Location]) {
        let (object, mut marks) = (self.object, Vec::new());
        let start_of = |section| (Location { section, offset: 0 }, Mark::Label);
        for (index, symbol) in object.symbols.iter().enumerate().filter(|(i, _)| self.namings[*i] != Naming::Omitted) {
            match self.place_of(symbol) {
                Some(at) => marks.push((at, Mark::Symbol(index))),
                None => marks.extend(symbol.location().map(|at| start_of(at.section))),
            }
            marks.extend(self.end_of(symbol).map(|end| (end, Mark::End(index))));
        }
        marks.sort_unstable();
        self.name_goals(&marks);
        // These are most of the marks, and sort faster as plain numbers.
        let mut labels = Vec::with_capacity(self.references.len());
        for reference in &self.references {
            reference.each_label(object, |at| labels.push((at.section as u128) << 64 | u128::from(at.offset)));
        }
        labels.sort_unstable();
        labels.dedup();
        marks.extend(
            labels.iter().map(|&at| (Location { section: (at >> 64) as usize, offset: at as u64 }, Mark::Label)),
        );
        marks.extend(self.references.iter().filter_map(Reference::origin_mark));
        marks.extend(
            self.fixed_distances.iter().flat_map(|fixed| [fixed.from.mark(fixed.to.section), (fixed.to, Mark::Label)]),
        );
        for section in
            object.sections.iter().filter(|section| section.has(elf::SHF_LINK_ORDER) && !object.header.linked)
        {
            marks.push(start_of(section.link as usize));
        }
        if self.has_checkpoints() {
            marks.extend(unresolved.iter().filter(|at| at.offset != 0).map(|&at| (at, Mark::Checkpoint)));
            for span in self.spans.iter().filter(|span| self.is_checked(span)) {
                let end = Location { section: span.section, offset: span.range.end };
                marks.extend([start_of(span.section), (end, Mark::Checkpoint)]);
            }
        }
        marks.sort();
        marks.dedup();
        self.marks = marks;
    }

    /// Padding would hide a change in size, so each function is checked where it ends.
    fn is_checked(&self, span: &Span) -> bool {
        let section = &self.object.sections[span.section];
        let is_last = span.range.end == section.size && section.size != 0;
        let holds_data = self.roles[span.section] == Role::Listed && section.has(elf::SHF_ALLOC);
        // Metadata may grow where the linker checks that no address suffers.
        let is_left_to_linker = section.kind == elf::SHT_NOTE && self.unresolved.is_some();
        matches!(span.content, Content::Code(_)) || is_last && holds_data && !is_left_to_linker
    }
}
