//! What an instruction needs from the source around it: the values of expressions.

use crate::{Cursor, Error, Number};

/// The value of an expression in an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Value {
    /// Known now.
    Absolute(i64),
    /// Known after layout or linking. The number is the scope's own name for the expression.
    Deferred(u32),
}

/// How much of the text an expression may take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extent {
    /// As much as forms an expression.
    Whole,
    /// One term with its unary operators, as between the bars of `|x|`.
    Term,
}

/// Evaluates the expressions in operands. A lone number, or a signed float, never reaches it.
pub trait Scope {
    /// Reads an integer expression and leaves the cursor after it. A float within one is an error.
    fn expression(&mut self, cursor: &mut Cursor<'_>, extent: Extent) -> Result<Value, Error>;

    /// Whether a symbol of this name has a definition so far.
    fn is_defined(&self, name: &[u8]) -> bool;
}

/// A scope for instructions on their own, whose only expressions are signed integers.
pub struct NoSymbols;

impl Scope for NoSymbols {
    fn expression(&mut self, cursor: &mut Cursor<'_>, _: Extent) -> Result<Value, Error> {
        let negative = cursor.eat(b'-');
        match cursor.number()? {
            Some(Number::Integer(value)) => Ok(Value::Absolute(if negative { value.wrapping_neg() } else { value })),
            _ => Err(cursor.unexpected("an integer")),
        }
    }

    fn is_defined(&self, _: &[u8]) -> bool {
        false
    }
}
