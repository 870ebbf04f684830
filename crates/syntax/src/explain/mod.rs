//! Puts mistakes into words, with their corrections. Nothing here runs until something has failed.

mod describe;
mod modifiers;
mod names;
mod operands;
mod request;

pub use describe::{describe_modifier, describe_slot, processor_list};
pub(crate) use modifiers::{operand_after_modifier, unknown_modifier};
pub use names::unknown_mnemonic;
pub(crate) use names::{bad_index, bad_run, foreign_word, unknown_name};
pub use request::explain_request;

use crate::Error;
use crate::parse::Parser;
use gfxasm_isa::{Cause, Culprit, Mismatch};

/// An error at the place of `at`.
fn reword(at: Error, message: impl Into<String>) -> Error {
    Error::new(at.span.clone(), message)
}

#[cold]
pub(crate) fn not_known_yet(at: Error) -> Error {
    reword(at, "this value must be known here, and it is not").with_help("define its symbols before this line")
}

#[cold]
pub(crate) fn mismatch(parser: &Parser<'_, '_>, mismatch: Mismatch) -> Error {
    let whole = parser.error(parser.mnemonic_span.start, "").span.clone();
    match (mismatch.culprit, mismatch.cause) {
        (_, Cause::OperandCount) => operands::count(parser, mismatch),
        (Culprit::Operand { argument, slot }, _) => operands::operand(parser, mismatch, argument.into(), slot.into()),
        (Culprit::Modifier(index), _) => modifiers::modifier(parser, mismatch, index.into()),
        (_, Cause::Missing(modifier)) => modifiers::missing(parser, mismatch.form, modifier, whole),
        (_, Cause::ConstantBus(limit)) => {
            let most = if limit == 1 { "one scalar value" } else { "two scalar values" };
            Error::new(whole, format!("this instruction can read only {most} over the constant bus"))
                .with_help("each distinct SGPR, vcc, m0 and the literal counts; move one into a VGPR first")
        }
        (_, Cause::Rule(rule)) => Error::new(whole, rule),
        (_, cause) => Error::new(whole, format!("these operands do not fit together ({cause:?})")),
    }
}
