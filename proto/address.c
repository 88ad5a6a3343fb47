#include "proto/address.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <netdb.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *after_prefix(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static sp_status parse_unix(const char *path, Address *address, Error *error) {
    size_t length = strlen(path);
    if (length == 0 || length >= sizeof address->local.sun_path)
        return error_set(error, SP_ERROR_INVALID, "%s: a socket's path has 1 to %zu bytes",
                         address->text, sizeof address->local.sun_path - 1);
    address->local.sun_family = AF_UNIX;
    memcpy(address->local.sun_path, path, length + 1);
    address->length = sizeof address->local;
    return SP_OK;
}

static bool is_loopback(const Address *address) {
    if (address->any.sa_family == AF_INET6)
        return IN6_IS_ADDR_LOOPBACK(&address->ip6.sin6_addr);
    return ntohl(address->ip4.sin_addr.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static sp_status parse_tcp(const char *host_and_port, Address *address, Error *error) {
    char copy[ADDRESS_TEXT_MAX];
    snprintf(copy, sizeof copy, "%s", host_and_port);
    char *host = copy, *colon = strrchr(copy, ':'), *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : 0;
    if (!colon || colon == host || *end || port < 1 || port > UINT16_MAX)
        return error_set(error, SP_ERROR_INVALID,
                         "%s: expected tcp:HOST:PORT, with a port from 1 to 65535", address->text);
    *colon = '\0';
    if (host[0] == '[' && colon[-1] == ']') {
        host++;
        colon[-1] = '\0';
    }

    struct addrinfo *found, hints = {.ai_socktype = SOCK_STREAM, .ai_flags = AI_NUMERICSERV};
    int failure = getaddrinfo(host, colon + 1, &hints, &found);
    if (failure)
        return error_set(error, SP_ERROR_CONNECTION, "%s: %s", address->text,
                         gai_strerror(failure));
    // IPv4 goes first, so that both ends take "localhost" alike whether or not IPv6 is up.
    const struct addrinfo *chosen = found;
    while (chosen->ai_family != AF_INET && chosen->ai_next)
        chosen = chosen->ai_next;
    memcpy(&address->ip6, chosen->ai_addr, chosen->ai_addrlen);
    address->length = chosen->ai_addrlen;
    freeaddrinfo(found);

    if (!is_loopback(address))
        return error_set(
            error, SP_ERROR_DENIED,
            "%s: plain TCP would show tokens to the network, so it is for loopback only. "
            "Use tcp:127.0.0.1:%ld, through an SSH tunnel from another machine",
            address->text, port);
    return SP_OK;
}

sp_status address_parse(const char *text, Address *address, Error *error) {
    memset(address, 0, sizeof *address);
    if (strlen(text) >= sizeof address->text)
        return error_set(error, SP_ERROR_INVALID, "an address has at most %zu bytes",
                         sizeof address->text - 1);
    snprintf(address->text, sizeof address->text, "%s", text);
    const char *path = after_prefix(text, "unix:"), *host_and_port = after_prefix(text, "tcp:");
    if (path)
        return parse_unix(path, address, error);
    if (host_and_port)
        return parse_tcp(host_and_port, address, error);
    return error_set(error, SP_ERROR_INVALID,
                     "%s is not an address: expected unix:PATH or tcp:HOST:PORT", text);
}

sp_status address_of_user(Address *address, Error *error) {
    char text[PATH_MAX];
    const char *runtime = secure_getenv("XDG_RUNTIME_DIR");
    if (runtime && runtime[0] == '/')
        snprintf(text, sizeof text, "unix:%s/spserver/spserver.sock", runtime);
    else
        snprintf(text, sizeof text, "unix:/tmp/spserver-%u/spserver.sock", geteuid());
    return address_parse(text, address, error);
}

sp_status address_make_private_directory(const Address *address, Error *error) {
    struct sockaddr_un copy = address->local;
    const char *directory = dirname(copy.sun_path);
    struct stat status;
    if ((mkdir(directory, S_IRWXU) != 0 && errno != EEXIST) || lstat(directory, &status) != 0)
        return error_set(error, SP_ERROR_FILE, "cannot make %s: %m", directory);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() ||
        (status.st_mode & (S_IRWXG | S_IRWXO)))
        return error_set(error, SP_ERROR_DENIED,
                         "%s must be a directory of your own with mode 0700", directory);
    return SP_OK;
}
