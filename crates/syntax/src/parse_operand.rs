//! Reads an operand with its source modifiers, or finds that a modifier is next.

use crate::parse::Parser;
use crate::parse_register::{is_numbered, is_register_table};
use crate::{Error, Extent, Number, Value, is_name_start};
use gfxasm_isa::{Argument, Encoding, Forced, Given, Word};

impl Parser<'_, '_> {
    #[inline(always)]
    pub fn operand_or_modifier(&mut self, first_byte: u8) -> Result<(), Error> {
        let start = self.cursor.at;
        // After an image's operands, `a16` is no AGPR.
        let may_be_register =
            first_byte != b'a' || self.operands.len() < 3 || self.first_form.record().encoding != Encoding::Image;
        if may_be_register && let Some(register) = self.numbered_register()? {
            return self.push_operand(register.into(), start);
        }
        self.other_item(first_byte, start)
    }

    #[inline(never)]
    fn other_item(&mut self, first_byte: u8, start: usize) -> Result<(), Error> {
        let argument = if first_byte.is_ascii_digit() {
            self.number(Extent::Whole)?.into()
        } else if is_name_start(first_byte) {
            let name = self.cursor.name();
            let word = Word::find(name);
            // `scc` is also a cache policy, where no comma comes before it.
            let is_policy = || !self.cursor.text[..start].trim_ascii_end().ends_with(b",") && self.operands.len() > 1;
            let may_be_register = |word: &Word| word.modifier().is_none() || name == b"scc" && !is_policy();
            let register = word.filter(may_be_register).map_or(Ok(None), |word| self.named_register(word, start))?;
            if let Some(register) = register {
                register.into()
            } else if name == b"off" {
                Given::Off.into()
            } else if self.modifier(name, word, start)? {
                return Ok(());
            } else {
                self.cursor.at = start;
                self.source()?
            }
        } else {
            self.source()?
        };
        self.push_operand(argument, start)
    }

    /// Reads `-|x|`, `neg(abs(x))`, `sext(x)` or a bare `x`.
    #[inline(never)]
    fn source(&mut self) -> Result<Argument, Error> {
        let start = self.cursor.at;
        if self.cursor.rest().starts_with(b"--") {
            self.cursor.at += 2;
            return Err(self
                .error(start, "'--' could negate the value or the operand")
                .with_help("write neg(-x) or x"));
        }
        let sign_extend = self.eat_call("sext");
        let has_minus = !sign_extend && self.eat_negation()?;
        let has_neg = !sign_extend && !has_minus && self.eat_call("neg");
        let has_abs = !sign_extend && self.eat_call("abs");
        let has_bars = !sign_extend && !has_abs && self.cursor.eat(b'|');
        let kinds = [("lit", Forced::Literal), ("lit32", Forced::Literal32), ("lit64", Forced::Literal64)];
        let may_force = self.cursor.peek() == b'l';
        let forced = kinds.into_iter().find(|(name, _)| may_force && self.eat_call(name)).map(|(_, forced)| forced);
        let value = match if forced.is_none() { self.register()? } else { None } {
            Some(register) => Given::Register(register),
            None => self.number(if has_bars && forced.is_none() { Extent::Term } else { Extent::Whole })?,
        };
        // Between bars LLVM lets `lit` be an inline constant, which has the same value.
        let is_open = forced.is_some();
        let forced = forced.filter(|&forced| !has_bars || forced != Forced::Literal);
        let closers = [(is_open, b')'), (has_bars, b'|'), (has_abs, b')'), (has_neg | sign_extend, b')')];
        closers.into_iter().filter(|(is_open, _)| *is_open).try_for_each(|(_, byte)| self.cursor.expect(byte))?;
        Ok(Argument {
            value,
            negate: has_minus | has_neg,
            absolute: has_abs | has_bars,
            sign_extend,
            forced,
            ..Argument::default()
        })
    }

    /// A minus before a register or `abs` is the modifier `neg`. Before anything else it is arithmetic.
    #[inline]
    fn eat_negation(&mut self) -> Result<bool, Error> {
        let before = self.cursor;
        if !self.cursor.eat(b'-') {
            return Ok(false);
        }
        let after = self.cursor;
        let is_modifier = self.cursor.peek() == b'|' || self.eat_call("abs") || self.register()?.is_some();
        self.cursor = if is_modifier { after } else { before };
        Ok(is_modifier)
    }

    /// Reads a number or an expression, which may be deferred.
    #[inline]
    pub fn number(&mut self, extent: Extent) -> Result<Given, Error> {
        self.cursor.peek();
        let start = self.cursor.at;
        Ok(match self.lone_number(extent)? {
            Some(Number::Integer(value)) => Given::Integer(value),
            Some(Number::Float(value)) => Given::Float(value),
            None => {
                self.refuse_capital_register()?;
                match self.expression(extent)? {
                    Value::Absolute(value) => Given::Integer(value),
                    Value::Deferred(expression) => {
                        self.deferred = Some((expression, start..self.cursor.at));
                        Given::Deferred
                    }
                }
            }
        })
    }

    /// `V1` would be a symbol that the linker is asked for, which is never what was meant.
    fn refuse_capital_register(&mut self) -> Result<(), Error> {
        let mut cursor = self.cursor;
        let name = cursor.name();
        let is_label = self.first_form.record().has(gfxasm_isa::Rule::OwnSyntax);
        if is_label || !name.first().is_some_and(u8::is_ascii_uppercase) || self.is_defined(name) {
            return Ok(());
        }
        let lower = name.to_ascii_lowercase();
        let is_named =
            Word::find(&lower).is_some_and(|word| word.meanings().iter().any(|m| is_register_table(m.table)));
        if is_named || is_numbered(&lower, self.target.processor) || cursor.byte(0) == b'[' && lower.len() == 1 {
            let error = Error::new(self.cursor.at..cursor.at, "registers are written in lower case");
            return Err(error.with_replacement(String::from_utf8_lossy(&lower)));
        }
        Ok(())
    }
}
