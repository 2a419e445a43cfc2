import { systemErrors } from "../errors";

/** Words a failure of the network as Node would. A refusal keeps the host's words, which say what to grant. */
export function networkError(error: NodeJS.ErrnoException, syscall: string, address?: string, port?: number): Error {
  const code = error.code!;
  if (code === "ENOTFOUND") {
    return Object.assign(new Error(`getaddrinfo ${code} ${address}`), { errno: -3008, code, syscall: "getaddrinfo", hostname: address });
  }
  if (!Object.hasOwn(systemErrors, code)) return error;
  const plain = /^(ECONNREFUSED|EHOSTUNREACH|ENETUNREACH)$/.test(code);
  return Object.assign(plain ? new Error(`${syscall} ${code} ${address}:${port}`) : error, { errno: systemErrors[code][0], code, syscall }, port && { address, port });
}

export const reset = (text: string): Error => Object.assign(new Error(text), { code: "ECONNRESET" });
