//! What the HSA runtime expects of metadata. Keys that are not listed may hold anything.

use super::{Error, Node};
use Type::{Boolean, Integer, Integers, List, Map, OneOf, Text};

pub enum Type {
    Text,
    Integer,
    Boolean,
    OneOf(&'static [&'static str]),
    Integers(usize),
    List(&'static Type),
    /// What to call it, then its required keys and its optional ones.
    Map(&'static str, Keys, Keys),
}

type Keys = &'static [(&'static str, Type)];

const ACCESS: Type = OneOf(&["read_only", "write_only", "read_write"]);

#[rustfmt::skip]
const VALUE_KINDS: &[&str] = &[
    "by_value", "global_buffer", "dynamic_shared_pointer", "sampler", "image", "pipe", "queue",
    "hidden_block_count_x", "hidden_block_count_y", "hidden_block_count_z",
    "hidden_group_size_x", "hidden_group_size_y", "hidden_group_size_z",
    "hidden_remainder_x", "hidden_remainder_y", "hidden_remainder_z",
    "hidden_global_offset_x", "hidden_global_offset_y", "hidden_global_offset_z",
    "hidden_grid_dims", "hidden_none", "hidden_printf_buffer", "hidden_hostcall_buffer", "hidden_heap_v1",
    "hidden_default_queue", "hidden_completion_action", "hidden_multigrid_sync_arg", "hidden_dynamic_lds_size",
    "hidden_private_base", "hidden_shared_base", "hidden_queue_ptr",
];

const ARGUMENT: Type = Map(
    "argument",
    &[(".offset", Integer), (".size", Integer), (".value_kind", OneOf(VALUE_KINDS))],
    &[
        (".address_space", OneOf(&["global", "constant", "local", "private", "generic", "region"])),
        (".name", Text),
        (".type_name", Text),
        (".access", ACCESS),
        (".actual_access", ACCESS),
        (".pointee_align", Integer),
        (".is_const", Boolean),
        (".is_restrict", Boolean),
        (".is_volatile", Boolean),
        (".is_pipe", Boolean),
    ],
);

const KERNEL: Type = Map(
    "kernel",
    &[
        (".name", Text),
        (".symbol", Text),
        (".kernarg_segment_size", Integer),
        (".kernarg_segment_align", Integer),
        (".group_segment_fixed_size", Integer),
        (".private_segment_fixed_size", Integer),
        (".wavefront_size", Integer),
        (".sgpr_count", Integer),
        (".vgpr_count", Integer),
        (".max_flat_workgroup_size", Integer),
    ],
    &[
        (".args", List(&ARGUMENT)),
        (".language", OneOf(&["OpenCL C", "OpenCL C++", "HCC", "HIP", "OpenMP", "Assembler"])),
        (".language_version", Integers(2)),
        (".reqd_workgroup_size", Integers(3)),
        (".workgroup_size_hint", Integers(3)),
        (".cluster_dims", Integers(3)),
        (".vec_type_hint", Text),
        (".device_enqueue_symbol", Text),
        (".uses_dynamic_stack", Boolean),
        (".workgroup_processor_mode", Integer),
        (".sgpr_spill_count", Integer),
        (".vgpr_spill_count", Integer),
        (".uniform_work_group_size", Integer),
    ],
);

const ROOT: Type = Map(
    "metadata",
    &[("amdhsa.version", Integers(2)), ("amdhsa.kernels", List(&KERNEL))],
    &[("amdhsa.printf", List(&Text))],
);

/// What the schema expects at one place in a document.
#[derive(Clone, Copy)]
pub struct Slot {
    /// `None` allows anything.
    kind: Option<&'static Type>,
    key: &'static str,
    /// Where an error is shown.
    offset: usize,
}

/// A value, without its contents.
pub enum Shape<'a> {
    Scalar(&'a Node<'a>),
    List(usize),
    Map,
}

impl Slot {
    pub const ANYTHING: Self = Self { kind: None, key: "", offset: 0 };
    pub const DOCUMENT: Self = Self { kind: Some(&ROOT), key: "the metadata", offset: 0 };

    /// Whether its value is text even if it looks like a number.
    pub fn holds_text(self) -> bool {
        matches!(self.kind, Some(Text))
    }

    /// Whether the same values suit both.
    #[inline]
    pub fn is_like(self, other: Self) -> bool {
        self.kind.map(std::ptr::from_ref) == other.kind.map(std::ptr::from_ref)
    }

    /// The slot of a list's items.
    pub fn item(self) -> Self {
        let kind = match self.kind {
            Some(&List(item)) => Some(item),
            Some(Integers(_)) => Some(&Integer),
            _ => None,
        };
        Self { kind, ..self }
    }

    /// The slot of a map's value, and whether its key is a required one.
    #[inline]
    pub fn field(self, key: &Node<'_>, offset: usize) -> (Self, bool) {
        let (Some(Map(_, required, optional)), Some(key)) = (self.kind, key.as_bytes()) else {
            return (Self::ANYTHING, false);
        };
        let find = |keys: Keys| {
            keys.iter().find(|(own, _)| own.as_bytes() == key).map(|(key, kind)| Self { kind: Some(kind), key, offset })
        };
        find(required).map_or_else(|| (find(optional).unwrap_or(Self::ANYTHING), false), |slot| (slot, true))
    }

    pub fn required_keys(self) -> Keys {
        if let Some(Map(_, required, _)) = self.kind { required } else { &[] }
    }

    #[inline(always)]
    pub fn accepts(self, shape: &Shape<'_>) -> bool {
        match (self.kind, shape) {
            (None, _) | (Some(List(_)), Shape::List(_)) | (Some(Map(..)), Shape::Map) => true,
            (Some(Integers(count)), Shape::List(length)) => count == length,
            (Some(OneOf(names)), Shape::Scalar(Node::String(text))) => {
                names.iter().any(|name| name.as_bytes() == &**text)
            }
            (Some(kind), Shape::Scalar(node)) => {
                matches!(
                    (kind, node),
                    (Text, Node::String(_))
                        | (Boolean, Node::Bool(_))
                        | (Integer, Node::Unsigned(_) | Node::Negative(_))
                )
            }
            _ => false,
        }
    }

    #[cold]
    pub fn refusal(self, shape: &Shape<'_>) -> Error {
        let (found, text) = match shape {
            Shape::Scalar(node) => (node.describe(), node.as_str()),
            Shape::List(0) => ("empty".into(), None),
            Shape::List(length) => (format!("a list of {length}"), None),
            Shape::Map => ("a map".into(), None),
        };
        let wanted = match self.kind {
            Some(Text) | None => "text".into(),
            Some(Integer) => "an integer".into(),
            Some(Boolean) => "true or false".into(),
            Some(OneOf(names)) => match text.and_then(|text| crate::nearest(text, names.iter().copied())) {
                Some(name) => format!("a known name, such as {name}"),
                None => format!("one of {}", names.join(", ")),
            },
            Some(Integers(count)) => format!("a list of {count} integers"),
            Some(List(_)) => "a list".into(),
            Some(Map(noun, ..)) => format!("the keys and values of the {noun}"),
        };
        Error { offset: self.offset, message: format!("{} is {found}, and must be {wanted}", self.key) }
    }

    /// An error for each required key that a map lacks, given its keys with their offsets.
    #[cold]
    pub fn missing_keys(self, present: &[(&str, usize)]) -> Vec<Error> {
        let Some(Map(noun, required, _)) = self.kind else { return Vec::new() };
        let first = present.iter().map(|&(_, offset)| offset).min().unwrap_or(self.offset);
        let explain = |&(key, _): &(&str, Type)| {
            let message = format!("this {noun} lacks the key {key}");
            let similar = crate::nearest(key, present.iter().map(|&(key, _)| key));
            match present.iter().find(|&&(other, _)| Some(other) == similar) {
                Some(&(other, offset)) => {
                    Error { offset, message: format!("{message}; it has '{}'", other.escape_debug()) }
                }
                None => Error { offset: first, message },
            }
        };
        required.iter().filter(|(key, _)| present.iter().all(|(own, _)| own != key)).map(explain).collect()
    }
}
