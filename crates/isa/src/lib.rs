//! AMD GPU instructions: targets, decoding, encoding and effects, all driven by the description in `spec/`.
#![no_std]

mod instruction;
mod processor;
mod target;
mod tables {
    use crate::processor::ProcessorRecord;
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));
}

pub use instruction::{DecodeError, Instruction, MAX_LENGTH, Operand, Register, RegisterFile, decode, encoded_length};
pub use processor::{Processor, Version};
pub use tables::Feature;
pub use target::{Halves, Setting, Target, TargetError};
