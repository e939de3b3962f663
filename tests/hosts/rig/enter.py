"""`enter.py FD PORT COMMAND...`: the first program in a new network namespace.

It sends a listening socket and the namespace back through FD, and becomes the command. The test's
own process can then answer on a loopback that it is not on.
"""

import fcntl
import os
import signal
import socket
import struct
import sys

SIOCSIFFLAGS, IFF_UP = 0x8914, 1

way_back, port, *command = sys.argv[1:]
with socket.socket(fileno=int(way_back)) as test, socket.socket() as listener:
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    fcntl.ioctl(listener, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    listener.bind(("127.0.0.1", int(port)))
    listener.listen(16)
    socket.send_fds(test, [b"."], [listener.fileno(), os.open("/proc/self/ns/net", os.O_RDONLY)])
signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would hand that down
os.execvp(command[0], command)
