//! Flags in the style of LLVM's tools: one dash or two, with the value after `=` or in the next argument.

use crate::cli::{Failure, Outcome, files};
use std::{collections::VecDeque, ffi::OsString, path::Path};

/// More than any build needs, and an end to a response file that names itself.
const MAX_RESPONSE_FILES: usize = 1000;

/// A command line that is being read.
pub struct Flags {
    rest: VecDeque<OsString>,
    /// The argument in hand, as it was written.
    current: String,
}

/// One argument.
pub enum Argument {
    /// A file.
    Input(OsString),
    /// A flag's name, without its dashes and from `=` on.
    Flag(String),
}

impl Flags {
    /// Starts on a command line, which may name response files.
    pub fn new(arguments: Vec<OsString>) -> Outcome<Self> {
        Ok(Self { rest: expand_response_files(arguments)?, current: String::new() })
    }

    /// The next argument.
    pub fn next(&mut self) -> Option<Argument> {
        let argument = self.rest.pop_front()?;
        self.current = argument.to_string_lossy().into_owned();
        if self.current == "-" || !self.current.starts_with('-') {
            return Some(Argument::Input(argument));
        }
        Some(Argument::Flag(self.current.trim_start_matches('-').split('=').next().unwrap_or_default().to_owned()))
    }

    /// The flag's value: what follows `=`, or else the next argument.
    pub fn value(&mut self) -> Outcome<OsString> {
        match self.current.split_once('=') {
            Some((_, value)) => Ok(value.into()),
            None => self.rest.pop_front().ok_or_else(|| Failure::usage(format_args!("{} needs a value", self.current))),
        }
    }

    /// [`Self::value`] as text.
    pub fn text(&mut self) -> Outcome<String> {
        Ok(self.value()?.to_string_lossy().into_owned())
    }

    /// Whether a switch is on: it is, unless `=false` or `=0` follows.
    pub fn switch(&self) -> bool {
        !matches!(self.current.split_once('='), Some((_, "false" | "0")))
    }

    /// What follows a flag's name in the same argument, as in `-Iinclude`.
    pub fn after(&self, name: &str) -> &str {
        self.current.trim_start_matches('-').strip_prefix(name).unwrap_or_default()
    }

    /// The refusal of the flag in hand.
    pub fn unsupported(&self) -> Failure {
        Failure::usage(format_args!("the flag {} is not supported; --help lists those that are", self.current))
    }
}

/// Puts the words of each `@file` in its place.
pub fn expand_response_files(arguments: Vec<OsString>) -> Outcome<VecDeque<OsString>> {
    let (mut pending, mut done, mut opened) = (VecDeque::from(arguments), VecDeque::new(), 0);
    while let Some(argument) = pending.pop_front() {
        let Some(path) = argument.to_str().and_then(|text| text.strip_prefix('@')).map(Path::new) else {
            done.push_back(argument);
            continue;
        };
        opened += 1;
        if opened > MAX_RESPONSE_FILES {
            return Err(Failure::usage(format_args!("{}: response files include each other", path.display())));
        }
        let words = split_words(&String::from_utf8_lossy(&files::read(path)?));
        words.into_iter().rev().for_each(|word| pending.push_front(word.into()));
    }
    Ok(done)
}

/// Splits as a GNU response file is split: at white space, outside quotes and unless it follows a backslash.
fn split_words(text: &str) -> Vec<String> {
    let (mut words, mut word, mut quote) = (Vec::new(), None::<String>, None);
    let mut characters = text.trim_start_matches('\u{feff}').chars();
    while let Some(character) = characters.next() {
        match character {
            '\\' => word.get_or_insert_default().extend(characters.next()),
            _ if quote == Some(character) => quote = None,
            '"' | '\'' if quote.is_none() => {
                quote = Some(character);
                word.get_or_insert_default();
            }
            _ if quote.is_none() && character.is_whitespace() => words.extend(word.take()),
            _ => word.get_or_insert_default().push(character),
        }
    }
    words.extend(word);
    words
}

#[cfg(test)]
mod tests {
    #[test]
    fn response_files_keep_quoted_blanks() {
        assert_eq!(super::split_words("a  \"b c\"\r\n'' d\\ e 'f\"'"), ["a", "b c", "", "d e", "f\""]);
    }
}
