"""The checkout, as commands that work beside its conductor see it."""

from baker.api.settings import current_project
from baker_oven.addons.remote import JsonApi
from baker_oven.conductor.checkout import Checkout


def open_checkout() -> tuple[Checkout, JsonApi]:
    """Commands always talk to baker's own server, whatever addon the conductor uses."""
    checkout, remote = Checkout(current_project()), JsonApi()
    remote.look_on(checkout.registration())
    checkout.remote = remote
    return checkout, remote
