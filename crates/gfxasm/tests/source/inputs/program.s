; A macro program that uses the library.
.altmacro
.macro kernel_named name, registers
    .text
    .globl name
    .p2align 8
    .type name, @function
name:
    .cfi_startproc
    step = 0
    .rept registers
        v_mov_b32 v[step], step * 40
        step = step + 1
    .endr
1:  s_add_u32 s0, s0, shared@rel32@lo+4
    s_add_u32 s0, s0, table@gotpcrel32@lo+4
    s_cbranch_scc0 1b
    s_endpgm
    .cfi_endproc
    .size name, . - name

    .rodata
    .p2align 6
    .amdhsa_kernel name
        .amdhsa_next_free_vgpr max(registers, least_vgprs)
        .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr
        .amdhsa_accum_offset 4
    .end_amdhsa_kernel
.endm

.macro numbered number
    kernel_named kernel_\number, number
.endm
.irp count, 1, 2, 3, 5, 8, 13
    numbered %count * 2
.endr
least_vgprs = 9

.section .text.shared, "axG", @progbits, shared, comdat
.weak shared
.protected shared
.p2align 2
shared:
    .cfi_startproc
    s_endpgm
    .cfi_endproc

.section .rodata.str1.1, "aMS", @progbits, 1
    .asciz "third", "fourth"
