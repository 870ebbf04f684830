//! Bit layouts: the fixed bits and the named fields of a format.

use crate::processors::Processor;
use crate::source::{Error, Line, expand_braces, number};
use gfxasm_form::{Classes, Field, Piece};
use std::collections::HashMap;

/// A named field, with the operand codes that it takes.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub field: Field,
    pub classes: Classes,
    pub signed: bool,
    /// The bits of its value, with those that are skipped at the top.
    pub length: u8,
}

impl Place {
    /// Reads `BITS`, `CLASSES@BITS` or `signed@BITS`.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (takes, bits) = text.split_once('@').unwrap_or(("", text));
        let (signed, field) = (takes == "signed", parse_field(bits)?);
        let classes = if signed { Classes(0) } else { parse_classes(takes)? };
        let skipped = bits.rsplit(',').take_while(|run| *run == "_").count();
        Ok(Self { field, classes, signed, length: field.width() as u8 + skipped as u8 })
    }
}

/// Bits that a form starts from.
#[derive(Clone, Copy, Default)]
pub struct Pattern {
    pub value: u128,
    /// The bits that must match. The others are presets.
    pub mask: u128,
}

impl Pattern {
    pub fn set(&mut self, field: &Field, value: u32, fixed: bool) -> Result<(), String> {
        let stored = value ^ u32::from(field.xor);
        if stored & !field.covered != 0 {
            return Err(format!("{value:x} does not fit its field"));
        }
        for piece in field.pieces() {
            let mask = piece.place(u32::MAX);
            let changed = if fixed { mask } else { mask & !self.mask };
            self.value = self.value & !changed | piece.place(stored) & changed;
            self.mask |= if fixed { mask } else { 0 };
        }
        Ok(())
    }

    /// Applies `31:26=110100`, or the preset `55~1`.
    pub fn set_bits(&mut self, word: &str) -> Result<(), String> {
        let (bits, value) = word.split_once(['=', '~']).ok_or(format!("'{word}' has no value"))?;
        self.set(&parse_field(bits)?, number(value, 2)?, word.contains('='))
    }
}

#[derive(Clone, Default)]
pub struct Layout {
    pub pattern: Pattern,
    pub words: u8,
    pub places: HashMap<String, Place>,
    /// The code of `off`, by field.
    pub off_codes: HashMap<String, u8>,
}

impl Layout {
    /// Gathers the lines for one name and processor. It is `None` if there are none.
    pub fn read(lines: &[&Line], name: &str, processor: &Processor) -> Result<Option<Self>, Error> {
        let mut layout = None;
        let applies = |line: &&&Line| {
            processor.meets(&line.words[2]) && expand_braces(&line.words[1]).iter().any(|named| named == name)
        };
        for line in lines.iter().filter(applies) {
            for word in &line.words[3..] {
                layout.get_or_insert_with(Self::default).add(word).map_err(|message| line.error(message))?;
            }
        }
        Ok(layout)
    }

    /// Takes over all that `later` states.
    pub fn overlay(&mut self, later: &Self) {
        self.pattern.value = self.pattern.value & !later.pattern.mask | later.pattern.value;
        self.pattern.mask |= later.pattern.mask;
        self.words = self.words.max(later.words);
        self.places.extend(later.places.iter().map(|(name, place)| (name.clone(), *place)));
    }

    /// The position of a one-bit field such as `src0_neg`.
    pub fn bit(&self, field: &str, suffix: &str) -> Option<u8> {
        self.places.get(&format!("{field}_{suffix}")).map(|place| place.field.pieces[0].at)
    }

    fn add(&mut self, word: &str) -> Result<(), String> {
        if word.starts_with(|c: char| c.is_ascii_digit()) {
            return self.pattern.set_bits(word);
        }
        let (names, value) = word.split_once('=').ok_or(format!("expected NAME=BITS, found '{word}'"))?;
        if names == "words" {
            self.words = number(value, 10)? as u8;
        } else if let Some(name) = names.strip_suffix("_off") {
            self.off_codes.insert(name.to_owned(), number(value, 16)? as u8);
        } else {
            let mut place = Place::parse(value)?;
            for name in expand_braces(names) {
                if self.places.insert(name.clone(), place).is_some() {
                    return Err(format!("another line of this layout also places '{name}'"));
                }
                let Piece { at, width, to, .. } = place.field.pieces[0];
                place.field.pieces[0] = Piece::new(at + 1, width, to);
            }
        }
        Ok(())
    }
}

/// Reads runs of bits, the least significant first: `7:0,~55`. `_` skips a bit of the value and `~` inverts one.
fn parse_field(text: &str) -> Result<Field, String> {
    let (mut field, mut to) = (Field::default(), 0);
    for run in text.split(',') {
        if run == "_" {
            to += 1;
            continue;
        }
        let bits = run.trim_start_matches('~');
        let (high, low) = bits.split_once(':').unwrap_or((bits, bits));
        let (high, low) = (number(high, 10)?, number(low, 10)?);
        if high < low || high / 32 != low / 32 || field.count == 4 {
            return Err(format!("'{text}' must be at most four runs HIGH:LOW, each within one word"));
        }
        let piece = Piece::new(low as u8, (high - low + 1) as u8, to);
        field.pieces[usize::from(field.count)] = piece;
        field.count += 1;
        field.covered |= piece.mask;
        field.xor |= u16::from(run.starts_with('~')) << to;
        to += piece.width;
    }
    Ok(field)
}

/// Reads letters of [`Classes::LETTERS`]. `S` is every scalar register.
pub fn parse_classes(letters: &str) -> Result<Classes, String> {
    let class = |letter: char| match Classes::LETTERS.find(letter) {
        Some(bit) => Ok(1 << bit),
        None if letter == 'S' => Ok(Classes::SCALAR.0),
        None => Err(format!("'{letter}' is not a class of operand")),
    };
    letters.chars().try_fold(Classes(0), |classes, letter| Ok(Classes(classes.0 | class(letter)?)))
}
