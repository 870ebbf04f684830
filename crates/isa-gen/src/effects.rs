//! The lines of `effects.isa`, which give flags and counters to instructions by encoding and name.

use crate::processors::Processors;
use crate::source::{Error, Line, expand_braces};
use gfxasm_form::{Counter, Encoding, Flag};
use std::cell::{Cell, RefCell};
use std::collections::HashMap;

/// One way in which a line chooses instructions.
struct Selector {
    word: String,
    encoding: Option<Encoding>,
    /// Alternatives with `*`, or none for every mnemonic.
    patterns: Vec<String>,
    /// A flag that the instruction must have.
    flag: u64,
    matched: Cell<bool>,
}

struct Effect {
    line: Line,
    adds: u64,
    removes: u64,
    selectors: Vec<Selector>,
    condition: Option<String>,
}

/// For each line that names an instruction, its index and the flag that the instruction must have.
type Matches = Vec<(usize, u64)>;

pub struct Effects {
    all: Vec<Effect>,
    /// Matching is the slow part, and does not depend on the processor.
    matches: RefCell<HashMap<(String, Encoding), Matches>>,
}

impl Effects {
    /// Reads the lines that start with `effect`.
    pub fn read(lines: &[&Line], processors: &Processors) -> Result<Self, Error> {
        let all = lines.iter().filter(|line| line.words[0] == "effect").map(|line| Effect::read(line, processors));
        Ok(Self { all: all.collect::<Result<_, _>>()?, matches: RefCell::default() })
    }

    /// The value of `Form::effects` on a processor that meets these conditions.
    pub fn of(&self, mnemonic: &str, encoding: Encoding, meets: impl Fn(&str) -> bool) -> u64 {
        let mut matches = self.matches.borrow_mut();
        let matches =
            matches.entry((mnemonic.to_owned(), encoding)).or_insert_with(|| self.matching(mnemonic, encoding));
        let given = |flags: u64| {
            let lines = matches.iter().filter(|(_, flag)| flag & !flags == 0).map(|&(index, _)| &self.all[index]);
            let applies = |effect: &&Effect| effect.condition.as_deref().is_none_or(&meets);
            let (adds, removes) =
                lines.filter(applies).fold((0, 0), |sum, effect| (sum.0 | effect.adds, sum.1 | effect.removes));
            adds & !removes
        };
        given(given(0))
    }

    fn matching(&self, mnemonic: &str, encoding: Encoding) -> Matches {
        let mut found = Vec::new();
        for (index, effect) in self.all.iter().enumerate() {
            for selector in
                effect.selectors.iter().filter(|selector| selector.encoding.is_none_or(|only| only == encoding))
            {
                if selector.patterns.is_empty() || selector.patterns.iter().any(|pattern| matches(pattern, mnemonic)) {
                    selector.matched.set(true);
                    found.push((index, selector.flag));
                }
            }
        }
        found
    }

    /// Fails if some word has chosen no instruction in all the calls of [`Self::of`].
    pub fn check_all_used(&self) -> Result<(), Error> {
        for effect in &self.all {
            if let Some(unused) = effect.selectors.iter().find(|selector| !selector.matched.get()) {
                return Err(effect.line.error(format_args!("'{}' matches no instruction", unused.word)));
            }
        }
        Ok(())
    }
}

impl Effect {
    fn read(line: &Line, processors: &Processors) -> Result<Self, Error> {
        let mut effect = Self { line: line.clone(), adds: 0, removes: 0, selectors: Vec::new(), condition: None };
        let bit = |name: &str| {
            let counter = |name| Counter::from_name(name).map(Counter::bit);
            let bit = name.strip_prefix('@').map_or(Flag::from_name(name).map(Flag::bit), counter);
            bit.ok_or_else(|| line.error(format_args!("unknown flag or counter '{name}'")))
        };
        let mut words = line.words[1..].iter();
        while let Some(word) = words.next() {
            let mut selector = Selector {
                word: word.clone(),
                encoding: None,
                patterns: Vec::new(),
                flag: 0,
                matched: Cell::new(false),
            };
            match (word.as_str(), word.split_at(1)) {
                ("if", _) => {
                    let condition = words.next().ok_or_else(|| line.error("expected a condition after 'if'"))?;
                    processors.check_condition(condition, line)?;
                    effect.condition = Some(condition.clone());
                }
                (_, ("+", name)) => effect.adds |= bit(name)?,
                (_, ("-", name)) => effect.removes |= bit(name)?,
                (_, ("=", name)) => effect.selectors.push(Selector { flag: bit(name)?, ..selector }),
                _ => {
                    let (prefix, pattern) = word.split_once(':').unwrap_or((word, ""));
                    selector.encoding = Encoding::from_name(prefix);
                    if selector.encoding.is_none() || !pattern.is_empty() {
                        selector.patterns = expand_braces(if selector.encoding.is_some() { pattern } else { word });
                    }
                    effect.selectors.push(selector);
                }
            }
        }
        Ok(effect)
    }
}

fn matches(pattern: &str, name: &str) -> bool {
    let Some((start, rest)) = pattern.split_once('*') else { return pattern == name };
    name.strip_prefix(start).is_some_and(|tail| (0..=tail.len()).any(|skip| matches(rest, &tail[skip..])))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn effects(text: &str) -> Result<Effects, Error> {
        let line = |text: &str| Line { place: "test:1".into(), words: text.split(' ').map(str::to_owned).collect() };
        let lines: Vec<_> =
            ["generation gfx9 -", "processor gfx900 gfx9 9.0.0 2c"].into_iter().chain(text.lines()).map(line).collect();
        let lines: Vec<_> = lines.iter().collect();
        Effects::read(&lines, &Processors::read(&lines)?)
    }

    #[test]
    fn a_removal_wins_in_any_order() {
        let table = effects("effect -valu v_{a,b}_*\neffect +valu vop1\neffect +@lds =valu if gfx9").unwrap();
        assert_eq!(table.of("v_b_f32", Encoding::Vop1, |_| true), 0);
        assert_eq!(table.of("v_c_f32", Encoding::Vop1, |_| true), Flag::Valu.bit() | Counter::Lds.bit());
        assert_eq!(table.of("v_c_f32", Encoding::Vop1, |_| false), Flag::Valu.bit());
        assert!(table.check_all_used().is_ok());
    }

    #[test]
    fn mistakes_name_their_line() {
        let table = effects("effect +valu v_typo").unwrap();
        table.of("v_nop", Encoding::Vop1, |_| false);
        assert!(table.check_all_used().unwrap_err().0.starts_with("test:1: 'v_typo' matches no"));
        assert!(effects("effect +vlau vop1").is_err() && effects("effect +valu vop1 if gfx99").is_err());
    }
}
