// Takes the matrix's steps from standard input with a TypeScript client, and prints what it saw.
import { json } from "node:stream/consumers";

const [library, revision, url, key, person] = process.argv.slice(2);
const info = { name: "interop", version: "1" };
const capabilities = { elicitation: {} };
const transportOptions = { requestInit: { headers: { Authorization: `Bearer ${key}` } } };
let seen;

function fillIn({ params: { requestedSchema: form } }) {
  seen.questions++;
  const answers = (form.required ?? []).map((name) => [name, form.properties[name].type === "boolean" ? true : person]);
  return { action: "accept", content: Object.fromEntries(answers) };
}

const libraries = {
  async client() {
    const { Client, StreamableHTTPClientTransport } = await import("@modelcontextprotocol/client");
    const negotiation = revision.startsWith("2026") ? { versionNegotiation: { mode: "auto" } } : {};
    const client = new Client(info, { capabilities, ...negotiation });
    client.setRequestHandler("elicitation/create", fillIn);
    const transport = new StreamableHTTPClientTransport(new URL(url), transportOptions);
    return { client, transport, callTool: (params, options) => client.callTool(params, options) };
  },
  async sdk() {
    const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
    const { StreamableHTTPClientTransport } = await import("@modelcontextprotocol/sdk/client/streamableHttp.js");
    const { ElicitRequestSchema } = await import("@modelcontextprotocol/sdk/types.js");
    const client = new Client(info, { capabilities });
    client.setRequestHandler(ElicitRequestSchema, fillIn);
    const transport = new StreamableHTTPClientTransport(new URL(url), transportOptions);
    return { client, transport, callTool: (params, options) => client.callTool(params, undefined, options) };
  },
};

const { client, transport, callTool } = await libraries[library]();
const methods = {
  "tools/list": () => client.listTools(),
  "tools/call": ({ params, progress }) => callTool(params, progress ? { onprogress: () => seen.progress++ } : {}),
  "prompts/get": ({ params }) => client.getPrompt(params),
  "resources/read": ({ params }) => client.readResource(params),
};

await client.connect(transport);
const outcomes = [];
for (const step of await json(process.stdin)) {
  seen = { progress: 0, questions: 0 };
  try {
    seen.result = await methods[step.method](step);
  } catch (error) {
    seen.error = String(error);
  }
  outcomes.push(seen);
}
console.log(JSON.stringify({ revision: transport.protocolVersion, outcomes }));
await client.close();
