import { ok } from "../../../../shared/failure.ts";
import { type Policy, PolicyUpdate } from "../../../../shared/wire/access.ts";
import { loadPolicy, updatePolicy } from "../../../store/queries/policy.ts";
import { checked, thenBack } from "../../actions.ts";
import { render } from "../../render.tsx";
import { Card, Form, Notice } from "../../ui/parts.tsx";
import { mayDecide, type PageContext } from "../../visit.ts";
import { Settings, settingsLink } from "./frame.tsx";

const SETTINGS: Record<keyof Policy, [string, string]> = {
  approveWordingOnly: [
    "Approve changes of wording",
    "Closes a change by itself when only its wording differs and it brought no finding.",
  ],
  approveHarmlessUpdates: [
    "Approve harmless updates of",
    "Subjects such as npm:@acme/*, with commas between. An update is harmless if it brings no finding, power or destination.",
  ],
  contactRemoteServers: [
    "Contact remote servers",
    "Enrolled devices list the tools of user- and system-scope remote servers without asking.",
  ],
  skipComponents: [
    "Leave out components",
    "Kinds such as rules, or paths such as ~/clients/*, with commas between. Devices send only their names.",
  ],
  silentAfterHours: [
    "Hours until a device is silent",
    "A device that has not reported for this long raises an alert. 0 means never.",
  ],
  unreadAfterHours: [
    "Hours that a server may stay unread",
    "A server that could not be read for this long raises an alert. 0 means never.",
  ],
  retentionDays: [
    "Days to keep routine records",
    "Changes and the definitions that they cite are always kept. 0 keeps everything.",
  ],
};

const NAMES = Object.keys(SETTINGS) as (keyof Policy)[];

export async function policyPage(c: PageContext): Promise<Response> {
  const policy = await loadPolicy(c.var.deps);
  const isAdmin = mayDecide(c.var.visit);
  return render(
    c,
    <Settings tab="policy" summary="How the whole fleet behaves.">
      {c.req.query("saved") && (
        <Notice tone="good" icon="check">
          <p role="status">The policy was saved.</p>
        </Notice>
      )}
      <Card>
        <Form to="/settings/policy" query={{ back: settingsLink("policy") }}>
          <fieldset disabled={!isAdmin}>
            {NAMES.map((name) => {
              const value = policy[name];
              return (
                // biome-ignore lint/a11y/noLabelWithoutControl: either branch is a control.
                <label class="setting">
                  <span>
                    <strong>{SETTINGS[name][0]}</strong>
                    <span class="detail">{SETTINGS[name][1]}</span>
                  </span>
                  {typeof value === "boolean" ? (
                    <input type="checkbox" name={name} checked={value} />
                  ) : Array.isArray(value) ? (
                    <input name={name} value={value.join(", ")} autocomplete="off" />
                  ) : (
                    <input type="number" name={name} value={value} min="0" required />
                  )}
                </label>
              );
            })}
          </fieldset>
          <div class="pager">
            {isAdmin ? (
              <button type="submit" class="button primary">
                Save policy
              </button>
            ) : (
              <span class="detail">Only an admin can change the policy.</span>
            )}
          </div>
        </Form>
      </Card>
    </Settings>,
  );
}

/** Only what differs is written, so that the audit log says what changed. */
export const savePolicy = thenBack(async ({ var: { deps, form } }, by) => {
  const policy = await loadPolicy(deps);
  const given = (name: keyof Policy): unknown => {
    if (Array.isArray(policy[name])) return (form[name] ?? "").split(",").flatMap((subject) => subject.trim() || []);
    return typeof policy[name] === "boolean" ? name in form : Number(form[name]);
  };
  const changed = NAMES.filter((name) => String(given(name)) !== String(policy[name]));
  const update = checked(PolicyUpdate, Object.fromEntries(changed.map((name) => [name, given(name)])));
  if (!update.ok) return update;
  await updatePolicy(deps, by, update.value);
  return ok({ saved: 1 });
});
