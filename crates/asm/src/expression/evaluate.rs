//! The values of trees. Chains of symbols can be any length, so there is no recursion.

use super::{Node, NodeId, Operator, Term};
use crate::assembler::Assembler;
use crate::strings::show;
use crate::symbols::{State, SymbolId};
use gfxasm_object::relocation::Kind;
use gfxasm_syntax::Error;
use std::ops::Range;

/// An address that only the linker knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    Section(u32),
    External(SymbolId),
}

/// `plus - minus + number`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Value {
    pub number: i64,
    pub plus: Option<Anchor>,
    pub minus: Option<Anchor>,
    /// The symbol by which `plus` was named, with the share of `number` that is its own.
    pub symbol: Option<(SymbolId, i64)>,
    pub specifier: Option<Kind>,
    pub from_labels: bool,
}

/// Why an expression has no value, or not the kind that is needed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Undefined(SymbolId),
    Address,
    Arithmetic,
    Cycle,
    DivisionByZero,
    Shift(i64),
}

pub struct Memo {
    result: Result<Value, Fault>,
    /// The epoch of the symbols in which it holds, unless it holds for good.
    epoch: Option<u32>,
}

impl Value {
    pub fn as_number(&self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none() && self.specifier.is_none()).then_some(self.number)
    }

    /// The offset that it stands for, if it is a number or an address in this section.
    pub fn offset_in(&self, section: u32) -> Option<i64> {
        Self { plus: self.plus.filter(|&anchor| anchor != Anchor::Section(section)), ..*self }.as_number()
    }

    fn of(number: i64) -> Self {
        Self { number, ..Self::default() }
    }

    fn place(section: u32, offset: u64) -> Self {
        Self { plus: Some(Anchor::Section(section)), from_labels: true, ..Self::of(offset as i64) }
    }

    fn negated(self) -> Result<Self, Fault> {
        let negated =
            Self { number: self.number.wrapping_neg(), plus: self.minus, minus: self.plus, symbol: None, ..self };
        if self.specifier.is_none() { Ok(negated) } else { Err(Fault::Arithmetic) }
    }

    fn add(mut self, mut other: Self) -> Result<Self, Fault> {
        fn cancel(a: &mut Value, b: &mut Value) {
            if a.plus.is_some() && a.plus == b.minus && a.specifier.is_none() {
                (a.plus, a.symbol, b.minus) = (None, None, None);
            }
        }
        fn only<T>(a: Option<T>, b: Option<T>) -> Result<Option<T>, Fault> {
            if a.is_some() && b.is_some() { Err(Fault::Arithmetic) } else { Ok(a.or(b)) }
        }
        cancel(&mut self, &mut other);
        cancel(&mut other, &mut self);
        Ok(Self {
            number: self.number.wrapping_add(other.number),
            plus: only(self.plus, other.plus)?,
            minus: only(self.minus, other.minus)?,
            symbol: self.symbol.or(other.symbol),
            specifier: only(self.specifier, other.specifier)?,
            from_labels: self.from_labels | other.from_labels,
        })
    }

    fn external(&self) -> Option<SymbolId> {
        [self.plus, self.minus].into_iter().find_map(|anchor| match anchor? {
            Anchor::External(id) => Some(id),
            Anchor::Section(_) => None,
        })
    }
}

impl Assembler<'_> {
    /// The value of a tree, as far as symbols are defined by now.
    #[inline]
    pub fn evaluate(&mut self, node: NodeId) -> Result<Value, Fault> {
        match self.known(node) {
            Some(result) => result,
            // One step from what is known needs no memo.
            None if self.inputs(node).all(|input| self.is_known(input)) => self.value_from_operands(node),
            None => self.work_out(node),
        }
    }

    /// The nodes that a node's value is made of.
    #[inline]
    fn inputs(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let (inner, operands) = match self.trees.nodes[node] {
            Node::Symbol(id) => (self.first_value(id), &[][..]),
            Node::Alias(_, inner) | Node::Specified(inner, _) => (Some(inner), &[][..]),
            Node::Apply { first, count, .. } => (None, &self.trees.operands[first as usize..][..count as usize]),
            Node::Number(_) | Node::Place(..) => (None, &[][..]),
        };
        operands.iter().copied().chain(inner)
    }

    #[inline]
    fn is_known(&self, node: NodeId) -> bool {
        self.known(node).is_some()
    }

    /// The value of an expression that must be a number by now.
    #[inline]
    pub fn number_of(&mut self, term: Term) -> Result<i64, Fault> {
        match term {
            Term::Number(number) => Ok(number),
            Term::Tree(node) => {
                let value = self.evaluate(node)?;
                value.as_number().ok_or(value.external().map_or(Fault::Address, Fault::Undefined))
            }
        }
    }

    /// The tree that a symbol's node stands for, if it is not a leaf.
    #[inline]
    fn first_value(&self, id: SymbolId) -> Option<NodeId> {
        self.symbols.details(id)?.first_value
    }

    #[inline]
    fn known(&self, node: NodeId) -> Option<Result<Value, Fault>> {
        Some(Ok(match self.trees.nodes[node] {
            Node::Number(number) => Value::of(number),
            Node::Place(section, offset) => Value::place(section, offset),
            Node::Symbol(id) if self.first_value(id).is_none() => match self.symbols[id].state {
                State::Label { section, offset } => {
                    Value { symbol: Some((id, offset as i64)), ..Value::place(section, offset) }
                }
                _ => Value { plus: Some(Anchor::External(id)), symbol: Some((id, 0)), ..Value::default() },
            },
            Node::Specified(inner, kind) if matches!(self.trees.nodes[inner], Node::Symbol(id) if self.first_value(id).is_none()) => {
                Value { specifier: Some(kind), ..self.known(inner)?.ok()? }
            }
            _ => {
                let memo = self.trees.memo(node)?;
                return memo.epoch.is_none_or(|epoch| epoch == self.symbols.epoch).then_some(memo.result);
            }
        }))
    }

    fn work_out(&mut self, root: NodeId) -> Result<Value, Fault> {
        let mut stack = std::mem::take(&mut self.trees.stack);
        let epoch = Some(self.symbols.epoch);
        let mut result = Err(Fault::Cycle);
        stack.push((root, false));
        while let Some((node, opened)) = stack.pop() {
            self.work += 1;
            if opened {
                result = self.value_from_operands(node);
                let settled = result.is_ok_and(|value| value.external().is_none());
                self.trees.remember(node, Memo { result, epoch: epoch.filter(|_| !settled) });
            } else if self.known(node).is_none() {
                // Whatever meets this node again before it is done is part of a cycle.
                self.trees.remember(node, Memo { result: Err(Fault::Cycle), epoch });
                stack.push((node, true));
                stack.extend(self.inputs(node).map(|input| (input, false)));
            }
        }
        self.trees.stack = stack;
        result
    }

    fn value_from_operands(&self, node: NodeId) -> Result<Value, Fault> {
        let value = |node: NodeId| self.known(node).unwrap_or(Err(Fault::Cycle));
        let through = |id: SymbolId, inner: NodeId| {
            let value = value(inner)?;
            let names_it = matches!(value.plus, Some(Anchor::Section(_)))
                && value.minus.is_none()
                && value.specifier.is_none()
                && self.symbols[id].state == State::Variable(inner)
                && !self.symbols.details(id).is_some_and(|details| details.weak_alias);
            Ok(if names_it { Value { symbol: Some((id, value.number)), ..value } } else { value })
        };
        let (operator, operands) = match self.trees.nodes[node] {
            Node::Symbol(id) => return self.first_value(id).map_or_else(|| value(node), |inner| through(id, inner)),
            Node::Alias(id, inner) => return through(id, inner),
            Node::Number(_) | Node::Place(..) => return value(node),
            Node::Specified(inner, kind) => {
                return value(inner)?.add(Value { specifier: Some(kind), ..Value::default() });
            }
            Node::Apply { operator, first, count, .. } => {
                (operator, &self.trees.operands[first as usize..][..count as usize])
            }
        };
        let values: &[Value] = match *operands {
            [a, b] => &[value(a)?, value(b)?],
            _ => &operands.iter().map(|&operand| value(operand)).collect::<Result<Vec<_>, _>>()?,
        };
        let result = match (operator, values) {
            (Operator::Add, &[a, b]) => a.add(b),
            (Operator::Subtract, &[a, b]) => b.negated().and_then(|b| a.add(b)),
            (Operator::Multiply, &[a, b]) if b.as_number() == Some(-1) && !b.from_labels => a.negated(),
            _ => match values.iter().map(Value::as_number).collect::<Option<Vec<_>>>() {
                Some(numbers) => operator.on(&numbers, &self.target).map(|number| Value {
                    from_labels: values.iter().any(|value| value.from_labels),
                    ..Value::of(number)
                }),
                None => Err(Fault::Arithmetic),
            },
        };
        result.map_err(|fault| values.iter().find_map(Value::external).map_or(fault, Fault::Undefined))
    }

    #[cold]
    pub fn explain(&mut self, fault: Fault, span: Range<usize>) -> Error {
        let message = match fault {
            Fault::Undefined(id) => return self.undefined_error(id, span),
            Fault::Address => "a number is needed here, and this is an address that only the linker will know".into(),
            Fault::Arithmetic => {
                "an address can only have a number added to it, or an address in its own section subtracted".into()
            }
            Fault::Cycle => "this value is defined in terms of itself".into(),
            Fault::DivisionByZero => "division by zero".into(),
            Fault::Shift(count) => format!("a shift by {count} is outside the range of 0 to 63"),
        };
        Error::new(span, message)
    }

    #[cold]
    pub fn bare_undefined_error(&self, id: SymbolId, span: Range<usize>) -> Error {
        let name = self.symbols.name(id);
        if let Some(end) = name.iter().position(|&byte| byte == 0) {
            return Error::new(span, format!("no label {} comes after this", show(&name[2..end])));
        }
        let when = if self.finishing { "" } else { " at this point, where its value is needed" };
        Error::new(span, format!("the symbol {} is not defined{when}", show(name)))
    }

    #[cold]
    pub fn undefined_error(&mut self, id: SymbolId, span: Range<usize>) -> Error {
        let (error, name) = (self.bare_undefined_error(id, span), self.symbols.name(id));
        if name.contains(&0) {
            return error;
        }
        let name = String::from_utf8_lossy(name).into_owned();
        if let Some(register) = as_register(&name) {
            return error.with_help(format!("registers are in lower case: write {register}"));
        }
        match self.may_search().then(|| gfxasm_object::nearest(&name, self.symbols.defined_names())).flatten() {
            Some(other) => error.with_help(format!("did you mean '{other}'?")),
            None => error,
        }
    }
}

/// The register that a name would be in lower case.
pub fn as_register(name: &str) -> Option<String> {
    let lower = name.to_ascii_lowercase();
    let stem = lower.trim_end_matches(|c: char| c.is_ascii_digit());
    let numbered = stem.len() < lower.len() && matches!(stem, "v" | "s" | "a" | "ttmp");
    let named = matches!(&*lower, "vcc" | "vcc_lo" | "vcc_hi" | "exec" | "exec_lo" | "exec_hi" | "m0" | "scc");
    ((numbered || named) && lower != name).then_some(lower)
}
