//! The search for code objects in a file of any supported kind.

use crate::bundle::{self, Compressed};
use crate::host::{self, Region};
use crate::table::{self, SectionTable};
use crate::{CodeObject, Error, window::Window};
use memchr::memmem;
use object::{archive, read::archive::ArchiveFile};
use std::{collections::VecDeque, ops::Range, sync::Arc};

/// Where a code object was found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Origin {
    /// Its place among the file's code objects, from 0.
    pub index: usize,
    /// Its offset in the file, or that of the compressed bundle that holds it.
    pub offset: u64,
    /// Whether it was inflated from a compressed bundle.
    pub compressed: bool,
    /// The member of the archive that holds it.
    pub member: Option<String>,
    /// Its name in a bundle, such as `hipv4-amdgcn-amd-amdhsa--gfx942`.
    pub bundle_id: Option<String>,
}

#[derive(Clone, Debug)]
enum Bytes<'a> {
    InFile(&'a [u8]),
    Inflated(Arc<Vec<u8>>, Range<usize>),
}

/// A code object that has not been read yet.
#[derive(Clone, Debug)]
pub struct Found<'a> {
    /// Where it is.
    pub origin: Origin,
    bytes: Bytes<'a>,
}

impl Found<'_> {
    /// Its ELF file.
    pub fn bytes(&self) -> &[u8] {
        match &self.bytes {
            Bytes::InFile(bytes) => bytes,
            Bytes::Inflated(bundle, range) => &bundle[range.clone()],
        }
    }

    /// Reads it. An error's offset counts from the start of the outermost file.
    pub fn parse(&self) -> Result<CodeObject<'_>, Error> {
        match &self.bytes {
            Bytes::InFile(bytes) => CodeObject::read(Window { bytes, base: self.origin.offset }),
            Bytes::Inflated(_, range) => CodeObject::read(Window { bytes: self.bytes(), base: range.start as u64 })
                .map_err(|error| error.within_compressed(self.origin.offset)),
        }
    }
}

enum Pending<'a> {
    Object(Found<'a>),
    Compressed(Compressed<'a>, Option<String>),
    Damage(Error),
}

/// The code objects of a file, in file order. Compressed bundles are inflated one at a time. It ends after an error.
pub struct CodeObjects<'a> {
    pending: VecDeque<Pending<'a>>,
    count: usize,
}

/// Whether a file is of a kind that [`code_objects`] reads, rather than source text.
pub fn is_binary(file: &[u8]) -> bool {
    let compressed = file.starts_with(bundle::COMPRESSED) && file.get(5) == Some(&0);
    compressed || file.starts_with(bundle::PLAIN) || is_archive(file) || host::regions(Window::new(file)).is_some()
}

fn is_archive(file: &[u8]) -> bool {
    file.starts_with(&archive::MAGIC) || file.starts_with(&archive::THIN_MAGIC)
}

/// Finds the code objects in a code object, an offload bundle, a host ELF or PE file, or an archive of those.
pub fn code_objects(file: &[u8]) -> CodeObjects<'_> {
    let mut objects = CodeObjects { pending: VecDeque::new(), count: 0 };
    let result = if !is_binary(file) {
        Err(Error::new(0, "this is not an ELF or PE file, an offload bundle or an archive"))
    } else if is_archive(file) {
        objects.add_archive(Window::new(file))
    } else {
        objects.add_file(Window::new(file), None)
    };
    objects.pending.extend(result.err().map(Pending::Damage));
    objects
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

impl<'a> CodeObjects<'a> {
    fn add_archive(&mut self, file: Window<'a>) -> Result<(), Error> {
        let damaged = |at, error| file.error(at, format!("the archive is damaged: {error}"));
        let mut at = archive::MAGIC.len() as u64;
        let archive = ArchiveFile::parse(file.bytes).map_err(|error| damaged(at, error))?;
        if archive.is_thin() {
            return Err(file.error(0, "a thin archive only names its members; give those files instead"));
        }
        for member in archive.members() {
            let member = member.map_err(|error| damaged(at, error))?;
            let ((offset, size), name) = (member.file_range(), text(member.name()));
            self.add_file(file.part(offset, size, format_args!("the member {name:?}"))?, Some(&name))?;
            at = offset + size;
        }
        Ok(())
    }

    fn add_file(&mut self, file: Window<'a>, member: Option<&str>) -> Result<(), Error> {
        if table::is_code_object(file.bytes) {
            self.add_object(file, member, None);
        } else if file.bytes.starts_with(bundle::PLAIN) || file.bytes.starts_with(bundle::COMPRESSED) {
            self.add_region(Region { data: file, for_bundles: true }, member)?;
        } else if let Some(regions) = host::regions(file) {
            regions?.into_iter().try_for_each(|region| self.add_region(region, member))?;
        }
        Ok(())
    }

    /// Steps by recorded sizes, as a magic number can also occur within a payload.
    fn add_region(&mut self, Region { data, for_bundles }: Region<'a>, member: Option<&str>) -> Result<(), Error> {
        let magics = [bundle::PLAIN, bundle::COMPRESSED, table::MAGIC];
        let search = |magic, from: usize| memmem::find(&data.bytes[from..], magic).map(|at| from + at);
        // Searching only once the gap to the next item is more than padding leaves most of a large file unread.
        let mut next_of: [Option<Option<usize>>; 3] = [None; 3];
        let mut at = 0;
        loop {
            at += data.bytes[at..].iter().take_while(|&&byte| byte == 0).count();
            if !magics.iter().any(|magic| data.bytes[at..].starts_with(magic)) {
                for (next, magic) in next_of.iter_mut().zip(magics) {
                    if next.is_none_or(|next| next.is_some_and(|next| next < at)) {
                        *next = Some(search(magic, at));
                    }
                }
                let Some(&next) = next_of.iter().flatten().flatten().min() else { return Ok(()) };
                at = next;
            }
            match self.add_item(data.rest(at as u64), member, for_bundles) {
                Ok(size) => at += size.max(1) as usize,
                Err(error) if for_bundles => return Err(error),
                Err(_) => at += 1,
            }
        }
    }

    /// Adds the bundle or ELF image that starts `data`, and returns its size.
    fn add_item(&mut self, data: Window<'a>, member: Option<&str>, certain: bool) -> Result<u64, Error> {
        if data.bytes.starts_with(bundle::PLAIN) {
            let (entries, size) = bundle::entries(data)?;
            for entry in code_entries(entries)? {
                self.add_object(entry.payload, member, Some(entry.id));
            }
            Ok(size)
        } else if data.bytes.starts_with(bundle::COMPRESSED) {
            let bundle = Compressed::read(data)?;
            if !certain {
                bundle.inflate()?;
            }
            let size = bundle.size;
            self.pending.push_back(Pending::Compressed(bundle, member.map(str::to_owned)));
            Ok(size)
        } else if table::is_code_object(data.bytes) {
            let table = SectionTable::read(data)?;
            if table.entries.is_empty() {
                return Ok(0);
            }
            let image = table.image()?;
            self.add_object(image, member, None);
            Ok(image.size())
        } else {
            Ok(0)
        }
    }

    fn add_object(&mut self, data: Window<'a>, member: Option<&str>, id: Option<&[u8]>) {
        let (member, bundle_id) = (member.map(str::to_owned), id.map(text));
        let origin = Origin { offset: data.base, member, bundle_id, ..Origin::default() };
        self.pending.push_back(Pending::Object(Found { origin, bytes: Bytes::InFile(data.bytes) }));
    }

    fn inflate(&mut self, bundle: &Compressed<'a>, member: Option<String>) -> Result<(), Error> {
        let plain = Arc::new(bundle.inflate()?);
        let entries = bundle::entries(Window::new(&plain)).and_then(|(entries, _)| code_entries(entries));
        for entry in entries.map_err(|error| error.within_compressed(bundle.base))?.iter().rev() {
            let (member, bundle_id) = (member.clone(), Some(text(entry.id)));
            let origin = Origin { index: 0, offset: bundle.base, compressed: true, member, bundle_id };
            let start = entry.payload.base as usize;
            let bytes = Bytes::Inflated(plain.clone(), start..start + entry.payload.bytes.len());
            self.pending.push_front(Pending::Object(Found { origin, bytes }));
        }
        Ok(())
    }
}

/// Leaves out the host's entry and those that are not machine code yet: bitcode, SPIR-V and text.
fn code_entries(mut entries: Vec<bundle::Entry<'_>>) -> Result<Vec<bundle::Entry<'_>>, Error> {
    let cut_short = |bytes: &[u8]| bytes.starts_with(table::MAGIC) && bytes.len() < 64;
    if let Some(entry) = entries.iter().find(|entry| cut_short(entry.payload.bytes)) {
        entry.payload.part(0, 64, "the ELF header")?;
    }
    entries.retain(|entry| table::is_code_object(entry.payload.bytes));
    Ok(entries)
}

impl<'a> Iterator for CodeObjects<'a> {
    type Item = Result<Found<'a>, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        let error = loop {
            match self.pending.pop_front()? {
                Pending::Object(mut found) => {
                    found.origin.index = self.count;
                    self.count += 1;
                    return Some(Ok(found));
                }
                Pending::Compressed(bundle, member) => match self.inflate(&bundle, member) {
                    Ok(()) => {}
                    Err(error) => break error,
                },
                Pending::Damage(error) => break error,
            }
        };
        self.pending.clear();
        Some(Err(error))
    }
}
