//! Why operands do not make an instruction. These are plain values; `gfxasm-syntax` puts them into words.

use crate::{FormId, Modifier};

/// What is wrong with an operand, a modifier or their combination.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// There are too few or too many operands.
    OperandCount,
    /// The operand is of a kind that its slot does not take.
    Class,
    /// The operand must be this many registers, where 0 is `off`.
    Width(u8),
    /// Its first register must be a multiple of this.
    Alignment(u8),
    /// The processor has no such register.
    NoSuchRegister,
    /// It needs `.l` or `.h`.
    NeedsHalf,
    /// It takes no `.l` or `.h`.
    TakesNoHalf,
    /// Only v0 to v127 fit.
    HighRegister,
    /// It takes no `neg`, `abs` or `sext`; the text says which.
    SourceModifier(&'static str),
    /// The number must lie between these two.
    Range(i64, i64),
    /// The float is too large or too small for the operand's type.
    FloatRange,
    /// The operand is an integer, and the float is not an inline constant.
    FloatAsInteger,
    /// The double has bits in its low half, which a 32-bit literal lacks.
    InexactDouble,
    /// The number is negative, and the hardware would fill its high half with zeros.
    ZeroExtended,
    /// The number needs a literal, and the operand takes none of that size.
    NoLiteral,
    /// `lit` does not say whether the literal has 32 or 64 bits.
    LiteralSize,
    /// Another operand has a different literal.
    SecondLiteral,
    /// The value must be known where it is written.
    Deferred,
    /// Its bits are fixed, or shared with something that wants them otherwise.
    Conflict,
    /// The form has no such modifier.
    UnknownModifier,
    /// The modifier was already written.
    Duplicate,
    /// The modifier's value has no place in its field, or no meaning.
    ModifierValue,
    /// This modifier must be written.
    Missing(Modifier),
    /// More scalar values are read than this many.
    ConstantBus(u8),
    /// A rule of the hardware, in words.
    Rule(&'static str),
}

impl Cause {
    /// Whether it would arise with any other register numbers, offsets and constants of the same classes.
    #[inline]
    pub(crate) fn ignores_numbers(self) -> bool {
        use Cause::*;
        matches!(
            self,
            OperandCount
                | Class
                | Width(_)
                | TakesNoHalf
                | SourceModifier(_)
                | NoLiteral
                | UnknownModifier
                | Missing(_)
        )
    }
}

/// What a mismatch points at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Culprit {
    /// The instruction as a whole.
    Whole,
    /// An operand.
    Operand {
        /// Its index among those written.
        argument: u8,
        /// Its index among the form's slots.
        slot: u8,
    },
    /// A modifier, by its index among those written.
    Modifier(u8),
}

/// The form that came nearest to fitting, and why it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// That form.
    pub form: FormId,
    /// Where it fails.
    pub culprit: Culprit,
    /// How it fails.
    pub cause: Cause,
}
