import pytest

from lib.course.forecast import run_folder
from lib.files import replacing


def test_drafts_are_made_in_folders_with_the_usual_permissions(tmp_path):
    """On Windows, a file keeps the permissions of the folder it was made in."""
    (tmp_path / "usual").mkdir()
    usual = (tmp_path / "usual").stat().st_mode
    with replacing(tmp_path / "marks.csv") as draft:
        draft.touch()
        assert draft.parent.stat().st_mode == usual
    with run_folder.writing(tmp_path / "run", False) as folder:
        for name in run_folder.FILES:
            (folder / name).touch()
        assert folder.parent.stat().st_mode == usual


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = tmp_path / "marks.csv"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("new")
        raise KeyboardInterrupt
    assert [*tmp_path.iterdir()] == [path] and path.read_text() == "old"
