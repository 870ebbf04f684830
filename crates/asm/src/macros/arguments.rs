//! Splitting a call's text into arguments.

use super::Macro;
use crate::assembler::{Assembler, Outcome};
use crate::strings::{self, show};
use gfxasm_syntax::{Cursor, Error, is_blank, is_name_part};
use std::fmt::NumBuffer;
use std::ops::Range;

/// The slots of `\()`, `\@` and `\+`, which come before those of the parameters.
pub const EMPTY: usize = 0;
pub const CALL_COUNT: usize = 1;
pub const OWN_COUNT: usize = 2;
pub const FIRST_PARAMETER: usize = 3;

/// The text for each slot of a template.
#[derive(Default)]
pub struct Arguments {
    pub text: Vec<u8>,
    slots: Vec<Range<usize>>,
    pub may_hold_comments: bool,
}

impl Arguments {
    pub fn reset(&mut self, parameters: usize) {
        // One byte to start with, so that only a slot that was never set ends at 0.
        self.text.clear();
        self.text.push(0);
        self.slots.clear();
        self.slots.resize(FIRST_PARAMETER + parameters, 0..0);
        self.may_hold_comments = false;
    }

    #[inline]
    pub fn slot(&self, slot: usize) -> Range<usize> {
        self.slots[slot].clone()
    }

    pub fn set(&mut self, slot: usize, text: &[u8]) {
        self.slots[slot] = self.text.len()..self.text.len() + text.len();
        self.text.extend_from_slice(text);
    }

    pub fn set_counters(&mut self, calls: u64, own: u64) {
        self.set(CALL_COUNT, calls.format_into(&mut NumBuffer::new()).as_bytes());
        self.set(OWN_COUNT, own.format_into(&mut NumBuffer::new()).as_bytes());
    }
}

impl Assembler<'_> {
    pub(super) fn bind_arguments(
        &mut self,
        definition: &Macro,
        span: Range<usize>,
        cursor: &mut Cursor<'_>,
        arguments: &mut Arguments,
    ) -> Outcome {
        let (parameters, name) = (&definition.parameters, &definition.name);
        arguments.reset(parameters.len());
        let (mut position, mut by_keyword) = (0, false);
        let has_equals = memchr::memchr(b'=', cursor.rest()).is_some();
        while !cursor.at_end() {
            let (start, mut ahead) = (cursor.at, *cursor);
            let keyword = if has_equals { ahead.name() } else { &[] };
            let index = if !keyword.is_empty() && ahead.peek() == b'=' && ahead.byte(1) != b'=' {
                (cursor.at, by_keyword) = (ahead.at + 1, true);
                parameters.iter().position(|parameter| *parameter.name == *keyword).ok_or_else(|| {
                    let message = format!("the macro '{name}' has no parameter {}", show(keyword));
                    Error::new(start..start + keyword.len(), message).with_help(definition.signature())
                })?
            } else if by_keyword {
                return Err(cursor.unexpected("name=value, as an earlier argument is given by name"));
            } else if position >= parameters.len() {
                let message = format!("too many arguments for the macro '{name}'");
                return Err(Error::new(start..cursor.text.len(), message).with_help(definition.signature()));
            } else {
                position
            };
            let first = arguments.text.len();
            let quoted = self.read_argument(cursor, parameters[index].vararg, &mut arguments.text)?;
            arguments.may_hold_comments |= quoted;
            // Quotes with nothing between are a value, where nothing at all asks for the default.
            if quoted || arguments.text.len() > first {
                arguments.slots[FIRST_PARAMETER + index] = first..arguments.text.len();
            }
            position += 1;
            cursor.eat(b',');
        }
        for (parameter, slot) in parameters.iter().zip(FIRST_PARAMETER..) {
            if arguments.slots[slot].end == 0 {
                if parameter.required {
                    let message = format!("the macro '{name}' needs a value for {}", show(&parameter.name));
                    return Err(Error::new(span, message).with_help(definition.signature()));
                }
                arguments.set(slot, &parameter.default);
            }
        }
        arguments.text.extend_from_slice(&[0; super::template::SHORT_COPY]);
        Ok(())
    }

    /// Appends the next argument's text, and tells whether quotes hid any of it.
    pub(super) fn read_argument(
        &mut self,
        cursor: &mut Cursor<'_>,
        vararg: bool,
        out: &mut Vec<u8>,
    ) -> Result<bool, Error> {
        match cursor.peek() {
            b'%' if self.macros.alternate => {
                cursor.at += 1;
                out.extend_from_slice(self.number(cursor)?.format_into(&mut NumBuffer::new()).as_bytes());
                Ok(false)
            }
            b'<' if self.macros.alternate && read_bracketed(cursor, out) => Ok(true),
            _ if vararg => {
                out.extend_from_slice(cursor.rest().trim_ascii_end());
                cursor.at = cursor.text.len();
                Ok(false)
            }
            _ => read_plain(cursor, false, out),
        }
    }
}

impl Macro {
    fn signature(&self) -> String {
        let names: Vec<_> = self.parameters.iter().map(|parameter| String::from_utf8_lossy(&parameter.name)).collect();
        if names.is_empty() { "it takes none".into() } else { format!("it takes {}", names.join(", ")) }
    }
}

/// Reads `<text>`, in which `!` escapes a character. It reads nothing if there is no `>`.
fn read_bracketed(cursor: &mut Cursor<'_>, out: &mut Vec<u8>) -> bool {
    let (length, mut bytes) = (out.len(), cursor.rest().iter().enumerate().skip(1));
    while let Some((at, &byte)) = bytes.next() {
        match byte {
            b'>' => {
                cursor.at += at + 1;
                return true;
            }
            b'!' => out.extend(bytes.next().map(|(_, byte)| byte)),
            _ => out.push(byte),
        }
    }
    out.truncate(length);
    false
}

/// Whether the byte at a place is an operator, which joins what is on both sides of it.
fn is_operator(text: &[u8], at: usize) -> bool {
    let in_name = |at: usize| text.get(at).is_some_and(|&byte| is_name_part(byte));
    match text.get(at) {
        Some(b'+' | b'-' | b'~' | b'/' | b'*' | b'=' | b'|' | b'^' | b'&' | b'!' | b'<' | b'>') => true,
        Some(b'.') => !in_name(at + 1) && !in_name(at.wrapping_sub(1)),
        _ => false,
    }
}

/// For each byte: the depth of parentheses below which it ends a run of an argument, where -1 is any, and how it changes
/// that depth. A table leaves one branch for a byte.
const ROLES: [(i8, i8); 256] = {
    let (mut roles, mut byte) = ([(0, 0); 256], 0);
    while byte < 256 {
        roles[byte] = match byte as u8 {
            b'"' | b'\'' => (-1, 0),
            b'(' => (0, 1),
            b')' => (0, -1),
            other => ((other == b',' || is_blank(other)) as i8, 0),
        };
        byte += 1;
    }
    roles
};

/// Reads up to a comma or a blank outside parentheses. Blanks beside an operator do not end it, and are dropped.
pub fn read_plain(cursor: &mut Cursor<'_>, keep_quotes: bool, out: &mut Vec<u8>) -> Result<bool, Error> {
    cursor.peek();
    let (start, text, mut depth, mut quoted) = (cursor.at, cursor.text, 0i64, false);
    loop {
        let mut end = cursor.at;
        while let Some(&byte) = text.get(end) {
            let (ends_below, nesting) = ROLES[usize::from(byte)];
            if (depth as u64) < ends_below as u64 {
                break;
            }
            (depth, end) = ((depth + i64::from(nesting)).max(0), end + 1);
        }
        out.extend_from_slice(&text[cursor.at..end]);
        cursor.at = end;
        match cursor.byte(0) {
            b'"' => {
                let contents = strings::raw(cursor)?;
                out.extend_from_slice(if keep_quotes { &text[end..cursor.at] } else { contents });
                quoted = true;
            }
            b'\'' => {
                strings::character(cursor)?;
                out.extend_from_slice(&text[end..cursor.at]);
            }
            _ if depth > 0 => return Err(Error::new(start..end, "this argument has a '(' with no ')'")),
            b',' | 0 => return Ok(quoted),
            _ if cursor.at_end() || !is_operator(text, end - 1) && !is_operator(text, cursor.at) => return Ok(quoted),
            _ => {}
        }
    }
}
