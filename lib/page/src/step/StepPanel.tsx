import { useEffect, useRef } from "preact/hooks";

import type { Flow, Step, StepDetail, Work } from "../answers";
import { targetOf, versionOf } from "../api";
import { Action, Retry } from "../change/Action";
import { duration, sentence, took } from "../format";
import { useNow, usePoll } from "../hooks";
import { When } from "../parts/Controls";
import { LogLink } from "../parts/LogLink";
import { Notice, Trouble } from "../parts/Notice";
import { lookOf, State } from "../parts/State";
import { flowHref, hrefWith, panelOf, type Route } from "../route";
import { Items } from "./Items";
import { Locks } from "./Locks";
import { Logs } from "./Logs";
import { Saved } from "./Saved";

function Why({ work, advice }: { work: Work; advice?: string }) {
  const { tone } = lookOf(work.approval ? "WaitingForApproval" : work.state);
  return (
    <>
      {(work.reason ?? work.message) && (
        <Notice tone={tone} title={work.reason ?? ""}>
          {work.exitCode !== undefined && `(exit code ${work.exitCode})`}
          <p>{work.message}</p>
          {advice && (
            <p>
              {sentence(advice)
                .split("`")
                .map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
            </p>
          )}
        </Notice>
      )}
      {work.outdated && (
        <Notice tone="warn" title="Outdated">
          It ran under an older spec, and that run was kept.
        </Notice>
      )}
      {work.mixedTemplates && (
        <Notice tone="warn" title="Mixed templates">
          Its items were made from different versions of its JobTemplate or ConfigMaps.
        </Notice>
      )}
      {work.templateChanged && <Notice tone="idle" title="Its JobTemplate or a ConfigMap has changed since it ran." />}
    </>
  );
}

function Values({ title, values }: { title: string; values?: Record<string, string> }) {
  if (!values) return null;
  return (
    <section>
      <h3>{title}</h3>
      <dl class="outputs" tabIndex={0}>
        {Object.entries(values).map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
}

function Attempts({ attempts, now }: { attempts: StepDetail["attempts"]; now: number }) {
  return (
    <section>
      <h3>Attempts</h3>
      <ol class="entries">
        {attempts.map((attempt) => (
          <li key={attempt.job}>
            <b>#{attempt.attempt}</b> <State state={attempt.state} /> {attempt.reason}
            <span class="aside">
              {duration((attempt.ended ? Date.parse(attempt.ended) : now) - Date.parse(attempt.created))}
            </span>
            <small>
              Job <code>{attempt.job}</code>
              {attempt.pods[0]?.node && ` on ${attempt.pods[0].node}`} <LogLink url={attempt.logUrl} />
            </small>
          </li>
        ))}
      </ol>
    </section>
  );
}

function Events({ events, now }: { events: StepDetail["events"]; now: number }) {
  return (
    <section class="events">
      <h3>Events</h3>
      <ol class="entries">
        {events
          // Times are whole seconds, and the server lists the older of a tie first.
          .toReversed()
          .toSorted((one, other) => other.time.localeCompare(one.time))
          .slice(0, 30)
          .map((event, index) => (
            <li key={index}>
              <b class={event.type === "Warning" ? "urgent" : undefined}>{event.reason}</b>
              <span class="aside">
                <When time={event.time} now={now} />
              </span>
              <small>{event.message}</small>
            </li>
          ))}
      </ol>
    </section>
  );
}

function Actions({ flow, step, item, work }: { flow: Flow; step: Step; item?: string; work: Work }) {
  const request = (action: string) => ({
    ...versionOf(flow),
    action,
    steps: [item ? `${step.name}[${item}]` : step.name],
  });
  const approval = { ...versionOf(flow), action: "approve", step: step.name, shown: work.approval };
  const isApproved = flow.approved.includes(step.name);
  // Only its parent may have the steps of a sub-flow run again.
  const hasRun = !flow.root && (work.attempt > 0 || Boolean(work.startTime));
  const isGroup = step.items && !item;
  return (
    <div class="buttons">
      {work.subFlow && work.job && !flow.deletionTime && (
        <a class="button" href={flowHref({ namespace: flow.namespace, name: work.job })}>
          Open sub-flow
        </a>
      )}
      {work.approval && !item && !isApproved && <Action key="approve" primary label="Approve" request={approval} />}
      {isApproved && <span role="status">Approved. The operator has yet to see that.</span>}
      {isGroup && hasRun && step.items!.failed > 0 && (
        <Retry key="failed" primary label="Retry failed items" request={request("retry")} />
      )}
      {isGroup && hasRun && <Retry key="all" label="Rerun all items" request={request("rerunAll")} />}
      {!isGroup && hasRun && (
        <Retry
          key="retry"
          primary={work.state === "Failed"}
          label={work.state === "Failed" ? "Retry" : "Rerun"}
          request={request("retry")}
        />
      )}
      {!isGroup && hasRun && work.subFlow && work.state === "Failed" && (
        <Retry key="whole" label="Rerun all its steps" request={request("rerunAll")} />
      )}
    </div>
  );
}

export function StepPanel({ flow, step, query }: { flow: Flow; step: Step; query: Route["query"] }) {
  const now = useNow();
  const heading = useRef<HTMLHeadingElement>(null);
  const item = step.items ? query.item : undefined;
  const { data: detail, error } = usePoll("step", { ...targetOf(flow), step: step.name, item }, 2000);
  const work: Work | undefined = item ? detail?.item?.items[0] : step;
  const closed = hrefWith(panelOf(""));
  // In a dialog or a search box, Escape has a meaning of its own.
  const onKeyDown = ({ key, target }: KeyboardEvent) =>
    key === "Escape" && !(target as Element).closest("dialog, input, select") && location.assign(closed);
  useEffect(() => heading.current?.focus(), []);
  return (
    <aside class="panel" aria-label={`Step ${step.name}`} onKeyDown={onKeyDown}>
      <div class="first-screen">
        <div class="title">
          <h2 ref={heading} tabIndex={-1}>
            {item ? (
              <>
                <a href={hrefWith({ item: "", log: "" })}>{step.name}</a>[{item}]
              </>
            ) : (
              step.name
            )}
          </h2>
          <a class="button" href={closed} aria-label="Close">
            ×
          </a>
        </div>
        <Trouble error={error} />
        {work && (
          <>
            <div class="title">
              <State state={work.state} />
              <span class="muted">{took(work, now)}</span>
              <Actions flow={flow} step={step} item={item} work={work} />
            </div>
            <Why work={work} advice={flow.advice.find((advice) => advice.step === step.name)?.action} />
            <Values title="Outputs" values={work.outputs} />
            <Values title="Artifacts" values={work.artifacts} />
          </>
        )}
        {detail?.notes.map((note) => (
          <Notice key={note} tone="idle" title={note} />
        ))}
        {detail && <Locks namespace={flow.namespace} locks={detail.locks} />}
        {detail && detail.attempts.length > 0 && !step.subFlow && (
          <Logs namespace={flow.namespace} attempts={detail.attempts} wanted={[query.log, detail.log]} />
        )}
      </div>
      {step.items && !item && <Items flow={flow} step={step.name} counts={step.items} query={query} />}
      {detail && detail.attempts.length > 0 && <Attempts attempts={detail.attempts} now={now} />}
      {detail && <Saved attempts={detail.saved} />}
      {detail?.attempts.length === 0 && detail.saved.length === 0 && work?.job && (
        <p class="muted">Job {work.job} is gone, and its logs with it.</p>
      )}
      <Values title="Inputs" values={step.inputs} />
      <Values title="Output files" values={step.outputFiles} />
      {step.script && (
        <section>
          <h3>Script</h3>
          <pre class="script" tabIndex={0}>
            {step.script}
          </pre>
        </section>
      )}
      {detail && detail.events.length > 0 && <Events events={detail.events} now={now} />}
    </aside>
  );
}
