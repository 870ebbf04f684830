//! Reads an operand with its source modifiers, or finds that a modifier is next.

use crate::parse::Parser;
use crate::parse_register::{Bank, is_numbered, is_register_table};
use crate::{Error, Extent, Number, Value, is_name_start};
use gfxasm_isa::{Argument, Forced, Given, Word};

impl Parser<'_, '_> {
    /// Reads an operand or a modifier.
    #[inline(never)]
    pub fn item(&mut self) -> Result<(), Error> {
        let window = self.cursor.window();
        let first_byte = window as u8;
        if first_byte.is_ascii_digit() | (first_byte == b'-') & ((window >> 8) as u8).is_ascii_digit() {
            return self.number_item();
        }
        match Bank::of(window, self.target.processor) {
            Some(bank) if bank.may_start(window) => self.register_item(bank),
            _ if is_name_start(first_byte) => self.named_item(),
            _ => self.other_item(),
        }
    }

    /// For an item that starts with a bank's prefix.
    #[inline(always)]
    fn register_item(&mut self, bank: Bank) -> Result<(), Error> {
        let start = self.cursor.at;
        match self.register_in(bank)? {
            Some(register) => self.push_operand(register.into(), start),
            None => self.named_item(),
        }
    }

    #[inline(always)]
    fn number_item(&mut self) -> Result<(), Error> {
        let start = self.cursor.at;
        match self.lone_digits() {
            Some(value) => self.push_operand(value.into(), start),
            None => self.other_number_item(),
        }
    }

    #[inline(never)]
    fn other_number_item(&mut self) -> Result<(), Error> {
        let start = self.cursor.at;
        let value = self.number(Extent::Whole)?;
        self.push_operand(value.into(), start)
    }

    /// For an item that starts with a name, which is no numbered register.
    #[inline(never)]
    pub fn named_item(&mut self) -> Result<(), Error> {
        let start = self.cursor.at;
        let name = self.cursor.word_after(1);
        let word = Word::find(name);
        let modifier = word.and_then(|word| Some((word, word.modifier()?)));
        // `scc` is also a cache policy, where no comma comes before it.
        self.depends_on_place |= name == b"scc";
        let is_policy = || !self.cursor.text[..start].trim_ascii_end().ends_with(b",") && self.operands.len() > 1;
        if let Some(word) = word.filter(|_| modifier.is_none() || name == b"scc" && !is_policy())
            && let Some(register) = self.named_register(word, start)?
        {
            self.push_operand(register.into(), start)
        } else if modifier.is_none() && name == b"off" {
            self.push_operand(Given::Off.into(), start)
        } else if self.modifier(name, modifier, start)? {
            Ok(())
        } else {
            self.cursor.at = start;
            self.other_item()
        }
    }

    #[inline(never)]
    fn other_item(&mut self) -> Result<(), Error> {
        let start = self.cursor.at;
        if self.eat_second()? {
            return Ok(());
        }
        let argument = self.source()?;
        self.push_operand(argument, start)
    }

    /// Reads `-|x|`, `neg(abs(x))`, `sext(x)` or a bare `x`.
    #[inline(always)]
    fn source(&mut self) -> Result<Argument, Error> {
        let start = self.cursor.at;
        if self.cursor.rest().starts_with(b"--") {
            self.cursor.at += 2;
            return Err(self
                .error(start, "'--' could negate the value or the operand")
                .with_help("write neg(-x) or x"));
        }
        let sign_extend = self.eat_call("sext");
        let has_minus = !sign_extend && self.cursor.eat(b'-');
        // A minus before a register or `abs` is the modifier `neg`. Before anything else it is arithmetic.
        if has_minus && let Some(register) = self.register()? {
            return Ok(Argument { negate: true, ..register.into() });
        }
        let has_minus = has_minus && self.keeps_minus(start);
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

    /// Whether an absolute value is next. If not, it goes back to the minus at `start`.
    #[inline]
    fn keeps_minus(&mut self, start: usize) -> bool {
        let after = self.cursor.at;
        let is_modifier = self.cursor.peek() == b'|' || self.eat_call("abs");
        self.cursor.at = if is_modifier { after } else { start };
        is_modifier
    }

    /// Reads a number or an expression, which may be deferred.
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
        let is_label = self.first_form.pattern().has(gfxasm_isa::Rule::OwnSyntax);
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
