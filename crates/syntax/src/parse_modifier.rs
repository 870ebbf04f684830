//! Reads a modifier's value, in the style that the description declares for it.

use crate::parse::Parser;
use crate::{Error, explain};
use gfxasm_isa::{Feature, Modifier, ModifierValue, Style, Table, Word};

impl Parser<'_, '_> {
    /// Reads the rest of a modifier after its name. Returns false if the name starts an operand instead.
    #[inline(always)]
    pub fn modifier(&mut self, name: &[u8], known: Option<(Word, Modifier)>, start: usize) -> Result<bool, Error> {
        let name_end = self.cursor.at;
        let has_value = self.cursor.peek() == b':' && self.cursor.byte(1) != b':';
        self.cursor.at = if has_value { self.cursor.at + 1 } else { name_end };
        let Some((word, modifier)) = known else {
            return self.other_modifier(name, has_value, start);
        };
        let slot = modifier.declaration();
        let is_bare = matches!(slot.style, Style::Flag | Style::Choice);
        if !has_value && (!is_bare || self.is_symbol_operand(name)) {
            return Ok(false);
        }
        let number = match slot.style {
            Style::Flag if has_value => {
                return Err(Error::new(start..name_end, format!("{} takes no value", modifier.name())));
            }
            Style::Flag => 1,
            Style::Choice => self.choice(word, Table::of(slot), has_value, start)?.into(),
            Style::List => self.list(1, 1..=4, start)?.into(),
            Style::Lanes => self.list(3, 8..=8, start)?.into(),
            Style::Format => self.format()?,
            Style::Named | Style::NamedOrNumber => {
                let value = self.named_value(modifier)?;
                return self.push_modifier((modifier, value), start).map(|()| true);
            }
            _ if modifier == Modifier::Offset
                && self.cursor.peek() == b's'
                && self.takes_swizzle()
                && self.eat_call("swizzle") =>
            {
                self.depends_on_place = true;
                self.swizzle()?.into()
            }
            // Early assemblers spelled the set bit as 0, and LLVM keeps that for their processors.
            _ if modifier == Modifier::BoundCtrl => {
                (self.integer_in(0..=1, "bound_ctrl")? | u32::from(!self.target.has(Feature::Gfx11))).into()
            }
            _ => self.integer()?,
        };
        self.push_modifier((modifier, ModifierValue::Number(number)), start).map(|()| true)
    }

    /// A symbol may have the name of a flag, where an operand is still due.
    #[inline(never)]
    fn is_symbol_operand(&self, name: &[u8]) -> bool {
        self.is_operand_due(self.first_form.pattern()) && self.is_defined(name)
    }

    fn takes_swizzle(&self) -> bool {
        self.first_form.modifier(Modifier::Offset).is_some_and(|slot| slot.style == Style::Swizzle)
    }

    /// The spellings that are not a modifier's own name.
    #[inline(never)]
    fn other_modifier(&mut self, name: &[u8], has_value: bool, start: usize) -> Result<bool, Error> {
        match name {
            b"dfmt" | b"nfmt" if has_value && !self.target.has(Feature::Gfx10) => self.split_format(name, start)?,
            b"unused" if has_value && self.unused.is_none() => {
                let words = self.bracketed(|parser| parser.integer_in(0..=u32::MAX, "a word"))?;
                self.unused = Some(Box::new((words, start..self.cursor.at)));
            }
            b"unchecked" if !has_value => self.is_unchecked = true,
            _ if has_value => return Err(explain::unknown_modifier(self, name, start)),
            _ => {
                let negated = name.strip_prefix(b"no").and_then(Word::find).and_then(Word::modifier);
                let Some(flag) = negated.filter(|modifier| modifier.declaration().style == Style::Flag) else {
                    return Ok(false);
                };
                self.push_modifier((flag, ModifierValue::Number(0)), start)?;
            }
        }
        Ok(true)
    }

    #[inline(never)]
    fn choice(&mut self, word: Word, table: Table, has_value: bool, start: usize) -> Result<u32, Error> {
        let index = match has_value {
            true if word.bytes() == b"quad_perm" => Some(self.list(2, 4..=4, start)?.into()),
            true => Some(self.integer()?),
            false => None,
        };
        let processor = self.target.processor;
        word.value(table, processor, index)
            .ok_or_else(|| explain::bad_index(self.error(start, ""), processor, table, word, ":"))
    }

    fn bracketed<T>(&mut self, mut element: impl FnMut(&mut Self) -> Result<T, Error>) -> Result<Vec<T>, Error> {
        let mut elements = Vec::new();
        self.each_in_brackets(|parser| element(parser).map(|value| elements.push(value)))?;
        Ok(elements)
    }

    /// Reads `[a,b]`.
    #[inline(always)]
    pub fn each_in_brackets(&mut self, mut element: impl FnMut(&mut Self) -> Result<(), Error>) -> Result<(), Error> {
        self.cursor.expect(b'[')?;
        loop {
            element(self)?;
            if !self.cursor.eat(b',') {
                break;
            }
        }
        self.cursor.expect(b']')
    }

    /// Reads a list of numbers of `width` bits, and packs them from the lowest bit.
    #[inline(never)]
    fn list(&mut self, width: u32, lengths: std::ops::RangeInclusive<u32>, start: usize) -> Result<u32, Error> {
        let (mut packed, mut length, greatest) = (0, 0u32, (1 << width) - 1);
        let mut add = |element: u32| {
            // What a list has beyond 32 bits does not matter, as it is refused.
            packed |= element.wrapping_shl(length.wrapping_mul(width));
            length = length.saturating_add(1);
        };
        self.each_in_brackets(|parser| {
            // Most are one digit and a comma.
            for &[digit, next] in parser.cursor.rest().as_chunks().0 {
                let element = u32::from(digit ^ b'0');
                if element > greatest || next != b',' {
                    break;
                }
                add(element);
                parser.cursor.at += 2;
            }
            parser.integer_in(0..=greatest, "an element").map(&mut add)
        })?;
        if !lengths.contains(&length) {
            let bound = if lengths.start() == lengths.end() { "exactly" } else { "at most" };
            return Err(self.error(start, format!("this list takes {bound} {} elements, not {length}", lengths.end())));
        }
        Ok(packed)
    }

    #[inline(never)]
    fn named_value(&mut self, modifier: Modifier) -> Result<ModifierValue, Error> {
        self.cursor.peek();
        let start = self.cursor.at;
        let word = Word::find(self.cursor.word_after(0));
        match word {
            Some(word) => Ok(ModifierValue::Word(word)),
            None if modifier.declaration().style == Style::NamedOrNumber => {
                self.cursor.at = start;
                self.integer().map(ModifierValue::Number)
            }
            None => {
                let slot =
                    self.mnemonic.forms().find_map(|form| form.modifier(modifier)).unwrap_or(modifier.declaration());
                Err(explain::unknown_name(self, start, Table::of(slot), modifier.name()))
            }
        }
    }
}
