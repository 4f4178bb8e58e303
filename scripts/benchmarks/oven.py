"""The oven's server. Set OVEN_POSTGRES to the URL of a scratch PostgreSQL to measure that too."""

import os
import statistics
import time
from collections.abc import Callable, Iterator

from baker_oven.client.api import Api
from benchmarks.bench import BAKER, Bench, Case
from benchmarks.ovens import Server, claim, in_processes, register


def cases(bench: Bench) -> Iterator[Case]:
    for name, url in {"SQLite": None, "PostgreSQL": os.environ.get("OVEN_POSTGRES", "")}.items():
        if url != "":
            server = Server(bench.scratch / name, url)
            try:
                _measure(name, server)
            finally:
                server.kill()
    root = bench.baker_project("shop", 1, 0)
    (root / "todo.md").write_text("".join(f"- [ ] Ticket {number}\n" for number in range(60)))
    try:
        bench.run([BAKER, "ticket", "import", "todo.md"], root)
        yield Case("ticket list, 50 tickets", [BAKER, "ticket", "list"], root, 25, expect="SHOP-60")
    finally:
        bench.run([BAKER, "serve", "--stop"], root)


def _measure(name: str, server: Server) -> None:
    api = server.as_operator()
    conductors = register(api, "MANY", 8, cap=1000)
    server.fill("MANY", 1000)
    spans = in_processes(_claim_all, api, conductors)
    rate = 1000 / (max(end for _, end in spans) - min(start for start, _ in spans))
    print(f"| {name}: claims a second, 8 processes | {rate:.0f} | | | | |")
    server.in_django("Run.objects.all().delete(); Ticket.objects.all().delete()")
    [conductor] = register(api, "BIG", 1, cap=1000)
    for total, more in ((1000, 1000), (100_000, 99_000)):
        server.fill("BIG", more)
        one = _median_ms(lambda: claim(api, conductor)["data"]["id"])
        page = _median_ms(lambda: next(api.find("tickets", size=50, project="BIG", phase="open")))
        print(f"| {name}, {total:,} tickets: one claim | | | {one:.1f} | | |")
        print(f"| {name}, {total:,} tickets: a page of 50 | | | {page:.1f} | | |", flush=True)


def _claim_all(api: Api, conductor: str) -> tuple[float, float]:
    start = time.time()
    while claim(api, conductor)["data"]:
        pass
    return start, time.time()


def _median_ms(request: Callable[[], object]) -> float:
    times = []
    for _ in range(41):
        start = time.perf_counter()
        request()
        times.append(time.perf_counter() - start)
    return statistics.median(times) * 1000
