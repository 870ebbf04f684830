//! The processor table: generations, features and names.

use crate::source::{Error, Line};
use std::collections::BTreeSet;

/// A node of the generation tree.
pub struct Generation {
    pub name: String,
    /// This generation, then its parent, and so on.
    pub ancestry: Vec<String>,
    features: BTreeSet<String>,
}

pub struct Processor {
    pub name: String,
    pub older_names: Vec<String>,
    pub version: Vec<u8>,
    pub elf_machine: u8,
    /// Its generation, then that one's parent, and so on.
    pub ancestry: Vec<String>,
    /// Includes every generation in `ancestry`.
    pub features: BTreeSet<String>,
}

impl Processor {
    /// Whether it has every feature of `a,b`, and none that is written `!c`.
    pub fn meets(&self, condition: &str) -> bool {
        condition.split(',').all(|term| self.features.contains(term.trim_start_matches('!')) != term.starts_with('!'))
    }
}

#[derive(Default)]
pub struct Processors {
    pub generations: Vec<Generation>,
    pub all: Vec<Processor>,
}

impl Processors {
    pub fn read(lines: &[&Line]) -> Result<Self, Error> {
        let mut table = Self::default();
        let mut waiting: Vec<&Line> = lines.iter().copied().filter(|line| line.words[0] == "generation").collect();
        while !waiting.is_empty() {
            waiting.sort_by_key(|line| line.words.get(1).cloned());
            let has_parent =
                |line: &&Line| line.words.get(2).is_some_and(|p| p == "-" || table.generation(p).is_some());
            let Some(ready) = waiting.iter().position(has_parent) else {
                return Err(waiting[0].error("the parent generation is not declared"));
            };
            table.add_generation(waiting.remove(ready));
        }
        for line in lines.iter().filter(|line| line.words[0] == "processor") {
            table.add_processor(line)?;
        }
        table.all.sort_by_key(|p| (p.name.ends_with("generic"), p.version.clone()));
        Ok(table)
    }

    pub fn generation(&self, name: &str) -> Option<&Generation> {
        self.generations.iter().find(|generation| generation.name == name)
    }

    pub fn feature_names(&self) -> BTreeSet<&str> {
        self.all.iter().flat_map(|processor| &processor.features).map(String::as_str).collect()
    }

    /// One processor for each distinct set of features. Those that share a set share every table.
    pub fn models(&self) -> Vec<&Processor> {
        let is_first = |(index, p): &(usize, &Processor)| self.all[..*index].iter().all(|q| q.features != p.features);
        self.all.iter().enumerate().filter(is_first).map(|(_, processor)| processor).collect()
    }

    /// Refuses a condition that names something which no processor has.
    pub fn check_condition(&self, condition: &str, line: &Line) -> Result<(), Error> {
        let is_known = |name: &str| self.all.iter().any(|processor| processor.features.contains(name));
        match condition.split(',').map(|term| term.trim_start_matches('!')).find(|name| !is_known(name)) {
            Some(name) => Err(line.error(format!("'{name}' is neither a generation nor a feature"))),
            None => Ok(()),
        }
    }

    fn add_generation(&mut self, line: &Line) {
        let name = line.words[1].clone();
        let parent = self.generation(&line.words[2]);
        let mut ancestry = vec![name.clone()];
        ancestry.extend(parent.iter().flat_map(|parent| parent.ancestry.clone()));
        let mut features = parent.map(|parent| parent.features.clone()).unwrap_or_default();
        features.insert(name.clone());
        change_features(&mut features, &line.words[3..]);
        self.generations.push(Generation { name, ancestry, features });
    }

    fn add_processor(&mut self, line: &Line) -> Result<(), Error> {
        let [_, name, generation, version, machine, rest @ ..] = &line.words[..] else {
            return Err(line.error("expected: processor NAME GENERATION VERSION ELF-MACHINE"));
        };
        let generation = self.generation(generation).ok_or_else(|| line.error("unknown generation"))?;
        let mut features = generation.features.clone();
        change_features(&mut features, rest);
        let version: Result<Vec<u8>, _> = version.split('.').map(str::parse).collect();
        self.all.push(Processor {
            name: name.clone(),
            older_names: rest.iter().filter(|word| !word.starts_with(['+', '-'])).cloned().collect(),
            version: version
                .ok()
                .filter(|v| v.len() == 3)
                .ok_or_else(|| line.error("expected a version like 9.4.2"))?,
            elf_machine: u8::from_str_radix(machine, 16).map_err(|_| line.error("expected a hex ELF machine"))?,
            ancestry: generation.ancestry.clone(),
            features,
        });
        Ok(())
    }
}

fn change_features(features: &mut BTreeSet<String>, words: &[String]) {
    for word in words {
        if let Some(name) = word.strip_prefix('+') {
            features.insert(name.to_owned());
        } else if let Some(name) = word.strip_prefix('-') {
            features.remove(name);
        }
    }
}
