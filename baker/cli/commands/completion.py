"""Print a completion script. For bash, add `eval "$(baker completion bash)"` to ~/.bashrc."""

from argparse import ArgumentParser, Namespace

from baker.cli.parser import COMMANDS, build_parser

_SHELLS = ("bash", "zsh", "fish", "tcsh", "powershell")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("shell", metavar="SHELL", choices=_SHELLS, help=", ".join(_SHELLS))


def run(arguments: Namespace) -> int:
    import shtab

    print(shtab.complete(build_parser(COMMANDS), shell=arguments.shell))
    return 0
