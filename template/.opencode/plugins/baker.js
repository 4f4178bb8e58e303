// Saves a checkpoint as each turn ends, and briefs a new session after a cut-off.
// It does nothing where baker is not installed.
import { spawnSync } from "node:child_process";

const SAVES = ["session.idle", "session.error", "session.compacted"];

export const Baker = async ({ directory }) => {
  // Synchronous, because `opencode run` exits without waiting for an event handler.
  const baker = (args, payload) =>
    spawnSync("baker", args, {
      cwd: directory,
      input: JSON.stringify({ agent: "opencode", cwd: directory, ...payload }),
      encoding: "utf8",
      timeout: 10000,
    }).stdout ?? "";

  const subagents = new Set();
  // For each session started here, its brief; null until that has been asked for.
  const briefs = new Map();

  return {
    event: async ({ event: { type, properties = {} } }) => {
      const { info, sessionID, status } = properties;
      if (type === "session.created") {
        info.parentID ? subagents.add(info.id) : briefs.set(info.id, null);
      }
      // At a long limit OpenCode waits and stores nothing; this event is the only sign of it.
      const retry =
        type === "session.status" && status?.type === "retry"
          ? status
          : undefined;
      if ((retry || SAVES.includes(type)) && !subagents.has(sessionID)) {
        const payload = { hook_event_name: type, session_id: sessionID, retry };
        baker(["checkpoint", "--quiet", "--agent", "opencode"], payload);
      }
    },
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      if (briefs.get(sessionID) === null) {
        briefs.set(
          sessionID,
          baker(["handoff", "--hook"], { session_id: sessionID }),
        );
      }
      if (briefs.get(sessionID)) output.system.push(briefs.get(sessionID));
    },
  };
};
