"""Tell whether the base has taken a branch's work, however a person brought it there."""

from baker_oven.branches.history import History

_COMMITS_TRIED, _PATHS_ASKED = 50, 200


def find_landing(history: History, key: str, tip: str, base: str) -> str:
    """The base's commit since which it has held the work. Empty if it never has."""
    git = history.git
    if git.is_ancestor(tip, base):
        way = git.must("rev-list", "--ancestry-path", "--topo-order", f"{tip}..{base}").split()
        return way[-1] if way else tip
    paths = git.paths("diff", "--name-only", "--no-renames", "-z", f"{base}...{tip}")
    since = ("--literal-pathspecs", "rev-list", "--first-parent", "--reverse", f"{tip}..{base}")
    if not paths or not (touching := git.must(*since, "--", *paths[:_PATHS_ASKED]).split()):
        return ""
    # The base may have changed the work again since, so its earlier commits are tried too.
    for commit in dict.fromkeys([*touching[:_COMMITS_TRIED], base]):
        tree, conflicts = git.merge_trees(history.base_to_merge(key, tip, commit), tip)
        if not conflicts and tree == git.tree_of(commit):
            return commit
    # `git merge --squash` lists what it took, which tells even of one that had conflicts.
    if named := git.must("rev-list", f"--grep=^commit {tip}$", f"{tip}..{base}").split():
        return named[-1]
    marks = git.must("cherry", base, tip).split()[::2]
    return touching[-1] if marks and set(marks) == {"-"} else ""
