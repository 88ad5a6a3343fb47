// The event loop. It accepts connections and moves their bytes, and never waits for the device.
#ifndef NET_NET_H
#define NET_NET_H

#include <signal.h>

#include "server/net/identity.h"
#include "server/net/listener.h"
#include "server/store/store.h"

enum { NET_MAX_LISTENERS = 16 };

typedef struct NetOptions {
    Listener *listeners; // open
    int listener_count;
    const Tokens *tokens;
    Store *store;
    Memory *memory;
    uint32_t idle_exit_s; // leave after this long with no client and no name; 0 for never
} NetOptions;

// The caller blocks these before it makes any thread, so that one sent early is not lost.
sigset_t net_stop_signals(void);

// Serves until one of those signals, a client's stop or the idle exit.
sp_status net_serve(const NetOptions *options, Error *error);

#endif
