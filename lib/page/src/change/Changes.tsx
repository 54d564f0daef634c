import type { StepPlan } from "../answers";
import { State } from "../parts/State";

const mostListed = 100;

// Each step, followed by those inside it that are not kept.
export function withInner(plans: StepPlan[]): StepPlan[] {
  return plans.flatMap((plan) => [plan, ...(plan.steps ?? []).filter((inner) => inner.action !== "keep")]);
}

// What an edit or a retry does to each of these steps.
export function Changes({ plans }: { plans: StepPlan[] }) {
  if (plans.length === 0) return null;
  return (
    <ol class="entries">
      {plans.slice(0, mostListed).map((plan) => (
        <li key={plan.name}>
          <State state={plan.action} /> <b>{plan.name}</b> <span class="muted">{plan.reason}</span>
          {plan.replacedArtifacts && <span class="muted"> · replaces {plan.replacedArtifacts.join(", ")}</span>}
          {plan.cancelsJob && <span class="urgent"> · cancels running work</span>}
        </li>
      ))}
      {plans.length > mostListed && <li>and {plans.length - mostListed} more</li>}
    </ol>
  );
}
