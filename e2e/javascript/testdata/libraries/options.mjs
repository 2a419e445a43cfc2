// Libraries that read a server's command line and settings.
import fs from "node:fs";

export async function commander() {
  const { Command, Option } = await import("commander");
  let printed = "";
  const program = new Command("tool")
    .exitOverride()
    .configureOutput({ writeOut: (text) => (printed += text), writeErr: (text) => (printed += text) })
    .option("-p, --port <number>", "the port", Number, 80)
    .addOption(new Option("--mode <mode>").choices(["a", "b"]))
    .argument("[files...]");
  const parsed = [{ ...program.parse(["-p", "3", "x", "y"], { from: "user" }).opts() }, program.args];
  try {
    program.parse(["--mode", "c"], { from: "user" });
  } catch (error) {
    parsed.push(error.code);
  }
  return [parsed, printed, program.helpInformation()];
}

export async function dotenv({ dir }) {
  const { config } = await import("dotenv");
  fs.writeFileSync(`${dir}/settings.txt`, 'SUITE_A=1\r\n# note\nexport SUITE_B="two\\nlines"\n');
  const { parsed } = config({ path: `${dir}/settings.txt`, quiet: true });
  return [parsed, process.env.SUITE_B, config({ path: `${dir}/absent`, quiet: true }).error.code];
}

export async function yargs() {
  const { default: make } = await import("yargs");
  const parser = (args) =>
    make(args).scriptName("tool").locale("en").version("1").wrap(60).exitProcess(false).strict().fail(false)
      .command("serve [port]", "starts it", (command) => command.positional("port", { type: "number", default: 80 }))
      .option("dry-run", { alias: "n", type: "boolean", describe: "changes nothing, and says at some length what it would have changed" });
  const refusal = (args) => (async () => parser(args).parse())().catch((error) => error.message);
  return [await parser(["serve", "3", "-n"]).parseAsync(), await refusal(["--dry-rum"]), await parser([]).getHelp()];
}
