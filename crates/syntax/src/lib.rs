//! One instruction as text: parsing, printing and explaining mistakes.

mod cursor;
mod error;
mod exact;
mod explain;
mod memo;
mod mnemonic;
mod number;
mod parse;
mod parse_modifier;
mod parse_number;
mod parse_operand;
mod parse_register;
mod patience;
mod print;
mod print_modifier;
mod print_number;
mod records;
mod scope;
mod stencil;
mod symbolic;
mod text;

pub use cursor::{Cursor, is_blank, is_name_part, is_name_start};
pub use error::{Details, Error};
pub use exact::print_exact;
pub use explain::{describe_modifier, describe_slot, explain_request, processor_list, unknown_mnemonic};
pub use memo::{Memo, PADDING};
pub use mnemonic::is_mnemonic;
pub use number::{Number, hex_digit};
pub use parse::{Fixup, FixupKind, Parsed, parse};
pub use patience::Patience;
pub use print::{Names, print, print_register};
pub use records::mix;
pub use scope::{Extent, NoSymbols, Scope, Value};
pub use stencil::{LineBuffer, Stencils};
pub use text::{append_first, append_with, hex_digits};
