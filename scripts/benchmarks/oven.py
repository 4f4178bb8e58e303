"""The oven's server. Set OVEN_POSTGRES to the URL of a scratch PostgreSQL to measure that too."""

import os
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

from baker_oven.client.api import Api
from benchmarks import idle
from benchmarks.bench import BAKER, Bench, Case
from benchmarks.ovens import Server, claim, in_processes, register

_CLAIMS_A_SECOND = {"SQLite": 100, "PostgreSQL": 70}
_SEARCH = "/projects/BIG/tickets?q="
# Each page, and text that it must have, so that a quick failure is not taken for speed.
_PAGES = {
    "the board": ("/projects/BIG", "/tickets/BIG-"),
    "Needs you": ("/needs-you", "Which currency?"),
    "a search for a word in 3 tickets": (f"{_SEARCH}zeppelin", "/tickets/BIG-500"),
    "a search for a word in 1 of 15": (f"{_SEARCH}invoice", "/tickets/BIG-"),
    "a search for a word in 1 of 3": (f"{_SEARCH}checkout", "/tickets/BIG-"),
    "a search for a word in none": (f"{_SEARCH}unheard", "unheard"),
}
_SIGN_IN = """
from django.contrib.auth.models import User
from django.test import Client
browser = Client()
browser.force_login(User.objects.get())
print(browser.cookies["oven_session"].value)
"""


def cases(bench: Bench) -> Iterator[Case]:
    for name, url in {"SQLite": None, "PostgreSQL": os.environ.get("OVEN_POSTGRES", "")}.items():
        if url != "":
            _measure(name, bench.scratch / name, url)
    root = bench.baker_project("shop", 1, 0)
    (root / "todo.md").write_text("".join(f"- [ ] Ticket {number}\n" for number in range(60)))
    try:
        bench.run([BAKER, "ticket", "import", "todo.md"], root)
        yield Case("ticket list, 50 tickets", [BAKER, "ticket", "list"], root, 25, expect="SHOP-60")
    finally:
        bench.run([BAKER, "serve", "--stop"], root)


def _measure(name: str, folder: Path, postgres: str | None) -> None:
    servers = [Server(folder / each, postgres) for each in ("claims", "short", "long")]
    try:
        claim_rate(name, servers[0])
        short, long = requests_at(servers[1], 1000), requests_at(servers[2], 100_000)
        for title in short:
            growth(name, title, short[title], long[title])
        _in_backlog(servers[2], "settle('BIG')")
        growth(name, "Needs you, as few in both", short["Needs you"], long["Needs you"])
        idle_load(name, servers[2])
    finally:
        for server in servers:
            server.kill()


def claim_rate(name: str, server: Server) -> None:
    api = server.as_operator()
    conductors = register(api, "MANY", 8, cap=1000)
    server.fill("MANY", 1000)
    starts, ends, counts = zip(*in_processes(_claim_all, api, conductors), strict=True)
    rate, target = sum(counts) / (max(ends) - min(starts)), _CLAIMS_A_SECOND[name]
    _row(f"{name}: claims a second, 8 processes", f"{rate:.0f}", "", target, is_met=rate >= target)


def requests_at(server: Server, total: int) -> dict[str, Callable[[], object]]:
    api = server.as_operator()
    [conductor] = register(api, "BIG", 1, cap=1000)
    _in_backlog(server, f"grow('BIG', {total})")
    session = server.in_django(_SIGN_IN).strip()
    return {
        "one claim": lambda: claim(api, conductor)["data"]["id"],
        "a page of 50": lambda: next(api.find("tickets", size=50, project="BIG", phase="open")),
        **{
            title: partial(_visit, server.url + path, session, expected)
            for title, (path, expected) in _PAGES.items()
        },
    }


def growth(name: str, title: str, short: Callable[[], object], long: Callable[[], object]) -> None:
    """By turns, so that a busy machine slows both alike."""
    pairs = [(_milliseconds(short), _milliseconds(long)) for _ in range(41)]
    few, many = (statistics.median(times) for times in zip(*pairs, strict=True))
    work, ratio = f"{name}, 1,000 and 100,000 tickets: {title}", many / few
    _row(work, f"{ratio:.2f}x", f"{few:.1f} and {many:.1f}", "2x", is_met=ratio <= 2)


def idle_load(name: str, server: Server) -> None:
    for release, ticks in idle.ticks_by_release(server, server.as_operator()).items():
        share, slowest = idle.share_of_a_core(server, ticks)
        work = f"{name}: of a core, for {len(ticks)} idle conductors like {release}"
        is_met = share < 1 and slowest < idle.POLL_SECONDS
        _row(work, f"{share:.0%}", f"{slowest * 1000:.0f} at most", "100%", is_met=is_met)


def _in_backlog(server: Server, call: str) -> None:
    scripts = f"import sys; sys.path.append({str(Path(__file__).parents[1])!r})"
    server.in_django(f"{scripts}\nfrom benchmarks import backlog\nbacklog.{call}")


def _row(work: str, figure: str, milliseconds: str, target: object, *, is_met: bool) -> None:
    verdict = f"{target}: {'met' if is_met else 'MISSED'}"
    print(f"| {work} | {figure} | | {milliseconds} | | {verdict} |", flush=True)


def _claim_all(api: Api, conductor: str) -> tuple[float, float, int]:
    start, count = time.time(), 0
    while claim(api, conductor)["data"]:
        count += 1
    return start, time.time(), count


def _visit(address: str, session: str, expected: str) -> None:
    request = Request(address, headers={"Cookie": f"oven_session={session}"})
    with build_opener(ProxyHandler({})).open(request) as page:
        if page.url != address or expected not in page.read().decode():
            raise SystemExit(f"{address} lacks {expected!r}")


def _milliseconds(request: Callable[[], object]) -> float:
    start = time.perf_counter()
    request()
    return (time.perf_counter() - start) * 1000
