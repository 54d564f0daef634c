import { useContext, useMemo, useState } from "preact/hooks";

import type { Flow, Preview, Problem, StepPlan } from "../answers";
import { Status } from "../api";
import { Changes, withInner } from "../change/Changes";
import { Sender } from "../change/Sender";
import { Graph, type GraphNode } from "../flow/Graph";
import { count, sentence } from "../format";
import { Dialog } from "../parts/Dialog";
import { Empty, Notice, Trouble } from "../parts/Notice";
import { hrefWith } from "../route";
import { useDraft } from "./draft";
import { Editor } from "./Editor";
import { Overtaken } from "./Overtaken";
import { Parameters, useParameters } from "./Parameters";
import { editOf, usePreview } from "./preview";

const mostListed = 100;
const noProblems: Problem[] = [];

function nodesOf(flow: Flow, plan?: Preview["plan"]): GraphNode[] {
  if (!plan) return flow.steps.map(({ name, after, state }) => ({ name, after, state: "keep", detail: state }));
  const targets = new Map([...flow.steps, ...plan.graph].map((step) => [step.name, step.after]));
  return plan.steps.map((step) => ({
    name: step.name,
    after: targets.get(step.name) ?? [],
    state: step.action,
    detail: step.cancelsJob ? "cancels its job" : (step.reason ?? step.state ?? ""),
  }));
}

function Problems(props: { problems: Problem[]; isWarning?: boolean; onShow: (problem: Problem) => void }) {
  return (
    <ol class="entries">
      {props.problems.slice(0, mostListed).map((problem, index) => (
        <li key={index}>
          <button class={props.isWarning ? "link" : "link urgent"} onClick={() => props.onShow({ ...problem })}>
            Line {problem.line ?? 1}
          </button>{" "}
          {props.isWarning && "Warning: "}
          <code>{problem.field}</code> {problem.message}
        </li>
      ))}
    </ol>
  );
}

function summaryOf({ errors, plan }: Preview): string {
  if (plan && !plan.applies) return "No field has changed.";
  const kept = plan?.steps.filter((step) => step.action === "keep").length ?? 0;
  const effect = plan && `${count(plan.steps.length - kept, "step")} affected, ${kept} kept`;
  return [errors.length > 0 && count(errors.length, "error"), effect].filter(Boolean).join("; ");
}

// What the user is asked to confirm. It stays as it was shown, while the preview goes on changing.
interface Costs {
  cancelled: StepPlan[];
  blocked: Problem[];
}

function Confirmation({ costs, onConfirm, onClose }: { costs: Costs; onConfirm: () => void; onClose: () => void }) {
  const cancels = costs.cancelled.length > 0;
  return (
    <Dialog
      title={cancels ? "Cancel running work?" : "Apply, though steps cannot start?"}
      confirm={cancels ? "Apply and cancel" : "Apply anyway"}
      onConfirm={onConfirm}
      onClose={onClose}
    >
      <Changes plans={costs.cancelled} />
      {costs.blocked.slice(0, mostListed).map(({ message }) => (
        <p key={message}>{sentence(message)}</p>
      ))}
    </Dialog>
  );
}

export function EditView({ flow }: { flow: Flow }) {
  const { draft, failure, unsaved, isDirty, isOvertaken, replace, forget } = useDraft(flow);
  const setText = (text: string) => replace({ ...draft!, text });
  const form = useParameters(draft?.text ?? "", setText);
  const { preview, error, isCurrent } = usePreview(flow, isDirty && !isOvertaken ? draft : undefined);
  const { send, isBusy } = useContext(Sender);
  const [shown, setShown] = useState<Problem>();
  const [question, setQuestion] = useState<Costs>();
  const { errors = noProblems, warnings = noProblems, notes, plan } = preview ?? {};
  const nodes = useMemo(() => nodesOf(flow, plan), [flow, plan]);
  if (!draft) return <Empty title={failure ? sentence(failure) : "Loading…"} />;

  const changes = withInner(plan?.steps.filter((step) => step.action !== "keep") ?? []);
  const costs = { cancelled: changes.filter((step) => step.cancelsJob), blocked: errors };
  const apply = async ({ cancelled }: Costs) => {
    const steps = cancelled.map(({ name }) => name);
    if (!(await send("edit", { ...editOf(flow, draft), steps, result: plan?.result }))) return;
    forget(draft);
    location.assign(hrefWith({ view: "" }));
  };
  const discard = () => {
    form.reset();
    setText(draft.base);
  };
  const [unreadable] = form.unreadable.keys();
  let summary = "Change a parameter or the YAML to see what would run again.";
  if (isDirty) summary = isOvertaken || error ? "" : "Planning…";
  if (isCurrent && preview) summary = summaryOf(preview);
  if (unreadable) summary = `Nothing can be applied until ${unreadable} is a list.`;

  return (
    <div class="edit">
      <div class="source">
        <Parameters form={form} />
        <Editor
          base={draft.base}
          text={draft.text}
          errors={errors}
          warnings={warnings}
          shown={shown}
          onChange={setText}
        />
      </div>
      <div class="preview">
        <Graph nodes={nodes} focus={changes[0]?.name} />
        <section class="plan" aria-label="What this edit does" tabIndex={0}>
          {failure && <Notice tone="warn" title={sentence(failure)} />}
          {unsaved && isDirty && (
            <Notice tone="warn" title="Only this tab has your latest changes.">
              {sentence(unsaved)}
            </Notice>
          )}
          {isOvertaken && <Overtaken flow={flow} draft={draft} onMerged={replace} />}
          {error?.status !== Status.conflict && <Trouble error={error} />}
          <div class="title">
            <strong role="status">{summary}</strong>
            <div class="buttons">
              <button disabled={!isDirty && !unreadable} onClick={discard}>
                Discard
              </button>
              <button
                class="primary"
                disabled={!isCurrent || !plan?.applies || Boolean(unreadable) || isBusy}
                onClick={() => (costs.cancelled.length + errors.length > 0 ? setQuestion(costs) : void apply(costs))}
              >
                Apply
              </button>
            </div>
          </div>
          {notes && (
            <Notice tone="warn" title="">
              <p>{notes.trim()}</p>
            </Notice>
          )}
          {errors.length > 0 && <Problems problems={errors} onShow={setShown} />}
          {warnings.length > 0 && <Problems problems={warnings} isWarning onShow={setShown} />}
          <Changes plans={changes} />
        </section>
      </div>
      {question && (
        <Confirmation costs={question} onConfirm={() => void apply(question)} onClose={() => setQuestion(undefined)} />
      )}
    </div>
  );
}
