//! A code object as source that assembles to the same bytes at the same addresses.

mod code;
mod data;
mod expression;
mod frame;
mod kernel;
mod section;
mod style;
mod symbol;

pub use style::Style;

use crate::plan::{Content, Plan, Span};
use crate::text::{Hex, put};
use crate::workers::{SYMBOLS_IN_JOB, Worker, jobs};
use crate::{Lister, cache::LineCaches, demangle::Demangler};
use gfxasm_container::{CodeObject, Location};
use gfxasm_isa::{Halves, Target};
use std::io::{self, Write};
use std::ops::Range;
use {style::Row, symbol::Marks};

/// What a listing holds and how it looks.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// List only this kernel, the functions that it calls and the data.
    pub kernel: Option<Vec<u8>>,
    /// Leave out debug information.
    pub strip_debug: bool,
    /// How lines look.
    pub style: Style,
}

/// Writes the lines of one job.
struct Printer<'a> {
    plan: &'a Plan<'a>,
    outline: &'a frame::Outline,
    out: &'a mut Vec<u8>,
    demangler: &'a mut Demangler,
    /// The lines that stand for bytes, if the style shows those.
    rows: Option<Vec<Row>>,
}

enum Job<'a> {
    Prologue,
    Spans(&'a [Span]),
    AfterSections,
    /// Those of these symbols that are in no section.
    Symbols(Range<usize>),
    Epilogue,
}

impl Lister {
    /// Lists a code object. `target` is its own, or a stand-in if it names none.
    pub fn list(
        &mut self,
        object: &CodeObject<'_>,
        target: Target,
        options: &Options,
        out: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        self.list_plan(object, target, false, options, out)
    }

    /// Lists bare machine code.
    pub fn list_raw(
        &mut self,
        code: &[u8],
        target: Target,
        style: Style,
        out: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        self.list_plan(
            &CodeObject::from_code(code, target),
            target,
            true,
            &Options { style, ..Options::default() },
            out,
        )
    }

    fn list_plan(
        &mut self,
        object: &CodeObject<'_>,
        target: Target,
        raw: bool,
        options: &Options,
        out: &mut (dyn Write + Send),
    ) -> io::Result<()> {
        let plan = Plan::new(object, Target { halves: Halves::Either, ..target }, raw, options, self);
        let outline = frame::Outline::new(&plan);
        let weight = |span: &Span| if matches!(span.content, Content::Gap { .. }) { 0 } else { span.size() as usize };
        let factor = self.job_factor(object.sections.iter().filter(|it| it.is_code()).map(|it| it.data.len()).sum());
        let spans = jobs(&plan.spans, |span| weight(span) / factor).into_iter().map(Job::Spans);
        let count = object.symbols.len();
        let symbols = (0..count).step_by(SYMBOLS_IN_JOB).map(|at| Job::Symbols(at..count.min(at + SYMBOLS_IN_JOB)));
        let last = [Job::AfterSections].into_iter().chain(symbols).chain([Job::Epilogue]);
        let jobs = Vec::from_iter([Job::Prologue].into_iter().chain(spans).chain(last));
        let render = |Worker { out, lines, demangler }: &mut Worker, job: &Job<'_>| {
            let rows = (options.style != Style::default()).then(Vec::new);
            let mut printer = Printer { plan: &plan, outline: &outline, out, demangler, rows };
            match job {
                Job::Prologue => printer.prologue(),
                Job::Spans(spans) => {
                    let mut marks = Vec::new();
                    for span in *spans {
                        plan.marks_of(span, &mut marks);
                        printer.span(span, &marks, lines);
                    }
                }
                Job::AfterSections => printer.after_sections(),
                Job::Symbols(range) => printer.other_symbols(range.clone()),
                Job::Epilogue => printer.epilogue(),
            }
            if let Some(rows) = printer.rows {
                *out = options.style.apply(out, &rows, object);
            }
        };
        self.write(&jobs, render, out)
    }
}

impl Printer<'_> {
    fn span(&mut self, span: &Span, mut marks: Marks<'_>, lines: &mut LineCaches) {
        if span.opens_section {
            self.open_section(span.section);
        } else {
            self.align(span);
        }
        let end = Location { section: span.section, offset: span.range.end };
        match span.content {
            Content::Code(target) => self.code(span, &target, &mut marks, lines),
            Content::Data => self.data(span.section, span.range.clone(), span.split_references().0, &mut marks),
            Content::Descriptor(kernel) => self.descriptor(span, kernel, &mut marks),
            Content::Metadata(note) => self.metadata(span, note, &mut marks),
            Content::Padding(word) => {
                self.marks_before(span.start(), end.offset, &mut marks);
                put!(self.out, "\t.fill ", span.size() / 4, ", 4, ", Hex(word.into()), "\n");
            }
            Content::Gap { word, alignment } => {
                self.marks_before(span.start(), end.offset, &mut marks);
                // The next span's `.p2align` fills with `s_nop 0`.
                if word != 0xbf80_0000 {
                    put!(self.out, "\t.p2alignl ", alignment.ilog2(), ", ", Hex(word.into()), "\n");
                }
            }
        }
        self.marks_before(end, u64::MAX, &mut marks);
        span.split_references().1.iter().for_each(|reference| self.relocation(end, reference));
    }

    fn align(&mut self, span: &Span) {
        if span.opens_function || span.alignment > 1 {
            put!(self.out, "\n");
        }
        if span.alignment > 1 {
            put!(self.out, "\t.p2align ", span.alignment.ilog2(), "\n");
        }
    }

    /// Notes that the next line stands for these bytes.
    #[inline]
    fn row(&mut self, at: Location, size: usize) {
        if let Some(rows) = &mut self.rows {
            rows.push(Row { line: self.out.len(), at, size });
        }
    }
}
