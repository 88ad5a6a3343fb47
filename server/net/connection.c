#include "server/net/connection.h"

#include <stdlib.h>
#include <string.h>

enum {
    HELLO_DEADLINE_MS = 10000,
    // Closing a socket with unread bytes can destroy the last reply, so they are drained a while.
    FAREWELL_DEADLINE_MS = 2000,
    REFUSALS_AT_ONCE = 16, // connections past the limit that are told so
    BUFFERS_AT_ONCE = 64,
};

struct Connection {
    Socket socket;
    uv_timer_t deadline;
    uv_shutdown_t shutdown;
    int open_handles;
    Net *net;
    Session *session; // NULL before the hello
    Framer framer;
    bool is_paused;
    bool is_ending; // whatever else it sends is discarded
    LIST_ENTRY(Connection) link;
};

typedef struct Write {
    uv_write_t request;
    ParcelQueue parcels;
} Write;

static void on_closed(uv_handle_t *handle) {
    Connection *connection = handle->data;
    if (--connection->open_handles == 0)
        free(connection);
}

void connection_close(Connection *connection) {
    if (uv_is_closing(&connection->socket.handle))
        return;
    if (connection->session)
        session_close(connection->session);
    connection->session = NULL;
    framer_clear(&connection->framer);
    LIST_REMOVE(connection, link);
    connection->net->connection_count--;
    net_note_activity(connection->net);
    uv_close(&connection->socket.handle, on_closed);
    uv_close((uv_handle_t *)&connection->deadline, on_closed);
}

static void on_deadline(uv_timer_t *timer) {
    connection_close(timer->data);
}

static void end_after_writes(Connection *connection) {
    connection->is_ending = true;
    if (uv_is_writable(&connection->socket.stream) &&
        uv_shutdown(&connection->shutdown, &connection->socket.stream, NULL) == 0)
        uv_timer_start(&connection->deadline, on_deadline, FAREWELL_DEADLINE_MS, 0);
}

static void on_written(uv_write_t *request, int status) {
    Write *write = (Write *)request;
    Connection *connection = request->handle->data;
    size_t weight = 0;
    bool stops = false, ends = false;
    for (const Parcel *parcel = STAILQ_FIRST(&write->parcels); parcel;
         parcel = STAILQ_NEXT(parcel, link)) {
        weight += parcel_weight(parcel);
        stops |= parcel->kind == PARCEL_STOP;
        ends |= parcel->kind == PARCEL_FAREWELL;
    }
    parcel_free_all(&write->parcels);
    free(write);
    if (connection->session)
        session_sent(connection->session, weight);
    if (stops)
        net_stop(connection->net, "a client asked");
    else if (status != 0)
        connection_close(connection);
    else if (ends)
        end_after_writes(connection);
}

static void write_parcels(Connection *connection, ParcelQueue *parcels) {
    while (!STAILQ_EMPTY(parcels)) {
        Write *write = malloc(sizeof *write);
        if (!write)
            break;
        uv_buf_t buffers[BUFFERS_AT_ONCE];
        unsigned count = 0;
        STAILQ_INIT(&write->parcels);
        for (Parcel *parcel; count < BUFFERS_AT_ONCE && (parcel = STAILQ_FIRST(parcels));) {
            STAILQ_REMOVE_HEAD(parcels, link);
            STAILQ_INSERT_TAIL(&write->parcels, parcel, link);
            buffers[count++] = uv_buf_init((char *)parcel->bytes, parcel->size);
        }
        if (uv_write(&write->request, &connection->socket.stream, buffers, count, on_written) !=
            0) {
            STAILQ_CONCAT(parcels, &write->parcels);
            free(write);
            break;
        }
    }
    if (!STAILQ_EMPTY(parcels))
        connection_close(connection);
    parcel_free_all(parcels);
}

// Queues a reply from the loop itself. It passes through the session, if there is one, to keep its
// place after the replies to earlier requests.
static void say_farewell(Connection *connection, const Error *error) {
    ParcelQueue parcels = STAILQ_HEAD_INITIALIZER(parcels);
    Parcel *parcel = parcel_of_error(error, 0, 0);
    connection->is_ending = true;
    if (!parcel) {
        connection_close(connection);
        return;
    }
    parcel->kind = PARCEL_FAREWELL;
    STAILQ_INSERT_TAIL(&parcels, parcel, link);
    if (connection->session)
        session_push(connection->session, &parcels);
    else
        write_parcels(connection, &parcels);
}

static Parcel *welcome(const Net *net, const Identity *identity) {
    const Backend *backend = net->options.memory->backend;
    Wire__Welcome wire = WIRE__WELCOME__INIT;
    wire.owner = (char *)identity->owner;
    wire.backend = (char *)backend->name;
    wire.device = (char *)backend->device;
    Wire__Reply reply = WIRE__REPLY__INIT;
    reply.welcome = &wire;
    return parcel_of_reply(&reply, 0);
}

static void greet(Connection *connection, const Parcel *parcel, Error *error) {
    Net *net = connection->net;
    Wire__Hello *hello =
        parcel->payload_bytes ? NULL : wire__hello__unpack(NULL, parcel->size, parcel->bytes);
    if (!hello) {
        error_set(error, SP_ERROR_PROTOCOL, "the first frame must be a Hello, without arrays");
        return;
    }
    uv_os_fd_t unix_socket = -1;
    if (connection->socket.handle.type == UV_NAMED_PIPE)
        uv_fileno(&connection->socket.handle, &unix_socket);
    Identity identity;
    identify(net->options.tokens, hello->token, unix_socket, &identity, error);
    wire__hello__free_unpacked(hello, NULL);
    if (error->status)
        return;

    Parcel *reply = welcome(net, &identity);
    if (!reply || !(connection->session = session_open(net->scheduler, identity.owner,
                                                       identity.may_stop, connection))) {
        parcel_free(reply);
        error_no_host_memory(error);
        return;
    }
    uv_timer_stop(&connection->deadline);
    connection->framer.max_message_bytes = REQUEST_MAX_BYTES;
    session_send(connection->session, reply);
}

// Large pieces are read in place; small frames come many to a read, through the loop's buffer.
static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *buffer) {
    (void)suggested;
    Connection *connection = handle->data;
    size_t size;
    uint8_t *space = framer_space(&connection->framer, &size);
    bool in_place = size >= READ_BUFFER_BYTES && !connection->is_ending;
    *buffer = in_place ? uv_buf_init((char *)space, size)
                       : uv_buf_init(connection->net->read_buffer, READ_BUFFER_BYTES);
}

static void take_bytes(Connection *connection, const uint8_t *bytes, size_t count,
                       ParcelQueue *parcels, Error *error) {
    while (count && !error->status) {
        size_t size;
        uint8_t *space = framer_space(&connection->framer, &size);
        size = size < count ? size : count;
        if (space != bytes)
            memcpy(space, bytes, size);
        bytes += size;
        count -= size;
        Parcel *parcel = framer_advance(&connection->framer, size, error);
        if (parcel && connection->session) {
            STAILQ_INSERT_TAIL(parcels, parcel, link);
        } else if (parcel) {
            greet(connection, parcel, error);
            parcel_free(parcel);
        }
    }
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *buffer) {
    Connection *connection = stream->data;
    if (count < 0)
        connection_close(connection);
    if (count <= 0 || connection->is_ending)
        return;
    net_note_activity(connection->net);
    ParcelQueue parcels = STAILQ_HEAD_INITIALIZER(parcels);
    Error error;
    error_clear(&error);
    take_bytes(connection, (uint8_t *)buffer->base, count, &parcels, &error);
    bool has_room = STAILQ_EMPTY(&parcels) || session_push(connection->session, &parcels);
    if (error.status) {
        say_farewell(connection, &error);
    } else if (!has_room) {
        connection->is_paused = true;
        uv_read_stop(stream);
    }
}

void connection_take_news(News *news) {
    Connection *connection = news->connection;
    if (connection->is_paused && (news->has_room || news->is_broken)) {
        connection->is_paused = false;
        uv_read_start(&connection->socket.stream, on_allocate, on_read);
    }
    write_parcels(connection, &news->parcels);
    if (news->is_broken)
        end_after_writes(connection);
}

void connection_accept(uv_stream_t *listening, int status) {
    Net *net = listening->loop->data;
    Connection *connection = status == 0 ? malloc(sizeof *connection) : NULL;
    if (!connection)
        return;
    *connection =
        (Connection){.net = net,
                     .open_handles = 2,
                     .framer = {.pool = &net->parcels, .max_message_bytes = HELLO_MAX_BYTES}};
    if (listening->type == UV_TCP) {
        uv_tcp_init(&net->loop, &connection->socket.tcp);
        uv_tcp_nodelay(&connection->socket.tcp, true);
    } else {
        uv_pipe_init(&net->loop, &connection->socket.pipe, false);
    }
    uv_timer_init(&net->loop, &connection->deadline);
    connection->socket.handle.data = connection->deadline.data = connection;
    LIST_INSERT_HEAD(&net->connections, connection, link);
    int excess = ++net->connection_count - net->max_connections;
    net_note_activity(net);

    uv_timer_start(&connection->deadline, on_deadline, HELLO_DEADLINE_MS, 0);
    if (uv_accept(listening, &connection->socket.stream) != 0 || excess > REFUSALS_AT_ONCE ||
        uv_read_start(&connection->socket.stream, on_allocate, on_read) != 0) {
        connection_close(connection);
    } else if (excess > 0) {
        Error error = {0};
        error_set(&error, SP_ERROR_LIMIT, "the server is at its limit of %d connections",
                  net->max_connections);
        say_farewell(connection, &error);
    }
}
