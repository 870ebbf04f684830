//! Where a modifier is encoded, and how it is shown.

use crate::{Field, Range, named_enum};

named_enum! {
    /// How a modifier's value is written.
    Style {
        /// Its name alone: `glc`.
        Flag,
        /// `offset:16`.
        Decimal,
        /// `dmask:0xf`.
        Hex,
        /// Decimal up to 10, then hex.
        Small,
        /// `op_sel:[0,1]`.
        List,
        /// A name from a table: `dst_sel:WORD_1`.
        Named,
        /// A name from a table, or its number.
        NamedOrNumber,
        /// The name from a table stands for the modifier's own: `mul:2`, `row_shr:1`.
        Choice,
        /// `dpp8:[7,6,5,4,3,2,1,0]`.
        Lanes,
        /// `format:[BUF_FMT_32_FLOAT]`.
        Format,
        /// `offset:swizzle(SWAP,2)`.
        Swizzle,
    }
}

/// One modifier that a form takes, in one line of the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(align(64))]
pub struct ModifierSlot {
    /// Which one, as the number of its `Modifier`.
    pub id: u8,
    /// How it is written.
    pub style: Style,
    /// The number of the `Table` that names its values.
    pub table: u8,
    /// The numbers that it takes.
    pub range: Range,
    /// Where it is encoded.
    pub field: Field,
    /// The elements of its list.
    pub length: u8,
    /// Its value when it is not written.
    pub default: u8,
    /// It is printed even then.
    pub always: bool,
    /// It must be written.
    pub required: bool,
    /// It exists only where registers are written with their halves.
    pub with_halves: bool,
}

impl ModifierSlot {
    /// Whether the text of each of its values is spelled at build time. The others are offsets, formats and lanes.
    #[inline]
    pub fn has_phrases(&self) -> bool {
        self.field.width() <= 9 && self.range != Range::Signed && self.style < Style::Lanes
    }
}
