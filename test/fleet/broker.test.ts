import { Either } from "effect"
import { execFileSync } from "node:child_process"
import { writeFileSync } from "node:fs"
import { join } from "node:path"
import { expect, it } from "vitest"
import { parseAddress } from "../../src/fleet/wire/address.ts"
import { flowOf, workspace } from "../flows/support.ts"
import { runCli, scratch } from "../support/rig.ts"
import { callerAt, IMPATIENT, marksOn, mark, lookInto, shellAt, startBroker, startHost } from "./support.ts"

const PASSWORD = "s3cret/p@ss"
const flow = () => workspace({ "home.yaml": flowOf(["press_button: { name: home }"]) })

// Only the parser is given these, which is all that runs before a connection is tried.
it.each([
  ["nats://broker.example:4222", { NATS_TOKEN: "t" }, "tls://HOST:PORT"],
  ["nats://ada:hunter2@127.1", {}, "tls://HOST:PORT"],
  ["nats://localhost.example", {}, "tls://HOST:PORT"],
  ["tls://broker.example", {}, "needs credentials"],
  ["tls://broker.example", { NATS_CERT: "cert.pem" }, "together"],
  ["http://ada:hunter2@127.0.0.1", {}, "takes a NATS server's address"],
  ["nats://ada:hunter2%@127.0.0.1", {}, "takes a NATS server's address"],
  ["hunter2", {}, "takes a NATS server's address"]
])("refuses %s with %o", (url, env, words) => {
  const { message } = Either.getOrThrow(Either.flip(parseAddress(url, env)))
  expect(message).toContain(words)
  expect(message).not.toContain("hunter2")
})

it("a broker with TLS and a password lets in those who have both, and neither the password nor an error shows it", async (context) => {
  const [cert, key, config] = ["cert.pem", "key.pem", "nats.conf"].map((name) => join(scratch(), name)) as [
    string,
    string,
    string
  ]
  const subject = ["-subj", "/CN=broker", "-addext", "subjectAltName=IP:127.0.0.1"]
  const newKey = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes"]
  execFileSync("openssl", ["req", "-x509", ...newKey, ...subject, "-keyout", key, "-out", cert], { stdio: "ignore" })
  writeFileSync(config, `tls { cert_file: "${cert}", key_file: "${key}" }\nauthorization { user: ada, password: "${PASSWORD}" }`)
  const { port } = await startBroker(context, ["-c", config])
  const [url, withLogin] = ["", `ada:${encodeURIComponent(PASSWORD)}@`].map((login) => `tls://${login}127.0.0.1:${port}`) as [
    string,
    string
  ]
  const host = await startHost(url, "mac", ["one"], { env: { NATS_CA: cert, NATS_USER: "ada", NATS_PASSWORD: PASSWORD } })
  const outcomes = await Promise.all([
    shellAt(withLogin, { NATS_CA: cert }).cli("pua_device", mark("in"), "--log-level", "debug"),
    shellAt(withLogin).cli("pua_observe"),
    shellAt(withLogin.replace("ada", "bob"), { NATS_CA: cert }).cli("pua_observe"),
    shellAt(url, { NATS_CA: cert }).cli("pua_observe"),
    shellAt(withLogin, { NATS_CA: cert }).run([flow(), "--json"])
  ])
  expect(outcomes.map(({ json }) => (json.flows?.[0] ?? json).error?.message)).toEqual([
    undefined,
    expect.stringContaining("NATS_CA"),
    expect.stringContaining("refused the credentials"),
    expect.stringContaining("refused the credentials"),
    expect.stringContaining("has no JetStream")
  ])
  expect([marksOn(host.phone), host.serving.output.stderr]).toEqual([["in"], expect.stringContaining("has no JetStream")])
  expect(JSON.stringify([outcomes, host.serving.output])).not.toContain("s3cret")
})

it("says clearly that there is no host, no TLS, a host of that name or no broker", async (context) => {
  const broker = await startBroker(context)
  const { url } = broker
  const shell = shellAt(url)
  const [call, run] = await Promise.all([shell.cli("pua_observe"), shell.run([flow()])])
  expect([call.json.error.code, run.code, run.stderr]).toEqual([
    "fleet_unreachable",
    2,
    expect.stringContaining("No host is connected")
  ])
  expect(await (await lookInto(url)).streams()).toEqual([])
  await expect(callerAt(url.replace("nats", "tls"))).rejects.toThrow("does not offer TLS")
  await startHost(url, "mac.lab", ["one"])
  await expect(startHost(url, "MAC.lab", ["one"])).rejects.toThrow(/Another host called "MAC.lab".*--host-name/)
  await broker.kill()
  const commands = [["pua_observe"], ["mcp"], ["serve", "--virtual"], ["run", flow()]]
  for (const { code, stdout, stderr } of await Promise.all(commands.map((words) => runCli([...words, "--fleet", url]))))
    expect([code === 0, stdout + stderr]).toEqual([false, expect.stringContaining(`127.0.0.1:${broker.port} cannot be reached`)])
})

it("works while an operator listens to every subject, which hides that nobody else does", async (context) => {
  const { url } = await startBroker(context)
  await (await lookInto(url)).record(">")
  await startHost(url, "mac", ["one"], { env: IMPATIENT })
  const [holder, other] = [await callerAt(url), await callerAt(url)]
  const reserve = { action: "reserve" }
  await holder.call("pua_phones", reserve)
  await holder.close()
  await expect.poll(async () => (await other.call("pua_phones", reserve)).phone, { interval: 500 }).toBe("mac/one")
})
