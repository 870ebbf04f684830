//! Expressions. Numbers are worked out as they are read; anything else becomes a tree.

mod evaluate;
mod operator;
mod parse;
mod programs;

pub use evaluate::{Anchor, Fault, Value, as_register};
pub use operator::Operator;
pub use programs::Programs;

use crate::symbols::SymbolId;
use gfxasm_object::relocation::Kind;

/// As wide as a number, so that a [`Term`] is passed in registers.
pub type NodeId = usize;

/// An expression as it was read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Term {
    Number(i64),
    Tree(NodeId),
}

#[derive(Clone, Copy, Debug)]
pub enum Node {
    Number(i64),
    /// A label, or a symbol that had no definition yet.
    Symbol(SymbolId),
    /// A symbol with the expression that it had at the time.
    Alias(SymbolId, NodeId),
    /// A section and an offset, as `.` gives.
    Place(u32, u64),
    /// An expression followed by `@rel32@lo` or the like.
    Specified(NodeId, Kind),
    Apply {
        operator: Operator,
        /// A range of [`Trees::operands`].
        first: u32,
        count: u32,
        /// See [`Trees::counts_from_field`].
        from_field: bool,
    },
}

#[derive(Default)]
pub struct Trees {
    nodes: Vec<Node>,
    operands: Vec<NodeId>,
    /// For each node, one of `memos` plus one, or 0.
    memo_of: Vec<u32>,
    memos: Vec<evaluate::Memo>,
    stack: Vec<(NodeId, bool)>,
}

impl Trees {
    #[inline]
    pub fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    pub fn node_of(&mut self, term: Term) -> NodeId {
        match term {
            Term::Number(number) => self.add(Node::Number(number)),
            Term::Tree(node) => node,
        }
    }

    #[inline(never)]
    pub fn apply(&mut self, operator: Operator, terms: &[Term]) -> NodeId {
        let (first, mut from_field) = (self.operands.len() as u32, false);
        for &term in terms {
            let node = self.node_of(term);
            from_field |= operator != Operator::Subtract && self.counts_from_field(node);
            self.operands.push(node);
        }
        self.add(Node::Apply { operator, first, count: terms.len() as u32, from_field })
    }

    /// LLVM's rule for an address in an instruction's literal: it is relative to the field, unless it is written as a
    /// subtraction.
    pub fn counts_from_field(&self, node: NodeId) -> bool {
        match self.nodes[node] {
            Node::Number(_) => false,
            Node::Apply { from_field, .. } => from_field,
            Node::Symbol(_) | Node::Alias(..) | Node::Place(..) | Node::Specified(..) => true,
        }
    }

    /// Forgets values that may name a symbol which has since been set to something else.
    pub fn forget_values(&mut self) {
        self.memo_of.clear();
        self.memos.clear();
    }

    fn memo(&self, node: NodeId) -> Option<&evaluate::Memo> {
        self.memos.get((*self.memo_of.get(node)? as usize).wrapping_sub(1))
    }

    fn remember(&mut self, node: NodeId, memo: evaluate::Memo) {
        self.memo_of.resize(self.nodes.len(), 0);
        match self.memo_of[node] {
            0 => {
                self.memos.push(memo);
                self.memo_of[node] = self.memos.len() as u32;
            }
            number => self.memos[number as usize - 1] = memo,
        }
    }

    /// Roughly the bytes in use once every tree is evaluated.
    pub fn memory(&self) -> usize {
        size_of::<Node>() * self.nodes.len() + 64 * self.operands.len()
    }
}
