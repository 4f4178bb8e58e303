"""Reach the control plane over HTTP."""
