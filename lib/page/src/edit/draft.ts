// An edit that has not been applied. It outlasts a reload, and other people's edits.
import { merge } from "node-diff3";
import { useEffect, useState } from "preact/hooks";
import { parse, stringify } from "yaml";

import { call, type Flow } from "../api";

export interface Draft {
  generation: number; // that it was begun from
  base: string; // the text of that generation
  text: string;
}

// As kubectl reads it, where a bare `on` is true.
export const yamlOptions = { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false, intAsBigInt: true } as const;

// The server sorts fields by name, which puts a step's name in its middle.
function nameFirst(_key: string, value: unknown): unknown {
  return value && typeof value === "object" && "name" in value ? { name: value.name, ...(value as object) } : value;
}

async function fetchDraft({ namespace, name }: Flow): Promise<Draft> {
  const { generation, spec: json } = await call("source", { namespace, name });
  const spec: unknown = parse(json, { intAsBigInt: true });
  const base = stringify(
    { apiVersion: "flow.volcano.sh/v1alpha1", kind: "JobFlow", metadata: { name }, spec },
    nameFirst,
    yamlOptions,
  );
  return { generation, base, text: base };
}

export function useDraft(flow: Flow) {
  const key = `draft ${flow.uid}`;
  const [draft, setDraft] = useState(() => JSON.parse(localStorage.getItem(key) ?? "null") as Draft | null);
  const [failure, setFailure] = useState("");
  const isDirty = draft !== null && draft.text !== draft.base;
  const refresh = (combine: (fresh: Draft, own: Draft | null) => Draft) =>
    fetchDraft(flow).then(
      (fresh) => {
        setDraft((own) => combine(fresh, own));
        setFailure("");
      },
      (error: Error) => setFailure(error.message),
    );

  useEffect(() => {
    if (!isDirty && draft?.generation !== flow.generation)
      void refresh((fresh, own) => (own && own.text !== own.base ? own : fresh));
  }, [flow, isDirty]);
  useEffect(() => {
    try {
      if (isDirty) localStorage.setItem(key, JSON.stringify(draft));
      else localStorage.removeItem(key);
    } catch {
      setFailure("this draft is too large to outlast a reload");
    }
  }, [draft]);

  return {
    draft,
    failure,
    isDirty,
    isOvertaken: isDirty && draft.generation < flow.generation,
    setText: (text: string) => setDraft((own) => own && { ...own, text }),
    discard: () => setDraft((own) => own && { ...own, text: own.base }),
    // The view closes before any effect could run.
    markApplied: () => {
      localStorage.removeItem(key);
      setDraft((own) => own && { ...own, base: own.text });
    },
    // Lines that both have changed get conflict markers, which are no valid YAML and so cannot be applied.
    mergeTheirs: () =>
      refresh((fresh, own) => {
        const lines = (text = "") => text.split("\n");
        return {
          ...fresh,
          text: merge(lines(own?.text), lines(own?.base), lines(fresh.base)).result.join("\n"),
        };
      }),
  };
}
