// Answers each line of JSON on standard input with one on standard output.
//
//   {make, arguments} -> {handle}            calls a maker, and keeps what it returns
//   {run: handle}     -> {seconds, answer}   times a job: a kept function that fills a Float64Array
//
// Arrays travel as base64. A maker's second argument is the list that handles index.

import { createInterface } from "node:readline";
import * as pushOut from "./push-out.js";
import * as vertexRays from "./vertex-rays.js";

const makers = { ...pushOut, ...vertexRays };
const kept = [];

function decodeArrays(key, value) {
  if (value?.float64 === undefined) return value;
  return new Float64Array(new Uint8Array(Buffer.from(value.float64, "base64")).buffer);
}

function respond(request) {
  if (request.make) {
    return { handle: kept.push(makers[request.make](request.arguments, kept)) - 1 };
  }
  const start = performance.now();
  const answer = kept[request.run]();
  const seconds = (performance.now() - start) / 1000;
  return { seconds, answer: Buffer.from(answer.buffer).toString("base64") };
}

for await (const line of createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(respond(JSON.parse(line, decodeArrays))));
}
