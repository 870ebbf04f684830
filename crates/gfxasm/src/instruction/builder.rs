//! An instruction from typed operands.

use super::Operand;
use crate::{Instruction, Target};
use arrayvec::ArrayVec;
use gfxasm_isa::{
    self as isa, Argument, Given, Mnemonic, Modifier, ModifierArgument, ModifierValue, RegisterFile, Request, Style,
    Table, Word,
};
use gfxasm_syntax::{Error, describe_modifier, explain_request, unknown_mnemonic};
use std::fmt;

/// More operands, and more modifiers, than any form has.
const MOST: usize = 18;

/// What a [`BuildError`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Culprit {
    /// The mnemonic, or the instruction as a whole.
    Whole,
    /// The operand that was added after this many others.
    Operand(usize),
    /// The modifier that was added after this many others.
    Modifier(usize),
}

/// Why a [`Builder`] has no instruction.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BuildError {
    /// What is at fault.
    pub culprit: Culprit,
    /// The cause, in the assembler's words.
    pub message: String,
    /// The correction.
    pub help: Option<String>,
}

impl BuildError {
    fn worded(culprit: Culprit, error: Error) -> Self {
        Self { culprit, message: error.0.message, help: error.0.help }
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.culprit {
            Culprit::Whole => {}
            Culprit::Operand(index) => write!(f, "operand {}: ", index + 1)?,
            Culprit::Modifier(index) => write!(f, "modifier {}: ", index + 1)?,
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, "; {help}"))
    }
}

impl std::error::Error for BuildError {}

/// Encodes an instruction from operands in their written order. It chooses the form and makes the checks that the
/// assembler would, and allocates only for an error.
///
/// ```
/// use gfxasm::instruction::{Builder, Culprit, sgpr, text, vgpr, vgprs};
/// use gfxasm::isa::Modifier;
///
/// let target = gfxasm::Target::from_id("gfx942")?;
/// let fma = Builder::new(&target, "v_fma_f32")
///     .operands([vgpr(0), -vgpr(1).abs(), sgpr(2)])
///     .operand(0.5)
///     .flag(Modifier::Clamp)
///     .finish()?;
/// assert_eq!(text(&fma), "v_fma_f32 v0, -|v1|, s2, 0.5 clamp");
///
/// let error = Builder::new(&target, "ds_read_b64").operands([vgprs(3, 2), vgpr(0)]).finish().unwrap_err();
/// assert_eq!((error.culprit, error.help.as_deref()), (Culprit::Operand(0), Some("write v[4:5]")));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Builder {
    target: Target,
    /// The mnemonic, or the first mistake.
    state: Result<Mnemonic, BuildError>,
    second: Option<Word>,
    operands: ArrayVec<Argument, MOST>,
    modifiers: ArrayVec<ModifierArgument, MOST>,
}

impl Builder {
    /// Starts an instruction. A suffix such as `_e64` narrows its forms.
    pub fn new(target: &Target, mnemonic: &str) -> Self {
        let state = Mnemonic::find(target.processor, mnemonic.as_bytes()).ok_or_else(|| unknown(target, mnemonic));
        Self { target: *target, state, second: None, operands: ArrayVec::new(), modifiers: ArrayVec::new() }
    }

    /// Adds an operand. One with a syntax of its own, such as a branch's distance in words or the counters of
    /// `s_waitcnt`, is the number in its field.
    pub fn operand(&mut self, operand: impl Into<Operand>) -> &mut Self {
        let Operand { argument, is_numbered } = operand.into();
        let (culprit, processor) = (Culprit::Operand(self.operands.len()), self.target.processor);
        if let Given::Register(register) = argument.value {
            let is_scalar = register.file == RegisterFile::Scalar;
            let end = if is_scalar { processor.sgprs().end } else { 256 };
            let exists = match is_scalar && !is_numbered {
                true => processor.scalar_name(register.first, register.count).is_some(),
                false => register.count != 0 && register.end() <= end,
            };
            if !exists {
                return self
                    .fail(culprit, format!("{processor} has no such registers: their numbers end at {}", end - 1));
            } else if argument.forced.is_some() {
                return self.fail(culprit, "only a number can be a literal".into());
            }
        }
        match self.operands.try_push(Argument { second: self.second.is_some(), ..argument }) {
            Ok(()) => self,
            Err(_) => self.fail(culprit, "no instruction has this many operands".into()),
        }
    }

    /// Adds several operands.
    pub fn operands(&mut self, operands: impl IntoIterator<Item = Operand>) -> &mut Self {
        operands.into_iter().fold(self, Self::operand)
    }

    /// Adds the scattered address of an image, `[v4, v9, v2]`. Each part counts as an operand.
    pub fn address_list(&mut self, parts: &[Operand]) -> &mut Self {
        let listed =
            |part: &Operand| Operand { argument: Argument { listed: parts.len() > 1, ..part.argument }, ..*part };
        self.operands(parts.iter().map(listed))
    }

    /// Starts the second half of a dual issue, as `::` does.
    pub fn dual(&mut self, mnemonic: &str) -> &mut Self {
        if self.second.is_some() {
            return self.fail(Culprit::Whole, "a dual issue has two instructions".into());
        }
        let named = Mnemonic::find(self.target.processor, mnemonic.as_bytes()).map(Mnemonic::first_form);
        self.second = named.map(isa::FormId::name).or_else(|| Word::find(mnemonic.as_bytes()));
        if self.second.is_none() && self.state.is_ok() {
            self.state = Err(unknown(&self.target, mnemonic));
        }
        self
    }

    /// Adds a modifier that has no value, such as `glc`.
    pub fn flag(&mut self, modifier: Modifier) -> &mut Self {
        match modifier.declaration().style {
            Style::Flag => self.modifier(modifier, 1),
            _ => self.fail(self.next_modifier(), format!("{} needs a value", modifier.name())),
        }
    }

    /// Adds a modifier by the number in its field. In a list such as `op_sel`, the first element is bit 0.
    pub fn modifier(&mut self, modifier: Modifier, value: impl Into<i64>) -> &mut Self {
        self.push(modifier, ModifierValue::Number(value.into()))
    }

    /// Adds a modifier by the name of its value, as in `dst_sel:WORD_1`.
    pub fn named(&mut self, modifier: Modifier, name: &str) -> &mut Self {
        match Word::find(name.as_bytes()) {
            Some(word) => self.push(modifier, ModifierValue::Word(word)),
            None => self.refuse_value(modifier, name),
        }
    }

    /// Adds an output modifier or a DPP control by its own name and number, as in `mul:2` or `row_shr:1`.
    pub fn choice(&mut self, modifier: Modifier, name: &str, number: Option<i64>) -> &mut Self {
        let (table, processor) = (Table::of(modifier.declaration()), self.target.processor);
        let word = Word::find(name.as_bytes()).filter(|_| modifier.declaration().style == Style::Choice);
        match word.and_then(|word| word.value(table, processor, number)) {
            Some(value) => self.modifier(modifier, value),
            None => self.refuse_value(modifier, &number.map_or(name.to_owned(), |number| format!("{name}:{number}"))),
        }
    }

    /// Encodes the instruction, or reports the first mistake.
    pub fn finish(&self) -> Result<Instruction, BuildError> {
        let mnemonic = *self.state.as_ref().map_err(Clone::clone)?;
        let request = Request { mnemonic, second: self.second, operands: &self.operands, modifiers: &self.modifiers };
        let instruction = isa::encode(&self.target, &request).map_err(|mismatch| {
            let culprit = match mismatch.culprit {
                isa::Culprit::Whole => Culprit::Whole,
                isa::Culprit::Operand { argument, .. } => Culprit::Operand(argument.into()),
                isa::Culprit::Modifier(index) => Culprit::Modifier(index.into()),
            };
            BuildError::worded(culprit, explain_request(&self.target, &request, mismatch))
        })?;
        self.check_controls(&instruction).map(|()| instruction)
    }

    /// Text can only name a control that exists, and the encoder relies on that.
    fn check_controls(&self, instruction: &Instruction) -> Result<(), BuildError> {
        for (index, &(modifier, value)) in self.modifiers.iter().enumerate() {
            let slot = instruction.id().modifier(modifier).filter(|slot| slot.style == Style::Choice);
            if let (Some(slot), ModifierValue::Number(number)) = (slot, value)
                && number != i64::from(slot.default)
                && Table::of(slot).word_for(self.target.processor, number as u32).is_none()
            {
                return Err(BuildError {
                    culprit: Culprit::Modifier(index),
                    message: format!("{number:#x} is no value of {}", modifier.name()),
                    help: Some(format!("it takes {}", describe_modifier(self.target.processor, slot))),
                });
            }
        }
        Ok(())
    }

    fn next_modifier(&self) -> Culprit {
        Culprit::Modifier(self.modifiers.len())
    }

    fn push(&mut self, modifier: Modifier, value: ModifierValue) -> &mut Self {
        match self.modifiers.try_push((modifier, value)) {
            Ok(()) => self,
            Err(_) => self.fail(self.next_modifier(), "no instruction has this many modifiers".into()),
        }
    }

    fn refuse_value(&mut self, modifier: Modifier, value: &str) -> &mut Self {
        let (value, name, processor) = (value.escape_debug(), modifier.name(), self.target.processor);
        self.fail(self.next_modifier(), format!("{value} is no value of {name} on {processor}"))
    }

    #[cold]
    fn fail(&mut self, culprit: Culprit, message: String) -> &mut Self {
        if self.state.is_ok() {
            self.state = Err(BuildError { culprit, message, help: None });
        }
        self
    }
}

#[cold]
fn unknown(target: &Target, mnemonic: &str) -> BuildError {
    BuildError::worded(Culprit::Whole, unknown_mnemonic(target.processor, mnemonic.as_bytes(), 0..0))
}
