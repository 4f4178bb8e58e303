"""Read all that an agent did and used in a project since some time, for the oven.

A `Reader` takes only the ends of one session, and drops what was rewound. Here every record counts,
a subagent's too. That is the work of `effort.py` in the reader's folder, which hooks never load.
"""

from collections.abc import Callable
from functools import cache
from importlib import import_module

from baker.json_fields import Record
from baker.transcripts import COUNTED, PRINTING_JSON
from baker.transcripts.lookup import GLANCE, Lookup
from baker.transcripts.tally import Tally

# Some file systems round a file's time down by this much.
_FILE_TIME_SECONDS = 2


def read_stored(agent: str, account: str, root: str, tally: Tally) -> None:
    """Tell `tally` what is in the agent's transcripts."""
    if agent in COUNTED:
        lookup = Lookup(agent, account, root, GLANCE, [])
        lookup.since, lookup.takes_newcomers = tally.since - _FILE_TIME_SECONDS, False
        import_module(f"baker.transcripts.{agent}.effort").read(lookup, tally)
        tally.end_speech()


def read_printed(record: Record, tally: Tally) -> bool:
    """The same for one line of a client's JSON output. Returns False for any other JSON."""
    return any(read(record, tally) for read in _readers_of_output())


@cache
def _readers_of_output() -> list[Callable[[Record, Tally], bool]]:
    modules = (import_module(f"baker.transcripts.{agent}.effort") for agent in PRINTING_JSON)
    return [module.read_printed for module in modules]
