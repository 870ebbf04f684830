//! Loads what the next line's mnemonic will need, while this line is read. It is only a guess, which is checked
//! before it is used.
//!
//! Each table on the way from a mnemonic to its form is reached through the last. Where mnemonics are many, waiting for
//! them in turn took a seventh of the time.

use crate::cursor::Cursor;
use crate::records::prefetch;
use gfxasm_isa::{FormId, LikelyMnemonic, LikelyWord, Processor};

/// The first stage, for the statement after one of `length` bytes that starts `padded`.
#[inline(always)]
pub(crate) fn word(padded: &[u8], length: usize) -> LikelyWord {
    let word = LikelyWord::new(Cursor { text: padded, at: length }.likely_next_name());
    prefetch(word.0);
    word
}

/// The second stage.
#[inline(always)]
pub(crate) fn mnemonic(processor: Processor, word: LikelyWord) -> LikelyMnemonic {
    let mnemonic = word.mnemonic(processor);
    prefetch(mnemonic.sample);
    prefetch(mnemonic.forms);
    mnemonic
}

/// The third.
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
}
