import type { ComponentChildren } from "preact";

import { type ApiError, Status } from "../api";
import { sentence } from "../format";
import type { Tone } from "./State";

export function Notice({ tone, title, children }: { tone: Tone; title: string; children?: ComponentChildren }) {
  return (
    <div class={`notice ${tone}`} role={tone === "bad" ? "alert" : "status"}>
      <strong>{title}</strong> {children}
    </div>
  );
}

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty" role="status">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

// For a request that is being repeated.
export function Trouble({ error }: { error?: Pick<ApiError, "status" | "message"> }) {
  if (!error || error.status === Status.notLoaded) return null;
  switch (error.status) {
    case Status.noServer:
      return (
        <Notice tone="bad" title="Disconnected.">
          Is <code>kubectl jobflow ui</code> still running? Trying again…
        </Notice>
      );
    case Status.wrongToken:
      return (
        <Notice tone="bad" title="Not signed in.">
          Open the address that <code>kubectl jobflow ui</code> has printed.
        </Notice>
      );
    case Status.forbidden:
      return (
        <Notice tone="warn" title="Forbidden.">
          {sentence(error.message)}
        </Notice>
      );
    case Status.noCluster:
      return (
        <Notice tone="bad" title="The cluster does not answer.">
          {sentence(error.message)} Trying again…
        </Notice>
      );
    default:
      return <Notice tone="warn" title={sentence(error.message)} />;
  }
}
