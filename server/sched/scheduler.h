// Gives connections turns on the workers. To the event loop a connection is a session: parcels go
// in, and parcels come out in the same order. Only the event loop calls these.
#ifndef SCHED_SCHEDULER_H
#define SCHED_SCHEDULER_H

#include "server/sched/parcel.h"
#include "server/store/store.h"

typedef struct Scheduler Scheduler;
typedef struct Session Session;

typedef struct SchedulerOptions {
    Store *store;
    Memory *memory;
    ParcelPool *parcels;
    void (*wake)(void *context); // called on a worker when scheduler_next_news has something
    void *context;
} SchedulerOptions;

Scheduler *scheduler_start(const SchedulerOptions *options, Error *error);

// Waits for the workers. Every session must have been closed. Accepts NULL.
void scheduler_stop(Scheduler *scheduler);

// Has a worker drop the temporary names that have expired.
void scheduler_sweep(Scheduler *scheduler);

bool scheduler_is_busy(const Scheduler *scheduler);

// NULL if the host is out of memory.
Session *session_open(Scheduler *scheduler, const char *owner, bool may_stop, void *connection);

// Hands over the parcels. False if the connection should read no more until news says there is
// room.
bool session_push(Session *session, ParcelQueue *parcels);

// Queues a parcel for the client; NULL breaks the connection. Workers call this too.
void session_send(Session *session, Parcel *parcel);

// Parcels of this weight have left, so the session may make more.
void session_sent(Session *session, size_t weight);

// Cancels its requests. The caller must not use the session again.
void session_close(Session *session);

typedef struct News {
    void *connection;
    ParcelQueue parcels; // to send
    bool has_room;
    bool is_broken; // close it, once the parcels are sent
} News;

bool scheduler_next_news(Scheduler *scheduler, News *news);

#endif
