"""What the user decided in a client's dialogs, without the boilerplate that the client adds.

Clients copy each other's tools for questions and plans, so one set of rules reads them all. Each
rule starts from the tool's name or the first words of an error: a file or a web page that merely
holds the same words must not pass for the user.
"""

from __future__ import annotations

import re

from baker.json_fields import Record, field, items, mapping, parse, string
from baker.transcripts.session import ANSWER, Entry

# Tools' names, in lower case and without underscores.
_QUESTION_TOOLS = (
    *("askuserquestion", "askuser", "askquestion", "askquestions", "vscodeaskquestions"),
    *("question", "questionnaire", "requestuserinput", "requestuserinputasync"),
)
_APPROVAL_TOOLS = ("exitplanmode", "planexit")
_PROPOSAL_TOOLS = ("createplan",)
ASKS, SEEKS_APPROVAL, PROPOSES = "asks", "seeks approval", "proposes"

_ANSWER_OPENINGS = ("User selected:", "User responded:", "User answered:", "User wrote:")
_STATED_ANSWER = r'(?s)"(.+?)"="(.*?)"(?=, "|\.(?: |$)| selected preview| user notes|$)'
_LISTED_ANSWER = r'(?m)^\s*- "(.+)"\n\s*Answer: (.+)'
# A server's error may say "User rejected" too, so of other tools only a client's sentence counts.
_REFUSAL_OPENINGS = (
    *("The user doesn't want to proceed", "The user doesn't want to take this action"),
    *("Permission for this tool use was denied", "The user rejected this tool call"),
    *("The user rejected permission to use this specific tool call", "User denied execution."),
)
_DIALOG_REFUSAL_OPENINGS = (
    *("The user rejected", "User rejected", "The user denied", "User denied"),
    *("Plan rejected", "Plan not approved", "Plan was not approved"),
)
_BEFORE_FEEDBACK = r"(?i)the user said:|feedback:|reason:"
_AFTER_FEEDBACK = (
    *("\n\nNote: The user's next message", "\n\nThe plan is stored at:", "<system-reminder>"),
    *("\n\nPlease update the plan", "\n\nRevise the plan"),
)
# A dialog's own words, which stand where the user's would.
_CANNED_FEEDBACK = ("The user wants to clarify these questions", "The user has indicated they")
_APPROVAL_OPENINGS = ("User has approved", "User approved", "Plan approved", "Exited plan mode")
_PLAN_HEADING = r"(?m)^## Approved Plan.*:\n"
_PLAN_FILE = r"(?:stored at|saved to): (.+)"
# How a client opens the prompt with which it starts on a plan, and whether that is worth keeping.
_PLAN_PROMPTS = {
    "Implement the following plan:": True,
    "PLEASE IMPLEMENT THIS PLAN:": True,
    "A previous agent produced the plan below": False,
}
_AFTER_PLAN = "\nIf you need specific details from before exiting plan mode"
_PLAN_REMARK = "\n\nUser feedback on this plan: "
_GO_AHEAD = (
    r"(?i)(?:(?:yes|yep|ok|okay|lgtm|looks good|approved|go|go ahead|do it|proceed|please"
    r"|implement(?: it| (?:the|this) plan)?)\b\W*){1,4}"
)


def role_of(tool: str) -> str:
    """ASKS, SEEKS_APPROVAL, PROPOSES, or "" for an ordinary tool."""
    name = tool.lower().replace("_", "")
    if name in _QUESTION_TOOLS:
        return ASKS
    if name in _APPROVAL_TOOLS:
        return SEEKS_APPROVAL
    return PROPOSES if name in _PROPOSAL_TOOLS else ""


def questions_asked(arguments: object) -> str:
    return "\n".join(_with_options(question) for question in _questions(arguments))


def answers_given(arguments: object, output: str, details: object) -> list[Entry]:
    """`details` is the client's structured copy of the result, if it keeps one."""
    questions = _questions(arguments)
    given = field(details, "answers") or parse(output).get("answers")
    if not given and output.startswith(_ANSWER_OPENINGS):
        given = [output.partition(":")[2]]
    if not given:
        stated = re.findall(_STATED_ANSWER, output) or re.findall(_LISTED_ANSWER, output)
        given = {question: answer for question, answer in stated if answer != "Unanswered"}
    # Answers come in the questions' order, or by a question's text, id, header or number.
    keyed = mapping(given) or {str(number): each for number, each in enumerate(items(given))}
    by_key = {
        key: question
        for number, question in enumerate(questions)
        for key in (str(number), *(string(question, name) for name in ("header", "id", "question")))
    }
    answers = []
    for key, value in keyed.items():
        question = by_key.get(key) or {"question": string(value, "question") or key}
        notes = string(details, "annotations", key, "notes")
        if text := "\n".join(filter(None, (_answer_text(value), notes))):
            about = _with_options(question, chosen=text)
            answers.append((ANSWER, "[redacted]" if question.get("isSecret") else text, about))
    return answers


def is_refusal(error: str, role: str) -> bool:
    if role and error.startswith(_DIALOG_REFUSAL_OPENINGS):
        return True
    first_line = error[:200].partition("\n")[0]
    return error.startswith(_REFUSAL_OPENINGS) or (
        first_line.startswith('Tool "') and "the user rejected" in first_line
    )


def feedback_in(refusal: str) -> str:
    """What the user typed while turning a call down."""
    feedback = "".join(re.split(_BEFORE_FEEDBACK, refusal, maxsplit=1)[1:])
    for ending in _AFTER_FEEDBACK:
        feedback = feedback.partition(ending)[0]
    feedback = feedback.strip()
    return "" if feedback.startswith(_CANNED_FEEDBACK) else feedback


def is_approval(output: str) -> bool:
    """False also for a plan that the client let through without asking."""
    return output.startswith(_APPROVAL_OPENINGS) and "auto-approved" not in output[:200]


def plan_in_result(output: str) -> tuple[str, str]:
    """The plan that an approval repeats, and the file that it names. Either may be empty."""
    opening, *plan = re.split(_PLAN_HEADING, output, maxsplit=1)
    file = re.search(_PLAN_FILE, opening)
    return "".join(plan), file[1].strip() if file else ""


def plan_in_prompt(prompt: str) -> tuple[str, str, str] | None:
    """For a prompt that carries an approved plan: its lead-in, the plan, and the user's remark."""
    for opening, is_kept in _PLAN_PROMPTS.items():
        if prompt.startswith(opening):
            rest = prompt.removeprefix(opening) if is_kept else prompt.partition("\n")[2]
            rest, _, remark = rest.partition(_PLAN_REMARK)
            return opening if is_kept else "", rest.partition(_AFTER_PLAN)[0], remark
    return None


def earlier_transcript(prompt: str) -> str:
    """For a plan that was approved with a cleared context: the name of the file before, or ""."""
    found = re.search(r"[/\\]([\w-]+\.jsonl)", prompt.partition(_AFTER_PLAN)[2].partition("\n")[0])
    return found[1] if found else ""


def is_go_ahead(reply: str) -> bool:
    """Whether a reply to a proposed plan approves it as it stands."""
    if "Implement the plan as specified" in reply[:300]:
        return True
    return len(reply) < 60 and bool(re.fullmatch(_GO_AHEAD, reply))


def _questions(arguments: object) -> list[Record]:
    listed = items(arguments, "questions") or [arguments]
    return [question for question in listed if isinstance(question, dict)]


def _with_options(question: Record, chosen: str = "") -> str:
    """The question with what the chosen options mean, or with all of them if none was chosen."""
    keys = ("question", "prompt", "message", "title", "header")
    text = next(filter(None, (string(question, key) for key in keys)), "")
    options = {
        string(option) or string(option, "label"): string(option, "description")
        for option in items(question, "options") or items(question, "choices")
    }
    picked = [label for label in options if label and f", {label}, " in f", {chosen}, "]
    if picked:
        lines = [f"- {label}: {options[label]}" for label in picked if options[label]]
    else:
        lines = [f"- {label}" for label in options if label]
    return "\n".join([text, *lines])


def _answer_text(value: object) -> str:
    if isinstance(value, dict):
        parts = [value.get(key) for key in ("answer", "answers", "selected", "freeText")]
        return _answer_text(parts)
    if isinstance(value, list):
        return ", ".join(filter(None, map(_answer_text, value)))
    return string(value).strip().removeprefix("user_note: ")
