//! The tables of words that stand for numbers.

use crate::processors::Processor;
use crate::source::{Error, Line, expand_braces, number};
use gfxasm_form::Models;

#[derive(Clone, Default)]
pub struct Name {
    pub table: String,
    pub text: String,
    pub value: u32,
    pub first: u8,
    pub count: u16,
    pub alias: bool,
    pub models: Models,
}

/// The names of all tables. Within a table they are in printed order, which is their order in their line.
pub fn read(lines: &[&Line], models: &[&Processor]) -> Result<Vec<Name>, Error> {
    let mut names: Vec<Name> = Vec::new();
    for line in lines {
        let models = models.iter().enumerate().map(|(bit, p)| Models::from(p.meets(&line.words[2])) << bit).sum();
        let mut value = 0;
        for word in &line.words[3..] {
            let (texts, start) = word.split_once('=').map_or((&word[..], None), |(texts, start)| (texts, Some(start)));
            value = start.map_or(Ok(value), |start| number(start, 16)).map_err(|message| line.error(message))?;
            for text in expand_braces(texts) {
                let name = Name { table: line.words[1].clone(), value, models, ..parse(&text, line)? };
                if names.iter().any(|other| clash(other, &name)) {
                    return Err(line.error(format!("'{text}' or its value is in this table twice")));
                }
                names.push(name);
                value += 1;
            }
        }
    }
    names.sort_by(|a, b| a.table.cmp(&b.table));
    Ok(names)
}

fn parse(word: &str, line: &Line) -> Result<Name, Error> {
    let mut name = Name { alias: word.starts_with('~'), ..Name::default() };
    let (text, indexes) = word.trim_start_matches('~').split_once('[').unwrap_or((word.trim_start_matches('~'), ""));
    name.text = text.to_owned();
    if let Some((first, last)) = indexes.trim_end_matches(']').split_once('-') {
        let index = |text| number(text, 10).map_err(|message| line.error(message));
        (name.first, name.count) = (index(first)? as u8, (index(last)? + 1 - index(first)?) as u16);
    }
    Ok(name)
}

/// Whether reading or printing would have to choose between two names.
fn clash(a: &Name, b: &Name) -> bool {
    let overlap = |x: u32, y: u32| x < y + u32::from(b.count.max(1)) && y < x + u32::from(a.count.max(1));
    let same_text = a.text == b.text && overlap(a.first.into(), b.first.into());
    let same_value = !a.alias && !b.alias && overlap(a.value, b.value);
    a.table == b.table && a.models & b.models != 0 && (same_text || same_value)
}
