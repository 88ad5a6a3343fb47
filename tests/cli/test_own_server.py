"""The server that spclient starts for its user."""

import json
import os
import shutil
import signal
import socket
import stat
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support import BUILD, EXAMPLES, SPCLIENT, SPSERVER, CliTest, needs_default_address


@needs_default_address
class OwnServer(CliTest):
    def setUp(self) -> None:
        super().setUp()
        del self.env["SPSERVER_ADDRESS"]
        self.env["CUDA_VISIBLE_DEVICES"] = ""  # a GPU is slow to start, and makes no difference
        self.addCleanup(self.spclient, "stop")

    def put_on_path(self, script: str | None) -> None:
        """From now on spclient has no spserver beside it, and the one on PATH is this script."""
        self.program = Path(shutil.copy(SPCLIENT, self.work))
        directory = self.work / "path"
        directory.mkdir()
        self.env |= {"PATH": str(directory), "LD_LIBRARY_PATH": str(BUILD / "lib")}
        if script:
            (directory / "spserver").write_text(f"#!/bin/sh\n{script}\n")
            (directory / "spserver").chmod(0o700)

    def test_the_first_command_starts_it_and_says_so(self) -> None:
        first = self.spclient("upload", EXAMPLES / "A.mtx", "--json")
        self.assertEqual(json.loads(self.succeeded(first))["name"], "A")
        self.assertIn("started your own server", first.stderr)
        second = self.spclient("spgemm", "A", "A", "--as", "C")
        self.assertEqual((second.returncode, second.stderr), (0, ""))
        self.assertEqual(stat.S_IMODE(self.own_socket.parent.stat().st_mode), 0o700)
        self.assertIn("dropped 2 named matrices", self.ok("stop"))
        self.assertFalse(self.own_socket.exists())

    def test_what_does_not_need_it_does_not_start_it(self) -> None:
        self.assertIn("`spclient start`", self.fails("status"))
        self.assertEqual(self.json_error("stop")["status"], "no_server")
        self.assertIn("gone.mtx", self.fails("spgemm", "A", "gone.mtx"))
        self.assertEqual(list(self.runtime.iterdir()), [])

    def test_start_again_and_after_stop(self) -> None:
        first, second = self.json("start"), self.json("start")
        self.assertEqual((first["started"], second["started"]), (True, False))
        self.assertEqual(first["pid"], second["pid"])
        for _ in range(5):
            self.assertEqual(self.json("stop")["dropped"], 0)
            self.assertIn("Started", self.ok("start"))

    def test_it_is_detached(self) -> None:
        read_end, write_end = os.pipe()
        self.addCleanup(os.close, read_end)
        self.succeeded(self.spclient("start", pass_fds=[write_end], stdin=subprocess.PIPE))
        os.close(write_end)
        os.set_blocking(read_end, False)
        self.assertEqual(os.read(read_end, 1), b"")

        pid = self.json("status")["pid"]
        process = Path(f"/proc/{pid}")
        self.assertEqual(os.getsid(pid), pid)
        self.assertEqual((process / "cwd").readlink(), Path("/"))
        self.assertEqual((process / "fd/0").readlink(), Path("/dev/null"))
        self.assertTrue((process / "fd/2").samefile(self.own_socket.with_name("spserver.log")))
        self.assertEqual((process / "cmdline").read_text().split("\0"), [str(SPSERVER), "--idle-exit", "1800", ""])

    def test_racing_clients_start_one(self) -> None:
        self.put_on_path(f'echo >> "{self.work}/launches"; exec "{SPSERVER}" "$@"')
        names = [f"m{i:02}" for i in range(16)]
        with ThreadPoolExecutor(len(names)) as pool:
            list(pool.map(lambda name: self.ok("upload", EXAMPLES / "A.mtx", "--as", name), names))
        self.assertEqual([matrix["name"] for matrix in self.json("ls")["matrices"]], names)
        self.assertEqual((self.work / "launches").read_text(), "\n")

    def test_it_starts_over_a_stale_socket(self) -> None:
        self.own_socket.parent.mkdir(0o700)
        with socket.socket(socket.AF_UNIX) as stale:
            stale.bind(str(self.own_socket))
        self.assertEqual(self.json("ls"), {"matrices": []})

    def test_its_last_words_are_shown(self) -> None:
        self.put_on_path('echo "warming up"; echo "the GPU is on fire" >&2; exit 1')
        self.assertRegex(self.fails("ls"), r"did not start: the GPU is on fire .*spserver\.log")

    def test_an_earlier_log_is_not_blamed(self) -> None:
        self.own_socket.parent.mkdir(0o700)
        self.own_socket.with_name("spserver.log").write_text("an old complaint\n")
        self.put_on_path("exit 3")
        self.assertIn("did not start: exit status 3", self.fails("ls"))

    def test_a_fatal_signal_is_named(self) -> None:
        self.put_on_path("kill -KILL $$")
        self.assertIn(f"did not start: {signal.strsignal(signal.SIGKILL)}", self.fails("ls"))

    def test_a_missing_program(self) -> None:
        self.put_on_path(None)
        self.assertRegex(self.fails("ls"), r"spserver.* on PATH.*No such file")

    def test_a_directory_that_others_can_enter_is_refused(self) -> None:
        self.own_socket.parent.mkdir()
        self.own_socket.parent.chmod(0o777)
        self.assertIn("mode 0700", self.fails("ls"))
        self.assertEqual(list(self.own_socket.parent.iterdir()), [])
