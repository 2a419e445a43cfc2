// Reads the two encodings of a form.

import { adopt } from "../buffer";
import { File, FormData } from "./blob";

export function parseForm(type: string, bytes: Uint8Array): FormData {
  const [form, data] = [new FormData(), adopt(bytes)];
  if (/^application\/x-www-form-urlencoded/i.test(type)) {
    for (const [name, value] of new URLSearchParams(data.toString())) form.append(name, value);
    return form;
  }
  const boundary = /^multipart\/form-data.*;\s*boundary="?([^";]+)/i.exec(type)?.[1];
  if (!boundary) throw new TypeError('Content-Type was not one of "multipart/form-data" or "application/x-www-form-urlencoded".');
  const parts = `\r\n${data.toString("latin1")}`.split(`\r\n--${boundary}`).slice(1);
  if (!parts.pop()?.startsWith("--")) throw new TypeError("Failed to parse body as FormData.");
  for (const part of parts) {
    const end = part.indexOf("\r\n\r\n");
    const [head, content] = [Buffer.from(part.slice(0, end), "latin1").toString(), Buffer.from(part.slice(end + 4), "latin1")];
    const [name, filename] = [/; *name="([^"]*)"/i, /; *filename="([^"]*)"/i].map((pattern) => pattern.exec(head)?.[1].replace(/%(22|0D|0A)/gi, decodeURIComponent));
    if (end < 0 || name === undefined) throw new TypeError("Failed to parse body as FormData.");
    form.append(name, filename === undefined ? content.toString() : new File([content], filename, { type: /^content-type: *(.*)/im.exec(head)?.[1] ?? "text/plain" }));
  }
  return form;
}
