//! Reads what the caller passes.

use crate::result::Failure;
use gfxasm::Toolchain;
use std::ffi::{CStr, c_char};

const RAW: u32 = 1;
pub const RELOCATABLE: u32 = 2;
pub const NEEDLESS: u32 = 4;
const NO_FILES: u32 = 8;

/// `gfxasm_symbol`
#[repr(C)]
struct Symbol {
    name: *const c_char,
    value: i64,
}

/// `gfxasm_options`
#[repr(C)]
pub struct Options {
    target: *const c_char,
    attributes: *const c_char,
    name: *const c_char,
    kernel: *const c_char,
    include_directories: *const *const c_char,
    include_directory_count: usize,
    symbols: *const Symbol,
    symbol_count: usize,
    flags: u32,
}

pub struct Request<'a> {
    pub toolchain: Toolchain,
    pub name: &'a str,
    pub kernel: Option<&'a str>,
    flags: u32,
}

pub unsafe fn items<'a, T>(start: *const T, count: usize) -> Result<&'a [T], Failure> {
    match count {
        0 => Ok(&[]),
        _ if start.is_null() => Err(Failure::bad_call("a pointer is null, and its size is not 0")),
        _ if count > isize::MAX as usize / size_of::<T>() => Err(Failure::bad_call("a size is beyond all memory")),
        _ => Ok(unsafe { std::slice::from_raw_parts(start, count) }),
    }
}

pub unsafe fn string<'a>(start: *const c_char) -> Result<Option<&'a str>, Failure> {
    let text = (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_str());
    text.transpose().map_err(|_| Failure::bad_call("a string in the options is not UTF-8"))
}

unsafe fn required<'a>(start: *const c_char) -> Result<&'a str, Failure> {
    unsafe { string(start) }?.ok_or_else(|| Failure::bad_call("the name of a symbol or folder is null"))
}

impl Request<'_> {
    pub unsafe fn read(options: *const Options) -> Result<Self, Failure> {
        // Null pointers and zeros are the defaults.
        let defaults = unsafe { std::mem::zeroed() };
        let options = unsafe { options.as_ref() }.unwrap_or(&defaults);
        let flags = options.flags;
        if flags & !(RAW | RELOCATABLE | NEEDLESS | NO_FILES) != 0 {
            return Err(Failure::bad_call("the flags have a bit that this version does not know"));
        }
        unsafe {
            let mut toolchain = Toolchain::new(string(options.target)?, string(options.attributes)?.unwrap_or(""))?;
            (toolchain.raw, toolchain.options.no_files) = (flags & RAW != 0, flags & NO_FILES != 0);
            for &folder in items(options.include_directories, options.include_directory_count)? {
                toolchain.options.include_directories.push(required(folder)?.into());
            }
            for symbol in items(options.symbols, options.symbol_count)? {
                toolchain.options.symbols.push((required(symbol.name)?.into(), symbol.value));
            }
            let name = string(options.name)?.unwrap_or("<source>");
            Ok(Self { toolchain, name, kernel: string(options.kernel)?, flags })
        }
    }

    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}
