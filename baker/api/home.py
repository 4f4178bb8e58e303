"""Keep files in baker's own folder."""

from baker.home import baker_home, home_label, make_state_folder, state_folder, write_atomically

__all__ = ["baker_home", "home_label", "make_state_folder", "state_folder", "write_atomically"]
