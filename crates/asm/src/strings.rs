//! Quoted text and names.

use crate::reader;
use gfxasm_syntax::{Cursor, Error};
use std::borrow::Cow;

/// Reads a string and gives what is between its quotes, as written.
pub fn raw<'a>(cursor: &mut Cursor<'a>) -> Result<&'a [u8], Error> {
    if cursor.peek() != b'"' {
        return Err(cursor.unexpected("a string in double quotes"));
    }
    let unclosed = || Error::new(cursor.at..cursor.text.len(), "this string has no closing quote");
    let contents = reader::quoted(cursor.text, cursor.at).ok_or_else(unclosed)?;
    cursor.at = contents.end + 1;
    Ok(&cursor.text[contents])
}

/// Reads a string and gives the bytes that it stands for.
pub fn decoded<'a>(cursor: &mut Cursor<'a>) -> Result<Cow<'a, [u8]>, Error> {
    let contents = raw(cursor)?;
    if !contents.contains(&b'\\') {
        return Ok(contents.into());
    }
    let mut inner = Cursor { text: &cursor.text[..cursor.at - 1], at: cursor.at - 1 - contents.len() };
    let mut bytes = Vec::with_capacity(contents.len());
    while let Some(&byte) = inner.rest().first() {
        inner.at += 1;
        bytes.push(if byte == b'\\' { escape(&mut inner)? } else { byte });
    }
    Ok(bytes.into())
}

/// Reads a string as text for people.
pub fn text(cursor: &mut Cursor<'_>) -> Result<String, Error> {
    Ok(String::from_utf8_lossy(&decoded(cursor)?).into_owned())
}

fn control_character(letter: u8) -> Option<u8> {
    b"bfnrt".iter().position(|&known| known == letter).map(|at| b"\x08\x0c\n\r\t"[at])
}

fn escape(cursor: &mut Cursor<'_>) -> Result<u8, Error> {
    let (start, letter) = (cursor.at - 1, cursor.byte(0));
    cursor.at += usize::from(!letter.is_ascii_digit());
    let (radix, most_digits) = match letter {
        b'x' | b'X' => (16, usize::MAX),
        b'0'..=b'7' => (8, 3),
        b'"' | b'\\' => return Ok(letter),
        _ => {
            let unknown = || Error::new(start..start + 2, "unknown escape").with_help("a backslash is written \\\\");
            return control_character(letter).ok_or_else(unknown);
        }
    };
    let digits = cursor.rest().iter().take(most_digits).map_while(|&digit| (digit as char).to_digit(radix));
    let (count, value) = digits.fold((0, 0u32), |(count, value), digit| (count + 1, (value * radix + digit).min(256)));
    cursor.at += count;
    u8::try_from(value)
        .ok()
        .filter(|_| count > 0)
        .ok_or_else(|| Error::new(start..cursor.at, "this escape is not one byte"))
}

/// Reads a character such as `'a'` or `'\n'`.
pub fn character(cursor: &mut Cursor<'_>) -> Result<u8, Error> {
    let (value, length) = match *cursor.rest() {
        [_, b'\\', letter, b'\'', ..] => (control_character(letter).unwrap_or(letter), 4),
        [_, byte, b'\'', ..] => (byte, 3),
        _ => return Err(Error::new(cursor.at..cursor.at + 1, "expected one character between single quotes")),
    };
    cursor.at += length;
    Ok(value)
}

/// Reads a symbol's name, bare or in quotes.
#[inline]
pub fn name<'a>(cursor: &mut Cursor<'a>) -> Result<Cow<'a, [u8]>, Error> {
    match cursor.name() {
        [] if cursor.byte(0) == b'"' => quoted_name(cursor),
        [] => Err(cursor.unexpected("a name")),
        name => Ok(name.into()),
    }
}

/// Reads a string that is to name something in an object file.
pub fn quoted_name<'a>(cursor: &mut Cursor<'a>) -> Result<Cow<'a, [u8]>, Error> {
    let start = cursor.at;
    let name = decoded(cursor)?;
    if name.contains(&0) { Err(Error::new(start..cursor.at, "a name cannot hold a zero byte")) } else { Ok(name) }
}

/// A name as a message shows it.
pub fn show(name: &[u8]) -> String {
    const LONGEST: usize = 300;
    let more = if name.len() > LONGEST { "..." } else { "" };
    format!("'{}{more}'", String::from_utf8_lossy(&name[..name.len().min(LONGEST)]))
}
