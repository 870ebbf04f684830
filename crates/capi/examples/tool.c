/* Assembles, disassembles or checks one file: tool as|dis|check FILE [TARGET] > OUT */
#include <gfxasm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    long end = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *bytes = end < 0 ? NULL : (char *)malloc((size_t)end + 1);
    rewind(file);
    if (bytes) *size = fread(bytes, 1, (size_t)end, file);
    fclose(file);
    return bytes;
}

static int write_text(void *file, const char *text, size_t size) {
    return fwrite(text, 1, size, (FILE *)file) != size;
}

int main(int argc, char **argv) {
    if (argc < 3 || (strcmp(argv[1], "as") && strcmp(argv[1], "dis") && strcmp(argv[1], "check"))) {
        fputs("usage: tool as|dis|check FILE [TARGET]\n", stderr);
        return 2;
    }
    size_t size = 0;
    char *input = read_file(argv[2], &size);
    if (!input) {
        perror(argv[2]);
        return 1;
    }

    gfxasm_options options;
    memset(&options, 0, sizeof options);
    options.name = argv[2];
    options.target = argc > 3 ? argv[3] : NULL;
    gfxasm_result *result = !strcmp(argv[1], "as")    ? gfxasm_assemble(input, size, &options)
                            : !strcmp(argv[1], "dis") ? gfxasm_disassemble_to(input, size, &options, write_text, stdout)
                                                      : gfxasm_check(input, size, &options);
    FILE *report = !strcmp(argv[1], "check") ? stdout : stderr;
    for (size_t i = 0; i < result->diagnostic_count; i++) fprintf(report, "%s\n", result->diagnostics[i].text);
    int failed = result->status != GFXASM_OK || result->error_count > 0;
    if (!failed) failed = fwrite(result->data, 1, result->size, stdout) != result->size || fflush(stdout) != 0;

    gfxasm_free(result);
    free(input);
    return failed;
}
