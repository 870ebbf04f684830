//! Finds AMD GPU code objects in the files that ship them, and reads each one without copying it.
//!
//! ```no_run
//! let library = std::fs::read("librocrand.so")?;
//! for found in gfxasm_container::code_objects(&library) {
//!     let found = found?;
//!     for kernel in found.parse()?.kernels() {
//!         println!("{}", kernel.name.escape_ascii());
//!     }
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bundle;
mod code_object;
mod collect;
mod error;
mod find;
mod header;
mod host;
mod kernel;
mod note;
mod table;
mod window;

pub use bundle::MAX_BUNDLE_SIZE;
pub use code_object::{CodeObject, Location, Place, Relocation, Section, Symbol};
pub use error::Error;
pub use find::{CodeObjects, Found, Origin, code_objects, is_binary};
/// The constants of the ELF format.
pub use gfxasm_object::constants as elf;
pub use header::Header;
pub use kernel::{Function, Kernel, LEGACY_KERNEL};
pub use note::Note;
