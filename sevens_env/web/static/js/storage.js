// What the browser remembers: results and settings for all tabs, and one game for each tab.

function store(name) {
  // A browser may forbid storage or have none left. The game then goes on without it.
  return {
    get(key) {
      try {
        return JSON.parse(window[name].getItem(`sevens.${key}`));
      } catch {
        return null;
      }
    },
    /** Whether it was stored. `null` removes the key. */
    set(key, value) {
      try {
        if (value === null) window[name].removeItem(`sevens.${key}`);
        else window[name].setItem(`sevens.${key}`, JSON.stringify(value));
        return true;
      } catch (error) {
        console.warn(error);
        return false;
      }
    },
  };
}

export const shared = store("localStorage");
export const thisTab = store("sessionStorage");

let release = () => {};

/** Make a game this tab's own. False if another tab has it, as when this one is its duplicate. */
export function claim(id) {
  release();
  return new Promise((resolve) => {
    const hold = () => {
      thisTab.set("table", id);
      resolve(true);
      return new Promise((done) => (release = done));
    };
    if (!navigator.locks) return hold();
    // After a reload, the page that is closing may take a moment to let go.
    const reloaded = performance.getEntriesByType("navigation")[0]?.type === "reload";
    navigator.locks
      .request(`sevens.${id}`, { signal: AbortSignal.timeout(reloaded ? 5000 : 1000) }, hold)
      .catch((error) => (error.name === "SecurityError" ? hold() : resolve(false)));
  });
}
