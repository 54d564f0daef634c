"""Outputs that pass through a log which the operator cannot read."""

import pytest

from integration.files.steps import cause_of, says, text_of

pytestmark = pytest.mark.install("native")

LONG = [says("long", "seq 3000")]
LOG = r"^GET .*/pods/.*/log\?"


def test_a_passing_fault_is_waited_out_but_a_missing_right_fails_the_step(namespace, node, proxy, operators):
    operators.start(port=proxy.port)
    fault = proxy.refuse(LOG, [500], times=2)
    assert text_of(namespace.submit(LONG, "patient"), "long").endswith("\n3000") and fault.struck == 2
    proxy.refuse(LOG, [403])
    cause = cause_of(namespace.submit(LONG, "refused"), "long")
    assert cause.startswith("OutputMissing") and "cannot be read: HTTP 403" in cause, cause
