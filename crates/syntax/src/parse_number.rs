//! Reads numbers, and expressions whose value must be known.

use crate::cursor::byte_set;
use crate::number::short_index;
use crate::parse::Parser;
use crate::{Cursor, Error, Extent, Number, Value, explain, is_name_start};
use std::ops::RangeInclusive;

static ENDS_ELEMENT: [bool; 256] = byte_set(b",:])");

/// Whether what follows a number cannot make an expression of it.
#[inline(always)]
fn ends_number(mut cursor: Cursor<'_>) -> bool {
    let next = cursor.peek();
    matches!(next, 0 | b',' | b')' | b']' | b':') || is_name_start(next)
}

impl Parser<'_, '_> {
    /// Reads a number that nothing continues. Otherwise it reads nothing.
    #[inline(never)]
    pub fn lone_number(&mut self, extent: Extent) -> Result<Option<Number>, Error> {
        let mut cursor = self.cursor;
        let negative = cursor.eat(b'-');
        let Some(number) = cursor.number()? else { return Ok(None) };
        let is_alone = extent == Extent::Term || ends_number(cursor);
        if is_alone {
            self.cursor.at = cursor.at;
        }
        Ok(is_alone.then(|| match number {
            Number::Integer(value) if negative => Number::Integer(value.wrapping_neg()),
            Number::Float(value) if negative => Number::Float(-value),
            _ => number,
        }))
    }

    /// The commonest case of [`Self::lone_number`]: no blank, sign or suffix.
    #[inline(always)]
    pub fn lone_digits(&mut self) -> Option<i64> {
        let mut cursor = self.cursor;
        let value = cursor.plain_integer().filter(|_| ends_number(cursor))?;
        self.cursor.at = cursor.at;
        Some(value)
    }

    /// Reads an integer expression whose value is known.
    #[inline(always)]
    pub fn integer(&mut self) -> Result<i64, Error> {
        let window = self.cursor.window();
        if (window as u8).is_ascii_alphabetic() {
            return self.known_expression();
        }
        // Most numbers are short, and in brackets. A leading 0 means octal.
        match short_index(window) {
            Some((value, length, next))
                if ENDS_ELEMENT[usize::from(next)] && (window as u8 != b'0') | (length == 1) =>
            {
                self.cursor.at += length;
                Ok(value)
            }
            _ => self.integer_or_expression(),
        }
    }

    #[cold]
    fn integer_or_expression(&mut self) -> Result<i64, Error> {
        self.lone_digits().map_or_else(|| self.other_integer(), Ok)
    }

    #[cold]
    fn known_expression(&mut self) -> Result<i64, Error> {
        let start = self.cursor.at;
        match self.expression(Extent::Whole)? {
            Value::Absolute(value) => Ok(value),
            Value::Deferred(_) => Err(explain::not_known_yet(self.error(start, ""))),
        }
    }

    #[inline(never)]
    fn other_integer(&mut self) -> Result<i64, Error> {
        let start = self.cursor.at;
        match self.lone_number(Extent::Whole)? {
            Some(Number::Integer(value)) => Ok(value),
            Some(Number::Float(_)) => Err(self.error(start, "expected an integer, found a float")),
            None => self.known_expression(),
        }
    }

    /// Reads an integer within a range. `what` names it in the error.
    #[inline(always)]
    pub fn integer_in(&mut self, range: RangeInclusive<u32>, what: &str) -> Result<u32, Error> {
        let start = self.cursor.at;
        let value = self.integer()?;
        u32::try_from(value)
            .ok()
            .filter(|value| range.contains(value))
            .ok_or_else(|| self.out_of_range(start, value, range, what))
    }

    #[cold]
    fn out_of_range(&self, start: usize, value: i64, range: RangeInclusive<u32>, what: &str) -> Error {
        self.error(start, format!("{value} is out of range: {what} goes from {} to {}", range.start(), range.end()))
    }
}
