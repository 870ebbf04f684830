//! What a listing will hold: which bytes are code, what refers to what, and where the labels go.

mod address;
mod marks;
mod names;
mod references;
mod referrer;
mod scan;
mod select;
mod spans;
mod starts;

pub(crate) use address::Part;
pub(crate) use marks::Mark;
pub(crate) use names::{LABEL_PREFIX, Naming, Spelling};
pub(crate) use references::{Form, Goal, Origin, Reference, Rest};
pub(crate) use scan::may_use_pc;
pub(crate) use spans::{Content, Role, Span};

use crate::{Lister, Options};
use gfxasm_container::{CodeObject, Kernel, Location, Symbol};
use gfxasm_isa::Target;
use rustc_hash::FxHashSet;
use scan::Findings;

/// A distance within a section that the code holds as an inline constant.
#[derive(Clone, Copy)]
pub(crate) struct FixedDistance {
    pub from: Origin,
    pub to: Location,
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
    /// Ordered by place. [`Self::marks_of`] adds the labels that a span needs within itself.
    marks: Vec<(Location, Mark)>,
    /// The symbols named `.L...` that a relocation names.
    pub temporary_goals: FxHashSet<usize>,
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
            kernels: Vec::new(),
            roles: Vec::new(),
            spans: Vec::new(),
            marks: Vec::new(),
            temporary_goals: FxHashSet::default(),
            namings: Vec::new(),
            fixed_distances: Vec::new(),
            unresolved: None,
            partial: false,
            main_section: object.sections.iter().position(|section| section.is_code()).unwrap_or(0),
        };
        plan.assign_roles(options.strip_debug);
        let (namings, (functions, kernels, marks)) = plan.name_symbols(lister, || {
            let kernels = object.kernels();
            (plan.with_padding(object.functions(target, &kernels)), kernels, plan.symbol_marks())
        });
        (plan.namings, plan.kernels, plan.marks) = (namings, kernels, marks);
        plan.cut_into_spans(&functions);
        let Findings { unresolved, unnamed, fixed_distances, boundaries } = plan.scan(lister);
        (plan.unresolved, plan.fixed_distances) = (unresolved.iter().copied().chain(unnamed).min(), fixed_distances);
        if let Some(kernel) = &options.kernel {
            plan.keep_only(kernel);
        }
        plan.place_checkpoints(&unresolved);
        plan.split_spans(&boundaries);
        plan.place_marks(lister);
        plan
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
}
