import claude_writer
import codex_writer
import pytest


@pytest.fixture
def claude(ready, home):
    return claude_writer.Account(home / ".claude", ready.root)


@pytest.fixture
def codex(ready, home):
    return codex_writer.Account(home / ".codex", ready.root)
