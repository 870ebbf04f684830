; Something of every kind that the linker places.
.text
.globl helper, private, table
.hidden private
.weak optional
.type helper, @function
helper:
    .cfi_startproc
    s_getpc_b64 s[0:1]
    s_add_u32 s0, s0, outside@gotpcrel32@lo+4
    .cfi_def_cfa 64, 0
    .cfi_offset 2560, 8
    s_add_u32 s0, s0, private@gotpcrel32@lo+4
    s_add_u32 s0, s0, helper@gotpcrel32@lo+4
    s_add_u32 s0, s0, .Lsecond@rel32@lo+4
private:
    s_setpc_b64 s[30:31]
    .cfi_endproc
.globl outside

.section .text.shared, "axG", @progbits, shared, comdat
.weak shared
.protected shared
.p2align 2
shared:
    .cfi_startproc
    s_endpgm
    .cfi_endproc

.section .rodata.str1.1, "aMS", @progbits, 1
    .asciz "first"
.Lsecond:
    .asciz "second", "third", "first"

.section .rodata.cst4, "aM", @progbits, 4
    .long 1, 2, 3, 2

.data
.p2align 3
table:
    .quad outside, helper + 4, private, optional, .Lsecond

.section .data.rel.ro, "aw"
    .quad private

.section .init_array.5, "aw", @init_array
    .quad helper

.bss
    .zero 100
.comm scratch, 24, 4
.ident "library"
