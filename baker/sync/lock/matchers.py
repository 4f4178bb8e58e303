"""A hook's matcher is part of its address. When a recipe changes it, the hook's base follows."""

from collections import defaultdict
from collections.abc import Mapping

from baker.sync.lock.lock import Lock, by_address
from baker.sync.setup import Setup
from baker.sync.units import Address, Kind, Wanted


def follow_changed_matchers(setup: Setup, wanted: Wanted) -> Setup:
    """Otherwise a hook that the user deleted would come back, and an edited one would double."""
    locks = setup.locks
    locked = set(locks.addresses()) - wanted.held
    changed = defaultdict(list)
    for address in locked ^ (wanted.units.keys() - wanted.held):
        if address.kind is Kind.HOOK:
            changed[address.path, address.key].append(address)
    moves = {}
    for addresses in changed.values():
        old = [address for address in addresses if address in locked]
        new = [address for address in addresses if address not in locked]
        if len(old) == len(new) == 1:
            moves[old[0]] = new[0]
    if not moves:
        return setup
    committed, local = (_moved(lock, moves) for lock in (locks.committed, locks.local))
    return setup._replace(locks=locks._replace(committed=committed, local=local))


def _moved(lock: Lock, moves: Mapping[Address, Address]) -> Lock:
    bases = (b._replace(address=moves.get(b.address, b.address)) for b in lock.all_bases())
    return lock._replace(bases=by_address(bases))
