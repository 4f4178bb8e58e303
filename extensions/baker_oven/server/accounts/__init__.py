"""Signing in, for browsers, terminals and machines. The pages are in web/admin/."""
