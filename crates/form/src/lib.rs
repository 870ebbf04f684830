//! The records of the instruction tables. The generator proves its claims on the same types, with the same methods,
//! that encode and decode later use. They hold no pointers, so the tables need no work at start-up.
#![no_std]

mod caveat;
mod content;
mod effect;
mod field;
mod form;
mod length;
mod letters;
mod lookup;
mod modifier;
mod outline;
mod slot;
mod step;

pub use caveat::Caveats;
pub use content::{Content, Half, Switch, scalar_alignment};
pub use effect::{Counter, Flag};
pub use field::{Bits, Field, Piece, Range};
pub use form::{Encoding, Extension, Form, Rule, Span};
pub use length::{CodeTest, Format, Sources};
pub use letters::{Letters, MOST_REGISTERS, Run};
pub use lookup::{Meaning, Models, Sample, Word};
pub use modifier::{ModifierSlot, Style};
pub use outline::{Choice, EXTENSION_CODES, Frame, Index, Outline, Pattern, Rows};
pub use slot::{Access, Classes, Kind, Off, Presence, Role, Slot, ValueType, Width, code, written_slots};
pub use step::{Item, Part, Step, WordNumber, phrase};

/// Declares an enum whose variants the description names in snake case.
macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            /// Every variant.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Finds a variant by its name, without regard to case or underscores.
            pub fn from_name(name: &str) -> Option<Self> {
                let letters = || name.bytes().filter(|&byte| byte != b'_');
                let is = |variant: &str| variant.bytes().map(|byte| byte.to_ascii_lowercase()).eq(letters());
                [$(stringify!($variant)),*].into_iter().position(is).map(|index| Self::ALL[index])
            }
        }
    };
}
pub(crate) use named_enum;
