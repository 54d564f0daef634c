// Calls to the server in lib/cli/ui.
import type { Answers, Named } from "./answers";

// lib/cli/ui/call.hpp explains these fields. The server refuses any other.
export interface Call extends Partial<Named> {
  uid?: string;
  generation?: number;
  known?: string;
  step?: string;
  item?: string;
  steps?: string[];
  container?: string;
  text?: string;
  base?: string;
  state?: string;
  action?: string;
  shown?: string;
  result?: string;
  id?: string;
  replaces?: string[];
  revision?: number;
  offset?: number;
  lines?: number;
}

export function targetOf({ namespace, name, uid }: Named & { uid: string }) {
  return { namespace, name, uid };
}

// The server changes a flow or schedule only while it is still at this version.
export function versionOf(shown: Named & { uid: string; generation: number }) {
  return { ...targetOf(shown), generation: shown.generation };
}

// It has no vowels, as the random end of a name in Kubernetes has none.
export function randomId(length: number): string {
  const letters = "bcdfghjklmnpqrstvwxz2456789";
  return Array.from(crypto.getRandomValues(new Uint8Array(length)), (byte) => letters[byte % letters.length]).join("");
}

export const Status = {
  noServer: 0,
  wrongToken: 401,
  forbidden: 403,
  notFound: 404,
  conflict: 409,
  unprocessable: 422,
  notLoaded: 425,
  noCluster: 502,
  outcomeUnknown: 504,
};

export class ApiError extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

// Unlike a cookie, this is not shared with other ports of the machine.
const tokenKey = "token";
const longestCall = 60_000;

export async function call<Route extends keyof Answers>(
  route: Route,
  body: Call = {},
  token = localStorage.getItem(tokenKey),
): Promise<Answers[Route]> {
  let reply: Response;
  let answer: unknown;
  try {
    reply = await fetch(`/api/${route}`, {
      method: "POST",
      headers: { Authorization: `Bearer ${token}` },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(longestCall),
    });
    answer = await reply.json();
  } catch {
    throw new ApiError(Status.noServer, "kubectl jobflow ui does not answer");
  }
  if (!reply.ok) throw new ApiError(reply.status, (answer as { error: string }).error);
  return answer as Answers[Route];
}

// Takes the token out of the address, so that links can be shared.
export async function takeToken(): Promise<void> {
  const given = new URLSearchParams(location.search).get("token");
  if (!given) return;
  history.replaceState(null, "", `/${location.hash}`);
  const session = await call("session", {}, given).catch(() => null);
  if (session) localStorage.setItem(tokenKey, session.token);
}
