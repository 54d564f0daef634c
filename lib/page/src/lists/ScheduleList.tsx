import type { Lists, ScheduleRow } from "../answers";
import { versionOf } from "../api";
import { Allowed, Run } from "../change/Action";
import { clockTime } from "../format";
import { useNow, useRights } from "../hooks";
import { firstOfPage, Pager, pageSize, Search, When } from "../parts/Controls";
import { Empty } from "../parts/Notice";
import { Icon, lookOf, State } from "../parts/State";
import { flowHref, href, useRoute } from "../route";

const runsShown = 30;

interface PastRun {
  name: string;
  status: string;
  time: string;
  canOpen: boolean;
}

// Its status lists runs whose flows are gone, and flows that a backfill has made are only among the flows.
function runsOf({ namespace, label, recent }: ScheduleRow, lists: Lists): PastRun[] {
  const runs = new Map<string, PastRun>();
  for (const { flow, outcome, time } of recent) runs.set(flow, { name: flow, status: outcome, time, canOpen: false });
  for (const flow of [...lists.deletedFlows, ...lists.flows]) {
    if (flow.schedule !== label || flow.namespace !== namespace || flow.root) continue;
    const time = runs.get(flow.name)?.time ?? flow.creationTimestamp;
    runs.set(flow.name, { name: flow.name, status: flow.status, time, canOpen: true });
  }
  return [...runs.values()].sort((one, other) => one.time.localeCompare(other.time)).slice(-runsShown);
}

function RunIcon({ namespace, run }: { namespace: string; run: PastRun }) {
  const label = `${run.name}: ${lookOf(run.status).word}`;
  const title = `${label}, ${new Date(run.time).toLocaleString()}`;
  return run.canOpen ? (
    <a href={flowHref({ namespace, name: run.name })} title={title} aria-label={label}>
      <Icon state={run.status} />
    </a>
  ) : (
    <span role="img" title={title} aria-label={label}>
      <Icon state={run.status} />
    </span>
  );
}

function Row({ schedule, lists, now }: { schedule: ScheduleRow; lists: Lists; now: number }) {
  const { namespace, name, label } = schedule;
  const rights = useRights(schedule);
  return (
    <tr>
      <td class="name">
        <a href={href(["flows"], { namespace, schedule: label })}>{name}</a>
        <small>{namespace}</small>
      </td>
      <td>
        <State state={schedule.problem ? "Invalid" : schedule.suspended ? "Suspended" : "Active"} />
        <small class="urgent">{schedule.problem}</small>
      </td>
      <td class="created">
        <code>{schedule.schedule}</code>
        <small>{schedule.timeZone}</small>
      </td>
      <td class="runs">
        {runsOf(schedule, lists).map((run) => (
          <RunIcon key={run.name} namespace={namespace} run={run} />
        ))}
      </td>
      <td class="duration">
        <When time={schedule.lastTime} now={now} />
      </td>
      <td class="next">
        {schedule.nextTime && (
          <>
            {clockTime(schedule.nextTime)} {schedule.timeZone || "UTC"}
            <small>
              <When time={schedule.nextTime} now={now} />
            </small>
          </>
        )}
      </td>
      <td class="last">
        <Allowed.Provider value={rights ?? {}}>
          <Run label="Run now" request={{ ...versionOf(schedule), action: "runSchedule" }} />
        </Allowed.Provider>
      </td>
    </tr>
  );
}

export function ScheduleList({ lists }: { lists: Lists }) {
  const now = useNow();
  const { search = "", page } = useRoute().query;
  if (lists.schedules.length === 0)
    return <Empty title="No schedules yet">A CronJobFlow shows here with its past runs and its next time.</Empty>;
  const shown = lists.schedules.filter((each) => `${each.namespace}/${each.name}`.includes(search.toLowerCase()));
  const first = firstOfPage(page, shown.length);
  return (
    <>
      <div class="toolbar">
        <Search option="search" value={search} label="Search schedules" />
      </div>
      <table class="card schedules">
        <thead>
          <tr>
            <th scope="col">Name</th>
            <th scope="col">Status</th>
            <th scope="col" class="created">
              Schedule
            </th>
            <th scope="col">Runs</th>
            <th scope="col" class="duration">
              Last
            </th>
            <th scope="col">Next</th>
            <td />
          </tr>
        </thead>
        <tbody>
          {shown.slice(first, first + pageSize).map((each) => (
            <Row key={`${each.namespace}/${each.name}`} schedule={each} lists={lists} now={now} />
          ))}
        </tbody>
      </table>
      <Pager first={first} total={shown.length} />
    </>
  );
}
