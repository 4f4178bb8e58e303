"""The loop that claims tickets and starts agents. It knows addons only through contract.py."""
