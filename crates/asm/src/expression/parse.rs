//! Reading expressions.

use super::programs::Input;
use super::{Node, Operator, Term};
use crate::assembler::Assembler;
use crate::symbols::{State, SymbolId};
use crate::{limits, strings};
use gfxasm_object::relocation::Kind;
use gfxasm_syntax::{Cursor, Error, Extent, Number, Scope, Value, is_name_part, is_name_start};
use std::fmt::NumBuffer;
use std::ops::Range;

const SPECIFIERS: &[(&str, Kind)] = &[
    ("@rel32@lo", Kind::Rel32Lo),
    ("@rel32@hi", Kind::Rel32Hi),
    ("@rel64", Kind::Rel64),
    ("@abs32@lo", Kind::Abs32Lo),
    ("@abs32@hi", Kind::Abs32Hi),
    ("@abs64", Kind::Abs64),
    ("@gotpcrel", Kind::GotPcRel),
    ("@gotpcrel32@lo", Kind::GotPcRel32Lo),
    ("@gotpcrel32@hi", Kind::GotPcRel32Hi),
];

impl Scope for Assembler<'_> {
    fn expression(&mut self, cursor: &mut Cursor<'_>, extent: Extent) -> Result<Value, Error> {
        let term =
            if extent == Extent::Whole { self.whole_expression(cursor)? } else { self.binary(cursor, u8::MAX, 0)? };
        Ok(match self.simplified(term) {
            Term::Number(number) => Value::Absolute(number),
            Term::Tree(node) => Value::Deferred(node as u32),
        })
    }

    fn is_defined(&self, name: &[u8]) -> bool {
        self.symbols.is_defined(name)
    }
}

impl Assembler<'_> {
    /// Reads an expression, and gives where it was.
    #[inline]
    pub fn term(&mut self, cursor: &mut Cursor<'_>) -> Result<(Term, Range<usize>), Error> {
        cursor.peek();
        let start = cursor.at;
        let term = self.whole_expression(cursor)?;
        Ok((term, start..cursor.text[..cursor.at].trim_ascii_end().len()))
    }

    /// Like [`Self::term`], where a float on its own stands for its 64 bits.
    #[inline]
    pub fn term_or_float(&mut self, cursor: &mut Cursor<'_>) -> Result<(Term, Range<usize>), Error> {
        cursor.peek();
        let start = cursor.at;
        self.term(cursor).or_else(|error| {
            cursor.at = start;
            match cursor.number() {
                Ok(Some(Number::Float(float))) if matches!(cursor.peek(), 0 | b',') => {
                    Ok((Term::Number(float.to_bits() as i64), start..cursor.at))
                }
                _ => Err(error),
            }
        })
    }

    /// Reads an expression that must be a number by now.
    #[inline]
    pub fn number(&mut self, cursor: &mut Cursor<'_>) -> Result<i64, Error> {
        let (term, span) = self.term(cursor)?;
        self.number_of(term).map_err(|fault| self.explain(fault, span))
    }

    /// Like [`Self::number`], within a range. `what` names it in an error.
    pub fn number_in(&mut self, cursor: &mut Cursor<'_>, what: &str, least: i64, most: i64) -> Result<i64, Error> {
        let (term, span) = self.term(cursor)?;
        match self.number_of(term).map_err(|fault| self.explain(fault, span.clone()))? {
            number if (least..=most).contains(&number) => Ok(number),
            number => Err(Error::new(span, format!("{what} is {number}, outside its range of {least} to {most}"))),
        }
    }

    /// A tree becomes a number once its symbols are set, unless it involves labels: LLVM keeps a literal for that.
    #[inline]
    pub fn simplified(&mut self, term: Term) -> Term {
        let Term::Tree(node) = term else { return term };
        match self.evaluate(node) {
            Ok(value) if !value.from_labels => value.as_number().map_or(term, Term::Number),
            _ => term,
        }
    }

    /// Reads operands for as long as the operators between them bind more tightly than `above`.
    pub(super) fn binary(&mut self, cursor: &mut Cursor<'_>, above: u8, depth: u32) -> Result<Term, Error> {
        let first = self.primary(cursor, depth)?;
        self.continued(first, cursor, above, depth)
    }

    #[inline(always)]
    fn continued(&mut self, mut left: Term, cursor: &mut Cursor<'_>, above: u8, depth: u32) -> Result<Term, Error> {
        let mut next = Operator::next(cursor);
        while let Some((operator, precedence, length)) = next.filter(|&(_, own, _)| own > above) {
            cursor.at += length;
            let mut right = self.primary(cursor, depth)?;
            next = Operator::next(cursor);
            if next.is_some_and(|(_, own, _)| own > precedence) {
                right = self.tighter(right, cursor, precedence, depth)?;
                next = Operator::next(cursor);
            }
            left = self.combine(operator, left, right);
        }
        Ok(left)
    }

    #[inline(never)]
    fn tighter(&mut self, left: Term, cursor: &mut Cursor<'_>, above: u8, depth: u32) -> Result<Term, Error> {
        self.continued(left, cursor, above, depth)
    }

    #[inline(always)]
    fn combine(&mut self, operator: Operator, left: Term, right: Term) -> Term {
        self.programs.note_operator(operator);
        if let (Term::Number(a), Term::Number(b)) = (left, right) {
            // What cannot be worked out is an error only where its value is needed.
            if let Ok(number) = operator.on_two(a, b, &self.target) {
                return Term::Number(number);
            }
        }
        Term::Tree(self.trees.apply(operator, &[left, right]))
    }

    #[inline(always)]
    fn primary(&mut self, cursor: &mut Cursor<'_>, depth: u32) -> Result<Term, Error> {
        let first = cursor.peek();
        let start = cursor.at;
        if first.is_ascii_digit() {
            return match cursor.number()? {
                Some(Number::Integer(number)) => Ok(self.literal(number)),
                Some(Number::Float(_)) => Err(float_error(start..cursor.at)),
                None => self.numeric_label(cursor),
            };
        }
        if !is_name_start(first) || first == b'.' {
            return self.rarer_primary(cursor, depth);
        }
        let name = cursor.name();
        self.named(name, cursor, depth)
    }

    #[inline(always)]
    fn literal(&mut self, number: i64) -> Term {
        self.programs.note_value(Input::Number(number));
        Term::Number(number)
    }

    #[inline(always)]
    fn named(&mut self, name: &[u8], cursor: &mut Cursor<'_>, depth: u32) -> Result<Term, Error> {
        if { *cursor }.peek() == b'('
            && let Some(function) = Operator::function(name)
        {
            return self.call(function, cursor, depth);
        }
        let id = self.symbols.intern_inline(name);
        match self.symbols[id].state {
            State::Constant(number) if cursor.byte(0) != b'@' => {
                self.programs.note_value(Input::Symbol(id));
                Ok(Term::Number(number))
            }
            _ => {
                let term = self.reference(id);
                self.specified(term, cursor)
            }
        }
    }

    fn rarer_primary(&mut self, cursor: &mut Cursor<'_>, depth: u32) -> Result<Term, Error> {
        let (start, first) = (cursor.at, cursor.byte(0));
        if depth >= limits::EXPRESSION_DEPTH {
            return Err(Error::new(start..start + 1, format!("this expression nests more than {depth} deep")));
        }
        let (operator, other) = match first {
            b'(' | b'[' => {
                cursor.at += 1;
                let inner = self.binary(cursor, 0, depth + 1)?;
                cursor.expect(if first == b'(' { b')' } else { b']' })?;
                return self.specified(inner, cursor);
            }
            b'+' => (Operator::Add, 0),
            b'-' => (Operator::Multiply, -1),
            b'~' => (Operator::Xor, -1),
            b'!' => (Operator::Not, 0),
            b'\'' => return Ok(self.literal(strings::character(cursor)?.into())),
            b'.' if cursor.byte(1).is_ascii_digit() && matches!({ *cursor }.number(), Ok(Some(_))) => {
                cursor.number()?;
                return Err(float_error(start..cursor.at));
            }
            b'.' if !is_name_part(cursor.byte(1)) => {
                cursor.at += 1;
                let (section, offset) = self.sections.here();
                let here = Term::Tree(self.trees.add(Node::Place(section, offset)));
                return self.specified(here, cursor);
            }
            b'.' | b'"' => {
                let name = strings::name(cursor)?;
                return self.named(&name, cursor, depth);
            }
            b'\\' => {
                let error = cursor.unexpected("a number or a symbol");
                return Err(error.with_help("no macro that encloses this line has a parameter of that name"));
            }
            _ => return Err(cursor.unexpected("a number or a symbol")),
        };
        cursor.at += 1;
        let operand = self.primary(cursor, depth + 1)?;
        let other = self.literal(other);
        Ok(self.combine(operator, operand, other))
    }

    /// A symbol's value as it stands.
    pub fn reference(&mut self, id: SymbolId) -> Term {
        let symbol = &mut self.symbols[id];
        let node = match symbol.state {
            State::Constant(number) => return Term::Number(number),
            State::Variable(node) => Node::Alias(id, node),
            State::Undefined => {
                (symbol.used_early, symbol.listed) = (true, true);
                Node::Symbol(id)
            }
            State::Label { .. } | State::Common { .. } => Node::Symbol(id),
        };
        Term::Tree(self.trees.add(node))
    }

    #[inline]
    fn specified(&mut self, term: Term, cursor: &mut Cursor<'_>) -> Result<Term, Error> {
        if cursor.byte(0) == b'@' { self.specifier(term, cursor) } else { Ok(term) }
    }

    fn specifier(&mut self, term: Term, cursor: &mut Cursor<'_>) -> Result<Term, Error> {
        let start = cursor.at;
        let written = cursor.take_while(|byte| byte == b'@' || byte.is_ascii_alphanumeric());
        let Some(&(_, kind)) = SPECIFIERS.iter().find(|(name, _)| name.as_bytes().eq_ignore_ascii_case(written)) else {
            let names: Vec<_> = SPECIFIERS.iter().map(|(name, _)| *name).collect();
            let error = Error::new(start..cursor.at, format!("unknown relocation {}", strings::show(written)));
            return Err(error.with_help(format!("write one of {}", names.join(", "))));
        };
        let node = self.trees.node_of(term);
        Ok(Term::Tree(self.trees.add(Node::Specified(node, kind))))
    }

    #[inline(never)]
    fn call(
        &mut self,
        (function, counts): (Operator, std::ops::RangeInclusive<usize>),
        cursor: &mut Cursor<'_>,
        depth: u32,
    ) -> Result<Term, Error> {
        let (start, mut terms) = (cursor.at, Vec::new());
        self.programs.look_away();
        if depth >= limits::EXPRESSION_DEPTH {
            return self.rarer_primary(cursor, depth);
        }
        cursor.expect(b'(')?;
        while terms.is_empty() || cursor.eat(b',') {
            terms.push(self.binary(cursor, 0, depth + 1)?);
        }
        cursor.expect(b')')?;
        if !counts.contains(&terms.len()) {
            return Err(Error::new(start..cursor.at, format!("this function takes {} arguments", counts.start())));
        }
        let number = |term: &Term| if let Term::Number(number) = *term { Some(number) } else { None };
        let numbers: Option<Vec<_>> = terms.iter().map(number).collect();
        let known = numbers.and_then(|numbers| function.on(&numbers, &self.target).ok());
        Ok(known.map_or_else(|| Term::Tree(self.trees.apply(function, &terms)), Term::Number))
    }

    /// Reads `1b` or `1f`.
    #[inline(never)]
    fn numeric_label(&mut self, cursor: &mut Cursor<'_>) -> Result<Term, Error> {
        let start = cursor.at;
        let digits = without_leading_zeros(cursor.take_while(|byte| byte.is_ascii_digit()));
        let forward = cursor.byte(0) == b'f';
        cursor.at += 1;
        let seen = self.numeric_labels.get(digits).copied().unwrap_or(0);
        if seen == 0 && !forward {
            return Err(Error::new(start..cursor.at, format!("no label {} comes before this", strings::show(digits))));
        }
        self.programs.look_away();
        let id = self.numeric_symbol(digits, seen + u32::from(forward));
        let term = self.reference(id);
        self.specified(term, cursor)
    }

    /// The symbol for the next label with a number.
    pub fn next_numeric_symbol(&mut self, digits: &[u8]) -> SymbolId {
        let digits = without_leading_zeros(digits);
        let count = self.numeric_labels.entry(digits.into()).or_default();
        *count += 1;
        let instance = *count;
        self.numeric_symbol(digits, instance)
    }

    /// No source can spell its name.
    fn numeric_symbol(&mut self, digits: &[u8], instance: u32) -> SymbolId {
        self.symbols.intern(&[b".L", digits, b"\0", instance.format_into(&mut NumBuffer::new()).as_bytes()].concat())
    }
}

fn without_leading_zeros(digits: &[u8]) -> &[u8] {
    &digits[digits.iter().position(|&digit| digit != b'0').unwrap_or(digits.len() - 1)..]
}

#[cold]
fn float_error(span: Range<usize>) -> Error {
    Error::new(span, "a float cannot be part of an expression, as expressions are on integers")
        .with_help("write the result as one number")
}
