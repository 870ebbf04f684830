//! Small files of each kind, written field by field.

use std::io::Write;

pub const AMDGPU: u16 = 224;
pub const X86_64: u16 = 62;

fn push(out: &mut Vec<u8>, fields: &[(usize, usize)]) {
    for &(value, size) in fields {
        out.extend(&(value as u64).to_le_bytes()[..size]);
    }
}

/// Name, type, flags and contents.
pub type Section<'a> = (&'a str, usize, usize, &'a [u8]);

/// A relocatable HSA file. A symbol table links to the section after it.
pub fn elf(machine: u16, version: u8, flags: usize, sections: &[Section<'_>]) -> Vec<u8> {
    let names = format!("\0{}\0", Vec::from_iter(sections.iter().map(|section| section.0)).join("\0"));
    let (mut body, mut table, mut name) = (Vec::<u8>::new(), vec![0; 64], 1);
    for (index, &(title, kind, flags, data)) in sections.iter().chain([&("", 3, 0, names.as_bytes())]).enumerate() {
        let link = if kind == 2 { index + 2 } else { 0 };
        push(&mut table, &[(name.min(names.len() - 1), 4), (kind, 4), (flags, 8), (0, 8), (64 + body.len(), 8)]);
        push(&mut table, &[(data.len(), 8), (link, 4), (0, 4), (1, 8), (0, 8)]);
        name += title.len() + 1;
        body.extend(data);
    }
    let mut out = [&b"\x7fELF\x02\x01\x01\x40"[..], &[version - 2], &[0; 7]].concat();
    push(&mut out, &[(1, 2), (machine.into(), 2), (1, 4), (0, 8), (0, 8), (64 + body.len(), 8), (flags, 4)]);
    push(&mut out, &[(64, 2), (0, 2), (0, 2), (64, 2), (sections.len() + 2, 2), (sections.len() + 1, 2)]);
    [out, body, table].concat()
}

/// A code object whose code is the magic number of each container.
pub fn code_object(flags: usize) -> Vec<u8> {
    elf(AMDGPU, 5, flags, &[(".text", 1, 6, b"CCOB__CLANG_OFFLOAD_BUNDLE__\x7fELF\x02\x01\0\0")])
}

/// A version 2 object with one kernel, `old`, for the processor with these numbers.
pub fn legacy_object(version: [usize; 3]) -> Vec<u8> {
    let (mut note, mut symbols) = (Vec::new(), vec![0; 24]);
    push(&mut note, &[(4, 4), (27, 4), (3, 4), (0x44_4d41, 4), (4, 2), (7, 2)]);
    push(&mut note, &version.map(|number| (number, 4)));
    note.extend(b"AMD\0AMDGPU\0\0");
    push(&mut symbols, &[(1, 4), (0x1a, 1), (0, 1), (1, 2), (0, 8), (260, 8)]);
    let mut code = vec![0; 256];
    code[17] = 1;
    code.extend([0, 0, 0x81, 0xbf]);
    let tables: [Section<'_>; 2] = [(".symtab", 2, 0, &symbols), (".strtab", 3, 0, b"\0old\0")];
    elf(AMDGPU, 2, 0, &[(".text", 1, 6, &code), (".note", 7, 2, &note), tables[0], tables[1]])
}

pub fn bundle(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut out = b"__CLANG_OFFLOAD_BUNDLE__".to_vec();
    push(&mut out, &[(entries.len(), 8)]);
    let mut offset = 32 + entries.iter().map(|(id, _)| 24 + id.len()).sum::<usize>();
    for (id, payload) in entries {
        push(&mut out, &[(offset, 8), (payload.len(), 8), (id.len(), 8)]);
        out.extend(id.as_bytes());
        offset += payload.len();
    }
    out.extend(entries.iter().flat_map(|entry| entry.1));
    out
}

pub fn compressed(version: usize, zstd: bool, plain: &[u8], claimed_size: usize) -> Vec<u8> {
    let mut zlib = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    zlib.write_all(plain).unwrap();
    let stream = if zstd { zstd::encode_all(plain, 1) } else { zlib.finish() }.unwrap();
    let mut out = b"CCOB".to_vec();
    push(&mut out, &[(version, 2), (zstd.into(), 2)]);
    match version {
        1 => push(&mut out, &[(claimed_size, 4), (0, 8)]),
        2 => push(&mut out, &[(24 + stream.len(), 4), (claimed_size, 4), (0, 8)]),
        _ => push(&mut out, &[(32 + stream.len(), 8), (claimed_size, 8), (0, 8)]),
    }
    [out, stream].concat()
}

pub fn windows_program(fat_binary: &[u8]) -> Vec<u8> {
    let mut out = [&b"MZ"[..], &[0; 58], &[64, 0, 0, 0], b"PE\0\0"].concat();
    push(&mut out, &[(0x8664, 2), (1, 2), (0, 8), (0, 4), (0, 2), (0, 2)]);
    out.extend(b".hip_fat");
    push(&mut out, &[(fat_binary.len(), 4), (0x1000, 4), (fat_binary.len(), 4), (128, 4), (0, 8), (0, 4), (0x40, 4)]);
    out.extend(fat_binary);
    out
}

pub fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut out = b"!<arch>\n".to_vec();
    for (name, data) in members {
        out.extend(
            format!("{:<16}{:<12}{:<6}{:<6}{:<8}{:<10}`\n", format!("{name}/"), 0, 0, 0, 644, data.len()).bytes(),
        );
        out.extend(*data);
        out.resize(out.len().next_multiple_of(2), b'\n');
    }
    out
}
