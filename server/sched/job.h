// One request, from its message to its reply:
//
//   job_new, job_reserve, job_receive..., job_run, (the stream catches up), job_commit,
//   job_reply, job_send..., job_free
//
// A failure at any point is kept in job->error and becomes the reply.
#ifndef SCHED_JOB_H
#define SCHED_JOB_H

#include "server/sched/parcel.h"
#include "server/sched/scope.h"

// A place in a list of arrays that is copied in pieces.
typedef struct Cursor {
    size_t array;
    uint64_t offset;
    uint64_t remaining; // bytes in all
} Cursor;

typedef struct JobStep {
    const Operation *operation;
    uint64_t input_bytes[PART_COUNT];
    Value *kept; // the result, if a slot or a name is to hold it
    bool slot_filled;
} JobStep;

// A slot that the request releases. It leaves the connection when the job starts.
typedef struct Release {
    uint64_t slot;
    Value *value;
    size_t needed_until; // the number of steps after which no step uses it
    bool made_here;
} Release;

typedef struct Job {
    Scope *scope;
    Arena arena;
    Error error;
    uint32_t failed_step;
    Work work;
    Transaction names;

    const Wire__Request *request; // NULL if the message was malformed
    uint64_t number, first_unread;
    JobStep *steps;
    size_t step_count;
    Release *releases; // sorted by slot
    size_t release_count;

    Array **inputs, **outputs; // PART_COUNT for each step, most of them NULL
    Cursor received, sent;
    Wire__Reply reply;
    bool is_reserved, stops_server, may_retry;

    int mark;
    int64_t started_ns;
    STAILQ_ENTRY(Job) link;
} Job;

// NULL only if the host is out of memory.
Job *job_new(Scope *scope, const Parcel *request, Stream *stream);

// Takes device memory for the arrays that follow the message.
void job_reserve(Job *job);
void job_receive(Job *job, const Parcel *data);

// Enqueues every step. Results are in their slots when it returns.
void job_run(Job *job);

// Whether later requests must wait for this one to end: they could see its names, or its reply
// takes more than one turn to send.
bool job_is_barrier(const Job *job);

// Publishes handles and names. True if it lost a race for a name, so that it is worth running
// again.
bool job_commit(Job *job);

// Undoes job_run, or a failed job_reserve, once the stream has caught up.
void job_rewind(Job *job);

// These give NULL if the connection cannot go on.
Parcel *job_reply(Job *job);
Parcel *job_send(Job *job, ParcelPool *pool);

void job_free(Job *job);

// Between job.c and job_run.c.
Release *job_release_of(const Job *job, uint64_t slot);
void job_release_arrays(const Job *job, Array **arrays);
void job_release_results(Job *job);
void job_undo(Job *job);
void job_taint_names(const Job *job);

#endif
