"""A valid JobFlow spec that changes at random, as a user's file does."""

from random import Random

from cluster.api import Json
from integration.support.builders import patched

# A step waits only for steps earlier in the alphabet, so there is never a cycle.
NAMES = "abcdefg"
TEMPLATES = ("one", "other")


class RandomSpec:
    def __init__(self, random: Random) -> None:
        self._random = random
        self._steps: dict[str, Json] = {}
        self._removed: dict[str, Json] = {}
        self._policies: Json = {"updatePolicy": "Rerun", "suspend": False, "failurePolicy": {"action": "Stop"}}
        self._params = {"p": 0, "q": 0}
        for _ in range(random.randint(3, 6)):
            self._add()
            self._use_param()
        self._change_policy()

    def spec(self) -> Json:
        steps = []
        for name, step in self._steps.items():
            targets = [target for target in step["dependsOn"]["targets"]
                       if target in self._steps and self._steps[target].get("finally") == step.get("finally")]
            steps.append({**step, "name": name, "dependsOn": {**step["dependsOn"], "targets": targets}})
            if not targets:
                del steps[-1]["dependsOn"]
        return {"flows": steps, "params": dict(self._params), **self._policies}

    def edit(self) -> None:
        edits = [self._add, self._remove, self._rewire, self._patch, self._patch, self._switch_template,
                 self._set_rerun, self._change_policy, self._reorder, self._use_param, self._set_param,
                 self._set_param, self._set_if, self._move, self._make_finally]
        for _ in range(self._random.randint(1, 3)):
            self._random.choice(edits)()
        self._policies["suspend"] = self._random.random() < 0.15
        self._policies["stop"] = self._random.random() < 0.1

    def follow_templates(self) -> None:
        self._policies["templatePolicy"] = "Follow"

    def _any_name(self) -> str:
        return self._random.choice(list(self._steps))

    def _depends_on(self, name: str) -> Json:
        conditions: list[Json] = [{}, {}, {}, {}, {"strategy": "Any"}, {"when": "Failed"}, {"when": "Finished"}]
        return {"targets": [other for other in NAMES if other < name and self._random.random() < 0.45],
                **self._random.choice(conditions)}

    def _add(self) -> None:
        if free := [name for name in NAMES if name not in self._steps]:
            name = self._random.choice(free)
            self._steps[name] = self._removed.get(name, {"template": TEMPLATES[0], "dependsOn": self._depends_on(name)})

    def _remove(self) -> None:
        if len(self._steps) > 2:
            name = self._any_name()
            self._removed[name] = self._steps.pop(name)

    def _rewire(self) -> None:
        name = self._any_name()
        self._steps[name]["dependsOn"] = self._depends_on(name)

    def _patch(self) -> None:
        self._steps[self._any_name()].update(patched(image=f"busybox:1.{self._random.randrange(3)}"))

    def _any_param(self) -> str:
        return self._random.choice(list(self._params))

    def _use_param(self) -> None:
        self._steps[self._any_name()]["env"] = {"A": self._random.choice([f"$(params.{self._any_param()})", "0"])}

    def _set_param(self) -> None:
        self._params[self._any_param()] = self._random.randrange(3)

    def _set_if(self) -> None:
        value = f"$(params.{self._any_param()})"
        self._steps[self._any_name()]["if"] = [{"value": value, "operator": "Lt", "values": [2]}]

    def _move(self) -> None:
        self._steps[self._any_name()]["pod"] = {"nodeSelector": {"pool": self._random.choice("xyz")}}

    def _make_finally(self) -> None:
        self._steps[self._any_name()]["finally"] = True

    def _switch_template(self) -> None:
        self._steps[self._any_name()]["template"] = self._random.choice(TEMPLATES)

    def _set_rerun(self) -> None:
        self._steps[self._any_name()]["rerun"] = self._random.randrange(4)

    def _change_policy(self) -> None:
        self._policies["updatePolicy"] = self._random.choice(["Rerun"] * 4 + ["KeepStarted", "Reject"])
        self._policies["templatePolicy"] = self._random.choice(["Pin", "Follow"])
        self._policies["failurePolicy"] = {"action": self._random.choice(["Stop", "Continue", "Cancel"])}

    def _reorder(self) -> None:
        self._steps = dict(self._random.sample(list(self._steps.items()), len(self._steps)))
