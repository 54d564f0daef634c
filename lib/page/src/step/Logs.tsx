import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

import { type Call, call, type StepDetail } from "../api";
import { count, sentence } from "../format";
import { Choice } from "../parts/Controls";

const mostLinesKept = 20_000;
const mostLinesShown = 2000;
const interval = 400;

interface Tail {
  lines: string[];
  note: string;
}

function useTail(source: Call): Tail {
  const [tail, setTail] = useState<Tail>({ lines: [], note: "Loading…" });
  useEffect(() => {
    let wanted = true;
    let place: Call = {};
    const read = async () => {
      try {
        const { id, text, offset, ended, error } = await call("log", { ...source, ...place });
        if (!wanted) return;
        const more = text.split("\n").slice(0, -1);
        const goesOn = id === place.known || Boolean(error);
        const note = error ? `${sentence(error)} Trying again…` : ended ? "The log has ended." : "Following…";
        place = { known: id, offset };
        setTail((last) =>
          goesOn && more.length === 0 && note === last.note
            ? last
            : { lines: [...(goesOn ? last.lines : []), ...more].slice(-mostLinesKept), note },
        );
        if (ended) return;
      } catch (error) {
        setTail((last) => ({ ...last, note: `${sentence((error as Error).message)} Trying again…` }));
      }
      setTimeout(() => wanted && void read(), interval);
    };
    void read();
    return () => {
      wanted = false;
    };
  }, []);
  return tail;
}

function Marked({ line, wanted }: { line: string; wanted: string }) {
  const start = line.toLowerCase().indexOf(wanted);
  return (
    <>
      {line.slice(0, start)}
      <mark>{line.slice(start, start + wanted.length)}</mark>
      {line.slice(start + wanted.length)}
      {"\n"}
    </>
  );
}

function Log({ source, search }: { source: Call; search: string }) {
  const { lines, note } = useTail(source);
  const box = useRef<HTMLPreElement>(null);
  const atEnd = useRef(true);
  const wanted = search.toLowerCase();
  const found = wanted ? lines.filter((line) => line.toLowerCase().includes(wanted)) : lines;
  const shown = found.slice(-mostLinesShown);
  useLayoutEffect(() => {
    if (atEnd.current) box.current?.scrollTo(0, box.current.scrollHeight);
  }, [lines, search]);
  const onScroll = ({ currentTarget: { scrollHeight, scrollTop, clientHeight } }: { currentTarget: HTMLElement }) => {
    atEnd.current = scrollHeight - scrollTop - clientHeight < 24;
  };
  return (
    <>
      <pre class="log" ref={box} tabIndex={0} role="log" aria-label="Log" aria-live="off" onScroll={onScroll}>
        {wanted ? shown.map((line, index) => <Marked key={index} line={line} wanted={wanted} />) : shown.join("\n")}
      </pre>
      <small>
        {count(found.length, wanted ? "matching line" : "line")}
        {shown.length < found.length && `, of which the last ${mostLinesShown} show`}. {note}
      </small>
    </>
  );
}

export function Logs({
  namespace,
  attempts,
  chosen,
}: {
  namespace: string;
  attempts: StepDetail["attempts"];
  chosen?: string;
}) {
  const [search, setSearch] = useState("");
  const sources = attempts.flatMap(({ attempt, pods }) =>
    pods.flatMap((pod) =>
      pod.containers
        .filter((container) => container.hasLog)
        .map((container) => ({ id: `${pod.name}/${container.name}`, attempt, pod, container })),
    ),
  );
  const source = sources.find(({ id }) => id === chosen) ?? sources[0];
  return (
    <section>
      <h3>Logs</h3>
      {!source && <p class="muted">No container has started.</p>}
      {source && (
        <>
          <div class="toolbar">
            <input
              type="search"
              aria-label="Search the log"
              placeholder="Search the log"
              value={search}
              onInput={(event) => setSearch(event.currentTarget.value)}
            />
            {sources.length > 1 && (
              <Choice
                option="log"
                value={source.id}
                label="Container"
                choices={sources.map(({ id, attempt }) => [id, `#${attempt} ${id}`])}
              />
            )}
          </div>
          <Log
            key={`${source.id}/${source.container.restarts}`}
            search={search}
            source={{
              namespace,
              name: source.pod.name,
              container: source.container.name,
              text: String(source.container.restarts),
            }}
          />
        </>
      )}
    </section>
  );
}
