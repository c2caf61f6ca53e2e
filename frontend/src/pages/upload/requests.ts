/** An upload's requests, which wait out a lost connection or a restart of the server. */
import { csrfToken } from "../../client/csrf";
import { Refusal, retryDelay, sleep, Unreachable } from "../../client/retry";

/** No answer, or a proxy's word that the server is away. */
const AWAY = [0, 408, 502, 503, 504];
/** What a server answers while its database or bucket restarts, and also when it has a fault that will stay. */
const SERVER_ERROR = 500;
const MOST_SERVER_ERRORS = 8;
const REFUSED = [400, 404, 409, 413];
/** A connection can die without a word. */
const SILENCE_MS = 120_000;

export interface Watcher {
  signal: AbortSignal;
  progress: (bytes: number) => void;
  note: (words: string) => void;
  /** Every byte has arrived, so the next file may start. */
  handedOver: () => void;
}

export interface Answer<T> {
  status: number;
  body: T;
}

interface Ended {
  status: number;
  response: unknown;
}

/** Throws `Refusal` for what will never be accepted, and `Unreachable` for what a person must put right first. */
export async function send<T>(method: string, url: string, body: object | null, watcher: Watcher): Promise<Answer<T>> {
  for (let failures = 0, errors = 0; ; failures++) {
    if (watcher.signal.aborted) throw new Unreachable("Stopped.");
    const { status, response } = await once(method, url, body, watcher);
    if (AWAY.includes(status) || (status === SERVER_ERROR && ++errors < MOST_SERVER_ERRORS)) {
      if (watcher.signal.aborted) continue;
      watcher.note("Waiting for the server…");
      await sleep(retryDelay(failures));
      continue;
    }
    if (failures) watcher.note("");
    if (status < 300 && response) return { status, body: response as T };
    if (status === 401) throw new Unreachable("You are signed out. Sign in again in another tab.");
    const detail = (response as { detail?: string } | null)?.detail ?? `The server answered with status ${status}.`;
    throw REFUSED.includes(status) ? new Refusal(detail, status) : new Unreachable(detail);
  }
}

async function once(method: string, url: string, body: object | null, watcher: Watcher): Promise<Ended> {
  // A file that cannot be read would otherwise look like a lost connection, for ever.
  // As a Blob again, since Chromium, at least while its developer tools watch, sends a buffer far more slowly.
  const payload = body instanceof Blob ? new Blob([await bytesOf(body)]) : body && JSON.stringify(body);
  return new Promise((resolve) => {
    // fetch cannot report the progress of an upload.
    const request = new XMLHttpRequest();
    const abort = () => request.abort();
    let silence = setTimeout(abort, SILENCE_MS);
    request.open(method, url);
    request.responseType = "json";
    request.setRequestHeader("Content-Type", body instanceof Blob ? "application/octet-stream" : "application/json");
    request.setRequestHeader("X-CSRFToken", csrfToken());
    request.upload.onprogress = (event) => {
      clearTimeout(silence);
      silence = setTimeout(abort, SILENCE_MS);
      if (body instanceof Blob) watcher.progress(event.loaded);
    };
    request.onloadend = () => {
      clearTimeout(silence);
      watcher.signal.removeEventListener("abort", abort);
      resolve(request);
    };
    watcher.signal.addEventListener("abort", abort);
    request.send(payload);
  });
}

export async function bytesOf(blob: Blob): Promise<ArrayBuffer> {
  try {
    return await blob.arrayBuffer();
  } catch {
    throw new Refusal("The file has changed or gone since it was chosen. Choose it again.", 0);
  }
}
