; Two kernels. The first has a loop, a call, a constant table and a pointer from the GOT.
.amdgcn_target "amdgcn-amd-amdhsa--gfx942"

.text
.p2align 2
.type square,@function
square:
  v_mul_lo_u32 v1, v1, v1
  s_setpc_b64 s[30:31]
.size square, .-square

.globl lookup
.p2align 8
.type lookup,@function
lookup:
  s_getpc_b64 s[4:5]
  s_add_u32 s4, s4, primes@rel32@lo+12
  s_addc_u32 s5, s5, primes@rel32@hi+20
  s_getpc_b64 s[6:7]
  s_add_u32 s6, s6, square@rel32@lo+4
  s_addc_u32 s7, s7, square@rel32@hi+12
  s_getpc_b64 s[10:11]
  s_add_u32 s10, s10, handlers@gotpcrel32@lo+4
  s_addc_u32 s11, s11, handlers@gotpcrel32@hi+12
  s_mov_b32 s8, 0
.Lloop:
  s_load_dword s9, s[4:5], s8
  s_waitcnt lgkmcnt(0)
  v_mov_b32 v1, s9
  s_swappc_b64 s[30:31], s[6:7]
  s_add_u32 s8, s8, 4
  s_cmp_lt_u32 s8, 16
  s_cbranch_scc1 .Lloop
  s_call_b64 s[30:31], square
  s_getpc_b64 s[6:7]
.Lfrom:
  s_add_u32 s6, s6, (.Lfar-.Lfrom)&0xffffffff
  s_addc_u32 s7, s7, (.Lfar-.Lfrom)>>32
  s_setpc_b64 s[6:7]
.Lfar:
  v_mov_b32 v1, 42
  s_endpgm
.size lookup, .-lookup

.globl _Z5clearPf
.p2align 8
.type _Z5clearPf,@function
_Z5clearPf:
  v_mov_b32 v0, 0
  s_endpgm
.size _Z5clearPf, .-_Z5clearPf

.rodata
.p2align 6
.amdhsa_kernel lookup
  .amdhsa_user_sgpr_count 15
  .amdhsa_group_segment_fixed_size 32768
  .amdhsa_next_free_vgpr 2
  .amdhsa_next_free_sgpr 32
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
.amdhsa_kernel _Z5clearPf
  .amdhsa_kernarg_size 8
  .amdhsa_next_free_vgpr 1
  .amdhsa_next_free_sgpr 2
  .amdhsa_accum_offset 4
.end_amdhsa_kernel
.type primes,@object
primes:
  .long 2, 3, 5, 7, 11, 13
.size primes, .-primes

.data
.p2align 3
.globl handlers
.type handlers,@object
handlers:
  .quad square, .Lfar
.size handlers, .-handlers

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
  - { .name: lookup, .symbol: lookup.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 4, .wavefront_size: 64,
      .group_segment_fixed_size: 32768, .private_segment_fixed_size: 0, .sgpr_count: 38, .vgpr_count: 2,
      .max_flat_workgroup_size: 256 }
  - { .name: _Z5clearPf, .symbol: _Z5clearPf.kd, .kernarg_segment_size: 8, .kernarg_segment_align: 8,
      .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .sgpr_count: 8, .vgpr_count: 1,
      .max_flat_workgroup_size: 256, .wavefront_size: 64,
      .args: [{ .name: out, .size: 8, .offset: 0, .value_kind: global_buffer, .address_space: global }] }
.end_amdgpu_metadata
