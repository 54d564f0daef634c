import type { Lock } from "../answers";
import { href } from "../route";

const mostNamed = 10;

// Each user is FLOW/STEP, and the step may have an item's values after it.
function Users({ namespace, title, users }: { namespace: string; title: string; users: string[] }) {
  if (users.length === 0) return null;
  return (
    <small>
      {title}
      {users.slice(0, mostNamed).map((user, index) => {
        const [flow = "", step] = user.split(/[/[]/);
        return (
          <span key={user}>
            {index > 0 && ","} <a href={href(["flows", namespace, flow], { step })}>{user}</a>
          </span>
        );
      })}
      {users.length > mostNamed && ` and ${users.length - mostNamed} more`}
    </small>
  );
}

export function Locks({ namespace, locks }: { namespace: string; locks: Lock[] }) {
  if (locks.length === 0) return null;
  return (
    <section class="locks">
      <h3>Locks</h3>
      <ol class="entries">
        {locks.map(({ name, limit, holders, waiters }) => (
          <li key={name}>
            <b>{name}</b>
            <span class="aside">
              {holders.length} of {limit} taken
            </span>
            <Users namespace={namespace} title="Held by" users={holders} />
            <Users namespace={namespace} title="Waiting:" users={waiters} />
          </li>
        ))}
      </ol>
    </section>
  );
}
