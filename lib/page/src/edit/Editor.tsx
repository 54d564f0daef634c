import { yaml } from "@codemirror/lang-yaml";
import { syntaxHighlighting } from "@codemirror/language";
import { lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorView } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { basicSetup } from "codemirror";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

import type { Problem } from "../api";

interface Props {
  text: string;
  problems: Problem[];
  shown?: Problem; // the cursor goes to its line
  onChange: (text: string) => void;
}

export function Editor({ text, problems, shown, onChange }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const lineOf = ({ line = 1 }: Problem) => view.current!.state.doc.line(Math.min(line, view.current!.state.doc.lines));

  useLayoutEffect(() => {
    view.current = new EditorView({
      parent: parent.current!,
      doc: text,
      extensions: [
        basicSetup,
        yaml(),
        lintGutter(),
        syntaxHighlighting(classHighlighter),
        EditorView.cspNonce.of(document.querySelector<HTMLMetaElement>("meta[name=style-nonce]")?.content ?? ""),
        EditorView.contentAttributes.of({ "aria-label": "The flow as YAML", tabindex: "0" }),
        EditorView.updateListener.of((update) => update.docChanged && onChange(update.state.doc.toString())),
      ],
    });
    return () => view.current?.destroy();
  }, []);
  useLayoutEffect(() => {
    const present = view.current!.state.doc.toString();
    if (present !== text) view.current!.dispatch({ changes: { from: 0, to: present.length, insert: text } });
  }, [text]);
  useEffect(() => {
    const marks = problems.map((problem) => ({
      from: lineOf(problem).from,
      to: lineOf(problem).to,
      severity: "error" as const,
      message: problem.message,
    }));
    view.current!.dispatch(setDiagnostics(view.current!.state, marks));
  }, [problems]);
  useEffect(() => {
    if (!shown) return;
    view.current!.dispatch({ selection: { anchor: lineOf(shown).to }, scrollIntoView: true });
    view.current!.focus();
  }, [shown]);
  return <div class="editor" ref={parent} />;
}
