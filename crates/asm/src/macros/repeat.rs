//! `.rept`, `.irp` and `.irpc`.

use super::arguments::FIRST_PARAMETER;
use super::body::{Body, REPEAT};
use super::template::{Replay, Template};
use crate::assembler::{Assembler, Outcome, expect_end};
use crate::reader::Reader;
use crate::{CallKind, strings};
use gfxasm_syntax::{Cursor, Error};
use std::ops::Range;

impl Assembler<'_> {
    /// `.rept`
    pub fn repeat(&mut self, span: Range<usize>, cursor: &mut Cursor<'_>, reader: &mut Reader<'_>) -> Outcome {
        self.with_repeated_body(reader, span.clone(), |assembler, body, template| {
            let count = assembler.number_in(cursor, "the count", 0, i64::MAX)? as u64;
            expect_end(cursor)?;
            if count == 0 || body.statements() == 0 {
                return Ok(());
            }
            assembler.run_repeat(body, template, (0..count).map(|_| &[][..]), span)
        })
    }

    /// `.irp`
    pub fn repeat_for_values(
        &mut self,
        span: Range<usize>,
        cursor: &mut Cursor<'_>,
        reader: &mut Reader<'_>,
    ) -> Outcome {
        let body = self.collect_body(reader, REPEAT, span.clone())?;
        let (name, values) = self.name_and_values(cursor)?;
        self.run_repeat(&body, &self.template_for(&body, &name), values.iter().map(Vec::as_slice), span)
    }

    /// `.irpc`
    pub fn repeat_for_characters(
        &mut self,
        span: Range<usize>,
        cursor: &mut Cursor<'_>,
        reader: &mut Reader<'_>,
    ) -> Outcome {
        let body = self.collect_body(reader, REPEAT, span.clone())?;
        match self.name_and_values(cursor)? {
            (name, values) if values.len() == 1 => {
                self.run_repeat(&body, &self.template_for(&body, &name), values[0].chunks(1), span)
            }
            _ => Err(Error::new(span, "this takes a name and then one word or string")),
        }
    }

    fn name_and_values(&mut self, cursor: &mut Cursor<'_>) -> Result<(Vec<u8>, Vec<Vec<u8>>), Error> {
        let (name, mut values) = (strings::name(cursor)?, Vec::new());
        cursor.expect(b',')?;
        while !cursor.at_end() {
            let mut value = Vec::new();
            let quoted = self.read_argument(cursor, false, &mut value)?;
            cursor.eat(b',');
            values.push((value, quoted));
        }
        while values.pop_if(|(value, quoted)| value.is_empty() && !*quoted).is_some() {}
        Ok((name.into(), values.into_iter().map(|(value, _)| value).collect()))
    }

    fn template_for(&self, body: &Body, name: &[u8]) -> Template {
        Template::new(body, &[name], self.macros.alternate, true).for_repeat()
    }

    fn run_repeat<'v>(
        &mut self,
        body: &Body,
        template: &Template,
        values: impl Iterator<Item = &'v [u8]>,
        span: Range<usize>,
    ) -> Outcome {
        let (mut arguments, calls) = (self.macros.spare_arguments.pop().unwrap_or_default(), self.macros.calls);
        self.nested(CallKind::Repeat, None, body.file, span, |assembler| {
            let errors = assembler.errors;
            for (value, round) in values.zip(0..) {
                if template.has_holes() {
                    arguments.reset(1);
                    arguments.set(FIRST_PARAMETER, value);
                }
                if template.counts {
                    arguments.set_counters(calls, round);
                }
                let work = assembler.work;
                assembler.read(&mut Reader::Body(Replay::new(body, template, &arguments)));
                // The same errors again would teach nothing, and a round that read nothing will be like the rest.
                let left = assembler.exiting | assembler.ended | assembler.stopped;
                if left || assembler.errors > errors || assembler.work == work {
                    break;
                }
            }
            assembler.macros.spare_arguments.push(arguments);
        })
    }
}
