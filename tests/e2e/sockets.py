"""Transports for the stock client. The WebSocket is websocket-client's, and none of ours."""
import http.client
import io
import socket

import websocket
from harness import PATIENCE_S
from stock_client import Client

NO_CODE = 1005


def http_port(server):
    return int(server.call("status")["http"].rpartition(":")[2])


def dial(port, source="127.0.0.1", first=b"", receive_buffer=None):
    """Connects to loopback from one of its addresses, and sends `first`."""
    link = socket.socket()
    if receive_buffer:
        link.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, receive_buffer)
    link.settimeout(PATIENCE_S)
    link.bind((source, 0))
    link.connect(("127.0.0.1", port))
    link.sendall(first)
    return link


def read_response(link, method="GET"):
    with http.client.HTTPResponse(link, method=method) as response:
        response.begin()
        return response.status, response.headers, response.read()


def get(port, path, method="GET", **headers):
    lines = "".join(f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items())
    with dial(port, first=f"{method} {path} HTTP/1.1\r\nHost: x\r\n{lines}\r\n".encode()) as link:
        return read_response(link, method)


class Tunnel(io.RawIOBase):
    """The stream that a WebSocket's binary messages carry, with as much of a socket as is used."""

    def __init__(self, link, url="ws://127.0.0.1/", origin=None, **options):
        self.link, self.rest, self.close_code, self.pongs = link, b"", None, []
        self.peer = websocket.WebSocket()
        self.peer.connect(url, socket=link, origin=origin, suppress_origin=not origin, **options)

    def readable(self):
        return True

    def readinto(self, buffer):
        while not self.rest and not self.close_code:
            frame = self.peer.recv_frame()
            if frame.opcode == websocket.ABNF.OPCODE_CLOSE:
                self.close_code = int.from_bytes(frame.data[:2], "big") or NO_CODE
            elif frame.opcode == websocket.ABNF.OPCODE_PONG:
                self.pongs.append(frame.data)
            else:
                assert frame.opcode == websocket.ABNF.OPCODE_BINARY and frame.fin
                self.rest = frame.data
        size = min(len(buffer), len(self.rest))
        buffer[:size], self.rest = self.rest[:size], self.rest[size:]
        return size

    def sendall(self, data):
        self.link.sendall(websocket.ABNF.create_frame(data, websocket.ABNF.OPCODE_BINARY).format())

    def makefile(self, _):
        return io.BufferedReader(self)

    def close(self):
        self.link.close()


def client_on(case, link, **hello):
    """A stock client on a socket or a Tunnel, which the test closes."""
    client = Client(link, **hello)
    case.addCleanup(client.close)
    return client
