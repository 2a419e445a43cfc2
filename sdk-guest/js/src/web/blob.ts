import { Buffer, toBuffer } from "../buffer";
import { invalidType } from "../errors";
import { decodeUTF8, view } from "../host";

type Part = string | Blob | ArrayBufferLike | ArrayBufferView;

const contents = new WeakMap<Blob, Buffer>();

export function bytesOf(part: Part): Uint8Array {
  if (part instanceof Blob) return contents.get(part)!;
  return ArrayBuffer.isView(part) || part instanceof ArrayBuffer ? view(part) : toBuffer(String(part));
}

export class Blob {
  readonly type: string;

  constructor(parts: Iterable<Part> = [], options?: { type?: string }) {
    contents.set(this, Buffer.concat(Array.from(parts, bytesOf)));
    this.type = options?.type?.toLowerCase() ?? "";
  }

  get size(): number {
    return bytesOf(this).length;
  }

  slice(start?: number, end?: number, type?: string): Blob {
    return new Blob([bytesOf(this).subarray(start, end)], { type });
  }

  async bytes(): Promise<Uint8Array> {
    return new Uint8Array(bytesOf(this));
  }

  async arrayBuffer(): Promise<ArrayBufferLike> {
    return (await this.bytes()).buffer;
  }

  async text(): Promise<string> {
    return decodeUTF8(bytesOf(this));
  }

  stream(): unknown {
    return require("./streams").ReadableStream.from([new Uint8Array(bytesOf(this))]);
  }

  get [Symbol.toStringTag](): string {
    return "Blob";
  }
}

export class File extends Blob {
  readonly lastModified: number;

  constructor(
    parts: Iterable<Part>,
    readonly name: string,
    options?: { type?: string; lastModified?: number },
  ) {
    super(parts, options);
    this.lastModified = options?.lastModified ?? Date.now();
  }

  override get [Symbol.toStringTag](): string {
    return "File";
  }
}

export const objectURLs = new Map<string, Blob>();

export function createObjectURL(blob: unknown): string {
  if (!(blob instanceof Blob)) throw invalidType("obj", "an instance of Blob", blob);
  const url = `blob:nodedata:${crypto.randomUUID()}`;
  objectURLs.set(url, blob);
  return url;
}

type Field = [name: string, value: string | File];

export class FormData {
  #fields: Field[] = [];

  append(name: string, value: unknown, filename?: string): void {
    const file = (blob: Blob): File => new File([blob], filename ?? (blob as File).name ?? "blob", { type: blob.type });
    this.#fields.push([String(name), value instanceof Blob ? file(value) : String(value)]);
  }

  set(name: string, value: unknown, filename?: string): void {
    this.delete(name);
    this.append(name, value, filename);
  }

  delete(name: string): void {
    this.#fields = this.#fields.filter(([key]) => key !== name);
  }

  getAll(name: string): Field[1][] {
    return this.#fields.filter(([key]) => key === name).map(([, value]) => value);
  }

  get = (name: string): Field[1] | null => this.getAll(name)[0] ?? null;
  has = (name: string): boolean => this.getAll(name).length > 0;
  entries = (): IteratorObject<Field> => this.#fields.values();
  keys = (): Iterator<string> => this.entries().map(([name]) => name);
  values = (): Iterator<Field[1]> => this.entries().map(([, value]) => value);

  forEach(visit: (value: Field[1], name: string, form: FormData) => void): void {
    for (const [name, value] of this) visit(value, name, this);
  }

  [Symbol.iterator](): Iterator<Field> {
    return this.entries();
  }

  get [Symbol.toStringTag](): string {
    return "FormData";
  }
}

/** Encodes a form as multipart/form-data. */
export function encodeForm(form: FormData): Blob {
  const boundary = `----formdata-${crypto.randomUUID()}`;
  const quote = (text: string): string => `"${text.replace(/["\r\n]/g, encodeURIComponent)}"`;
  const parts: Part[] = [];
  for (const [name, value] of form) {
    parts.push(`--${boundary}\r\nContent-Disposition: form-data; name=${quote(name)}`);
    if (value instanceof File) {
      parts.push(`; filename=${quote(value.name)}\r\nContent-Type: ${value.type || "application/octet-stream"}`);
    }
    parts.push("\r\n\r\n", value, "\r\n");
  }
  return new Blob([...parts, `--${boundary}--\r\n`], { type: `multipart/form-data; boundary=${boundary}` });
}
