"""Messages over a socket. A tick's message is usually empty, and `multiprocessing` takes far longer to frame it."""

from socket import socket

_HEADER_SIZE = 4


def send(channel: socket, message: bytes) -> None:
    channel.sendall(len(message).to_bytes(_HEADER_SIZE) + message)


def receive(channel: socket) -> bytes:
    return _read(channel, int.from_bytes(_read(channel, _HEADER_SIZE)))


def _read(channel: socket, size: int) -> bytes:
    data = b""
    while len(data) < size:
        if not (more := channel.recv(size - len(data))):
            raise ConnectionResetError("the other process has gone")
        data += more
    return data
