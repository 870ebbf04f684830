//! Reading inputs and writing outputs, where `-` is standard input or output.

use super::blocks::Blocks;
use super::{Failure, Outcome};
use std::{
    borrow::Cow,
    fs::{self, File},
    io::{self, Read, Write},
    ops::Deref,
    path::{Path, PathBuf},
};
use tempfile::TempPath;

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
        let file = File::open(path)?;
        let metadata = file.metadata()?;
        if metadata.is_file() && metadata.len() >= MAPPED_FROM {
            // SAFETY: the map is only read, and outputs replace files by renaming, so gfxasm never changes one under
            // itself. Mapping lets `info` skip nearly all of a 1.3 GB library.
            #[allow(unsafe_code)]
            if let Ok(map) = unsafe { memmap2::Mmap::map(&file) } {
                return Ok(Input::Mapped(map));
            }
        }
        // A known length saves asking for it again, and the read that finds the end. Files in /proc claim to have none.
        let length = if metadata.is_file() && metadata.len() != 0 { metadata.len() } else { u64::MAX };
        bytes.try_reserve_exact(metadata.len() as usize + 1)?;
        file.take(length).read_to_end(&mut bytes)?;
        Ok(Input::Read(bytes))
    };
    open().map_err(|error| Failure::in_file(path, error))
}

/// An output that replaces its file only at [`Output::finish`].
pub struct Output {
    blocks: Blocks<Box<dyn Write + Send>>,
    /// The file that is being written, and the one that it will replace.
    pending: Option<(TempPath, PathBuf)>,
}

fn reserving(file: File) -> Box<dyn Write + Send> {
    #[cfg(target_os = "linux")]
    let file = super::reserving::Reserving::from(file);
    Box::new(file)
}

/// Rust's own handle cuts each write at its last line end.
fn standard_output() -> io::Result<Box<dyn Write + Send>> {
    #[cfg(unix)]
    return Ok(reserving(std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned()?.into()));
    #[cfg(not(unix))]
    return Ok(Box::new(io::stdout()));
}

impl Output {
    /// Starts an output.
    pub fn create(path: &Path) -> Outcome<Self> {
        Self::open(path).map_err(|error| Failure::in_file(path, format_args!("cannot write: {}", error.kind())))
    }

    fn open(path: &Path) -> io::Result<Self> {
        if is_standard(path) {
            return Ok(Self { blocks: Blocks::new(standard_output()?), pending: None });
        }
        let existing = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
            // A device or a pipe cannot be replaced.
            return Ok(Self { blocks: Blocks::new(Box::new(File::options().write(true).open(path)?)), pending: None });
        }
        // A link stays a link: its target is what gets replaced.
        let path = if existing.is_some() && path.is_symlink() { path.canonicalize()? } else { path.to_owned() };
        let folder = path.parent().unwrap_or(Path::new(""));
        let create = |path: &Path| File::options().write(true).create_new(true).open(path);
        let file = tempfile::Builder::new().prefix(".gfxasm").make_in(folder, create)?;
        if let Some(metadata) = &existing {
            file.as_file().set_permissions(metadata.permissions())?;
        }
        let (file, temporary) = file.into_parts();
        // ext4 keeps a crash from losing both the old file and the new, but not if room was reserved.
        let file = if existing.is_some() { Box::new(file) } else { reserving(file) };
        Ok(Self { blocks: Blocks::new(file), pending: Some((temporary, path)) })
    }

    /// Puts the output in place.
    pub fn finish(mut self) -> Outcome {
        self.flush()?;
        let Some((temporary, path)) = self.pending else { return Ok(()) };
        temporary.persist(&path).map_err(|error| Failure::in_file(&path, error.error))
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.blocks.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.blocks.flush()
    }
}

/// Writes a whole output, or leaves the file as it was.
pub fn write(path: &Path, bytes: &[u8]) -> Outcome {
    let mut output = Output::create(path)?;
    output.write_all(bytes)?;
    output.finish()
}
