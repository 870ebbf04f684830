//! Finds the instruction that a name stands for.

use crate::{Cursor, Error, explain};
use gfxasm_isa::{Mnemonic, Table, Target, Word};
use std::ops::Range;

/// Whether any processor has an instruction of this name, in either case.
pub fn is_mnemonic(name: &[u8]) -> bool {
    find_word(name).is_some_and(|word| word.meanings().iter().any(|meaning| meaning.table == Table::Mnemonic as u8))
}

#[inline]
pub(crate) fn find_word(name: &[u8]) -> Option<Word> {
    #[cold]
    fn in_lower_case(name: &[u8]) -> Option<Word> {
        Word::find(&name.to_ascii_lowercase())
    }
    Word::find(name).or_else(|| in_lower_case(name))
}

#[inline(always)]
pub(crate) fn find_mnemonic(target: &Target, text: &[u8], span: Range<usize>) -> Result<(Word, Mnemonic), Error> {
    #[cold]
    fn unusual(target: &Target, text: &[u8], span: Range<usize>) -> Result<(Word, Mnemonic), Error> {
        let name = &text[span.clone()];
        match find_word(name).and_then(|word| Some((word, Mnemonic::of(target.processor, word)?))) {
            Some(found) => Ok(found),
            None if name.is_empty() => Err(Cursor { text, at: span.start }.unexpected("an instruction")),
            None => {
                without_idle_suffix(target, name).ok_or_else(|| explain::unknown_mnemonic(target.processor, name, span))
            }
        }
    }
    let found = Word::find(&text[span.clone()]).and_then(|word| Some((word, Mnemonic::of(target.processor, word)?)));
    found.map_or_else(|| unusual(target, text, span), Ok)
}

/// Scalar and memory instructions take `_e32`, which then says nothing.
#[cold]
fn without_idle_suffix(target: &Target, name: &[u8]) -> Option<(Word, Mnemonic)> {
    let word =
        Word::find(name.to_ascii_lowercase().strip_suffix(b"_e32")?).filter(|word| !word.bytes().starts_with(b"v_"))?;
    Some((word, Mnemonic::of(target.processor, word)?))
}
