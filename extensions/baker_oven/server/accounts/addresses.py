"""Where a request came from, as far as the proxy says."""

from ipaddress import IPv6Address, ip_address, ip_network

from django.http import HttpRequest


def address_of(request: HttpRequest) -> str:
    """Empty if it is unknown. Without `--url`, the HTTP server has dropped the header."""
    # The proxy adds the last one. Any before it are the client's own word.
    last = request.headers.get("X-Forwarded-For", "").rpartition(",")[2].strip()
    try:
        address = ip_address(last)
    except ValueError:
        return ""
    if isinstance(address, IPv6Address):
        # One subscriber has a whole /64.
        return str(address.ipv4_mapped or ip_network((int(address), 64), strict=False))
    return str(address)
