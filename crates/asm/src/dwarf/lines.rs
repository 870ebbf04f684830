//! `.file`, `.loc` and `.debug_line`.

use super::{ADDRESS_SIZE, CODE_UNIT, Chunk, Debug};
use crate::assembler::{Assembler, Outcome};
use crate::directives::{whole, wide_integer};
use crate::{CallKind, Position, strings};
use foldhash::HashMap;
use gfxasm_syntax::{Cursor, Error};
use std::collections::BTreeMap;

const LINE_BASE: i64 = -5;
const LINE_RANGE: u64 = 14;
const OPCODE_BASE: u64 = 13;

const COPY: u8 = 1;
const ADVANCE_PC: u8 = 2;
const ADVANCE_LINE: u8 = 3;
const SET_FILE: u8 = 4;
const SET_COLUMN: u8 = 5;
const NEGATE_STMT: u8 = 6;
const SET_ISA: u8 = 12;
const END_SEQUENCE: [u8; 3] = [0, 1, 1];
const SET_ADDRESS: [u8; 3] = [0, 1 + ADDRESS_SIZE, 2];
const SET_DISCRIMINATOR: u8 = 4;
/// The marks that hold for one row, with their opcodes.
const MARKS: [(&[u8], u8); 3] = [(b"basic_block", 7), (b"prologue_end", 10), (b"epilogue_begin", 11)];

#[derive(Clone, Default, PartialEq)]
struct File {
    directory: Vec<u8>,
    name: Vec<u8>,
    md5: Option<u128>,
    source: Option<Vec<u8>>,
}

#[derive(Clone, Copy, Default)]
struct Row {
    offset: u64,
    file: u32,
    line: u32,
    column: u32,
    isa: u32,
    discriminator: u32,
    not_statement: bool,
    marks: [bool; MARKS.len()],
}

#[derive(Default)]
pub struct Table {
    files: BTreeMap<u32, File>,
    /// The rows of each section, in the order of their first.
    sequences: Vec<(u32, Vec<Row>)>,
    sequence_of: HashMap<u32, usize>,
    /// The last `.loc`, and whether it still waits for its bytes.
    last: Row,
    pending: bool,
    pub memory: usize,
}

impl Debug {
    pub fn forget_pending_row(&mut self) {
        (self.lines.pending, self.wants_row) = (false, self.describes_source);
    }
}

impl Table {
    fn add_row(&mut self, (section, offset): (u32, u64), row: Row) {
        let index = *self.sequence_of.entry(section).or_insert(self.sequences.len());
        if index == self.sequences.len() {
            self.sequences.push((section, Vec::new()));
        }
        self.sequences[index].1.push(Row { offset, ..row });
        self.memory += size_of::<Row>();
    }

    pub fn sections(&self) -> Vec<u32> {
        self.sequences.iter().map(|&(section, _)| section).collect()
    }
}

impl Assembler<'_> {
    /// `.file "name"`, or `.file number "directory" "name" md5 sum source "text"`
    pub fn file(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        self.debug.lines.memory += cursor.text.len() + 128;
        if cursor.peek() == b'"' {
            // LLVM makes no symbol of the name on this target.
            return strings::raw(cursor).map(drop);
        }
        let number = small_number(cursor, "a file number or a name in quotes")?;
        let mut file = File { name: strings::quoted_name(cursor)?.into(), ..File::default() };
        if cursor.peek() == b'"' {
            file.directory = std::mem::replace(&mut file.name, strings::quoted_name(cursor)?.into());
        }
        while !cursor.at_end() {
            let mut start = *cursor;
            match cursor.name() {
                b"md5" => file.md5 = Some(wide_integer(cursor)?),
                b"source" => file.source = Some(strings::decoded(cursor)?.into()),
                _ => return Err(start.unexpected("md5 or source")),
            }
        }
        if std::mem::take(&mut self.debug.describes_source) {
            self.debug.lines = Table::default();
            self.debug.forget_pending_row();
        }
        if number == 0 {
            self.debug.version = 5;
        }
        match self.debug.lines.files.insert(number, file.clone()) {
            Some(earlier) if earlier != file && number != 0 => {
                Err(Error::new(whole(cursor), format!("file number {number} is already in use")))
            }
            _ => Ok(()),
        }
    }

    /// `.loc file line column options`
    pub fn location(&mut self, cursor: &mut Cursor<'_>) -> Outcome {
        let start = cursor.at;
        let file = small_number(cursor, "a file number")?;
        if !self.debug.lines.files.contains_key(&file) && (file != 0 || self.debug.version < 5) {
            return Err(Error::new(start..cursor.at, format!("no .file directive has the number {file}")));
        }
        let mut row = Row { file, not_statement: self.debug.lines.last.not_statement, ..Row::default() };
        for number in [&mut row.line, &mut row.column] {
            if cursor.peek().is_ascii_digit() {
                *number = small_number(cursor, "a number")?;
            }
        }
        while !cursor.at_end() {
            let mut start = *cursor;
            match cursor.name() {
                b"is_stmt" => row.not_statement = self.number_in(cursor, "is_stmt", 0, 1)? == 0,
                b"isa" => row.isa = self.number_in(cursor, "isa", 0, u32::MAX.into())? as u32,
                b"discriminator" => {
                    row.discriminator = self.number_in(cursor, "the discriminator", 0, u32::MAX.into())? as u32
                }
                name => match MARKS.iter().position(|&(mark, _)| mark == name) {
                    Some(mark) => row.marks[mark] = true,
                    None => return Err(start.unexpected("an option of .loc, such as is_stmt or prologue_end")),
                },
            }
        }
        self.add_pending_row();
        (self.debug.lines.last, self.debug.lines.pending, self.debug.wants_row) = (row, true, true);
        Ok(())
    }

    #[inline]
    pub fn add_pending_row(&mut self) {
        if self.debug.lines.pending {
            self.debug.lines.add_row(self.sections.here(), self.debug.lines.last);
            self.debug.forget_pending_row();
        }
    }

    pub fn add_instruction_row(&mut self) {
        if self.debug.describes_source {
            let (file, line) = self.source_line();
            self.debug.lines.add_row(self.sections.here(), Row { file, line, ..Row::default() });
        }
        self.add_pending_row();
    }

    /// The file number and line that `-g` gives the statement in hand: those of the outermost macro call.
    pub(super) fn source_line(&mut self) -> (u32, u32) {
        let calls = self.map.calls_to(self.position).filter(|call| call.kind != CallKind::Include);
        let Position { file, line, .. } = calls.last().map_or(self.position, |call| call.position);
        let first = u32::from(self.debug.version < 5);
        // Numbers cannot have gaps, so every file read so far gets one.
        for index in self.debug.lines.files.len()..=file as usize {
            self.debug
                .lines
                .files
                .insert(index as u32 + first, File { name: self.source_name(index), ..File::default() });
        }
        (file + first, line)
    }

    pub(super) fn source_name(&self, file: usize) -> Vec<u8> {
        let given = self.options.dwarf.main_file.as_deref().filter(|_| file == 0);
        given.unwrap_or(&self.map.files[file].name).into()
    }

    /// Gives where the table starts, if there is one.
    pub(super) fn write_line_table(&mut self, sizes: &[u64]) -> Result<Option<(u32, u64)>, Error> {
        let (version, mut chunk) = (self.debug.version, Chunk::default());
        if self.debug.lines.files.is_empty() && self.debug.lines.sequences.is_empty() {
            return Ok(None);
        }
        let (start, files) = (self.end_of(".debug_line"), self.file_list()?);
        let mut names = (version >= 5).then(|| Names { start: self.end_of(".debug_line_str"), ..Names::default() });
        chunk.with_length(|chunk| {
            chunk.put(&[version, 0]).put(if version >= 5 { &[ADDRESS_SIZE, 0] } else { &[] });
            chunk.with_length(|chunk| {
                chunk.put(&[CODE_UNIT as u8]).put(if version >= 4 { &[1] } else { &[] });
                chunk.put(&[
                    1,
                    LINE_BASE as u8,
                    LINE_RANGE as u8,
                    OPCODE_BASE as u8,
                    0,
                    1,
                    1,
                    1,
                    1,
                    0,
                    0,
                    0,
                    1,
                    0,
                    0,
                    1,
                ]);
                match &mut names {
                    Some(names) => files.write_described(chunk, names),
                    None => files.write_plain(chunk),
                }
            });
            for (section, rows) in &mut self.debug.lines.sequences {
                rows.sort_by_key(|row| row.offset);
                write_sequence(chunk, *section, rows, sizes[*section as usize], version);
            }
        });
        self.append(start.0, &chunk)?;
        if let Some(names) = names {
            self.append(names.start.0, &names.chunk)?;
        }
        Ok(Some(start))
    }

    fn file_list(&self) -> Result<FileList, Error> {
        let given = &self.debug.lines.files;
        let mut root =
            given.values().next().cloned().unwrap_or_else(|| File { name: self.source_name(0), ..File::default() });
        let own_directory =
            Some(std::mem::take(&mut root.directory)).filter(|own| given.contains_key(&0) && !own.is_empty());
        let mut directories = vec![own_directory.unwrap_or_else(|| self.compilation_directory())];
        let (mut files, mut known) = (vec![(0, root)], HashMap::default());
        known.extend([(directories[0].clone(), 0), (Vec::new(), 0)]);
        for (&number, file) in given.range(1..) {
            if number as usize != files.len() {
                return Err(Error::new(0..0, format!("no .file directive has the number {}", files.len())));
            }
            let mut file = file.clone();
            if let Some(slash) = file.name.iter().rposition(|&byte| byte == b'/').filter(|_| file.directory.is_empty())
            {
                (file.directory, file.name) = (file.name[..slash.max(1)].to_vec(), file.name[slash + 1..].to_vec());
            }
            let index = *known.entry(file.directory.clone()).or_insert(directories.len());
            directories.extend((index == directories.len()).then(|| file.directory.clone()));
            files.push((index, file));
        }
        files.iter_mut().for_each(|(_, file)| file.name = self.remap(&file.name));
        Ok(FileList { directories: directories.iter().map(|directory| self.remap(directory)).collect(), files })
    }
}

fn small_number(cursor: &mut Cursor<'_>, what: &str) -> Result<u32, Error> {
    let mut start = *cursor;
    match cursor.number()? {
        Some(gfxasm_syntax::Number::Integer(number @ 0..=0xffff_ffff)) => Ok(number as u32),
        _ => Err(start.unexpected(what)),
    }
}

/// The first of each list is the compilation's own, which only version 5 writes.
struct FileList {
    directories: Vec<Vec<u8>>,
    files: Vec<(usize, File)>,
}

/// The contents of `.debug_line_str`.
#[derive(Default)]
struct Names {
    start: (u32, u64),
    chunk: Chunk,
}

impl Names {
    fn refer(&mut self, text: &[u8], from: &mut Chunk) {
        from.address(4, (self.start.0, self.start.1 + self.chunk.bytes.len() as u64));
        self.chunk.text(text);
    }
}

impl FileList {
    fn write_plain(&self, chunk: &mut Chunk) {
        for directory in &self.directories[1..] {
            chunk.text(directory);
        }
        chunk.put(&[0]);
        for (directory, file) in &self.files[1..] {
            chunk.text(&file.name).uleb(*directory as u64).put(&[0, 0]);
        }
        chunk.put(&[0]);
    }

    fn write_described(&self, chunk: &mut Chunk, names: &mut Names) {
        // Pairs of a content type and its form.
        const PATH: &[u8] = &[1, 0x1f];
        const DIRECTORY: &[u8] = &[2, 0x0f];
        const MD5: &[u8] = &[5, 0x1e];
        const SOURCE: &[u8] = &[0x81, 0x40, 0x1f];
        chunk.put(&[1]).put(PATH).uleb(self.directories.len() as u64);
        self.directories.iter().for_each(|directory| names.refer(directory, chunk));
        let sums = self.files.iter().all(|(_, file)| file.md5.is_some());
        let sources = self.files.iter().any(|(_, file)| file.source.is_some());
        chunk.put(&[2 + u8::from(sums) + u8::from(sources)]).put(PATH).put(DIRECTORY);
        chunk.put(if sums { MD5 } else { &[] }).put(if sources { SOURCE } else { &[] }).uleb(self.files.len() as u64);
        for (directory, file) in &self.files {
            names.refer(&file.name, chunk);
            chunk.uleb(*directory as u64);
            if let Some(sum) = file.md5.filter(|_| sums) {
                chunk.put(&sum.to_be_bytes());
            }
            if sources {
                names.refer(file.source.as_deref().unwrap_or_default(), chunk);
            }
        }
    }
}

fn write_sequence(chunk: &mut Chunk, section: u32, rows: &[Row], end: u64, version: u8) {
    let mut state = Row { file: 1, line: 1, offset: rows[0].offset, ..Row::default() };
    chunk.put(&SET_ADDRESS).address(ADDRESS_SIZE, (section, state.offset));
    for row in rows {
        for (opcode, old, new) in
            [(SET_FILE, state.file, row.file), (SET_COLUMN, state.column, row.column), (SET_ISA, state.isa, row.isa)]
        {
            if old != new {
                chunk.put(&[opcode]).uleb(new.into());
            }
        }
        if row.discriminator != 0 && version >= 4 {
            let mut operand = Chunk::default();
            operand.put(&[SET_DISCRIMINATOR]).uleb(row.discriminator.into());
            chunk.put(&[0, operand.bytes.len() as u8]).put(&operand.bytes);
        }
        chunk.put(if row.not_statement == state.not_statement { &[] } else { &[NEGATE_STMT] });
        chunk.bytes.extend(MARKS.iter().zip(row.marks).filter(|(_, on)| *on).map(|((_, opcode), _)| opcode));

        let mut units = advance_unaligned(chunk, section, state.offset, row.offset);
        let mut lines = i64::from(row.line) - i64::from(state.line);
        if !(LINE_BASE..LINE_BASE + LINE_RANGE as i64).contains(&lines) {
            chunk.put(&[ADVANCE_LINE]).sleb(std::mem::take(&mut lines));
        }
        let special = |units: u64| u8::try_from((lines - LINE_BASE) as u64 + LINE_RANGE * units + OPCODE_BASE);
        if special(units).is_err() {
            chunk.put(&[ADVANCE_PC]).uleb(std::mem::take(&mut units));
        }
        chunk.put(&[special(units).unwrap_or(COPY)]);
        state = *row;
    }
    let units = advance_unaligned(chunk, section, state.offset, end);
    chunk.put(&[ADVANCE_PC]).uleb(units).put(&END_SEQUENCE);
}

/// The code units between two offsets. If they are not whole, it sets the address instead and gives 0.
fn advance_unaligned(chunk: &mut Chunk, section: u32, from: u64, to: u64) -> u64 {
    if (to - from).is_multiple_of(CODE_UNIT) {
        return (to - from) / CODE_UNIT;
    }
    chunk.put(&SET_ADDRESS).address(ADDRESS_SIZE, (section, to));
    0
}
