// What each route of lib/cli/ui answers. test/integration/ui/test_answers.py checks these types against the server.

interface Session {
  token: string;
  server: string;
  readOnly?: boolean;
}
export interface Scope {
  namespace: string;
  loaded?: boolean;
  code?: number;
  error?: string;
}
export interface Named {
  namespace: string;
  name: string;
}

export interface FlowRow extends Named {
  creationTimestamp: string;
  status: string;
  progress: string;
  headline: string;
  hasFailure?: boolean;
  awaitsApproval?: boolean;
  startTime?: string;
  completionTime?: string;
  schedule?: string;
  root?: string; // of a sub-flow: the flow at the top of its tree
}
export interface ScheduleRow extends Named {
  uid: string;
  generation: number;
  label: string;
  schedule: string;
  timeZone: string;
  suspended?: boolean;
  problem?: string;
  lastTime?: string;
  recent: { time: string; flow: string; outcome: string }[]; // the oldest first
  nextTime?: string; // with the offset of the schedule's zone
}
export interface Lists {
  revision: string;
  flowScopes: Scope[];
  scheduleScopes: Scope[];
  flows: FlowRow[];
  deletedFlows: FlowRow[];
  schedules: ScheduleRow[];
}

export interface Work {
  state: string;
  attempt: number;
  job?: string;
  reason?: string;
  message?: string;
  approval?: string;
  exitCode?: number;
  subFlow?: boolean; // its job is a flow
  outdated?: boolean;
  templateChanged?: boolean;
  mixedTemplates?: boolean;
  outputs?: Record<string, string>;
  artifacts?: Record<string, string>;
  startTime?: string;
  completionTime?: string;
}
export interface Item extends Work {
  item: string;
}
export interface ItemCounts {
  total: number;
  succeeded: number;
  failed: number;
  running: number;
  skipped: number;
}
export interface Linked {
  name: string;
  after: string[];
}
export interface Step extends Work, Linked {
  finally?: boolean;
  script?: string;
  inputs?: Record<string, string>;
  outputFiles?: Record<string, string>;
  items?: ItemCounts & { list: Item[] };
}
export interface Flow extends Named {
  revision: string;
  uid: string;
  generation: number;
  phase: string;
  status: string;
  progress: string;
  suspended: boolean;
  stopped: boolean;
  deleting: boolean;
  observed: boolean;
  startTime?: string;
  completionTime?: string;
  lastEdit?: string;
  managedBy?: string;
  root?: string;
  parents: { name: string; step: string }[]; // the nearest first
  deletionTime?: string; // if only its history is left
  outputs?: Record<string, string>;
  artifacts?: Record<string, string>;
  params?: Record<string, string>;
  errors: string[];
  advice: { step: string; action: string }[];
  approved: string[]; // steps whose approval the operator has yet to see
  steps: Step[];
}

export interface Stretch {
  kind: "waiting" | "running" | "mixed";
  from: string;
  to?: string;
}
export interface Lane {
  item?: string;
  title: string;
  state: string;
  stretches: Stretch[];
}
export interface TimelineRow {
  step: string;
  critical?: boolean;
  otherItems: number;
  lanes: Lane[];
}

export interface Container {
  name: string;
  restarts: number;
  hasLog?: boolean; // not of the helper's containers, unless they have failed
}
interface Pod {
  name: string;
  node?: string;
  containers: Container[];
}
interface ClusterEvent {
  type: string;
  reason: string;
  message: string;
  time: string;
}
export interface Attempt {
  attempt: number;
  job: string;
  state: string;
  reason?: string;
  created: string;
  ended?: string;
  pods: Pod[];
  logUrl?: string;
}
export interface SavedAttempt {
  attempt: number;
  state: string;
  reason?: string;
  message?: string;
  container?: string;
  text?: string; // the end of that container's log
  logUrl?: string;
}
export interface Lock {
  name: string;
  limit: number;
  holders: string[];
  waiters: string[];
}
export interface StepDetail {
  item?: { items: Item[] };
  log?: string; // "pod/container", of the log that matters most
  attempts: Attempt[];
  saved: SavedAttempt[]; // those whose pods are gone, the newest first
  locks: Lock[];
  events: ClusterEvent[];
  notes: string[];
}

export interface Revision {
  revision: number;
  time: string;
  unseenBefore: number;
  hasSpec: boolean;
  manager?: string;
  effect?: string;
  changedParams: { name: string; from?: string; to?: string }[];
}
export interface PastAttempt {
  step: string;
  item?: string;
  attempt: number;
  state: string;
  job?: string;
  reason?: string;
  message?: string;
  startTime?: string;
  completionTime?: string;
  hasSavedLog: boolean;
  logUrl?: string;
}

export interface Problem {
  file?: string;
  object?: string;
  line?: number;
  field?: string;
  message: string;
}
export interface StepPlan {
  name: string;
  action: string;
  state?: string;
  reason?: string;
  job?: string;
  cancelsJob: boolean;
  cached?: number;
  replacedArtifacts?: string[];
  steps?: StepPlan[]; // inside a sub-flow that is edited in place, by their paths
  templateChanged?: boolean;
}
export interface Preview {
  errors: Problem[];
  warnings?: Problem[];
  notes?: string;
  // It is absent if the edit would be refused.
  plan?: { applies: boolean; result: string; steps: StepPlan[]; graph: Linked[] };
}
export interface RetryPreview {
  chosen: string[];
  steps: StepPlan[];
  shown: string;
  result: string;
  notes: string;
}
export interface Rights {
  edit?: boolean;
  create?: boolean;
}

export interface Answers {
  session: Session;
  lists: Lists;
  flow: Flow;
  rights: Rights;
  source: { uid: string; generation: number; spec: string };
  items: { matches: number; pendingOrRunning: string[]; page: { items: Item[] } };
  step: StepDetail;
  history: { revisions: Revision[]; attempts: PastAttempt[]; totalAttempts: number; notes: string[] };
  timeline: { rows: TimelineRow[]; notes: string[] };
  log: { id: string; text: string; offset: number; skipped?: boolean; ended?: boolean; error?: string };
  draft: { text?: string };
  saveDraft: Record<string, never>;
  preview: Preview;
  edit: { errors: Problem[] };
  previewRetry: RetryPreview;
  act: { printed: string };
  outcome: { outcome: "done" | "undone" | "unknown"; created?: string };
}
