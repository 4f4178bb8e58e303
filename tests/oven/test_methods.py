from baker_oven import states


def test_every_method_that_a_ticket_can_have_is_in_the_skill(bakery):
    methods = bakery.project / ".agents/skills/work-ticket/methods"
    offered = {term["name"] for term in bakery.api.find("terms", vocabulary="method")}
    assert {folder.name for folder in methods.iterdir()} == offered
    assert {file.stem for file in methods.glob("*/*")} == set(states.OPEN)
    assert {file.stem for file in methods.glob("default/*")} == set(states.OPEN)
