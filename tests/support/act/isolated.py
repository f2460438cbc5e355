"""pytest, for use under `unshare --net`. Loopback is down in a new namespace, so this first brings it up."""

import fcntl
import socket
import struct
import sys

import pytest

SIOCSIFFLAGS, UP_AND_RUNNING = 0x8914, 0x41

with socket.socket() as any_socket:
    fcntl.ioctl(any_socket, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", UP_AND_RUNNING))
sys.exit(pytest.main())
