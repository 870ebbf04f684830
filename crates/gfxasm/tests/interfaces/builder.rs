use fastrand::Rng;
use gfxasm::assemble::{Assembler, Output};
use gfxasm::instruction::{Builder, Culprit, EXEC, M0, NULL, OFF, Operand, VCC, agprs, decode, parse};
use gfxasm::instruction::{sgpr, sgprs, steps, text, vgpr, vgprs};
use gfxasm::isa::{Half, Modifier, Register, RegisterFile};
use gfxasm::{Target, reference};

fn on(target: &str, mnemonic: &str) -> Builder {
    Builder::new(&Target::from_id(target).unwrap(), mnemonic)
}

#[track_caller]
fn assert_builds(builder: &Builder, written: &str) {
    let built = builder.finish().unwrap();
    assert_eq!(built.bytes(), parse(built.target(), written).unwrap().bytes(), "{}", text(&built));
}

#[track_caller]
fn assert_refuses(builder: &Builder, culprit: Culprit, part: &str) {
    let error = builder.finish().unwrap_err();
    assert!(error.culprit == culprit && error.to_string().contains(part), "{error:?}");
}

#[test]
fn typed_operands_give_what_text_gives() {
    assert_builds(on("gfx942", "s_and_b64").operands([EXEC, EXEC, VCC]), "s_and_b64 exec, exec, vcc");
    assert_builds(on("gfx942", "s_mov_b32").operand(M0).operand(Operand::from(1).literal()), "s_mov_b32 m0, lit(1)");
    assert_builds(on("gfx942", "v_mov_b32").operand(vgpr(0)).operand(0.1f32), "v_mov_b32 v0, 0.1");
    assert_builds(on("gfx942", "v_mov_b32").operand(vgpr(0)).operand(u32::MAX), "v_mov_b32 v0, -1");
    assert_builds(on("gfx942", "s_branch").operand(-2), "s_branch -2");
    assert_builds(
        on("gfx942", "global_load_dwordx2").operands([agprs(2, 2), vgprs(0, 2), OFF]).modifier(Modifier::Offset, -8),
        "global_load_dwordx2 a[2:3], v[0:1], off offset:-8",
    );
    assert_builds(
        on("gfx900", "v_add_u32").operands([vgpr(0), vgpr(1).sext(), vgpr(2)]).named(Modifier::Src0Sel, "BYTE_1"),
        "v_add_u32 v0, sext(v1), v2 src0_sel:BYTE_1",
    );
    assert_builds(
        on("gfx1030", "v_mov_b32").operands([vgpr(0), vgpr(1)]).choice(Modifier::DppCtrl, "row_shr", Some(3)),
        "v_mov_b32 v0, v1 row_shr:3",
    );
    assert_builds(
        on("gfx1100", "s_load_b64").operands([sgprs(2, 2), sgprs(0, 2), NULL]),
        "s_load_b64 s[2:3], s[0:1], null",
    );
    assert_builds(
        on("gfx1100", "v_mov_b16").operands([Operand::half(0, Half::High), Operand::half(1, Half::Low)]),
        "v_mov_b16 v0.h, v1.l",
    );
    assert_builds(
        on("gfx1100", "v_dual_mov_b32").operands([vgpr(0), vgpr(2)]).dual("v_dual_and_b32").operands([
            vgpr(1),
            vgpr(3),
            vgpr(4),
        ]),
        "v_dual_mov_b32 v0, v2 :: v_dual_and_b32 v1, v3, v4",
    );
    let mut load = on("gfx1030", "image_load");
    load.operand(vgpr(0)).address_list(&[vgpr(4), vgpr(9)]).operand(sgprs(0, 8));
    assert_builds(
        load.modifier(Modifier::Dmask, 1).named(Modifier::Dim, "SQ_RSRC_IMG_2D"),
        "image_load v0, [v4, v9], s[0:7] dmask:1 dim:SQ_RSRC_IMG_2D",
    );
}

#[test]
fn mistakes_are_named_and_worded() {
    let add = || on("gfx900", "v_add_f32").operands([vgpr(0), vgpr(1), vgpr(2)]).clone();
    assert_refuses(&on("gfx942", "v_ad_f32"), Culprit::Whole, "write v_add_f32");
    assert_refuses(on("gfx942", "v_add_f32").operand(vgpr(0)), Culprit::Whole, "takes 3 operands");
    // These have the codes of vcc_lo and of a0.
    assert_refuses(on("gfx942", "s_mov_b32").operand(sgpr(106)).operand(0), Culprit::Operand(0), "end at 101");
    assert_refuses(on("gfx942", "v_mov_b32").operands([vgpr(0), vgpr(512)]), Culprit::Operand(1), "end at 255");
    assert_refuses(add().flag(Modifier::Glc), Culprit::Modifier(0), "does not take glc");
    assert_refuses(add().flag(Modifier::Omod), Culprit::Modifier(0), "needs a value");
    assert_refuses(add().named(Modifier::DstSel, "WORD_9"), Culprit::Modifier(0), "no value of dst_sel");
    assert_refuses(add().choice(Modifier::DppCtrl, "row_shr", Some(16)), Culprit::Modifier(0), "row_shr:16");
    assert_refuses(add().modifier(Modifier::DppCtrl, 0x1ff), Culprit::Modifier(0), "no value of dpp_ctrl");
    assert_refuses(add().operands([vgpr(0); 20]), Culprit::Operand(18), "this many operands");
}

struct Random(Rng);

impl Random {
    fn below(&mut self, end: usize) -> usize {
        self.0.usize(..end)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    fn operand(&mut self) -> Operand {
        let first = self.pick(&[0, 0, 2, 4, 4, 8, 101, 106, 124, 128, 240, 254, 255, 256, 768, u16::MAX]);
        let count = self.pick(&[1, 1, 1, 1, 2, 2, 4, 0, 33, 255]);
        let operand = match self.below(12) {
            0..5 => vgprs(first, count),
            5 => sgprs(first, count),
            6 => agprs(first, count),
            7 => Register::new(RegisterFile::Scalar, first, count).into(),
            8 => self.pick(&[0, 5, -1, 70, 1 << 16, 1 << 40, i64::MIN]).into(),
            9 => self.pick(&[0.5, 0.1, -4.0, 1e300, f64::INFINITY, f64::NAN]).into(),
            _ => self.pick(&[VCC, OFF, NULL, M0, Operand::half(first, Half::High)]),
        };
        let plain = [operand; 20];
        self.pick(&[&plain[..], &[-operand, operand.abs(), operand.sext(), operand.literal()]].concat())
    }
}

#[test]
fn whatever_is_built_decodes_and_has_text() {
    let (mut random, mut built) = (Random(Rng::with_seed(1)), 0);
    for name in ["gfx600", "gfx803", "gfx942", "gfx1030", "gfx1100", "gfx1201", "gfx1250"] {
        let target = Target::from_id(name).unwrap();
        for mnemonic in reference::mnemonics(target.processor).into_iter().flat_map(|mnemonic| [mnemonic; 60]) {
            let mut builder = Builder::new(&target, mnemonic);
            (0..random.below(5)).for_each(|_| _ = builder.operand(random.operand()));
            if random.below(3) == 0 {
                builder.modifier(random.pick(Modifier::ALL), random.pick(&[0, 1, 1, 2, 7, -1, 1i64 << 32]));
            }
            let Ok(instruction) = builder.finish() else { continue };
            let decoded = decode(&target, instruction.bytes()).unwrap_or_else(|error| panic!("{error}: {builder:?}"));
            assert_eq!(decoded.id().name(), instruction.id().name(), "{builder:?}");
            let reread = Assembler::new(target).assemble(text(&instruction), Output::Raw);
            assert_eq!(reread.map(|reread| reread.bytes).as_deref(), Ok(instruction.bytes()), "{builder:?}");
            built += 1;
        }
    }
    assert!(built > 1000, "{built}");
}

#[test]
fn steps_leave_no_byte_out() {
    let mut random = Random(Rng::with_seed(2));
    let code = Vec::from_iter((0..40_003).map(|_| random.below(256) as u8));
    for name in ["gfx700", "gfx942", "gfx1100", "gfx1250"] {
        let (target, mut source) = (Target::from_id(name).unwrap(), Vec::new());
        for step in steps(&target, &code) {
            let start = source.len();
            step.print(&mut source);
            assert!(step.bytes.len() <= gfxasm::isa::MAX_LENGTH && source.len() - start < 512, "C's GFXASM_MAX_TEXT");
            source.push(b'\n');
        }
        let assembler = Assembler::new(target);
        assert!(assembler.assemble(source, Output::Raw).unwrap().bytes == code, "{name}");
    }
}
