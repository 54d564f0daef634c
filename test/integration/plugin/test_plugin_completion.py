"""Shell completion, asked of kubectl as a shell does."""

from cluster.waiting import until
from integration.support.builders import graph


def test_it_completes_commands_flags_and_the_names_of_flows_steps_and_parameters(namespace):
    def offered(*words):
        *lines, directive = namespace.plane.kubectl("__complete", "jobflow", *words).stdout.splitlines()
        return [line.partition("\t")[0] for line in lines], directive

    def names(*words):
        """Completion offers nothing if the cluster takes three seconds to answer."""
        return until(lambda: offer if (offer := offered(*words))[0] else None, f"names after {words}")

    steps = graph("train test:train pick", train={"artifacts": {"model": "/out"}})
    namespace.submit(steps, "tune", params={"rate": "1"})
    here = ("-n", namespace.name)
    assert offered("re") == (["retry", "resume", "restore"], ":4")
    assert offered("get", "--wa") == (["--watch"], ":4")
    assert names("get", "-n", namespace.name[:-1]) == ([namespace.name], ":4")
    assert names("logs", *here, "-f", "") == names("run", *here, "--from", "t") == (["tune"], ":4")
    assert names("retry", "tune", f"--namespace={namespace.name}", "t") == (["train", "test"], ":4")
    assert names("set", *here, "tune", "") == (["rate="], ":6")
    assert names("cp", *here, "tune", "") == (["train:model"], ":4")
    assert offered("plan", "-f", "") == offered("cp", "tune", "train:model", "") == ([], ":0")
    assert offered("logs", *here, "absent", "") == ([], ":4")
