"""What holds for artifacts in each kind of store: the flow's own claim, a store's claim and a bucket."""

import pytest

from cluster.api import STEP_RESULT, Json
from cluster.waiting import until
from integration.files.steps import CACHE, CONTINUE, OUT, cause_of, data_of, place_of, says, script, text_of
from integration.files.stores import KINDS
from integration.support.plugin import Plugin

pytestmark = [pytest.mark.install("native"), pytest.mark.usefixtures("operator"),
              pytest.mark.parametrize("kind", KINDS)]

NEVER: Json = {"if": [{"value": "a", "operator": "In", "values": ["b"]}]}
FINALLY: Json = {"finally": True}
ODD_NAMES = ["a b ", "-rf", ".hidden", "ü/日本", "line\\nend", "back\\\\slash", "100%% ?#&+*:", "\\377\\001", "␊／‛．",
             "é", "e\u0301", "x.rclonelink", "mark", "files/x"]
WRITE_TREE = f"""
    cd /out; mkdir -p empty/deeper ü files
    for name in {" ".join(f"'{name}'" for name in ODD_NAMES)}; do printf -- "$name" >"./$(printf -- "$name")"; done
    : >nothing; printf '#!/bin/sh\\necho it runs' >program; chmod 700 program
    ln -s program near; ln -s /etc/hosts outside; ln -s ../../.. up; ln -s nowhere dangling
"""
DESCRIBE_TREE = """
    find . -mindepth 1 \\( -type f -perm -100 -printf 'x %p\\n' -o -printf '%y %p %l\\n' \\) | sort | cat -v
    find . -type f -exec sha256sum {} + | sort | cat -v
"""


def test_a_folder_arrives_as_it_was_left_and_nothing_else_does(namespace, stores, kind):
    again = 'ls -A /out >/out/found; [ -e /tried/once ] && exit; touch /tried/once /out/junk; exit 1'
    flow = namespace.submit([
        says("write", WRITE_TREE + DESCRIBE_TREE, artifacts=OUT),
        script("restarted", again, {"volumeMounts": [{"name": "tried", "mountPath": "/tried"}]}, artifacts=OUT,
               pod={"volumes": [{"name": "tried", "emptyDir": {}}]},
               patch={"jobSpec": {"backoffLimit": 3, "template": {"spec": {"restartPolicy": "OnFailure"}}}}),
        script("empty", "true", artifacts=OUT),
        script("skipped", "true", artifacts=OUT, **NEVER),
        says("read", "cd /in" + DESCRIBE_TREE, inputs=data_of("write")),
        says("others", "/in/near; touch /in/x 2>/dev/null || echo read-only; ls -A /again /empty; cat /again/found",
             inputs={**data_of("write"), "/again": data_of("restarted")["/in"], "/empty": data_of("empty")["/in"]}),
        says("optional", "test -e /in || echo left out", inputs={"/in": "$(steps.skipped.artifacts.data:-)"},
             **FINALLY),
        script("insists", "true", inputs=data_of("skipped"), **FINALLY)],
        failurePolicy=CONTINUE, **stores.make(kind))
    written = text_of(flow, "write")
    assert all(entry in written for entry in ("d ./empty/deeper", "x ./program", "l ./up ../../..", "f ./M-^?^A"))
    assert text_of(flow, "read") == written
    assert text_of(flow, "others").split() == "it runs read-only /again: found /empty: found".split()
    assert text_of(flow, "optional") == "left out"
    assert cause_of(flow, "insists").startswith("ArtifactMissing") and "skipped" in cause_of(flow, "insists")


def test_a_twin_gets_one_folder_and_another_step_those_of_all_that_succeeded(namespace, stores, kind):
    long = "long" * 70
    items = {"items": ["../up", "a b,c=%", long, "bad"], "maxFailures": 1}
    value = {"V": "$(item.value)"}
    flow = namespace.submit([
        script("make", 'echo "$V" >/out/value; [ "$V" != bad ]', env=value, artifacts=OUT, forEach=items),
        script("twin", '[ "$(cat /in/*)" = "$V" ]; cp /in/value /out', env=value, inputs=data_of("make"), artifacts=OUT,
               forEach={"of": "make"}),
        says("gather", "cd /in; ls | cut -c1-30; cat */*", inputs=data_of("twin")),
        script("pods", "touch /out/$JOB_COMPLETION_INDEX", artifacts=OUT,
               patch={"jobSpec": {"completionMode": "Indexed", "completions": 2, "parallelism": 2}}),
        says("merged", "echo $(ls /in) $(ls /again)", inputs={**data_of("pods"), "/again": data_of("pods")["/in"]})],
        **stores.make(kind))
    assert text_of(flow, "merged") == "0 1 0 1"
    assert text_of(flow, "gather").splitlines() == [
        "value=..%2Fup", "value=a%20b%2Cc=%25", f"value={long}"[:30], "../up", "a b,c=%", long]


def test_an_undone_edit_brings_back_its_files_and_a_lost_folder_is_made_again(namespace, stores, kind):
    plugin = Plugin(namespace)
    flow = namespace.submit([
        script("split", "cd /out; touch $(seq $N)", env={"N": "$(params.n)"}, artifacts=OUT, cache=CACHE),
        says("merge", "echo $(ls /in)", inputs=data_of("split"))], params={"n": "4"}, **stores.make(kind))
    assert text_of(flow, "merge") == "1 2 3 4"
    first = place_of(flow, "split")
    plugin.run("set", "flow", "n=2")
    assert text_of(flow, "merge") == "1 2"
    second = place_of(flow, "split")
    plugin.run("set", "flow", "n=4")
    assert text_of(flow, "merge") == "1 2 3 4"
    flow.wait_for_step("split", reason="Cached", artifacts={"data": first})

    stores.lose(second)
    plugin.run("set", "flow", "n=2")
    assert cause_of(flow, "merge").startswith("ArtifactMissing") and "rerun step split" in cause_of(flow, "merge")
    until(lambda: len(namespace.items(STEP_RESULT)) == 1, "the result that names the lost folder to go")
    plugin.run("retry", "flow", "split")
    flow.job("split", 3)
    flow.wait_for_step("merge", state="Succeeded", outputs={"text": "1 2"})
