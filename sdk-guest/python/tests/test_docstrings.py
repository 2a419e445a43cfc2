import random

import pytest

from mcprun.docstrings import parse

STYLES = {
    "Google": """Finds notes.

    Args:
        query (str): What to look for,
            such as: a word.
        limit: How many.

    Raises:
        ValueError: Never.
    """,
    "Google, not indented": """
    Finds notes.
    Arguments:
    - query: What to look for,
      such as: a word.
    - limit (int, optional): How many.
    """,
    "NumPy": """Finds notes.

    Parameters
    ----------
    query : str
        What to look for,
        such as: a word.

    limit : int, optional
        How many.

    Raises
    ------
    ValueError
        Never.
    """,
    "Sphinx": """Finds notes.

    :param str query: What to look for,
        such as: a word.
    :type limit: int
    :param limit: How many.
    :raises ValueError: Never.
    """,
}


@pytest.mark.parametrize("doc", STYLES.values(), ids=STYLES.keys())
def test_every_style_gives_the_same(doc):
    assert parse(doc) == ("Finds notes.", {"query": "What to look for, such as: a word.", "limit": "How many."})


def test_what_follows_the_parameters_is_kept():
    doc = "Adds.\n\nArgs:\n    a: One.\n\nUse it for sums.\n\nReturns:\n    The sum.\n"
    assert parse(doc) == ("Adds.\n\nUse it for sums.\n\nReturns:\n    The sum.", {"a": "One."})


def test_no_jumble_of_lines_fails():
    rng, lines = random.Random(1), "\n".join(STYLES.values()).splitlines()
    for _ in range(2000):
        doc = "\n".join(line[rng.randrange(6) :] for line in rng.sample(lines, 8))
        assert all(name in doc for name in parse(doc)[1])
