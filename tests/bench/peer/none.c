#include "tests/bench/peer/peer.h"

const Peer *peer_open(void) {
    return NULL;
}
