import { EngineError } from "../engine";

/** Thrown where the site has no relay, or it is down. */
export class NoRelay extends Error {}

/** Posts to the relay, and rejects with its reason if it refuses. */
export async function post<Answer>(url: URL | string, body?: string): Promise<Answer> {
  const answer = await fetch(url, { method: "POST", body })
    .then((response) => response.json())
    .catch(() => {
      throw new NoRelay();
    });
  if (answer.phrase) throw new EngineError(answer.phrase);
  return answer;
}
