// The page's one Python. It starts when first asked, and does one job at a time.

export class Stopped extends Error {}

let worker = null;
let ready = null;
let awaited = null; // the reply that the worker owes
let queue = Promise.resolve();
let stops = 0;
let onProgress = () => {};

function send(message, onEvent) {
  return new Promise((resolve, reject) => {
    awaited = { resolve, reject, onEvent };
    worker.postMessage(message);
  });
}

function end(error) {
  worker?.terminate();
  awaited?.reject(error);
  worker = ready = awaited = null;
}

function finish(reply) {
  awaited.resolve(reply);
  awaited = null;
  if (!reply?.spent) return;
  end(); // the run may have changed this Python, so the next gets a new one
  start();
}

function receive({ data, target }) {
  if (target !== worker) return;
  if ("progress" in data) onProgress(data.progress);
  else if ("event" in data) awaited?.onEvent?.(JSON.parse(data.event));
  else if ("reply" in data) finish(JSON.parse(data.reply));
  else end(new Error(data.failure));
}

/** Start Python, unless it is started or starting. */
export function start() {
  if (!ready) {
    const settings = document.getElementById("readleft-runtime").textContent;
    worker = new Worker(new URL("worker.js", import.meta.url), {
      type: "module",
    });
    worker.onmessage = receive;
    worker.onerror = (event) => {
      event.preventDefault();
      end(new Error(event.message ?? "its script did not load"));
    };
    ready = send({ settings: JSON.parse(settings) });
    ready.catch(() => {}); // whoever asks next hears of it, or tries again
  }
  return ready;
}

/**
 * Queue a job. Once Python is free, `job` is called with a function that sends
 * a request and resolves to the reply.
 */
export function use(job, progress) {
  const stopsBefore = stops;
  const done = queue.then(async () => {
    if (stops !== stopsBefore) throw new Stopped();
    onProgress = progress;
    await start();
    return job((request, { onEvent, file } = {}) =>
      send({ request, file }, onEvent),
    );
  });
  queue = done.catch(() => {}).then(() => (onProgress = () => {}));
  return done;
}

/** End the running job and the waiting ones. Only a new worker can do that. */
export function stop() {
  const wasRunning = awaited?.onEvent;
  stops += 1;
  end(new Stopped());
  if (wasRunning) start(); // to be ready for the next run
}

export function describeProgress(share) {
  return share < 1
    ? `Loading Python: ${Math.floor(share * 10) * 10}%`
    : "Starting Python…";
}

export function describeFailure(error) {
  return error instanceof Stopped
    ? "Stopped."
    : `Python could not go on (${error.message}). Try again.`;
}
