import * as Effect from "effect/Effect"

export interface RequestSample {
  /** Method and route, with `:id` in place of any id. */
  readonly endpoint: string
  readonly seconds: number
  readonly bytes: number
  readonly failed: boolean
}

export interface CallSample {
  readonly tool: string
  readonly startedAt: number
  readonly endedAt: number
  readonly failed: boolean
  readonly textBytes: number
  readonly imageBytes: number
}

export interface Samples {
  readonly requests: ReadonlyArray<RequestSample>
  readonly calls: ReadonlyArray<CallSample>
}

/** The latest requests and calls of one phone. They hold no text, selector or id. */
export class Metrics extends Effect.Tag("iphone-use/Metrics")<
  Metrics,
  {
    readonly noteRequest: (sample: RequestSample) => void
    readonly noteCall: (sample: CallSample) => void
    readonly samples: (thenReset: boolean) => Samples
  }
>() {}

export const makeMetrics = (): Metrics["Type"] => {
  const [requests, calls] = [new Array<RequestSample>(), new Array<CallSample>()]
  return {
    noteRequest: (sample) => requests.splice(0, requests.push(sample) - 2000),
    noteCall: (sample) => calls.splice(0, calls.push(sample) - 500),
    samples: (thenReset) => (thenReset ? { requests: requests.splice(0), calls: calls.splice(0) } : { requests, calls })
  }
}
