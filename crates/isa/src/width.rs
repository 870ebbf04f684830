//! The widths of operands that depend on other fields.

use crate::{Feature, Instruction, Modifier};
use gfxasm_form::{Rule, Slot, Switch, Width};

/// For each `dim`: its coordinates and its gradients.
const DIMENSIONS: [(u8, u8); 8] = [(1, 2), (2, 4), (3, 6), (3, 4), (2, 2), (3, 4), (3, 4), (4, 4)];

impl Instruction {
    /// The number of an operand's registers. It is 0 for one that is `off` or unused because of its width.
    #[inline]
    pub fn width(&self, slot: &Slot) -> u8 {
        let count = self.usual_width(slot);
        if slot.width == Width::Fixed { count } else { self.variable_width(slot, count) }
    }

    #[inline(always)]
    pub(crate) fn usual_width(&self, slot: &Slot) -> u8 {
        slot.count[usize::from(!self.target().wave32)]
    }

    fn variable_width(&self, slot: &Slot, count: u8) -> u8 {
        let flag = |modifier| u8::from(self.is_set(modifier));
        match slot.width {
            Width::ImageData => {
                let channels = self.modifier(Modifier::Dmask).unwrap_or(0).count_ones().max(1) as u8;
                let channels = if self.id().pattern().has(Rule::Gather) { 4 } else { channels };
                let packs = self.is_set(Modifier::D16) && !self.target().has(Feature::UnpackedD16);
                channels.div_ceil(if packs { 2 } else { 1 }) + flag(Modifier::Tfe)
            }
            Width::ImageAddress if self.spelling.address_width != 0 => self.spelling.address_width,
            Width::ImageAddress => match self.address_words() {
                13.. => 16,
                words => words,
            },
            Width::ImagePart | Width::ImageRest => {
                let listed = self.id().slots().filter(|other| other.listed);
                let before = listed.take_while(|other| other.field.pieces[0] != slot.field.pieces[0]).count();
                let left = self.address_words().saturating_sub(before as u8);
                if slot.width == Width::ImagePart { left.min(1) } else { left }
            }
            Width::FormatA => self.matrix_width(Modifier::Cbsz, Modifier::MatrixAFmt, count),
            Width::FormatB => self.matrix_width(Modifier::Blgp, Modifier::MatrixBFmt, count),
            width => width.switched(count, |switch| self.is_on(switch)).unwrap_or(count),
        }
    }

    /// Checks the width that was written, and otherwise returns the right one.
    pub(crate) fn accept_width(&mut self, slot: &Slot, given: u8) -> Result<(), u8> {
        let needed = self.width(slot);
        if slot.width == Width::ImageAddress && given != needed {
            // Before gfx10 the descriptor holds the dimensions, so any address that some image needs is right.
            let is_known = self.modifier(Modifier::Dim).is_some();
            let most = if is_known { needed } else { self.address_parts(3, 6, false, false).max(4) };
            if given == 8 && (5..8).contains(&most) || (needed..=most).contains(&given) {
                self.spelling.address_width = given;
                return Ok(());
            }
        }
        (given == needed).ok_or(needed)
    }

    #[inline(always)]
    fn is_on(&self, switch: Switch) -> bool {
        match switch {
            Switch::Tfe => self.is_set(Modifier::Tfe),
            Switch::Offen => self.is_set(Modifier::Offen),
            Switch::Idxen => self.is_set(Modifier::Idxen),
            Switch::Addr64 => self.is_set(Modifier::Addr64),
            Switch::ScalarBase => self.id().slots().any(|slot| slot.is_scalar_base(self.bits())),
        }
    }

    /// The words of an image's address. Without `dim` it is the fewest that any image needs.
    pub fn address_words(&self) -> u8 {
        let Some(dim) = self.modifier(Modifier::Dim) else { return self.address_parts(1, 0, true, true) };
        let (coordinates, gradients) = DIMENSIONS[dim as usize % 8];
        self.address_parts(
            coordinates,
            gradients,
            self.is_set(Modifier::A16),
            self.id().pattern().has(Rule::ShortGradients),
        )
    }

    fn address_parts(&self, coordinates: u8, gradients: u8, short_coordinates: bool, short_gradients: bool) -> u8 {
        let has = |rule| u8::from(self.id().pattern().has(rule));
        let position = coordinates * (1 - has(Rule::NoCoordinates)) + has(Rule::Level).max(has(Rule::NoCoordinates));
        let gradients = if short_gradients { (gradients / 2).next_multiple_of(2).max(1) } else { gradients };
        has(Rule::TexelOffset)
            + has(Rule::Bias)
            + has(Rule::Compare)
            + has(Rule::Gradients) * gradients
            + position.div_ceil(if short_coordinates { 2 } else { 1 })
    }

    /// `count` holds 8-bit elements; formats 2 and 3 have 6 bits, and format 4 has 4.
    fn matrix_width(&self, cdna: Modifier, rdna: Modifier, count: u8) -> u8 {
        match self.modifier(cdna).or_else(|| self.modifier(rdna)) {
            Some(2 | 3) => count / 4 * 3,
            Some(4) => count / 2,
            _ => count,
        }
    }
}
