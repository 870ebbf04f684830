//! Reading inputs and writing outputs, where `-` is standard input or output.

use super::{Failure, Outcome};
use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Read, Write},
    ops::Deref,
    path::{Path, PathBuf},
};
use tempfile::NamedTempFile;

/// Smaller files are quicker to read than to map.
const MAPPED_FROM: u64 = 256 * 1024;

/// The bytes of an input.
pub enum Input {
    /// Copied into memory.
    Read(Vec<u8>),
    /// Mapped.
    Mapped(memmap2::Mmap),
}

impl Deref for Input {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        match self {
            Self::Read(bytes) => bytes,
            Self::Mapped(map) => map,
        }
    }
}

/// Whether a path stands for standard input or output.
pub fn is_standard(path: &Path) -> bool {
    path.as_os_str() == "-"
}

/// What messages call an input.
pub fn name(path: &Path) -> Cow<'_, str> {
    if is_standard(path) { "<stdin>".into() } else { path.to_string_lossy() }
}

/// Opens a file, or reads standard input.
pub fn read(path: &Path) -> Outcome<Input> {
    let open = || -> io::Result<Input> {
        let mut bytes = Vec::new();
        if is_standard(path) {
            io::stdin().lock().read_to_end(&mut bytes)?;
            return Ok(Input::Read(bytes));
        }
        let mut file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() >= MAPPED_FROM {
            // SAFETY: the map is only read, and outputs replace files by renaming, so gfxasm never changes one under
            // itself. Mapping lets `info` skip nearly all of a 1.3 GB library.
            #[allow(unsafe_code)]
            if let Ok(map) = unsafe { memmap2::Mmap::map(&file) } {
                return Ok(Input::Mapped(map));
            }
        }
        file.read_to_end(&mut bytes)?;
        Ok(Input::Read(bytes))
    };
    open().map_err(|error| Failure::in_file(path, error))
}

/// An output that replaces its file only at [`Output::finish`]. It is not buffered.
pub enum Output {
    /// Standard output.
    Standard(io::Stdout),
    /// A device or pipe, which cannot be replaced.
    Direct(File),
    /// A file beside the one that it will replace.
    Pending(NamedTempFile, PathBuf),
}

impl Output {
    /// Starts an output.
    pub fn create(path: &Path) -> Outcome<Self> {
        Self::open(path).map_err(|error| Failure::in_file(path, format_args!("cannot write: {}", error.kind())))
    }

    fn open(path: &Path) -> io::Result<Self> {
        if is_standard(path) {
            return Ok(Self::Standard(io::stdout()));
        }
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            return File::options().write(true).open(path).map(Self::Direct);
        }
        // A link stays a link: its target is what gets replaced.
        let path = if existing.is_some() && path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
        let folder = path.parent().unwrap_or(Path::new(""));
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let file = tempfile::Builder::new().prefix(".gfxasm").make_in(folder, create)?;
        if let Some(metadata) = existing {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        Ok(Self::Pending(file, path))
    }

    /// Puts the output in place.
    pub fn finish(mut self) -> Outcome {
        self.flush()?;
        match self {
            Self::Pending(file, path) => file.persist(&path).map(drop).map_err(|e| Failure::in_file(&path, e.error)),
            Self::Standard(_) | Self::Direct(_) => Ok(()),
        }
    }

    fn sink(&mut self) -> &mut dyn Write {
        match self {
            Self::Standard(out) => out,
            Self::Direct(file) => file,
            Self::Pending(file, _) => file.as_file_mut(),
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.sink().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink().flush()
    }
}

/// Writes a whole output, or leaves the file as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Outcome {
    let mut output = Output::create(path)?;
    output.write_all(bytes)?;
    output.finish()
}
