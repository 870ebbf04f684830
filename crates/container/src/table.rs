//! The header and section table of a 64-bit ELF file, of a host or of a GPU.

use crate::{Error, window::Window};
use object::LittleEndian as Le;
use object::elf::{self, FileHeader64, SectionHeader64};

pub(crate) const MAGIC: &[u8] = b"\x7fELF\x02\x01";

pub(crate) fn is_code_object(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC) && bytes.get(18..20) == Some(&elf::EM_AMDGPU.0.to_le_bytes())
}

pub(crate) struct SectionTable<'a> {
    pub file: Window<'a>,
    pub header: &'a FileHeader64<Le>,
    pub entries: &'a [SectionHeader64<Le>],
    names: Option<Window<'a>>,
}

impl<'a> SectionTable<'a> {
    pub fn read(file: Window<'a>) -> Result<Self, Error> {
        let header: &FileHeader64<Le> = file.record(0, "the ELF header")?;
        let mut table = Self { file, header, entries: &[], names: None };
        let start = header.e_shoff.get(Le);
        if start == 0 {
            return Ok(table);
        }
        if header.e_shentsize.get(Le) != 64 {
            return Err(file.error(58, format!("section headers have 64 bytes, not {}", header.e_shentsize.get(Le))));
        }
        // Numbers too large for the file header are kept in the first section header.
        let first: &SectionHeader64<Le> = file.record(start, "the section table")?;
        let count = match header.e_shnum.get(Le) {
            0 => first.sh_size.get(Le),
            count => count.into(),
        };
        table.entries = file.records(start, count, "the section table")?;
        let names = match header.e_shstrndx.get(Le) {
            elf::SHN_XINDEX => first.sh_link.get(Le) as usize,
            index => index.0.into(),
        };
        if names >= table.entries.len() {
            return Err(file.error(62, format!("the section names are in section {names}, of only {count}")));
        }
        if names != 0 {
            table.names = Some(table.contents(names)?);
        }
        Ok(table)
    }

    /// An error at a section's header.
    pub fn error(&self, index: usize, message: String) -> Error {
        self.file.error(self.header.e_shoff.get(Le) + 64 * index as u64, message)
    }

    pub fn name(&self, index: usize) -> Result<&'a [u8], Error> {
        let Some(names) = self.names else { return Ok(b"") };
        let name = names.string(self.entries[index].sh_name.get(Le));
        name.ok_or_else(|| self.error(index, format!("the name of section {index} lies outside the table of names")))
    }

    pub fn contents(&self, index: usize) -> Result<Window<'a>, Error> {
        let entry = &self.entries[index];
        match entry.sh_type.get(Le) {
            elf::SHT_NULL | elf::SHT_NOBITS => self.file.part(0, 0, ""),
            _ => self.file.part(entry.sh_offset.get(Le), entry.sh_size.get(Le), format_args!("section {index}")),
        }
    }

    /// The section that the header of section `index` links to.
    pub fn link(&self, index: usize) -> Result<usize, Error> {
        match self.entries[index].sh_link.get(Le) as usize {
            link if link < self.entries.len() => Ok(link),
            link => Err(self.error(index, format!("section {index} refers to section {link}, which does not exist"))),
        }
    }

    /// The file without whatever follows it.
    pub fn image(&self) -> Result<Window<'a>, Error> {
        let header = self.header;
        let segments = 56 * u64::from(header.e_phnum.get(Le));
        let mut end = (header.e_shoff.get(Le) + 64 * self.entries.len() as u64)
            .max(header.e_phoff.get(Le).saturating_add(segments));
        for index in 0..self.entries.len() {
            let contents = self.contents(index)?;
            end = end.max(contents.base - self.file.base + contents.size());
        }
        self.file.part(0, end, "the code object")
    }
}
