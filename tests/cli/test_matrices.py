"""The commands on matrices. They share one server, whose backend is $SP_TEST_BACKEND, or auto."""

import contextlib
import os
import random

from harness import (
    BUILD,
    SQUARE_OUTPUT,
    CliTest,
    Entries,
    multiply,
    read_entries,
    read_rows,
    running_server,
    transpose,
    write_matrix,
)

A: Entries = {(1, 1): 1, (1, 2): 2, (2, 2): 3, (3, 1): 4, (3, 3): 5}
WIDE: Entries = {(1, 4): 2, (2, 1): -1, (2, 4): 0.5}

shared = contextlib.ExitStack()
shared_env: dict[str, str] = {}


def setUpModule() -> None:
    backend = os.environ.get("SP_TEST_BACKEND", "auto")
    shared_env["SPSERVER_ADDRESS"] = shared.enter_context(running_server("--backend", backend))


def tearDownModule() -> None:
    shared.close()


class MatrixTest(CliTest):
    def setUp(self) -> None:
        super().setUp()
        self.env |= shared_env
        write_matrix(self.work / "A.mtx", (3, 3), A)
        write_matrix(self.work / "wide.mtx", (2, 4), WIDE)

    def tearDown(self) -> None:
        if names := self.names():
            self.ok("rm", "--", *names)

    def names(self) -> list[str]:
        return [matrix["name"] for matrix in self.json("ls")["matrices"]]

    def entries(self, operand: str) -> Entries:
        self.ok("download", operand, "fetched.mtx", "--replace")
        return read_entries(self.work / "fetched.mtx")


class Upload(MatrixTest):
    def test_prints_one_line(self) -> None:
        self.assertRegex(self.ok("upload", "A.mtx"), r"\AA    3 x 3   5 entries   csr f64   \d+ B\n\Z")

    def test_json(self) -> None:
        matrix = self.json("--type=f32", "upload", "wide.mtx", "--as", "W")
        expected = {"name": "W", "rows": 2, "cols": 4, "nnz": 3, "format": "csr", "type": "f32"}
        self.assertEqual({key: matrix[key] for key in expected}, expected)
        self.assertGreater(matrix["bytes"], 0)
        self.assertEqual(self.entries(f"@{matrix['handle']}"), WIDE)

    def test_names_the_matrix_after_the_file(self) -> None:
        (self.work / "d.d").mkdir()
        for file, name in {
            "d.d/web.mtx.gz": "web",
            "B.MTX": "B",
            "plain": "plain",
            "v1.2:x@y.mtx": "v1_2_x_y",
            'größe "1".mtx': 'größe "1"',
            os.fsdecode(b"a\xff\n.mtx"): "a__",
            "x" + "é" * 100 + ".mtx": "x" + "é" * 63,
        }.items():
            with self.subTest(name):
                write_matrix(self.work / file, (3, 3), A)
                self.assertEqual(self.json("upload", file)["name"], name)

    def test_a_taken_name_needs_replace_unless_the_content_is_the_same(self) -> None:
        self.ok("upload", "A.mtx")
        self.ok("upload", "A.mtx")
        self.assertIn("--replace", self.fails("upload", "wide.mtx", "--as", "A"))
        self.assertEqual(self.entries("A"), A)
        self.ok("upload", "wide.mtx", "--as", "A", "--replace")
        self.assertEqual(self.entries("A"), WIDE)

    def test_dense_in_either_order(self) -> None:
        (self.work / "D.mtx").write_text("%%MatrixMarket matrix array real general\n2 3\n1\n2\n3\n4\n5\n6\n")
        for order in ("row", "col"):
            matrix = self.json("upload", "D.mtx", "--order", order, "--replace", "-o", "out.mtx")
            self.assertEqual((matrix["format"], matrix["order"]), ("dense", order))
            values = [float(value) for (value,) in read_rows(self.work / "out.mtx")]
            self.assertEqual(values, [1, 2, 3, 4, 5, 6])

    def test_format(self) -> None:
        self.assertEqual(self.json("upload", "A.mtx", "--format", "coo")["format"], "coo")
        self.assertEqual(self.entries("A"), A)

    def test_a_round_trip_larger_than_every_buffer_is_exact(self) -> None:
        rng = random.Random(1)
        big: Entries = {(rng.randint(1, 9000), rng.randint(1, 9000)): rng.random() for _ in range(300_000)}
        write_matrix(self.work / "big.mtx", (9000, 9000), big)
        self.ok("upload", "big.mtx")
        self.assertTrue(self.entries("big") == big)

    def test_a_damaged_file_gives_its_line(self) -> None:
        write_matrix(self.work / "bad.mtx", (2, 2), {(1, 1): 1, (3, 1): 1})
        self.assertRegex(self.fails("upload", "bad.mtx"), r"\Aspclient: bad\.mtx:4: ")
        self.assertEqual(self.names(), [])

    def test_an_entry_that_the_server_refuses_gives_its_line(self) -> None:
        write_matrix(self.work / "bad.mtx", (2, 2), {(2, 2): 1 + 0j, (2, 1): 1j, (1, 1): 2 + 0j})
        message = self.fails("upload", "bad.mtx", "--type", "f64")
        self.assertRegex(message, r"\Aspclient: bad\.mtx:4: .*imaginary")
        self.assertEqual(self.names(), [])


class Spgemm(MatrixTest):
    def test_the_main_job_gives_a_temporary_name(self) -> None:
        self.ok("upload", "A.mtx")
        line = self.ok("spgemm", "A", "A")
        self.assertRegex(line, r" 3 x 3   6 entries   csr f64 .* ms on .*\(kept for an hour; --as")
        self.assertEqual(self.entries(line.split()[0]), multiply(A, A))
        self.assertIn("(60 min left)", self.ok("ls"))

    def test_a_named_product(self) -> None:
        self.ok("upload", "wide.mtx")
        product = self.json("spgemm", "wide.T", "wide", "--as", "C")
        self.assertEqual(product["backend"], self.json("status")["backend"])
        self.assertGreater(product["compute_ms"], 0)
        self.assertNotIn("expires_in_s", product)
        self.assertEqual(self.entries("C"), multiply(transpose(WIDE), WIDE))

    def test_from_files_to_a_file_leaves_no_name(self) -> None:
        product = self.json("spgemm", "-o", "C.mtx.gz", "A.mtx", "./A.mtx.T")
        self.assertEqual((product["name"], product["file"]), (None, "C.mtx.gz"))
        self.assertEqual(read_entries(self.work / "C.mtx.gz"), multiply(A, transpose(A)))
        self.assertEqual(self.names(), [])

    def test_a_file_given_twice_is_read_once(self) -> None:
        piped = (self.work / "A.mtx").read_text()
        self.succeeded(self.spclient("spgemm", "/dev/stdin.T", "/dev/stdin", "--as=C", input=piped))
        self.assertEqual(self.entries("C"), multiply(transpose(A), A))

    def test_shapes_that_do_not_fit(self) -> None:
        self.ok("upload", "wide.mtx")
        self.assertRegex(self.fails("spgemm", "wide", "wide"), r"4 is not 2\. Did you mean wide\.T")
        self.assertEqual(self.names(), ["wide"])

    def test_an_unknown_kernel(self) -> None:
        self.assertIn("kernel", self.fails("spgemm", "A.mtx", "A.mtx", "--kernel", "frob"))

    def test_the_example_program(self) -> None:
        self.assertEqual(self.succeeded(self.execute(BUILD / "bin/square")), SQUARE_OUTPUT)


class Operands(MatrixTest):
    def test_transposes_compose(self) -> None:
        write_matrix(self.work / "Z.mtx", (1, 2), {(1, 2): 1 + 2j})
        self.ok("upload", "Z.mtx")
        self.assertEqual(self.entries("Z.T"), {(2, 1): 1 + 2j})
        self.assertEqual(self.entries("Z.H"), {(2, 1): 1 - 2j})
        self.assertEqual(self.entries("Z.T.H"), {(1, 2): 1 - 2j})

    def test_a_path_may_end_like_a_transpose(self) -> None:
        write_matrix(self.work / "W.T", (2, 4), WIDE)
        self.assertEqual(self.entries("./W.T"), WIDE)
        self.assertEqual(self.entries("./W.T.T"), transpose(WIDE))

    def test_unknown(self) -> None:
        self.assertIn("nobody", self.fails("download", "nobody", "out.mtx"))
        self.assertFalse((self.work / "out.mtx").exists())
        self.assertEqual(self.json_error("info", "@1")["status"], "not_found")


class Catalog(MatrixTest):
    def test_ls_is_sorted_and_aligned(self) -> None:
        self.assertEqual(self.ok("ls"), "")
        self.ok("upload", "wide.mtx", "--as", "größer")
        self.ok("upload", "A.mtx")
        self.assertRegex(self.ok("ls"), r"\AA      3 x 3   5 entries .*\ngrößer 2 x 4   3 entries")

    def test_info_shows_the_handle_and_cached_forms(self) -> None:
        handle = self.json("upload", "wide.mtx")["handle"]
        self.assertEqual(self.json("info", "wide")["derived"], [])
        self.assertEqual(self.json("info", "wide.T")["rows"], 4)
        (form,) = self.json("info", "wide")["derived"]
        self.assertRegex(self.ok("info", "wide"), rf"(?s)@{handle}\n.*cached +{form['kind']}")

    def test_rm_takes_all_or_none(self) -> None:
        self.ok("upload", "A.mtx")
        self.ok("upload", "wide.mtx")
        self.assertIn("nobody", self.fails("rm", "A", "nobody"))
        self.assertEqual(self.names(), ["A", "wide"])
        self.assertEqual(self.json("rm", "A", "wide"), {"removed": ["A", "wide"]})
        self.assertEqual(self.names(), [])

    def test_rm_has_a_limit(self) -> None:
        self.assertIn("at most 4096", self.fails("rm", *map(str, range(4097))))

    def test_status(self) -> None:
        size = self.json("upload", "A.mtx")["bytes"]
        status = self.json("status")
        self.assertEqual((status["address"], status["names"]), (self.env["SPSERVER_ADDRESS"], 1))
        self.assertGreaterEqual(status["memory_used"], size)
        self.assertIn(f"pid {status['pid']},", self.ok("status"))

    def test_a_closed_stdout_is_a_failure(self) -> None:
        outcome = self.spclient("status", preexec_fn=lambda: os.close(1))
        self.assertEqual(outcome.returncode, 1)
        self.assertIn("cannot write to stdout", outcome.stderr)
