//! The command line.

use std::ffi::OsString;

/// Runs one command line and returns its exit status.
pub fn run(_arguments: Vec<OsString>) -> u8 {
    2
}
