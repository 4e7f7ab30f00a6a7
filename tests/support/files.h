/* Files that a test writes, in a folder that is removed when the program exits. */
#pragma once
#include <stddef.h>

/* Returns the file's path, which lasts until the program exits. `name` may have one folder in it.
 */
__attribute__((format(printf, 2, 3))) const char *test_file(const char *name, const char *format,
                                                            ...);
const char *test_file_of_bytes(const char *name, const void *data, size_t size);
