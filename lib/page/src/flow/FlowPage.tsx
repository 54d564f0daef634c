import { useMemo } from "preact/hooks";

import type { Flow, Named, Step } from "../answers";
import { Status } from "../api";
import { Allowed } from "../change/Action";
import { EditView } from "../edit/EditView";
import { took } from "../format";
import { usePoll, useRights, useTitle } from "../hooks";
import { Empty, Notice, Trouble } from "../parts/Notice";
import { lookOf, type Tone } from "../parts/State";
import { href, hrefWith, panelOf, type Route } from "../route";
import { StepPanel } from "../step/StepPanel";
import { FlowHeader } from "./FlowHeader";
import { Graph } from "./Graph";
import { History } from "./History";
import { Timeline } from "./Timeline";

// These say no more than the state does.
const routineReasons = ["WaitingForTargets", "WaitingForApproval", "Starting", "JobFailed", "BackoffLimitExceeded"];

function detailOf(step: Step): string {
  if (step.items)
    return `${step.items.succeeded}/${step.items.total}${step.items.failed ? `, ${step.items.failed} failed` : ""}`;
  if (step.outdated) return "outdated";
  if (step.reason && !routineReasons.includes(step.reason)) return step.reason;
  return [
    step.subFlow && "sub-flow",
    step.completionTime && took(step, 0),
    step.attempt > 1 && `attempt ${step.attempt}`,
    step.finally && "finally",
  ]
    .filter(Boolean)
    .join(" · ");
}

// Where the work is: at a step in trouble, or else at one that runs, is next, or ran last.
function workAmong<Node extends { state: string }>(nodes: Node[]): Node | undefined {
  const firstIn = (tone: Tone) => nodes.find((node) => lookOf(node.state).tone === tone);
  const next = nodes.find((node) => node.state === "Waiting");
  return (
    firstIn("bad") ?? firstIn("warn") ?? firstIn("busy") ?? next ?? nodes.findLast((node) => node.state !== "Skipped")
  );
}

function FlowGraph({ flow, selected }: { flow: Flow; selected?: string }) {
  const nodes = useMemo(
    () =>
      flow.steps.map((step) => ({
        ...step,
        state: step.approval ? "WaitingForApproval" : step.state,
        detail: detailOf(step),
        href: href(["flows", flow.namespace, flow.name], { step: step.name }),
      })),
    [flow],
  );
  if (nodes.length === 0) return <Empty title="This flow has no steps" />;
  return <Graph nodes={nodes} selected={selected} focus={workAmong(nodes)?.name} />;
}

function FindStep({ steps }: { steps: Step[] }) {
  const find = (input: HTMLInputElement) => {
    const wanted = input.value.trim().toLowerCase();
    const step = steps.find(({ name }) => name === wanted) ?? steps.find(({ name }) => name.includes(wanted));
    input.setCustomValidity(step ? "" : "No step has such a name");
    if (input.reportValidity()) location.assign(hrefWith(panelOf(step?.name)));
  };
  return (
    <input
      type="search"
      aria-label="Go to a step"
      placeholder="Go to a step"
      onKeyDown={(event) => event.key === "Enter" && find(event.currentTarget)}
    />
  );
}

export function FlowPage({ named, query }: { named: Named; query: Route["query"] }) {
  const { data: flow, error } = usePoll("flow", named, 600);
  const rights = useRights(named);
  useTitle(named.name);
  const isGone = error?.status === Status.notFound;
  if (!flow) {
    return (
      <main class="lists">
        <h1>{named.name}</h1>
        {isGone ? (
          <Empty title="There is no such flow">
            It shows here if it is created. <a href={href(["flows"])}>See all flows</a>
          </Empty>
        ) : (
          <Trouble error={error} />
        )}
        {(!error || error.status === Status.notLoaded) && <Empty title="Loading…" />}
      </main>
    );
  }

  const views = [
    ["", "Graph"],
    ["timeline", "Timeline"],
    ["history", "History"],
    ...(rights?.edit && !flow.root && !flow.deletionTime ? [["edit", "Edit"]] : []),
  ];
  const view = views.find(([name]) => name === query.view)?.[0] ?? "";
  const step = view === "edit" ? undefined : flow.steps.find(({ name }) => name === query.step);
  return (
    <main class="flow">
      <Allowed.Provider value={rights && !isGone ? { ...rights, edit: rights.edit && !flow.deletionTime } : {}}>
        {isGone ? (
          <Notice tone="warn" title="This flow has been deleted.">
            This is how it last looked.
          </Notice>
        ) : (
          <Trouble error={error} />
        )}
        <FlowHeader flow={flow} />
        <div class="tabs">
          <nav aria-label="Views">
            {views.map(([name, title]) => (
              <a key={name} href={hrefWith({ view: name })} aria-current={name === view ? "page" : undefined}>
                {title}
              </a>
            ))}
          </nav>
          {view !== "edit" && <FindStep steps={flow.steps} />}
        </div>
        <div class="workspace">
          {view === "" && <FlowGraph flow={flow} selected={step?.name} />}
          {view === "timeline" && <Timeline key={flow.uid} flow={flow} page={query.rows} />}
          {view === "history" && <History key={flow.uid} flow={flow} />}
          {view === "edit" && <EditView flow={flow} />}
          {step && <StepPanel key={`${flow.uid}/${step.name}[${query.item}]`} flow={flow} step={step} query={query} />}
        </div>
      </Allowed.Provider>
    </main>
  );
}
