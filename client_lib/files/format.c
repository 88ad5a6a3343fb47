#include "client_lib/files/format.h"

#include <string.h>

#include "client_lib/files/fields.h"

// What people have in place of a Matrix Market file.
typedef struct Foreign {
    const char *magic;
    size_t offset;
    const char *what, *advice;
    const char *suffixes[3];
} Foreign;

#define DECOMPRESS "only gzip is read, so decompress it first"
#define EXTRACT "extract the .mtx file from it first"
#define CONVERT "only Matrix Market is read, which scipy.io.mmwrite writes"
#define RECODE "save it as UTF-8 or ASCII"

static const Foreign foreign_formats[] = {
    {"version https://git-lfs", 0, "a Git LFS pointer", "`git lfs pull` fetches the matrix", {0}},
    {"\xff\xfe", 0, "UTF-16 or UTF-32 text", RECODE, {0}},
    {"\xfe\xff", 0, "UTF-16 text", RECODE, {0}},
    {"\x1f\x8b", 0, "gzip inside gzip", "decompress it once first", {0}},
    {"BZh", 0, "bzip2 data", DECOMPRESS, {".bz2"}},
    {"\xfd\x37zXZ", 0, "xz data", DECOMPRESS, {".xz"}},
    {"\x28\xb5\x2f\xfd", 0, "zstd data", DECOMPRESS, {".zst"}},
    {"\x04\x22\x4d\x18", 0, "lz4 data", DECOMPRESS, {".lz4"}},
    {"ustar", 257, "a tar archive", EXTRACT, {".tar", ".tar.gz", ".tgz"}},
    {"PK\x03\x04", 0, "a zip or .npz archive", CONVERT, {".zip", ".npz"}},
    {"\x93NUMPY", 0, "a NumPy array", CONVERT, {".npy"}},
    {"MATLAB ", 0, "a MATLAB file", CONVERT, {".mat"}},
};

#define COUNT(array) (sizeof(array) / sizeof *(array))

static bool has_magic(const Source *source, const Foreign *format) {
    size_t length = strlen(format->magic);
    return source->head_size >= format->offset + length &&
           !memcmp(source->head + format->offset, format->magic, length);
}

sp_status format_check_input(const Source *source, Fault *fault) {
    if (!source->head_size)
        return fault_set(fault, SP_ERROR_FILE, "the file is empty");
    bool has_nul = memchr(source->head, '\0', source->head_size);
    for (const Foreign *format = foreign_formats; format < foreign_formats + COUNT(foreign_formats);
         format++)
        // Past the start, a magic word could be part of a comment.
        if (has_magic(source, format) && (!format->offset || has_nul))
            return fault_set(fault, SP_ERROR_FILE, "this is %s: %s", format->what, format->advice);
    if (has_nul)
        return fault_set(fault, SP_ERROR_FILE,
                         "this is binary data or UTF-16 text, not Matrix Market: it has NUL bytes");
    return SP_OK;
}

static bool has_suffix(const char *path, const char *suffix) {
    size_t length = strlen(path);
    return suffix && length >= strlen(suffix) &&
           spells(path + length - strlen(suffix), path + length, suffix);
}

sp_status format_check_output(const char *path, Fault *fault) {
    for (const Foreign *format = foreign_formats; format < foreign_formats + COUNT(foreign_formats);
         format++)
        for (size_t i = 0; i < COUNT(format->suffixes); i++)
            if (has_suffix(path, format->suffixes[i]))
                return fault_set(fault, SP_ERROR_INVALID,
                                 "cannot write %s: end the name in .mtx or .mtx.gz", format->what);
    return SP_OK;
}

bool format_is_gzip_name(const char *path) {
    return has_suffix(path, ".gz");
}
