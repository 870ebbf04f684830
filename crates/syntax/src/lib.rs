//! One instruction as text: parsing, printing and explaining mistakes.

mod cursor;
mod error;
mod exact;
mod explain;
mod memo;
mod parse;
mod parse_modifier;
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

pub use cursor::{Cursor, Number, hex_digit, is_blank, is_name_part, is_name_start};
pub use error::{Details, Error};
pub use exact::print_exact;
pub use explain::{describe_modifier, describe_slot, explain_request, processor_list, unknown_mnemonic};
pub use memo::{Memo, PADDING};
pub use parse::{Fixup, FixupKind, Parsed, is_mnemonic, parse};
pub use patience::Patience;
pub use print::{Names, print, print_register};
pub use records::mix;
pub use scope::{Extent, NoSymbols, Scope, Value};
pub use stencil::{LineBuffer, Stencils};
pub use text::{append_first, append_with, hex_digits};
