//! The native part of the Python package. Its signatures and their meaning are in `package/gfxasm`.
#![cfg(feature = "extension")]

#[macro_use]
mod records;
mod instruction;
mod toolchain;

use pyo3::prelude::*;
use std::ffi::OsString;

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: gfxasm::HugePages = gfxasm::HugePages;

/// Runs the command line.
#[pyfunction]
fn run(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| gfxasm::cli::run(arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("PROCESSORS", Vec::from_iter(gfxasm::Processor::all().map(gfxasm::Processor::name)))?;
    module.add_class::<toolchain::Toolchain>()?;
    module.add_class::<instruction::Instruction>()?;
    module.add_class::<instruction::Instructions>()?;
    module.add_function(wrap_pyfunction!(run, module)?)
}
