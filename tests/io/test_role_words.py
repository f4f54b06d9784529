import pytest

from counterplay.core.tracks import Role, role_of
from counterplay.io.tables.role_columns import role_called


@pytest.mark.parametrize("word", ["linesman", "linesmen", "lineswoman", "lineswomen", "linesperson"])
def test_whoever_runs_the_line_is_a_referee(word):
    for text in (word, f"{word.title()}_2"):
        assert role_of(text) == role_called(text) == Role.REFEREE
