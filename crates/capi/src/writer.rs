//! Output through the caller's function.

use std::ffi::{c_int, c_void};
use std::io;

/// `gfxasm_writer`
pub type Callback = unsafe extern "C" fn(*mut c_void, *const u8, usize) -> c_int;

pub struct Writer {
    pub callback: Callback,
    pub context: *mut c_void,
    pub has_stopped: bool,
}

// The header says that calls may come from any thread.
unsafe impl Send for Writer {}

impl io::Write for Writer {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.has_stopped = self.has_stopped || unsafe { (self.callback)(self.context, text.as_ptr(), text.len()) } != 0;
        if self.has_stopped { Err(io::ErrorKind::Other.into()) } else { Ok(text.len()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
