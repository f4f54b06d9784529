import pytest
from nbformat.v4 import new_code_cell, new_notebook

from tests.notebook.kernel import execute, view_in

pytestmark = pytest.mark.slow

CELLS = {
    "imports": """
import logging, threading
from counterplay.core.progress import quietly, reporting_to, steps
log = logging.getLogger("counterplay.anything")
""",
    "finished": """
for _ in steps(range(3), "Outer <b>"):
    list(steps(iter("ab"), "Inner"))
list(steps([], "Nothing"))
log.info("A notice.")
log.warning("A <script>warning.")
""",
    "under way": """
next(steps(range(7), "Waiting"));
""",
    "flood": """
from IPython.display import DisplayHandle
updates, update = [], DisplayHandle.update
DisplayHandle.update = lambda *given, **named: (updates.append(1), update(*given, **named))
for number in steps(range(3000), "Many"):
    list(steps(range(2), "Short"))
    log.warning("Clip %d failed.", number)
len(updates)
""",
    "unheard": """
with quietly():
    list(steps(range(3), "Quiet"))
with reporting_to(lambda *told: print(*told)):
    list(steps(range(1), "Own"))
thread = threading.Thread(target=lambda: list(steps(range(3), "Aside")))
thread.start()
thread.join()
""",
    "own logging": """
logging.basicConfig()
log.warning("Said once.")
""",
}


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    notebook = new_notebook(cells=[new_code_cell(source) for source in CELLS.values()])
    return dict(zip(CELLS, execute(notebook, tmp_path_factory.mktemp("progress")), strict=True))


def test_a_cells_stages_and_notices_share_one_output(cells):
    view = view_in(cells["finished"], "display_data")
    assert view.text.startswith("A notice. A <script>warning. 2 stages done Outer <b> 3/3")
    assert "Inner 2/2" in view.text
    assert len(cells["finished"].outputs) == 1


def test_a_stage_under_way_has_a_bar_in_its_own_cell(cells):
    view = view_in(cells["under way"], "display_data")
    assert ("progress", {"value": "0", "max": "7"}) in view.tags
    assert "done" not in view.text


def test_a_flood_is_drawn_seldom_and_nothing_of_it_is_lost(cells):
    text = view_in(cells["flood"], "display_data").text
    assert "Many 3000/3000" in text
    assert text.count("failed.") == 3000
    assert int(cells["flood"].outputs[-1].data["text/plain"]) < 3000


def test_quiet_work_other_listeners_and_other_threads_draw_nothing(cells):
    assert "".join(output.text for output in cells["unheard"].outputs) == "Own 0 1\nOwn 1 1\nOwn 1 1\n"


def test_the_users_own_logging_takes_over(cells):
    (output,) = cells["own logging"].outputs
    assert output.text == "WARNING:counterplay.anything:Said once.\n"


def test_a_mistake_shows_as_its_message_alone(tmp_path):
    cell = new_code_cell("import counterplay\ncounterplay.Scene('nowhere')")
    cell.metadata.tags = ["raises-exception"]
    ((error,),) = (ran.outputs for ran in execute(new_notebook(cells=[cell]), tmp_path))
    assert [line.partition(": it has")[0] for line in error.traceback] == [
        "SceneError: nowhere is not a scene"
    ]
