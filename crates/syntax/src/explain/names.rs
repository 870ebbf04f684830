//! Words that mean nothing here: unknown, misspelled or of another processor.

use super::describe::{alternatives, processor_list, table_names};
use super::reword;
use crate::Error;
use crate::parse::Parser;
use gfxasm_isa::{Mnemonic, Processor, Table, Word};
use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

const SUFFIXES: [&str; 5] = ["_e64_dpp", "_e32", "_e64", "_sdwa", "_dpp"];
/// Searches for a near mnemonic per thread and processor. A file with more distinct unknown words is no kernel.
const MOST_SEARCHES: usize = 500;

/// The candidate that `name` is most likely a slip for.
pub(super) fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let allowed = (name.len() / 3).clamp(1, 3);
    let near = candidates.filter(|candidate| candidate.len().abs_diff(name.len()) <= allowed);
    let distances =
        near.map(|candidate| (strsim::osa_distance(&name.to_lowercase(), &candidate.to_lowercase()), candidate));
    distances.filter(|(distance, _)| *distance <= allowed).min().map(|(_, candidate)| candidate)
}

fn nearest_mnemonic(processor: Processor, name: &str) -> Option<&'static str> {
    type Searches = HashMap<String, Option<&'static str>>;
    thread_local!(static KNOWN: RefCell<HashMap<Processor, Searches>> = RefCell::default());
    let is_plain =
        |word: &Word| Mnemonic::of(processor, *word).is_some_and(|m| m.forms().all(|form| form.name() == *word));
    KNOWN.with_borrow_mut(|known| {
        let known = known.entry(processor).or_default();
        if known.len() < MOST_SEARCHES && !known.contains_key(name) {
            known.insert(name.to_owned(), nearest(name, Word::all().filter(is_plain).map(Word::text)));
        }
        known.get(name).copied().flatten()
    })
}

/// The error for a mnemonic that a processor lacks, with its spelling there or the processors that have it.
#[cold]
pub fn unknown_mnemonic(processor: Processor, name: &[u8], span: Range<usize>) -> Error {
    let name = name[..name.len().min(80)].to_ascii_lowercase().escape_ascii().to_string();
    let suffix = SUFFIXES.into_iter().find(|suffix| name.ends_with(suffix)).unwrap_or("");
    let stem = &name[..name.len() - suffix.len()];
    let has = |processor, text: &str| Mnemonic::find(processor, text.as_bytes()).is_some();
    let Some(word) = Word::find(stem.as_bytes()).filter(|_| crate::is_mnemonic(stem.as_bytes())) else {
        let error = Error::new(span, format!("unknown instruction '{name}'"));
        return nearest_mnemonic(processor, stem)
            .into_iter()
            .fold(error, |error, near| error.with_replacement(near.to_owned() + suffix));
    };
    if has(processor, stem) {
        let others = SUFFIXES.into_iter().filter(|other| has(processor, &format!("{stem}{other}"))).map(str::to_owned);
        let others = alternatives(others.chain(["no suffix".to_owned()]));
        return Error::new(span, format!("{stem} has no {suffix} form on {processor}"))
            .with_help(format!("it takes {others}"));
    }
    let error = Error::new(span, format!("{processor} does not have {stem}"));
    match word.other_spellings().find_map(|other| Mnemonic::of(processor, other)).map(Mnemonic::first_form) {
        Some(form) => {
            let here = form.name().text();
            error.with_help(format!("{processor} spells it {here}")).with_replacement(here.to_owned() + suffix)
        }
        None => error.with_help(format!("it is on {}", processor_list(|other| Mnemonic::of(other, word).is_some()))),
    }
}

/// A register or a named value of other processors.
#[cold]
pub(crate) fn foreign_word(at: Error, processor: Processor, word: Word) -> Error {
    let models =
        word.meanings().iter().filter(|m| m.table != Table::Modifier as u8).fold(0, |models, m| models | m.models);
    reword(at, format!("{processor} does not have {}", word.text()))
        .with_help(format!("it is on {}", processor_list(|other| other.is_in(models))))
}

/// The text from `start` to the cursor is not in a table. `what` is its subject.
#[cold]
pub(crate) fn unknown_name(parser: &Parser<'_, '_>, start: usize, table: Table, what: &str) -> Error {
    let (at, processor) = (parser.error(start, ""), parser.target.processor);
    let name = &parser.cursor.text[at.span.clone()];
    if let Some(word) =
        Word::find(name).filter(|word| word.meanings().iter().any(|meaning| meaning.table == table as u8))
    {
        return foreign_word(at, processor, word);
    }
    let name = name[..name.len().min(80)].escape_ascii().to_string();
    let error = reword(
        at,
        if name.is_empty() {
            format!("expected a name for {what}")
        } else {
            format!("'{name}' is not a name for {what}")
        },
    );
    let plain = table.entries(processor).filter(|entry| entry.count == 0).map(|entry| Word::of(entry).text());
    match nearest(&name, plain) {
        Some(near) => error.with_replacement(near),
        None => error.with_help(format!("write {}", alternatives(table_names(processor, table, "", None)))),
    }
}

/// A word such as `pos` or `row_shl` with an index that it lacks.
#[cold]
pub(crate) fn bad_index(at: Error, processor: Processor, table: Table, word: Word, joint: &str) -> Error {
    let known = table_names(processor, table, joint, Some(word));
    if known.is_empty() {
        return foreign_word(at, processor, word);
    }
    reword(at, format!("{} is out of range: {processor} has {}", word.text(), alternatives(known)))
}

/// A run of registers that does not exist.
#[cold]
pub(crate) fn bad_run(
    at: Error,
    processor: Processor,
    prefix: &str,
    run: RangeInclusive<i64>,
    available: usize,
) -> Error {
    let message = match run {
        _ if run.is_empty() => format!("the first register, {}, comes after the last, {}", run.start(), run.end()),
        _ if *run.start() >= 0 && *run.end() < available as i64 => "no operand has more than 32 registers".to_owned(),
        _ => format!("the register is out of range: {processor} has {prefix}0 to {prefix}{}", available - 1),
    };
    reword(at, message)
}
