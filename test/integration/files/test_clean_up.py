"""Folders that nothing needs are deleted, and no others."""

import pytest

from cluster.api import ARTIFACT_STORE, BATCH_JOB, CLAIM, STEP_RESULT
from cluster.waiting import PATIENCE, until
from integration.files.steps import CACHE, OUT, data_of, place_of, says, script, text_of
from integration.files.stores import KINDS
from integration.support.builders import name_of

pytestmark = pytest.mark.install("native")

VALUE = {"V": "$(params.v)"}
STEPS = [script("cached", "echo $V >/out/file", env=VALUE, artifacts=OUT, cache=CACHE),
         script("plain", "echo $V >/out/file; mkdir -m 500 /out/locked; ln -s .. /out/up", env=VALUE, artifacts=OUT)]


def sweeps(namespace):
    return [job for job in namespace.items(BATCH_JOB) if name_of(job).startswith("jobflow-sweep-")]


def test_only_unused_folders_go_though_the_operator_is_killed_meanwhile(namespace, stores, operators):
    first = operators.start()
    fields = {kind: stores.make(kind, keep_for="0") for kind in KINDS}
    edited = [namespace.submit(STEPS, kind, params={"v": "old"}, **fields[kind]) for kind in KINDS]
    deleted = [namespace.submit(STEPS, f"{kind}-deleted", params={"v": "other"}, **fields[kind]) for kind in KINDS]
    unused = [place_of(flow, "plain") for flow in edited + deleted[1:]]
    named_by_results = [place_of(flow, "cached") for flow in edited + deleted[1:]]
    assert all("files/file" in stores.files(place) for place in unused)
    own_claim = stores.folder_on_claim(place_of(deleted[0], "plain"))
    foreign = stores.folder_on_claim("pvc://shared/dataset")
    foreign.write_text("not the store's")
    until(lambda: len(namespace.items(STEP_RESULT)) == 6, "the results")
    for flow in edited:
        flow.edit(params={"v": "new"})
    for flow in deleted:
        namespace.api.delete(flow.path)

    until(lambda: sweeps(namespace), "a clean-up to begin")
    operators.kill(first)
    operators.start()
    current = [place_of(flow, step) for flow in edited for step in ("plain", "cached")]
    # The operator's own pauses take up to 25 seconds of this.
    until(lambda: not any(map(stores.files, unused)), "the unused folders to go", PATIENCE + 25)
    until(lambda: not sweeps(namespace), "the clean-ups to end")
    assert all({"files/file", "mark"} <= set(stores.files(place)) for place in named_by_results + current)
    assert [store["status"]["conditions"][0]["status"] for store in namespace.items(ARTIFACT_STORE)] == ["True"] * 2
    until(lambda: not own_claim.exists(), "the deleted flow's claim to go")
    assert foreign.exists() and len(namespace.items(CLAIM)) == 2

    heir = namespace.submit([STEPS[0], says("read", "cat /in/file", inputs=data_of("cached"))], "heir",
                            params={"v": "other"}, **fields["bucket"])
    assert (text_of(heir, "read"), place_of(heir, "cached")) == ("other", named_by_results[-1])


def test_the_folders_that_only_a_replaced_child_names_go(namespace, stores, operator):
    inner = {"flows": [script("copy", "cp /in/file /out", inputs={"/in": "$(inputs.data)"}, artifacts=OUT)],
             "artifacts": {"data": "$(steps.copy.artifacts.data)"}}
    call = {"name": "call", "flow": {"spec": inner, "inputs": {"data": "$(steps.plain.artifacts.data)"}}}
    flow = namespace.submit([STEPS[1], call], params={"v": "old"})
    replaced = [place_of(flow, step) for step in ("plain", "call")]
    assert all(map(stores.files, replaced))
    flow.edit(params={"v": "new"})
    current = [place_of(flow, step) for step in ("plain", "call")]
    until(lambda: not any(map(stores.files, replaced)), "the replaced folders to go", PATIENCE + 25)
    assert all("files/file" in stores.files(place) for place in current)


def test_a_store_in_doubt_still_learns_of_folders_but_never_of_a_path_that_is_not_its_own(namespace, stores, operators):
    unreadable = namespace.submit(STEPS[:1], "unreadable", params={"v": "a"})
    namespace.api.patch(f"{unreadable.path}/status", {"status": {"record": {"format": 999}}})
    operators.start()
    fields = stores.make("claim")
    root = f"pvc://shared/{namespace.name}/{namespace.items(ARTIFACT_STORE)[0]['metadata']['uid']}"
    inputs = {"up": f"{root}/../x", "top": f"{root}//x", "deep": f"{root}/f/a/model/"}
    namespace.submit(STEPS[:1], "by-hand", params={"v": "a"}, suspend=True, caller={"inputs": inputs})
    passing = namespace.submit(STEPS[1:], params={"v": "a"}, **fields)
    place_of(passing, "plain")

    def status():
        return namespace.items(ARTIFACT_STORE)[0].get("status", {})

    until(lambda: passing.uid in status().get("folders", {}), "the store to learn of the folder")
    assert (status()["conditions"][0]["reason"], status()["folders"]) == ("UseUnknown", {passing.uid: "in use"})
    namespace.api.delete(passing.path)
    namespace.api.delete(unreadable.path)
    until(lambda: status()["folders"][passing.uid] != "in use", "the folder's time to start")
    assert all(folder.startswith(passing.uid) for folder in status()["folders"])
