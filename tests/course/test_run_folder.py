from pathlib import Path

import pytest

from lib.course.forecast import run_folder
from lib.errors import InputError


def write(out, text, names=run_folder.FILES):
    with run_folder.writing(out, overwrite=True) as draft:
        for name in names:
            (draft / name).write_text(text)


def held(out):
    return {path.name: path.read_text() for path in out.iterdir() if path.is_file()}


def test_at_no_moment_are_runs_mixed_or_the_forecaster_gone(tmp_path, monkeypatch):
    write(tmp_path, "old")
    replace, moments = Path.replace, []

    def watched(source, target):
        replace(source, target)
        moments.append(held(tmp_path))

    monkeypatch.setattr(Path, "replace", watched)
    write(tmp_path, "new")
    assert moments[-1] == dict.fromkeys(run_folder.FILES, "new")
    for files in moments:
        assert "forecaster.zip" in files and len(set(files.values())) == 1


@pytest.mark.parametrize("fault", [KeyboardInterrupt, PermissionError])
@pytest.mark.parametrize("move", range(2 * len(run_folder.RESULTS) + 1))
def test_a_fault_at_any_move_leaves_one_whole_run(tmp_path, monkeypatch, move, fault):
    write(tmp_path, "old")
    replace, moves = Path.replace, iter(range(99))

    def failing(source, target):
        if next(moves) == move:
            raise fault
        replace(source, target)

    monkeypatch.setattr(Path, "replace", failing)
    with pytest.raises(fault):
        write(tmp_path, "new")
    run = "old" if move <= len(run_folder.RESULTS) else "new"
    assert held(tmp_path) == dict.fromkeys(run_folder.FILES, run)
    assert len(list(tmp_path.iterdir())) == len(run_folder.FILES)


def test_a_run_with_no_forecaster_replaces_nothing(tmp_path):
    write(tmp_path, "old")
    with pytest.raises(FileNotFoundError):
        write(tmp_path, "new", run_folder.RESULTS)
    assert held(tmp_path) == dict.fromkeys(run_folder.FILES, "old")


def test_a_folder_with_a_results_name_is_not_replaced(tmp_path):
    (tmp_path / "report.html").mkdir()
    with pytest.raises(InputError, match="is a folder"):
        run_folder.check(tmp_path, True, [])


def test_checking_a_good_folder_leaves_no_trace(tmp_path):
    run_folder.check(tmp_path / "a/b", False, [])
    assert not list(tmp_path.iterdir())


def test_a_folder_that_cannot_be_made_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="is a file"):
        run_folder.check(tmp_path / "file/run", False, [])
    with pytest.raises(InputError, match="Cannot write"):
        run_folder.check(tmp_path / "new" / ("x" * 300), False, [])
