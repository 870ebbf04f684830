//! `.include` and `.incbin`.

use super::whole;
use crate::assembler::{Assembler, Outcome, expect_end};
use crate::{CallKind, SourceFile, limits, strings};
use foldhash::HashMap;
use gfxasm_syntax::{Cursor, Error};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::{fs::File, ops::Range};

/// The files that have been read: by the including file and the name as written, and by path.
#[derive(Default)]
pub struct Includes {
    by_name: HashMap<(u32, String), u32>,
    by_path: HashMap<PathBuf, u32>,
}

impl Assembler<'_> {
    pub(super) fn include(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (file, span) = self.open(cursor)?;
        expect_end(cursor)?;
        let text = self.map.files[file as usize].text.clone();
        self.nested(CallKind::Include, None, file, span, |assembler| assembler.read_text(&text))
    }

    /// `.incbin name, skip, count`
    pub(super) fn include_bytes(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let (file, span) = self.open(cursor)?;
        let text = self.map.files[file as usize].text.clone();
        let mut bytes = &text[..];
        if cursor.eat(b',') && cursor.peek() != b',' {
            bytes = &bytes[self.number_in(cursor, "the number of bytes to skip", 0, bytes.len() as i64)? as usize..];
        }
        if cursor.eat(b',') {
            bytes = &bytes[..bytes.len().min(self.number_in(cursor, "the count", 0, i64::MAX)? as usize)];
        }
        self.ensure_memory(bytes.len() as u64, span)?;
        self.emit(bytes, whole(cursor))
    }

    /// Reads a file's name, and gives its place in the map.
    fn open(&mut self, cursor: &mut Cursor<'_>) -> Result<(u32, Range<usize>), Error> {
        cursor.peek();
        let start = cursor.at;
        let key = (self.position.file, strings::text(cursor)?);
        let span = start..cursor.at;
        if self.options.no_files {
            return Err(Error::new(span, "reading files is turned off"));
        } else if let Some(&file) = self.includes.by_name.get(&key) {
            return Ok((file, span));
        }
        let including = self.map.files[self.position.file as usize].name.clone();
        let given = self.options.include_directories.iter().map(PathBuf::as_path);
        let folders = [Path::new("")].into_iter().chain(given).chain(Path::new(&*including).parent());
        let Some(path) = folders.map(|folder| folder.join(&key.1)).find(|path| path.is_file()) else {
            // What follows would mostly be errors about the macros and symbols that the file defines.
            let error = self.fatal(span, format!("cannot find the file {}", strings::show(key.1.as_bytes())));
            return Err(error.with_help("name its folder with -I"));
        };
        let next = self.map.files.len() as u32;
        let file = *self.includes.by_path.entry(path.clone()).or_insert(next);
        if file == next {
            let text = read(&path, &self.options.open_files)
                .map_err(|cause| self.fatal(span.clone(), format!("cannot read {}: {cause}", path.display())))?;
            self.other_memory += text.len();
            self.ensure_memory(0, span.clone())?;
            self.map.files.push(SourceFile::new(path.to_string_lossy().into(), text.into()));
            self.out.dependencies.push(path);
        }
        self.includes.by_name.insert(key, file);
        Ok((file, span))
    }
}

fn read(path: &Path, open_files: &[(PathBuf, std::sync::Arc<[u8]>)]) -> io::Result<Vec<u8>> {
    let canonical = open_files.first().and_then(|_| path.canonicalize().ok());
    if let Some((_, text)) = open_files.iter().find(|(open, _)| Some(open) == canonical.as_ref()) {
        return Ok(text.to_vec());
    }
    let file = File::open(path)?;
    let size = file.metadata()?.len();
    if size > limits::MEMORY {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    let mut text = Vec::with_capacity(size as usize + 1);
    file.take(limits::MEMORY).read_to_end(&mut text)?;
    Ok(text)
}
