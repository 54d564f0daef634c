import type { Flow, PastAttempt, Revision } from "../answers";
import { targetOf, versionOf } from "../api";
import { Retry } from "../change/Action";
import { count, sentence, shorten, took } from "../format";
import { useNow, usePoll } from "../hooks";
import { When } from "../parts/Controls";
import { LogLink } from "../parts/LogLink";
import { Notice, Trouble } from "../parts/Notice";
import { lookOf, State } from "../parts/State";
import { hrefWith, panelOf } from "../route";

const longestValue = 200;

function Edit({ flow, edit, now }: { flow: Flow; edit: Revision; now: number }) {
  const { revision, unseenBefore } = edit;
  return (
    <>
      <li>
        <div class="title">
          <b>Revision {revision}</b>
          <span class="muted">
            <When time={edit.time} now={now} /> {edit.manager && `by ${edit.manager}`}
          </span>
          <div class="buttons">
            {edit.hasSpec && revision < flow.generation && (
              <Retry
                label={`Go back to revision ${revision}`}
                request={{ ...versionOf(flow), action: "undo", revision }}
              />
            )}
          </div>
        </div>
        {edit.changedParams.map(({ name, from, to = "(removed)" }) => (
          <small key={name}>
            <code>{name}</code>: {from && `${shorten(from, longestValue)} → `}
            {shorten(to, longestValue)}
          </small>
        ))}
        <small>{revision === 1 ? "created" : edit.effect}</small>
      </li>
      {unseenBefore > 0 && (
        <li class="muted">
          A gap of {count(unseenBefore, "revision")} that the operator never saw, or no longer keeps.
        </li>
      )}
    </>
  );
}

function Attempt({ attempt, now }: { attempt: PastAttempt; now: number }) {
  const { step, item } = attempt;
  const hasLength = attempt.completionTime ?? lookOf(attempt.state).tone === "busy";
  return (
    <li>
      <a href={hrefWith({ ...panelOf(step), item })}>{item ? `${step}[${item}]` : step}</a> <b>#{attempt.attempt}</b>{" "}
      <State state={attempt.state} /> {attempt.reason} <LogLink url={attempt.logUrl} />
      <span class="aside">
        <When time={attempt.startTime} now={now} /> {hasLength && attempt.startTime && `· ${took(attempt, now)}`}
      </span>
      <small>
        {attempt.message && sentence(attempt.message)} {attempt.hasSavedLog && "The end of its log is saved."}
      </small>
    </li>
  );
}

export function History({ flow }: { flow: Flow }) {
  const now = useNow();
  const { data, error } = usePoll("history", targetOf(flow), 3000);
  return (
    <div class="history" role="region" aria-label="History" tabIndex={0}>
      <Trouble error={error} />
      {data?.notes.map((note) => (
        <Notice key={note} tone="idle" title={sentence(note)} />
      ))}
      {data && data.revisions.length > 0 && (
        <section>
          <h2>Edits</h2>
          <ol class="entries">
            {data.revisions.toReversed().map((edit) => (
              <Edit key={edit.revision} flow={flow} edit={edit} now={now} />
            ))}
          </ol>
        </section>
      )}
      {data && (
        <section>
          <h2>
            {data.attempts.length < data.totalAttempts && `The last ${data.attempts.length} of `}
            {count(data.totalAttempts, "attempt")}
          </h2>
          <ol class="entries">
            {data.attempts.toReversed().map((attempt, index) => (
              <Attempt key={index} attempt={attempt} now={now} />
            ))}
          </ol>
        </section>
      )}
    </div>
  );
}
