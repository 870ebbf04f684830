//! Where symbols, labels and checks stand.

use super::{Content, Goal, Plan, Role, Span};
use crate::{Lister, workers::jobs};
use gfxasm_container::{Location, elf};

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

fn start_of(section: usize) -> (Location, Mark) {
    (Location { section, offset: 0 }, Mark::Label)
}

impl Plan<'_> {
    /// The marks of the symbols, in order.
    pub(super) fn symbol_marks(&self) -> Vec<(Location, Mark)> {
        let mut marks = Vec::new();
        for (index, symbol) in self.object.symbols.iter().enumerate().filter(|(index, _)| self.is_wanted(*index)) {
            match self.place_of(symbol) {
                Some(at) => marks.push((at, Mark::Symbol(index))),
                None => marks.extend(symbol.location().map(|at| start_of(at.section))),
            }
            marks.extend(self.end_of(symbol).map(|end| (end, Mark::End(index))));
        }
        marks.sort_unstable();
        marks
    }

    /// Adds the checks that nothing has moved, if anything depends on that. Spans must not have been split yet.
    pub(super) fn place_checkpoints(&mut self, unresolved: &[Location]) {
        if self.unresolved.is_none() && !self.roles.contains(&Role::Debug) {
            return;
        }
        let mut marks = Vec::from_iter(unresolved.iter().filter(|at| at.offset != 0).map(|&at| (at, Mark::Checkpoint)));
        for span in self.spans.iter().filter(|span| self.is_checked(span)) {
            let end = Location { section: span.section, offset: span.range.end };
            marks.extend([start_of(span.section), (end, Mark::Checkpoint)]);
        }
        self.marks.extend(marks);
    }

    /// Adds all other marks, but for the labels that a span needs within itself.
    pub(super) fn place_marks(&mut self, lister: &mut Lister) {
        let (object, mut marks) = (self.object, std::mem::take(&mut self.marks));
        let needs_of = |spans: &[Span]| {
            let (mut labels, mut symbols) = (Vec::new(), Vec::new());
            for (span, reference) in spans.iter().flat_map(|span| span.references.iter().map(move |each| (span, each)))
            {
                reference.each_label(object, |label| labels.extend((!span.holds(label.0)).then_some(label)));
                if let Goal::Symbol(symbol) = reference.goal
                    && reference.is_pending()
                    && object.symbols[symbol].name.starts_with(b".L")
                {
                    symbols.push(symbol);
                }
            }
            (labels, symbols)
        };
        let weight = |span: &Span| size_of_val(&span.references[..]) / 8;
        for (labels, symbols) in lister.map(jobs(&self.spans, weight), needs_of, || ()).0 {
            marks.extend(labels);
            self.temporary_goals.extend(symbols);
        }
        marks.extend(
            self.fixed_distances.iter().flat_map(|fixed| [fixed.from.mark(fixed.to.section), (fixed.to, Mark::Label)]),
        );
        for section in
            object.sections.iter().filter(|section| section.has(elf::SHF_LINK_ORDER) && !object.header.linked)
        {
            marks.push(start_of(section.link as usize));
        }
        marks.sort();
        marks.dedup();
        self.marks = marks;
    }

    /// Puts a span's marks in order into `marks`.
    pub fn marks_of(&self, span: &Span, marks: &mut Vec<(Location, Mark)>) {
        let at = |offset| Location { section: span.section, offset };
        let is_last = span.range.end == self.object.sections[span.section].size;
        let first = (at(span.range.start), Mark::Symbol(0));
        let last = (at(span.range.end), if is_last { Mark::Label } else { Mark::Checkpoint });
        let later = &self.marks[self.marks.partition_point(|mark| *mark < first)..];
        marks.clear();
        for reference in &span.references {
            reference.each_label(self.object, |label| marks.extend(span.holds(label.0).then_some(label)));
        }
        marks.extend(later.iter().take_while(|mark| **mark <= last));
        marks.sort_unstable_by_key(|&(at, mark)| (at.offset, mark));
        marks.dedup();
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
