"""The commands that move, convert and describe matrices."""

import os
import random

from shared_server import WIDE, A, MatrixTest, start_shared_server
from support import Entries, read_entries, read_rows, transpose, write_matrix


def setUpModule() -> None:
    start_shared_server()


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

    def test_a_very_tall_matrix_fits_as_csc(self) -> None:
        tall: Entries = {(10**12, 1): 3, (1, 2): 4, (7, 1): 2}
        write_matrix(self.work / "tall.mtx", (10**12, 2), tall)
        self.ok("upload", "tall.mtx", "--format", "csc")
        self.assertEqual(self.entries("tall"), tall)
        self.ok("multiply", "tall.T", "tall", "--as", "gram")
        self.assertEqual(self.entries("gram"), {(1, 1): 13, (2, 2): 16})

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


class Convert(MatrixTest):
    def test_every_format_reaches_a_file(self) -> None:
        for form in ("csr", "csc", "coo", "sell", "bsr --block 1", "bell --block 1"):
            with self.subTest(form):
                matrix = self.json("convert", "wide.mtx", "--format", *form.split(), "-o", "out.mtx", "--replace")
                self.assertEqual(matrix["format"], form.split()[0])
                self.assertEqual(read_entries(self.work / "out.mtx"), WIDE)

    def test_a_block_holds_zeros_but_nothing_beyond_the_shape(self) -> None:
        matrix = self.json("upload", "A.mtx", "--format", "bsr", "--block", "2")
        self.assertEqual((matrix["block"], matrix["nnz"]), (2, 7))
        self.assertEqual(self.entries("A"), A | {(2, 1): 0, (3, 2): 0})
        self.assertIn("  block     2 x 2\n", self.ok("info", "A"))

    def test_a_transpose_gets_a_fresh_name(self) -> None:
        name = self.ok("convert", "wide.mtx.T", "--format", "sell").split()[0]
        self.assertEqual(self.entries(name), transpose(WIDE))
        self.assertIn("  slice     32 rows\n", self.ok("info", name))

    def test_16_bit_values_round_once_and_are_written_exactly(self) -> None:
        write_matrix(self.work / "x.mtx", (1, 1), {(1, 1): 0.1})
        for kind, value in {"f16": 1638 / 2**14, "bf16": 205 / 2**11}.items():
            self.ok("convert", "x.mtx", "--type", kind, "--as", kind)
            self.assertEqual(self.entries(kind), {(1, 1): value})

    def test_a_type_lets_a_file_operand_round_its_integers(self) -> None:
        (self.work / "n.mtx").write_text(f"%%MatrixMarket matrix coordinate integer general\n1 1 1\n1 1 {2**53 + 1}\n")
        self.assertIn("--type f64", self.fails("convert", "n.mtx"))
        self.ok("convert", "n.mtx", "--type", "f64", "--as", "n")
        self.assertEqual(self.entries("n"), {(1, 1): 2**53})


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
        self.assertIn("A is given again", self.fails("rm", "A", "wide", "A"))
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

    def test_a_matrix_on_stdout_is_alone_there(self) -> None:
        self.ok("download", "A.mtx", "copy.mtx")
        for options in [], ["--json"]:
            outcome = self.spclient("download", "A.mtx", "/dev/stdout", *options)
            self.assertEqual((outcome.returncode, outcome.stdout), (0, (self.work / "copy.mtx").read_text()))
            self.assertIn("/dev/stdout", outcome.stderr)

    def test_a_closed_stdout_is_a_failure(self) -> None:
        outcome = self.spclient("status", preexec_fn=lambda: os.close(1))
        self.assertEqual(outcome.returncode, 1)
        self.assertIn("cannot write to stdout", outcome.stderr)
