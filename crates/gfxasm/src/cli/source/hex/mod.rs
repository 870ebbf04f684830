//! `mc -disassemble`: lists of byte values to instructions.

mod messages;
mod tokens;

pub use {messages::Messages, tokens::Tokens};

use crate::Target;
use crate::cli::{Failure, Outcome};
use gfxasm_asm::{Severity, listing};
use gfxasm_isa::MAX_LENGTH;
use gfxasm_syntax::{CodePrinter, Sheet};
use std::io::Write;
use tokens::Token;

const LONG_RUN: usize = 1 << 10;
/// About 15,000 instructions.
const LONG_TEXT: usize = 512 << 10;

/// One run over a text of bytes.
pub struct Disassembler<'a> {
    printer: CodePrinter,
    show_encoding: bool,
    /// The bytes since the last bracket that have not been listed, and how many came before them.
    bytes: Vec<u8>,
    listed: usize,
    out: Sheet,
    sink: &'a mut dyn Write,
    messages: Messages<'a>,
}

/// What follows the bytes in hand.
#[derive(Clone, Copy, PartialEq)]
enum End {
    /// More of them, so the last instruction may be incomplete.
    Open,
    OfGroup,
    OfLooseBytes,
}

impl End {
    fn of(in_group: bool) -> Self {
        if in_group { Self::OfGroup } else { Self::OfLooseBytes }
    }
}

impl<'a> Disassembler<'a> {
    /// Lists every instruction. Within `[...]`, the first that does not decode ends the group and fails the run.
    pub fn run(target: Target, show_encoding: bool, messages: Messages<'a>, sink: &'a mut dyn Write) -> Outcome {
        let (mut tokens, mut in_group) = (messages.tokens.clone(), false);
        let length = tokens.text.len();
        if length >= LONG_TEXT {
            gfxasm_isa::preload(&target);
        }
        let (bytes, out) = (Vec::with_capacity(2 * LONG_RUN), Sheet::for_stream(2 * length));
        let mut run = Self { printer: CodePrinter::new(target), show_encoding, bytes, listed: 0, out, sink, messages };
        while let Some((token, position)) = tokens.next() {
            if let Token::Byte(value) = token {
                run.bytes.push(value);
                tokens.read_usual(LONG_RUN, &mut run.bytes);
                if run.bytes.len() >= LONG_RUN && !in_group {
                    run.list(End::Open)?;
                }
                continue;
            }
            run.list(End::of(in_group))?;
            if let Token::Other = token {
                run.messages.report(Severity::Error, "expected a byte, such as 0x7e", position);
            } else if std::mem::replace(&mut in_group, matches!(token, Token::Open)) == in_group {
                run.messages.report(Severity::Error, "this bracket has no partner", position);
            }
        }
        run.list(End::of(in_group))?;
        if in_group {
            run.messages.report(Severity::Error, "the last '[' has no partner", length);
        }
        run.sink.write_all(run.out.written())?;
        if run.messages.has_failed { Err(Failure::Reported) } else { Ok(()) }
    }

    fn list(&mut self, end: End) -> Outcome {
        let (length, in_group, mut at) = (self.bytes.len(), end == End::OfGroup, 0);
        let last_start = length.saturating_sub(if end == End::Open { MAX_LENGTH } else { 0 });
        while at < last_start {
            self.out.hand_over(|text| self.sink.write_all(text)).transpose()?;
            let stop = last_start.min(at + LONG_RUN);
            at = listing::write_code(&mut self.printer, &self.bytes, at..stop, self.show_encoding, &mut self.out);
            if at < stop {
                self.messages.report_invalid(self.listed + at);
                self.messages.has_failed |= in_group;
                at = if in_group { length } else { at + 4 };
            }
        }
        self.listed += self.bytes.drain(..at.min(length)).len();
        Ok(())
    }
}
