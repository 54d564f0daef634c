import { type ComponentChildren, createContext } from "preact";
import { useContext, useEffect, useRef, useState } from "preact/hooks";

import { type Call, call } from "../api";
import { sentence } from "../format";
import { flowHref } from "../route";

export const ReadOnly = createContext(true);

interface DialogProps {
  title: string;
  children: ComponentChildren;
  onClose: () => void;
  confirm?: string;
  onConfirm?: () => void;
}

export function Dialog({ title, children, onClose, confirm, onConfirm }: DialogProps) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
      <form method="dialog" class="buttons">
        <button>{confirm ? "Cancel" : "Close"}</button>
        {confirm && (
          <button class="danger" onClick={onConfirm}>
            {confirm}
          </button>
        )}
      </form>
    </dialog>
  );
}

interface ActionProps {
  label: string;
  request: Call;
  primary?: boolean;
  warning?: string; // it then asks first
  previews?: boolean; // it shows a dry run, and then asks
}

export function Action({ label, request, primary, warning, previews }: ActionProps) {
  const [busy, setBusy] = useState(false);
  const [question, setQuestion] = useState<ComponentChildren>(null);
  const [failure, setFailure] = useState("");
  if (useContext(ReadOnly)) return null;

  const send = async (dryRun: boolean) => {
    setBusy(true);
    try {
      const { printed } = await call("act", { ...request, dryRun });
      const created = /^jobflow\S+\/(\S+) created$/m.exec(printed)?.[1];
      if (dryRun) setQuestion(<pre tabIndex={0}>{printed.replace(/^jobflow\S+ retried.*\n/m, "")}</pre>);
      if (created) location.assign(flowHref({ namespace: request.namespace ?? "", name: created }));
    } catch (error) {
      setFailure((error as Error).message);
    }
    setBusy(false);
  };
  const begin = () => {
    if (busy) return;
    if (warning) setQuestion(<p>{warning}</p>);
    else void send(Boolean(previews));
  };
  return (
    <>
      <button class={primary ? "primary" : undefined} aria-busy={busy} onClick={begin}>
        {label}
      </button>
      {question && (
        <Dialog
          title={`${label}?`}
          confirm={label}
          onConfirm={() => void send(false)}
          onClose={() => setQuestion(null)}
        >
          {question}
        </Dialog>
      )}
      {failure && (
        <Dialog title="That did not work" onClose={() => setFailure("")}>
          <p>{sentence(failure)}</p>
        </Dialog>
      )}
    </>
  );
}
