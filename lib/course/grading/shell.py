"""IPython as a notebook has it, less the shell and the screen."""

from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magics.script import ScriptMagics
from IPython.utils.text import SList


def _nothing(*_: Any, **__: Any) -> None:
    pass


class Shell(InteractiveShell):
    # `!`, aliases such as `ls`, `%pip` and `%conda` all go through `system`.
    system = system_raw = system_piped = _nothing
    showtraceback = showsyntaxerror = _nothing

    def init_history(self) -> None:
        self.config.HistoryManager.enabled = False
        super().init_history()

    def getoutput(self, *_: Any, **__: Any) -> SList:
        """For ``!!``, ``x = !`` and ``%system``."""
        return SList()

    def enable_matplotlib(self, gui: Any = None) -> tuple[None, str]:
        return None, "agg"

    def _tee(self, channel: str) -> AbstractContextManager:  # type: ignore[override]
        """IPython would keep all that is printed in memory."""
        return nullcontext()


def start(settings_folder: Path) -> InteractiveShell:
    """Make this process's one shell."""
    ScriptMagics.shebang = _nothing  # type: ignore[method-assign]  # %%bash and its kin
    shell = Shell.instance(
        ipython_dir=str(settings_folder),
        ast_node_interactivity="none",
    )
    for hook in ("editor", "show_in_pager"):
        shell.set_hook(hook, _nothing, priority=0)
    return shell
