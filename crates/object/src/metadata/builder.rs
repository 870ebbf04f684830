//! MessagePack written as values arrive, and checked against the schema on the way. A tree would take several times
//! the memory of the text.

use super::msgpack::Head;
use super::schema::{Shape, Slot};
use super::{Error, Node};
use rmp::encode::ByteBuf;
use std::ops::Range;

pub struct Builder {
    pub out: ByteBuf,
    /// Where the schema is not followed.
    pub errors: Vec<Error>,
    sorts_keys: bool,
    /// The keys of the maps that are open.
    keys: Vec<Key>,
    /// Room for putting one map in order.
    order: Vec<(u64, usize)>,
    moved: Vec<u8>,
}

struct Key {
    /// The first bytes of its text, which nearly always settle the order of two keys.
    prefix: u64,
    /// Its place in the text.
    offset: usize,
    /// Where it starts in the output.
    start: usize,
}

impl Key {
    #[inline(never)]
    fn node<'a>(&self, out: &'a [u8]) -> Node<'a> {
        Node::from_msgpack(&out[self.start..]).unwrap_or(Node::Nil)
    }
}

/// A list or a map that is being written.
pub struct Open {
    pub slot: Slot,
    /// Where its header is. That takes one byte until the count is known.
    header: usize,
    first_key: usize,
    /// The items of a list, or the required keys of a map.
    count: usize,
}

/// How far a builder has got, between two members of a list or a map.
#[derive(Clone, Copy)]
pub struct Progress {
    bytes: usize,
    errors: usize,
    keys: usize,
    count: usize,
}

/// What one item or entry has added.
#[derive(Default)]
pub struct Member {
    bytes: Vec<u8>,
    /// That of its key, if it has one.
    prefix: Option<u64>,
    count: usize,
}

impl Builder {
    pub fn new(sorts_keys: bool, capacity: usize) -> Self {
        let (errors, keys, order, moved) = Default::default();
        Self { out: ByteBuf::with_capacity(capacity), errors, sorts_keys, keys, order, moved }
    }

    #[inline]
    fn check(&mut self, slot: Slot, shape: &Shape<'_>) {
        if !slot.accepts(shape) {
            self.errors.push(slot.refusal(shape));
        }
    }

    #[inline(always)]
    pub fn scalar(&mut self, slot: Slot, node: &Node<'_>) {
        self.check(slot, &Shape::Scalar(node));
        node.encode(&mut self.out);
    }

    pub fn open(&mut self, slot: Slot) -> Open {
        self.out.as_mut_vec().push(0);
        Open { slot, header: self.out.as_slice().len() - 1, first_key: self.keys.len(), count: 0 }
    }

    /// Starts an item of a list, and gives its slot.
    pub fn item(&mut self, list: &mut Open) -> Slot {
        list.count += 1;
        list.slot.item()
    }

    /// Writes a key of a map, and gives the slot of its value.
    #[inline(always)]
    pub fn key(&mut self, map: &mut Open, node: &Node<'_>, offset: usize) -> Slot {
        let ((slot, is_required), start) = (map.slot.field(node, offset), self.out.as_slice().len());
        map.count += usize::from(is_required);
        node.encode(&mut self.out);
        let text = node.as_bytes().unwrap_or_default();
        let short = || {
            text.iter().fold(0, |prefix, &byte| prefix << 8 | u64::from(byte)).wrapping_shl(64 - 8 * text.len() as u32)
        };
        let prefix = text.first_chunk().map_or_else(short, |&bytes| u64::from_be_bytes(bytes));
        self.keys.push(Key { prefix, offset, start });
        slot
    }

    #[inline]
    pub fn progress(&self, open: &Open) -> Progress {
        Progress {
            bytes: self.out.as_slice().len(),
            errors: self.errors.len(),
            keys: self.keys.len(),
            count: open.count,
        }
    }

    /// Copies the one member that has come since, unless it breaks the schema.
    pub fn copy_member(&self, open: &Open, since: Progress, member: &mut Member) -> Option<()> {
        (self.errors.len() == since.errors).then(|| {
            self.out.as_slice()[since.bytes..].clone_into(&mut member.bytes);
            member.prefix = self.keys.get(since.keys).map(|key| key.prefix);
            member.count = open.count - since.count;
        })
    }

    /// Adds a member again, for the text at `offset`.
    #[inline]
    pub fn repeat(&mut self, open: &mut Open, member: &Member, offset: usize) {
        if let Some(prefix) = member.prefix {
            self.keys.push(Key { prefix, offset, start: self.out.as_slice().len() });
        }
        open.count += member.count;
        self.out.as_mut_vec().extend_from_slice(&member.bytes);
    }

    /// What LLVM makes of a key with no value.
    pub fn empty_list(&mut self, slot: Slot) {
        let list = self.open(slot);
        self.close_list(list);
    }

    pub fn close_list(&mut self, list: Open) {
        self.check(list.slot, &Shape::List(list.count));
        self.set_header(list.header, &Head::List(list.count));
    }

    pub fn close_map(&mut self, map: Open) -> Result<(), Error> {
        self.check(map.slot, &Shape::Map);
        if map.count < map.slot.required_keys().len() {
            let keys: Vec<_> =
                self.keys[map.first_key..].iter().map(|key| (key.node(self.out.as_slice()), key.offset)).collect();
            let present: Vec<_> = keys.iter().filter_map(|(key, offset)| Some((key.as_str()?, *offset))).collect();
            self.errors.extend(map.slot.missing_keys(&present));
        }
        if self.sorts_keys {
            self.sort_entries(map.first_key)?;
        }
        let count = self.keys.len() - map.first_key;
        self.keys.truncate(map.first_key);
        self.set_header(map.header, &Head::Map(count));
        Ok(())
    }

    fn set_header(&mut self, at: usize, head: &Head<'_>) {
        match *head.encoded() {
            [byte] => self.out.as_mut_vec()[at] = byte,
            ref bytes => drop(self.out.as_mut_vec().splice(at..=at, bytes.iter().copied())),
        }
    }

    fn sort_entries(&mut self, first_key: usize) -> Result<(), Error> {
        let (keys, out) = (&self.keys[first_key..], self.out.as_mut_vec());
        let in_full = |a: usize, b: usize| keys[a].node(out).key_order(&keys[b].node(out));
        let compare = |a: &(u64, usize), b: &(u64, usize)| a.0.cmp(&b.0).then_with(|| in_full(a.1, b.1));
        self.order.clear();
        self.order.extend(keys.iter().map(|key| key.prefix).zip(0..));
        if self.order.is_sorted_by(|a, b| compare(a, b).is_lt()) {
            return Ok(());
        }
        self.order.sort_unstable_by(compare);
        if let Some(pair) = self.order.windows(2).find(|pair| compare(&pair[0], &pair[1]).is_eq()) {
            let again = &keys[pair[0].1.max(pair[1].1)];
            return Err(Error {
                offset: again.offset,
                message: format!("the key {} is repeated", again.node(out).describe()),
            });
        }

        // The largest entry, which may be nearly the whole note, moves in place.
        let end = out.len();
        let bytes =
            |index: usize| -> Range<usize> { keys[index].start..keys.get(index + 1).map_or(end, |next| next.start) };
        let largest = (0..keys.len()).max_by_key(|&index| bytes(index).len()).unwrap_or(0);
        let mut before = 0;
        self.moved.clear();
        for &(_, index) in &self.order {
            if index == largest {
                before = self.moved.len();
            } else {
                self.moved.extend_from_slice(&out[bytes(index)]);
            }
        }
        let start = keys[0].start;
        out.copy_within(bytes(largest), start + before);
        out[start..start + before].copy_from_slice(&self.moved[..before]);
        out[end - (self.moved.len() - before)..].copy_from_slice(&self.moved[before..]);
        Ok(())
    }
}
