//! Uses a body. It is scanned once, and each use only splices in its arguments.

use super::arguments::{Arguments, CALL_COUNT, EMPTY, FIRST_PARAMETER, OWN_COUNT};
use super::body::{Body, REPEAT};
use crate::assembler::{Assembler, Outcome};
use crate::reader::{self, Reader, Start, Statement};
use crate::{directives, limits};
use gfxasm_syntax::{Cursor, append_first, is_name_part};
use std::{cell::OnceCell, ops::Range};

/// Most pieces of a line, and most arguments, are no longer.
pub const SHORT_COPY: usize = 48;

/// Bytes of a body that an argument replaces.
struct Hole {
    bytes: Range<usize>,
    slot: usize,
}

#[derive(Clone, Copy, Default)]
struct LinePlan {
    first_hole: u32,
    end_hole: u32,
    /// For [`Start::name`].
    name: u32,
    /// The first line from here on that may be a conditional.
    next_conditional: u32,
}

/// The body of a `.rept` within another body, and the line after its `.endr` there.
struct Inner {
    body: Body,
    template: Template,
    end: usize,
}

/// Where arguments go in a body.
pub struct Template {
    holes: Vec<Hole>,
    lines: Vec<LinePlan>,
    /// By the line that they start at. A macro keeps none, since it lasts.
    inner: Vec<OnceCell<Box<Inner>>>,
    /// It uses `\@` or `\+`.
    pub counts: bool,
}

impl Template {
    pub fn has_holes(&self) -> bool {
        !self.holes.is_empty()
    }

    pub fn for_repeat(self) -> Self {
        Self { inner: self.lines.iter().map(|_| OnceCell::new()).collect(), ..self }
    }

    /// With `alternate`, a parameter's name needs no backslash. Without `call_count`, `\@` is left for an inner macro.
    pub fn new(body: &Body, parameters: &[&[u8]], alternate: bool, call_count: bool) -> Self {
        let (mut holes, mut lines) = (Vec::new(), Vec::with_capacity(body.lines.len()));
        let bare_names = alternate && !parameters.is_empty();
        for (line, index) in body.lines.iter().zip(0..) {
            let first_hole = holes.len();
            let mut cursor = Cursor { text: &body.text[..line.text.end], at: line.text.start + line.indent as usize };
            let mut head = cursor;
            let name = head.name();
            let is_conditional = directives::is_conditional(name);
            let next = |cursor: &Cursor<'_>| match bare_names {
                true => cursor.rest().iter().position(|&byte| byte == b'\\' || is_word_part(byte)),
                false => memchr::memchr(b'\\', cursor.rest()),
            };
            while let Some(distance) = next(&cursor) {
                cursor.at += distance;
                let start = cursor.at;
                if let Some(slot) = read_hole(&mut cursor, parameters, alternate, call_count) {
                    holes.push(Hole { bytes: start..cursor.at, slot });
                }
            }
            let head_varies = holes.get(first_hole).is_some_and(|hole: &Hole| hole.bytes.start <= head.at);
            let next_conditional = if is_conditional || head_varies { index } else { u32::MAX };
            let name = if head_varies { 0 } else { name.len() as u32 };
            lines.push(LinePlan {
                first_hole: first_hole as u32,
                end_hole: holes.len() as u32,
                name,
                next_conditional,
            });
        }
        let mut next = lines.len() as u32;
        for line in lines.iter_mut().rev() {
            next = next.min(line.next_conditional);
            line.next_conditional = next;
        }
        Self {
            counts: holes.iter().any(|hole| hole.slot == CALL_COUNT || hole.slot == OWN_COUNT),
            holes,
            lines,
            inner: Vec::new(),
        }
    }
}

fn is_word_part(byte: u8) -> bool {
    is_name_part(byte) && byte != b'?'
}

/// Reads a word or what a backslash starts, and gives the argument that it stands for.
fn read_hole(cursor: &mut Cursor<'_>, parameters: &[&[u8]], alternate: bool, call_count: bool) -> Option<usize> {
    let special = match cursor.rest() {
        [b'\\', b'@', ..] if call_count => Some((CALL_COUNT, 2)),
        [b'\\', b'+', ..] => Some((OWN_COUNT, 2)),
        [b'\\', b'(', b')', ..] => Some((EMPTY, 3)),
        _ => None,
    };
    if let Some((slot, length)) = special {
        cursor.at += length;
        return Some(slot);
    }
    cursor.at += usize::from(cursor.byte(0) == b'\\');
    let word = cursor.take_while(is_word_part);
    let index = parameters.iter().position(|&name| name == word)?;
    cursor.at += usize::from(alternate && cursor.byte(0) == b'&');
    Some(FIRST_PARAMETER + index)
}

/// One use of a body.
pub struct Replay<'a> {
    body: &'a Body,
    template: &'a Template,
    arguments: &'a Arguments,
    next: usize,
}

impl<'a> Replay<'a> {
    pub(super) fn new(body: &'a Body, template: &'a Template, arguments: &'a Arguments) -> Self {
        Self { body, template, arguments, next: 0 }
    }

    #[inline(always)]
    pub fn next<'s>(&mut self, built: &'s mut Vec<u8>, skipping: bool) -> Option<Statement<'s>>
    where
        'a: 's,
    {
        if skipping {
            self.next = self.template.lines.get(self.next)?.next_conditional as usize;
        }
        let (line, plan) = (self.body.lines.get(self.next)?, self.template.lines[self.next]);
        self.next += 1;
        let (start, number) = (Start { indent: line.indent, name: plan.name }, line.number);
        if plan.first_hole == plan.end_hole {
            let (text, padded) = (&self.body.text[line.text.clone()], &self.body.text[line.text.start..]);
            return Some(Statement { text, padded, start, line: number });
        }
        built.clear();
        let mut at = line.text.start;
        for hole in &self.template.holes[plan.first_hole as usize..plan.end_hole as usize] {
            append(built, &self.body.text, at..hole.bytes.start);
            append(built, &self.arguments.text, self.arguments.slot(hole.slot));
            at = hole.bytes.end;
            // The caller refuses a line of this length.
            if built.len() > limits::EXPANDED_LINE {
                return Some(Statement::built(built, number));
            }
        }
        append(built, &self.body.text, at..line.text.end);
        if self.arguments.may_hold_comments {
            built.truncate(reader::comment_start(built).unwrap_or(built.len()));
        }
        Some(Statement { start, ..Statement::built(built, number) })
    }
}

#[inline(always)]
fn append(out: &mut Vec<u8>, text: &[u8], range: Range<usize>) {
    match text[range.start..].first_chunk::<SHORT_COPY>().filter(|_| range.len() <= SHORT_COPY) {
        Some(block) => append_first(out, block, range.len()),
        None => out.extend_from_slice(&text[range]),
    }
}

impl Assembler<'_> {
    /// Reads the body of a `.rept`. Within another repeat it is read once, unless arguments go into it.
    pub(super) fn with_repeated_body(
        &mut self,
        reader: &mut Reader<'_>,
        span: Range<usize>,
        run: impl FnOnce(&mut Self, &Body, &Template) -> Outcome,
    ) -> Outcome {
        let place = reader.replay().and_then(|replay| Some((replay.template.inner.get(replay.next)?, replay.next)));
        if let Some((Inner { body, template, end }, replay)) =
            place.and_then(|(inner, _)| inner.get()).map(Box::as_ref).zip(reader.replay())
        {
            replay.next = *end;
            return run(self, body, template);
        }
        let body = self.collect_body(reader, REPEAT, span)?;
        let template = Template::new(&body, &[], false, false).for_repeat();
        let outcome = run(self, &body, &template);
        if let Some(((inner, start), Replay { template: outer, next: end, .. })) = place.zip(reader.replay())
            && outer.lines[start].first_hole == outer.lines[*end - 1].end_hole
        {
            inner.get_or_init(|| Box::new(Inner { body, template, end: *end }));
        }
        outcome
    }
}
