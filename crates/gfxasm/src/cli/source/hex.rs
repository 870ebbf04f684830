//! `mc -disassemble`: lists of byte values to instructions.

use crate::Target;
use crate::cli::{Failure, Outcome, report::Reporter};
use gfxasm_asm::{Diagnostic, Place, Severity, listing};
use gfxasm_isa::{MAX_LENGTH, decode};
use gfxasm_syntax::{Cursor, Number, hex_digit};
use std::{io::Write, sync::Arc};

const FLUSH_AT: usize = 1 << 16;
const LONG_RUN: usize = 1 << 10;

/// One run over a text of bytes.
pub struct Disassembler<'a> {
    pub target: Target,
    pub show_encoding: bool,
    /// Bytes are bare pairs of hex digits.
    pub bare_hex: bool,
    pub name: Arc<str>,
    pub text: &'a [u8],
    pub reporter: &'a mut Reporter,
}

/// The bytes up to the next bracket, each with where it was written.
#[derive(Default)]
struct Run {
    bytes: Vec<u8>,
    positions: Vec<usize>,
}

/// What follows a run.
#[derive(Clone, Copy, PartialEq)]
enum End {
    /// More of its bytes, so its last instruction may be incomplete.
    Open,
    OfGroup,
    OfLooseBytes,
}

impl End {
    fn of(in_group: bool) -> Self {
        if in_group { Self::OfGroup } else { Self::OfLooseBytes }
    }
}

/// How far lines have been counted, as messages come nearly in order.
#[derive(Default)]
struct Progress {
    position: usize,
    line_start: usize,
    lines: u32,
    failed: bool,
}

impl Disassembler<'_> {
    /// Lists every instruction. Within `[...]`, the first that does not decode ends the group and fails the run.
    pub fn run(mut self, sink: &mut dyn Write) -> Outcome {
        let (mut run, mut progress, mut out) = (Run::default(), Progress::default(), Vec::new());
        let (text, mut at, mut in_group) = (self.text, 0, false);
        while let Some(&byte) = text.get(at) {
            let start = at;
            at += 1;
            match byte {
                b',' | b' ' | b'\t' | b'\r' | b'\n' => {}
                b'#' => at += memchr::memchr(b'\n', &text[at..]).unwrap_or(text.len() - at),
                b'[' | b']' => {
                    self.list(&mut run, End::of(in_group), &mut progress, &mut out, sink)?;
                    if in_group == (byte == b'[') {
                        self.report(Severity::Error, "this bracket has no partner", start, &mut progress);
                    }
                    in_group = byte == b'[';
                }
                _ => {
                    let (value, length) = read_byte(&text[start..], self.bare_hex);
                    at = start + length + usize::from(text.get(start + length) == Some(&b','));
                    if let Some(value) = value {
                        run.bytes.push(value);
                        run.positions.push(start);
                        if run.bytes.len() >= LONG_RUN && !in_group {
                            self.list(&mut run, End::Open, &mut progress, &mut out, sink)?;
                        }
                    } else {
                        self.list(&mut run, End::of(in_group), &mut progress, &mut out, sink)?;
                        self.report(Severity::Error, "expected a byte, such as 0x7e", start, &mut progress);
                        at += memchr::memchr(b'\n', &text[at..]).unwrap_or(text.len() - at);
                    }
                }
            }
        }
        self.list(&mut run, End::of(in_group), &mut progress, &mut out, sink)?;
        if in_group {
            self.report(Severity::Error, "the last '[' has no partner", text.len(), &mut progress);
        }
        sink.write_all(&out)?;
        if progress.failed { Err(Failure::Reported) } else { Ok(()) }
    }

    fn list(
        &mut self,
        run: &mut Run,
        end: End,
        progress: &mut Progress,
        out: &mut Vec<u8>,
        sink: &mut dyn Write,
    ) -> Outcome {
        let (mut at, in_group) = (0, end == End::OfGroup);
        while at + if end == End::Open { MAX_LENGTH } else { 0 } < run.bytes.len() {
            if let Ok(instruction) = decode(&self.target, &run.bytes[at..])
                && !instruction.sets_reserved_bits()
            {
                listing::write_instruction(&self.target, &instruction, None, self.show_encoding, out);
                at += instruction.bytes().len();
            } else {
                self.report(Severity::Warning, "invalid instruction encoding", run.positions[at], progress);
                progress.failed |= in_group;
                at = if in_group { run.bytes.len() } else { at + 4 };
            }
            if out.len() >= FLUSH_AT {
                sink.write_all(out)?;
                out.clear();
            }
        }
        let done = at.min(run.bytes.len());
        run.bytes.drain(..done);
        run.positions.drain(..done);
        Ok(())
    }

    #[cold]
    fn report(&mut self, severity: Severity, message: &str, position: usize, progress: &mut Progress) {
        for end in memchr::memchr_iter(b'\n', &self.text[progress.position..position]) {
            progress.lines += 1;
            progress.line_start = progress.position + end + 1;
        }
        progress.position = position;
        progress.failed |= severity == Severity::Error;
        let column = position - progress.line_start;
        let length = self.text[position..].iter().take(200).take_while(|&&byte| byte != b'\n').count();
        let line = &self.text[progress.line_start..position + length];
        let place = Place::new(self.name.clone(), progress.lines + 1, line, column..column + 1);
        self.reporter.emit(&Diagnostic { place: Some(place), ..Diagnostic::new(severity, message) });
    }
}

/// The value of the token that starts a text, if it is a byte, and its length.
#[inline(always)]
fn read_byte(text: &[u8], bare_hex: bool) -> (Option<u8>, usize) {
    let pair = |high: u8, low: u8| Some(hex_digit(high)? << 4 | hex_digit(low)?);
    match *text {
        [high, low, ..] if bare_hex => (pair(high, low), 2),
        [_] if bare_hex => (None, 1),
        [b'0', b'x', high, low, b',' | b' ' | b'\n' | b']', ..] if let Some(byte) = pair(high, low) => (Some(byte), 4),
        _ => read_number(text),
    }
}

/// llvm-mc also takes any integer below 256.
#[inline(never)]
fn read_number(text: &[u8]) -> (Option<u8>, usize) {
    let mut cursor = Cursor::new(text);
    let value = if let Ok(Some(Number::Integer(value))) = cursor.number() { u8::try_from(value).ok() } else { None };
    (value, cursor.at.max(1))
}
