import csv
import io
import warnings

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from readleft.sentence.tokens import read_tokens

pytestmark = pytest.mark.filterwarnings("error")
PLAIN = "token,x,y\nthe,0.5,-1\ncat,2,0.25\n"
SEMICOLONS = "token;x;y\nthe;0,5;-1\ncat;2;0,25\n"
EXPECTED = ["the", "cat"], [[0.5, -1], [2, 0.25]]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("tokens") / "mine.csv"

    def read(text, saved_as="utf-8", **options):
        path.write_bytes(text.encode(saved_as))
        tokens, vectors = read_tokens(path, **options)
        return tokens, vectors.tolist()

    return read


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        SEMICOLONS,
        PLAIN.rstrip(),
        PLAIN.replace(",", ";"),
        PLAIN.replace(",", "\t"),
        PLAIN.replace(",", "|"),
        PLAIN.replace(",", ", "),
        PLAIN.replace("-", "−"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.replace("\n", "\r\r\n"),
        PLAIN.replace("\n", "\n\n,,\n \n"),
        PLAIN.replace("\n", ",,\n"),
        PLAIN.replace("token,x", " TOKEN ,X"),
        PLAIN.replace("token", "Word"),
        SEMICOLONS.replace(";", "\t"),
        "sep=;\n" + SEMICOLONS,
        "sep=:\n" + PLAIN.replace(",", ":"),
        "My sentence,,\n\n" + PLAIN,
        '"Vectors, 2nd try\n' + SEMICOLONS,
        "Tokens, and their vectors\nSaved 2026-01-02\n" + PLAIN,
        "Tokens, and their vectors\n" + PLAIN.replace("x,y", "0,1"),
        "Words, vectors, weights, and notes\n" + PLAIN,
        "Words, vectors, weights, and notes\n" + SEMICOLONS,
        'token,x,y\nthe,"0,5",-1\ncat,2,"0,25"\n',
        'token,"x\n(first)",y\nthe,5E-1,-1\ncat,+2,.25\n',
        "x,token,,y\n0.5,the,,-1\n2,cat,,0.25\n",
    ],
)
def test_files_as_people_save_them_give_the_same_numbers(read, text):
    assert read(text) == EXPECTED


def test_files_saved_by_pandas_give_the_same_numbers(read):
    frame = pd.read_csv(io.StringIO(PLAIN))
    reloaded = pd.read_csv(io.StringIO(frame.to_csv()))
    for text in (
        frame.to_csv(),
        frame.to_csv(sep=";", decimal=",", quoting=csv.QUOTE_ALL),
        frame.reset_index().to_csv(),
        frame.set_index("token").to_csv(),
        frame.set_axis(["token", 0, 1], axis=1).to_csv(),
        frame.reset_index().set_index("token").to_csv(),
        frame.reset_index()[["token", "x", "y", "index"]].to_csv(),
        reloaded.to_csv(),
        reloaded.set_index("token").to_csv(),
        pd.read_csv(io.StringIO(reloaded.to_csv())).set_index("token").to_csv(),
    ):
        assert read(text) == EXPECTED


@pytest.mark.parametrize("features", [["x", "y"], [0, 1]])
@pytest.mark.parametrize("name", [None, "text"])
@pytest.mark.parametrize(
    "tokens", [["the", "cat"], ["word", "7"], [",", "token"]]
)
def test_tokens_saved_as_a_pandas_index_are_read(read, tokens, name, features):
    frame = pd.DataFrame(EXPECTED[1], pd.Index(tokens, name=name), features)
    for text in (
        frame.to_csv(),
        frame.to_csv(sep=";", decimal=","),
        "My sentence\n\n" + frame.to_csv(sep="\t"),
        frame.reset_index().to_csv(index=False),
        frame.reset_index().to_csv(),
    ):
        assert read(text) == (tokens, EXPECTED[1])


@pytest.mark.parametrize("name", ["", "text"])
def test_an_index_token_named_word_is_not_the_header(read, name):
    assert read(f"{name},x,y\nthe,0,1\nword,1,2")[0] == ["the", "word"]


def test_a_line_that_groups_numbered_columns_is_a_title(read):
    assert read(",a,b\n" + PLAIN.replace("x,y", "0,1")) == EXPECTED


@pytest.mark.parametrize(
    "text",
    [
        PLAIN.replace("token", "term"),
        "My sentence,,\n" + PLAIN.replace("token", "text"),
        "x,y,piece\n0.5,-1,the\n2,0.25,cat",
    ],
)
def test_with_no_token_column_the_column_of_text_is_taken(read, text):
    assert read(text) == EXPECTED


def with_column(name, values, at=1):
    frame = pd.DataFrame({"token": list("abcd"), "x": [0.5, 1, -1, 2]})
    frame.insert(at, name, values)
    return frame.to_csv(index=False)


@pytest.mark.parametrize("at", [0, 1, 2])
@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("token_id", [464, 3797, 3332, 866]),
        ("Token ID", [4, 3, 3, 8]),
        ("input_ids", [464.0, 3797, 3332, 866]),
        ("id", [1, 2, 3, 4]),
        ("position", [0, 1, 2, 3]),
        ("pos", [7, 8, 9, 10]),
        ("position", [0, 1, 2, 0]),
    ],
)
def test_ids_and_positions_are_left_out_and_named(read, name, values, at):
    with pytest.warns(UserWarning, match=f"'{name}'.* not used as a feature"):
        assert read(with_column(name, values, at))[1] == [[0.5], [1], [-1], [2]]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("t", [0, 1, 2, 3]),
        ("code", [464, 3797, 3332, 866]),
        ("position", [3, 9, 2, 5]),
        ("pos", [0, 1, 0, 1]),
    ],
)
def test_a_feature_that_may_be_ids_is_used_and_named(read, name, values):
    with pytest.warns(UserWarning, match=f"'{name}'.* is used as a feature"):
        assert [x[0] for x in read(with_column(name, values))[1]] == values


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("position", [0.1, 0.2, 0.3, 0.4]),
        ("humid", [0, 1, 1, 0]),
        ("heat index", [31, 35, 28, 30]),
    ],
)
def test_a_true_feature_is_used_with_no_warning(read, name, values):
    assert [x[0] for x in read(with_column(name, values))[1]] == values


@pytest.mark.parametrize("name", ["level_1", "Unnamed: 2", "index finger"])
def test_a_feature_is_not_taken_for_an_index(read, name):
    assert read(PLAIN.replace(",y", f",{name}")) == EXPECTED


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "token", ["€", "café", "猫", "я", "😀", "\u200b", "\a"]
)
def test_unicode_is_read_without_a_warning(read, token, saved_as):
    assert read(f"token,x\n{token},1", saved_as) == ([token], [[1]])


@pytest.mark.parametrize(
    "token", ["café", "naïve", "Größe", "€", "it’s", "œuf"]
)
def test_western_windows_text_is_read_and_says_so(read, token):
    with pytest.warns(UnicodeWarning, match="read as cp1252"):
        assert read(f"token;x\r\n{token};1", "cp1252") == ([token], [[1]])


@pytest.mark.parametrize(
    ("token", "name"),
    [
        ("кот", "windows-1251"),
        ("猫", "Shift-JIS"),
        ("łódź", "cp1250"),
        ("é", "latin1"),
    ],
)
def test_another_encoding_can_be_named(read, token, name):
    assert read(f"token,x\n{token},1", name, encoding=name)[0] == [token]


@pytest.mark.parametrize(
    ("saved_as", "name"),
    [
        ("utf-8", "utf-8"),
        ("utf-8", "utf-8-sig"),
        ("utf-16-le", "utf-16"),
        ("utf-16-be", "utf-16"),
        ("utf-16-le", "utf-16-le"),
    ],
)
def test_a_named_encoding_may_have_its_byte_order_mark(read, saved_as, name):
    text = "\ufeffsep=:\ntoken:x\nкот:1"
    assert read(text, saved_as, encoding=name) == (["кот"], [[1]])


@pytest.mark.parametrize("name", ["utf-8", "ascii"])
def test_a_named_encoding_is_never_exchanged_for_another(read, name):
    with pytest.raises(ValueError, match=f"row 3: byte 0xea .* valid {name}"):
        read("token,x\na,1\nкот,2", "cp1251", encoding=name)


def test_an_unknown_encoding_is_refused(read):
    with pytest.raises(ValueError, match="no encoding is named 'klingon'"):
        read(PLAIN, encoding="klingon")


AWKWARD = [
    "NA",
    "null",
    "007",
    "1,5",
    " is",
    " ",
    '"',
    "$x$",
    "token",
    "\n",
    "#",
]
TOKENS = st.sampled_from(AWKWARD) | st.text(
    st.characters(codec="utf-8", exclude_characters="\0\r\n"), min_size=1
)
VALUES = st.floats(-1e150, 1e150)


@given(
    st.lists(st.tuples(TOKENS, VALUES, VALUES), min_size=1),
    st.sampled_from(",\t|"),
)
def test_tokens_and_values_come_back_exactly(read, rows, separator):
    file = io.StringIO()
    csv.writer(file, delimiter=separator).writerows(
        [("token", "x", "y"), *rows]
    )
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".* is used as a feature")
        tokens, vectors = read(file.getvalue())
    assert [(t, *vector) for t, vector in zip(tokens, vectors)] == rows


@pytest.mark.parametrize("header", ["token,x,y", "token,0,1"])
def test_a_token_named_token_is_not_a_second_header(read, header):
    assert read(f"{header}\ntoken,1,2\ntoken,0,1\n")[1] == [[1, 2], [0, 1]]


@pytest.mark.parametrize(
    "text",
    [
        "token;x;y\na;1,234;2",
        "token,x,y\na,1.234,2",
        "token;x;y\na;1.234;2.0",
        "token\tx\ty\na\t1,234\t2,0",
    ],
)
def test_three_decimals_are_read_where_the_file_shows_its_mark(read, text):
    assert read(text)[1] == [[1.234, 2]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("token,x\n\n", "no rows under the header"),
        ("a,1,2\ntoken,0.5,2\nb,1,2", "no header"),
        ("a,5,2\ntoken,1,2\nb,1,2", "no header"),
        ("Mine\n2,3\n" + PLAIN, "no header above the numbers in row 2"),
        ("PK\3\4\0\0", "not a text file"),
        (PLAIN + "a,,1", "row 4, column 2 ('x'): the cell is empty"),
        (PLAIN + ",1,1", "row 4, column 1 ('token'): the cell is empty"),
        (PLAIN + "\na,1,abc", "row 5, column 3 ('y'): 'abc' is not a number"),
        ("Title\n" + PLAIN + "a,nan,1", "row 5, column 2 ('x'): 'nan' is not"),
        (PLAIN + "a,1_0,1", "row 4, column 2 ('x'): '1_0' is not a number"),
        (PLAIN + "a,1,-inf", "row 4, column 3 ('y'): '-inf' is beyond"),
        (PLAIN + "a,1e200,1", "row 4, column 2 ('x'): '1e200' is beyond"),
        (PLAIN + "a,1", "row 4, column 3 ('y'): the row ends after 2 of 3"),
        (PLAIN + "a,0,5,1", "row 4, column 4: '1' has no header"),
        (PLAIN + ",,1,2", "row 4, column 4: '2' has no header"),
        (PLAIN + PLAIN, "row 4, column 2 ('x'): 'x' is not a number"),
        ("token,x,y\na,b,c\n" + PLAIN, "row 2, column 2 ('x'): 'b' is not"),
        (PLAIN + '",1,2\na,1,2', "row 4: unbalanced quote"),
        (PLAIN + '",1,2\n",3,4', "row 4, column 1 ('token'): a quote runs on"),
        (PLAIN + 'a,1,"1,234"', "row 4, column 3 ('y'): '1,234' may be"),
        (SEMICOLONS + "a;1.234;1", "row 4, column 2 ('x'): '1.234' may be"),
        ("token\tx\na\t1,234", "row 2, column 2 ('x'): '1,234' may be"),
        ("token,x,note\na,1,ok", "not a feature, delete it"),
        (
            "n,token,x\n1,a,5\n2,b,5\n3,c,5",
            "column 1 ('n'): '1' may be a row",
        ),
        ("the,0,1\ncat,2,3\nsat,4,5", "no header"),
        ("Mine\nthe,5,1\ncat,2,3", "no header"),
        ("x,y\n0.5,1\n2,3", "row 1: no column is named token"),
        (",x,y\n0,0.5,1\n1,2,3", "row 1: no column is named token"),
        ("text,x\na,1\nb,oops", "row 3, column 2 ('x'): 'oops' is not"),
        ("token,token_id\na,7", "no column of features: column 2"),
    ],
)
def test_a_bad_or_ambiguous_file_gets_one_line(read, text, message):
    with pytest.raises(ValueError, match=r"mine\.csv: ") as caught:
        read(text)
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


def test_a_row_of_totals_is_pointed_out(read):
    with pytest.warns(UserWarning, match="row 4 looks like a row of totals"):
        read(PLAIN + "Total,2.5,-0.75")
    assert read(PLAIN + "total,1,1")[0] == ["the", "cat", "total"]


def test_the_token_limit_stops_the_reader_before_later_rows(read):
    full = "token,x\n" + "a,1\n" * 10_000
    assert len(read(full)[0]) == 10_000
    with pytest.raises(ValueError, match="limit of 10,000 tokens"):
        read(full + "a,1\nragged")


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    path = tmp_path / "huge.csv"
    with path.open("wb") as file:
        file.truncate(50_000_001)
    with pytest.raises(ValueError, match="limit of 50 MB"):
        read_tokens(path)
