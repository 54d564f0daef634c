import type { Flow, Item, ItemCounts } from "../answers";
import { targetOf } from "../api";
import { count } from "../format";
import { usePoll } from "../hooks";
import { Bar, sharesOf } from "../parts/Bar";
import { Choice, firstOfPage, Pager, Search } from "../parts/Controls";
import { Empty, Trouble } from "../parts/Notice";
import { State } from "../parts/State";
import { hrefWith, type Route } from "../route";

const states = ["Failed", "Running", "Pending", "Blocked", "Waiting", "Succeeded", "Skipped", "Cancelled"];

const longestValue = 60;

// An output may be a whole file. The item's own panel shows all of it.
function brief(value: string): string {
  const start = value.slice(0, longestValue).replace(/\n.*/s, "");
  return start === value ? value : `${start}…`;
}

function resultOf(item: Item): string {
  const outputs = Object.entries(item.outputs ?? {}).map(([name, value]) => `${name}=${brief(value)}`);
  if (outputs.length > 0) return outputs.join(" ");
  if (item.artifacts) return `Made ${Object.keys(item.artifacts).join(", ")}`;
  return item.state === "Waiting" ? "" : (item.reason ?? "");
}

export function Items({
  flow,
  step,
  counts,
  query,
}: {
  flow: Flow;
  step: string;
  counts: ItemCounts;
  query: Route["query"];
}) {
  const first = firstOfPage(query.page);
  const { data, error } = usePoll(
    "items",
    { ...targetOf(flow), step, text: query.search, state: query.state, offset: first },
    1500,
  );
  const parts = (["succeeded", "failed", "running", "skipped"] as const).filter((part) => counts[part] > 0);
  return (
    <section>
      <h3>{count(counts.total, "item")}</h3>
      <Bar shares={sharesOf(counts)} />
      <p class="muted">{parts.map((part) => `${counts[part].toLocaleString("en")} ${part}`).join(", ")}</p>
      <div class="toolbar">
        <Search option="search" value={query.search} label="Search items" />
        <Choice
          option="state"
          value={query.state}
          label="State"
          choices={[["", "Any state"], ...states.map((state): [string, string] => [state, state])]}
        />
      </div>
      <Trouble error={error} />
      {data?.matches === 0 && <Empty title={counts.total > 0 ? "No item matches" : "No items so far"} />}
      {data && data.matches > 0 && (
        <table class="card items">
          <thead>
            <tr>
              <th scope="col">Item</th>
              <th scope="col">State</th>
              <th scope="col">Result</th>
            </tr>
          </thead>
          <tbody>
            {data.page.items.map((item) => (
              <tr key={item.item}>
                <td>
                  <a href={hrefWith({ item: item.item })}>{item.item}</a>
                </td>
                <td>
                  <State state={data.pendingOrRunning.includes(item.item) ? "Live" : item.state} />
                </td>
                <td class="muted">{resultOf(item)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <Pager first={first} total={data?.matches ?? 0} />
    </section>
  );
}
