"""The board, the live runs and one ticket, on one screen."""

from asyncio import to_thread
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import App, ComposeResult, SuspendNotSupported
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.widgets import DataTable, Footer, Header, Static

from baker.api import BakerError, printable
from baker_oven import states
from baker_oven.client.api import Api, Resource
from baker_oven.ui.change import Change
from baker_oven.ui.new_ticket import NewTicket
from baker_oven.ui.question import Choice, Question
from baker_oven.ui.texts import plain, standing_text, ticket_text

_REFRESH_SECONDS = 2
_OPEN_SHOWN, _CLOSED_SHOWN = 200, 10


@dataclass(frozen=True)
class Commands:
    """What needs the checkout. Each takes a ticket's key; the last two take the terminal over."""

    change_of: Callable[[str], Resource]
    watch: Callable[[str], None]
    # Also takes `--all`.
    merge: Callable[[str], None]


class Board(App[None]):
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        ("n", "new", "New"),
        ("a", "answer", "Answer"),
        ("m", "move", "Move"),
        ("d", "diff", "Diff"),
        ("r", "rework", "Rework"),
        Binding("g", "merge", "Merge", key_display="g/G"),
        Binding("G", "merge_all", show=False),
        ("c", "cancel", "Cancel run"),
        ("w", "watch", "Watch"),
        ("q", "quit", "Quit"),
    ]
    CSS = """
    DataTable, #details { height: 1fr; border: round $primary; }
    #runs { height: auto; max-height: 8; padding: 0 1; border: round $primary; }
    #ticket { padding: 0 1; }
    """

    def __init__(self, api: Api, project: str, commands: Commands) -> None:
        super().__init__()
        self._api, self._project, self._commands = api, project, commands
        self._tickets: list[Resource] = []
        # The workspace's types and methods, read ahead so that `n` opens its form at once.
        self._terms: list[Resource] = []
        self._table: DataTable[Text] = DataTable(cursor_type="row")
        self._runs, self._ticket = Static(id="runs"), Static(id="ticket")
        self.title = project

    def compose(self) -> ComposeResult:
        details = VerticalScroll(self._ticket, id="details")
        yield from (Header(icon=""), self._table, self._runs, details, _compact_footer())

    def on_mount(self) -> None:
        self._table.add_columns("State", "Ticket", "Title", "Now")
        self._table.border_title, self._runs.border_title = "Board", "Live runs"
        self._load()

    def on_data_table_row_highlighted(self) -> None:
        self._show_ticket()

    def action_new(self) -> None:
        file = partial(self._api.create, "tickets", project=self._project)
        self.push_screen(NewTicket(self._terms, file))

    def action_answer(self) -> None:
        if not (ticket := self._chosen()):
            return

        def answer(text: str) -> None:
            if ticket["frozen"]:
                # It may have been frozen again, for something else, while the answer was typed.
                self._api.act(ticket["key"], "answer", text=text, version=ticket["version"])
            elif text:
                self._api.create("comments", ticket=ticket["key"], body=text)

        asked = ticket["frozen_reason"] or "Add a comment."
        self.push_screen(Question(f"{ticket['key']}: {asked}", answer))

    def action_move(self) -> None:
        if not (ticket := self._chosen()):
            return
        key, state = ticket["key"], ticket["state"]
        if following := states.TICKET[state]:
            move = partial(self._api.change, "tickets", key)
            self.push_screen(
                Choice(f"Move {key} from {state} to", following, lambda s: move(state=s))
            )
        else:
            can_return = state == "done" and not ticket["merged"]
            self._warn(f"{key} is {state}.{' Press r to send it back.' if can_return else ''}")

    @work(exclusive=True, group="diff")
    async def action_diff(self) -> None:
        if not (ticket := self._chosen()):
            return
        try:
            change = await to_thread(self._commands.change_of, ticket["key"])
        except BakerError as error:
            self._warn(str(error))
        else:
            self.push_screen(Change(ticket["key"], change))

    def action_rework(self) -> None:
        if ticket := self._chosen():
            self._ask(f"Send {ticket['key']} back. What must change?", ticket, "rework", "text")

    def action_cancel(self) -> None:
        if ticket := self._chosen():
            self._ask(f"Why cancel the run of {ticket['key']}?", ticket, "cancel-runs", "reason")

    def action_merge(self) -> None:
        if ticket := self._chosen():
            self._leave_for(self._commands.merge, ticket["key"], "merge")

    def action_merge_all(self) -> None:
        self._leave_for(self._commands.merge, "--all", "merge")

    def action_watch(self) -> None:
        if ticket := self._chosen():
            self._leave_for(self._commands.watch, ticket["key"], "attach")

    def _ask(self, question: str, ticket: Resource, verb: str, field: str) -> None:
        act = partial(self._api.act, ticket["key"], verb)
        self.push_screen(Question(question, lambda text: act(**{field: text})))

    def _leave_for(self, command: Callable[[str], None], argument: str, name: str) -> None:
        problem = None
        try:
            with self.suspend():
                # Textual takes the screen back only if nothing is raised here.
                try:
                    command(argument)
                except BakerError as error:
                    problem = str(error)
        except SuspendNotSupported:
            problem = f"Run `baker oven {name} {argument}`."
        if problem:
            self._warn(problem)

    def _warn(self, message: str) -> None:
        self.notify(printable(message), severity="warning", markup=False)

    def _chosen(self) -> Resource | None:
        return self._tickets[self._table.cursor_row] if self._tickets else None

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
            self._runs.update(plain("\n".join(lines) or "None."))
            if tickets != self._tickets:
                self._fill(tickets)
            self._show_ticket()
        self.set_timer(_REFRESH_SECONDS, self._load)

    def _fetch(self) -> tuple[list[Resource], list[Resource]]:
        if not self._terms:
            workspace = self._api.get("projects", self._project)["workspace"]
            self._terms = list(
                self._api.find("terms", workspace=workspace, vocabulary="type,method")
            )
        find = partial(self._api.find, project=self._project)
        found = [
            *islice(find("tickets", phase="open", sort="created"), _OPEN_SHOWN),
            *find("tickets", state="done", merged="no", sort="created"),
            *islice(
                find("tickets", phase="closed", sort="-updated", size=_CLOSED_SHOWN), _CLOSED_SHOWN
            ),
        ]
        tickets = list({ticket["key"]: ticket for ticket in found}.values())
        tickets.sort(key=lambda ticket: list(states.TICKET).index(ticket["state"]))
        return tickets, list(find("runs", state=",".join(states.LIVE)))

    def _fill(self, tickets: list[Resource]) -> None:
        chosen, keys = self._chosen(), [ticket["key"] for ticket in tickets]
        self._tickets = tickets
        self._table.clear()
        for ticket in tickets:
            cells = (ticket["state"], ticket["key"], ticket["title"][:40])
            self._table.add_row(*map(plain, cells), standing_text(ticket))
        if chosen and chosen["key"] in keys:
            self._table.move_cursor(row=keys.index(chosen["key"]))

    @work(exclusive=True, group="ticket")
    async def _show_ticket(self) -> None:
        if not (ticket := self._chosen()):
            self._ticket.update("Press n to file a ticket.")
            return
        try:
            comments = await to_thread(
                lambda: list(self._api.find("comments", ticket=ticket["key"]))
            )
        except BakerError:
            return
        self._ticket.update(ticket_text(ticket, comments))


def _compact_footer() -> Footer:
    footer = Footer()
    # Textual 6.0 does not take this as an argument.
    footer.compact = True
    return footer
