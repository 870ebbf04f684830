//! Basic blocks. A subroutine inside the function gets a copy of its blocks for each call, so that it returns only to
//! the place that called it.

use crate::addresses::{Addresses, Destination};
use crate::class::*;
use crate::code::{Code, how};
use crate::registers::Span;
use crate::{Entry, Function};
use gfxasm_isa::Target;
use std::collections::HashMap;
use std::ops::Range;

const NONE: u32 = u32::MAX;
/// The calling convention's return address.
const RETURN_ADDRESS: Span = Span::new(30, 2);
/// Copies of subroutines may add this many times the function's length.
const COPY_LIMIT: usize = 16;
const DEPTH_LIMIT: u8 = 8;

/// What happens after a block besides passing to its successors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exit {
    Ordinary,
    /// Calls another function, which keeps the calling convention.
    Call,
    /// Jumps to another function.
    TailCall,
    Return,
    /// Runs past the last instruction.
    OffTheEnd,
    /// Branches to just past the last instruction, as compilers do for code that cannot be reached.
    ToTheEnd,
    Unfollowed(Unfollowed),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unfollowed {
    UnknownInstruction,
    IndirectJump,
    IndirectCall,
    Outside,
    InsideInstruction,
    TooManyCalls,
}

#[derive(Clone, Debug)]
pub(crate) struct Block {
    pub ops: Range<usize>,
    /// Falling through, then branching.
    next: [u32; 2],
    pub exit: Exit,
    /// The function's entry leads here.
    pub reachable: bool,
    pub starts_loop: bool,
    /// It has several ways in.
    pub joins: bool,
}

impl Block {
    pub fn successors(&self) -> impl Iterator<Item = usize> {
        self.next.into_iter().filter(|&next| next != NONE).map(|next| next as usize)
    }

    pub fn falls_to(&self) -> Option<usize> {
        (self.next[0] != NONE).then_some(self.next[0] as usize)
    }

    /// Whether other code runs after it and leaves nothing pending.
    pub fn calls_out(&self) -> bool {
        matches!(self.exit, Exit::Call | Exit::Unfollowed(Unfollowed::IndirectCall | Unfollowed::TooManyCalls))
    }
}

/// The blocks in reverse postorder from the entry, then those that it does not reach.
#[derive(Debug, Default)]
pub(crate) struct Graph {
    pub blocks: Vec<Block>,
    /// No block before this one is in or after a loop.
    pub first_loop: usize,
    pub addresses: Addresses,
}

/// A call of a subroutine that has not returned yet.
#[derive(Clone, Copy)]
struct Frame {
    parent: u32,
    link: Span,
    return_to: u32,
    depth: u8,
}

struct Builder<'a> {
    function: &'a Function<'a>,
    code: &'a Code,
    addresses: &'a Addresses,
    is_leader: Vec<bool>,
    /// The block that starts at each instruction outside any subroutine call.
    plain: Vec<u32>,
    copies: HashMap<(u32, u32), u32>,
    covered: Vec<bool>,
    frames: Vec<Frame>,
    blocks: Vec<Block>,
    waiting: Vec<(u32, u32)>,
    budget: usize,
    reachable: bool,
}

impl Graph {
    pub fn build(target: &Target, function: &Function<'_>, code: &Code) -> Self {
        let addresses = Addresses::find(target, function, code);
        let count = code.ops.len();
        let mut is_leader = vec![false; count + 1];
        is_leader[count] = true;
        for (index, op) in code.ops.iter().enumerate().filter(|(_, op)| op.is(TRANSFER)) {
            is_leader[index + 1] = true;
            if op.is(BRANCH | CALL | JUMP)
                && let Destination::Offset(offset) = addresses.destination(function, code, index as u32)
                && let Some(target) = code.index_at(offset)
            {
                is_leader[target as usize] = true;
            }
        }
        let mut builder = Builder {
            function,
            code,
            addresses: &addresses,
            is_leader,
            plain: vec![NONE; count],
            copies: HashMap::new(),
            covered: vec![false; count],
            frames: Vec::new(),
            blocks: Vec::new(),
            waiting: Vec::new(),
            budget: COPY_LIMIT * count + 4096,
            reachable: true,
        };
        let mut roots = Vec::new();
        for index in 0..count {
            let is_padding = code.ops[index].is(NOP | CODE_END | UNKNOWN);
            if !builder.covered[index] && (index == 0 || !is_padding) {
                roots.push(builder.explore(index as u32));
                builder.reachable = false;
            }
        }
        let blocks = in_reverse_postorder(builder.blocks, &roots);
        let first_loop = blocks.iter().position(|block| block.starts_loop).unwrap_or(blocks.len());
        Self { blocks, first_loop, addresses }
    }

    /// Whether the function ends as a callee does.
    pub fn returns(&self) -> bool {
        self.blocks.iter().any(|block| block.reachable && matches!(block.exit, Exit::Return | Exit::TailCall))
    }
}

impl Builder<'_> {
    fn explore(&mut self, start: u32) -> u32 {
        let root = self.block_at(start, NONE);
        while let Some((block, frame)) = self.waiting.pop() {
            let last = self.blocks[block as usize].ops.end as u32 - 1;
            let (next, exit) = self.leave(last, frame);
            (self.blocks[block as usize].next, self.blocks[block as usize].exit) = (next, exit);
        }
        root
    }

    fn block_at(&mut self, start: u32, frame: u32) -> u32 {
        let slot = match frame {
            NONE => &mut self.plain[start as usize],
            _ => self.copies.entry((start, frame)).or_insert(NONE),
        };
        if *slot != NONE {
            // Dead code must not add paths to live code.
            return if self.blocks[*slot as usize].reachable == self.reachable { *slot } else { NONE };
        }
        *slot = self.blocks.len() as u32;
        let start = start as usize;
        let end = start + 1 + self.is_leader[start + 1..].iter().take_while(|leader| !**leader).count();
        self.covered[start..end].fill(true);
        self.budget = self.budget.saturating_sub(end - start);
        self.waiting.push((*slot, frame));
        let (ops, reachable) = (start..end, self.reachable);
        self.blocks.push(Block {
            ops,
            next: [NONE; 2],
            exit: Exit::Ordinary,
            reachable,
            starts_loop: false,
            joins: false,
        });
        *slot
    }

    fn leave(&mut self, last: u32, frame: u32) -> ([u32; 2], Exit) {
        let op = &self.code.ops[last as usize];
        let (taken, mut exit) = match op.class {
            _ if op.is(END) => return ([NONE; 2], Exit::Ordinary),
            _ if op.is(CODE_END) => return ([NONE; 2], Exit::OffTheEnd),
            _ if op.is(UNKNOWN) => (NONE, Exit::Unfollowed(Unfollowed::UnknownInstruction)),
            _ if op.is(FORK) => (NONE, Exit::Unfollowed(Unfollowed::IndirectJump)),
            _ if op.is(CALL) => self.call(last, frame),
            _ if op.is(BRANCH | JUMP) => self.jump(last, frame),
            _ => (NONE, Exit::Ordinary),
        };
        let falls = if op.is(CALL) { exit != Exit::Ordinary } else { op.is(CONDITIONAL) || !op.is(BRANCH | JUMP) };
        let mut next = NONE;
        if falls && last as usize + 1 < self.code.ops.len() {
            next = self.block_at(last + 1, frame);
        } else if falls && exit == Exit::Ordinary {
            exit = Exit::OffTheEnd;
        }
        ([next, if taken == next { NONE } else { taken }], exit)
    }

    fn call(&mut self, at: u32, frame: u32) -> (u32, Exit) {
        let target = match self.addresses.destination(self.function, self.code, at) {
            Destination::Offset(offset) => self.code.index_at(offset).filter(|&index| index != 0),
            Destination::Linked => None,
            Destination::Registers(_) => return (NONE, Exit::Unfollowed(Unfollowed::IndirectCall)),
        };
        let Some(target) = target else { return (NONE, Exit::Call) };
        let depth = self.frames.get(frame as usize).map_or(0, |frame| frame.depth + 1);
        if depth == DEPTH_LIMIT || self.budget == 0 {
            return (NONE, Exit::Unfollowed(Unfollowed::TooManyCalls));
        }
        let link = self.code.find(&self.code.ops[at as usize], how::WRITE).unwrap_or_default();
        self.frames.push(Frame { parent: frame, link, return_to: at + 1, depth });
        (self.block_at(target, self.frames.len() as u32 - 1), Exit::Ordinary)
    }

    fn jump(&mut self, at: u32, frame: u32) -> (u32, Exit) {
        let op = &self.code.ops[at as usize];
        let length = self.function.code.len() as i64;
        let exit = match self.addresses.destination(self.function, self.code, at) {
            Destination::Offset(offset) => match self.code.index_at(offset) {
                Some(target) => return (self.block_at(target, frame), Exit::Ordinary),
                None if (0..length).contains(&offset) => Exit::Unfollowed(Unfollowed::InsideInstruction),
                None if op.is(JUMP) && self.function.entry != Entry::Kernel => Exit::TailCall,
                None if offset == length => Exit::ToTheEnd,
                None => Exit::Unfollowed(Unfollowed::Outside),
            },
            Destination::Linked if op.is(JUMP) && self.function.entry != Entry::Kernel => Exit::TailCall,
            Destination::Linked => Exit::Unfollowed(Unfollowed::Outside),
            Destination::Registers(held) => match self.frames.get(frame as usize).copied() {
                Some(call) if call.link == held && call.return_to as usize == self.code.ops.len() => Exit::OffTheEnd,
                Some(call) if call.link == held => return (self.block_at(call.return_to, call.parent), Exit::Ordinary),
                _ if held == RETURN_ADDRESS && self.function.entry != Entry::Kernel => Exit::Return,
                _ => Exit::Unfollowed(Unfollowed::IndirectJump),
            },
        };
        (NONE, exit)
    }
}

fn in_reverse_postorder(blocks: Vec<Block>, roots: &[u32]) -> Vec<Block> {
    let mut order = Vec::with_capacity(blocks.len());
    let mut seen = vec![false; blocks.len()];
    let mut stack = Vec::new();
    for &root in roots {
        let start = order.len();
        seen[root as usize] = true;
        stack.push((root, 2));
        // Taking the branch first leaves the fall-through next in the order, as in the text.
        while let Some((block, edges_left)) = stack.last_mut() {
            if *edges_left == 0 {
                order.push(*block);
                stack.pop();
                continue;
            }
            *edges_left -= 1;
            let next = blocks[*block as usize].next[*edges_left];
            if next != NONE && !std::mem::replace(&mut seen[next as usize], true) {
                stack.push((next, 2));
            }
        }
        order[start..].reverse();
    }
    let mut place = vec![NONE; blocks.len()];
    order.iter().zip(0..).for_each(|(&block, index)| place[block as usize] = index);
    let renumber = |block: u32| place.get(block as usize).copied().unwrap_or(NONE);
    let mut sorted: Vec<Block> = order.iter().map(|&block| blocks[block as usize].clone()).collect();
    let mut entered = vec![false; sorted.len()];
    for index in 0..sorted.len() {
        sorted[index].next = sorted[index].next.map(renumber);
        for next in sorted[index].next.into_iter().filter(|&next| next != NONE).map(|next| next as usize) {
            sorted[next].starts_loop |= next <= index;
            sorted[next].joins |= std::mem::replace(&mut entered[next], true);
        }
    }
    sorted
}
