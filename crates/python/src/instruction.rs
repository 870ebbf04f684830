//! Single instructions. Their parts become Python values only when asked for.

use crate::records::{Record, tuple};
use gfxasm::Target;
use gfxasm::instruction::{Step, register_name};
use gfxasm::isa::{self, DecodeError, Feature, Flag, MAX_LENGTH, Modifier, Operand, Register, RegisterFile, Slot};
use gfxasm::reference::snake_case;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyDict, PyFrozenSet, PyTuple};

#[pyclass(module = "gfxasm._native")]
pub struct Instructions {
    target: Target,
    code: PyBackedBytes,
    address: u64,
    offset: usize,
}

impl Instructions {
    pub fn new(target: Target, code: PyBackedBytes, address: u64) -> Self {
        Self { target, code, address, offset: 0 }
    }
}

#[pymethods]
impl Instructions {
    fn __iter__(this: Bound<'_, Self>) -> Bound<'_, Self> {
        this
    }

    fn __next__(&mut self) -> Option<Instruction> {
        let step = Step::at(&self.target, &self.code, self.offset)?;
        self.offset += step.bytes.len();
        Some(Instruction::new(self.address.wrapping_add(step.offset as u64), step.bytes, step.instruction))
    }
}

/// An instruction, or bytes that are none. `str` gives a statement that assembles to its bytes.
#[pyclass(frozen, module = "gfxasm")]
pub struct Instruction {
    #[pyo3(get)]
    address: u64,
    buffer: [u8; MAX_LENGTH],
    length: usize,
    decoded: Result<isa::Instruction, DecodeError>,
}

impl Instruction {
    fn new(address: u64, bytes: &[u8], decoded: Result<isa::Instruction, DecodeError>) -> Self {
        let mut buffer = [0; MAX_LENGTH];
        buffer[..bytes.len()].copy_from_slice(bytes);
        Self { address, buffer, length: bytes.len(), decoded }
    }

    pub fn parsed(instruction: isa::Instruction) -> Self {
        Self::new(0, instruction.bytes(), Ok(instruction))
    }
}

#[pymethods]
impl Instruction {
    #[getter]
    fn code(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    #[getter]
    fn mnemonic(&self) -> Option<&'static str> {
        self.decoded.as_ref().ok().map(isa::Instruction::mnemonic)
    }

    #[getter]
    fn operands<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let slots = self.decoded.iter().flat_map(|decoded| decoded.slots().map(move |slot| (decoded, slot)));
        let written = slots.filter(|(_, (slot, value))| !slot.listed || *value != Operand::Off);
        tuple(py, written.map(|(decoded, (slot, value))| operand(py, decoded, slot, value)))
    }

    #[getter]
    fn modifiers<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let modifiers = PyDict::new(py);
        for (decoded, slot) in self.decoded.iter().flat_map(|each| each.id().modifiers().map(move |slot| (each, slot)))
        {
            modifiers.set_item(Modifier::of(slot).name(), slot.range.read(&slot.field, decoded.bits()))?;
        }
        Ok(modifiers)
    }

    #[getter]
    fn effects<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.decoded.as_ref().ok().map(|decoded| effects(py, decoded)).transpose()
    }

    #[getter]
    fn branch_target(&self) -> Option<i128> {
        let offset = self.decoded.as_ref().ok()?.branch_offset()?;
        Some(i128::from(self.address) + self.length as i128 + i128::from(offset))
    }

    fn __str__(&self) -> String {
        let mut text = Vec::new();
        Step { offset: 0, bytes: self.code(), instruction: self.decoded }.print(&mut text);
        String::from_utf8_lossy_owned(text)
    }

    fn __repr__(&self) -> String {
        format!("<Instruction {:#x}: {}>", self.address, self.__str__())
    }
}

fn register<'py>(py: Python<'py>, target: &Target, register: Register) -> Record<'py> {
    let file = match register.file {
        RegisterFile::Scalar => "s",
        RegisterFile::Vector => "v",
        RegisterFile::Accumulator => "a",
    };
    record!(
        py,
        Register { name: register_name(target, register), file: file, first: register.first, count: register.count }
    )
}

fn operand<'py>(py: Python<'py>, instruction: &isa::Instruction, slot: &Slot, value: Operand) -> Record<'py> {
    let is_set = |bit: u8| bit != 0 && instruction.bits().bit(bit);
    let (kind, number, registers) = match value {
        Operand::Register(found) => ("register", None, Some(register(py, instruction.target(), found)?)),
        Operand::Constant(bits) => ("constant", Some(i128::from(bits)), None),
        Operand::Literal(bits) => ("literal", Some(bits.into()), None),
        Operand::Immediate(number) => ("immediate", Some(number.into()), None),
        _ => ("off", None, None),
    };
    record!(py, Operand {
        kind: kind,
        role: snake_case(slot.role),
        type: snake_case(slot.value_type),
        register: registers,
        value: number,
        neg: is_set(slot.neg),
        abs: is_set(slot.abs),
        sext: is_set(slot.sext),
    })
}

fn effects<'py>(py: Python<'py>, instruction: &isa::Instruction) -> Record<'py> {
    let (effects, target) = (instruction.effects(), instruction.target());
    let except = |access| {
        let used = effects.registers().iter().filter(|used| used.access != access);
        tuple(py, used.map(|used| register(py, target, used.register)))
    };
    let partly =
        effects.registers().iter().filter(|used| used.access != isa::Access::Read && used.part != isa::Part::Whole);
    let counters = effects.counters().iter().map(|counter| counter.name(target.has(Feature::Gfx12)));
    record!(
        py,
        Effects {
            reads: except(isa::Access::Write)?,
            writes: except(isa::Access::Read)?,
            partial_writes: tuple(py, partly.map(|used| register(py, target, used.register)))?,
            flags: PyFrozenSet::new(py, effects.flags().map(snake_case as fn(Flag) -> String))?,
            counters: PyFrozenSet::new(py, counters)?,
        }
    )
}
