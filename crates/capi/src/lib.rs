//! The C interface. `include/gfxasm.h` describes it, and its promises about pointers are what make each call safe.
#![expect(unsafe_code, reason = "C passes raw pointers")]

mod options;
mod result;
mod writer;

use gfxasm::assemble::{Input, Output};
use gfxasm::check::Checks;
use gfxasm::disassemble::Style;
use gfxasm::instruction::Step;
use gfxasm::{Target, Toolchain};
use options::{NEEDLESS, Options, RELOCATABLE, Request, items, string};
use result::{Failure, Owner, Status};
use std::cell::RefCell;
use std::ffi::{c_char, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;
use writer::{Callback, Writer};

#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: gfxasm::HugePages = gfxasm::HugePages;

/// Runs one call on an input, and turns every way to fail into a result.
unsafe fn call(
    input: *const u8,
    size: usize,
    options: *const Options,
    work: impl FnOnce(&[u8], Request<'_>) -> Result<Owner, Failure>,
) -> *mut Owner {
    let outcome = catch_unwind(AssertUnwindSafe(|| unsafe { work(items(input, size)?, Request::read(options)?) }));
    outcome.unwrap_or_else(|panic| Err(Failure::internal(&*panic))).unwrap_or_else(Owner::failed).into_raw()
}

#[unsafe(no_mangle)]
extern "C" fn gfxasm_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gfxasm_assemble(source: *const u8, size: usize, options: *const Options) -> *mut Owner {
    let work = |bytes: &[u8], request: Request<'_>| {
        let output = match (request.toolchain.raw, request.has(RELOCATABLE)) {
            (true, true) => return Err(Failure::bad_call("choose either GFXASM_RAW or GFXASM_RELOCATABLE")),
            (true, false) => Output::Raw,
            (false, true) => Output::Relocatable,
            (false, false) => Output::Loadable,
        };
        Ok(Owner::assembled(request.toolchain.assemble(&[Input { name: request.name, bytes }], output)?))
    };
    unsafe { call(source, size, options, work) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gfxasm_disassemble(binary: *const u8, size: usize, options: *const Options) -> *mut Owner {
    let work = |bytes: &[u8], request: Request<'_>| {
        let kernel = request.kernel.map(str::to_owned);
        Ok(Owner::text(request.toolchain.disassemble(bytes, kernel, None, Style::default())?))
    };
    unsafe { call(binary, size, options, work) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gfxasm_disassemble_to(
    binary: *const u8,
    size: usize,
    options: *const Options,
    callback: Option<Callback>,
    context: *mut c_void,
) -> *mut Owner {
    let work = |bytes: &[u8], request: Request<'_>| {
        let callback = callback.ok_or_else(|| Failure::bad_call("the writer is null"))?;
        let (mut writer, kernel) =
            (Writer { callback, context, has_stopped: false }, request.kernel.map(str::to_owned));
        match request.toolchain.write_listing(bytes, kernel, None, Style::default(), &mut writer) {
            Ok(()) => Ok(Owner::text(String::new())),
            Err(_) if writer.has_stopped => Err(Failure::stopped()),
            Err(errors) => Err(errors.into()),
        }
    };
    unsafe { call(binary, size, options, work) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gfxasm_check(input: *const u8, size: usize, options: *const Options) -> *mut Owner {
    let work = |bytes: &[u8], request: Request<'_>| {
        let checks = Checks { needless: request.has(NEEDLESS), ..Checks::default() };
        Ok(Owner::findings(&request.toolchain.check(request.name, bytes, checks)?))
    };
    unsafe { call(input, size, options, work) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gfxasm_free(result: *mut Owner) {
    drop((!result.is_null()).then(|| unsafe { Box::from_raw(result) }));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gfxasm_target_new(name: *const c_char, attributes: *const c_char) -> *mut Target {
    let read = || {
        let (name, attributes) = unsafe { (string(name).ok()?, string(attributes).ok()?) };
        Toolchain::new(name, attributes.unwrap_or_default()).ok()?.target().ok()
    };
    catch_unwind(read).ok().flatten().map_or(ptr::null_mut(), |target| Box::into_raw(Box::new(target)))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gfxasm_target_free(target: *mut Target) {
    drop((!target.is_null()).then(|| unsafe { Box::from_raw(target) }));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn gfxasm_disassemble_instruction(
    target: *const Target,
    code: *const u8,
    size: usize,
    text: *mut u8,
    capacity: usize,
    length: *mut usize,
) -> Status {
    thread_local!(static PRINTED: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) });
    // The caller's memory may not be initialised, so it is only ever written through its pointers.
    let set_length = |value| (!length.is_null()).then(|| unsafe { length.write(value) });
    let work = |printed: &mut Vec<u8>| {
        set_length(0);
        (capacity > 0 && !text.is_null()).then(|| unsafe { text.write(0) });
        let (Some(target), Ok(code), false) =
            (unsafe { target.as_ref() }, unsafe { items(code, size) }, text.is_null())
        else {
            return Status::BadCall;
        };
        let Some(step) = Step::at(target, code, 0) else { return Status::BadInput };
        set_length(step.bytes.len());
        printed.clear();
        step.print(printed);
        printed.push(0);
        if printed.len() > capacity {
            return Status::SmallBuffer;
        }
        unsafe { text.copy_from_nonoverlapping(printed.as_ptr(), printed.len()) };
        if step.instruction.is_ok() { Status::Ok } else { Status::BadInput }
    };
    catch_unwind(AssertUnwindSafe(|| PRINTED.with_borrow_mut(work))).unwrap_or(Status::InternalError)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_result() {
        let result = unsafe { Box::from_raw(call(ptr::null(), 0, ptr::null(), |_, _| panic!("the cause"))) };
        let message = unsafe { string((*result.view.diagnostics).message) }.ok().flatten().unwrap();
        assert_eq!((result.view.status, result.view.error_count), (Status::InternalError, 1));
        assert!(message.ends_with("the cause"), "{message}");
    }
}
