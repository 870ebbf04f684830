//! The description as lines of words, and errors that name those lines.

use std::{fmt, fs, io, path::Path};

/// One statement of the description.
#[derive(Clone, Debug)]
pub struct Line {
    /// `file:line`, for messages.
    pub place: String,
    /// The text between blanks, without the comment.
    pub words: Vec<String>,
}

impl Line {
    pub(crate) fn error(&self, message: impl fmt::Display) -> Error {
        Error(format!("{}: {message}\n    {}", self.place, self.words.join(" ")))
    }
}

/// Why the description was refused.
#[derive(Debug)]
pub struct Error(pub String);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

/// Reads every `.isa` file in `folder`. A line that starts with a blank continues the one before it.
pub fn read_folder(folder: &Path) -> io::Result<Vec<Line>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "isa"));
    paths.sort();
    let mut lines: Vec<Line> = Vec::new();
    for path in paths {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        for (index, text) in fs::read_to_string(&path)?.lines().enumerate() {
            let code = text.split('#').next().unwrap_or_default();
            let words: Vec<String> = code.split_whitespace().map(str::to_owned).collect();
            match lines.last_mut() {
                Some(previous) if text.starts_with(' ') => previous.words.extend(words),
                _ if words.is_empty() => {}
                _ => lines.push(Line { place: format!("{name}:{}", index + 1), words }),
            }
        }
    }
    Ok(lines)
}
