//! The stored lines of a macro or repeat.

use crate::assembler::Assembler;
use crate::limits;
use crate::reader::Reader;
use gfxasm_syntax::{Error, PADDING};
use std::ops::Range;

/// The directives that open and close a kind of body.
pub struct Brackets {
    open: &'static [&'static str],
    close: &'static [&'static str],
}

pub const MACRO: Brackets = Brackets { open: &[".macro"], close: &[".endm", ".endmacro"] };
pub const REPEAT: Brackets = Brackets { open: &[".rept", ".rep", ".irp", ".irpc"], close: &[".endr"] };

/// What storing a body counts as, in statements.
const SETUP_WORK: u64 = 4;

pub struct Body {
    pub file: u32,
    pub(super) text: Vec<u8>,
    pub(super) lines: Vec<Line>,
}

pub(super) struct Line {
    pub text: Range<usize>,
    pub indent: u32,
    pub number: u32,
}

impl Body {
    pub fn statements(&self) -> usize {
        self.lines.len()
    }

    /// Roughly the bytes in use, with its templates.
    pub fn memory(&self) -> usize {
        4 * self.text.len() + 64 * self.lines.len() + 1024
    }
}

impl Assembler<'_> {
    /// Reads up to the directive that closes the one at `span`.
    pub(super) fn collect_body(
        &mut self,
        reader: &mut Reader<'_>,
        brackets: Brackets,
        span: Range<usize>,
    ) -> Result<Body, Error> {
        let mut body = Body { file: self.position.file, text: Vec::with_capacity(256), lines: Vec::with_capacity(8) };
        let (mut scratch, mut depth) = (Vec::with_capacity(128), 0);
        self.work += SETUP_WORK;
        while let Some(statement) = reader.next(&mut scratch, false) {
            self.charge(statement.text.len())?;
            let mut cursor = statement.start.cursor(statement.text);
            let (first, indent) = (cursor.peek(), cursor.at as u32);
            match first {
                0 | b'#' if cursor.byte(0) == b'#' || cursor.at_end() => continue,
                b'.' => {
                    let name = statement.start.read_name(&mut cursor);
                    let is_among = |names: &[&str]| names.iter().any(|own| own.as_bytes().eq_ignore_ascii_case(name));
                    depth += i64::from(is_among(brackets.open)) - i64::from(is_among(brackets.close));
                    if depth < 0 {
                        body.text.extend_from_slice(&[0; PADDING]);
                        return Ok(body);
                    }
                }
                _ => {}
            }
            let start = body.text.len();
            body.text.extend_from_slice(statement.text.trim_ascii_end());
            body.lines.push(Line { text: start..body.text.len(), indent, number: statement.line });
            if body.text.len() > limits::EXPANDED_LINE {
                self.ensure_memory(self.depth as u64 * body.text.len() as u64, span.clone())?;
            }
        }
        Err(Error::new(span, format!("this has no matching {}", brackets.close[0])))
    }
}
