//! Kernel descriptors and metadata.

use super::{Printer, symbol::Marks};
use crate::plan::{Goal, Naming, Plan, Reference, Span, Spelling};
use crate::text::put;
use gfxasm_container::{CodeObject, elf};
use gfxasm_object::descriptor::{Descriptor, ENTRY_OFFSET};
use gfxasm_object::metadata::{self, Node};

impl Printer<'_> {
    pub(super) fn descriptor(&mut self, span: &Span, index: usize, marks: &mut Marks<'_>) {
        let (plan, kernel) = (self.plan, &self.plan.kernels[index]);
        let Some(bytes) = kernel.descriptor else { return };
        self.marks_before(span.start(), span.range.end, marks);
        let target = CodeObject::target_of(plan.target, Some(kernel));
        if self.outline.mixes_wave_sizes {
            self.wave_size(target.wave64);
        }
        self.row(span.start(), 0);
        put!(self.out, "\t.amdhsa_kernel ", Spelling::of(kernel.name), "\n");
        Descriptor(*bytes).write_fields(&target, self.outline.version, self.out);
        if let [entry] = span.split_references().0 {
            self.entry(entry, kernel.symbol);
        }
        put!(self.out, "\t.end_amdhsa_kernel\n");

        let symbols = &plan.object.symbols;
        let own = &symbols[kernel.descriptor_symbol];
        let inherited = kernel.symbol.map(|kernel| (symbols[kernel].binding, self.written_visibility(kernel)));
        if inherited != Some((own.binding, own.other)) || own.name.starts_with(b".L") {
            self.force(kernel.descriptor_symbol);
        }
    }

    /// Names the entry point, unless it is the kernel's symbol.
    fn entry(&mut self, field: &Reference, kernel: Option<usize>) {
        let symbols = &self.plan.object.symbols;
        let is_relocated = matches!(field.form, crate::plan::Form::Relocated { .. });
        let entry = Reference {
            addend: field.addend.wrapping_sub(if is_relocated { ENTRY_OFFSET as i64 } else { 0 }),
            ..*field
        };
        let is_kernel = |kernel: usize| match entry.goal {
            Goal::Symbol(symbol) if symbol == kernel => true,
            // A global kernel in a relocatable object gets a relocation that names it.
            _ if !self.plan.object.header.linked && symbols[kernel].binding != elf::STB_LOCAL => false,
            Goal::Symbol(symbol) => symbols[symbol].location().is_some_and(|at| Some(at) == symbols[kernel].location()),
            Goal::Label(at) => Some(at) == symbols[kernel].location(),
            Goal::Through(..) | Goal::Number => false,
        };
        if entry.addend != 0 || !kernel.is_some_and(is_kernel) {
            put!(self.out, "\t\t.gfxasm_entry ");
            self.plan.goal(&entry, "", self.out);
            put!(self.out, "\n");
        }
    }

    pub(super) fn metadata(&mut self, span: &Span, index: usize, marks: &mut Marks<'_>) {
        let note = &self.plan.object.notes[index];
        let narrowed = self.plan.partial.then(|| self.kept_kernels(note.contents)).flatten();
        let padding = &self.plan.object.sections[span.section].data[note.range.clone()][19..];
        let is_usual = padding.len() == 1 + note.contents.len().next_multiple_of(4)
            && padding[0] == 0
            && padding[1 + note.contents.len()..].iter().all(|&byte| byte == 0);
        self.marks_before(span.start(), span.range.end, marks);
        if !(is_usual && metadata::write_block(narrowed.as_deref().unwrap_or(note.contents), self.out)) {
            self.data(span.section, span.range.clone(), span.split_references().0, marks);
        }
    }

    /// The metadata without the kernels that are not listed.
    fn kept_kernels(&self, contents: &[u8]) -> Option<Vec<u8>> {
        let Plan { kernels, namings, .. } = self.plan;
        let listed =
            Vec::from_iter(kernels.iter().filter(|kernel| namings[kernel.descriptor_symbol] != Naming::Omitted));
        let is_listed =
            |name: &str| listed.iter().any(|kernel| name.as_bytes().strip_suffix(b".kd") == Some(kernel.name));
        let mut root = Node::from_msgpack(contents).ok()?;
        let Node::Map(entries) = &mut root else { return None };
        let kernels = entries.iter_mut().find(|entry| entry.key.as_str() == Some("amdhsa.kernels"))?;
        let Node::Array(kernels) = &mut kernels.value else { return None };
        kernels.retain(|kernel| kernel.get(".symbol").and_then(Node::as_str).is_none_or(is_listed));
        Some(root.to_msgpack())
    }
}
