// What the scheduler and the workers share.
#ifndef SCHED_SESSION_H
#define SCHED_SESSION_H

#include "server/sched/job.h"
#include "server/sched/scheduler.h"

struct Session {
    Scheduler *scheduler;

    // The worker's, during its turn. Between turns nothing of the session's is running on a stream.
    Scope scope;
    Job *receiving; // its arrays are still arriving
    Job *retrying;  // it will run again with the server to itself
    Job *sending;   // its arrays are still leaving

    // Under the scheduler's lock.
    void *connection; // NULL once closed
    ParcelQueue inbox, outbox;
    uint64_t requests_pushed;
    size_t inbox_weight, unsent_weight;
    bool is_scheduled; // waiting for a turn, or having one
    bool has_news, is_full, is_broken;
    TAILQ_ENTRY(Session) turn_link, news_link;
};

// Runs the session's requests on a stream until there are none, or others should have a turn.
void session_take_turn(Session *session, Stream *stream, ParcelPool *pool);

// The rest is for session_take_turn to call.

// NULL if there is none, the client is not reading its replies, or the turn should end.
Parcel *session_pop(Session *session, int64_t turn_started_ns);
bool session_may_send(Session *session, int64_t turn_started_ns);

#endif
