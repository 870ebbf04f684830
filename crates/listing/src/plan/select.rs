//! Narrowing a listing to one kernel and what it needs.

use super::{Content, Goal, Mark, Naming, Plan, Role, Span};
use gfxasm_container::{Location, elf};

impl Plan<'_> {
    /// Drops the other kernels, and the functions that nothing left refers to. All data stays, since code can reach
    /// past the table that it names.
    pub(super) fn keep_only(&mut self, name: &[u8]) {
        let Some(kernel) = self.kernels.iter().find(|kernel| kernel.name == name) else { return };
        if self.unresolved.is_some() {
            return;
        }
        let object = self.object;
        let mut by_place = Vec::from_iter(0..self.spans.len());
        by_place.sort_by_key(|&index| self.spans[index].start());
        let span_at = |at: Location| {
            let index = by_place[by_place.partition_point(|&index| self.spans[index].start() <= at).checked_sub(1)?];
            (self.spans[index].section == at.section).then_some(index)
        };
        let is_data = |span: &Span| {
            let section = &object.sections[span.section];
            let is_wanted = section.has(elf::SHF_ALLOC) && self.roles[span.section] == Role::Listed;
            is_wanted && !section.is_code() && !matches!(span.content, Content::Descriptor(_))
        };
        let mut pending = Vec::from_iter((0..self.spans.len()).filter(|&index| is_data(&self.spans[index])));
        pending.extend(object.symbols[kernel.descriptor_symbol].location().and_then(span_at));
        let mut kept = vec![false; self.spans.len()];
        let mut kernel_at = vec![None; self.spans.len()];
        for kernel in &self.kernels {
            if let Some(entry) = kernel.entry.and_then(span_at) {
                kernel_at[entry] = object.symbols[kernel.descriptor_symbol].location();
            }
        }
        let mut sized_ends = vec![None; self.spans.len()];
        for symbol in object.symbols.iter().filter(|symbol| symbol.kind == elf::STT_FUNC) {
            if let Some(index) = symbol.location().and_then(span_at) {
                sized_ends[index] = sized_ends[index].max(self.end_of(symbol));
            }
        }
        while let Some(index) = pending.pop() {
            if std::mem::replace(&mut kept[index], true) {
                continue;
            }
            let span = &self.spans[index];
            let goals = span.references.iter().filter_map(|found| match found.goal {
                Goal::Label(at) | Goal::Through(_, at) => Some(at),
                Goal::Symbol(symbol) => object.symbols[symbol].location(),
                Goal::Number => None,
            });
            let fixed =
                self.fixed_distances.iter().filter(|fixed| span_at(fixed.from.mark(fixed.to.section).0) == Some(index));
            pending.extend(goals.chain(kernel_at[index]).chain(fixed.map(|fixed| fixed.to)).filter_map(span_at));
            if object.sections[span.section].is_code() {
                // A function is kept whole. One without a size may run on into the next, unless that is a kernel.
                let is_within = |&before: &usize| !span.opens_function && self.spans[before].section == span.section;
                pending.extend(index.checked_sub(1).filter(is_within));
                let runs_on = |next: &Span| match sized_ends[index] {
                    Some(end) => end > next.start(),
                    None => matches!(span.content, Content::Code(_)) && kernel_at[index + 1].is_none(),
                };
                let next = self.spans.get(index + 1).filter(|next| next.section == span.section);
                pending.extend(next.filter(|next| !next.opens_function || runs_on(next)).map(|_| index + 1));
            }
        }
        // The padding at the end of the code keeps the instruction prefetcher within it.
        for (index, span) in self.spans.iter().enumerate() {
            kept[index] |=
                matches!(span.content, Content::Padding(_)) && span.range.end == object.sections[span.section].size;
        }

        let is_kept = |at: Location| span_at(at).is_some_and(|index| kept[index]);
        self.fixed_distances.retain(|fixed| is_kept(fixed.from.mark(fixed.to.section).0));
        for (naming, symbol) in self.namings.iter_mut().zip(&object.symbols) {
            if symbol.location().is_some_and(|at| !is_kept(at)) {
                *naming = Naming::Omitted;
            }
        }
        self.marks.retain(|(_, mark)| match *mark {
            Mark::Symbol(symbol) | Mark::End(symbol) => self.namings[symbol] != Naming::Omitted,
            _ => true,
        });
        self.roles.iter_mut().filter(|role| **role != Role::Listed).for_each(|role| *role = Role::Omitted);
        let mut kept = kept.into_iter();
        self.spans.retain(|_| kept.next() == Some(true));
        self.partial = true;
    }
}
