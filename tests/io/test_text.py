"""Each slip of typing or saving, in each text format."""

import re

import pytest
from mesh_files import TEXT_WRITERS, TRIANGLES, load, triangles
from numpy.testing import assert_array_equal

import octcollide as oc

SLIPS = {
    "none": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "CRLF converted twice": lambda text: text.replace("\n", "\r\r\n"),
    "mixed line ends": lambda text: text.replace("\n", "\r", 2).replace("\n", "\r\n", 3),
    "no last line end": str.rstrip,
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "runs of spaces": lambda text: text.replace(" ", "   "),
    "no-break spaces": lambda text: text.replace(" ", "\xa0"),
    "indentation": lambda text: " " + text.replace("\n", "\n \t"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "upper case": str.upper,
    "comment lines": lambda text: "# v 1 2 3\n" + text.replace("\n", "\n# vertex 1 2 3 OFF\n"),
    "comments after values": lambda text: text.replace("\n", " # f 1 2 3\n"),
    "comments that end in a backslash": lambda text: text.replace("\n", "\n# C:\\models\\\n"),
    "decimal commas": lambda text: text.replace(".", ","),
    "signs and exponents": lambda text: text.replace("2.25", "+225.E-002").replace(" 0.5", " .5"),
    "DOS end mark": lambda text: text + "\x1a",
    "C end mark": lambda text: text + "\0",
}
ENCODINGS = ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]

each_format = pytest.mark.parametrize("file_type", TEXT_WRITERS)
each_format_with_names = pytest.mark.parametrize("file_type", ["stl", "obj"])


@each_format
@pytest.mark.parametrize("slip", SLIPS)
def test_a_slip_changes_no_triangle(file_type, slip):
    assert_array_equal(triangles(SLIPS[slip](TEXT_WRITERS[file_type]()), file_type), TRIANGLES)


@each_format
@pytest.mark.parametrize("encoding", [*ENCODINGS, "shift_jis"])
def test_an_encoding_changes_no_triangle(file_type, encoding):
    # In Shift JIS the last character ends in the byte of a backslash.
    text = TEXT_WRITERS[file_type]().replace("\n", "\n# 20° é 表\n", 1)
    assert_array_equal(triangles(text.encode(encoding, "ignore"), file_type), TRIANGLES)


@each_format_with_names
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_name_keeps_its_accents(file_type, encoding):
    text = TEXT_WRITERS[file_type](name="Tür à 5€")
    assert load(text.encode(encoding), file_type).names == ["Tür à 5€"]


@each_format_with_names
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32-be"])
@pytest.mark.parametrize("name", ["部品", "🔩", "Ā" * 30, "éééé"])
@pytest.mark.parametrize("padding", ["", "\x1a", "\0" * 100], ids=["none", "Ctrl-Z", "NULs"])
def test_a_name_in_any_script_is_kept(file_type, encoding, name, padding):
    text = TEXT_WRITERS[file_type](name=name) + padding
    assert load(text.encode(encoding), file_type).names == [name]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_one_accent_late_in_a_large_file_is_kept(encoding):
    text = "v 0 0 0\nv 1 0 0\nv 0 1 0\n" * 20_000 + "o Tür\nf 1 2 3\n"
    assert load(text.encode(encoding), "obj").names == ["Tür"]


@pytest.mark.parametrize("start", ["\0", "\0\0", "#\0\n"])
def test_a_stray_nul_at_the_start_is_not_taken_for_utf_16(start):
    assert_array_equal(triangles(start + TEXT_WRITERS["obj"](), "obj"), TRIANGLES)


@each_format_with_names
@pytest.mark.parametrize(
    "name", ["vertex 1 2 3", "endsolid", "Solid1", "facet normal", "f 1 2 3", "Pin #2", "C:\\a\\"]
)
def test_a_name_may_look_like_syntax(file_type, name):
    text = TEXT_WRITERS[file_type](name=name)
    assert load(text, file_type).names == [name]
    assert_array_equal(triangles(text, file_type), TRIANGLES)


@each_format_with_names
def test_a_comment_is_no_part_of_a_name(file_type):
    assert load(TEXT_WRITERS[file_type](name="lid # top"), file_type).names == ["lid"]


@each_format
@pytest.mark.parametrize("word", ["4.7.5", "4,75", "1,004.75", "4.75mm", "-1.#IND00", "9" * 500])
def test_a_bad_number_is_refused_with_its_line(file_type, word):
    text = TEXT_WRITERS[file_type]().replace("0.5", "0.50").replace(" 4.75", f" {word}")
    text = text.replace("\n1 0 ", "\n1.0 0.0 ")
    line = text[: text.index(word)].count("\n") + 1
    with pytest.raises(oc.LoadError, match=rf"line {line} .*'{re.escape(word[:40])}' is not a num"):
        load(text.replace("\n", "\r\n"), file_type)


@each_format
def test_a_lost_coordinate_is_not_taken_from_the_next_line(file_type):
    with pytest.raises(oc.LoadError, match=r"line \d+ is '.*1 0'"):
        load(TEXT_WRITERS[file_type]().replace(" 4.75", ""), file_type)


@each_format
def test_text_that_was_overwritten_with_zeros_is_refused(file_type):
    text = TEXT_WRITERS[file_type]()
    with pytest.raises(oc.LoadError, match="zero bytes"):
        load(text[:-8] + "\0" * 4096, file_type)
