//! Whole sources and binaries. The work runs without the interpreter's lock.

use crate::instruction::{Instruction, Instructions};
use crate::records::{self, Record, error, tuple};
use gfxasm::assemble::{Errors, Input, Output};
use gfxasm::check::Checks;
use gfxasm::disassemble::{self, Chosen, KernelSummary, Style};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyString, PyTuple};
use std::{io, path::PathBuf};

/// The bytes of a `str` in UTF-8, or of `bytes`, without a copy.
fn contents<'a>(input: &'a Bound<'_, PyAny>) -> PyResult<&'a [u8]> {
    match input.cast::<PyString>() {
        Ok(text) => Ok(text.to_str()?.as_bytes()),
        Err(_) => Ok(input.cast::<PyBytes>()?.as_bytes()),
    }
}

/// The `write` method of a binary file.
struct Writer {
    write: Py<PyAny>,
    raised: Option<PyErr>,
}

impl io::Write for Writer {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = Python::attach(|py| {
            py.check_signals()?;
            self.write.bind(py).call1((PyBytes::new(py, bytes),))?.extract::<usize>()
        });
        written.map(|count| count.min(bytes.len())).map_err(|raised| {
            self.raised = Some(raised);
            io::ErrorKind::Other.into()
        })
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[pyclass(frozen, module = "gfxasm._native")]
pub struct Toolchain(gfxasm::Toolchain);

#[pymethods]
impl Toolchain {
    #[new]
    fn new(
        py: Python<'_>,
        target: Option<&str>,
        attributes: &str,
        raw: bool,
        include: Vec<PathBuf>,
        symbols: Vec<(String, i64)>,
    ) -> PyResult<Self> {
        let mut toolchain = gfxasm::Toolchain::new(target, attributes).map_err(|errors| error(py, errors))?;
        (toolchain.raw, toolchain.options.include_directories, toolchain.options.symbols) = (raw, include, symbols);
        Ok(Self(toolchain))
    }

    fn assemble<'py>(
        &self,
        py: Python<'py>,
        inputs: Vec<(String, Bound<'py, PyAny>)>,
        relocatable: bool,
    ) -> PyResult<(Bound<'py, PyBytes>, Bound<'py, PyTuple>, String)> {
        let inputs = inputs.iter().map(|(name, input)| Ok(Input { name, bytes: contents(input)? }));
        let inputs = inputs.collect::<PyResult<Vec<_>>>()?;
        let output = match (self.0.raw, relocatable) {
            (true, _) => Output::Raw,
            (_, true) => Output::Relocatable,
            _ => Output::Loadable,
        };
        let done = py.detach(|| self.0.assemble(&inputs, output)).map_err(|errors| error(py, errors))?;
        let warnings = tuple(py, done.warnings.iter().map(|warning| records::diagnostic(py, warning)))?;
        Ok((PyBytes::new(py, &done.bytes), warnings, String::from_utf8_lossy(&done.printed).into_owned()))
    }

    fn disassemble(
        &self,
        py: Python<'_>,
        binary: &[u8],
        kernel: Option<String>,
        index: Option<usize>,
        addresses: bool,
    ) -> PyResult<String> {
        let style = Style { addresses, ..Style::default() };
        py.detach(|| self.0.disassemble(binary, kernel, index, style)).map_err(|errors| error(py, errors))
    }

    fn disassemble_to(
        &self,
        write: Bound<'_, PyAny>,
        binary: &[u8],
        kernel: Option<String>,
        index: Option<usize>,
        addresses: bool,
    ) -> PyResult<()> {
        let (py, style) = (write.py(), Style { addresses, ..Style::default() });
        let mut writer = Writer { write: write.unbind(), raised: None };
        let listed = py.detach(|| self.0.write_listing(binary, kernel, index, style, &mut writer));
        listed.map_err(|errors| writer.raised.unwrap_or_else(|| error(py, errors)))
    }

    fn check<'py>(
        &self,
        name: &str,
        input: &Bound<'py, PyAny>,
        needless: bool,
        allow: Vec<String>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let (py, bytes, allowed) = (input.py(), contents(input)?, Vec::from_iter(allow.iter().map(String::as_str)));
        let found = py.detach(|| self.0.check(name, bytes, Checks { needless, allowed: &allowed }));
        let found = found.map_err(|errors| error(py, errors))?;
        found.iter().map(|(object, finding)| records::finding(py, *object, finding)).collect()
    }

    fn code_objects<'py>(
        &self,
        py: Python<'py>,
        binary: &[u8],
        kernel: Option<String>,
    ) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let mut objects = Vec::new();
        let each = |chosen: Chosen<'_>| {
            let kernels = kernels(&chosen);
            objects.push(Python::attach(|py| code_object(py, &chosen, &kernels).map(Bound::unbind)));
            Ok::<(), disassemble::Error>(())
        };
        py.detach(|| self.0.selection(kernel, None).visit(binary, each)).map_err(|cause| error(py, cause.into()))?;
        objects.into_iter().map(|object| Ok(object?.into_bound(py))).collect()
    }

    fn instructions(&self, py: Python<'_>, code: PyBackedBytes, address: u64) -> PyResult<Instructions> {
        Ok(Instructions::new(self.0.target().map_err(|errors| error(py, errors))?, code, address))
    }

    fn parse(&self, py: Python<'_>, text: &str) -> PyResult<Instruction> {
        let parsed = self.0.target().and_then(|target| {
            gfxasm::instruction::parse(&target, text).map_err(|cause| Errors::in_statement(text, cause))
        });
        parsed.map(Instruction::parsed).map_err(|errors| error(py, errors))
    }
}

fn kernels<'a>(chosen: &Chosen<'a>) -> Vec<(KernelSummary, &'a [u8])> {
    chosen.summaries().into_iter().zip(chosen.kernel_code()).collect()
}

fn code_object<'py>(py: Python<'py>, chosen: &Chosen<'_>, kernels: &[(KernelSummary, &[u8])]) -> Record<'py> {
    let target = chosen.target.map(|target| target.to_string());
    let kernel = |(summary, code): &(KernelSummary, &[u8])| {
        records::kernel(py, summary, target.as_deref().unwrap_or_default(), code)
    };
    record!(
        py,
        CodeObject {
            index: chosen.found.origin.index,
            target: &target,
            data: PyBytes::new(py, chosen.found.bytes()),
            kernels: tuple(py, kernels.iter().map(kernel))?,
        }
    )
}
