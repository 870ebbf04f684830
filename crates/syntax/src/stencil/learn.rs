//! Makes stencils and pieces of what the printer prints.

use super::pieces::{Hole, Kind, LARGEST_MASK, LONGEST_PIECE, Piece, Pieces, UNKNOWN_COST};
use super::{Code, HEAD, LEAST_HOLES, MOST_HOLES, MOST_TRIES, Stencil, Tables};
use crate::print::{Spans, print_with_spans};
use arrayvec::ArrayVec;
use gfxasm_isa::{
    Access, Classes, Field, FormId, Format, FreeBits, Instruction, Mnemonic, Operand, Presence, RegisterFile, Role,
    Rule, Slot, ValueType,
};

/// Where one of a stencil's pieces lies in an instruction's text.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// Its index among the form's operands and then modifiers.
    item: u8,
    /// How much of the text before it belongs to its piece.
    lead: u8,
    /// Its hole, or else its wide hole.
    hole: Result<u8, u8>,
}

/// An instruction as the printer shows it.
struct Example<'a> {
    instruction: &'a Instruction,
    code: Code<'a>,
    text: &'a [u8],
    spans: &'a Spans,
}

impl Tables {
    #[inline(never)]
    pub(super) fn learn(&mut self, instruction: &Instruction, is_exact: bool) {
        let Some(code) = instruction.bits().0.first_chunk().map(Code) else { return };
        let mut text = std::mem::take(&mut self.scratch);
        text.clear();
        text.push(b'\t');
        let spans = print_with_spans(instruction, &mut text);
        self.recent.keep(instruction, &text);
        self.learn_example(&Example { instruction, code, text: &text, spans: &spans }, is_exact);
        self.scratch = text;
    }

    fn learn_example(&mut self, example: &Example<'_>, is_exact: bool) {
        let mut hash = Self::first_hash(&self.formats, example.code);
        for _ in 0..MOST_TRIES {
            match self.stencils.find(hash, |stencil| stencil.hash == hash) {
                Ok((_, stencil)) if example.suits(stencil) => {
                    example.fill(stencil, &mut self.pieces);
                    break;
                }
                Ok((_, stencil)) => hash = stencil.next_hash(example.code),
                Err(_) if is_exact && !is_preferred(example.instruction) => break,
                Err(vacancy) => {
                    let Some(mut stencil) = example.stencil(hash, is_exact, &mut self.pieces) else { return };
                    let (format, kept) = &mut self.formats[Format::number(example.code.half(0))];
                    stencil.is_unusual |= stencil.length != 4 * format.words;
                    if *kept & !stencil.mask[0] != 0 {
                        // The format's earlier stencils are lost, which happens a few times for each.
                        *kept &= stencil.mask[0];
                        return self.learn_example(example, is_exact);
                    }
                    example.fill(&stencil, &mut self.pieces);
                    self.stencils.add(vacancy, stencil);
                    break;
                }
            }
        }
    }
}

/// Whether no other form is tried first for its text, whatever its operands.
fn is_preferred(instruction: &Instruction) -> bool {
    let id = instruction.id();
    let rivals = Mnemonic::of(instruction.target().processor, id.spelling()).into_iter().flat_map(Mnemonic::forms);
    let is_number = |slot: &Slot| slot.kind != gfxasm_isa::Kind::Value || slot.classes.meets(Classes::CONSTANT);
    let are_apart = |(a, b): (&Slot, &Slot)| !(a.classes.meets(b.classes) || is_number(a) && is_number(b));
    let required =
        |form: FormId| form.slots().filter(|slot| slot.presence == Presence::Required && !slot.listed).count();
    let is_harmless = |rival: FormId| {
        let (own, other) = (id.slots(), rival.slots());
        rival.second() != id.second()
            || required(rival) > own.len()
            || required(id) > other.len()
            || own.len() == other.len() && required(id) == own.len() && own.zip(other).any(are_apart)
    };
    rivals.take_while(|rival| *rival != id).all(is_harmless)
}

impl Example<'_> {
    fn slot(&self, part: &Part) -> Option<&'static Slot> {
        self.instruction.id().slots().nth(part.item.into())
    }

    fn suits(&self, stencil: &Stencil) -> bool {
        let is_in_table = |part: &Part| match self.slot(part) {
            Some(slot) if part.hole.is_ok() => self.instruction.is_exchangeable(slot),
            _ => true,
        };
        stencil.fits(self.code)
            && (stencil.form, usize::from(stencil.length)) == (self.instruction.id(), self.instruction.bytes().len())
            && stencil.parts.iter().all(is_in_table)
    }

    /// Notes the pieces that it has for the holes of its stencil.
    fn fill(&self, stencil: &Stencil, pieces: &mut Pieces) {
        for part in &stencil.parts {
            let span = &self.spans[usize::from(part.item)];
            let is_on_bus = self.slot(part).is_some_and(|slot| match self.instruction.operand(slot) {
                Operand::Register(register) => register.file == RegisterFile::Scalar && slot.access == Access::Read,
                _ => false,
            });
            let text = &self.text[span.start - usize::from(part.lead)..span.end];
            let Some(piece) = Piece::new(text, is_on_bus.into()) else { continue };
            match part.hole.map_err(|place| stencil.wide_holes[usize::from(place)]) {
                Ok(hole) => pieces.set(stencil.holes[usize::from(hole)], self.code.0, piece),
                Err(wide) => {
                    wide.into_iter().for_each(|(kind, bits)| pieces.set_wide(kind, bits.read(self.code.0), piece))
                }
            }
        }
    }

    fn stencil(&self, hash: u64, is_exact: bool, pieces: &mut Pieces) -> Option<Stencil> {
        let (instruction, id) = (self.instruction, self.instruction.id());
        let operands = id.slots().map(|slot| (instruction.exchangeable_bits(slot), Ok(slot)));
        let modifiers = id.modifiers().map(|slot| (instruction.exchangeable_modifier_bits(slot), Err(slot)));
        let mut builder = Builder { text: self.text, head: None, done: 0, holes: ArrayVec::new(), pieces };
        let (mut wide_holes, mut parts) = (ArrayVec::<_, 2>::new(), Vec::new());
        let (mut mask, mut operands_in_tables) = (u128::MAX >> (128 - 8 * instruction.bytes().len()), 0);
        for (((bits, slot), span), item) in operands.chain(modifiers).zip(self.spans).zip(0..) {
            let is_wide = bits.mask > LARGEST_MASK;
            if bits.mask == 0 || slot.is_ok() && span.is_empty() {
                continue;
            }
            let lead = builder.fixed_text(span.start, if slot.is_ok() { 2 } else { 0 })?;
            let kind = slot.map_or_else(|slot| Kind::Modifier(*slot), |slot| self.kind(slot, bits, lead, is_exact));
            let (hole, place) = if is_wide {
                wide_holes.try_push((builder.pieces.wide_kind(kind), bits)).ok()?;
                (Hole::wide(wide_holes.len() - 1), Err(wide_holes.len() as u8 - 1))
            } else {
                operands_in_tables |= 1 << item;
                (builder.pieces.hole(kind, bits), Ok(builder.holes.len() as u8))
            };
            builder.holes.try_push(hole).ok()?;
            builder.done = span.end;
            parts.push(Part { item, lead: lead.len() as u8, hole: place });
            mask &= !bits.in_instruction();
        }
        builder.fixed_text(self.text.len(), 0).filter(|_| instruction.is_decided_by(mask))?;
        let (head, mask) = (builder.head?, [mask as u64, (mask >> 64) as u64]);
        let has_rules = is_exact && (instruction.has_register_rules() || instruction.form().has(Rule::LowScalar));
        let room = instruction.bus_room_without(operands_in_tables).filter(|_| is_exact);
        Some(Stencil {
            hash,
            mask,
            value: self.code.masked(mask),
            length: instruction.bytes().len() as u8,
            head_length: head.len() as u8,
            holes_used: builder.holes.len().max(LEAST_HOLES) as u8,
            allowance: room.unwrap_or(UNKNOWN_COST - 1),
            is_unusual: has_rules || !wide_holes.is_empty(),
            has_rules,
            head: std::array::from_fn(|at| head.get(at).copied().unwrap_or(0)),
            holes: std::array::from_fn(|at| builder.holes.get(at).copied().unwrap_or_default()),
            wide_holes: std::array::from_fn(|at| wide_holes.get(at).copied()),
            form: id,
            parts: parts.into(),
        })
    }

    /// The fewer kinds there are, the sooner their tables fill.
    fn kind(&self, slot: &Slot, hole: FreeBits, lead: &[u8], is_exact: bool) -> Kind {
        let (bits, width) = (self.instruction.bits(), self.instruction.width(slot));
        let state = |at: u8| u8::from(at != 0 && bits.bit(at));
        let half = if slot.half == 0 { 0 } else { 1 + state(slot.half) * u8::from(!slot.half_in_code) };
        let mut own = Slot { neg: state(slot.neg), abs: state(slot.abs), sext: state(slot.sext), half, ..*slot };
        if self.instruction.is_exchangeable(slot) {
            own = Slot { role: Role::Src0, second: false, field: Field::default(), count: [0; 2], ..own };
            if !is_exact {
                own = Slot { value_type: ValueType::B32, classes: Classes(0), aligned_from: 0, ..own };
            }
        }
        // A table is indexed by the bits as they are stored.
        let others = (slot.field.read(bits) & !hole.mask) | (u32::from(slot.field.xor) & hole.mask);
        let lead = std::array::from_fn(|at| lead.get(at).copied().unwrap_or(0));
        Kind::Operand { slot: own, bits: [hole.mask, others], width, lead }
    }
}

/// Cuts a text into a head and holes.
struct Builder<'a> {
    text: &'a [u8],
    head: Option<&'a [u8]>,
    done: usize,
    holes: ArrayVec<Hole, MOST_HOLES>,
    pieces: &'a mut Pieces,
}

impl<'a> Builder<'a> {
    /// Takes the text up to `end`. If that is only a separator, it is returned for the next piece to start with.
    fn fixed_text(&mut self, end: usize, longest_separator: usize) -> Option<&'a [u8]> {
        let mut text = &self.text[self.done..end];
        if self.head.is_none() {
            self.head = text.split_off(..text.len().min(HEAD));
        }
        if text.len() <= longest_separator {
            return Some(text);
        }
        for chunk in text.chunks(LONGEST_PIECE) {
            self.holes.try_push(self.pieces.fixed_hole(Piece::new(chunk, 0)?)).ok()?;
        }
        Some(&[])
    }
}
