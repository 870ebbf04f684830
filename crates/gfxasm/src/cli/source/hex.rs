//! `mc -disassemble`: lists of byte values to instructions.

use crate::Target;
use crate::cli::{Failure, Outcome, report::Reporter};
use gfxasm_asm::{Diagnostic, Place, Severity, listing};
use gfxasm_isa::decode;
use std::{io::Write, sync::Arc};

const FLUSH_AT: usize = 1 << 16;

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
                    self.list(&mut run, in_group, &mut progress, &mut out, sink)?;
                    if in_group == (byte == b'[') {
                        self.report(Severity::Error, "this bracket has no partner", start, &mut progress);
                    }
                    in_group = byte == b'[';
                }
                _ => {
                    let rest = &text[start..];
                    let length = || rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count().max(1);
                    let token = &rest[..if self.bare_hex { rest.len().min(2) } else { length() }];
                    at = start + token.len();
                    if let Some(value) = byte_value(token, self.bare_hex) {
                        run.bytes.push(value);
                        run.positions.push(start);
                    } else {
                        self.list(&mut run, in_group, &mut progress, &mut out, sink)?;
                        self.report(Severity::Error, "expected a byte, such as 0x7e", start, &mut progress);
                        at += memchr::memchr(b'\n', &text[at..]).unwrap_or(text.len() - at);
                    }
                }
            }
        }
        self.list(&mut run, in_group, &mut progress, &mut out, sink)?;
        if in_group {
            self.report(Severity::Error, "the last '[' has no partner", text.len(), &mut progress);
        }
        sink.write_all(&out)?;
        if progress.failed { Err(Failure::Reported) } else { Ok(()) }
    }

    fn list(
        &mut self,
        run: &mut Run,
        in_group: bool,
        progress: &mut Progress,
        out: &mut Vec<u8>,
        sink: &mut dyn Write,
    ) -> Outcome {
        let mut at = 0;
        while at < run.bytes.len() {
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
        run.bytes.clear();
        run.positions.clear();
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

#[inline]
fn byte_value(token: &[u8], bare_hex: bool) -> Option<u8> {
    let (radix, digits) = match token {
        _ if bare_hex => (16, token),
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', ..] => (8, token),
        _ => (10, token),
    };
    let next =
        |value: u8, &digit: &u8| value.checked_mul(radix)?.checked_add((digit as char).to_digit(radix.into())? as u8);
    digits.iter().try_fold(0, next).filter(|_| !digits.is_empty())
}
