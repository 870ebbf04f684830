//! Lists the code objects of a file, several at a time where it has many.

use super::{failure, progress};
use crate::cli::Outcome;
use crate::disassemble::container::{CodeObject, code_objects};
use crate::disassemble::{Chosen, Error, Lister, Selection};
use gfxasm_listing::turns::{lock, take_turns};
use std::{io::Write, path::Path, sync::Mutex};

/// Smaller files are done before a second thread would have learnt to be quick.
const SHARED_FROM: usize = 1 << 20;
/// The functions of a code object that has this many bytes, or this part of its file, are split among threads too.
const LARGE: usize = 16 << 20;
const LARGE_PART: usize = 16;

/// How many bytes of text may wait for their turn: about the listing of a code object that is not large.
const MOST_AHEAD: usize = 32 << 20;

/// A file, and which of its code objects are wanted.
pub struct Library<'a> {
    pub path: &'a Path,
    pub file: &'a [u8],
    pub selection: Selection,
    /// The output already shows progress.
    pub busy_terminal: bool,
}

impl Library<'_> {
    /// Gives `list` each chosen code object and its number among those, from 1. Their text is written in that order.
    /// `prepare` makes what a thread keeps from one to the next.
    pub fn list<S: Send>(
        &self,
        out: &mut (dyn Write + Send),
        prepare: impl Fn(Lister) -> S,
        list: impl Fn(&mut S, Chosen<'_>, usize, &mut (dyn Write + Send)) -> Outcome + Sync,
    ) -> Outcome {
        let Self { path, file, ref selection, busy_terminal } = *self;
        let (cores, progress) = (Lister::default().threads(), progress(file, busy_terminal));
        let has_many = file.len() >= SHARED_FROM && !CodeObject::is_one(file);
        let threads = if has_many && selection.index.is_none() && selection.kernel.is_none() { cores } else { 1 };
        let source = Mutex::new((code_objects(file), 0));
        let mut listers =
            Vec::from_iter((0..threads).map(|_| [1, cores].map(|threads| prepare(Lister::with_threads(threads)))));
        take_turns(&mut listers, MOST_AHEAD, out, |listers, parts| {
            loop {
                let mut source = lock(&source);
                let Some(found) = source.0.next() else { return Outcome::Ok(()) };
                let found = found.as_ref().map_err(|error| Error::from(error.clone()));
                let Some(chosen) = found.and_then(|found| selection.choose(found)).transpose() else { continue };
                parts.begin();
                source.1 += 1;
                let count = source.1;
                drop(source);
                let chosen = chosen.map_err(|error| failure(path, error))?;
                progress(&chosen);
                let is_large = threads == 1 || chosen.found.bytes().len() >= LARGE.min(file.len() / LARGE_PART);
                list(&mut listers[usize::from(is_large)], chosen, count, parts)?;
                parts.end()?;
            }
        })?;
        // The command is about to end, and freeing what they have learnt would keep one core busy alone.
        std::mem::forget(listers);
        if lock(&source).1 == 0 { Err(failure(path, selection.lack_of_match(file))) } else { Ok(()) }
    }
}
