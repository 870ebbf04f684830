//! An instruction's line, and what it says for one processor.

use crate::processors::{Processor, Processors};
use crate::source::{Error, Line, expand_braces, number};

/// One instruction, on every processor that has it.
pub struct Instruction<'a> {
    pub line: &'a Line,
    name: String,
    /// Its place among the names in the line's braces, which is added to each opcode.
    step: usize,
    types: Vec<String>,
    /// By generation: `1f`, `vop2:1f` or `-`.
    opcodes: Vec<(&'a str, &'a str)>,
    needs: Option<&'a str>,
    /// Flags and names, each with its condition.
    changes: Vec<(Option<&'a str>, &'a str)>,
}

/// An instruction on one processor.
#[derive(Clone)]
pub struct Resolved<'a> {
    pub line: &'a Line,
    pub name: String,
    pub aliases: Vec<String>,
    /// A layout, or `layout.shape`.
    pub shape: &'a str,
    pub opcode: u32,
    /// Results, then `<-`, then sources.
    pub types: &'a [String],
    /// `+this` and `-that`.
    pub flags: Vec<&'a str>,
}

impl Resolved<'_> {
    /// Whether the line turns a flag on or off.
    pub fn flag(&self, name: &str) -> Option<bool> {
        self.flags.iter().rev().find(|flag| flag[1..] == *name).map(|flag| flag.starts_with('+'))
    }

    /// The types before and after `<-`, where `-` is no operand.
    pub fn results_and_sources(&self) -> (Vec<&str>, Vec<&str>) {
        let mut sides = self.types.split(|word| word == "<-");
        let mut side = || sides.next().unwrap_or_default().iter().map(String::as_str).filter(|ty| *ty != "-").collect();
        (side(), side())
    }
}

impl<'a> Instruction<'a> {
    /// Reads `NAME SHAPE TYPES... GENERATION=OPCODE... [needs CONDITION] [CONDITION:]CHANGE...`.
    pub fn read(line: &'a Line, processors: &Processors) -> Result<Vec<Self>, Error> {
        let first_opcode = line.words.iter().position(|word| word.contains('=')).filter(|&at| at >= 2);
        let first_opcode = first_opcode.ok_or_else(|| line.error("expected NAME SHAPE TYPES... GENERATION=OPCODE"))?;
        let (mut opcodes, mut needs, mut changes) = (Vec::new(), None, Vec::new());
        let mut words = line.words[first_opcode..].iter().map(String::as_str);
        while let Some(word) = words.next() {
            match word.find(['=', ':']).map(|at| (&word[..at], word.as_bytes()[at], &word[at + 1..])) {
                _ if word == "needs" => needs = words.next(),
                _ if word.starts_with(['+', '-', '~']) => changes.push((None, word)),
                Some((generation, b'=', opcode)) if processors.generation(generation).is_some() => {
                    opcodes.push((generation, opcode));
                }
                Some((condition, b':', change)) if !change.is_empty() => changes.push((Some(condition), change)),
                _ => return Err(line.error(format!("'{word}' is neither a generation's opcode nor a change"))),
            }
        }
        for condition in changes.iter().filter_map(|(condition, _)| *condition).chain(needs) {
            processors.check_condition(condition, line)?;
        }
        let instruction = |(step, name)| Self {
            line,
            name,
            step,
            types: line.words[2..first_opcode].to_vec(),
            opcodes: opcodes.clone(),
            needs,
            changes: changes.clone(),
        };
        Ok(expand_braces(&line.words[0]).into_iter().enumerate().map(instruction).collect())
    }

    /// `None` if the processor lacks it.
    pub fn on(&self, processor: &Processor) -> Result<Option<Resolved<'_>>, Error> {
        let opcode_in = |generation: &String| self.opcodes.iter().find(|(name, _)| name == generation);
        let Some(&(_, opcode)) = processor.ancestry.iter().find_map(opcode_in) else { return Ok(None) };
        if opcode == "-" || !self.needs.is_none_or(|condition| processor.meets(condition)) {
            return Ok(None);
        }
        let (shape, opcode) = opcode.split_once(':').unwrap_or((&self.line.words[1], opcode));
        let mut resolved = Resolved {
            line: self.line,
            name: self.name.clone(),
            aliases: Vec::new(),
            shape,
            opcode: number(opcode, 16).map_err(|message| self.line.error(message))? + self.step as u32,
            types: &self.types,
            flags: Vec::new(),
        };
        for (_, change) in self.changes.iter().filter(|(condition, _)| condition.is_none_or(|c| processor.meets(c))) {
            match change.split_at(1) {
                ("+" | "-", _) => resolved.flags.push(change),
                ("~", alias) => resolved.aliases.push(alias.to_owned()),
                ("!", name) => resolved.name = name.to_owned(),
                _ => resolved.aliases.push(std::mem::replace(&mut resolved.name, (*change).to_owned())),
            }
        }
        resolved.aliases.retain(|alias| *alias != resolved.name);
        Ok(Some(resolved))
    }

    /// Every name that it has on any processor.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let named = self.changes.iter().filter(|(_, change)| !change.starts_with(['+', '-']));
        [&self.name[..]].into_iter().chain(named.map(|(_, change)| change.trim_start_matches(['~', '!'])))
    }
}
