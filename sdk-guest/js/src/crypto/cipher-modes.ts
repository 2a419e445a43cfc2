// What a cipher remembers between the parts of a message. The host transforms each part.

import { Buffer } from "../buffer";
import { compute, equalInConstantTime } from "./compute";

export interface CipherInfo {
  mode: string;
  name: string;
  blockSize?: number;
  ivLength?: number;
  keyLength: number;
}

export const ciphers = new Map<string, CipherInfo>();

function offer(info: CipherInfo, ...aliases: string[]): void {
  for (const name of [info.name, ...aliases]) ciphers.set(name, info);
}

for (const bits of [128, 192, 256]) {
  const keyLength = bits / 8;
  offer({ mode: "cbc", name: `aes-${bits}-cbc`, blockSize: 16, ivLength: 16, keyLength }, `aes${bits}`);
  offer({ mode: "ecb", name: `aes-${bits}-ecb`, blockSize: 16, keyLength });
  offer({ mode: "ctr", name: `aes-${bits}-ctr`, blockSize: 1, ivLength: 16, keyLength });
  offer({ mode: "gcm", name: `id-aes${bits}-gcm`, blockSize: 1, ivLength: 12, keyLength }, `aes-${bits}-gcm`);
  offer({ mode: "wrap", name: `id-aes${bits}-wrap`, blockSize: 8, ivLength: 8, keyLength }, `aes${bits}-wrap`);
}
offer({ mode: "cbc", name: "des-ede3-cbc", blockSize: 8, ivLength: 8, keyLength: 24 }, "des3");
offer({ mode: "ecb", name: "des-ede3", blockSize: 8, keyLength: 24 }, "des-ede3-ecb");
offer({ mode: "stream", name: "chacha20-poly1305", ivLength: 12, keyLength: 32 });

/** A cipher as the host takes it. */
export interface Setting {
  name: string;
  key: Buffer;
  iv: Buffer;
  reverse: boolean;
}

export interface Mode {
  update(data: Buffer): Buffer;
  final(): Buffer;
}

const nothing = (): Buffer => Buffer.alloc(0);
const failure = (code: string, number: string, text: string): Error =>
  Object.assign(new Error(`error:${number}:Provider routines::${text}`), { code, reason: text, library: "Provider routines" });

/** CBC and ECB. */
export class Blocks implements Mode {
  padded = true;
  #rest = nothing();

  constructor(
    private readonly setting: Setting,
    private readonly size: number,
  ) {}

  #transform(data: Buffer): Buffer {
    if (data.length === 0) return nothing();
    const result = compute("cipher", { ...this.setting }, data);
    this.setting.iv = Buffer.from((this.setting.reverse ? data : result).subarray(-this.size));
    return result;
  }

  update(data: Buffer): Buffer {
    const all = Buffer.concat([this.#rest, data]);
    // The last block may turn out to hold the padding.
    const kept = all.length % this.size || (this.setting.reverse && this.padded ? Math.min(this.size, all.length) : 0);
    this.#rest = Buffer.from(all.subarray(all.length - kept));
    return this.#transform(all.subarray(0, all.length - kept));
  }

  final(): Buffer {
    const { size, padded } = this;
    const rest = this.#rest;
    if (padded && !this.setting.reverse) return this.#transform(Buffer.concat([rest, Buffer.alloc(size - rest.length, size - rest.length)]));
    if (padded ? rest.length !== size : rest.length % size !== 0) throw failure("ERR_OSSL_WRONG_FINAL_BLOCK_LENGTH", "1C80006B", "wrong final block length");
    const last = this.#transform(rest);
    if (!padded) return last;
    const pad = last[size - 1];
    if (pad < 1 || pad > size || !equalInConstantTime(last.subarray(size - pad), Buffer.alloc(pad, pad))) throw failure("ERR_OSSL_BAD_DECRYPT", "1C800064", "bad decrypt");
    return last.subarray(0, size - pad);
  }
}

/** CTR, in which the last `bits` of the IV count. */
export class Counter implements Mode {
  #offset = 0;

  constructor(
    protected readonly setting: Setting,
    private readonly bits = 128,
  ) {}

  update(data: Buffer): Buffer {
    const result = compute("cipher", { ...this.setting, offset: this.#offset, length: this.bits }, data);
    this.#offset += data.length;
    return result;
  }

  final(): Buffer {
    return nothing();
  }
}

/** GCM and ChaCha20-Poly1305. The host computes the tag from the whole message, so that is kept. */
export class Authenticated extends Counter {
  readonly associated: Buffer[] = [];
  readonly plain: Buffer[] = [];
  tag: Buffer | undefined;
  tagLength: number | undefined;

  override update(data: Buffer): Buffer {
    const result = super.update(data);
    this.plain.push(Buffer.from(this.setting.reverse ? result : data));
    return result;
  }

  override final(): Buffer {
    const offset = this.associated.reduce((sum, piece) => sum + piece.length, 0);
    const tag = compute("tag", { ...this.setting, offset }, Buffer.concat([...this.associated, ...this.plain.splice(0)]));
    if (!this.setting.reverse) this.tag = tag.subarray(0, this.tagLength);
    else if (!this.tag || !equalInConstantTime(this.tag, tag.subarray(0, this.tag.length))) throw new Error("Unsupported state or unable to authenticate data");
    return nothing();
  }
}

/** The key wrap of RFC 3394, which takes its message in one part. */
export class Wrap implements Mode {
  constructor(private readonly setting: Setting) {}

  update(data: Buffer): Buffer {
    const { key, iv, reverse } = this.setting;
    const text = Buffer.concat(reverse ? [data] : [iv, data]);
    const halves = text.length / 8 - 1;
    if (!Number.isInteger(halves) || halves < 2) throw new Error("Trying to add data in unsupported state");
    for (let i = 0; i < 6 * halves; i++) {
      const step = reverse ? 6 * halves - i : i + 1;
      const at = 8 * (1 + ((step - 1) % halves));
      const count = (): unknown => text.writeInt32BE(text.readInt32BE(4) ^ step, 4);
      if (reverse) count();
      const block = compute("cipher", { name: "aes-ecb", key, reverse }, Buffer.concat([text.subarray(0, 8), text.subarray(at, at + 8)]));
      text.set(block.subarray(0, 8));
      text.set(block.subarray(8), at);
      if (!reverse) count();
    }
    if (reverse && !equalInConstantTime(text.subarray(0, 8), iv)) throw new Error("Trying to add data in unsupported state");
    return reverse ? text.subarray(8) : text;
  }

  final(): Buffer {
    return nothing();
  }
}
