/* gfxasm: assembler, linker, disassembler and checker for AMD GPU kernels.
 *
 * Every function may be called from any number of threads at once. Strings are UTF-8 and end in a zero byte; inputs
 * have a size instead, and are not kept after the call.
 */
#ifndef GFXASM_H
#define GFXASM_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum gfxasm_status {
    GFXASM_OK = 0,
    /* The input has errors, the target is unknown, or the bytes are no instruction. */
    GFXASM_BAD_INPUT = 1,
    /* A pointer that is needed is null, a string is not UTF-8, or the flags do not suit the call. */
    GFXASM_BAD_CALL = 2,
    /* The text does not fit in the caller's buffer. */
    GFXASM_SMALL_BUFFER = 3,
    /* A fault in gfxasm. Later calls are not affected. */
    GFXASM_INTERNAL_ERROR = 4,
    /* The caller's writer returned something other than 0. */
    GFXASM_STOPPED = 5
} gfxasm_status;

typedef enum gfxasm_severity { GFXASM_NOTE = 0, GFXASM_WARNING = 1, GFXASM_ERROR = 2 } gfxasm_severity;

/* Bits of gfxasm_options.flags. */
enum {
    /* Binaries, whether read or written, are bare machine code. */
    GFXASM_RAW = 1,
    /* gfxasm_assemble stops at a relocatable object. */
    GFXASM_RELOCATABLE = 2,
    /* gfxasm_check also notes waits and nops that do more than is needed. */
    GFXASM_NEEDLESS = 4,
    /* .include and .incbin are refused. */
    GFXASM_NO_FILES = 8
};

/* A symbol that is set before the first line. */
typedef struct gfxasm_symbol {
    const char *name;
    int64_t value;
} gfxasm_symbol;

/* Any member may be zero, and so may the pointer to the whole. */
typedef struct gfxasm_options {
    /* Such as "gfx942" or "gfx90a:xnack-". Without it, the input must name its target. */
    const char *target;
    /* Such as "+wavefrontsize64,-xnack". */
    const char *attributes;
    /* What messages call the input. */
    const char *name;
    /* For gfxasm_disassemble: only this kernel. */
    const char *kernel;
    const char *const *include_directories;
    size_t include_directory_count;
    const gfxasm_symbol *symbols;
    size_t symbol_count;
    uint32_t flags;
} gfxasm_options;

/* An error, warning, note or finding. Strings that do not apply are empty, never null. */
typedef struct gfxasm_diagnostic {
    /* All of it, ready to print: place, severity, cause and correction, then a line for each related place. */
    const char *text;
    /* The cause. */
    const char *message;
    /* The correction. */
    const char *help;
    const char *file;
    /* For a finding: "hazard", "wait", "resource", "unchecked" or "needless". */
    const char *kind;
    /* For a finding: the name of its rule. */
    const char *rule;
    /* For a finding: the address of the instruction that comes too early. */
    uint64_t address;
    /* Counted from 1, or 0 where there is no source. */
    uint32_t line;
    /* In bytes, counted from 1. */
    uint32_t column;
    uint32_t length;
    gfxasm_severity severity;
} gfxasm_diagnostic;

/* What a call returns. It is never null, and it owns all that it points to until gfxasm_free. */
typedef struct gfxasm_result {
    /* The code, the file or the listing. A listing has a zero byte after its size. Null unless the status is OK. */
    const uint8_t *data;
    size_t size;
    const gfxasm_diagnostic *diagnostics;
    size_t diagnostic_count;
    /* How many of them have the severity GFXASM_ERROR. */
    size_t error_count;
    gfxasm_status status;
} gfxasm_result;

/* Such as "0.1.0". */
const char *gfxasm_version(void);

/* Assembles source to a loadable code object. */
gfxasm_result *gfxasm_assemble(const char *source, size_t size, const gfxasm_options *options);

/* Lists a code object as source that gfxasm_assemble rebuilds. Where the file has several, the target or the kernel
 * must choose one. */
gfxasm_result *gfxasm_disassemble(const void *binary, size_t size, const gfxasm_options *options);

/* Takes the next part of a listing, and returns 0 to go on. Calls come in order and one at a time, but from any thread.
 * It must not throw or jump out. */
typedef int gfxasm_writer(void *context, const char *text, size_t size);

/* Like gfxasm_disassemble, without holding the listing in memory, which is faster for a large one. */
gfxasm_result *gfxasm_disassemble_to(const void *binary, size_t size, const gfxasm_options *options,
                                     gfxasm_writer *writer, void *context);

/* Finds hazards, missing waits and wrong register counts in source or a binary. The status is OK if the input could be
 * checked, whatever was found: see error_count. */
gfxasm_result *gfxasm_check(const void *input, size_t size, const gfxasm_options *options);

/* Takes null too. */
void gfxasm_free(gfxasm_result *result);

/* A processor and its modes, for single instructions. */
typedef struct gfxasm_target gfxasm_target;

/* Null if the name or the attributes are unknown. The attributes may be null. */
gfxasm_target *gfxasm_target_new(const char *name, const char *attributes);

/* Takes null too. */
void gfxasm_target_free(gfxasm_target *target);

/* A buffer of this size holds the text of any instruction. */
#define GFXASM_MAX_TEXT 512

/* Writes the text of the instruction at the start of `code`, and stores how many bytes it takes in `*length`.
 * Bytes that are no instruction give GFXASM_BAD_INPUT, with a .long or .byte directive as their text and a length to
 * step over. Unless the text was written, the buffer holds an empty string. */
gfxasm_status gfxasm_disassemble_instruction(const gfxasm_target *target, const void *code, size_t size, char *text,
                                             size_t capacity, size_t *length);

#ifdef __cplusplus
}
#endif

#endif
