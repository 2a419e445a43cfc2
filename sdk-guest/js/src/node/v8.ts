import { deserialize, serialize } from "@ungap/structured-clone";
import { Buffer, toBuffer } from "../buffer";
import { memory } from "../process";
import { unavailableExports } from "./unavailable";

const notV8 = "the engine is not V8";

function getHeapStatistics(): object {
  const { size, limit } = memory();
  const sizes = { total_heap_size: size, total_physical_size: size, used_heap_size: size, malloced_memory: size, peak_malloced_memory: size };
  return { ...sizes, total_available_size: limit - size, heap_size_limit: limit, external_memory: 0, number_of_native_contexts: 1 };
}

export default {
  ...unavailableExports(
    "v8",
    `getHeapSnapshot writeHeapSnapshot getHeapCodeStatistics getCppHeapStatistics queryObjects GCProfiler
     Serializer Deserializer DefaultSerializer DefaultDeserializer`,
    notV8,
  ),
  promiseHooks: unavailableExports("v8.promiseHooks", "createHook onInit onBefore onAfter onSettled", notV8),
  startupSnapshot: {
    ...unavailableExports("v8.startupSnapshot", "addSerializeCallback addDeserializeCallback setDeserializeMainFunction", notV8),
    isBuildingSnapshot: (): boolean => false,
  },
  getHeapStatistics,
  getHeapSpaceStatistics: (): object[] => [],
  cachedDataVersionTag: (): number => 0,
  isStringOneByteRepresentation: (text: string): boolean => !/[\u0100-\uffff]/.test(text),
  // The bytes are not V8's: only this deserialize reads them.
  serialize: (value: unknown): Buffer => Buffer.from(JSON.stringify(serialize(value))),
  deserialize: (data: Uint8Array): unknown => deserialize(JSON.parse(toBuffer(data).toString())),
  setFlagsFromString(): void {},
  setHeapSnapshotNearHeapLimit(): void {},
  takeCoverage(): void {},
  stopCoverage(): void {},
};
