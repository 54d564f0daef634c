import type { Attempt, Flow, Step } from "../api";
import { duration } from "../format";
import { useNow, usePoll } from "../hooks";
import { firstOfPage, Pager, pageSize } from "../parts/Controls";
import { Empty, Notice, Trouble } from "../parts/Notice";
import { Icon, lookOf } from "../parts/State";
import { hrefWith, panelOf } from "../route";

interface Span {
  attempt: Attempt;
  created: number;
  started: number;
  ended: number;
}

function spanOf(attempt: Attempt, now: number): Span {
  const created = Date.parse(attempt.created);
  const ended = Math.max(attempt.ended ? Date.parse(attempt.ended) : now, created);
  // With no pod left to tell, an attempt that has ended counts as having run throughout.
  const started = attempt.started ? Date.parse(attempt.started) : attempt.state === "Pending" ? ended : created;
  return { attempt, created, started: Math.min(Math.max(started, created), ended), ended };
}

// From the step that ends last, back through the target that ended last.
function criticalPath(steps: Step[], spans: Map<string, Span[]>): Set<string> {
  const targets = new Map(steps.map((step) => [step.name, step.after]));
  const endOf = (name: string) => spans.get(name)!.reduce((last, span) => Math.max(last, span.ended), 0);
  const path = new Set<string>();
  for (let open = [...targets.keys()]; ;) {
    const ran = open.filter((name) => spans.has(name) && !path.has(name));
    if (ran.length === 0) return path;
    const last = ran.reduce((latest, name) => (endOf(name) >= endOf(latest) ? name : latest));
    path.add(last);
    open = targets.get(last) ?? [];
  }
}

function words({ attempt, created, started, ended }: Span): string {
  return `${attempt.job ?? attempt.step}: waited ${duration(started - created)}, ran ${duration(ended - started)}, ${attempt.state}`;
}

export function Timeline({ flow, page }: { flow: Flow; page?: string }) {
  const now = useNow();
  const { data, error } = usePoll("timeline", { namespace: flow.namespace, name: flow.name }, 2000);
  if (!data)
    return (
      <div class="timeline">
        <Trouble error={error} />
        {!error && <Empty title="Loading…" />}
      </div>
    );

  const all = data.attempts.map((attempt) => spanOf(attempt, now));
  const spans = new Map<string, Span[]>();
  for (const span of all) spans.set(span.attempt.step, [...(spans.get(span.attempt.step) ?? []), span]);
  const begin = all.reduce((first, span) => Math.min(first, span.created), Infinity);
  const length = all.reduce((most, span) => Math.max(most, span.ended - begin), 1000);
  const place = (from: number, to: number) => ({
    left: `${((from - begin) / length) * 100}%`,
    width: `${((to - from) / length) * 100}%`,
  });
  const critical = criticalPath(flow.steps, spans);
  const steps = flow.steps.filter((step) => spans.has(step.name));
  const first = firstOfPage(page, steps.length);
  return (
    <div class="timeline">
      <Trouble error={error} />
      {data.notes.map((note) => (
        <Notice key={note} tone="idle" title={note} />
      ))}
      {steps.length === 0 ? (
        <Empty title="No times to show">A step shows here once it has a job.</Empty>
      ) : (
        <table class="card">
          <caption>
            <span class="key waiting" /> Waiting for its pods <span class="key good" /> Running{" "}
            <span class="diamond">◆</span> On the critical path
          </caption>
          <thead>
            <tr>
              <th scope="col">Step</th>
              <th scope="col">
                <span class="axis">
                  {[0, 0.25, 0.5, 0.75, 1].map((part) => (
                    <span key={part}>{duration(part * length)}</span>
                  ))}
                </span>
              </th>
            </tr>
          </thead>
          <tbody>
            {steps.slice(first, first + pageSize).map((step) => (
              <tr key={step.name} class={critical.has(step.name) ? "critical" : undefined}>
                <th scope="row">
                  <a href={hrefWith(panelOf(step.name))}>
                    <Icon state={step.state} />
                    {step.name}
                  </a>
                  {critical.has(step.name) && (
                    <span class="diamond" role="img" aria-label="on the critical path">
                      ◆
                    </span>
                  )}
                </th>
                <td>
                  {spans
                    .get(step.name)!
                    .slice(0, 20)
                    .map((span) => (
                      <div key={span.attempt.job} class="lane" role="img" aria-label={words(span)} title={words(span)}>
                        <span class="waiting" style={place(span.created, span.started)} />
                        <span class={lookOf(span.attempt.state).tone} style={place(span.started, span.ended)} />
                      </div>
                    ))}
                  {spans.get(step.name)!.length > 20 && <small>and {spans.get(step.name)!.length - 20} more</small>}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <Pager option="rows" first={first} total={steps.length} />
    </div>
  );
}
