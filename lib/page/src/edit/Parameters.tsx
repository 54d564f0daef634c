// A form for spec.params, which edits the draft's text.
import { useMemo, useState } from "preact/hooks";
import { isMap, parseDocument } from "yaml";

import { yamlOptions } from "./draft";

// Parsing a longer draft at each key would be felt.
const longestDraft = 100_000;

// A text stays one. Anything else is written as JSON.
function valueOf(typed: string, before: unknown): unknown {
  try {
    return typeof before === "string" ? typed : JSON.parse(typed);
  } catch {
    return Array.isArray(before) ? undefined : typed;
  }
}

function Parameter({ name, value, onChange }: { name: string; value: unknown; onChange: (value: unknown) => void }) {
  const [typed, setTyped] = useState<string>();
  const onInput = (text: string) => {
    setTyped(text);
    if (valueOf(text, value) !== undefined) onChange(valueOf(text, value));
  };
  const isBad = typed !== undefined && valueOf(typed, value) === undefined;
  return (
    <label>
      {name}
      <input
        name={name}
        spellcheck={false}
        aria-invalid={isBad}
        value={typed ?? (typeof value === "string" ? value : JSON.stringify(value))}
        onInput={(event) => onInput(event.currentTarget.value)}
        onBlur={() => isBad || setTyped(undefined)}
      />
      {isBad && <small class="urgent">Write a list as JSON: ["a", "b"]</small>}
    </label>
  );
}

export function Parameters({ text, onChange }: { text: string; onChange: (text: string) => void }) {
  const draft = useMemo(() => (text.length > longestDraft ? undefined : parseDocument(text, yamlOptions)), [text]);
  const params = draft?.getIn(["spec", "params"]);
  if (!draft || draft.errors.length > 0 || !isMap(params)) return null;
  const set = (name: string, value: unknown) => {
    const edited = draft.clone();
    edited.setIn(["spec", "params", name], edited.createNode(value));
    onChange(edited.toString(yamlOptions));
  };
  return (
    <fieldset class="parameters">
      <legend>Parameters</legend>
      {Object.entries(params.toJSON() as Record<string, unknown>).map(([name, value]) => (
        <Parameter key={name} name={name} value={value} onChange={(next) => set(name, next)} />
      ))}
    </fieldset>
  );
}
