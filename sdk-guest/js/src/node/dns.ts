// Addresses of the hosts that the plugin may reach, and the records by which a database is found. The host's resolver answers.

import { invalidType, invalidValue, validateType } from "../errors";
import { nextTick } from "../loop";
import { isIP } from "../net/address";
import { networkError } from "../net/failure";
import { Channel } from "../transport";

interface Found {
  address: string;
  family: number;
}

const orders = ["verbatim", "ipv4first", "ipv6first"];
let defaultOrder = "verbatim";

function checkOrder(order: string, name: string): string {
  if (!orders.includes(order)) throw invalidValue(name, order, "must be one of: 'verbatim', 'ipv4first', 'ipv6first'");
  return order;
}

const askHost = (op: "lookup" | "SRV" | "TXT", name: string): Promise<Loose> =>
  new Promise((resolve, reject) => Channel.open(op, name, (error, found) => (error ? reject(error) : resolve(found))));

async function addresses(hostname: string, family: number): Promise<Found[]> {
  const all: string[] = isIP(hostname) ? [hostname] : await askHost("lookup", hostname);
  return all.map((address) => ({ address, family: isIP(address) })).filter((found) => !family || found.family === family || found.address === hostname);
}

function lookup(hostname: string, given?: Loose): Promise<Loose> {
  if (hostname) validateType(hostname, "hostname", "string");
  if (given !== undefined && typeof given !== "object" && typeof given !== "number") throw invalidType("options", "of type object or integer", given);
  const options = typeof given === "number" ? { family: given } : (given ?? {});
  const family = ({ IPv4: 4, IPv6: 6 } as Loose)[options.family] ?? options.family ?? 0;
  if (![0, 4, 6].includes(family)) throw invalidValue(options === given ? "options.family" : "family", family, "must be one of: 0, 4, 6");
  validateType(options.all ?? false, "options.all", "boolean");
  const order = checkOrder(options.order ?? (options.verbatim === false ? "ipv4first" : defaultOrder), "options.order");
  if (!hostname) return Promise.resolve(options.all ? [] : { address: null, family: family === 6 ? 6 : 4 });
  return addresses(hostname, family)
    .then((found) => {
      if (found.length === 0) throw Object.assign(new Error("no address"), { code: "ENOTFOUND" });
      if (order !== "verbatim") found.sort((a, b) => (a.family - b.family) * (order === "ipv4first" ? 1 : -1));
      return options.all ? found : found[0];
    })
    .catch((error) => Promise.reject(networkError(error, "getaddrinfo", hostname)));
}

const queryError = (syscall: string, code: string, hostname: string, why = ""): Error =>
  Object.assign(new Error(`${syscall} ${code} ${hostname}${why}`), { code, syscall, hostname });

const ofFamily = (family: number) => async (name: string, ttl?: boolean) => (await addresses(name, family)).map(({ address }) => (ttl ? { address, ttl: 0 } : address));

const answers: Record<string, (name: string, ttl?: boolean) => Promise<unknown[]>> = {
  A: ofFamily(4),
  AAAA: ofFamily(6),
  SRV: async (name) => ((await askHost("SRV", name)).servers ?? []).map((one: Loose) => ({ name: one.Target.replace(/\.$/, ""), port: one.Port, priority: one.Priority, weight: one.Weight })),
  TXT: async (name) => ((await askHost("TXT", name)).texts ?? []).map((text: string) => [text]),
};

function ask(type: string, hostname: string, options?: { ttl?: boolean }): Promise<unknown[]> {
  validateType(hostname, "name", "string");
  const syscall = `query${type[0]}${type.slice(1).toLowerCase()}`;
  const answer = answers[type.toUpperCase()];
  if (!answer) return Promise.reject(queryError(syscall, "ENOTIMP", hostname, ": mcprun looks up only A, AAAA, SRV and TXT records"));
  return answer(hostname, options?.ttl).then(
    (found) => (found.length > 0 ? found : Promise.reject(queryError(syscall, "ENODATA", hostname))),
    (error) => Promise.reject(error.code === "ENOTFOUND" ? queryError(syscall, error.code, hostname) : error),
  );
}

const records = ["Any", "Caa", "Cname", "Mx", "Naptr", "Ns", "Ptr", "Soa", "Srv", "Tlsa", "Txt"];

const queries: Record<string, (...args: Loose[]) => Promise<unknown>> = {
  ...Object.fromEntries(records.map((record) => [`resolve${record}`, (hostname: string) => ask(record, hostname)])),
  resolve4: (hostname, options) => ask("A", hostname, options),
  resolve6: (hostname, options) => ask("AAAA", hostname, options),
  reverse: (address) => ask("Ptr", address),
  resolve(hostname, type = "A") {
    validateType(type, "rrtype", "string");
    if (!["A", "AAAA", ...records].some((record) => record.toUpperCase() === type)) throw invalidValue("rrtype", type);
    return ask(type, hostname);
  },
};

const lookupService = (address: string): Promise<unknown> => ask("Ptr", address);

function withCallback(start: (...args: Loose[]) => Promise<unknown>, spread = (result: Loose): unknown[] => [result]): (...args: Loose[]) => void {
  function run(...args: Loose[]): void {
    const done = typeof args.at(-1) === "function" ? args.pop() : undefined;
    if (!done && args[0]) validateType(args[0], "name", "string");
    validateType(done, "callback", "function");
    start(...args).then((result) => nextTick(done, null, ...spread(result)), (error) => nextTick(done, error));
  }
  return Object.defineProperty(run, Symbol.for("nodejs.util.promisify.custom"), { value: start });
}

const codes = `NODATA FORMERR SERVFAIL NOTFOUND NOTIMP REFUSED BADQUERY BADNAME BADFAMILY BADRESP CONNREFUSED TIMEOUT FILE NOMEM
  DESTRUCTION BADSTR BADFLAGS NONAME BADHINTS NOTINITIALIZED LOADIPHLPAPI ADDRGETNETWORKPARAMS CANCELLED`.split(/\s+/);

/** One style of the module. Its servers can be set, but the host's resolver is still the one that is asked. */
function styled(methods: object, rest: object): object {
  class Resolver {
    #servers: string[] = [];
    getServers = (): string[] => [...this.#servers];
    setServers = (servers: string[]): void => {
      if (!Array.isArray(servers)) throw invalidType("servers", "an instance of Array", servers);
      servers.forEach((server, at) => validateType(server, `servers[${at}]`, "string"));
      this.#servers = [...servers];
    };
    setLocalAddress(): void {}
    cancel(): void {}
  }
  Object.assign(Resolver.prototype, methods);
  return {
    ...Object.fromEntries(codes.map((code) => [code, `E${code}`])), EOF: "EOF", ...methods, ...rest, ...new Resolver(), Resolver,
    getDefaultResultOrder: (): string => defaultOrder,
    setDefaultResultOrder: (order: string): void => void (defaultOrder = checkOrder(order, "dnsOrder")),
  };
}

export default styled(Object.fromEntries(Object.entries(queries).map(([name, query]) => [name, withCallback(query)])), {
  ADDRCONFIG: 32, ALL: 16, V4MAPPED: 8,
  lookup: withCallback(lookup, (found) => (Array.isArray(found) ? [found] : [found.address, found.family])),
  lookupService: withCallback(lookupService),
  promises: styled(queries, { lookup, lookupService }),
});
