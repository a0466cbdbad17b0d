"""Runs a lesson in a real kernel, and reads what it showed and what it stored."""

import os

import nbformat
from jupyter_client import AsyncKernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

from graphmem.guards.root import load_settings, open_store
from tests.support import PROJECT

NOTEBOOKS = sorted((PROJECT / "notebooks").glob("*.ipynb"))


def read(path):
    return nbformat.read(path, as_version=4)


def tags(cell):
    return cell.metadata.get("tags", [])


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def stretches(cells):
    """The cells before the lesson restarts its kernel, and those after."""
    restart = next((place for place, cell in enumerate(cells) if "after-restart" in tags(cell)), len(cells))
    return list(filter(None, (cells[:restart], cells[restart:])))


async def execute(cells, folder, data_home):
    """Copies of the cells, as run in a new kernel."""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell.source) for cell in cells])
    # With no folders to look in, "python3" is this interpreter and not a kernel that the user installed.
    manager = AsyncKernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    client = NotebookClient(notebook, km=manager, timeout=600, startup_timeout=300)
    environment = {**os.environ, "XDG_DATA_HOME": str(data_home), "IPYTHONDIR": str(data_home / "ipython")}
    await client.async_execute(cwd=str(folder), env=environment, cleanup_kc=True)
    return notebook.cells


async def run(cells, folder, data_home):
    return shown_by(cells, await execute(cells, folder, data_home))


def shown_by(cells, as_run):
    """What each tagged cell showed when it first ran."""
    shown = {}
    for cell, ran in zip(cells, as_run, strict=True):
        for tag in tags(cell):
            shown.setdefault(tag, "".join(map(_text_of, ran.outputs)))
    return shown


def _text_of(output):
    if output.output_type == "stream":
        return output.text
    return output.data.get("text/html") or output.data["text/plain"]


def contents(data_home):
    """Every version of every memory in the one lesson store, with ids and times."""
    [root] = (data_home / "graphmem" / "lessons").iterdir()
    store = open_store(load_settings(root))
    try:
        return list(store.dump()), store.status()
    finally:
        store.close()
