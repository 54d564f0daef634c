import type { SavedAttempt } from "../answers";
import { LogLink } from "../parts/LogLink";
import { State } from "../parts/State";

// What history has of attempts whose pods are gone. The newest is open.
export function Saved({ attempts }: { attempts: SavedAttempt[] }) {
  if (attempts.length === 0) return null;
  return (
    <section class="saved">
      <h3>Attempts whose pods are gone</h3>
      {attempts.map(({ attempt, state, reason, message, container, text, logUrl }, index) => (
        <details key={attempt} open={index === 0}>
          <summary>
            <b>#{attempt}</b> <State state={state} /> {reason}
          </summary>
          <small>
            {message} <LogLink url={logUrl} />
          </small>
          <small>{text ? `This is the saved end of the log of ${container}.` : "No log was saved."}</small>
          {text && <pre tabIndex={0}>{text}</pre>}
        </details>
      ))}
    </section>
  );
}
