//! One instruction.

use crate::{Forced, FormId, Modifier, Register, Target};
use gfxasm_form::{Bits, Form, Kind, Range, Role, Rule, Slot};

/// The length of the longest instruction, in bytes.
pub const MAX_LENGTH: usize = 20;

/// One instruction: its form, its bytes and the target that gives them their meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub(crate) bits: Bits,
    pub(crate) target: Target,
    pub(crate) id: FormId,
    pub(crate) words: u8,
    /// Without its literal.
    pub(crate) form_words: u8,
    pub(crate) spelling: Spelling,
}

/// How an instruction was written, where its bits do not tell. LLVM echoes these; a decoded instruction has none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spelling {
    /// It was encoded from operands.
    pub is_written: bool,
    /// The width of an image's address, or 0.
    pub address_width: u8,
    /// What wrapped its literal.
    pub forced: Option<Forced>,
    /// `op_sel` was written.
    pub has_op_sel: bool,
    /// Its immediate or its literal was below 0.
    pub is_negative: bool,
    /// A preferred form would have taken it with other numbers.
    pub is_fallback: bool,
}

/// The value of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operand {
    /// Registers.
    Register(Register),
    /// An inline constant's value.
    Constant(u64),
    /// A value that follows the instruction's fields, as its last 4 or 8 bytes.
    Literal(u64),
    /// A number held in a field.
    Immediate(i64),
    /// `off`, or a part of an image's address that this image does not need.
    Off,
}

impl Instruction {
    #[inline]
    pub(crate) fn new(target: Target, id: FormId, bits: Bits, [form_words, words]: [u8; 2]) -> Self {
        Self { bits, target, id, words, form_words, spelling: Spelling::default() }
    }

    /// One without bytes, for [`crate::encode_into`] to replace.
    #[inline]
    pub fn placeholder(target: &Target) -> Self {
        Self::new(*target, FormId(0), Bits::default(), [0; 2])
    }

    /// Its machine code.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bits.0[..usize::from(self.words) * 4]
    }

    /// Its machine code, for reading fields.
    #[inline]
    pub fn bits(&self) -> &Bits {
        &self.bits
    }

    /// The target that it is for.
    #[inline]
    pub fn target(&self) -> &Target {
        &self.target
    }

    /// Its form.
    #[inline]
    pub fn id(&self) -> FormId {
        self.id
    }

    /// Its form's record.
    #[inline]
    pub fn form(&self) -> &'static Form {
        self.id.record()
    }

    /// Its name on its processor, without a suffix such as `_e32`.
    #[inline]
    pub fn mnemonic(&self) -> &'static str {
        self.id.name().text()
    }

    /// Its operands in written order, without modifiers.
    #[inline]
    pub fn operands(&self) -> impl Iterator<Item = Operand> {
        self.slots().map(|(_, operand)| operand)
    }

    /// Its operands, each with the slot that says what it is for.
    #[inline]
    pub fn slots(&self) -> impl Iterator<Item = (&'static Slot, Operand)> {
        self.id.slots().map(|slot| (slot, self.operand(slot)))
    }

    /// The registers of its first operand with this role.
    pub fn register(&self, role: Role) -> Option<Register> {
        match self.operand(self.id.slots().find(|slot| slot.role == role)?) {
            Operand::Register(register) => Some(register),
            _ => None,
        }
    }

    /// The number in a modifier's field, or `None` if its form lacks the modifier.
    #[inline]
    pub fn modifier(&self, modifier: Modifier) -> Option<u32> {
        self.id.modifier(modifier).map(|slot| slot.field.read(&self.bits))
    }

    /// Whether it has a modifier that is not 0.
    #[inline]
    pub fn is_set(&self, modifier: Modifier) -> bool {
        self.modifier(modifier).is_some_and(|value| value != 0)
    }

    /// For a branch or `s_call`, the bytes from its end to its target. The field is its first two bytes.
    #[inline]
    pub fn branch_offset(&self) -> Option<i64> {
        let mut slots = self.id.slots().filter(|_| self.form().has(Rule::OwnSyntax));
        slots.find(|slot| slot.kind == Kind::Label).map(|slot| Range::Signed.read(&slot.field, &self.bits) * 4)
    }

    /// The length of its literal in bytes: 0, 4 or 8.
    #[inline]
    pub fn literal_length(&self) -> usize {
        usize::from(self.words - self.form_words) * 4
    }

    /// Whether it sets the bit of a modifier that its form lacks. LLVM's disassembler takes that for no instruction.
    #[inline]
    pub fn sets_reserved_bits(&self) -> bool {
        (self.bits.low() ^ self.form().value) as u64 & self.form().reserved != 0
    }

    /// Whether any modifier is required or differs from its default, or any source has `neg`, `abs` or `sext`.
    #[inline]
    pub fn is_modified(&self) -> bool {
        (self.bits.low() ^ self.form().value) & self.form().modifier_bits != 0 || self.form().required != 0
    }

    /// Whether it sets `neg`, `abs` or `sext` for one of its form's slots.
    #[inline(always)]
    pub fn modifies(&self, slot: &Slot) -> bool {
        self.source_modifiers(slot) != 0
    }

    /// Which of those it sets: 1 for `neg`, 2 for `abs` and 4 for `sext`.
    #[inline(always)]
    pub fn source_modifiers(&self, slot: &Slot) -> u8 {
        // They lie within 64 bits, and 0 stands for none.
        let is_set = |at: u8| (self.bits.low() as u64 & !1).wrapping_shr(at.into()) as u8 & 1;
        is_set(slot.neg) | is_set(slot.abs) << 1 | is_set(slot.sext) << 2
    }

    /// How it was written.
    #[inline]
    pub fn spelling(&self) -> Spelling {
        self.spelling
    }
}
