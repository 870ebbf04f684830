//! Expressions that macros and repeats have given before, as steps to take again with the symbols' new values.

use super::{Operator, Term};
use crate::assembler::Assembler;
use crate::reader::find_any;
use crate::symbols::{State, SymbolId};
use arrayvec::ArrayVec;
use foldhash::HashMap;
use gfxasm_syntax::{Cursor, Error, Patience};

const LONGEST_TEXT: usize = 256;
const MOST_PROGRAMS: usize = 1 << 14;

#[derive(Clone, Copy)]
pub enum Input {
    Number(i64),
    Symbol(SymbolId),
    /// The latest value, which the one before it then replaces.
    Latest,
}

/// Combines the latest value with the input, or with no operator, makes the input the latest.
#[derive(Clone, Copy)]
struct Step(Option<Operator>, Input);

struct Program {
    /// How much of its text it reads.
    length: usize,
    steps: Box<[Step]>,
}

pub struct Programs {
    /// By the text from the expression's start to the next `,`, `:` or `]`, or to the end of the statement.
    known: HashMap<Box<[u8]>, Program>,
    /// What the parser has done, while it is watched.
    steps: Vec<Step>,
    is_watching: bool,
    patience: Patience,
}

impl Default for Programs {
    fn default() -> Self {
        Self { known: HashMap::default(), steps: Vec::new(), is_watching: false, patience: Patience::EXPANSIONS }
    }
}

impl Programs {
    #[inline(always)]
    pub fn note_value(&mut self, input: Input) {
        if self.is_watching {
            self.steps.push(Step(None, input));
        }
    }

    #[inline(always)]
    pub fn note_operator(&mut self, operator: Operator) {
        match self.steps.last_mut().filter(|_| self.is_watching) {
            Some(Step(last @ None, _)) => *last = Some(operator),
            Some(_) => self.steps.push(Step(Some(operator), Input::Latest)),
            None => {}
        }
    }

    /// The parser does something that has no step.
    pub fn look_away(&mut self) {
        self.is_watching = false;
    }
}

impl Assembler<'_> {
    /// Reads as much as forms an expression.
    #[inline(always)]
    pub(super) fn whole_expression(&mut self, cursor: &mut Cursor<'_>) -> Result<Term, Error> {
        if self.depth == 0 { self.binary(cursor, 0, 0) } else { self.repeated_expression(cursor) }
    }

    fn repeated_expression(&mut self, cursor: &mut Cursor<'_>) -> Result<Term, Error> {
        if self.programs.patience.is_paused() {
            self.programs.patience.count_miss();
            return self.binary(cursor, 0, 0);
        }
        let (start, rest) = (cursor.at, cursor.rest());
        let rest = &rest[..rest.len().min(LONGEST_TEXT)];
        let text = &rest[..find_any::<16, 3>(rest, *b",:]")];
        let known = self.programs.known.get(text);
        if let Some((number, length)) = known.and_then(|known| Some((self.run(&known.steps)?, known.length))) {
            self.programs.patience.count_hits(1);
            cursor.at += length;
            return Ok(Term::Number(number));
        }
        self.programs.is_watching = known.is_none() && text.len() < LONGEST_TEXT && self.programs.patience.count_miss();
        self.programs.steps.clear();
        let term = self.binary(cursor, 0, 0);
        let (Programs { known, steps, is_watching, .. }, length) = (&mut self.programs, cursor.at - start);
        if std::mem::take(is_watching) && matches!(term, Ok(Term::Number(_))) && length <= text.len() {
            if known.len() >= MOST_PROGRAMS {
                known.clear();
            }
            known.insert(text.into(), Program { length, steps: steps[..].into() });
        }
        term
    }

    /// `None` where the parser would not give a number.
    #[inline(always)]
    fn run(&self, steps: &[Step]) -> Option<i64> {
        let (mut latest, mut earlier) = (0, ArrayVec::<i64, 16>::new());
        for &Step(operator, input) in steps {
            let value = match input {
                Input::Number(number) => number,
                Input::Symbol(id) => {
                    let State::Constant(number) = self.symbols[id].state else { return None };
                    number
                }
                Input::Latest => std::mem::replace(&mut latest, earlier.pop()?),
            };
            latest = match operator {
                Some(operator) => operator.on_two(latest, value, &self.target).ok()?,
                None => earlier.try_push(latest).ok().map(|()| value)?,
            };
        }
        Some(latest)
    }
}
