//! What a token stands for.

use gfxasm_isa::{Argument, IntegerClass, Modifier, Register};

/// A class in the high half, and a number in the low one. Tokens of one class differ only in their numbers, and a
/// token with no number has a class of its own.
///
/// From its lowest bit, a class has six bits that count registers, two for their file, and the token's details.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Meaning(pub u64);

const NO_FILE: u32 = 3 << 6;
const DECIMAL: u32 = 1 << 30;
const OWN_CLASS: u32 = 1 << 31;

impl Meaning {
    fn new(class: u32, number: u32) -> Self {
        Self(u64::from(class) << 32 | u64::from(number))
    }

    /// What follows a token must not join it, whichever of its class it is, so the class has both its ends.
    fn with_number(text: &[u8], registers: u32, details: u32, number: u32) -> Self {
        let first = text.first().filter(|byte| !byte.is_ascii_digit()).map_or(0, |&byte| u32::from(byte));
        Self::new(details << 17 | u32::from(text.ends_with(b",")) << 16 | first << 8 | registers, number)
    }

    /// `serial` tells it from all others, and has at most 23 bits.
    pub fn without_number(serial: u32) -> Self {
        Self::new(OWN_CLASS | serial << 8 | NO_FILE, 0)
    }

    pub fn register(text: &[u8], register: Register, argument: &Argument) -> Self {
        let flags = [argument.negate, argument.absolute, argument.sign_extend].map(u32::from);
        let details =
            flags.into_iter().fold(register.half.map_or(0, |half| 1 + half as u32), |all, flag| all << 1 | flag);
        Self::with_number(text, (register.file as u32) << 6 | u32::from(register.count), details, register.first.into())
    }

    pub fn integer(text: &[u8], class: IntegerClass, number: u32) -> Self {
        let digits = text.trim_suffix(b",");
        let is_decimal = digits.iter().all(u8::is_ascii_digit) && (digits[0] != b'0' || digits.len() == 1);
        Self(
            Self::with_number(text, NO_FILE, class as u32, number).0 | u64::from(DECIMAL * u32::from(is_decimal)) << 32,
        )
    }

    pub fn modifier(text: &[u8], modifier: Modifier, number: u32) -> Self {
        Self::with_number(text, NO_FILE, 1 << 8 | modifier as u32, number)
    }

    #[inline(always)]
    pub fn class(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// Whether only one text has it.
    pub fn is_unique(self) -> bool {
        self.class() & (OWN_CLASS | DECIMAL) != 0
    }

    /// The file of its registers, or 3, and how many they are.
    pub fn registers(self) -> (u8, u8) {
        (self.class() as u8 >> 6, self.class() as u8 & 0x3f)
    }
}
