//! Instructions.

use super::{Printer, symbol::Marks};
use crate::cache::{Context, LineCache, LineCaches, LineStart};
use crate::plan::{Reference, Span};
use crate::text::put;
use gfxasm_container::Location;
use gfxasm_isa::{DecodeError, Instruction, Operand, Target, decode, encoded_length};
use gfxasm_syntax::{Names, print};

#[inline]
fn whole(decoded: &Result<Instruction, DecodeError>, length: usize) -> Option<&Instruction> {
    decoded.as_ref().ok().filter(|instruction| instruction.bytes().len() == length)
}

impl Printer<'_> {
    pub(super) fn code(&mut self, span: &Span, target: &Target, marks: &mut Marks<'_>, caches: &mut LineCaches) {
        if span.opens_function && self.outline.mixes_wave_sizes {
            self.wave_size(target.wave64);
        }
        let data = self.plan.object.sections[span.section].data;
        let cache = caches.of(Context { target: *target, exact: true }, data.len());
        let (mut at, end, mut references) =
            (span.range.start as usize, span.range.end as usize, span.split_references().0);
        let place = |offset: usize| Location { section: span.section, offset: offset as u64 };
        while at < end {
            self.marks_before(place(at), at as u64 + 1, marks);
            let next_mark = marks.first().map_or(end, |(mark, _)| mark.offset as usize);
            let next_event = references.first().map_or(end, |field| field.at.offset as usize).min(next_mark);
            if at < next_event {
                at = self.known_instructions(place(at), target, data, next_event, cache);
                if at == next_event {
                    continue;
                }
            }
            let stop = at + encoded_length(target, &data[at..end]);
            let (is_whole, stop) = (stop <= end, stop.min(end));
            self.marks_before(place(at), stop as u64, marks);
            let count = references.iter().take_while(|field| field.at.offset < stop as u64).count();
            match references.split_off(..count).unwrap_or_default() {
                [] if is_whole => {
                    self.row(place(at), stop - at);
                    self.plain(target, &data[at..], stop - at, cache);
                }
                [reference] if self.referring(place(at), target, &data[at..stop], reference, cache) => {}
                fields => self.unnamed(place(at), target, &data[at..stop], fields, cache),
            }
            at = stop;
        }
    }

    /// Lists instructions that end by `end`, for as long as they are like earlier ones. Returns where it has stopped.
    #[inline(never)]
    fn known_instructions(
        &mut self,
        at: Location,
        target: &Target,
        data: &[u8],
        end: usize,
        cache: &mut LineCache,
    ) -> usize {
        let (start, line) = (at.offset as usize, self.out.len());
        let stop = cache.stencils.print_run(data, (start, end), self.out, |line, length, _, _, _| {
            line[length] = b'\n';
            Some(length + 1)
        });
        if let Some(rows) = &mut self.rows {
            let mut row = super::Row { line, at, size: 0 };
            for text in self.out[line..].split_inclusive(|&byte| byte == b'\n') {
                let size = encoded_length(target, &data[row.at.offset as usize..]);
                rows.push(super::Row { size, ..row });
                (row.line, row.at.offset) = (row.line + text.len(), row.at.offset + size as u64);
            }
        }
        stop
    }

    /// One line, whatever the bytes.
    fn plain(&mut self, target: &Target, code: &[u8], length: usize, cache: &mut LineCache) {
        let decoded = decode(target, code);
        let instruction = whole(&decoded, length);
        if instruction.is_some_and(|instruction| self.exact(target, instruction, Names::default(), cache)) {
            return;
        }
        self.words(&code[..length]);
        match instruction {
            Some(instruction) => {
                put!(self.out, " ; no text gives these bits: ");
                print(target, instruction, Names::default(), self.out);
            }
            None => put!(self.out, " ; not an instruction"),
        }
        put!(self.out, "\n");
    }

    fn exact(&mut self, target: &Target, instruction: &Instruction, names: Names<'_>, cache: &mut LineCache) -> bool {
        let line = self.out.len();
        self.out.push(b'\t');
        let printed = cache.exact.print(target, instruction, names, self.out);
        match printed.filter(|_| names.branch.is_none() && names.literal.is_none()) {
            Some(true) => cache.stencils.learn(instruction),
            Some(false) => cache.stencils.keep(instruction, &self.out[line..]),
            None => {}
        }
        match printed {
            Some(_) => self.out.push(b'\n'),
            None => self.out.truncate(self.out.len() - 1),
        }
        printed.is_some()
    }

    /// Prints an instruction with an expression for its branch offset or literal, if one gives the same field.
    fn referring(
        &mut self,
        at: Location,
        target: &Target,
        bytes: &[u8],
        reference: &Reference,
        cache: &mut LineCache,
    ) -> bool {
        let (line, mut text) = (self.out.len(), std::mem::take(&mut cache.expression));
        text.clear();
        let field = &bytes[(reference.at.offset - at.offset) as usize..];
        let printed = self.with_expression(target, (bytes, field), reference, &mut text, cache).is_some();
        if printed && let Some(rows) = &mut self.rows {
            rows.push(super::Row { line, at, size: bytes.len() });
        }
        cache.expression = text;
        printed
    }

    /// `field` is the end of `bytes`, or for a branch all of them. `text` is room for the expression.
    #[inline]
    fn with_expression(
        &mut self,
        target: &Target,
        (bytes, field): (&[u8], &[u8]),
        reference: &Reference,
        text: &mut Vec<u8>,
        cache: &mut LineCache,
    ) -> Option<()> {
        let is_branch = field.len() == bytes.len();
        let kind = match (bytes, field) {
            (&[_, _, low, high], _) if is_branch => Some((true, [0, 0, low, high])),
            (&[a, b, c, d, _, _, _, _], [0, 0, 0, 0]) => Some((false, [a, b, c, d])),
            _ => None,
        };
        let mut spell = |instruction: &Instruction| match is_branch {
            true => self.plan.branch_target(reference, bytes, text),
            false => self.plan.literal(reference, instruction, field, text),
        };
        if let Some(LineStart(instruction, start)) = kind.and_then(|kind| cache.line_starts.get(&kind)) {
            return spell(instruction).then(|| put!(self.out, start[..], text[..], "\n"));
        }
        let has_field = |instruction: &&Instruction| match is_branch {
            true => instruction.branch_offset().is_some(),
            false => instruction.operands().any(|operand| matches!(operand, Operand::Literal(_))),
        };
        let instruction = *whole(&decode(target, bytes), bytes.len()).filter(has_field).filter(|found| spell(found))?;
        let (line, name) = (self.out.len(), Some(&text[..]));
        let names = Names { branch: name.filter(|_| is_branch), literal: name.filter(|_| !is_branch), vgpr_msb: 0 };
        self.exact(target, &instruction, names, cache).then_some(())?;
        let start = self.out[line..].strip_suffix(b"\n").and_then(|line| line.strip_suffix(&text[..]));
        let start = start.filter(|start| start.ends_with(b" ") && memchr::memmem::find(start, text).is_none());
        cache.line_starts.extend(kind.zip(start.map(|start| LineStart(instruction, start.into()))));
        Some(())
    }

    /// An instruction that is cut short, or whose references no operand can hold.
    fn unnamed(&mut self, at: Location, target: &Target, bytes: &[u8], fields: &[Reference], cache: &mut LineCache) {
        let is_whole = encoded_length(target, bytes) == bytes.len();
        if is_whole && fields.iter().all(Reference::is_pending) {
            fields.iter().for_each(|field| self.relocation(at, field));
            self.row(at, bytes.len());
            self.plain(target, bytes, bytes.len(), cache);
        } else {
            self.data(at.section, at.offset..at.offset + bytes.len() as u64, fields, &mut &[][..]);
        }
    }
}
