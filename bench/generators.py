"""Sources in the styles that people write, made from a seed."""

import random
from collections.abc import Iterator
from itertools import islice

HEADER = '.amdgcn_target "amdgcn-amd-amdhsa--gfx942"\n.text\n'


def _kernel(name: str, body: str) -> str:
    return f"""\
.text
.globl {name}
.p2align 8
.type {name},@function
{name}:
{body}
  s_endpgm
.size {name}, .-{name}
.rodata
.p2align 6
.amdhsa_kernel {name}
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_kernarg_size 24
  .amdhsa_next_free_vgpr 256
  .amdhsa_next_free_sgpr 96
  .amdhsa_accum_offset 128
  .amdhsa_float_denorm_mode_32 3
.end_amdhsa_kernel
"""


def _metadata(names: list[str]) -> str:
    entries = "".join(
        f"""\
  - .name: {name}
    .symbol: {name}.kd
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 96
    .vgpr_count: 256
    .max_flat_workgroup_size: 256
    .args:
      - {{ .name: x, .size: 8, .offset: 0, .value_kind: global_buffer, .address_space: global }}
      - {{ .name: y, .size: 8, .offset: 8, .value_kind: global_buffer, .address_space: global }}
      - {{ .name: factor, .size: 4, .offset: 16, .value_kind: by_value }}
"""
        for name in names
    )
    return f".amdgpu_metadata\n---\namdhsa.version: [1, 2]\namdhsa.kernels:\n{entries}...\n.end_amdgpu_metadata\n"


def small_kernels(count: int, first: int = 0) -> str:
    """Short kernels, each with its descriptor and metadata."""
    names = [f"scale_{number}" for number in range(first, first + count)]
    body = """\
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_load_dword s8, s[0:1], 16
  v_lshl_add_u32 v0, s2, 8, v0
  v_lshlrev_b32 v0, 2, v0
  s_waitcnt lgkmcnt(0)
  global_load_dword v1, v0, s[4:5]
  global_load_dword v2, v0, s[6:7]
  s_waitcnt vmcnt(0)
  v_fmac_f32 v2, s8, v1
  global_store_dword v0, v2, s[6:7]"""
    return HEADER + "".join(_kernel(name, body) for name in names) + _metadata(names)


def _tile_lines(rng: random.Random) -> Iterator[str]:
    def registers(file: str, name: str, count: int, slots: int) -> str:
        base = f"{file}gpr{name}+{rng.randrange(slots) * count}+0"
        return f"{file}[{base}]" if count == 1 else f"{file}[{base}:{base}+{count - 1}]"

    for step in range(1 << 30):
        yield f"label_Unroll{step}:  /* iteration {step} */"
        for _ in range(16):
            sums = rng.randrange(32) * 4
            acc = f"acc[accBase+{sums}:accBase+{sums + 3}]"
            a, b = registers("v", "ValuA", 2, 16), registers("v", "ValuB", 2, 16)
            yield f"v_mfma_f32_16x16x16_f16 {acc}, {a}, {b}, {acc} // left value = acc[{sums}]"
            data, offset = registers("v", "G2L", 4, 8), rng.randrange(256) * 16
            address, buffer = registers("v", "Offset", 1, 8), registers("s", "Srd", 4, 3)
            scalar = registers("s", "Stride", 1, 12)
            yield rng.choice(
                [
                    f"buffer_load_dwordx4 {data}, {address}, {buffer}, {scalar} offen offset:{offset} // G -> Reg",
                    f"buffer_store_dwordx4 {data}, {address}, {buffer}, 0 offen offset:{offset} sc0 // store D",
                    f"ds_read_b64 {a}, {address} offset:{offset} // L -> Reg",
                    f"ds_write_b128 {address}, {data} offset:{offset} // Reg -> L",
                    f"s_add_u32 {scalar}, {scalar}, {registers('s', 'Stride', 1, 12)} // advance",
                    f"v_add_u32 {address}, {scalar}, {address} // next row",
                    f"s_waitcnt lgkmcnt({rng.randrange(8)}) // wait for a local read",
                ]
            )
        yield f"s_cbranch_scc0 label_Unroll{step} // again"


def generated_kernel(lines: int, seed: int = 1) -> str:
    """A matrix product as generators write it, with a symbol in every register bracket."""
    bases = {"vgprValuA": 0, "vgprValuB": 32, "vgprG2L": 64, "vgprOffset": 96, "sgprSrd": 8, "sgprStride": 24}
    symbols = "".join(f".set {name}, {value}\n" for name, value in {**bases, "accBase": 0}.items())
    body = "\n".join(islice(_tile_lines(random.Random(seed)), lines))
    return HEADER + symbols + _kernel("product", body) + _metadata(["product"])


MACROS = r"""
.macro .allocate name, count, alignment=1
  .set next_vgpr, (next_vgpr + \alignment - 1) / \alignment * \alignment
  .set \name, next_vgpr
  .set next_vgpr, next_vgpr + \count
.endm
.macro .load_row into, row, width
  .if \width == 4
    buffer_load_dwordx4 v[\into:\into+3], v[v_offset], s[8:11], 0 offen offset:0+(\row * 16) & 4095
  .else
    .set column, 0
    .rept \width
      buffer_load_dword v[\into+column], v[v_offset], s[8:11], 0 offen offset:0+(\row * 16 + 4 * column) & 4095
      .set column, column + 1
    .endr
  .endif
.endm
.macro .multiply sum, input, weight
  .if first_pass
    v_mul_f32 v[v_sums+\sum], s[16+\weight], v[v_inputs+\input]
  .elseif (\sum + \input) % 7 == 0
    v_fma_f32 v[v_sums+\sum], -v[v_inputs+\input], s[16+\weight], v[v_sums+\sum]
  .else
    v_fmac_f32 v[v_sums+\sum], s[16+\weight], v[v_inputs+\input]
  .endif
.endm
.macro .convolve_row row, outputs, taps
  .load_row v_inputs, \row, (3+\row%2)
  s_waitcnt vmcnt(0)
  .set output, 0
  .rept \outputs
    .set tap, 0
    .rept \taps
      .multiply output, (output+tap)%8, (\row*\taps+tap)%64
      .set tap, tap + 1
    .endr
    .set output, output + 1
  .endr
.endm
.set next_vgpr, 1
.allocate v_offset, 1
.allocate v_inputs, 8, 4
.allocate v_sums, 64, 4
"""


def macro_kernel(seed: int, scale: int = 1) -> str:
    """A convolution that unrolls itself with nested macros, loops and conditions."""
    rng = random.Random(seed)
    rows, outputs, taps = scale * rng.randrange(20, 60), rng.choice([16, 32, 48]), rng.choice([3, 5, 7])
    body = f"""\
.set row, 0
.rept {rows}
  .set first_pass, row == 0
  .convolve_row row, {outputs}, {taps}
  .set row, row + 1
.endr"""
    return HEADER + MACROS + _kernel("convolve", body) + _metadata(["convolve"])


def repeated(what: str, count: int) -> str:
    """A source that is large in one way only, for the check that costs grow linearly."""
    line = {
        "symbols": ".set s_{0}, {0}\n.globl s_{0}\ns_mov_b32 s0, s_{0}\n",
        "labels": "l_{0}:\ns_cbranch_scc0 l_{0}\n",
        "sections": '.section .text.f_{0},"ax",@progbits\ns_endpgm\n',
        "macros": ".macro m_{0} x\ns_mov_b32 s0, \\x\n.endm\nm_{0} {0}\n",
        "errors": "v_add_f32 v0, v1, v[{0}+256]\n",
    }[what]
    return HEADER + "".join(line.format(number) for number in range(count))
