import type { Scope } from "../answers";
import { Status } from "../api";
import { usePoll, useTitle } from "../hooks";
import { Empty, Trouble } from "../parts/Notice";
import type { Route } from "../route";
import { FlowList } from "./FlowList";
import { ScheduleList } from "./ScheduleList";

function troubleOf(scopes: Scope[]) {
  const failed =
    scopes.find((scope) => scope.error && scope.code !== Status.forbidden) ?? scopes.find((scope) => scope.error);
  // A namespace that was only tried is no news while others can be read.
  if (!failed?.error || (failed.code === Status.forbidden && scopes.some((scope) => !scope.error))) return undefined;
  if (failed.code === Status.notFound)
    return { status: Status.notFound, message: "The cluster does not have this kind: apply manifests/crds" };
  return { status: failed.code === Status.forbidden ? Status.forbidden : Status.noCluster, message: failed.error };
}

export function ListPage({ route }: { route: Route }) {
  const ofSchedules = route.path[0] === "schedules";
  const title = ofSchedules ? "Schedules" : "Flows";
  const { data, error } = usePoll("lists", {}, 700);
  useTitle(title);
  const scopes = (ofSchedules ? data?.scheduleScopes : data?.flowScopes) ?? [];
  const trouble = error ?? troubleOf(scopes);
  const loaded = data && scopes.some((scope) => scope.loaded);
  return (
    <main class="lists">
      <h1>{title}</h1>
      <Trouble error={trouble} />
      {!loaded && !trouble && <Empty title="Loading…" />}
      {loaded && (ofSchedules ? <ScheduleList lists={data} /> : <FlowList lists={data} query={route.query} />)}
    </main>
  );
}
