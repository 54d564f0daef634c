"""Long and dotted names of flows and steps."""

import re

import pytest

from integration.support.builders import graph, job_set, name_of

pytestmark = pytest.mark.usefixtures("operator")
LONG = "nightly-feature-extraction-for-the-recommendation-model-in-the-western-region"


def test_long_names_leave_room_for_pod_names_and_stay_apart(namespace):
    steps = ["normalise-and-deduplicate-one", "normalise-and-deduplicate-two"]
    flow = namespace.submit(graph(" ".join(steps)), LONG)
    jobs = [flow.job(step) for step in steps]
    assert all(len(f"{name_of(job)}-work-0") <= 63 for job in jobs)
    assert jobs[0]["metadata"]["annotations"]["volcano.sh/createdByJobFlow"] == f"{namespace.name}.{LONG}"
    flow.finish(" ".join(steps))
    flow.wait_for_phase("Succeed")


def test_flows_that_differ_only_past_the_limit_get_different_jobs(namespace):
    one, two = (namespace.submit(graph("a"), f"{LONG}-{suffix}") for suffix in ("one", "two"))
    assert name_of(one.job("a")) != name_of(two.job("a"))


@pytest.mark.install("native")
@pytest.mark.parametrize("name", [LONG, "model.v1.2", "a." * 40 + "z"], ids=["long", "dotted", "long-and-dotted"])
def test_the_real_job_controller_runs_flows_with_awkward_names(namespace, node, name):
    flow = namespace.submit(graph("step.one two:step.one"), name)
    flow.wait_for_phase("Succeed")
    flow.assert_ran("step.one two")


def test_a_job_set_gets_a_name_that_its_pods_can_extend(namespace):
    flow = namespace.submit(graph("a", a={"job": job_set()}), f"1.{LONG}")
    assert re.fullmatch(r"[a-z][-a-z0-9]{0,62}", f"{name_of(flow.job('a'))}-workers-0-0-abcde")
