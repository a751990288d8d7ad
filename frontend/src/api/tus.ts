import { createSHA256 } from "hash-wasm";
import { type DetailedError, Upload } from "tus-js-client";

import { ApiError, failure, request, studyPath } from "./client";
import { isOutage, patiently } from "./patience";

/** Small enough to be hashed between two frames. */
const HASHED_AT_ONCE = 2 ** 21;

interface Watch {
  signal: AbortSignal;
  onProgress: (bytes: number) => void;
  onWait?: () => void;
}

function read(file: File, from: number, length: number) {
  return file
    .slice(from, from + length)
    .arrayBuffer()
    .catch(() => {
      throw new Error(`${file.name}: it can no longer be read. It has changed or moved, so choose it again.`);
    });
}

export async function hashFile(file: File, { signal, onProgress }: Watch): Promise<string> {
  const hash = await createSHA256();
  for (let at = 0; at < file.size; at += HASHED_AT_ONCE) {
    signal.throwIfAborted();
    hash.update(new Uint8Array(await read(file, at, HASHED_AT_ONCE)));
    onProgress(Math.min(at + HASHED_AT_ONCE, file.size));
  }
  return hash.digest();
}

const base64 = (text: string) => btoa(String.fromCharCode(...new TextEncoder().encode(text)));

/** Returns the upload's id. For a large file that was begun before, the server answers with that earlier upload. */
export async function createUpload(study: string, name: string, size: number, sha256: string, watch: Watch) {
  const headers = {
    "Tus-Resumable": "1.0.0",
    "Upload-Length": String(size),
    "Upload-Metadata": `filename ${base64(name)},sha256 ${base64(sha256)}`,
  };
  const response = await patiently(() => request(`${studyPath(study)}/uploads`, { method: "POST", headers }), watch);
  return response.headers.get("Location")!.split("/").pop()!;
}

/** Sends what the server lacks of a file. Stopping leaves what has arrived. */
export function sendRest(study: string, id: string, file: File, watch: Watch) {
  const { signal, onProgress } = watch;
  const attempt = async (renew: () => void) => {
    await read(file, 0, 1); // a browser reports a file that has changed as a lost connection
    signal.throwIfAborted();
    let stop = () => {};
    await new Promise((resolve, reject) => {
      const upload = new Upload(file, {
        uploadUrl: `${studyPath(study)}/uploads/${id}`,
        chunkSize: 2 ** 26,
        retryDelays: null,
        storeFingerprintForResuming: false,
        onProgress,
        onChunkComplete: renew,
        onSuccess: resolve,
        onError: (error) => {
          const response = (error as DetailedError).originalResponse;
          reject(failure(response?.getStatus() ?? 0, response?.getBody()));
        },
      });
      stop = () => void upload.abort().finally(() => reject(signal.reason as Error));
      signal.addEventListener("abort", stop);
      upload.start();
    }).finally(() => signal.removeEventListener("abort", stop));
  };
  return patiently(attempt, { ...watch, passes: (error) => isOutage(error) || isOutOfStep(error) });
}

/** A request that was broken off is still writing, or wrote more than this side knows. */
const isOutOfStep = (error: unknown) => error instanceof ApiError && [409, 423].includes(error.status);
