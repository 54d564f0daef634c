// Controls whose values are options of the address. Each goes back to the first page.
import { relative } from "../format";
import { hrefWith, replaceQuery } from "../route";

export const pageSize = 100;

export function Search({ option, value, label }: { option: string; value?: string; label: string }) {
  return (
    <input
      type="search"
      aria-label={label}
      placeholder={label}
      value={value ?? ""}
      onInput={(event) => replaceQuery({ [option]: event.currentTarget.value, page: "" })}
    />
  );
}

export function Choice(props: { option: string; value?: string; label: string; choices: [string, string][] }) {
  return (
    <select
      aria-label={props.label}
      value={props.value ?? ""}
      onChange={(event) => location.assign(hrefWith({ [props.option]: event.currentTarget.value, page: "" }))}
    >
      {props.choices.map(([value, text]) => (
        <option key={value} value={value}>
          {text}
        </option>
      ))}
    </select>
  );
}

export function firstOfPage(page: string | undefined, total = Infinity): number {
  const last = Math.max(Math.ceil(total / pageSize) - 1, 0);
  return Math.min(Math.max(Math.floor(Number(page) || 1) - 1, 0), last) * pageSize;
}

export function Pager({ option = "page", first, total }: { option?: string; first: number; total: number }) {
  if (total <= pageSize && first === 0) return null;
  const page = first / pageSize + 1;
  const shown = [first + 1, Math.min(first + pageSize, total), total].map((number) => number.toLocaleString("en"));
  return (
    <nav class="pager" aria-label="Pages">
      <span>
        {shown[0]}–{shown[1]} of {shown[2]}
      </span>
      {first > 0 && (
        <a class="button" href={hrefWith({ [option]: String(page - 1) })}>
          Previous
        </a>
      )}
      {first + pageSize < total && (
        <a class="button" href={hrefWith({ [option]: String(page + 1) })}>
          Next
        </a>
      )}
    </nav>
  );
}

export function When({ time, now }: { time?: string; now: number }) {
  return time ? (
    <time dateTime={time} title={new Date(time).toLocaleString()}>
      {relative(time, now)}
    </time>
  ) : null;
}
