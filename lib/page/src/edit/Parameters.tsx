// A form for spec.params, which edits the draft's text.
import { useMemo, useState } from "preact/hooks";
import { isMap, parseDocument } from "yaml";

import { yamlOptions } from "./draft";

// Parsing a longer draft at each key would be felt.
const longestDraft = 100_000;

function parseOrNull(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return null;
  }
}

// As `kubectl jobflow set` reads it: a list stays one, a text stays one, and 1.10 does not become 1.1.
function valueOf(typed: string, before: unknown): unknown {
  const parsed = parseOrNull(typed);
  if (Array.isArray(before)) return Array.isArray(parsed) ? parsed : undefined;
  const isPlain = ["number", "boolean"].includes(typeof parsed) && JSON.stringify(parsed) === typed;
  return typeof before !== "string" && isPlain ? parsed : typed;
}

function Parameter({ name, value, onChange }: { name: string; value: unknown; onChange: (value: unknown) => void }) {
  // Half a number is a text, so the type goes by the value from before the first key.
  const [typing, setTyping] = useState<{ text: string; before: unknown }>();
  const before = typing ? typing.before : value;
  const onInput = (text: string) => {
    setTyping({ text, before });
    if (valueOf(text, before) !== undefined) onChange(valueOf(text, before));
  };
  const isBad = typing !== undefined && valueOf(typing.text, before) === undefined;
  return (
    <label>
      {name}
      <input
        name={name}
        spellcheck={false}
        aria-invalid={isBad}
        value={typing?.text ?? (typeof value === "string" ? value : JSON.stringify(value))}
        onInput={(event) => onInput(event.currentTarget.value)}
        onBlur={() => isBad || setTyping(undefined)}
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
  const exactly = (name: string, value: unknown) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? String(params.get(name)) : value;
  return (
    <fieldset class="parameters">
      <legend>Parameters</legend>
      {Object.entries(params.toJSON() as Record<string, unknown>).map(([name, value]) => (
        <Parameter key={name} name={name} value={exactly(name, value)} onChange={(next) => set(name, next)} />
      ))}
    </fieldset>
  );
}
