import os
import re
import subprocess
import sys
import tracemalloc
from unittest import mock

import numpy as np
import pytest
from numpy.testing import assert_allclose

from readleft import plots
from readleft.cli import main
from readleft.sentence import explain
from readleft.sentence.reading import edit_the_future, read

COMMAND = [sys.executable, "-c", "import readleft.cli as c; exit(c.main())"]


@pytest.fixture(autouse=True)
def private_environment():
    with mock.patch.dict(os.environ):
        yield


@pytest.fixture
def teaching(pytestconfig):
    return pytestconfig.rootpath / "data" / "greenhouse_token_vectors.csv"


@pytest.fixture
def write(tmp_path):
    def write(*rows, name="mine.csv", encoding="utf-8"):
        (tmp_path / name).write_text("\n".join(["token,x", *rows]), encoding)
        return tmp_path / name

    return write


@pytest.fixture
def run(capsys):
    def run(*args, status=0):
        """Return stdout with columns closed up, or else the error's line."""
        assert main(["explain", *map(str, args)]) == status
        out, err = capsys.readouterr()
        assert (out, err.count("\n")) == ("", 1) if status else err == ""
        return err or re.sub(" +", " ", out)

    return run


def test_the_teaching_csv_gives_the_lessons_figures(run, teaching):
    out = run(teaching)
    assert "2 reports 0.147 0.171 0.189 0.158 0.179 0.156 1.000 49.3%" in out
    assert "2 reports 0.290 0.337 0.374 0.000 0.000 0.000 1.000 0.0%" in out
    assert "without the mask: 8.753238\n with the mask: 0.0\n" in out


def test_one_token_shows_its_weights_and_context(run, teaching):
    out = run(teaching, "--token", "reports")
    assert "3 soil 0.158 0.000" in out
    assert "future share 49.3% 0.0%" in out
    assert "Context with the mask: [0.596 0.496 0.075 0.092]" in out


def test_a_repeated_token_is_chosen_by_position(run, write):
    path = write("a,0", "b,0", "a,0", "c,0")
    assert "0, 2; choose with --position" in run(path, "--token=a", status=1)
    assert "future share 25.0%" in run(path, "--token=a", "--position=2")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--token=Is"], "no token is 'Is'; the file has ' is'\n"),
        (["--position=-1"], "they run 0 to 1"),
        (["--position=0", "--token=x"], "position 0 is 'it', not 'x'"),
        (["--heatmaps=maps"], "end the name in .png"),
        (["--heatmaps=absent/maps.png"], "No such file"),
    ],
)
def test_a_wrong_option_gets_one_line(run, write, options, message):
    assert message in run(write("it,1", " is,2"), *options, status=1)


def test_a_bad_or_missing_file_gets_one_line(run, write, tmp_path):
    assert "mine.csv: row 2, column 2" in run(write("a,b"), status=1)
    assert "No such file" in run(tmp_path / "absent.csv", status=1)


def test_a_usage_error_gets_one_line(capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["explain"])
    assert capsys.readouterr().err.count("\n") == 1


def test_an_assumed_encoding_is_noted_beside_the_result(write, capsys):
    assert main(["explain", str(write("café,1", encoding="cp1252"))]) == 0
    out, err = capsys.readouterr()
    assert "0 café" in out
    assert "read as cp1252" in err


def test_it_names_the_columns_used_and_each_one_left_out(tmp_path, capsys):
    path = tmp_path / "mine.csv"
    rows = "0,a,464,0,0\n1,b,3797,1,1\n2,c,866,0,1"
    path.write_text(f"position,text,token_id,x,y\n{rows}")
    assert main(["explain", str(path), "--position=0"]) == 0
    out, err = capsys.readouterr()
    assert "tokens are column 2 ('text'). The features are 'x', 'y'." in out
    assert re.search("future share +66.7%", out)
    assert "column 1 ('position') holds positions" in err
    assert "column 3 ('token_id') holds ids" in err


def test_many_features_are_named_by_the_first_and_last(run, tmp_path):
    path = tmp_path / "mine.csv"
    path.write_text(f"token,{','.join(map(str, range(768)))}\na{',0' * 768}")
    assert "'4', '5', ..., '767'.\nTokens: 1. Features: 768." in run(path)


def test_a_long_sentence_gets_a_short_summary(run, write):
    path = write(*(f"w{i},0" for i in range(200)))  # equal weights of 1/200
    out = run(path)
    assert "9 w9 95.0% 0 w0 (0.005) 0 w0 (0.100)" in out
    assert "largest future share 99.5% 0.0%" in out
    assert "row sums 1.000 to 1.000 1.000 to 1.000" in out
    assert out.count("\n") < 40
    assert "190 smaller ones 0.950 0.900" in run(path, "--position=99")


def test_one_token_has_no_future(run, write):
    assert "no future to edit" in run(write("a,1"))


def test_the_largest_values_give_finite_numbers(run, write):
    assert not re.search("nan|inf", run(write("a,1e150", "b,-1e150", "c,1")))


def test_control_characters_and_spaces_are_spelled_out(run, write):
    out = run(write("\x1b[2Jx,1", " is,1"))
    assert r"0 '\x1b[2Jx'" in out
    assert "1 ' is'" in out
    assert "\x1b" not in out


def test_wide_characters_keep_the_columns_in_line():
    text = explain.describe(["猫猫", "cats"], np.zeros((2, 1)))
    assert "\n0 猫猫  0.500" in text
    assert "\n1 cats  0.500" in text


@pytest.mark.parametrize("mask", [False, True])
def test_blocks_give_the_numbers_of_the_whole_grid(mask):
    def whole(x):
        exps = np.exp(x @ x.T / 2) * (np.tri(len(x)) if mask else 1)
        return exps / exps.sum(axis=1, keepdims=True)

    x = np.random.default_rng(0).normal(size=(150, 4))
    edited = np.vstack([x[:-1], [9] * 4])
    weights, reading = whole(x), read(x, mask=mask)
    shares = [row[i + 1 :].sum() for i, row in enumerate(weights)]
    change = abs(whole(edited) @ edited - weights @ x)[:-1].max()
    assert_allclose(reading.context, weights @ x)
    assert_allclose(reading.future_share, shares)
    assert_allclose(edit_the_future(x, mask=mask), change)


def test_a_last_vector_of_nines_is_still_edited():
    # Token 0 averages the two values, so it moves from 4.5 to -4.5.
    assert edit_the_future(np.array([[0.0], [9]]), mask=False) == 9


def test_a_long_sentence_never_holds_the_whole_grid():
    tracemalloc.start()
    explain.describe(["a"] * 2000, np.ones((2000, 2)))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2000 * 2000 * 8 / 3


def test_heatmaps_are_written_for_awkward_tokens(run, write, tmp_path):
    run(write(r"$\x$,1", " is,2"), "--heatmaps", tmp_path / "maps.png")
    assert (tmp_path / "maps.png").read_bytes().startswith(b"\x89PNG")


def test_heatmaps_of_a_long_sentence_say_that_they_are_cut(monkeypatch):
    drawn = {}
    monkeypatch.setattr(plots, "heatmaps", lambda p, *_, **__: drawn.update(p))
    explain.draw(["a"] * 300, np.zeros((300, 1)), "maps.png")
    expected = np.full((256, 256), 1 / 300)
    assert_allclose(drawn["without the mask (first 256)"], expected)
    assert_allclose(drawn["with the mask (first 256)"][1, :3], [0.5, 0.5, 0])


def test_heatmaps_block_only_the_cells_that_the_mask_blocks(monkeypatch):
    drawn = {}
    monkeypatch.setattr(plots, "heatmaps", lambda p, *_, **__: drawn.update(p))
    explain.draw(["a", "b", "c"], 100 * np.eye(3), "maps.png")
    assert drawn["without the mask"].all()
    assert ((drawn["with the mask"] > 0) == np.tri(3)).all()


def test_an_edit_that_moves_nothing_is_not_passed_off_as_proof(run, write):
    assert "shows nothing" in run(write("a,-50", "b,1"))
    assert "shows nothing" not in run(write("a,-1", "b,1"))


def test_heatmaps_never_overwrite_the_input(run, write, tmp_path):
    path = write("a,1")
    os.link(path, tmp_path / "same.png")
    error = run(path, "--heatmaps", tmp_path / "same.png", status=1)
    assert "would overwrite the input" in error
    assert path.read_text() == "token,x\na,1"


def test_an_ascii_console_gets_escapes(write):
    done = subprocess.run(
        [*COMMAND, "explain", write("猫,1")],
        env=os.environ | {"PYTHONIOENCODING": "ascii"},
        capture_output=True,
        check=True,
    )
    assert rb"0 \u732b" in done.stdout


def test_a_closed_pipe_is_quiet(teaching):
    reader, writer = os.pipe()
    os.close(reader)
    command = [*COMMAND, "explain", teaching]
    done = subprocess.run(command, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert done.stderr == b""
