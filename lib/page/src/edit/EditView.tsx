import { useEffect, useMemo, useState } from "preact/hooks";

import { type ApiError, call, type Flow, type Preview, type Problem, Status, type StepPlan, targetOf } from "../api";
import { Graph, type GraphNode } from "../flow/Graph";
import { count, sentence } from "../format";
import { Dialog } from "../parts/Action";
import { Empty, Notice, Trouble } from "../parts/Notice";
import { State } from "../parts/State";
import { hrefWith } from "../route";
import { type Draft, useDraft } from "./draft";
import { Editor } from "./Editor";
import { Parameters } from "./Parameters";

const typingPause = 350;
const refreshInterval = 3000;
const mostListed = 100;
const noProblems: Problem[] = [];

// Steps start and end meanwhile, so the preview is asked for again and again.
function usePreview(flow: Flow, draft: Draft | null) {
  const [answer, setAnswer] = useState<{ of?: Draft; preview?: Preview; error?: ApiError }>({});
  useEffect(() => {
    if (!draft) return setAnswer({});
    let wanted = true;
    const ask = async () => {
      const began = performance.now();
      const next = await call("edit", {
        ...targetOf(flow),
        generation: draft.generation,
        text: draft.text,
        dryRun: true,
      }).then(
        (preview) => ({ preview }),
        (error: ApiError) => ({ error }),
      );
      if (!wanted) return;
      setAnswer({ of: draft, ...next });
      timer = window.setTimeout(() => void ask(), Math.max(refreshInterval, 4 * (performance.now() - began)));
    };
    let timer = window.setTimeout(() => void ask(), typingPause);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [draft]);
  return { ...answer, isCurrent: answer.of === draft };
}

function nodesOf(flow: Flow, preview?: Preview): GraphNode[] {
  const plans = preview?.flows?.[0]?.steps;
  if (!plans) return flow.steps.map(({ name, after, state }) => ({ name, after, state: "keep", detail: state }));
  const targets = new Map([...flow.steps, ...(preview.graph ?? [])].map((step) => [step.name, step.after]));
  return plans.map((plan) => ({
    name: plan.name,
    after: targets.get(plan.name) ?? [],
    state: plan.action,
    detail: plan.cancelsJob ? "cancels its job" : (plan.reason ?? plan.state ?? ""),
  }));
}

function Changes({ plans }: { plans: StepPlan[] }) {
  return (
    <ol class="entries">
      {plans.slice(0, mostListed).map((plan) => (
        <li key={plan.name}>
          <State state={plan.action} /> <b>{plan.name}</b> <span class="muted">{plan.reason}</span>
        </li>
      ))}
      {plans.length > mostListed && <li>and {plans.length - mostListed} more</li>}
    </ol>
  );
}

function Problems({ problems, onShow }: { problems: Problem[]; onShow: (problem: Problem) => void }) {
  return (
    <ol class="entries">
      {problems.slice(0, mostListed).map((problem, index) => (
        <li key={index}>
          <button class="link urgent" onClick={() => onShow({ ...problem })}>
            Line {problem.line ?? 1}
          </button>{" "}
          <code>{problem.field}</code> {problem.message}
        </li>
      ))}
    </ol>
  );
}

export function EditView({ flow }: { flow: Flow }) {
  const { draft, failure, isDirty, isOvertaken, setText, discard, markApplied, mergeTheirs } = useDraft(flow);
  const { preview, error, isCurrent } = usePreview(flow, isDirty && !isOvertaken ? draft : null);
  const [shown, setShown] = useState<Problem>();
  const [asks, setAsks] = useState(false);
  const [refusal, setRefusal] = useState("");
  const nodes = useMemo(() => nodesOf(flow, preview), [flow, preview]);
  if (!draft) return <Empty title={failure ? sentence(failure) : "Loading…"} />;

  const problems = preview?.errors ?? noProblems;
  const plan = preview?.flows?.[0];
  const changes = plan?.steps.filter((step) => step.action !== "keep") ?? [];
  const cancelled = changes.filter((step) => step.cancelsJob);
  const apply = async () => {
    try {
      const { errors } = await call("edit", { ...targetOf(flow), generation: draft.generation, text: draft.text });
      if (errors[0]) return setRefusal(errors[0].message);
      markApplied();
      location.assign(hrefWith({ view: "" }));
    } catch (thrown) {
      setRefusal((thrown as Error).message);
    }
  };
  let summary = "Change a parameter or the YAML to see what would run again.";
  if (isDirty) summary = isOvertaken ? "" : "Planning…";
  if (isCurrent && problems.length > 0) summary = count(problems.length, "error");
  if (isCurrent && plan)
    summary = `${count(changes.length, "step")} affected, ${plan.steps.length - changes.length} kept`;

  return (
    <div class="edit">
      <div class="source">
        <Parameters text={draft.text} onChange={setText} />
        <Editor text={draft.text} problems={problems} shown={shown} onChange={setText} />
      </div>
      <div class="preview">
        <Graph nodes={nodes} />
        <section class="plan" aria-label="What this edit does" tabIndex={0}>
          {failure && <Notice tone="warn" title={sentence(failure)} />}
          {isOvertaken && (
            <Notice tone="warn" title="Someone else has changed this flow.">
              Your draft is kept. <button onClick={() => void mergeTheirs()}>Merge their change into it</button>
            </Notice>
          )}
          {error?.status !== Status.conflict && <Trouble error={error} />}
          <div class="title">
            <strong role="status">{summary}</strong>
            <div class="buttons">
              <button disabled={!isDirty} onClick={discard}>
                Discard
              </button>
              <button
                class="primary"
                disabled={!isCurrent || plan?.action !== "update"}
                onClick={() => (cancelled.length > 0 ? setAsks(true) : void apply())}
              >
                Apply
              </button>
            </div>
          </div>
          {problems.length > 0 ? <Problems problems={problems} onShow={setShown} /> : <Changes plans={changes} />}
          {preview?.notes && <small>{preview.notes}</small>}
        </section>
      </div>
      {asks && (
        <Dialog
          title="Cancel running work?"
          confirm="Apply and cancel"
          onConfirm={() => void apply()}
          onClose={() => setAsks(false)}
        >
          <Changes plans={cancelled} />
        </Dialog>
      )}
      {refusal && (
        <Dialog title="Nothing was changed" onClose={() => setRefusal("")}>
          <p>{sentence(refusal)} Your draft is kept.</p>
        </Dialog>
      )}
    </div>
  );
}
