//! Mistakes in operands that were never text.

use crate::parse::Parser;
use crate::{Cursor, Error, NoSymbols};
use gfxasm_isa::{Mismatch, Request, Target};

/// Puts the failure of [`gfxasm_isa::encode`] into words. The error's span is empty.
#[cold]
pub fn explain_request(target: &Target, request: &Request<'_>, mismatch: Mismatch) -> Error {
    let mut scope = NoSymbols;
    let mut parser =
        Parser::after_mnemonic(target, Cursor::new(b""), &mut scope, request.mnemonic, 0..0, mismatch.form);
    let filled = (request.operands.iter().try_for_each(|&operand| parser.push_operand(operand, 0)))
        .and_then(|()| request.modifiers.iter().try_for_each(|&modifier| parser.push_modifier(modifier, 0)));
    filled.err().unwrap_or_else(|| super::mismatch(&parser, mismatch))
}
