// Has a file's blocks and page cache ready before the writes arrive.
//
// A file takes one write at a time, and most of a write's time goes into finding and first touching
// memory for its cache. Any number of threads can do that part at once, by reading the empty file.
// It is only a hint: what fails here, the write itself will do or report.
#ifndef FILES_HEADROOM_H
#define FILES_HEADROOM_H

#include <stdbool.h>
#include <stdint.h>

// Whether it pays for this file, which must be open for reading too.
bool headroom_suits(int fd);

// Prepares the share of what lies ahead that falls to the writer of bytes `from` up to `to`. The
// file may grow to `forecast` or a little more, so truncate it at the end.
void headroom_make(int fd, int64_t from, int64_t to, int64_t forecast);

#endif
