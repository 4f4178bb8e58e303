"""The board, the live runs and one ticket, on one screen."""

from asyncio import to_thread
from collections.abc import Callable
from itertools import islice
from typing import Any, ClassVar

from rich.text import Text
from textual import work
from textual.app import App, ComposeResult, SuspendNotSupported
from textual.binding import BindingType
from textual.containers import VerticalScroll
from textual.widgets import DataTable, Footer, Header, Static

from baker.api import BakerError, printable
from baker_oven import states
from baker_oven.client.api import Api, Resource
from baker_oven.client.standing import standing
from baker_oven.ui.question import Question

_REFRESH_SECONDS = 2
_OPEN_SHOWN, _CLOSED_SHOWN = 200, 10


class Board(App[None]):
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        ("a", "answer", "Answer"),
        ("c", "cancel", "Cancel run"),
        ("w", "watch", "Watch agent"),
        ("q", "quit", "Quit"),
    ]
    CSS = """
    DataTable, VerticalScroll { height: 1fr; border: round $primary; }
    #runs { height: auto; max-height: 8; padding: 0 1; border: round $primary; }
    #ticket { padding: 0 1; }
    """

    def __init__(self, api: Api, project: str, watch_agent: Callable[[str], None]) -> None:
        super().__init__()
        self._api, self._project, self._watch_agent = api, project, watch_agent
        self._tickets: list[Resource] = []
        self._table: DataTable[Text] = DataTable(cursor_type="row")
        self._runs, self._ticket = Static(id="runs"), Static(id="ticket")
        self.title = project

    def compose(self) -> ComposeResult:
        yield from (
            Header(icon=""),
            self._table,
            self._runs,
            VerticalScroll(self._ticket),
            Footer(),
        )

    def on_mount(self) -> None:
        self._table.add_columns("State", "Ticket", "Title", "Now")
        self._table.border_title, self._runs.border_title = "Board", "Live runs"
        self._load()

    def on_data_table_row_highlighted(self) -> None:
        self._show_ticket()

    @work
    async def action_answer(self) -> None:
        if not (ticket := self._chosen()):
            return
        key, asked = ticket["key"], ticket["frozen_reason"] or "Add a comment."
        if (text := await self.push_screen_wait(Question(f"{key}: {asked}"))) is None:
            return
        is_posted = not text or await self._send(
            self._api.create, "comments", ticket=key, body=text
        )
        if is_posted and ticket["frozen"]:
            await self._send(self._api.change, "tickets", key, frozen=False)

    @work
    async def action_cancel(self) -> None:
        if not (ticket := self._chosen()):
            return
        reason = await self.push_screen_wait(Question(f"Why cancel the run of {ticket['key']}?"))
        if reason is not None:
            await self._send(self._api.act, ticket["key"], "cancel-runs", reason=reason)

    def action_watch(self) -> None:
        if not (ticket := self._chosen()):
            return
        problem = None
        try:
            with self.suspend():
                # Textual takes the screen back only if nothing is raised here.
                try:
                    self._watch_agent(ticket["key"])
                except BakerError as error:
                    problem = str(error)
        except SuspendNotSupported:
            problem = f"Run `baker oven attach {ticket['key']}`."
        if problem:
            self.notify(printable(problem), severity="warning", markup=False)

    def _chosen(self) -> Resource | None:
        return self._tickets[self._table.cursor_row] if self._tickets else None

    async def _send(self, request: Callable[..., Any], *arguments: str, **fields: Any) -> bool:
        try:
            await to_thread(request, *arguments, **fields)
        except BakerError as error:
            self.notify(printable(str(error)), severity="error", markup=False)
            return False
        return True

    @work(group="board")
    async def _load(self) -> None:
        try:
            tickets, runs = await to_thread(self._fetch)
        except BakerError as error:
            self.sub_title = printable(str(error))
        else:
            self.sub_title = ""
            lines = [
                f"{r['ticket']}  {r['ticket_state']}  {r['agent']}  run {r['id']}" for r in runs
            ]
            self._runs.update(_plain("\n".join(lines) or "None."))
            if tickets != self._tickets:
                self._fill(tickets)
            self._show_ticket()
        self.set_timer(_REFRESH_SECONDS, self._load)

    def _fetch(self) -> tuple[list[Resource], list[Resource]]:
        find, project = self._api.find, self._project
        closed = find(
            "tickets", project=project, phase="closed", sort="-updated", size=_CLOSED_SHOWN
        )
        still_open = find("tickets", project=project, phase="open", sort="created")
        tickets = [*islice(still_open, _OPEN_SHOWN), *islice(closed, _CLOSED_SHOWN)]
        tickets.sort(key=lambda ticket: list(states.TICKET).index(ticket["state"]))
        return tickets, list(find("runs", project=project, state=",".join(states.LIVE)))

    def _fill(self, tickets: list[Resource]) -> None:
        chosen, keys = self._chosen(), [ticket["key"] for ticket in tickets]
        self._tickets = tickets
        self._table.clear()
        for ticket in tickets:
            cells = (ticket["state"], ticket["key"], ticket["title"][:40])
            self._table.add_row(*map(_plain, cells), _standing(ticket))
        if chosen and chosen["key"] in keys:
            self._table.move_cursor(row=keys.index(chosen["key"]))

    @work(exclusive=True, group="ticket")
    async def _show_ticket(self) -> None:
        if not (ticket := self._chosen()):
            self._ticket.update("File a ticket with `baker ticket new TITLE`.")
            return
        try:
            comments = await to_thread(
                lambda: list(self._api.find("comments", ticket=ticket["key"]))
            )
        except BakerError:
            return
        parts = [
            _plain(f"{ticket['key']} {ticket['title']}", "bold"),
            _plain(ticket["branch"], "dim"),
        ]
        parts += [_standing(ticket), _plain(ticket["body"])]
        for comment in comments:
            parts += [_plain(f"\n{comment['kind']} by {comment['author']}", "cyan")]
            parts += [_plain(comment["body"])]
        self._ticket.update(Text("\n").join(parts))


def _standing(ticket: Resource) -> Text:
    if not ticket["waiting_on"]:
        return _plain(standing(ticket), "green")
    return _plain(standing(ticket), "yellow" if ticket["frozen"] else "")


def _plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)
