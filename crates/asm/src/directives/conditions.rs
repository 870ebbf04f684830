//! `.if` and its relatives.

use crate::assembler::{Assembler, Outcome, expect_end};
use crate::expression::{Fault, Term};
use crate::reader::Start;
use crate::symbols::State;
use crate::{Position, strings};
use gfxasm_syntax::{Cursor, Error};
use std::ops::Range;

/// What an `.if` asks. A flag is the answer that takes the branch.
#[derive(Clone, Copy)]
pub enum Test {
    Number(fn(i64) -> bool),
    Defined(bool),
    Blank(bool),
    SameText(bool),
    SameString(bool),
}

#[derive(Clone, Copy)]
pub enum Conditional {
    If(Test),
    ElseIf,
    Else,
    End,
}

struct Level {
    /// The line of the `.if`. Its macro call may be gone by the time it is needed.
    file: u32,
    line: u32,
    outer_skipping: bool,
    /// No later branch may be taken.
    decided: bool,
    after_else: bool,
}

#[derive(Default)]
pub struct Conditions {
    levels: Vec<Level>,
    /// The current branch is not taken.
    pub skipping: bool,
}

impl Conditions {
    pub fn depth(&self) -> usize {
        self.levels.len()
    }

    /// Closes the levels past a depth.
    pub fn unwind(&mut self, depth: usize) {
        if let Some(level) = self.levels.get(depth) {
            self.skipping = level.outer_skipping;
            self.levels.truncate(depth);
        }
    }
}

impl Assembler<'_> {
    pub fn skipped_statement(&mut self, cursor: &mut Cursor<'_>, known: Start) -> Outcome {
        if cursor.peek() != b'.' {
            return Ok(());
        }
        let start = cursor.at;
        match super::conditional(known.read_name(cursor)) {
            Some(conditional) => self.conditional(conditional, start..cursor.at, cursor),
            None => Ok(()),
        }
    }

    pub fn conditional(&mut self, conditional: Conditional, span: Range<usize>, cursor: &mut Cursor<'_>) -> Outcome {
        let Conditions { levels, skipping } = &mut self.conditions;
        if let Conditional::If(_) = conditional {
            let Position { file, line, .. } = self.position;
            levels.push(Level { file, line, outer_skipping: *skipping, decided: *skipping, after_else: false });
        }
        let Some(level) = levels.last_mut() else { return Err(Error::new(span, "this has no .if before it")) };
        let test = match conditional {
            Conditional::End => {
                *skipping = level.outer_skipping;
                levels.pop();
                return Ok(());
            }
            Conditional::Else | Conditional::ElseIf if level.after_else => {
                return Err(Error::new(span, format!("the .if on line {} already has its .else", level.line)));
            }
            Conditional::Else => {
                (*skipping, level.after_else) = (level.decided, true);
                return if level.outer_skipping { Ok(()) } else { expect_end(cursor) };
            }
            Conditional::ElseIf => Test::Number(|number| number != 0),
            Conditional::If(test) => test,
        };
        // After an error in the test no branch is taken, as each would likely bring more errors.
        *skipping = true;
        if std::mem::replace(&mut level.decided, true) {
            cursor.at = cursor.text.len();
            return Ok(());
        }
        let taken = self.test(test, cursor)?;
        self.conditions.skipping = !taken;
        if let Some(level) = self.conditions.levels.last_mut() {
            level.decided = taken;
        }
        expect_end(cursor)
    }

    #[inline]
    fn test(&mut self, test: Test, cursor: &mut Cursor<'_>) -> Result<bool, Error> {
        Ok(match test {
            Test::Number(holds) => holds(self.number(cursor)?),
            Test::Defined(wanted) => self.has_value(&strings::name(cursor)?) == wanted,
            Test::Blank(wanted) => cursor.take_while(|_| true).trim_ascii().is_empty() == wanted,
            Test::SameText(wanted) => {
                let start = cursor.at;
                while !matches!(cursor.peek(), b',' | 0) {
                    match cursor.byte(0) {
                        b'"' => drop(strings::raw(cursor)?),
                        _ => cursor.at += 1,
                    }
                }
                let first = cursor.text[start..cursor.at].trim_ascii();
                cursor.expect(b',')?;
                (first == cursor.take_while(|_| true).trim_ascii()) == wanted
            }
            Test::SameString(wanted) => {
                let first = strings::raw(cursor)?;
                cursor.expect(b',')?;
                (first == strings::raw(cursor)?) == wanted
            }
        })
    }

    /// What `.ifdef` asks. A symbol that is set to an undefined one is not defined itself.
    fn has_value(&mut self, name: &[u8]) -> bool {
        let Some(id) = self.symbols.find(name) else { return false };
        match self.symbols[id].state {
            State::Constant(_) | State::Label { .. } => true,
            State::Variable(node) => !matches!(self.number_of(Term::Tree(node)), Err(Fault::Undefined(_))),
            State::Undefined => self.symbols.details(id).is_some_and(|details| details.first_value.is_some()),
            State::Common { .. } => false,
        }
    }

    /// Reports the innermost `.if` that is still open at the end of the source.
    pub fn close_conditions(&mut self) {
        if let Some(&Level { file, line, .. }) = self.conditions.levels.last().filter(|_| !self.ended) {
            self.report_at(Position { file, line, call: None }, Error::new(0..0, "this has no matching .endif"));
        }
    }
}
