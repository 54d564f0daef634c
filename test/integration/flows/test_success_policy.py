"""successPolicy."""

import pytest

from integration.support.builders import graph, waits

pytestmark = pytest.mark.usefixtures("operator")


def test_all_targets_end_the_flow_and_cancel_or_skip_the_rest(namespace):
    flow = namespace.submit(graph("a b server later:server"), successPolicy={"targets": ["a", "b"]})
    flow.run("server")
    flow.finish("a")
    flow.wait_for_states(a="Succeeded", server="Running")
    assert flow.phase() == "Running"
    flow.finish("b")
    flow.wait_until_deleted("server")
    flow.wait_for_states(server="Cancelled", later="Skipped")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("a b server")


def test_any_ends_the_flow_with_the_first_success(namespace):
    flow = namespace.submit(graph("fast slow"), successPolicy={"operator": "Any"})
    flow.run("slow")
    flow.finish("fast")
    flow.wait_for_states(fast="Succeeded", slow="Cancelled")
    flow.wait_for_phase("Succeed")
    flow.assert_ran("fast slow")


def test_handlers_end_before_the_flow_succeeds(namespace):
    flow = namespace.submit(graph("a server tidy:server", tidy=waits(when="Finished")),
                            successPolicy={"targets": ["a"]})
    flow.run("server")
    flow.finish("a")
    flow.run("tidy")
    flow.wait_for_states(server="Cancelled", tidy="Running")
    assert flow.phase() == "Running"
    flow.finish("tidy")
    flow.wait_for_phase("Succeed")


def test_a_cancelled_step_runs_after_all_once_the_policy_is_lifted(namespace):
    flow = namespace.submit(graph("fast slow"), successPolicy={"operator": "Any"})
    flow.run("slow")
    flow.finish("fast")
    flow.wait_for_states(slow="Cancelled")
    flow.edit(successPolicy=None)
    flow.finish("slow", attempt=2)
    flow.wait_for_phase("Succeed")
    flow.assert_ran("fast slow slow")
