"""Says whether the server is shared beyond this machine, and stops one that has no address.

Pages use the answer to refuse local paths, and the removal or replacement of data sets.
"""

import os
import signal
import sys
import threading

import streamlit as st

THIS_MACHINE = {"127.0.0.1", "::1", "localhost"}
NO_ADDRESS = (
    "memlens was started without an address, so it would serve every network, and has stopped. "
    "Start it with `memlens serve`."
)
SHARED = (
    "Others can reach this dashboard, so it reads no path on its machine, and removes or replaces "
    "nothing. Use the command line for that."
)


def stop_without_address() -> None:
    """Ends the server's process if no address is configured, since it would serve every network."""
    if not st.get_option("server.address"):
        print(NO_ADDRESS, file=sys.stderr)
        st.error(NO_ADDRESS)
        if st.context.url:  # A server is running. The delay lets the message reach its page.
            threading.Timer(1, os.kill, (os.getpid(), signal.SIGTERM)).start()
        st.stop()


def is_shared() -> bool:
    """Returns whether an address or host was named, which may let others in, even by a proxy."""
    named = {st.get_option("server.address"), *st.get_option("server.allowedHosts")} - {None}
    return not named <= THIS_MACHINE
