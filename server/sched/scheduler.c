// Sessions wait in one queue and are served by one worker at a time, which keeps each connection's
// requests in order and on one stream. A job that ran short of memory, or lost a race for a name,
// holds nothing and queues again for a turn with the server to itself: if it fails then, no other
// job was the cause.
#include <stdlib.h>

#include "proto/clock.h"
#include "server/sched/session.h"

enum {
    WORKERS = 4,
    WINDOW = 6 * PARCEL_MAX_DATA, // the weight that a connection may have queued, each way
    TURN_NS = 2 * NS_PER_MS,      // a turn ends after this if another session is waiting
};

TAILQ_HEAD(SessionList, Session);

struct Scheduler {
    SchedulerOptions options;
    int64_t started_ns, poll_ns;
    atomic_uint connections;
    pthread_t workers[WORKERS];
    int worker_count;
    atomic_uint changes; // what a polling worker watches

    pthread_mutex_t lock;
    pthread_cond_t changed;
    struct SessionList waiting, with_news;
    int started;
    atomic_int busy; // may be read without the lock
    bool one_is_polling, one_is_alone, should_sweep, should_stop;
    Error start_error;
};

static void lock(Scheduler *scheduler) {
    pthread_mutex_lock(&scheduler->lock);
}

static void unlock(Scheduler *scheduler) {
    pthread_mutex_unlock(&scheduler->lock);
}

// From here to worker_main, functions need the lock unless they take it.
static void announce(Scheduler *scheduler) {
    scheduler->changes++;
    if (!scheduler->one_is_polling)
        pthread_cond_signal(&scheduler->changed);
}

static void schedule_if_ready(Session *session) {
    if (session->is_scheduled)
        return;
    bool has_work = session->sending || !STAILQ_EMPTY(&session->inbox);
    if (session->connection && !session->retrying &&
        (!has_work || session->is_broken || session->unsent_weight >= WINDOW))
        return;
    session->is_scheduled = true;
    TAILQ_INSERT_TAIL(&session->scheduler->waiting, session, turn_link);
    announce(session->scheduler);
}

// True if the event loop needs waking.
static bool post_news(Session *session) {
    if (session->has_news || !session->connection)
        return false;
    session->has_news = true;
    TAILQ_INSERT_TAIL(&session->scheduler->with_news, session, news_link);
    return true;
}

static void unlock_and_wake(Scheduler *scheduler, bool wake) {
    unlock(scheduler);
    if (wake)
        scheduler->options.wake(scheduler->options.context);
}

static bool may_continue(const Session *session, int64_t turn_started_ns) {
    const Scheduler *scheduler = session->scheduler;
    bool others_wait = !TAILQ_EMPTY(&scheduler->waiting) && clock_ns() - turn_started_ns > TURN_NS;
    return session->connection && !session->is_broken && session->unsent_weight < WINDOW &&
           !others_wait;
}

bool session_may_send(Session *session, int64_t turn_started_ns) {
    lock(session->scheduler);
    bool may = may_continue(session, turn_started_ns);
    unlock(session->scheduler);
    return may;
}

Parcel *session_pop(Session *session, int64_t turn_started_ns) {
    lock(session->scheduler);
    Parcel *parcel = STAILQ_FIRST(&session->inbox);
    bool wake = false;
    if (parcel && may_continue(session, turn_started_ns)) {
        STAILQ_REMOVE_HEAD(&session->inbox, link);
        session->inbox_weight -= parcel_weight(parcel);
        if (session->is_full && session->inbox_weight < WINDOW / 2) {
            session->is_full = false;
            wake = post_news(session);
        }
    } else {
        parcel = NULL;
    }
    unlock_and_wake(session->scheduler, wake);
    return parcel;
}

void session_send(Session *session, Parcel *parcel) {
    lock(session->scheduler);
    if (parcel && !session->is_broken) {
        STAILQ_INSERT_TAIL(&session->outbox, parcel, link);
        session->unsent_weight += parcel_weight(parcel);
    } else {
        parcel_free(parcel);
        session->is_broken = true;
    }
    unlock_and_wake(session->scheduler, post_news(session));
}

static void destroy_session(Session *session, Stream *stream) {
    Job *jobs[] = {session->receiving, session->retrying, session->sending};
    for (size_t i = 0; i < sizeof jobs / sizeof(Job *); i++) {
        if (jobs[i])
            jobs[i]->work.task.stream = stream;
        job_free(jobs[i]);
    }
    scope_clear(&session->scope, stream);
    parcel_free_all(&session->inbox);
    parcel_free_all(&session->outbox);
    session->scheduler->connections--;
    free(session);
}

static bool wants_to_be_alone(const Session *session) {
    return session->retrying && session->connection;
}

static Session *next_turn(Scheduler *scheduler) {
    Session *session = TAILQ_FIRST(&scheduler->waiting);
    if (!session || scheduler->one_is_alone || (wants_to_be_alone(session) && scheduler->busy))
        return NULL;
    TAILQ_REMOVE(&scheduler->waiting, session, turn_link);
    return session;
}

static void give_turn(Scheduler *scheduler, Session *session, Stream *stream) {
    bool is_open = session->connection != NULL;
    scheduler->one_is_alone = wants_to_be_alone(session);
    scheduler->busy++;
    if (!TAILQ_EMPTY(&scheduler->waiting))
        announce(scheduler);
    unlock(scheduler);
    if (is_open)
        session_take_turn(session, stream, scheduler->options.parcels);
    else
        destroy_session(session, stream);
    lock(scheduler);
    scheduler->one_is_alone = false;
    scheduler->busy--;
    if (is_open) {
        session->is_scheduled = false;
        schedule_if_ready(session);
    }
}

// One worker polls for a moment, and spares the event loop a signal and itself a wake-up.
static bool poll_for_change(Scheduler *scheduler) {
    if (scheduler->one_is_polling)
        return false;
    unsigned seen = scheduler->changes;
    scheduler->one_is_polling = true;
    unlock(scheduler);
    for (int64_t until = clock_ns() + scheduler->poll_ns;
         scheduler->changes == seen && clock_ns() < until;)
        sched_yield();
    lock(scheduler);
    scheduler->one_is_polling = false;
    return scheduler->changes != seen;
}

static void serve(Scheduler *scheduler, Stream *stream) {
    for (;;) {
        Session *session = next_turn(scheduler);
        if (session) {
            give_turn(scheduler, session, stream);
        } else if (scheduler->should_sweep) {
            scheduler->should_sweep = false;
            unlock(scheduler);
            store_expire(scheduler->options.store, stream);
            lock(scheduler);
        } else if (scheduler->should_stop) {
            return; // whatever still waits is taken by the last worker that is busy
        } else if (!poll_for_change(scheduler)) {
            pthread_cond_wait(&scheduler->changed, &scheduler->lock);
        }
    }
}

static void *worker_main(void *argument) {
    Scheduler *scheduler = argument;
    const Backend *backend = scheduler->options.memory->backend;
    Error error = {0};
    Stream *stream = backend->stream_open(backend, &error);
    lock(scheduler);
    if (!stream)
        scheduler->start_error = error;
    scheduler->started++;
    pthread_cond_broadcast(&scheduler->changed);
    if (stream)
        serve(scheduler, stream);
    unlock(scheduler);
    if (stream)
        backend->stream_close(stream);
    return NULL;
}

Scheduler *scheduler_start(const SchedulerOptions *options, Error *error) {
    Scheduler *scheduler = malloc(sizeof *scheduler);
    if (!scheduler) {
        error_no_host_memory(error);
        return NULL;
    }
    *scheduler = (Scheduler){.options = *options,
                             .started_ns = clock_ns(),
                             .poll_ns = clock_poll_ns(),
                             .lock = PTHREAD_MUTEX_INITIALIZER,
                             .changed = PTHREAD_COND_INITIALIZER};
    TAILQ_INIT(&scheduler->waiting);
    TAILQ_INIT(&scheduler->with_news);
    while (scheduler->worker_count < WORKERS &&
           pthread_create(&scheduler->workers[scheduler->worker_count], NULL, worker_main,
                          scheduler) == 0)
        scheduler->worker_count++;

    lock(scheduler);
    while (scheduler->started < scheduler->worker_count)
        pthread_cond_wait(&scheduler->changed, &scheduler->lock);
    *error = scheduler->start_error;
    unlock(scheduler);
    if (scheduler->worker_count < WORKERS)
        error_set(error, SP_ERROR_MEMORY, "cannot start the worker threads");
    if (!error->status)
        return scheduler;
    scheduler_stop(scheduler);
    return NULL;
}

void scheduler_stop(Scheduler *scheduler) {
    if (!scheduler)
        return;
    lock(scheduler);
    scheduler->should_stop = true;
    scheduler->changes++;
    pthread_cond_broadcast(&scheduler->changed);
    unlock(scheduler);
    for (int i = 0; i < scheduler->worker_count; i++)
        pthread_join(scheduler->workers[i], NULL);
    free(scheduler);
}

bool scheduler_is_busy(const Scheduler *scheduler) {
    return scheduler->busy;
}

void scheduler_sweep(Scheduler *scheduler) {
    lock(scheduler);
    scheduler->should_sweep = true;
    announce(scheduler);
    unlock(scheduler);
}

Session *session_open(Scheduler *scheduler, const char *owner, bool may_stop, void *connection) {
    const SchedulerOptions *options = &scheduler->options;
    Scope scope = {.store = options->store,
                   .memory = options->memory,
                   .owner = store_owner(options->store, owner),
                   .caller = {may_stop, scheduler->started_ns, &scheduler->connections}};
    Session *session = scope.owner ? malloc(sizeof *session) : NULL;
    if (!session)
        return NULL;
    *session = (Session){.scheduler = scheduler, .scope = scope, .connection = connection};
    STAILQ_INIT(&session->inbox);
    STAILQ_INIT(&session->outbox);
    scheduler->connections++;
    return session;
}

static void cancel_through(Session *session, uint64_t request) {
    __atomic_store_n(&session->scope.cancelled_through, request, __ATOMIC_RELAXED);
}

bool session_push(Session *session, ParcelQueue *parcels) {
    lock(session->scheduler);
    for (Parcel *parcel; (parcel = STAILQ_FIRST(parcels));) {
        STAILQ_REMOVE_HEAD(parcels, link);
        if (parcel_cancels(parcel)) {
            cancel_through(session, session->requests_pushed);
            parcel_free(parcel);
            continue;
        }
        session->requests_pushed += parcel->kind == PARCEL_REQUEST;
        session->inbox_weight += parcel_weight(parcel);
        STAILQ_INSERT_TAIL(&session->inbox, parcel, link);
    }
    bool is_full = session->is_full = session->inbox_weight >= WINDOW;
    schedule_if_ready(session);
    unlock(session->scheduler);
    return !is_full;
}

void session_sent(Session *session, size_t weight) {
    lock(session->scheduler);
    session->unsent_weight -= weight;
    schedule_if_ready(session);
    unlock(session->scheduler);
}

void session_close(Session *session) {
    Scheduler *scheduler = session->scheduler;
    lock(scheduler);
    if (session->has_news)
        TAILQ_REMOVE(&scheduler->with_news, session, news_link);
    session->connection = NULL;
    cancel_through(session, UINT64_MAX);
    schedule_if_ready(session);
    unlock(scheduler);
}

bool scheduler_next_news(Scheduler *scheduler, News *news) {
    lock(scheduler);
    Session *session = TAILQ_FIRST(&scheduler->with_news);
    if (session) {
        TAILQ_REMOVE(&scheduler->with_news, session, news_link);
        session->has_news = false;
        *news = (News){.connection = session->connection,
                       .has_room = !session->is_full,
                       .is_broken = session->is_broken};
        STAILQ_INIT(&news->parcels);
        STAILQ_CONCAT(&news->parcels, &session->outbox);
    }
    unlock(scheduler);
    return session != NULL;
}
