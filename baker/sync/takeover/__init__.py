"""Take over a project that another tool generated, keeping the edits made since.

That happens once in a project's life, so the code for it is imported only then.
"""

from baker.config.project import Config
from baker.places import CONFIG_FILE
from baker.sync.inputs.answers_file import find_answers_file
from baker.sync.setup import Setup
from baker.sync.units import Wanted


def take_over_from_copier(setup: Setup, config: Config, *, offline: bool) -> Setup:
    if setup.locks.exists or setup.draft.read(CONFIG_FILE) is None:
        return setup
    if not (answers := find_answers_file(setup.draft).answers):
        return setup
    from baker.sync.takeover.plain_copier import take_over

    return take_over(setup, config, answers, offline=offline)


def take_over_from_predecessor(setup: Setup, wanted: Wanted) -> Setup:
    if not (lock := setup.locks.committed.inherited):
        return setup
    from baker.sync.takeover.predecessor import inherited_bases

    return setup._replace(locks=setup.locks.assuming(inherited_bases(lock, wanted, setup.draft)))
