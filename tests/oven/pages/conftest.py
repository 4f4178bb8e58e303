import pytest

pytest.register_assert_rewrite("browser")

from browser import chromium, other_page, page  # noqa: E402

__all__ = ["chromium", "other_page", "page"]
