"""Whatever way work arrives, each file reaches the right student's row."""

import io
import json
import random
import zipfile
from pathlib import Path

import jupytext
import nbformat
import pytest

from lib.course.book import downloads, pages
from lib.course.grading import chapters, gradebook, submissions, supervisor, uploads
from lib.errors import InputError
from lib.sources import SOURCES

NAME = "01_simple_rnn"
NB = f"{NAME}.ipynb"
PY = f'# %%\nexercises = Exercises("{NAME}")\n\n# %%\nword = "déjà vu – 5 €"\n'
IPYNB = jupytext.writes(jupytext.reads(PY, "py:percent"), "ipynb")
ANN, BOB = "Ann Lee_11_assignsubmission_file_", "Bob_12_assignsubmission_file_"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in packed(files).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def packed(files):
    """``files``, with those whose paths lead through a zip put into it."""
    plain, zips = {}, {}
    for name, content in files.items():
        outer, through, inner = name.partition(".zip/")
        if through:
            zips.setdefault(f"{outer}.zip", {})[inner] = content
        else:
            plain[name] = content
    return plain | {name: zipped(inside) for name, inside in zips.items()}


@pytest.fixture
def find(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("scratch").mkdir()

    def find(files, given=None, **options):
        if isinstance(files, list):
            files = {name: IPYNB if name.endswith("ipynb") else "" for name in files}
        for name, content in packed(files).items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        paths = given or sorted({name.split("/")[0] for name in files})
        return submissions.find([*map(Path, paths)], Path("scratch"), **options)

    return find


@pytest.mark.parametrize(
    "owners",
    [
        {f"class/ann/{NB}": "ann"},
        {f"class/ann/exercises/{NB}": "ann"},
        {"class/ann.ipynb": "ann", "class/bob.ipynb": "bob"},
        {f"ann/{NB}": "ann", f"ann/{NAME}-Copy1.ipynb": "ann"},
        {f"ann/exercises/{NB}": "ann"},
        {f"c/ann/v1/{NB}": "ann", f"c/ann/v2/{NB}": "ann", f"c/bob/{NB}": "bob"},
        {"c/ann/hw_1_2_x.ipynb": "ann", "c/bob/hw_1_2_x.ipynb": "bob"},
        {"c/ann/draft.ipynb": "ann", "c/ann/final.ipynb": "ann"},
        {f"c/week 1/ann/{NB}": "ann", f"c/week 1/bob/{NB}": "bob"},
        {f"ann.zip/work/{NB}": "ann", f"bob.zip/work/{NB}": "bob"},
        {f"ann.zip/{NB}": "ann", f"ann.zip/old/{NB}": "ann"},
        {"ann.zip/homework.ipynb": "ann"},
        {f"c/ann.zip/{NB}": "ann", f"c/bob/work.zip/{NB}": "bob"},
        {f"c.zip/ann/{NB}": "ann", f"c.zip/bob.zip/{NB}": "bob"},
        {"c.zip/c/ann.ipynb": "ann", "c.zip/c/bob.ipynb": "bob"},
        {f"c/Task/{ANN}/{NB}": ANN},
        {f"c.zip/Task/{ANN}/{NB}": ANN, f"c.zip/Task/{BOB}/w.zip/w/{NB}": BOB},
        {f"c/a.zip/{ANN}{NB}": ANN, f"c/b.zip/{BOB}{NB}": BOB},
        {f"{ANN}/homework.ipynb": ANN},
        {f"c/lee_11_901_{NB}": "lee_11", f"c/lee_LATE_12_902_{NB}": "lee_12"},
        {
            f"c/s.zip/lee_11_901_{NB}": "lee_11",
            f"c/s.zip/wu_12_902_w.zip/{NB}": "wu_12",
        },
        {f"s.zip/lee_11_901_{NB}": "lee_11"},
        {
            f"s.zip/anon_x9Tb3_71_{NB}": "anon_x9Tb3",
            "s.zip/anon_x9Tb3_72_10_b.ipynb": "anon_x9Tb3",
        },
        {
            f"c/LATE_anon_40417_5_{NB}": "anon_40417",
            f"c/anon_qqRst_6_{NB}": "anon_qqRst",
        },
        {f"c/anon_LATE_12_902_{NB}": "anon_12"},
        {f"c/{ANN[:-1]}/{NB}": ANN[:-1]},
        {f"ann/{NAME}_exercises (1).ipynb": "ann"},
        {f"lee_11_901_{NB}": "lee_11", "lee_11_902_b.ipynb": "lee_11"},
    ],
    ids=lambda owners: next(iter(owners)),
)
def test_whose_file_it_is(find, owners):
    found = find([*owners])
    assert {s.path.as_posix(): s.student for s in found} == owners
    assert all(s.notebook == NAME and not s.fault for s in found)


def test_a_file_given_by_name_has_its_folders_name_and_files(find):
    (found,) = find([f"ann/{NB}", "ann/mine.py"], [f"ann/{NB}"])
    assert found.student == "ann" and Path("mine.py") in found.beside


def test_a_students_file_that_only_looks_like_canvass_keeps_its_name(find):
    data = ["sales_2020_2021_daily.csv", "sales_2021_2022_daily.csv"]
    (found,) = find([f"c/ann/{name}" for name in [NB, *data]])
    assert found.student == "ann" and set(found.beside) == {*map(Path, [NB, *data])}


def test_canvas_files_get_their_own_names_back(find):
    mine = [f"c/lee_LATE_11_901_{NAME}-1.ipynb", "c/lee_LATE_11_902_mine-1.py"]
    lee, wu = find([*mine, f"c/wu_12_903_{NB}"])
    assert lee.beside[lee.place / "mine.py"] == Path(mine[1])
    assert "late" in lee.remarks and not wu.remarks and [*wu.beside] == [Path(NB)]


def test_anonymous_files_get_their_own_names_back_and_lateness_is_noted(find):
    mine = [f"c/LATE_anon_Hk2mP_31_{NB}", "c/LATE_anon_Hk2mP_32_mine.py"]
    late, punctual = find([*mine, f"c/anon_hk2mp_33_{NB}"])
    assert late.beside[late.place / "mine.py"] == Path(mine[1])
    assert "late" in late.remarks and not punctual.remarks


@pytest.mark.parametrize(
    ("notebook", "text", "only_text"),
    [
        (
            f"Ann Lee_11_assignsubmission_file{end}{NB}",
            f"Ann Lee_11_assignsubmission_{plugin}{end}a.html",
            f"Bob_12_assignsubmission_{plugin}{end}a.html",
        )
        for plugin, end in [("onlinetext", "_/"), ("onlinetext", "_"), ("h5p", "/")]
    ]
    + [
        (f"lee_11_901_{NB}", "lee_11_text.html", "wu_LATE_12_link.html"),
        (f"anon_Ab1cD_9_{NB}", "anon_Ab1cD_text.html", "LATE_anon_zz9Yx_text.html"),
    ],
)
def test_typed_text_makes_no_second_student_and_loses_none(
    find, notebook, text, only_text
):
    ann, bob = find([f"c.zip/{name}" for name in (notebook, text, only_text)])
    assert (ann.notebook, ann.fault) == (NAME, "") and ".html" in ann.remarks[0]
    assert bob.student != ann.student and bob.fault == "no .py or .ipynb file"


def chapter(name=NAME):
    return (SOURCES / "chapters" / f"{name}.py").read_text("utf-8")


def downloaded(name):
    page = pages.unrun_page(SOURCES / "chapters" / f"{name}.py")
    page.cells = [cell for cell in page.cells if "Results" not in cell.source]
    return nbformat.writes(downloads.standalone(page))


def test_a_chapter_is_known_by_its_title_or_else_by_its_name(find):
    retitled = chapter().replace("# # 1. ", "# # 1. Once: ")
    files = {f"c/ann/{NAME}.py": retitled, "c/bob.ipynb": downloaded("10_demand")}
    assert [(s.notebook, s.fault) for s in find(files)] == [
        (NAME, chapters.FAULT),
        ("10_demand", chapters.FAULT),  # though it defines `mase`, as an answer does
    ]


def test_teacher_and_student_are_told_that_it_is_the_chapter(find):
    (found,) = find({f"c/ann/{NAME}.py": chapter()}, due=[NAME])
    outputs = gradebook.Outputs(Path("m.csv"), Path("r.json"), Path("back"))
    outputs.write([gradebook.Graded(found, supervisor.marks_so_far(found, {}))])
    for path in ("m.csv", "r.json", "back/ann-feedback.txt"):
        assert "this is the chapter" in Path(path).read_text("utf-8")


def test_a_chapter_beside_its_exercises_or_with_answers_in_it_costs_nothing(find):
    files = {f"c/ann/{NB}": IPYNB, f"c/ann/{NAME}.py": chapter()}
    files[f"c/bob/{NAME}.py"] = f"{chapter()}\n# %%\ntoo_good = 'c'\n"
    ann, bob, cy = find(files | {f"c/cy/chapters/{NAME}.py": chapter()})
    assert (ann.fault, ann.remarks) == ("", (f"also handed in: {NAME}.py",))
    assert bob.statements and not bob.fault and "the chapter" in bob.remarks[0]
    assert "not the chapter" in cy.fault


@pytest.mark.parametrize("text", [PY, IPYNB], ids=["py", "ipynb"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize("name", ["a.py", "a.ipynb", "a.ipynb.txt", "a"])
def test_a_file_reads_the_same_however_it_was_saved(find, text, encoding, name):
    (found,) = find({f"c/{name}": text.replace("\n", "\r\n").encode(encoding)})
    assert found.notebook == NAME and found.statements[-1] == 'word = "déjà vu – 5 €"'


def test_every_file_has_a_row_or_is_named_in_one(find):
    rng = random.Random(0)
    folders = ["", "ann/", "bob.zip/", "bob.zip/w/", f"T/{ANN}/", "lee_1_2_", "cy/a/"]
    suffixes = ["ipynb", "py", "pdf", "zip", "txt"]
    for case in range(60):
        names = [
            f"c{case}/{rng.choice(folders)}file{n}.{rng.choice(suffixes)}"
            for n in range(4)
        ]
        found = find([f"c{case}/{rng.choice(folders)}{NB}", *names])
        rows = " ".join(f"{s.path} {s.remarks}" for s in found)
        for n, name in enumerate(names):
            assert f"file{n}." in rows or ("bob.zip" in name and "bob.zip " in rows)


def test_a_student_with_nothing_to_mark_is_told_apart_from_a_helper(find):
    files = [f"c/ann/{NB}", "c/ann/mine.py", "c/bob.pdf", "c/cy.zip", "c/di/x.py"]
    ann, bob, cy, di = find(files)
    assert (ann.fault, ann.remarks) == ("", ("also handed in: mine.py",))
    assert "no .py" in bob.fault and "unpacked" in cy.fault and "not one" in di.fault


def test_a_zip_cannot_write_outside_its_scratch_folder(find, tmp_path):
    names = [f"../../{NB}", f"{tmp_path}/out.py", "..\\out.py", "C:/out.py"]
    found = find({"ann.zip": zipped(dict.fromkeys(names, IPYNB))}, student="ann")
    assert {path.name for path in tmp_path.iterdir()} == {"ann.zip", "scratch"}
    assert len(found) == 4
    for place in [place for s in found for place in [s.place, *s.beside]]:
        assert not place.is_absolute() and ".." not in place.parts


@pytest.mark.parametrize("limit", ["ZIP_MB", "ALL_ZIPS_MB"])
def test_a_zip_past_a_limit_costs_only_its_student(find, monkeypatch, limit):
    monkeypatch.setattr(uploads, limit, 1)
    files = {f"c/ann.zip/{NB}": IPYNB, "c/ann.zip/big": bytes(10**6 + 1)}
    ann, bob = find(files | {f"c/bob.zip/{NB}": IPYNB})
    assert "more than 1 MB" in ann.fault and not bob.fault
    assert len(list(Path("scratch").iterdir())) == 1


def test_zips_nest_only_so_deep(find):
    (found,) = find([f"a.zip/b.zip/c.zip/d.zip/{NB}"])
    assert "inside 3 other zips" in found.fault


def test_a_notebook_that_is_due_and_missing_has_a_row(find):
    due = submissions.notebooks_called(["2", "03_multivariate_one_step.py,2"])
    rows = [(s.notebook, s.fault) for s in find([f"c/ann/{NB}"], due=due)]
    assert rows == [
        ("02_univariate_monthly", "not handed in"),
        ("03_multivariate_one_step", "not handed in"),
        (None, "not due"),
    ]


def test_earlier_results_are_no_students(find):
    outputs = gradebook.Outputs(Path("c/m.csv"), Path("c/r.json"), Path("c/back"))
    earlier = ["c/m.csv", "c/r-1-ann.json", "c/back/ann-feedback.txt"]
    found = find([f"c/ann/{NB}", "c/bob.txt", *earlier], is_result=outputs.include)
    assert [s.student for s in found] == ["ann", "bob"]


def test_an_empty_upload_still_gets_gradescopes_file(find):
    Path("submission").mkdir()
    found = find([], ["submission"], student="ann")
    gradebook.write_gradescope([gradebook.Graded(s, []) for s in found], Path("r.json"))
    results = json.loads(Path("r.json").read_text())
    assert results["score"] == 0 and "no .py or .ipynb" in results["output"]


def test_mistakes_in_the_command_are_named(find):
    with pytest.raises(InputError, match="nowhere does not exist"):
        find([], ["nowhere"])
    with pytest.raises(InputError, match="no .py or .ipynb file"):
        find(["c/essay.pdf"])
    with pytest.raises(InputError, match="number from 0 to 21"):
        submissions.notebooks_called(["22"])


def test_chapter_0_can_be_due():
    assert [*submissions.notebooks_called(["0"])] == ["00_look_first"]
