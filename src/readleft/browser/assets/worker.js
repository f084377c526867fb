// The worker: starts Pyodide with NumPy, then passes requests to Python.

const RUNTIME = new URL("../runtime/", import.meta.url);

/** Report each download's bytes, Pyodide's own included. */
function reportDownloads(total) {
  const plainFetch = self.fetch;
  let loaded = 0;
  let shown = 0;
  const count = async (body) => {
    const reader = body.getReader();
    for (let part; !(part = await reader.read()).done; ) {
      loaded += part.value.length;
      // Each message redraws the page, which competes with Python's start.
      const progress = Math.min(Math.ceil((20 * loaded) / total) / 20, 1);
      if (progress > shown) postMessage({ progress: (shown = progress) });
    }
  };
  // Pyodide only logs some failed downloads, and then waits for ever.
  const fail = (error) => postMessage({ failure: error.message });
  self.fetch = (...request) => {
    const sent = plainFetch(...request).then((response) => {
      if (!response.ok) throw new Error(`status ${response.status}`);
      count(response.clone().body).catch(fail);
      return response;
    });
    sent.catch(fail);
    return sent;
  };
  return () => (self.fetch = plainFetch);
}

/** Resolves to a function from a request to its reply. */
async function start({ archives, bytes, torch }) {
  const stopReporting = reportDownloads(bytes);
  const [python, ...contents] = await Promise.all([
    import(new URL("pyodide/pyodide.mjs", RUNTIME)).then((module) =>
      module.loadPyodide({ indexURL: new URL("pyodide/", RUNTIME).href }),
    ),
    ...archives.map(async (name) =>
      (await fetch(new URL(name, RUNTIME))).arrayBuffer(),
    ),
  ]);
  stopReporting();
  for (const content of contents) {
    python.unpackArchive(content, "zip", { extractDir: "/course" });
  }
  python.runPython("import sys; sys.path[0] = '/course'");
  const { answer } = python.pyimport("readleft.browser.requests");
  const post = (event) => postMessage({ event });
  return (request, file) => {
    // Under its own name, which Python's messages then use.
    if (file) python.FS.writeFile(request.explore, new Uint8Array(file));
    const text = JSON.stringify({ ...request, torch });
    const reply = answer(text, "/course/data", post);
    if (file) python.FS.unlink(request.explore);
    return reply;
  };
}

let respond;
onmessage = async ({ data: { settings, request, file } }) => {
  try {
    if (settings) respond = await start(settings);
    postMessage({ reply: settings ? "null" : respond(request, file) });
  } catch (error) {
    postMessage({ failure: String(error.message).trim().split("\n").pop() });
  }
};
