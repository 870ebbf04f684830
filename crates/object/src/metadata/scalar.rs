//! The types of YAML scalars, as LLVM infers them.

use super::Node;

/// The number or truth value that untagged text stands for, if it stands for one.
#[inline(always)]
pub fn infer(text: &[u8]) -> Option<Node<'static>> {
    match text {
        b"true" => Some(Node::Bool(true)),
        b"false" => Some(Node::Bool(false)),
        [b'0'..=b'9' | b'-' | b'+', ..] | [b'.', b'0'..=b'9', ..] => integer(text).or_else(|| float(text)),
        [b'i' | b'I', b'n' | b'N', b'f' | b'F', ..] | [b'n' | b'N', b'a' | b'A', b'n' | b'N'] => float(text),
        _ => None,
    }
}

pub fn integer(text: &[u8]) -> Option<Node<'static>> {
    let magnitude = text.trim_prefix(b"-");
    let (radix, digits) = match magnitude {
        [b'0', b'x' | b'X', digits @ ..] => (16, digits),
        [b'0', b'b' | b'B', digits @ ..] => (2, digits),
        [b'0', b'o', digits @ ..] => (8, digits),
        [b'0', ..] => (8, magnitude),
        _ => (10, magnitude),
    };
    let next =
        |value: u64, &digit: &u8| value.checked_mul(radix.into())?.checked_add((digit as char).to_digit(radix)?.into());
    match digits.iter().try_fold(0, next).filter(|_| !digits.is_empty())? {
        value if value == 0 || magnitude.len() == text.len() => Some(Node::Unsigned(value)),
        value => 0i64.checked_sub_unsigned(value).map(Node::Negative),
    }
}

pub fn float(text: &[u8]) -> Option<Node<'static>> {
    str::from_utf8(text).ok()?.parse().ok().map(Node::Float)
}
