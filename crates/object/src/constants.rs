//! ELF's constants as plain numbers, which is how sections and symbols hold them. The `object` crate gives each kind a
//! type of its own, and these keep its version out of the public interface.

macro_rules! plain {
    ($($number:ty: $($name:ident)+;)+) => {$($(
        #[doc = concat!("ELF's `", stringify!($name), "`.")]
        pub const $name: $number = object::elf::$name.0 as $number;
    )+)+};
}

plain! {
    u16: EM_AMDGPU ET_REL ET_EXEC ET_DYN SHN_UNDEF SHN_ABS SHN_COMMON SHN_XINDEX;
    u32: SHT_NULL SHT_PROGBITS SHT_SYMTAB SHT_STRTAB SHT_RELA SHT_HASH SHT_DYNAMIC SHT_NOTE SHT_NOBITS SHT_REL;
    u32: SHT_DYNSYM SHT_INIT_ARRAY SHT_FINI_ARRAY SHT_PREINIT_ARRAY SHT_GROUP SHT_SYMTAB_SHNDX SHT_RELR;
    u32: SHT_GNU_HASH SHT_GNU_VERDEF SHT_GNU_VERNEED SHT_GNU_VERSYM;
    u32: SHF_WRITE SHF_ALLOC SHF_EXECINSTR SHF_MERGE SHF_STRINGS SHF_INFO_LINK SHF_LINK_ORDER SHF_GROUP SHF_TLS;
    u32: SHF_COMPRESSED SHF_GNU_RETAIN SHF_EXCLUDE GRP_COMDAT NT_GNU_BUILD_ID;
    u8: STT_NOTYPE STT_OBJECT STT_FUNC STT_SECTION STT_FILE STT_COMMON STT_TLS STT_GNU_IFUNC;
    u8: STB_LOCAL STB_GLOBAL STB_WEAK STB_GNU_UNIQUE STV_DEFAULT STV_INTERNAL STV_HIDDEN STV_PROTECTED;
    u32: PT_LOAD PT_DYNAMIC PT_NOTE PT_PHDR PT_GNU_STACK PT_GNU_RELRO PF_X PF_W PF_R;
    u32: DT_NULL DT_HASH DT_STRTAB DT_SYMTAB DT_RELA DT_RELASZ DT_RELAENT DT_STRSZ DT_SYMENT DT_GNU_HASH DT_RELACOUNT;
    u32: DT_INIT_ARRAY DT_INIT_ARRAYSZ DT_FINI_ARRAY DT_FINI_ARRAYSZ DT_PREINIT_ARRAY DT_PREINIT_ARRAYSZ;
}

pub use object::elf::SHN_LORESERVE;

/// The type of a kernel that starts with a 256-byte `amd_kernel_code_t`, as in code object version 2.
pub const STT_AMDGPU_HSA_KERNEL: u8 = 10;
/// The section of a symbol in LDS.
pub const SHN_AMDGPU_LDS: u16 = 0xff00;
/// A list of the symbols whose address is taken.
pub const SHT_LLVM_ADDRSIG: u32 = 0x6fff_4c03;
/// How often each function calls each other.
pub const SHT_LLVM_CALL_GRAPH_PROFILE: u32 = 0x6fff_4c09;
