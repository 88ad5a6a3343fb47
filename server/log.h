#ifndef SERVER_LOG_H
#define SERVER_LOG_H

#include <stdio.h>

// One line on stderr. The format must be a literal.
#define log_line(format, ...) fprintf(stderr, "spserver: " format "\n", ##__VA_ARGS__)

#endif
