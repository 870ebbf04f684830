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

/// Expands `a{b,c}d` to `abd` and `acd`.
pub(crate) fn expand_braces(word: &str) -> Vec<String> {
    let Some((before, (options, after))) = word.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?))) else {
        return vec![word.to_owned()];
    };
    options.split(',').flat_map(|option| expand_braces(&format!("{before}{option}{after}"))).collect()
}

/// `like_this` as `LikeThis`.
pub(crate) fn camel_case(name: &str) -> String {
    name.split('_').map(|part| part[..1].to_uppercase() + &part[1..]).collect()
}

/// Reads a number without a prefix.
pub(crate) fn number(text: &str, radix: u32) -> Result<u32, String> {
    u32::from_str_radix(text, radix).map_err(|_| format!("'{text}' is not a number in base {radix}"))
}

/// The lines that start with `keyword`, if each has at least `words` words.
pub(crate) fn statements<'a>(lines: &[&'a Line], keyword: &str, words: usize) -> Result<Vec<&'a Line>, Error> {
    let found: Vec<&Line> = lines.iter().copied().filter(|line| line.words[0] == keyword).collect();
    match found.iter().find(|line| line.words.len() < words) {
        Some(short) => Err(short.error("this line ends too early")),
        None => Ok(found),
    }
}
