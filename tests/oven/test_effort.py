"""What the conductor is told of a run. The conformance suite checks it with the real clients."""

import json
import tracemalloc

import claude_writer as claude
import codex_writer as codex
import pytest
import recordings
from secret_samples import github_token
from written import NOON, dump

from baker.api.sessions import Account, brief_for_worktree

START, LATER = NOON + 5, NOON + 10
# Of each request: 300 fresh tokens, of which 100 are written to the cache, 900 cached, 40 output.
CLAUDE_USAGE = {
    "input_tokens": 200,
    "cache_creation_input_tokens": 100,
    "cache_read_input_tokens": 900,
    "output_tokens": 40,
}


@pytest.fixture
def claudes(home, ready):
    return claude.Account(home / ".claude", ready.root)


@pytest.fixture
def codexes(home, ready):
    return codex.Account(home / ".codex", ready.root)


def activity(account, output="", since=START):
    return Account(account.agent, str(account.folder)).activity(account.root, since, output)


def figures(found):
    return found.input_tokens, found.cached_tokens, found.output_tokens


def claude_turn(name, output="ok", **fields):
    """Its text and its call are two records, and the first has too few output tokens."""
    records = [claude.agent(f"Step {name}."), *claude.shell(f"make {name}", 0, output)]
    for record, tokens in zip(records, (1, 40), strict=False):
        record["message"] |= {"id": name, "usage": CLAUDE_USAGE | {"output_tokens": tokens}}
    return [record | {"uuid": f"{name}.{n}", **fields} for n, record in enumerate(records)]


def claude_turns(*names, **options):
    return [record for name in names for record in claude_turn(str(name), **options)]


def claude_total(requests):
    used = {"inputTokens": 300, "cacheReadInputTokens": 900, "outputTokens": 40}
    return {"modelUsage": {"claude": {name: n * requests for name, n in used.items()}}}


def codex_usage(requests):
    return {
        "input_tokens": 1200 * requests,
        "cached_input_tokens": 900 * requests,
        "output_tokens": 40 * requests,
        "reasoning_output_tokens": 10 * requests,
    }


def codex_turn(number):
    info = {"total_token_usage": codex_usage(number), "last_token_usage": codex_usage(1)}
    count = codex.event("token_count", info=info)
    return [*codex.call("exec_command", {"cmd": f"make {number}"}, "ok"), count, count]


def at(time, records):
    return [record | {"timestamp": time} for record in records]


def printed(*records):
    return "".join(dump(record | {"session_id": "one"}) for record in records)


def test_a_hundred_turns_count_alike_for_claude_and_codex(claudes, codexes):
    claudes.write(claude.user("Go"), *claude_turns(*range(100), output="x" * 20_000), time=LATER)
    turns = [record for number in range(1, 101) for record in codex_turn(number)]
    codexes.write(*at(LATER, [codex.user("Go"), *turns]))

    for found in map(activity, (claudes, codexes)):
        assert figures(found) == (30_000, 90_000, 4000)
        assert (found.tokens, found.turns, found.tool_calls, found.cost) == (34_000, 100, 100, None)
        assert found.transcript.count("$ make") == 100


@pytest.mark.parametrize(
    ("agent", "sample", "expected"),
    [
        ("codex", "billing", (9600, 2400, 336)),
        ("codex", "older-billing", (4800, 1200, 168)),
        ("gemini", "task-headless", (6000, 0, 200)),
        ("opencode", "task", (6000, 0, 200)),
        ("copilot", "task", (4800, 0, 160)),
        ("pi", "task", (4800, 0, 160)),
        ("kimi", "task", (6000, 0, 200)),
        ("grok", "documented", (1100, 100, 40)),
    ],
)
def test_each_clients_recording_is_counted_and_told_in_order(tmp_path, agent, sample, expected):
    recorded, account = recordings.Account(tmp_path, agent, sample), Account(agent, "")
    account.folder = str(recorded.path)

    found = account.activity(recorded.root, 1, "")

    assert figures(found) == expected
    before, command, after = found.transcript.partition("\n$ python3 -m unittest\n")
    assert command and before.startswith("Prompt: ") and "\nAgent: " in before
    assert after.startswith("    Failed: ") and "FAILED (" in after
    assert account.activity(recorded.root, NOON + 10**7, "").tokens == 0


def test_claudes_subagents_and_sessions_count_but_no_earlier_run_or_other_project(claudes):
    claudes.write(claude.user("Before"), *claude_turns("old"), claude.error("Usage limit reached"))
    elsewhere = claudes.root.with_name(f"{claudes.root.name}-two")
    claudes.write(claude.user("Other"), *claude_turns("other"), cwd=elsewhere, time=LATER)
    first = claudes.write(claude.user("Go"), *claude_turns("a"), name="first", time=LATER)
    # A fork begins with a copy of the session before it.
    claudes.write(claude.user("Go"), *claude_turns("a", "c"), name="fork", time=LATER + 2)
    folder = f"{first.parent.name}/first/subagents"
    claudes.write(*claude_turns("b", isSidechain=True), folder=folder, time=LATER + 1)
    older_form = claude_turns("d", isSidechain=True, sessionId="fork")
    claudes.write(*older_form, name="agent-1", time=LATER + 3)

    found = activity(claudes)

    assert (figures(found), found.turns, found.hit_limit) == ((1200, 3600, 160), 4, False)
    commands = [line for line in found.transcript.splitlines() if "$" in line]
    assert commands == ["$ make a", "| $ make b", "$ make c", "| $ make d"]


def test_a_limit_just_before_the_run_is_not_its_own(claudes):
    records = [claude.user("Before"), claude.error("Usage limit reached", apiErrorStatus=429)]
    claudes.write(*records, time=NOON + 0.2)
    assert activity(claudes, since=NOON).hit_limit
    assert not activity(claudes, since=NOON + 0.7).hit_limit


def test_claudes_own_total_adds_a_compaction_and_the_cost_less_an_earlier_runs(claudes):
    path = claudes.write(claude.user("Before"), *claude_turns("old"))
    recordings.append(path, {"type": "cost-state", "totalCostUSD": 0.25, **claude_total(1)})
    resumed = [claude.user("Go"), *claude_turns("a"), *claude.compaction("So far.")]
    recordings.append(path, *at(LATER, resumed))
    result = {"type": "result", "total_cost_usd": 1.0, **claude_total(3)}

    killed, ended = activity(claudes), activity(claudes, printed(result))
    recordings.append(path, {"type": "cost-state", "totalCostUSD": 1.0, **claude_total(3)})

    assert (figures(killed), killed.cost) == ((300, 900, 40), None)
    for found in (ended, activity(claudes), activity(claudes, printed(result))):
        assert (figures(found), found.cost) == ((600, 1800, 80), 0.75)
    assert ended.transcript.endswith("The conversation was compacted.\n")


def test_codexs_subagent_counts_without_the_history_that_it_copied(codexes):
    own = at(LATER, [codex.user("Go"), *codex_turn(1)])
    codexes.write(*at(NOON - 60, [codex.user("Before"), *codex_turn(7)]), name="earlier")
    codexes.write(*own)
    request = codex.record("token_usage_record", {"response_id": "r", "usage": codex_usage(1)})
    # It was killed in a command, so no count follows its request.
    script = codex.response("custom_tool_call", name="exec", call_id="s", input="sleep(9)")
    later = [*own, *at(LATER + 1, [script, request])]
    codexes.write(
        *(record | {"ordinal": number} for number, record in enumerate(later)),
        name="part",
        parent_thread_id="one",
        subagent_history_start_ordinal=len(own),
    )

    found = activity(codexes)

    assert (figures(found), found.turns, found.tool_calls) == ((600, 1800, 80), 2, 2)
    assert found.transcript == "Prompt: Go\n$ make 1\n    ok\n| > exec sleep(9)\n"


def test_with_no_transcript_the_printed_records_are_counted_and_told(claudes):
    denial = {"type": "system", "subtype": "permission_denied", "message": "Needs approval"}
    output = printed(
        *claude_turns("cut", "a"),
        claude.call("b", "Bash", {"command": "npm test"}),
        denial | {"tool_use_id": "b"},
        claude.result("b", "Needs approval", failed=True),
        {"type": "result", "subtype": "error_max_turns", "total_cost_usd": 0.5, **claude_total(9)},
    )

    found = activity(claudes, output[output.index("tool_use_id") :] + '{"type":"assistant","mes')

    assert (figures(found), found.cost) == ((2700, 8100, 360), 0.5)
    assert found.transcript == (
        "Agent: Step a.\n$ make a\n    ok\n"
        "$ npm test\n    Denied: Needs approval\nError: error max turns\n"
    )


def test_geminis_printed_parts_are_joined_before_they_are_redacted(ready):
    token = github_token()
    stats = {"total_tokens": 1240, "input_tokens": 1200, "cached": 900, "output_tokens": 30}
    records = [
        *({"type": "message", "role": "assistant", "content": p} for p in (token[:9], token[9:])),
        {
            "type": "tool_use",
            "tool_id": "a",
            "tool_name": "replace",
            "parameters": {"path": "a.py"},
        },
        {"type": "tool_result", "tool_id": "a", "status": "error", "error": {"message": "No"}},
        {"type": "result", "stats": stats},
    ]
    output = 'Starting.\n{"its": "own"}\n' + "".join(map(dump, at(LATER, records)))

    found = Account("gemini", "").activity(ready.root, START, output)

    assert figures(found) == (300, 900, 40)
    assert found.transcript.startswith('Starting.\n{"its": "own"}\nAgent: [')
    assert found.transcript.endswith("]\n> replace a.py\n    Failed: No\n")
    assert token[9:] not in found.transcript


def test_what_it_returns_can_be_stored_and_printed(claudes):
    odd = f"a\ud83d\0\x1b[2Jb {github_token()}"
    records = [claude.user(odd), claude.agent(odd, model=odd), *claude.shell(odd, 1, odd)]
    path = claudes.write(*records, time=LATER)
    lines = path.read_text().splitlines()
    damaged = [copy for line in lines for copy in recordings.wrong_typed(json.loads(line))]
    recordings.append(path, *damaged)

    for found in (activity(claudes), activity(claudes, printed(*damaged), since=LATER + 9)):
        text = found.transcript + found.model
        assert "$ ab [" in text and github_token() not in text
        assert text.replace("\n", "").isprintable()


def test_a_huge_run_is_counted_in_little_memory_and_its_end_is_kept(claudes):
    path = claudes.write(claude.user("Go"), *claude_turns("huge", output="x " * 10**7), time=LATER)
    for number in range(60):
        talk = claude.agent(f"{number} " + "word " * 10**5)
        recordings.append(path, *at(LATER, [talk, *claude_turn(str(number))]))

    tracemalloc.start()
    found = activity(claudes)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()

    assert (found.tool_calls, found.output_tokens) == (61, 61 * 40)
    assert peak < path.stat().st_size / 3
    assert "earlier steps are left out" in found.transcript.partition("\n")[0]
    assert found.transcript.endswith("$ make 59\n    ok\n") and len(found.transcript) < 700_000


@pytest.mark.parametrize(
    "last",
    [
        [claude.call("a", "Bash", {"command": "make"})],
        claude.answered("Which currency?", "Euro")[:1],
        claude.approved("Use cents.")[:1],
        [claude.approved("Use cents.")[0], claude.result("plan", "The user doesn't want to", True)],
    ],
)
def test_the_brief_of_a_run_never_has_the_agent_wait_or_ask(claudes, last):
    claudes.write(claude.user("Bill the tenants"), *last, time=LATER)

    brief = brief_for_worktree(claudes.root, "claude", "", START)

    first_move = brief.partition("## Your first move")[2]
    assert "Bill the tenants" in brief and "Go ahead at once" in first_move
    assert not any(words in first_move for words in ("wait", "ask the", "to the user"))
    assert ("freeze the ticket" in first_move) == ("Bash" not in str(last))
