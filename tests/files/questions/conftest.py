import pytest

from ucat.files.questions.sources import read_source


@pytest.fixture
def read(tmp_path):
    """Read text or bytes from a file whose name says nothing of its format."""

    def run(content, name="source.dat"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_source(path)

    return run


@pytest.fixture
def questions(read):
    """Each question found, as (text, options, key). Nothing may be left out."""

    def run(content):
        harvest = read(content)
        assert harvest.skipped == []
        return [(f.question.text, f.question.options, f.question.key) for f in harvest.found]

    return run
