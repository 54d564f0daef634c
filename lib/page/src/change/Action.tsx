// Buttons that run one of the plugin's commands. Each is there only for a user who may do that.
import { type ComponentChildren, createContext } from "preact";
import { useContext, useRef, useState } from "preact/hooks";

import type { Rights, RetryPreview } from "../answers";
import { type Call, call, randomId } from "../api";
import { sentence } from "../format";
import { Dialog } from "../parts/Dialog";
import { flowHref } from "../route";
import { Changes, withInner } from "./Changes";
import { Sender } from "./Sender";

export const Allowed = createContext<Rights>({});

const nameSuffixLength = 5;

interface Props {
  label: string;
  request: Call; // with the version that the page shows
  primary?: boolean;
}

function Button(props: { needs: keyof Rights; primary?: boolean; onClick: () => void; children: ComponentChildren }) {
  const { isBusy } = useContext(Sender);
  if (!useContext(Allowed)[props.needs]) return null;
  // A disabled button would lose the keyboard's focus.
  return (
    <button
      class={props.primary ? "primary" : undefined}
      aria-disabled={isBusy}
      onClick={() => isBusy || props.onClick()}
    >
      {props.children}
    </button>
  );
}

function Confirm({ label, request, onClose, children }: Props & { onClose: () => void; children: ComponentChildren }) {
  const { send } = useContext(Sender);
  return (
    <Dialog title={`${label}?`} confirm={label} onConfirm={() => void send("act", request)} onClose={onClose}>
      {children}
    </Dialog>
  );
}

// With a warning it asks first, and then acts on the version that the warning was about.
export function Action({ label, request, primary, warning }: Props & { warning?: string }) {
  const { send } = useContext(Sender);
  const [asked, setAsked] = useState<{ request: Call; warning: string }>();
  return (
    <>
      <Button
        needs="edit"
        primary={primary}
        onClick={() => (warning ? setAsked({ request, warning }) : void send("act", request))}
      >
        {label}
      </Button>
      {asked && (
        <Confirm label={label} request={asked.request} onClose={() => setAsked(undefined)}>
          <p>{asked.warning}</p>
        </Confirm>
      )}
    </>
  );
}

// Creates a flow, and opens it.
export function Run({ label, request }: Props) {
  const { send } = useContext(Sender);
  // Until a run is known to exist, each click asks for the same name, so there cannot be two.
  const id = useRef("");
  const run = async () => {
    id.current ||= randomId(nameSuffixLength);
    const name = (await send("act", { ...request, id: id.current }))?.created;
    if (!name) return;
    id.current = "";
    location.assign(flowHref({ namespace: request.namespace!, name }));
  };
  return (
    <Button needs="create" onClick={() => void run()}>
      {label}
    </Button>
  );
}

// Shows what would run again, and then has exactly that done.
export function Retry({ label, request, primary }: Props) {
  const [asked, setAsked] = useState<{ request: Call; preview: RetryPreview }>();
  const [failure, setFailure] = useState("");
  const isAsking = useRef(false);
  const ask = async () => {
    if (isAsking.current) return;
    isAsking.current = true;
    try {
      const preview = await call("previewRetry", request);
      const { chosen, shown, result } = preview;
      setAsked({ request: { ...request, steps: chosen, shown, result }, preview });
    } catch (error) {
      setFailure((error as Error).message);
    }
    isAsking.current = false;
  };
  return (
    <>
      <Button needs="edit" primary={primary} onClick={() => void ask()}>
        {label}
      </Button>
      {asked && (
        <Confirm label={label} request={asked.request} onClose={() => setAsked(undefined)}>
          <Changes plans={withInner(asked.preview.steps)} />
          {asked.preview.notes && <p>{asked.preview.notes}</p>}
        </Confirm>
      )}
      {failure && (
        <Dialog title="Nothing was changed" onClose={() => setFailure("")}>
          <p>{sentence(failure)}</p>
        </Dialog>
      )}
    </>
  );
}
