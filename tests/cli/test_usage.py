"""What spclient does before it needs a server: help, and faults in its command line."""

import os
import re
import shlex
from pathlib import Path

from support import EXAMPLES, CliTest

COMMANDS = [
    "upload",
    "download",
    "convert",
    "multiply",
    "spgemm",
    "spmm",
    "spmv",
    "prepare",
    "ls",
    "info",
    "rm",
    "status",
    "start",
    "stop",
]


class Help(CliTest):
    def test_lists_every_command(self) -> None:
        listed = self.ok("--help").split("Commands:\n")[1].split("\n\n")[0]
        self.assertEqual([line.split()[0] for line in listed.splitlines()], COMMANDS)

    def test_each_command_has_examples_that_parse(self) -> None:
        for command in COMMANDS:
            examples = re.findall(rf"^  spclient ({command}\b.*)", self.ok(command, "-h"), re.M)
            self.assertTrue(examples, command)
            for example in examples:
                with self.subTest(example):
                    # Each gets as far as a missing file, or the socket where nothing listens.
                    words = shlex.split(re.sub(r"tcp:\S+", self.env["SPSERVER_ADDRESS"], example))
                    self.assertIn(self.json_error(*words)["status"], ("file", "no_server"))

    def test_help_as_a_command(self) -> None:
        self.assertEqual(self.ok("help", "upload"), self.ok("upload", "--help"))

    def test_version(self) -> None:
        self.assertEqual(self.ok("--version"), f"spclient {self.json('--version')['version']}\n")


class Misuse(CliTest):
    def test_names_the_fault(self) -> None:
        for line, cause in {
            "": "a command is needed",
            "frob": "no command frob",
            "ls --frob": "no option --frob",
            "ls -x": "no option -x",
            "ls --json=1": "--json takes no value",
            "ls --as A": "ls has no use for --as",
            "ls A": "A is one argument too many",
            "spgemm A": "spgemm needs A B",
            "spgemm A A -o": "--output needs a value",
            "spgemm A A --as B --as C": "--as is given twice",
            "spgemm A A --as ''": "--as cannot be empty",
            "spgemm A A --as a.b": "a.b is not a name",
            "spgemm A A --beta 2": "--beta needs --add",
            "spgemm A A --complement": "--complement needs --mask",
            "spgemm A A --dry-run -o C.mtx": "--dry-run cannot go with --output",
            "spgemm A A --min 1+i": "--min takes a finite real number",
            "spgemm A A --mask @x": "not a handle",
            "spmv A x --top 1": "spmv has no use for --top",
            "upload A.mtx --type f128": "--type takes f32, ",
            "upload .mtx": "give one with --as",
            "info ''": "an operand has 1 to",
            "info @": "not a handle",
            "info @-1": "not a handle",
            "info @12x": "not a handle",
            "info @99999999999999999999": "not a handle",
            "ls --server nowhere": "nowhere is not an address",
        }.items():
            with self.subTest(line):
                self.assertIn(cause, self.fails(*shlex.split(line), status=2))

    def test_malformed_numbers(self) -> None:
        for option, texts in {
            "--alpha": ("x", "-", "1+", "1+2", "2i+1", "1+2ii", "1+-2i", "1 2i", "1,5", "nan", "1e999", "1+infi"),
            "--top": ("0", "-1", "1.5", "1k", " 1", str(2**63)),
        }.items():
            for text in texts:
                with self.subTest(f"{option} {text}"):
                    self.assertIn(f"{option} takes a", self.fails("spgemm", "A", "A", option, text, status=2))

    def test_json_applies_to_a_fault_before_it(self) -> None:
        self.assertEqual(self.json_error("--frob", "ls", status=2)["status"], "usage")


class Files(CliTest):
    def test_a_taken_output_is_found_before_the_server_is_sought(self) -> None:
        (self.work / "C.mtx").write_text("precious")
        for line in ("spgemm A A -o", "download A", f"upload {shlex.quote(str(EXAMPLES))}/A.mtx -o"):
            with self.subTest(line):
                self.assertEqual(self.json_error(*shlex.split(line), "C.mtx")["status"], "exists")
        self.assertEqual((self.work / "C.mtx").read_text(), "precious")

    def test_any_bytes_in_a_path_stay_text(self) -> None:
        path = os.fsdecode(b'"\\\n\x1b[2J\xff\xc0\xaf\xed\xa0\x80' + "é😀\u202e\x85.mtx".encode())
        self.assertEqual(
            self.json_error("upload", path)["message"],
            '"\\\n\x1b[2J' + "\ufffd" * 6 + "é😀\u202e\x85.mtx: No such file or directory",
        )
        self.assertEqual(
            self.fails("upload", path),
            r'spclient: "\\x0a\x1b[2J\xff\xc0\xaf\xed\xa0\x80é😀\xe2\x80\xae\xc2\x85.mtx'
            ": No such file or directory\n",
        )

    def test_a_failed_write_to_stdout_is_a_failure(self) -> None:
        with Path("/dev/full").open("w") as full:
            outcome = self.spclient("--version", stdout=full)
        self.assertEqual(outcome.returncode, 1)
        self.assertIn("cannot write to stdout: No space left", outcome.stderr)
