import { useMemo } from "preact/hooks";

import type { FlowRow, Lists } from "../answers";
import { elapsed, took } from "../format";
import { useNow } from "../hooks";
import { doneShare, Progress } from "../parts/Bar";
import { Choice, firstOfPage, Pager, pageSize, Search, When } from "../parts/Controls";
import { Empty } from "../parts/Notice";
import { lookOf, State } from "../parts/State";
import { flowHref, href, hrefWith, type Route } from "../route";
import { matches, needsAttention } from "./search";

const filters: [string, string, (flow: FlowRow) => boolean][] = [
  ["", "All", () => true],
  ["attention", "Needs attention", needsAttention],
  ["running", "Running", (flow) => lookOf(flow.status).tone === "busy"],
  ["succeeded", "Succeeded", (flow) => flow.status === "Succeed"],
  ["failed", "Failed", (flow) => ["Failed", "TimedOut", "Stopped"].includes(flow.status)],
];

const orders: Record<string, (flow: FlowRow) => string | number> = {
  Name: (flow) => flow.name,
  Status: (flow) => lookOf(flow.status).word,
  Progress: (flow) => doneShare(flow.progress),
  Created: (flow) => flow.creationTimestamp,
  Duration: (flow) => elapsed(flow, Date.now()) ?? 0,
};

function sorted(flows: FlowRow[], sort: string): FlowRow[] {
  const key = orders[sort.replace("-", "")] ?? (() => 0);
  const sign = sort.startsWith("-") ? -1 : 1;
  const keyed = flows.map((flow) => ({ flow, by: key(flow) }));
  return keyed
    .sort((one, other) => sign * (Number(one.by > other.by) - Number(one.by < other.by)))
    .map(({ flow }) => flow);
}

function Heading({ title, sort }: { title: string; sort: string }) {
  const direction = sort === title ? "ascending" : sort === `-${title}` ? "descending" : undefined;
  return (
    <th scope="col" aria-sort={direction} class={title.toLowerCase()}>
      <a href={hrefWith({ sort: sort === title ? `-${title}` : title, page: "" })}>{title}</a>
    </th>
  );
}

function Row({ flow, now }: { flow: FlowRow; now: number }) {
  return (
    <tr>
      <td class="name">
        <a href={flowHref(flow)}>{flow.name}</a>
        <small>{flow.namespace}</small>
      </td>
      <td>
        <State state={flow.status} />
      </td>
      <td class="progress">
        <Progress progress={flow.progress} status={flow.status} />
      </td>
      <td class="created">
        <When time={flow.creationTimestamp} now={now} />
      </td>
      <td class="duration">{took(flow, now)}</td>
      <td
        class={`headline ${flow.hasFailure || ["Invalid", "Blocked"].includes(flow.status) ? "urgent" : ""}`}
        title={flow.headline}
      >
        {flow.headline}
      </td>
    </tr>
  );
}

export function FlowList({ lists, query }: { lists: Lists; query: Route["query"] }) {
  const now = useNow();
  const { search = "", namespace, schedule, show = "", sort = "-Created" } = query;
  const flows = useMemo(() => {
    if (query.of === "deleted") return lists.deletedFlows;
    return lists.flows.filter((flow) => Boolean(flow.root) === (query.of === "children"));
  }, [lists, query.of]);
  const hasOthers = lists.deletedFlows.length > 0 || lists.flows.some((flow) => flow.root) || Boolean(query.of);
  const found = useMemo(() => {
    const isWanted = (flow: FlowRow) =>
      (!namespace || flow.namespace === namespace) &&
      (!schedule || flow.schedule === schedule) &&
      matches(flow, search);
    return sorted(flows.filter(isWanted), sort);
  }, [flows, search, namespace, schedule, sort]);
  if (flows.length === 0 && !hasOthers)
    return (
      <Empty title="No flows yet">
        A flow shows here as soon as you <code>kubectl apply</code> it.
      </Empty>
    );

  const shown = found.filter(filters.find(([name]) => name === show)?.[2] ?? (() => true));
  const first = firstOfPage(query.page, shown.length);
  const namespaces = [...new Set(flows.map((flow) => flow.namespace))];
  return (
    <>
      <div class="toolbar">
        <nav class="chips" aria-label="Filter by status">
          {filters.map(([name, title, holds]) => (
            <a key={name} href={hrefWith({ show: name, page: "" })} aria-current={name === show}>
              {title} <b>{found.filter(holds).length}</b>
            </a>
          ))}
          {schedule && (
            <a href={hrefWith({ schedule: "" })} aria-current>
              Schedule {schedule} ×
            </a>
          )}
        </nav>
        {hasOthers && (
          <Choice
            option="of"
            value={query.of}
            label="Which flows"
            choices={[
              ["", "Flows"],
              ["children", "Sub-flows"],
              ["deleted", "Deleted flows"],
            ]}
          />
        )}
        <Choice
          option="namespace"
          value={namespace}
          label="Namespace"
          choices={[["", "All namespaces"], ...namespaces.map((name): [string, string] => [name, name])]}
        />
        <Search option="search" value={search} label="Search flows" />
      </div>
      {shown.length === 0 ? (
        <Empty title="No flow matches">
          <a href={href(["flows"])}>Show all flows</a>
        </Empty>
      ) : (
        <table class="card flows">
          <thead>
            <tr>
              {Object.keys(orders).map((title) => (
                <Heading key={title} title={title} sort={sort} />
              ))}
              <th scope="col" class="headline">
                Steps
              </th>
            </tr>
          </thead>
          <tbody>
            {shown.slice(first, first + pageSize).map((flow) => (
              <Row key={`${flow.namespace}/${flow.name}`} flow={flow} now={now} />
            ))}
          </tbody>
        </table>
      )}
      <Pager first={first} total={shown.length} />
    </>
  );
}
