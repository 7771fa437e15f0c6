import { type Caller, mcp, newFolder, succeed } from "./callers.ts"
import { type Findings, fixed, geometricMean, sum, table, times } from "./figures.ts"
import { type Job, jobsFor, type Turn } from "./jobs.ts"
import type { Stage } from "./phones.ts"
import { startPlugin } from "./plugin.ts"

const SIDES = ["batched", "stepwise", "plugin"] as const
type Side = (typeof SIDES)[number]

const turnsOf =
  (caller: Caller, batched: boolean, onCall: () => unknown = () => {}): Turn =>
  async (...steps) => {
    const call = (tool: string, input: object) => (onCall(), succeed(caller, tool, input))
    if (batched && steps.length > 1)
      return (await call("pua_batch", { steps: steps.map(([op, args]) => ({ op, args })) })).results.at(-1)
    let last
    for (const [op, args] of steps) last = await call(`pua_${op}`, args)
    return last
  }

/** One server sets each job up and another does it, so that the one that is timed has read no tree of the screen. */
const runSide = async (stage: Stage, side: Side) => {
  const stateDir = newFolder()
  const [stagehand, server] = await Promise.all([mcp(stage.url, stateDir), mcp(stage.url, stateDir)])
  const setUp = turnsOf(stagehand, false)
  const perform = async (job: Job) => {
    if (side === "plugin") {
      const plugin = await startPlugin(stage.url)
      return { seconds: await stage.seconds(() => job.plugin(plugin)), calls: plugin.calls() }
    }
    let calls = 0
    const product = (side === "stepwise" && job.pageByPage) || job.product
    return { seconds: await stage.seconds(() => product(turnsOf(server, side === "batched", () => (calls += 1)))), calls }
  }
  try {
    await succeed(server, "pua_ready")
    const results = []
    for (const job of jobsFor(stage.scene)) {
      await job.prepare(setUp)
      await setUp(["observe", {}])
      // Without a look, its first touch would be refused, since the other server has acted.
      await succeed(server, "pua_observe", { mode: "screenshot" })
      results.push({ name: job.name, ...(await perform(job)) })
      await setUp(["observe", {}])
      await job.check?.(setUp)
    }
    return results
  } finally {
    await Promise.all([stagehand.close(), server.close(), stage.close()])
  }
}

/** Runs every job on each side. `together` is for phones that only sleep, where each side can have its own. */
export const race = async (newStage: () => Promise<Stage>, together: boolean): Promise<Findings> => {
  const stages = await Promise.all(SIDES.map(newStage))
  const runs: Array<ReturnType<typeof runSide>> = []
  for (const [at, side] of SIDES.entries()) {
    runs.push(runSide(stages[at]!, side))
    if (!together) await runs[at]
  }
  const results = await Promise.all(runs)
  const [plugin, { timing }] = [results[2]!, stages[0]!]
  const ours = results.slice(0, 2).map((jobs) => ({ jobs, gains: jobs.map(({ seconds }, at) => plugin[at]!.seconds / seconds) }))
  // The target is for the best calls that each side has. The plugin's are batched too.
  const best = ours[0]!.gains
  const calls = (jobs: typeof plugin) => sum(jobs.map((job) => job.calls))
  const seconds = (jobs: typeof plugin) => `${fixed(geometricMean(jobs.map((job) => job.seconds)), 1)} s`
  return {
    rows: [
      {
        measure: "Tool calls, summed over the jobs",
        product: `${calls(results[0]!)}`,
        baseline: `plugin ${calls(plugin)}`,
        ratio: fixed(calls(results[0]!) / calls(plugin), 2),
        target: "at most 0.5",
        met: 2 * calls(results[0]!) <= calls(plugin)
      },
      {
        measure: `Time per job (${timing})`,
        product: seconds(results[0]!),
        baseline: `plugin ${seconds(plugin)}`,
        ratio: `${times(geometricMean(best))} faster, worst ${times(Math.min(...best))}`,
        target: "2.5x, no job below 0.85x",
        met: geometricMean(best) >= 2.5 && Math.min(...best) >= 0.85
      }
    ],
    tables: [
      {
        title: `The jobs, in seconds (${timing}) and calls`,
        text: table(
          ["Job", "Plugin", "Batched", "Faster by", "One call a step", "Faster by"],
          [
            ...plugin.map((job, at) => {
              const cell = ({ seconds, calls }: typeof job) => `${fixed(seconds, 2)} (${calls})`
              return [job.name, cell(job), ...ours.flatMap(({ jobs, gains }) => [cell(jobs[at]!), times(gains[at]!)])]
            }),
            [
              "Geometric mean",
              seconds(plugin),
              ...ours.flatMap(({ jobs, gains }) => [seconds(jobs), times(geometricMean(gains))])
            ]
          ]
        )
      }
    ]
  }
}
