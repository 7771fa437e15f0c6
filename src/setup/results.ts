// What set-up and doctor tell their callers.
import * as Schema from "effect/Schema"
import * as Struct from "effect/Struct"
import { AnyObject, Count, Flag, flags, List, maybe, named, OneOf, struct, Text, texts, Texts } from "../core/shapes.ts"
import { JobRecord } from "../store/files.ts"
import { RunnerConfig } from "./runner-config.ts"

const ok = OneOf(true)
const TextOrNull = Schema.suspend(() => Schema.NullOr(Text))

const Device = struct(() => ({
  ...texts("udid", "name", "model", "ios_version", "developer_mode", "pairing_state", "connection_state", "transport"),
  core_device_id: TextOrNull,
  unlocked: OneOf("user_check_required"),
  simulator: maybe(ok),
  /** Set if go-ios listed it. */
  go_ios: maybe(ok)
}))
export type Device = typeof Device.Type

const Service = struct(() => ({
  ...flags("reachable", "ready"),
  /** Whether a runner that says it is ready also takes requests. Missing where that was not looked into. */
  health: maybe(OneOf("responsive", "starting", "busy_or_hung")),
  wda: maybe(AnyObject),
  error: maybe(Text)
}))
export type Service = typeof Service.Type

/** The fields of a job's record that no caller is shown. */
export const HIDDEN = ["owner_token", "config", "recovery_target", "advice", "config_fingerprint"] as const

const JobView = struct(() => ({
  ...Struct.omit(JobRecord.fields(), ...HIDDEN),
  ...texts("log_path", "log_tail"),
  next_steps: Texts
}))
export type JobView = typeof JobView.Type

const Discovery = struct(() => ({
  ok,
  devices: List(Device),
  /** Those that are booted, and the chosen one. */
  simulators: List(Device),
  selected_udid: TextOrNull,
  next_steps: Texts
}))
export type Discovery = typeof Discovery.Type

const Launched = struct(() => ({ ok, already_running: maybe(ok), ...texts("job_id", "next_step"), job: JobView }))
export type Launched = typeof Launched.Type

const Waited = struct(() => ({
  job: JobView,
  service: Service,
  wait_reason: OneOf("service_ready", "job_finished", "timeout"),
  retry_after_seconds: Count,
  next_step: Text
}))
export type Waited = typeof Waited.Type

const outcomes = () => {
  const waited = { wait_reason: maybe(Waited.fields().wait_reason), retry_after_seconds: maybe(Count) }
  return {
    /** `teams` are those that `configure` could be given, so that nobody has to look an id up. */
    discovered: Schema.Struct({ ...Discovery.fields(), teams: List(Schema.Struct({ id: Text, name: Text })) }),
    configured: Schema.Struct({ ok, config: RunnerConfig, next_step: Text }),
    launched: Schema.Struct({ ...Launched.fields(), ...waited, service: maybe(Service) }),
    alreadyReady: Schema.Struct({ ok, already_ready: ok, service: Service, note: Text }),
    stopped: Schema.Struct({ ok, stopped_jobs: Texts, unverified_jobs_preserved: Texts, note: Text }),
    status: Schema.Struct({
      ok,
      configured: Flag,
      config: Schema.NullOr(RunnerConfig),
      /** Why `config.json` cannot be used, if it is there and cannot. */
      config_problem: maybe(Text),
      jobs: List(JobView),
      service: Service,
      ...texts("runtime", "next_step"),
      ...waited
    })
  }
}

export type ResultOf<Name extends keyof ReturnType<typeof outcomes>> = ReturnType<typeof outcomes>[Name]["Type"]

export const SetupResult = Schema.suspend(() => Schema.Union(...Object.values(outcomes())))

/** Which of these comes back depends on the action. */
export type SetupResult = typeof SetupResult.Type

const Provisioning = struct(() => ({ known: Flag, expires_at: TextOrNull, expired: Schema.NullOr(Flag), note: Text }))
export type Provisioning = typeof Provisioning.Type

const computerChecks = () => flags("macos", "full_xcode", "git", "node", "npm")

const Computer = struct(() => ({
  checks: Schema.Struct(computerChecks()),
  binaries: Schema.Record({ key: Text, value: TextOrNull }),
  ...named(TextOrNull)("xcode_version", "developer_dir", "node_version", "npm_version")
}))
export type Computer = typeof Computer.Type

export const Diagnosis = struct(() => ({
  ...Computer.fields(),
  ...flags("ok", "iphone_mirroring_running", "open_to_network"),
  checks: Schema.Struct({
    ...computerChecks(),
    ...flags("configured", "selected_device_present", "paired", "developer_mode", "pinned_source"),
    /** These are there where go-ios starts the runner. `ok` then leaves out the checks that only a build needs. */
    ...named(maybe(Flag))("go_ios", "runner_installed", "developer_image")
  }),
  devices: List(Device),
  selected_device: Schema.NullOr(Device),
  provisioning: Provisioning,
  service: Service,
  next_steps: Texts,
  ...texts("source_dir", "wda_version", "wda_commit", "runtime", "signing_note"),
  manual_checks: Schema.Record({ key: Text, value: OneOf("user_check_required") })
}))

/** What `doctor` found. */
export type Diagnosis = typeof Diagnosis.Type
