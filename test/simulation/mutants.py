"""Builds the simulation with each of some deliberate faults, and fails unless it catches them all."""

import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
HISTORIES = 20_000  # it stops at the first that fails
LONGEST_SECONDS = 600  # a fault can send the planner round in circles


@dataclass(frozen=True)
class Mutant:
    fault: str
    file: str  # under lib
    right: str
    wrong: str
    mode: str = "steps"


MUTANTS = [
    Mutant("an attempt does not wait for the job before it", "plan/run/holds.cpp",
           "if (pass.occupied(record) || (node.is_item()", "if ((node.is_item()"),
    Mutant("an attempt does not wait for the pods before it", "controller/act/job_starter.cpp",
           "if (!previous_pods_.have_stopped(node, cache_.of(context_.key()))) {", "if (false) {"),
    Mutant("a job is deleted before the record holds it", "plan/run/cleanup.cpp",
           "if (!pass.record.is_stored(id, pass.in.stored)) {", "if (false) {"),
    Mutant("a changed patch reruns nothing", "plan/stale/definition_change.cpp",
           "if (!same_patch(recorded, wanted, step))", "if (false && !same_patch(recorded, wanted, step))"),
    Mutant("staleness does not spread to descendants", "plan/stale/stale_traces.cpp",
           "return !walk.mark(other).stale && follows(node, other);", "return &other != &node;"),
    Mutant("any forced rerun takes along what follows any skip", "plan/stale/walk.cpp",
           "mark(node).forced || forced,", "mark(node).forced || forced || result.changes.size() > 1,"),
    Mutant("a step starts on an output that is not stored", "plan/run/store_first.cpp",
           "node.run.outputs || node.stopped()", "node.stopped()"),
    Mutant("a flow does not follow its templates", "plan/stale/templates.cpp",
           "pass.record.change_flow().recheck = true;", ""),
    Mutant("a suspended flow starts jobs", "plan/run/holds.cpp",
           "if (pass.suspended()) return Hold::Suspended;", ""),
    Mutant("a step's timeout counts from its job's creation", "plan/policy/timeouts.cpp",
           "node.run.was_running ? node.run.running_since : created", "created"),
    Mutant("a finally step does not wait for the others", "plan/judge/counters.cpp",
           "standing.unfinished() && finally);", "standing.unfinished());"),
    Mutant("an approval carries over to a rerun of its target", "plan/judge/approval.cpp",
           'work += fmt::format("/{}:{}", node, run);', ";"),
    Mutant("a suspended flow cannot be stopped", "plan/run/cleanup.cpp",
           "if (!pass.may_cancel(node))", "if (pass.spec().suspend)"),
    Mutant("an upgrade takes a patch for changed", "store/codec/format_1.cpp",
           "mark_inexact()", 'add(model::Definition::Part::Patch, "")'),
    Mutant("a step that waited for all items is kept when one is added", "plan/stale/stale_conclusions.cpp",
           "if (holds) return;", "if (holds || !has_rerun_items) return;", "sweeps"),
    Mutant("an item stays in the backlog when its twin leaves", "plan/edit/items.cpp",
           "if ((is_known || !is_halted) && !needs_node(index, position, key)) {", "if (true) {", "sweeps"),
    Mutant("a key leaves out the outputs of targets", "plan/reuse/reuse.cpp",
           "name, value.size(), value);", "name, 0, 0);", "reuse"),
    Mutant("an item starts from a template that was edited after the first", "controller/sources/template_pins.cpp",
           "was_rerun_for_it || !has_started(item.group)", "was_rerun_for_it || true", "pins"),
    Mutant("a TTL deletes a flow whose time its schedule has not stored", "controller/schedules/schedules.cpp",
           "return !runner->second.has_stored(*time);", "return false;", "schedules"),
    Mutant("a lock is free while the pods of a deleted job still run", "controller/locks/locks.cpp",
           "add(state.pods);", "", "locks"),
    Mutant("a step passes one that waits for two locks", "controller/locks/lock_line.cpp",
           "++tallies[name].ahead;", "", "locks"),
    Mutant("a child's status from before its edit is taken for its result", "jobs/sub_flow/read_child.cpp",
           'at(object, "metadata", "generation");', 'at(status, "observedGeneration");', "trees"),
    Mutant("a child that was edited by hand succeeds for its parent", "jobs/sub_flow/read_child.cpp",
           "digest_of_work(spec) !=", "false && digest_of_work(spec) !=", "trees"),
    Mutant("a child that is suspended before it reruns succeeds for its parent", "jobs/sub_flow/read_child.cpp",
           "job.is_suspended && has_put_off_reruns(status)", "false", "trees"),
    Mutant("an edit of a child can land twice", "jobs/sub_flow/render_child.cpp",
           'write_operation(out, "test", pointer_to(', 'if (false) write_operation(out, "test", pointer_to(', "trees"),
    Mutant("a folder is deleted while a stored result names it", "controller/artifacts/folder_survey.cpp",
           "needed_.merge(sources_.results.artifact_folders(ns_));", "", "artifacts"),
    Mutant("folders are deleted while a restored flow waits for its status", "controller/artifacts/folder_survey.cpp",
           "if (cached.awaited_restore ||", "if (", "artifacts"),
    Mutant("the folder of a failed attempt is never deleted", "controller/artifacts/folder_survey.cpp",
           "store.use.written.insert(folder_of(attempt));", ";", "artifacts"),
    Mutant("a bare pod is released before its end is stored", "controller/kinds/pod_finalizers.cpp",
           "if (is_unread || !records_.holds(node)) {", "if (false) {", "pods"),
    Mutant("a bare pod that was told to stop succeeds if it exits with 0", "jobs/built_in/bare_pod.cpp",
           "if (end.evicted_before_end || was_deleted_while_running(pod))", "if (false)", "pods"),
    Mutant("a new process deletes a Job whose pod has succeeded", "plan/run/cleanup.cpp",
           "return job.is_decided_by_pod &&", "return false &&", "pods"),
]


def last_command(target: str) -> str:
    commands = subprocess.check_output(["ninja", "-C", BUILD, "-t", "commands", "-s", target], text=True)
    return commands.splitlines()[-1]


def build(mutant: Mutant, folder: Path) -> Path:
    """Compiles one changed file, and links it ahead of the library that holds the right one."""
    original = ROOT / "lib" / mutant.file
    text = original.read_text()
    if mutant.right not in text:
        sys.exit(f"lib/{mutant.file} no longer has: {mutant.right}")
    source, compiled, program = folder / original.name, folder / "mutant.o", folder / "simulate"
    source.write_text(text.replace(mutant.right, mutant.wrong))

    library = mutant.file.partition("/")[0]
    words = shlex.split(last_command(f"lib/CMakeFiles/jobflow_{library}.dir/{mutant.file}.o"))
    subprocess.run([*words[:words.index("-MD")], "-w", "-c", source, "-o", compiled], cwd=BUILD, check=True)
    # The right file may be linked too, for an inline function that it holds. The first definition then wins.
    ahead = shlex.join([str(compiled), "-Wl,--allow-multiple-definition", "-o", str(program)])
    link = last_command("bin/simulate").replace("-o bin/simulate", ahead)
    subprocess.run(link, shell=True, cwd=BUILD, check=True)
    return program


def is_caught(mutant: Mutant) -> bool:
    with tempfile.TemporaryDirectory() as folder:
        program = build(mutant, Path(folder))
        run = subprocess.run([program, mutant.mode, "--histories", str(HISTORIES)], capture_output=True, text=True,
                             check=False, timeout=LONGEST_SECONDS)
    verdict = next((line for line in run.stderr.splitlines() if "--seed" in line), "")
    # A history that fails without the fault too shows nothing.
    if verdict and subprocess.run([BUILD / "bin/simulate", *verdict.rpartition("simulate ")[2].split()],
                                  capture_output=True, check=False).returncode != 0:
        verdict = ""
    print(f"{mutant.fault}\n  {verdict.replace('FAILED', 'caught') or 'MISSED'}", flush=True)
    return bool(verdict)


if __name__ == "__main__":
    with ThreadPoolExecutor(2) as pool:
        sys.exit(0 if all(list(pool.map(is_caught, MUTANTS))) else 1)
