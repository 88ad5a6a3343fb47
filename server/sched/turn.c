// One session's turn on a worker. Requests are enqueued on the worker's stream as they come,
// without waiting for those before them, and are answered in order as the stream passes their
// marks.
#include "proto/clock.h"
#include "server/sched/session.h"

typedef struct Turn {
    Session *session;
    Stream *stream;
    ParcelPool *pool;
    int64_t started_ns, last_done_ns;
    STAILQ_HEAD(, Job) in_flight;
    int in_flight_count;
} Turn;

static bool may_fit_alone(const Job *job) {
    return job->error.status == SP_ERROR_MEMORY && !job->work.never_fits;
}

static void answer(Turn *turn, Job *job) {
    Session *session = turn->session;
    int64_t now = clock_ns(),
            since = job->started_ns > turn->last_done_ns ? job->started_ns : turn->last_done_ns;
    job->reply.compute_ms = (double)(now - since) / NS_PER_MS;
    turn->last_done_ns = now;

    bool lost_race = job_commit(job);
    if (job->may_retry && !turn->in_flight_count && (lost_race || may_fit_alone(job))) {
        job_rewind(job);
        session->retrying = job;
        return;
    }
    session_send(session, job_reply(job));
    session->sending = job;
}

// A job stays until its arrays have left.
static void send_arrays(Turn *turn) {
    Session *session = turn->session;
    Job *job = session->sending;
    while (job && job->sent.remaining && session_may_send(session, turn->started_ns))
        session_send(session, job_send(job, turn->pool));
    if (!job || job->sent.remaining)
        return;
    if (job->stops_server)
        session_send(session, parcel_new(NULL, PARCEL_STOP, 0));
    job_free(job);
    session->sending = NULL;
}

// Answers the jobs that are done, waiting until no more than `most` are left.
static void retire(Turn *turn, int most) {
    for (Job *job; (job = STAILQ_FIRST(&turn->in_flight));) {
        if (job->work.backend->reached(&job->work.task, job->mark)) {
            STAILQ_REMOVE_HEAD(&turn->in_flight, link);
            turn->in_flight_count--;
            answer(turn, job);
            send_arrays(turn);
        } else if (turn->in_flight_count > most) {
            sched_yield();
        } else {
            return;
        }
    }
}

static void launch(Turn *turn, Job *job) {
    if (!job->error.status)
        job_run(job);
    job->mark = job->work.backend->mark(&job->work.task);
    STAILQ_INSERT_TAIL(&turn->in_flight, job, link);
    turn->in_flight_count++;
    retire(turn, job_is_barrier(job) ? 0 : STREAM_MAX_MARKS - 1);
}

static void advance(Turn *turn, Job *job) {
    if (!job->is_reserved)
        job_reserve(job);
    bool is_receiving = job->received.remaining && !job->error.status;
    turn->session->receiving = is_receiving ? job : NULL;
    if (!is_receiving)
        launch(turn, job);
}

static void accept_parcel(Turn *turn, Parcel *parcel) {
    Session *session = turn->session;
    if (parcel->kind == PARCEL_FAREWELL) {
        retire(turn, 0);
        session_send(session, parcel);
        return;
    }
    if (parcel->kind == PARCEL_REQUEST) {
        Job *job = job_new(&session->scope, parcel, turn->stream);
        if (job)
            advance(turn, job);
        else
            session_send(session, NULL);
    } else if (session->receiving) { // else it belongs to a request that has already failed
        job_receive(session->receiving, parcel);
        advance(turn, session->receiving);
    }
    parcel_free(parcel);
}

void session_take_turn(Session *session, Stream *stream, ParcelPool *pool) {
    Turn turn = {.session = session, .stream = stream, .pool = pool, .started_ns = clock_ns()};
    STAILQ_INIT(&turn.in_flight);
    Job *parked = session->receiving ? session->receiving
                  : session->sending ? session->sending
                                     : session->retrying;
    if (parked)
        parked->work.task.stream = stream;

    bool is_alone = session->retrying != NULL;
    session->retrying = NULL;
    if (is_alone)
        advance(&turn, parked);
    send_arrays(&turn);
    while (!is_alone && !session->sending && !session->retrying) {
        Parcel *parcel = session_pop(session, turn.started_ns);
        if (parcel)
            accept_parcel(&turn, parcel);
        else if (turn.in_flight_count)
            sched_yield();
        else
            break;
        retire(&turn, STREAM_MAX_MARKS);
    }
    retire(&turn, 0);
    if (session->receiving) // its arrays must exist before another stream copies into them
        work_wait(&session->receiving->work);
}
