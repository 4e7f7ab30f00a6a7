/* Where the control socket is, and how to reach it. */
#pragma once
#include "base/error.h"

#include <sys/un.h>

/* The socket at `path`, or the user's default one if that is "". The default's folder is made if
 * need be, and refused unless it is the user's alone. Fails if the path is too long. */
tw_status tw_control_address(const char *path, struct sockaddr_un *out, tw_error *err);

/* A blocking socket, or -1 with errno set. */
int tw_control_connect(const struct sockaddr_un *address);
