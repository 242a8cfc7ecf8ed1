// Requests to the server, which holds every rule and every hidden card.

export async function request(method, path, body) {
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
  const answer = await response.json().catch(() => null);
  if (response.ok) return answer;
  const error = new Error(answer?.detail ?? `The server failed with status ${response.status}.`);
  throw Object.assign(error, { status: response.status });
}
