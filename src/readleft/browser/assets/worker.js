// The worker: starts Pyodide with NumPy, then passes requests to Python.

const RUNTIME = new URL("../runtime/", import.meta.url);
let answer;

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
  answer = python
    .pyimport("readleft.browser.requests")
    .answerer("/course/data", torch, (event) => postMessage({ event }));
  return python;
}

let python;
onmessage = async ({ data: { settings, request, file } }) => {
  try {
    if (settings) {
      python = await start(settings);
      postMessage({ reply: "null" });
    } else {
      if (file) python.FS.writeFile("/tmp/upload", new Uint8Array(file));
      postMessage({ reply: answer(request) });
    }
  } catch (error) {
    postMessage({ failure: String(error.message).trim().split("\n").pop() });
  }
};
