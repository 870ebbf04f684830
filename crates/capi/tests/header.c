/* Tests the library through its header: header VECTORS.tsv */
#include <gfxasm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *subject = "";

#define EXPECT(condition)                                                        \
    do {                                                                         \
        if (!(condition)) {                                                      \
            fprintf(stderr, "line %d: %s: %s\n", __LINE__, subject, #condition); \
            exit(1);                                                             \
        }                                                                        \
    } while (0)

static size_t from_hex(const char *hex, uint8_t *bytes) {
    size_t size = strlen(hex) / 2;
    for (size_t i = 0; i < size; i++) EXPECT(sscanf(hex + 2 * i, "%2hhx", &bytes[i]) == 1);
    return size;
}

static void end_lines(char *text) {
    for (char *mark; (mark = strstr(text, "\\n"));) {
        *mark = '\n';
        memmove(mark + 1, mark + 2, strlen(mark + 2) + 1);
    }
}

static void expect_text(const gfxasm_options *options, const char *hex, const char *expected, gfxasm_status status) {
    gfxasm_target *target = gfxasm_target_new(options->target, options->attributes);
    uint8_t code[64];
    char text[GFXASM_MAX_TEXT];
    size_t size = from_hex(hex, code), length = 0, needed = strlen(expected) + 1;
    EXPECT(gfxasm_disassemble_instruction(target, code, size, text, needed, &length) == status);
    EXPECT(length == size && !strcmp(text, expected));
    text[needed - 1] = '!';
    EXPECT(gfxasm_disassemble_instruction(target, code, size, text, needed - 1, &length) == GFXASM_SMALL_BUFFER);
    EXPECT(length == size && text[0] == 0 && text[needed - 1] == '!');
    gfxasm_target_free(target);
}

static void test_vector(char *line) {
    const char *kind = strtok(line, "\t");
    gfxasm_options options = {.target = strtok(NULL, "\t")};
    const char *attributes = strtok(NULL, "\t");
    char *input = strtok(NULL, "\t"), *expected = strtok(NULL, "\n"), found[256];
    options.attributes = strcmp(attributes, "-") ? attributes : NULL;
    end_lines(input);
    subject = input;

    gfxasm_result *result = NULL;
    if (!strcmp(kind, "data")) {
        expect_text(&options, input, expected, GFXASM_BAD_INPUT);
    } else if (!strcmp(kind, "finding")) {
        result = gfxasm_check(input, strlen(input), &options);
        EXPECT(result->status == GFXASM_OK && result->diagnostic_count == 1 && result->error_count == 1);
        snprintf(found, sizeof found, "%u %s", result->diagnostics->line, result->diagnostics->rule);
        EXPECT(!strcmp(found, expected));
    } else if (!strcmp(kind, "error")) {
        result = gfxasm_assemble(input, strlen(input), &options);
        EXPECT(result->status == GFXASM_BAD_INPUT && !result->data && result->diagnostics->severity == GFXASM_ERROR);
        int place = snprintf(found, sizeof found, "%u:%u ", result->diagnostics->line, result->diagnostics->column);
        EXPECT(!strncmp(found, expected, (size_t)place) && strstr(result->diagnostics->message, expected + place));
    } else {
        uint8_t code[64];
        options.flags = GFXASM_RAW;
        result = gfxasm_assemble(input, strlen(input), &options);
        EXPECT(result->size == from_hex(expected, code) && !memcmp(result->data, code, result->size));
        if (!strcmp(kind, "both")) expect_text(&options, expected, input, GFXASM_OK);
    }
    gfxasm_free(result);
}

static void expect_failure(gfxasm_result *result, gfxasm_status status, const char *part) {
    subject = part;
    EXPECT(result->status == status && !result->data && strstr(result->diagnostics->text, part));
    gfxasm_free(result);
}

static int refuse(void *calls, const char *text, size_t size) {
    EXPECT(text && size > 0);
    return ++*(int *)calls;
}

static void test_bad_calls(void) {
    const gfxasm_options raw = {.target = "gfx942", .flags = GFXASM_RAW};
    int calls = 0;
    expect_failure(gfxasm_disassemble_to("1234", 4, &raw, refuse, &calls), GFXASM_STOPPED, "stopped");
    EXPECT(calls == 1);
    expect_failure(gfxasm_disassemble_to("1234", 4, &raw, NULL, NULL), GFXASM_BAD_CALL, "null");
    expect_failure(gfxasm_assemble(NULL, 1, NULL), GFXASM_BAD_CALL, "null");
    expect_failure(gfxasm_assemble("s_nop 0", 7, NULL), GFXASM_BAD_INPUT, "no processor");
    expect_failure(gfxasm_check("", 0, &(gfxasm_options){.target = "gfx9999"}), GFXASM_BAD_INPUT, "unknown processor");
    expect_failure(gfxasm_check("", 0, &(gfxasm_options){.name = "\xff"}), GFXASM_BAD_CALL, "UTF-8");
    expect_failure(gfxasm_check("", 0, &(gfxasm_options){.flags = 1u << 20}), GFXASM_BAD_CALL, "flags");
    expect_failure(gfxasm_check("", 0, &(gfxasm_options){.symbol_count = 1}), GFXASM_BAD_CALL, "null");
    expect_failure(gfxasm_disassemble("\177ELF", 4, NULL), GFXASM_BAD_INPUT, "error");
    expect_failure(gfxasm_disassemble("1234", 4, &(gfxasm_options){.flags = GFXASM_RAW}), GFXASM_BAD_INPUT, "target");
    gfxasm_options closed = {.target = "gfx942", .flags = GFXASM_NO_FILES};
    expect_failure(gfxasm_assemble(".include \"a\"", 12, &closed), GFXASM_BAD_INPUT, "turned off");

    char text[8] = "!";
    EXPECT(!gfxasm_target_new(NULL, NULL) && !gfxasm_target_new("gfx942", "+wavefrontsize32"));
    EXPECT(gfxasm_disassemble_instruction(NULL, "1234", 4, text, sizeof text, NULL) == GFXASM_BAD_CALL && !*text);
    gfxasm_free(NULL);
    gfxasm_target_free(NULL);
}

static void test_options(const char *vectors) {
    char folder[4096];
    snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(vectors, '/') - vectors), vectors);
    const char *folders[] = {"nowhere", folder};
    const gfxasm_symbol symbols[] = {{"one", 1}, {"big", INT64_C(1) << 40}};
    gfxasm_options options = {"gfx942", NULL, "a.s", NULL, folders, 2, symbols, 2, GFXASM_RAW};
    subject = ".byte one, big >> 39\n.incbin \"vectors.tsv\", 0, 2\n.warning \"look\"\n.print \"said\"";
    gfxasm_result *result = gfxasm_assemble(subject, strlen(subject), &options);
    EXPECT(result->size == 4 && !memcmp(result->data, "\1\2# ", 4) && result->diagnostic_count == 2);
    EXPECT(result->diagnostics[0].severity == GFXASM_WARNING && !strcmp(result->diagnostics[0].file, "a.s"));
    EXPECT(!strcmp(result->diagnostics[1].message, "said") && result->error_count == 0);
    gfxasm_free(result);

    const uint32_t hazard[] = {0x7e004501, 0x0a040100};
    result = gfxasm_check(hazard, sizeof hazard, &options);
    EXPECT(result->error_count == 1 && result->diagnostics->address == 4 && result->diagnostics->line == 0);
    EXPECT(!strcmp(result->diagnostics->kind, "hazard") && strstr(result->diagnostics->help, "s_nop 0"));
    gfxasm_free(result);
    result = gfxasm_disassemble(hazard, sizeof hazard, &options);
    EXPECT(strlen((const char *)result->data) == result->size && strstr((const char *)result->data, "v_rcp_f32"));
    gfxasm_free(result);
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "r") : NULL;
    EXPECT(file);
    int count = 0;
    for (char line[1024]; fgets(line, sizeof line, file);) {
        if (*line != '#') test_vector(line), count++;
    }
    fclose(file);
    EXPECT(count > 0);
    test_bad_calls();
    test_options(argv[1]);
    printf("gfxasm %s passes %d vectors\n", gfxasm_version(), count);
    return 0;
}
