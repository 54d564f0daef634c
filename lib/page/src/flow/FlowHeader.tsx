import type { Flow, Step } from "../answers";
import { versionOf } from "../api";
import { Action, Retry, Run } from "../change/Action";
import { count, sentence, shorten, took } from "../format";
import { useNow } from "../hooks";
import { Progress } from "../parts/Bar";
import { When } from "../parts/Controls";
import { Notice } from "../parts/Notice";
import { lookOf, State } from "../parts/State";
import { href, hrefWith, panelOf } from "../route";

const longestCause = 110;

function Actions({ flow }: { flow: Flow }) {
  const request = (action: string) => ({ ...versionOf(flow), action });
  const hasEnded = ["Succeed", "Failed"].includes(flow.phase);
  const hasFailed =
    flow.status === "TimedOut" ||
    flow.steps.some((step) => step.state === "Failed" || (step.state !== "Succeeded" && step.items?.failed));
  const live = flow.steps.reduce(
    (jobs, step) => jobs + (step.items?.running ?? Number(lookOf(step.state).tone === "busy")),
    0,
  );
  return (
    <div class="buttons">
      {hasFailed && !flow.stopped && <Retry key="retry" primary label="Retry failed" request={request("retry")} />}
      {(flow.suspended || flow.stopped) && <Action key="resume" primary label="Resume" request={request("resume")} />}
      {!hasEnded && !flow.suspended && <Action key="suspend" label="Suspend" request={request("suspend")} />}
      {(!hasEnded || live > 0) && !flow.stopped && (
        <Action
          key="stop"
          label="Stop"
          request={request("stop")}
          warning={`This cancels ${count(live, "live job")}, and skips the steps that wait. Handlers still run.`}
        />
      )}
      {!flow.deletionTime && <Run key="again" label="Run again" request={request("runAgain")} />}
    </div>
  );
}

function StepLink({ step }: { step: Step }) {
  return <a href={hrefWith({ view: "", ...panelOf(step.name) })}>{step.name}</a>;
}

// Names the first step that has failed, since the graph may show only a part of the flow.
function Failure({ flow }: { flow: Flow }) {
  const failed = flow.steps.filter((step) => step.state === "Failed");
  const [first, ...others] = [...failed, ...flow.steps.filter((step) => step.state !== "Failed" && step.items?.failed)];
  if (!first || flow.phase === "Succeed") return null;
  const why = first.state === "Failed" ? first.message || first.reason : `${count(first.items!.failed, "item")} failed`;
  return (
    <Notice tone="bad" title="Failed:">
      <StepLink step={first} />
      {others.length > 0 && ` and ${count(others.length, "other step")}`}
      {why && <span class="muted"> · {shorten(why, longestCause)}</span>}
    </Notice>
  );
}

export function FlowHeader({ flow }: { flow: Flow }) {
  const now = useNow();
  const unapproved = flow.steps.filter((step) => step.approval && !flow.approved.includes(step.name));
  return (
    <header class="flow-header">
      <div class="title">
        <h1>
          <a href={href(["flows"], { namespace: flow.namespace })}>{flow.namespace}</a> /{" "}
          {flow.parents.toReversed().map(({ name, step }) => (
            <span key={name}>
              <a href={href(["flows", flow.namespace, name], { step })}>{name}</a> /{" "}
            </span>
          ))}
          {flow.name}
        </h1>
        <State state={flow.status} />
        {!flow.root && <Actions flow={flow} />}
      </div>
      <dl class="facts">
        <div>
          <dt>Progress</dt>
          <dd>
            <Progress progress={flow.progress} status={flow.status} />
          </dd>
        </div>
        {flow.startTime && (
          <div>
            <dt>Started</dt>
            <dd>
              <When time={flow.startTime} now={now} />
            </dd>
          </div>
        )}
        {flow.startTime && (
          <div>
            <dt>Duration</dt>
            <dd>{took(flow, now)}</dd>
          </div>
        )}
        {flow.generation > 1 && flow.lastEdit && (
          <div>
            <dt>Last edit</dt>
            <dd>{flow.lastEdit}</dd>
          </div>
        )}
        {Object.entries({ ...flow.artifacts, ...flow.outputs }).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd title={value}>{shorten(value, longestCause)}</dd>
          </div>
        ))}
        {!flow.observed && (
          <div>
            <dt>Operator</dt>
            <dd>has yet to see this spec</dd>
          </div>
        )}
      </dl>
      {flow.deletionTime && (
        <Notice tone="idle" title="This flow has been deleted.">
          That was <When time={flow.deletionTime} now={now} />. This is from its history.
        </Notice>
      )}
      {flow.root && (
        <Notice tone="idle" title="This is a sub-flow.">
          Edit, retry or stop it through <a href={href(["flows", flow.namespace, flow.root])}>{flow.root}</a>.
        </Notice>
      )}
      {flow.deleting && <Notice tone="warn" title="This flow is being deleted." />}
      {flow.errors.slice(0, 3).map((error) => (
        <Notice key={error} tone="bad" title="Nothing starts:">
          {sentence(error)}
        </Notice>
      ))}
      <Failure flow={flow} />
      {unapproved.slice(0, 3).map((step) => (
        <Notice key={step.name} tone="warn" title="Needs approval:">
          <StepLink step={step} />
        </Notice>
      ))}
    </header>
  );
}
