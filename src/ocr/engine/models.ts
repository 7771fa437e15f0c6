// PP-OCRv4 on ONNX Runtime: one model finds lines of text, and the other reads them.
import { readFileSync } from "node:fs"
import { availableParallelism } from "node:os"
import { join } from "node:path"
import { pathToFileURL } from "node:url"
import * as ort from "onnxruntime-web"
import { DEFAULT_RECOGNITION_OPTIONS, DetectionService, Image, type OrtInferenceSession, type OrtModule } from "paddleocr"
import type { Rect } from "../../screen/geometry.ts"
import { type Pixels, resized } from "./pixels.ts"

export interface Letter {
  readonly character: string
  /** Roughly its middle. */
  readonly x: number
  readonly confidence: number
  /** How likely the model thought a space before it. */
  readonly spaceBefore: number
}

export interface Models {
  /** The boxes around a picture's lines, which are looked for at `scale` times its size. */
  readonly findLines: (picture: Pixels, scale: number) => Promise<ReadonlyArray<Rect>>
  readonly readLine: (line: Pixels) => Promise<ReadonlyArray<Letter>>
}

/** Threads wait for each other by spinning, so with more than half of the cores a busy computer reads more slowly. */
const MOST_THREADS = 4
/** The finder takes sizes that are multiples of this. */
const GRID = 32
const LINE = { height: 48, narrowest: 32, widest: 2048 }

const asImage = ({ width, height, data }: Pixels): Image => new Image(width, height, 3, data)

/** The likeliest class at each step along a line. Class 0 is "nothing new", and the last is the space. */
const lettersOf = (scores: Float32Array, steps: number, alphabet: ReadonlyArray<string>, width: number): Array<Letter> => {
  const [classes, letters] = [scores.length / steps, new Array<Letter>()]
  let [previous, spaceBefore] = [0, 0]
  for (let step = 0; step < steps; step++) {
    const row = scores.subarray(step * classes, (step + 1) * classes)
    let best = 0
    for (let each = 1; each < classes; each++) if ((row[each] ?? 0) > (row[best] ?? 0)) best = each
    spaceBefore = Math.max(spaceBefore, row[classes - 1] ?? 0)
    if (best !== previous && best !== 0 && best !== classes - 1) {
      const character = alphabet[best - 1] ?? ""
      letters.push({ character, x: ((step + 0.5) * width) / steps, confidence: row[best] ?? 0, spaceBefore })
      spaceBefore = 0
    }
    previous = best
  }
  return letters
}

/** Loads the files that the build puts beside the worker. */
export const loadModels = async (folder: string): Promise<Models> => {
  const file = (name: string): string => join(folder, name)
  ort.env.logLevel = "fatal"
  ort.env.wasm.numThreads = Math.min(MOST_THREADS, Math.ceil(availableParallelism() / 2))
  ort.env.wasm.wasmPaths = pathToFileURL(file("/")).href
  const open = (name: string): Promise<ort.InferenceSession> => ort.InferenceSession.create(readFileSync(file(name)))
  const [finder, reader] = [await open("ch_PP-OCRv4_det_infer.onnx"), await open("ch_PP-OCRv4_rec_infer.onnx")]
  const alphabet = readFileSync(file("ppocr_keys_v1.txt"), "utf8").split(/\r?\n/)
  // The library describes the runtime with looser types of its own.
  const detection = new DetectionService(ort as unknown as OrtModule, finder as unknown as OrtInferenceSession, {
    maxSideLength: Infinity,
    boxScoreThreshold: 0.5,
    minimumAreaThreshold: 8,
    unclipRatio: 1.8
  })
  return {
    findLines: async (picture, scale) => {
      const onGrid = (length: number): number => Math.max(1, Math.round((length * scale) / GRID)) * GRID
      const small = await resized(picture, { width: onGrid(picture.width), height: onGrid(picture.height) })
      const [across, down] = [picture.width / small.width, picture.height / small.height]
      const boxes = await detection.run(asImage(small))
      return boxes.map(({ x, y, width, height }) => ({
        x: x * across,
        y: y * down,
        width: width * across,
        height: height * down
      }))
    },
    // The library's own reader pads every line to the longest, which triples the work, and does not say where letters are.
    readLine: async (line) => {
      const { height, narrowest, widest } = LINE
      const width = Math.min(widest, Math.max(narrowest, Math.round((line.width * height) / line.height / 8) * 8))
      const { mean, stdDeviation } = DEFAULT_RECOGNITION_OPTIONS
      const levels = asImage(await resized(line, { width, height })).tensor({ mean_values: mean, norm_values: stdDeviation })
      const [output] = Object.values(await reader.run({ x: new ort.Tensor("float32", levels, [1, 3, height, width]) }))
      if (!(output?.data instanceof Float32Array)) throw new Error("The model gave no scores.")
      return lettersOf(output.data, output.dims[1] ?? 1, alphabet, line.width)
    }
  }
}
