//! Loads what the next line's mnemonic will need, while this line is read. It changes no result.
//!
//! Each table on the way from a mnemonic to its form is reached through the last. Where mnemonics are many, waiting for
//! them in turn took a seventh of the time.

use crate::cursor::Cursor;
use crate::records::prefetch;
use gfxasm_isa::{FormId, LikelyMnemonic, Processor};

/// The first stage, for the statement after one of `length` bytes that starts `padded`.
#[inline(always)]
pub(crate) fn mnemonic(processor: Processor, padded: &[u8], length: usize) -> LikelyMnemonic {
    let mnemonic = LikelyMnemonic::new(processor, Cursor { text: padded, at: length }.likely_next_name());
    prefetch(mnemonic.word);
    prefetch(mnemonic.forms);
    mnemonic
}

/// The second stage.
#[inline(always)]
pub(crate) fn form(mnemonic: LikelyMnemonic) -> FormId {
    let form = mnemonic.first_form();
    prefetch(form.memory());
    form
}

/// The last stage.
#[inline(always)]
pub(crate) fn pattern(form: FormId) {
    prefetch(form.pattern());
    form.text().steps.first().into_iter().for_each(prefetch);
}
