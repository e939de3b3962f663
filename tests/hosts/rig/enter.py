"""`enter.py FD PORT KEPT COMMAND...`: the first program in new network and mount namespaces.

It sends a listening socket and the namespace back through FD, and becomes the command. The test's
own process can then answer on a loopback that it is not on.

/tmp is a new one, with only the folders that KEPT names. Whatever $TMPDIR says, Codex keeps a
folder in /tmp, and its sandbox makes a /tmp/.git, which other tests would take for a project's.
"""

import fcntl
import os
import signal
import socket
import struct
import subprocess
import sys

SIOCSIFFLAGS, IFF_UP = 0x8914, 1
MOUNT = "/bin/mount"  # a test may have changed PATH

way_back, port, kept, *command = sys.argv[1:]

here, shared = os.getcwd(), os.open("/tmp", os.O_PATH)
subprocess.check_call([MOUNT, "-n", "-t", "tmpfs", "rig", "/tmp"])
for name in filter(None, kept.split("/")):
    os.mkdir(f"/tmp/{name}")
    bind = ["--no-canonicalize", "--rbind", f"/proc/self/fd/{shared}/{name}", f"/tmp/{name}"]
    subprocess.check_call([MOUNT, "-n", *bind], pass_fds=[shared])
os.chdir(here)

with socket.socket(fileno=int(way_back)) as test, socket.socket() as listener:
    assert [name for _, name in socket.if_nameindex()] == ["lo"]
    fcntl.ioctl(listener, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    listener.bind(("127.0.0.1", int(port)))
    listener.listen(16)
    socket.send_fds(test, [b"."], [listener.fileno(), os.open("/proc/self/ns/net", os.O_RDONLY)])
signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # Python ignores it, and exec would hand that down
os.execvp(command[0], command)
