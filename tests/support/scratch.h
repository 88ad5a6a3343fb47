// A private temporary directory. A failure here ends the program.
#ifndef TESTS_SUPPORT_SCRATCH_H
#define TESTS_SUPPORT_SCRATCH_H

// Returned by value, so that `path_join(a, b).text` can be an argument.
typedef struct Path {
    char text[1024];
} Path;

Path path_join(const char *directory, const char *name);

Path scratch_create(void);

// Writes a file in the directory, for its owner alone, and gives its path.
Path scratch_write(const Path *scratch, const char *name, const char *text);

// Removes the directory and all that is in it.
void scratch_remove(const Path *scratch);

#endif
