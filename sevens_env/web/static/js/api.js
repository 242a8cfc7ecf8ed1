// Requests to the server, which holds every rule and every hidden card.

/** The server's response, or an error that has its words and its `status`. */
export async function send(method, path, body) {
  const json = body && {
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  let response;
  try {
    response = await fetch(`api/${path}`, { method, ...json });
  } catch {
    throw new Error("The server does not answer. Is “sevens play” still running?");
  }
  if (response.ok) return response;
  const answer = await response.json().catch(() => null);
  const error = new Error(answer?.detail ?? `The server failed with status ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}

export const request = async (...asked) => (await send(...asked)).json();
