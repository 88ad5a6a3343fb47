#include <inttypes.h>

#include "cli/commands.h"
#include "cli/connect.h"
#include "cli/json.h"
#include "cli/text.h"
#include "proto/size.h"

static Json begin_server_json(const sp_peer *peer, const sp_server_info *info) {
    Json json = json_begin();
    json_text(&json, "address", peer->address);
    json_text(&json, "owner", peer->owner);
    json_text(&json, "backend", peer->backend);
    json_text(&json, "device", peer->device);
    json_text(&json, "version", info->version);
    json_count(&json, "pid", info->pid);
    json_count(&json, "uptime_s", info->uptime_s);
    json_count(&json, "memory_limit", info->memory_limit);
    json_count(&json, "memory_used", info->memory_used);
    json_count(&json, "memory_derived", info->memory_derived);
    json_count(&json, "names", info->names);
    json_count(&json, "connections", info->connections);
    return json;
}

static void print_after(const char *prefix, const char *text) {
    fputs(prefix, stdout);
    text_print(stdout, text);
}

static void print_status(const sp_peer *peer, const sp_server_info *info) {
    print_after("address   ", peer->address);
    print_after("\nserver    spserver ", info->version);
    printf(", pid %" PRIu64 ", up %" PRIu64 ":%02" PRIu64 ":%02" PRIu64, info->pid,
           info->uptime_s / 3600, info->uptime_s / 60 % 60, info->uptime_s % 60);
    print_after("\nbackend   ", peer->backend);
    print_after("\ndevice    ", peer->device);
    printf("\nmemory    %s used of %s, %s of it cached forms", size_text(info->memory_used).text,
           size_text(info->memory_limit).text, size_text(info->memory_derived).text);
    print_after("\nowner     ", peer->owner);
    printf("\nnames     %s\nclients   %s\n", count_text(info->names).text,
           count_text(info->connections).text);
}

sp_status run_status(Cli *cli) {
    sp_server_info info;
    if (connect_only(cli) || cli_check(cli, sp_report(cli->connection, &info)))
        return cli->error.status;
    const sp_peer *peer = sp_get_peer(cli->connection);
    if (cli->options[OPTION_JSON]) {
        Json json = begin_server_json(peer, &info);
        json_close_object(&json);
    } else {
        print_status(peer, &info);
    }
    return SP_OK;
}

sp_status run_start(Cli *cli) {
    bool started;
    sp_server_info info;
    if (connect_starting_own(cli, &started) || cli_check(cli, sp_report(cli->connection, &info)))
        return cli->error.status;
    const sp_peer *peer = sp_get_peer(cli->connection);
    if (cli->options[OPTION_JSON]) {
        Json json = begin_server_json(peer, &info);
        json_bool(&json, "started", started);
        json_close_object(&json);
    } else {
        print_after(started ? "Started a server at " : "A server already runs at ", peer->address);
        print_after(", on ", peer->device);
        putchar('\n');
    }
    return SP_OK;
}

sp_status run_stop(Cli *cli) {
    sp_server_info info;
    if (connect_only(cli) || cli_check(cli, sp_stop(cli->connection, &info)))
        return cli->error.status;
    const sp_peer *peer = sp_get_peer(cli->connection);
    if (cli->options[OPTION_JSON]) {
        Json json = begin_server_json(peer, &info);
        json_count(&json, "dropped", info.names);
        json_close_object(&json);
    } else {
        print_after("Stopped the server at ", peer->address);
        printf(", which dropped %s named %s of yours\n", count_text(info.names).text,
               info.names == 1 ? "matrix" : "matrices");
    }
    return SP_OK;
}
