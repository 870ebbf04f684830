//! The parts of a host program, library or object that can hold GPU code.

use crate::table::{self, SectionTable};
use crate::{Error, window::Window};
use object::{LittleEndian as Le, elf, pe};

pub(crate) struct Region<'a> {
    pub data: Window<'a>,
    /// It is meant for bundles, so one that cannot be read is damage rather than a chance match.
    pub for_bundles: bool,
}

/// `None` if the file has no known format.
pub(crate) fn regions(file: Window<'_>) -> Option<Result<Vec<Region<'_>>, Error>> {
    if file.bytes.starts_with(table::MAGIC) {
        Some(elf_regions(file))
    } else if file.bytes.starts_with(&elf::ELFMAG) {
        Some(file.part(0, 52, "the ELF header").map(|_| vec![Region { data: file, for_bundles: false }]))
    } else {
        coff_header(file).map(|at| coff_regions(file, at))
    }
}

fn elf_regions(file: Window<'_>) -> Result<Vec<Region<'_>>, Error> {
    let table = SectionTable::read(file)?;
    if table.entries.is_empty() {
        return Ok(vec![Region { data: file, for_bundles: false }]);
    }
    let mut regions = Vec::new();
    for (index, entry) in table.entries.iter().enumerate() {
        let name = table.name(index)?;
        if !entry.sh_flags.get(Le).contains(elf::SHF_EXECINSTR) && !name.starts_with(b".debug_") {
            regions.push(Region { data: table.contents(index)?, for_bundles: name == b".hip_fatbin" });
        }
    }
    Ok(regions)
}

/// Where the COFF header is, in a Windows program or object.
fn coff_header(file: Window<'_>) -> Option<u64> {
    match *file.bytes {
        // Text that starts with MZ has no NUL in the offset of the header.
        [b'M', b'Z', ..] => file.number(0x3c, 4, "").ok().filter(|at| at >> 24 == 0).map(|at| at + 4),
        [0x64, 0x86 | 0xaa, ..] => Some(0),
        _ => None,
    }
}

fn coff_regions(file: Window<'_>, at: u64) -> Result<Vec<Region<'_>>, Error> {
    if at != 0 && file.part(at - 4, 4, "the PE signature")?.bytes != b"PE\0\0" {
        return Err(file.error(at - 4, "the PE signature is missing"));
    }
    let header: &pe::ImageFileHeader = file.record(at, "the COFF header")?;
    let table = at + size_of_val(header) as u64 + u64::from(header.size_of_optional_header.get(Le));
    let sections: &[pe::ImageSectionHeader] =
        file.records(table, header.number_of_sections.get(Le).into(), "the section table")?;
    let mut regions = Vec::new();
    for (index, section) in sections.iter().enumerate() {
        let (offset, size) = (section.pointer_to_raw_data.get(Le), section.size_of_raw_data.get(Le));
        if offset != 0 && !section.characteristics.get(Le).contains(pe::IMAGE_SCN_CNT_CODE) {
            let data = file.part(offset.into(), size.into(), format_args!("section {index}"))?;
            regions.push(Region { data, for_bundles: &section.name == b".hip_fat" });
        }
    }
    Ok(regions)
}
