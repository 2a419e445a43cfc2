export const bytes = (text) => new TextEncoder().encode(text);
export const text = (bytes) => new TextDecoder().decode(bytes);
export const drop = (resource) => resource[Symbol.dispose ?? Symbol.for("dispose")]();

export function dropping(resource, use) {
  try {
    return use(resource);
  } finally {
    drop(resource);
  }
}

export function readAll(stream) {
  const pieces = [];
  try {
    for (;;) pieces.push(stream.blockingRead(1n << 30n));
  } catch (error) {
    if (error.payload?.tag !== "closed") throw error;
  } finally {
    drop(stream);
  }
  const all = new Uint8Array(pieces.reduce((size, piece) => size + piece.length, 0));
  pieces.reduce((at, piece) => (all.set(piece, at), at + piece.length), 0);
  return all;
}

export function writeAll(stream, data) {
  for (let at = 0; at < data.length; at += 4096) stream.blockingWriteAndFlush(data.subarray(at, at + 4096));
}

export const waitFor = (thing) => dropping(thing.subscribe(), (pollable) => pollable.block());
