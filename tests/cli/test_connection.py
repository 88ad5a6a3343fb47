"""Reaching a server: addresses, tokens, and scripted servers that fail in each way."""

import contextlib
import os
import socket
import struct
import threading
import unittest

from support import (
    EXAMPLES,
    PATIENCE_S,
    CliTest,
    needs_default_address,
    running_server,
)

HEADER = struct.Struct("<4sIQQ")
NOBODY = 65534
ERROR_LIMIT = 6


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: int | bytes) -> bytes:
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    return varint(number << 3 | 2) + varint(len(value)) + value


def frame(message: bytes, payload_bytes: int = 0) -> bytes:
    return HEADER.pack(b"SPSV", 1, len(message), payload_bytes) + message


def refusal(request_id: int, status: int) -> bytes:
    return frame(field(1, request_id) + field(2, field(1, status) + field(2, b"the cause")))


def dense_download(rows: int, payload_bytes: int) -> bytes:
    """The reply to the second request, up to the values of a column of f64."""
    layout = field(1, 3) + field(2, 2) + field(3, rows) + field(4, 1)
    return frame(field(1, 2) + field(3, field(2, layout)), payload_bytes)


WELCOME = frame(field(5, b""))
OPENED = frame(field(1, 1) + field(3, field(1, b"")))


def play(listener: socket.socket, replies: tuple[bytes, ...]) -> None:
    """Answers each frame without reading its arrays, then hangs up."""
    with listener.accept()[0] as peer, contextlib.suppress(ConnectionError):
        for reply in replies:
            header = peer.recv(HEADER.size, socket.MSG_WAITALL)
            if message_bytes := HEADER.unpack(header)[2]:
                peer.recv(message_bytes, socket.MSG_WAITALL)
            peer.sendall(reply)


class ScriptedServer(CliTest):
    def setUp(self) -> None:
        super().setUp()
        self.listener = self.resources.enter_context(socket.socket(socket.AF_UNIX))
        self.listener.bind(str(self.runtime / "scripted"))
        self.listener.listen()
        self.listener.settimeout(PATIENCE_S)
        self.env["SPSERVER_ADDRESS"] = f"unix:{self.runtime}/scripted"

    def script(self, *replies: bytes) -> None:
        thread = threading.Thread(target=play, args=(self.listener, replies))
        thread.start()
        self.addCleanup(thread.join)

    def test_faults_are_named(self) -> None:
        for cause, replies in {
            "must start with SPSV": [b"HTTP/1.1 400 Bad Request\r\n\r\n"],
            "the limit is": [HEADER.pack(b"SPSV", 1, 1 << 40, 0)],
            "cannot be parsed": [frame(b"\xff")],
            "other than a welcome": [frame(b"")],
            "closed the connection": [WELCOME, OPENED[:-1]],
            "another request": [WELCOME, frame(field(1, 7))],
            "wrong number of results": [WELCOME, frame(field(1, 1))],
            "without what was asked": [WELCOME, frame(field(1, 1) + field(3, b""))],
            "the cause": [WELCOME, refusal(1, status=0)],
            "shorter arrays": [WELCOME, OPENED, dense_download(2, 8) + bytes(8)],
            "longer arrays": [WELCOME, OPENED, dense_download(1, 16) + bytes(16)],
            "closed the": [WELCOME, OPENED, dense_download(2, 16) + bytes(8)],
        }.items():
            with self.subTest(cause):
                self.script(*replies)
                self.assertIn(cause, self.fails("download", "A", "out.mtx"))
                self.assertEqual(list(self.work.iterdir()), [])

    def test_a_refusal_in_the_middle_of_an_upload_is_heard(self) -> None:
        count = 2_000_000  # more than a socket's buffer holds
        banner = f"%%MatrixMarket matrix array real general\n{count} 1\n"
        (self.work / "big.mtx").write_text(banner + "1\n" * count)
        self.script(WELCOME, refusal(0, ERROR_LIMIT))
        self.assertEqual(
            self.json_error("upload", "big.mtx"),
            {"status": "limit", "message": "big.mtx: the cause"},
        )


class Addresses(CliTest):
    def test_no_server_is_started_for_an_address_that_is_given(self) -> None:
        self.assertIn(f"no server listens at unix:{self.runtime}/nothing", self.fails("ls"))
        del self.env["SPSERVER_ADDRESS"]
        for command in ("ls", "start"):
            self.assertIn("at unix:gone", self.fails(command, "--server", "unix:gone"))
        self.assertEqual(list(self.runtime.iterdir()), [])

    @needs_default_address
    @unittest.skipUnless(os.geteuid() == 0, "only root can listen as another user")
    def test_nothing_is_sent_to_a_default_socket_of_another_user(self) -> None:
        del self.env["SPSERVER_ADDRESS"]
        self.own_socket.parent.mkdir()
        listener = self.resources.enter_context(socket.socket(socket.AF_UNIX))
        listener.bind(str(self.own_socket))
        os.seteuid(NOBODY)
        try:
            listener.listen()
        finally:
            os.seteuid(0)
        self.assertIn(f"served by user {NOBODY}", self.fails("ls"))
        with listener.accept()[0] as peer:
            self.assertEqual(peer.recv(1), b"")


class Tokens(CliTest):
    def test_tcp(self) -> None:
        token = "0123456789abcdef0123456789abcdef"
        (self.work / "tokens").touch(0o600)
        (self.work / "tokens").write_text(f"team {token}\n")
        (self.work / "good").write_text(f" {token}\r\n")
        (self.work / "wrong").write_text(token[::-1])
        with socket.create_server(("127.0.0.1", 0)) as probe:
            tcp = f"tcp:127.0.0.1:{probe.getsockname()[1]}"
        with running_server("--backend", "cpu", "--listen", tcp, "--tokens", self.work / "tokens"):
            self.env["SPSERVER_ADDRESS"] = tcp
            self.assertEqual(self.json("status", "--token-file", "good")["owner"], "team")
            self.assertEqual(self.json("info", EXAMPLES / "A.mtx", "--token-file=good")["nnz"], 33)
            self.assertEqual(self.json_error("ls")["status"], "denied")
            self.assertEqual(self.json_error("ls", "--token-file", "wrong")["status"], "denied")
            self.assertEqual(self.json_error("stop", "--token-file", "good")["status"], "denied")

    def test_a_file_that_is_not_one_token(self) -> None:
        for content in ("", "team secret", "secret\0", "s" * 2000):
            (self.work / "token").write_text(content)
            self.assertEqual(
                self.fails("ls", "--token-file", "token"),
                "spclient: token: a token file holds one token and nothing else\n",
            )
        self.assertIn("gone: No such file", self.fails("ls", "--token-file", "gone"))
