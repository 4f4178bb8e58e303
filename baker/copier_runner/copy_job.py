"""In the sandbox: render the core template, and each recipe."""

import os
import shutil
import sys
import traceback
from typing import Any

import copier
from jinja2 import Environment, TemplateSyntaxError
from jinja2.ext import Extension

from baker.errors import BakerError

_AT_ONCE = 6


class WithoutFileAccess(Extension):
    """Copier's filters that look at this machine's files or users."""

    def __init__(self, environment: Environment) -> None:
        super().__init__(environment)
        for name in ("fileglob", "realpath", "expanduser"):
            environment.filters.pop(name, None)


def run(job: dict[str, Any]) -> None:
    for start in range(0, len(job["layers"]), _AT_ONCE):
        _render_all(job["layers"][start : start + _AT_ONCE])


def _render_all(layers: list[dict[str, Any]]) -> None:
    *others, last = layers
    # Where a fork is safe, the layers render side by side.
    children = []
    for layer in others:
        if sys.platform != "linux":
            _render(layer)
        elif child := os.fork():
            children.append((child, layer))
        else:
            try:
                _render(layer)
                os._exit(0)
            finally:
                os._exit(1)
    try:
        _render(last)
    finally:
        failed = [layer for child, layer in children if os.waitpid(child, 0)[1]]
    # Once more in this process, which can say what went wrong.
    for layer in failed:
        shutil.rmtree(layer["output"], ignore_errors=True)
        _render(layer)


def _render(layer: dict[str, Any]) -> None:
    try:
        copier.run_copy(
            layer["source"],
            layer["output"],
            data=layer["answers"],
            exclude=layer["exclude"],
            settings=copier.Settings(),
            defaults=True,
            quiet=True,
            skip_tasks=True,
            # For the extensions. baker wrote this copier.yml, with only what is trusted.
            unsafe=True,
        )
    except MemoryError:
        raise BakerError("the render went past its memory limit", "Make it smaller.") from None
    except OSError as error:
        if not error.errno:
            raise _template_error(error, layer["source"]) from None
        raise BakerError(f"cannot render: {error.strerror}", "Check the disk.") from None
    except Exception as error:
        raise _template_error(error, layer["source"]) from None


def _template_error(error: Exception, source: str) -> BakerError:
    places = [(frame.filename, frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
    if isinstance(error, TemplateSyntaxError):
        places.append((error.filename or "", error.lineno))
    in_source = [place for place in places if place[0].startswith(source)]
    file, line = in_source[-1] if in_source else ("", None)
    message = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
    return BakerError(
        f"template error: {message}",
        "Fix the recipe. Text that only looks like Jinja goes inside {% raw %}...{% endraw %}.",
        path=f"{os.path.basename(source)}/{file[len(source) + 1 :]}".replace("\\", "/"),
        line=line,
    )
