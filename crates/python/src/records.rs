//! Makes the plain values of `gfxasm._records`.

use gfxasm::assemble::{Diagnostic, Errors, Place};
use gfxasm::check::Finding;
use gfxasm::disassemble::{Argument, KernelSummary};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyTuple};

pub type Record<'py> = PyResult<Bound<'py, PyAny>>;

/// Calls a class of `gfxasm._records` with keywords.
macro_rules! record {
    ($py:expr, $class:ident { $($field:ident: $value:expr),* $(,)? }) => {{
        static CLASS: pyo3::sync::PyOnceLock<Py<pyo3::types::PyType>> = pyo3::sync::PyOnceLock::new();
        let fields = pyo3::types::PyDict::new($py);
        $(fields.set_item(pyo3::intern!($py, stringify!($field)), $value)?;)*
        CLASS.import($py, "gfxasm._records", stringify!($class))?.call((), Some(&fields))
    }};
}

pub fn tuple<'py>(py: Python<'py>, records: impl IntoIterator<Item = Record<'py>>) -> PyResult<Bound<'py, PyTuple>> {
    PyTuple::new(py, records.into_iter().collect::<PyResult<Vec<_>>>()?)
}

/// Python counts a line in characters.
fn place<'py>(py: Python<'py>, place: &Place) -> Record<'py> {
    record!(
        py,
        Place {
            file: &*place.file,
            line: place.line,
            column: place.text[..place.span.start].chars().count() + 1,
            length: place.text[place.span.clone()].chars().count(),
            text: &place.text,
        }
    )
}

pub fn diagnostic<'py>(py: Python<'py>, diagnostic: &Diagnostic) -> Record<'py> {
    let chain = diagnostic.chain.iter();
    let chain = chain.map(|origin| record!(py, Origin { message: &origin.message, place: place(py, &origin.place)? }));
    record!(
        py,
        Diagnostic {
            severity: diagnostic.severity.name(),
            message: &diagnostic.message,
            place: diagnostic.place.as_ref().map(|at| place(py, at)).transpose()?,
            help: &diagnostic.help,
            replacement: &diagnostic.replacement,
            chain: tuple(py, chain)?,
        }
    )
}

pub fn error(py: Python<'_>, errors: Errors) -> PyErr {
    let exception = || {
        let diagnostics = tuple(py, errors.diagnostics.iter().map(|each| diagnostic(py, each)))?;
        record!(py, Error { diagnostics: diagnostics })
    };
    exception().map_or_else(|failure| failure, PyErr::from_value)
}

pub fn finding<'py>(py: Python<'py>, object: Option<usize>, finding: &Finding) -> Record<'py> {
    record!(
        py,
        Finding {
            kind: finding.rule.kind.name(),
            rule: finding.rule.id,
            diagnostic: diagnostic(py, &finding.diagnostic)?,
            object: object,
            function: &finding.function,
            address: finding.site.address,
            instruction: &finding.site.instruction,
            cause_address: finding.cause.as_ref().map(|cause| cause.address),
            cure: PyTuple::new(py, &finding.cure)?,
        }
    )
}

pub fn kernel<'py>(py: Python<'py>, kernel: &KernelSummary, target: &str, code: &[u8]) -> Record<'py> {
    let argument = |argument: &Argument| {
        record!(
            py,
            Argument {
                name: &argument.name,
                type_name: &argument.type_name,
                kind: &argument.kind,
                offset: argument.offset,
                size: argument.size,
            }
        )
    };
    record!(
        py,
        Kernel {
            name: &kernel.name,
            target: target,
            address: kernel.address,
            code: PyBytes::new(py, code),
            wave_size: kernel.wave_size,
            vgprs: kernel.vgprs,
            agprs: kernel.agprs,
            sgprs: kernel.sgprs,
            lds: kernel.lds,
            scratch: kernel.scratch,
            kernarg_size: kernel.kernarg_size,
            workgroup_size: kernel.workgroup_size,
            occupancy: kernel.occupancy,
            arguments: tuple(py, kernel.arguments.iter().map(argument))?,
        }
    )
}
