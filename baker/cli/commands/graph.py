"""Rebuild the code graph with graphify."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from baker.cli.output import say, warning
from baker.config.graph import Graph
from baker.config.project import read_config
from baker.errors import BakerError
from baker.project.root import require_root


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--after-commit",
        action="store_true",
        help="for the git hook: never call a model, and do nothing unless baker.toml asks",
    )


def run(arguments: Namespace) -> int:
    root = require_root(Path.cwd().resolve())
    graph = read_config(root).graph
    if arguments.after_commit and not (graph.is_on and graph.refresh == "post-commit"):
        return 0
    if not graph.is_on:
        raise BakerError("this project has no code graph", "Switch it on: `baker init --graph`.")
    _build(root, graph, may_use_model=not arguments.after_commit)
    return 0


def build_if_missing(root: Path) -> None:
    """After an apply. The project is in order without it, so a failure is only a warning."""
    try:
        if (graph := read_config(root).graph).is_on and not (root / graph.file).exists():
            # A clone's baker.toml must not be able to send its files to a model unasked.
            _build(root, graph, may_use_model=False)
    except BakerError as error:
        warning(f"the code graph is not built: {error}")


def _build(root: Path, graph: Graph, *, may_use_model: bool) -> None:
    import sys

    from baker.graph.build import build_graph

    sys.stdout.flush()
    build_graph(root, graph, may_use_model=may_use_model)
    say(f"The code graph is in {graph.file}.")
