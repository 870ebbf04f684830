//! AMD GPU instructions: targets, decoding, encoding and effects, all driven by the description in `spec/`.
#![no_std]

mod argument;
mod bits;
mod constant;
mod decode;
mod decode_operand;
mod draft;
mod effects;
mod encode;
mod encode_operand;
mod exchange;
mod form;
mod free;
mod instruction;
mod locate;
mod mismatch;
mod phrasebook;
mod preload;
mod processor;
mod register;
mod renumber;
mod rules;
mod sample;
mod skeleton;
mod target;
mod width;
mod words;
mod tables {
    use crate::processor::ProcessorRecord;
    use gfxasm_form::*;

    #[repr(align(64))]
    pub(crate) struct Aligned<const SIZE: usize>(pub [u8; SIZE]);

    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

pub use argument::{Argument, Forced, Given, ModifierArgument, ModifierValue};
pub use bits::set_bits;
pub use constant::{inline_code, inline_value};
pub use decode::{DecodeError, decode, encoded_length, formats};
pub use effects::{Counters, Effects, Part, RegisterUse};
pub use encode::{Request, encode, encode_into, encode_unchecked};
pub use form::FormId;
pub use free::FreeBits;
pub use gfxasm_form::{
    Access, Bits, Classes, Counter, Encoding, Extension, Field, Flag, Form, Format, Half, Kind, Meaning, ModifierSlot,
    Off, Presence, Range, Role, Rule, Run, Slot, Style, ValueType, Width, code, scalar_alignment,
};
#[doc(hidden)]
pub use gfxasm_form::{Item, Part as StepPart, Step, phrase};
pub use instruction::{Instruction, MAX_LENGTH, Operand, Spelling};
#[doc(hidden)]
pub use locate::{Decoder, Guess, Located, Window};
pub use mismatch::{Cause, Culprit, Mismatch};
#[doc(hidden)]
pub use phrasebook::{FormText, Phrase, Phrasebook};
#[doc(hidden)]
pub use preload::preload;
pub use processor::{Processor, Version};
pub use register::{Register, RegisterFile, ScalarName};
pub use renumber::IntegerClass;
pub use sample::Choose;
pub use tables::{FORM_COUNT, Feature, Modifier, Table};
pub use target::{Halves, Setting, Target, TargetError};
#[doc(hidden)]
pub use words::{LikelyMnemonic, LikelyWord};
pub use words::{Mnemonic, Name, Word, deposit_bits, extract_bits};
