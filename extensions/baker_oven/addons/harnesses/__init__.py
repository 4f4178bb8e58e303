"""The coding agents, each started without a terminal and read from its own transcript."""

from baker_oven.addons.harnesses.claude import Claude
from baker_oven.addons.harnesses.codex import Codex
from baker_oven.addons.harnesses.gemini import Gemini
from baker_oven.addons.harnesses.grok import Grok
from baker_oven.addons.harnesses.harness import Harness

__all__ = ["HARNESSES", "Claude", "Codex", "Gemini", "Grok", "Harness"]


class OpenCode(Harness):
    name = "opencode"
    before_prompt = ("run", "--auto")
    other_keys = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY")
    waits_at_limit = True


class Copilot(Harness):
    name = "copilot"
    before_prompt = ("--allow-all", "-p")


class Pi(Harness):
    name = "pi"
    before_prompt = ("-p",)
    other_keys = ("ANTHROPIC_API_KEY", "OPENAI_API_KEY")


class Kimi(Harness):
    name = "kimi"
    before_prompt = ("-p",)


# In the order in which `baker oven init` proposes them.
HARNESSES = (Claude, Codex, Gemini, OpenCode, Copilot, Pi, Kimi, Grok)
