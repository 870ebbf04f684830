; y[i] = a * x[i] + y[i] for every i below n, with one element for each work-item.
;
;   gfxasm as examples/saxpy.s -o saxpy.hsaco
;
; Launch it with work-groups of GROUP_SIZE, and enough of them to cover n.

.amdgcn_target "amdgcn-amd-amdhsa--gfx942"
.amdhsa_code_object_version 5

.set GROUP_SIZE, 256

; Offsets of the arguments.
.set arg_x, 0
.set arg_y, 8
.set arg_a, 16
.set arg_n, 20

; The hardware fills in the first three SGPRs and v0.
.set s_args, 0
.set s_group, 2
.set s_x, 4
.set s_y, 6
.set s_a, 8
.set s_n, 9
.set v_item, 0
.set v_offset, 1
.set v_x, 2
.set v_y, 3

.macro load_element into, base
    global_load_dword v[\into], v[v_offset], s[\base:\base+1]
.endm

.text
.globl saxpy
.p2align 8
.type saxpy, @function
saxpy:
    s_load_dwordx4 s[s_x:s_y+1], s[s_args:s_args+1], arg_x
    s_load_dwordx2 s[s_a:s_n], s[s_args:s_args+1], arg_a
    s_mul_i32 s[s_group], s[s_group], GROUP_SIZE
    v_add_u32 v[v_item], s[s_group], v[v_item]
    s_waitcnt lgkmcnt(0)

    ; Turn off the lanes past the end.
    v_cmp_gt_u32 vcc, s[s_n], v[v_item]
    s_and_b64 exec, exec, vcc
    s_cbranch_execz .Ldone

    v_lshlrev_b32 v[v_offset], 2, v[v_item]     ; 32 bits of offset cover 2^30 elements
    load_element v_x, s_x
    load_element v_y, s_y
    s_waitcnt vmcnt(0)
    v_fmac_f32 v[v_y], s[s_a], v[v_x]
    global_store_dword v[v_offset], v[v_y], s[s_y:s_y+1]
.Ldone:
    s_endpgm
.size saxpy, . - saxpy

.rodata
.p2align 6
.amdhsa_kernel saxpy
    .amdhsa_kernarg_size arg_n + 4
    .amdhsa_user_sgpr_kernarg_segment_ptr 1
    .amdhsa_next_free_vgpr .amdgcn.next_free_vgpr
    .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
    .amdhsa_accum_offset 4
.end_amdhsa_kernel

.amdgpu_metadata
---
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--gfx942
amdhsa.kernels:
  - .name: saxpy
    .symbol: saxpy.kd
    .kernarg_segment_size: 24
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 0
    .private_segment_fixed_size: 0
    .wavefront_size: 64
    .sgpr_count: 16
    .vgpr_count: 4
    .max_flat_workgroup_size: 256
    .reqd_workgroup_size: [256, 1, 1]
    .args:
      - { .name: x, .offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: y, .offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global }
      - { .name: a, .offset: 16, .size: 4, .value_kind: by_value }
      - { .name: n, .offset: 20, .size: 4, .value_kind: by_value }
...
.end_amdgpu_metadata
